import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function CommitPage(): ReactNode {
  return <Page title="Commit">{null}</Page>;
}
