import { type Principal, saltedDigest } from '#ledger';
import { canonicalJson, contentOf, type NamedNode, sortedUnique } from '#model';
import type { Change, Citing, Prepared, Problem, Route } from '#modeling';
import type { Instant } from '#time';

export type ProposalState = 'OPEN' | 'MERGED' | 'REJECTED' | 'WITHDRAWN';

/** A modeled change that waits for an approval, or once did. */
export interface Proposal {
  readonly id: number;
  readonly model: string;
  readonly state: ProposalState;
  /** Goes up whenever the changes or the reason do, and the digest changes with it. */
  readonly revision: number;
  readonly digest: string;
  /** The commit that its changes were worked out on. */
  readonly base: number;
  readonly changeCount: number;
  /** Its reason, decision and content are gone. */
  readonly erased: boolean;
  readonly reason: string;
  /** The person whose change it is. */
  readonly author: Principal;
  /** Whose key submitted it last. */
  readonly submitter: Principal;
  /** Everyone whose key has submitted to it. */
  readonly submitters: readonly Principal[];
  /** Those who have approved this revision while it still needed someone else. */
  readonly approvers: readonly Principal[];
  readonly createdAt: Instant;
  readonly updatedAt: Instant;
  readonly decider: Principal | null;
  readonly decision: string | null;
  readonly commit: number | null;
}

/** A file, or one edit, as it was submitted. */
export interface Submission {
  readonly data: unknown;
  readonly citing?: Citing;
  readonly adds?: true;
  readonly reason: string | null;
}

/** The bulk of a proposal, which is loaded only where it is needed. */
export interface Content {
  readonly route: Route;
  /** One file, or the edits in their order. */
  readonly submissions: readonly Submission[];
  /** What they did to the base commit: all that an approval is for. */
  readonly changes: readonly Change[];
  readonly nodes: readonly NamedNode[];
  readonly warnings: readonly Problem[];
}

export function contentFrom(route: Route, submissions: readonly Submission[], prepared: Prepared): Content {
  return {
    route,
    submissions,
    changes: prepared.changes.map(
      ({ kind, origin, source, subject, aspect, key, value, from, to }) =>
        ({ kind, origin, source, subject, aspect, key, value, from, to }) as Change,
    ),
    nodes: prepared.nodes.map(({ id, namespace, name }) => ({ id, namespace, name })),
    warnings: prepared.warnings,
  };
}

/** The same for two changes exactly when they do the same. */
export function effectOf(change: Change): string {
  return `${change.kind} ${change.from} ${change.to} ${contentOf(change)}`;
}

export function haveSameEffect(a: readonly Change[], b: readonly Change[]): boolean {
  const effects = new Set(a.map(effectOf));
  return a.length === b.length && b.every((change) => effects.has(effectOf(change)));
}

/** Salted, since it covers text that may have to be erased, and it outlives that text in the commit. */
export function digestOf(
  salt: string,
  { id, revision, reason }: Pick<Proposal, 'id' | 'revision' | 'reason'>,
  changes: readonly Change[],
): string {
  return saltedDigest(
    salt,
    canonicalJson(['proposal', id, revision, reason, sortedUnique(changes.map(effectOf))]),
  );
}

export function reasonFor({ model, changes }: Prepared, submissions: readonly Submission[]): string {
  const given = [...new Set(submissions.flatMap(({ reason }) => reason ?? []))];
  if (given.length > 0) return given.join('; ');
  return `${changes.some(({ kind }) => kind === 'WIPED') ? 'Correct' : 'Update'} ${model}`;
}
