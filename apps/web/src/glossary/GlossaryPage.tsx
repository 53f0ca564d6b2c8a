import type { ReactNode } from 'react';
import { Page } from '../ui/Page.js';

export default function GlossaryPage(): ReactNode {
  return <Page title="Glossary">{null}</Page>;
}
