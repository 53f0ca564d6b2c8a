import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function ReportPage(): ReactNode {
  return <Page title="Report">{null}</Page>;
}
