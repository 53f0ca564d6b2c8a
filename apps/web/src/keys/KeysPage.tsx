import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function KeysPage(): ReactNode {
  return <Page title="Keys">{null}</Page>;
}
