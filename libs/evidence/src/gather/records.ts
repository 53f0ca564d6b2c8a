import type { Difference } from '#governance';
import type { Commit } from '#ledger';
import type { GraphNode } from '#lineage';
import { unique } from '#model';
import { formatInstant } from '#time';
import type { Change, CommitRecord, PartyRecord, Place } from '../dossier.js';

export const placeRecord = ({ id, namespace, name, field }: GraphNode): Place => ({
  id,
  namespace,
  name,
  field,
});

export const partyRecord = ({ id, name }: PartyRecord): PartyRecord => ({ id, name });

export function changeRecord({ change, category, node, before, after }: Difference): Change {
  return { change, category, node: node && placeRecord(node), before, after };
}

export const ascending = (numbers: Iterable<number>): number[] => unique(numbers).sort((a, b) => a - b);

export function commitRecord(commit: Commit): CommitRecord {
  const { number, kind, actor, author, approver, reason, digest } = commit;
  const review = commit.bypassedReview ? 'BYPASSED' : approver === null ? 'UNREVIEWED' : 'APPROVED';
  return {
    ...{ number, at: formatInstant(commit.at), kind, actor, author, approver },
    review: kind === 'MODEL' ? review : null,
    model: commit.model ?? null,
    proposal: commit.proposal ?? null,
    correction: commit.correction ?? false,
    ...{ reason, digest },
  };
}
