import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function PoliciesPage(): ReactNode {
  return <Page title="Policies">{null}</Page>;
}
