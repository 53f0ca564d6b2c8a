// Each stage works a layer's digests out again from its rows and from the digests of the layer below, which another
// stage checks. So no stored digest is taken on trust, and a fault is reported at the row that has it.
import type { Head, Snapshot, Sql } from '#ledger';
import type { Pinned, State } from './state.js';

/** One page's work, within one brief transaction. */
export interface Inspection {
  readonly snapshot: Snapshot;
  readonly sql: Sql;
  /** Where the ledger stands in this transaction. */
  readonly latest: Head;
  readonly state: State;
  readonly fault: (place: string, message: string) => void;
}

export interface Stage {
  readonly name: string;
  /** Its share of the work, in rows, and how much of that is done. */
  readonly weight?: (pinned: Pinned) => number;
  readonly done?: (state: State) => number;
  /** Checks the page after `state.after`. Gives its last key, or null where there is no more. */
  readonly check: (inspection: Inspection) => Promise<State['after'] | null>;
}

export const hex = (column: string): string => `encode(${column}, 'hex')`;

/** For a stage whose key is a number from 1 on. */
export const lastNumber = ({ after }: State): number => Number(after[0] ?? 0);

/** Reports the numbers that are skipped between two rows. */
export function reportGap({ fault }: Inspection, noun: string, before: number, next: number): void {
  if (next === before + 2) fault(`${noun} ${before + 1}`, 'It is missing.');
  else if (next > before + 2) fault(`${noun}s ${before + 1} to ${next - 1}`, 'They are missing.');
}

/** Why a text and its salt do not stand as they should, or null. `holds` tells whether they match their digest. */
export function saltedProblem(
  what: string,
  parts: readonly unknown[],
  isRecordedAsErased: boolean,
  holds: () => boolean,
): string | null {
  if (isRecordedAsErased)
    return parts.every((part) => part === null)
      ? null
      : `A commit erased its ${what}, and yet some of that is there.`;
  if (parts.includes(null)) return `Its ${what} has been blanked, and no commit records an erasure.`;
  return holds() ? null : `Its ${what} does not match its digest.`;
}

/** SQL: whether an erasure of this is on record. */
export const isErased = (kind: string, id: string): string =>
  `(SELECT true FROM erasures WHERE kind = '${kind}' AND target = ${id} LIMIT 1) IS NOT NULL AS erased`;

/** SQL: the digest of what the latest rewrite on record left of this row, or null. */
export const rewrittenTo = (kind: string, id: string): string =>
  `(SELECT marker FROM erasures WHERE kind = '${kind}' AND target = ${id} ORDER BY part DESC LIMIT 1) AS "rewrittenTo"`;
