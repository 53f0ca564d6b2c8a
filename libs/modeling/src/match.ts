import type { Edge, GraphNode } from '#lineage';
import { byText } from '#model';
import type { Fix } from './fixes.js';
import type { Likeness } from './likeness.js';

/** Two datasets that the graph may wrongly keep apart. Data would flow out of `from` and into `to`, or what reads it. */
export interface Match extends Likeness {
  readonly from: GraphNode;
  readonly to: GraphNode;
  readonly fix: Fix;
}

export const MATCHES_A_DATASET = 3;

export const bestFirst = (a: Omit<Match, 'fix'>, b: Omit<Match, 'fix'>): number =>
  b.score - a.score ||
  byText(a.to.name, b.to.name) ||
  byText(a.from.id, b.from.id) ||
  byText(a.to.id, b.to.id);

export const isModeled = ({ origins }: Edge): boolean =>
  origins.some((origin) => origin === 'MODELED' || origin === 'SCANNED');
