import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function GraphPage(): ReactNode {
  return <Page title="Lineage">{null}</Page>;
}
