import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function ProposalsPage(): ReactNode {
  return <Page title="Review">{null}</Page>;
}
