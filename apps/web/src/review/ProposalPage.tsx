import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function ProposalPage(): ReactNode {
  return <Page title="Proposal">{null}</Page>;
}
