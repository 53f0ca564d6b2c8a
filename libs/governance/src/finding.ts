import { byName, type GraphNode } from '#lineage';
import { byText, uniqueBy } from '#model';
import type { Calendar, Instant } from '#time';
import type { Views } from './attestation.js';
import type { DefinedPolicy } from './policies.js';

export const FINDING_KINDS = [
  'INCOMPLETE',
  'GAP',
  'BLIND_SPOT',
  'CHECK_VIOLATED',
  'UNOWNED',
  'REVIEW_OVERDUE',
  'ATTESTATION_STALE',
  'RAN_AFTER_RETIREMENT',
  'RENAMED',
  'DISAGREEMENT',
] as const;

/** Something that an examiner would raise. */
export interface Finding {
  readonly kind: (typeof FINDING_KINDS)[number];
  readonly node: GraphNode;
  readonly message: string;
  /** The id by which a person can accept it. */
  readonly blindSpot?: string;
  /** Whose check is violated. */
  readonly policy?: DefinedPolicy;
  /** It rests on a policy that may not have come this far. */
  readonly uncertain?: boolean;
}

/** What looking for findings needs besides the nodes. */
export interface Inspection {
  readonly views: Views;
  readonly calendar: Calendar;
  readonly lookback: number;
  /** It is given for a filed report, whose attestations up to then count. */
  readonly filedAt?: Instant;
}

/** Without a lookback, each report has its own. */
export type Inquiry = Omit<Inspection, 'lookback'> & { readonly lookback?: number | null };

export function inOrder(findings: readonly Finding[]): Finding[] {
  const rank = ({ kind }: Finding): number => FINDING_KINDS.indexOf(kind);
  const ordered = findings.toSorted(
    (a, b) =>
      rank(a) - rank(b) ||
      byName(a.node, b.node) ||
      byText(a.message, b.message) ||
      Number(a.uncertain ?? 0) - Number(b.uncertain ?? 0),
  );
  return uniqueBy(ordered, ({ node, message }) => node.id + message);
}
