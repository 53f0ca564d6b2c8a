import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function LogPage(): ReactNode {
  return <Page title="Commit log">{null}</Page>;
}
