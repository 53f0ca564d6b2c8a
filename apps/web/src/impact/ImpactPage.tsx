import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function ImpactPage(): ReactNode {
  return <Page title="Impact">{null}</Page>;
}
