import { type Difference, differencesBetween, type Feature, pastTheLimit, type Picture } from '#governance';
import type { GraphNode, View } from '#lineage';
import { count, getOrCreate, unique } from '#model';
import type { Instant } from '#time';
import type { Sources } from './restatements.js';
import { changedByUpgradeAlone } from './upgrades.js';
import { upstreamPictureIn } from './upstream.js';
import { touchedBetween, wholePictureIn } from './whole-model.js';
import { wordsWithin } from './wording.js';

export interface Explained extends Difference {
  readonly cause: 'WORLD' | 'CORRECTION' | 'UPGRADE' | 'BOTH' | 'UPGRADE_AND_WORLD';
}

export interface Diff {
  readonly differences: readonly Explained[];
  readonly truncated: boolean;
  /** Why differences may be missing, where that is so. */
  readonly cannotTell: string | null;
}

export interface DiffScope {
  /** Null for the whole model. */
  readonly of: GraphNode | null;
  readonly lookback: number;
}

/**
 * A difference is a correction where the two commits disagree about either instant, as far as the earlier one could already
 * have known it, unless only an upgrade of Varve's rules makes them disagree. The rest is the world changing.
 */
export async function diffOf(
  from: View,
  to: View,
  { of, lookback }: DiffScope,
  sources: Sources,
): Promise<Diff> {
  const knowledge = ({ snapshot, moment }: View): number => snapshot.commit + (moment.overlay ? 0.5 : 0);
  const [earlier, later] = knowledge(from) <= knowledge(to) ? [from, to] : [to, from];
  const knownUntil = await supersededAt(earlier, later, sources);
  const sameKnowledge = knowledge(from) === knowledge(to) && from.moment.overlay === to.moment.overlay;
  const pivots = sameKnowledge ? [] : unique([earlier, later].map(({ asOf }) => Math.min(asOf, knownUntil)));

  const touched = of ? [] : await touchedBetween([[from, to]]);
  const pictures = new Map<View, Promise<Picture>>();
  const pictureAt = (view: View): Promise<Picture> =>
    getOrCreate(pictures, view, () =>
      of ? upstreamPictureIn(view, of, lookback) : wholePictureIn(view, touched),
    );
  const compare = async (a: View, b: View): Promise<Difference[]> => {
    const wordsOf =
      from.asOf === to.asOf
        ? wordsWithin(a.asOf, lookback, sources.calendar)
        : ({ summary }: Feature) => summary;
    return differencesBetween(await pictureAt(a), await pictureAt(b), wordsOf);
  };
  const keysOf = async (a: View, b: View): Promise<Set<string>> =>
    new Set((await compare(a, b)).map(({ key }) => key));

  const differences = await compare(from, to);
  const pairs = pivots.map((pivot) => [earlier.at(pivot), later.at(pivot)] as const);
  const corrections = new Set<string>();
  const upgraded = new Set<string>();
  for (const [before, after] of pairs) {
    const byUpgrade = await changedByUpgradeAlone(before, after, keysOf, sources);
    for (const key of await keysOf(before, after)) (byUpgrade.has(key) ? upgraded : corrections).add(key);
  }
  const since = await keysOf(pairs[0]?.[1] ?? later, later);
  const causeOf = (key: string): Explained['cause'] => {
    if (corrections.has(key)) return since.has(key) ? 'BOTH' : 'CORRECTION';
    if (upgraded.has(key)) return since.has(key) ? 'UPGRADE_AND_WORLD' : 'UPGRADE';
    return 'WORLD';
  };
  const truncated = (await Promise.all(pictures.values())).some((picture) => picture.truncated);
  const reason = of
    ? pastTheLimit(to)
    : `More than ${count(to.maxEdges, 'edge')} touch what has changed, so Varve has not seen them all.`;
  return {
    differences: differences.map((difference) => ({ ...difference, cause: causeOf(difference.key) })),
    truncated,
    cannotTell: truncated ? reason : null,
  };
}

/** Until when what the earlier view knows was the latest. */
async function supersededAt(earlier: View, later: View, { views }: Sources): Promise<Instant> {
  const next = earlier.snapshot.commit + 1;
  return next <= later.snapshot.commit
    ? (await views({ commit: next })).moment.head.at - 1
    : (await views({})).asOf;
}
