import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function OwnersPage(): ReactNode {
  return <Page title="Owners">{null}</Page>;
}
