import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function FilingPage(): ReactNode {
  return <Page title="Filing">{null}</Page>;
}
