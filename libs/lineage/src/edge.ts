import type { Linked } from '#ledger';
import { type Flow, isProvisionalIn, type NodeId, type Origin, ORIGINS, type Transformation } from '#model';
import { covers, type Instant, merge, type Period } from '#time';

/** One claim's word for an edge, over a period that retirements and suppressions have left standing. */
export interface Support extends Period {
  readonly claim: Linked<Flow>;
  /** The names that the claim uses for the edge's ends. */
  readonly source: NodeId;
  readonly target: NodeId;
}

export interface Standing<S extends Support = Support> {
  readonly period: Period;
  readonly origins: readonly Origin[];
  readonly provisional: boolean;
  /** It no longer holds, and shows because of a lookback. */
  readonly ended: boolean;
  /** The supports that make it show. */
  readonly supports: readonly S[];
  /** Those, and the others that held within the lookback. */
  readonly recent: readonly S[];
}

export interface Edge extends Standing {
  readonly from: NodeId;
  readonly to: NodeId;
  readonly via: NodeId | null;
  readonly coarse: boolean;
  /** Null unless it is a field edge. */
  readonly field: { readonly how: readonly Transformation[]; readonly inferred: boolean } | null;
}

export const edgeKey = ({ from, to, via }: Pick<Edge, 'from' | 'to' | 'via'>): string =>
  `${from}${to}${via ?? ''}`;

export const isConfirmed = ({ claim, source, target }: Support): boolean =>
  !isProvisionalIn(claim.value, source, target);

/**
 * How an edge stands at an instant, given every support that it ever had; null if it does not show. Its period is
 * the unbroken stretch over all sources, of which a provisional spell is no part once the edge is confirmed.
 */
export function standingOf<S extends Support>(
  all: readonly S[],
  asOf: Instant,
  since: Instant,
): Standing<S> | null {
  const live = all.filter((support) => covers(support, asOf));
  const ended = live.length === 0;
  const recent =
    since < asOf
      ? all.filter((one) => covers(one, asOf) || (isConfirmed(one) && one.from <= asOf && one.to > since))
      : live;
  const supports = ended ? recent : live;
  const [first] = supports;
  if (!first) return null;
  const provisional = !supports.some(isConfirmed);
  const period =
    all.length === 1
      ? first
      : merge(all.filter((support) => isConfirmed(support) !== provisional)).findLast(
          ({ from }) => from <= asOf,
        );
  const origins = ORIGINS.filter((origin) => supports.some(({ claim }) => claim.origin === origin));
  return { period: period ?? first, origins, provisional, ended, supports, recent };
}
