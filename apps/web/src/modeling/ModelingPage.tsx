import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function ModelingPage(): ReactNode {
  return <Page title="Model">{null}</Page>;
}
