import { type BlindSpot, byText, chunks, groupBy, type RecordedClaim, unique, uniqueBy } from '#model';
import { covers, DAY, type Instant } from '#time';
import type { Edge } from './edge.js';
import { extractionErrorAt } from './extraction-errors.js';
import { inputConflictsOf } from './input-conflicts.js';
import type { GraphNode } from './nodes.js';
import type { View } from './view.js';

/** The `QUERY_RULES` from which a conflict between sources counts. */
export const BLIND_SPOTS_SINCE = 2;

const BATCH = 5000;

/** A blind spot of a dataset or job, as it stands at the node's moment. */
export interface FoundBlindSpot {
  readonly id: string;
  readonly node: GraphNode;
  readonly kind: BlindSpot['kind'] | 'disagreement';
  readonly description: string;
  /** It is null for a disagreement, which no single source claims. */
  readonly claim: RecordedClaim<'blindSpot'> | null;
  /** It no longer holds, and shows because of a lookback. */
  readonly ended: boolean;
  readonly acceptance: RecordedClaim<'acceptance'> | null;
}

type Unjudged = Omit<FoundBlindSpot, 'acceptance'>;

/** Gives the blind spots of some datasets and jobs. The edges show which of the jobs have more than one source. */
export async function blindSpotsAmong(
  view: View,
  nodes: readonly GraphNode[],
  edges: readonly Edge[],
  lookback: number,
): Promise<FoundBlindSpot[]> {
  const since = view.asOf - lookback * DAY;
  const claimed = await claimedOn(view, nodes, since);
  const conflicts = (await inputConflictsOf(view, nodes, edges, lookback)).map((conflict): Unjudged => ({
    ...conflict,
    kind: 'disagreement',
    claim: null,
    ended: false,
  }));
  const found = [...claimed, ...conflicts].map(async (spot) => {
    const acceptances = await view.holding(spot.node.ids, 'acceptance');
    const [acceptance = null] = acceptances.filter(({ key }) => key === spot.id).sort((a, b) => a.id - b.id);
    return { ...spot, acceptance };
  });
  return (await Promise.all(found)).sort((a, b) => byText(a.node.id, b.node.id) || byText(a.id, b.id));
}

async function claimedOn(view: View, nodes: readonly GraphNode[], since: Instant): Promise<Unjudged[]> {
  const claims: RecordedClaim<'blindSpot'>[][] = [];
  for (const ids of chunks(unique(nodes.flatMap((node) => node.ids)), BATCH))
    claims.push(await view.snapshot.claims.about(ids, ['blindSpot']));
  const recent = claims.flat().filter(({ from, to }) => from <= view.asOf && to > since);
  const bySubject = groupBy(recent, ({ subject }) => subject);
  const found = nodes.flatMap((node) =>
    node.ids
      .flatMap((id) => bySubject.get(id) ?? [])
      .map(async (claim): Promise<Unjudged[]> => {
        const byClaim = covers(claim, view.asOf) ? 'HOLDS' : 'ENDED';
        const standing = claim.origin === 'OBSERVED' ? await extractionErrorAt(view, claim, since) : byClaim;
        return standing ? [{ id: claim.key, node, ...claim.value, claim, ended: standing === 'ENDED' }] : [];
      }),
  );
  // Two scans may report the same one, and one that came back stands beside its earlier spell.
  const holdingFirst = (await Promise.all(found))
    .flat()
    .sort((a, b) => Number(a.ended) - Number(b.ended) || (a.claim?.id ?? 0) - (b.claim?.id ?? 0));
  return uniqueBy(holdingFirst, ({ node, id }) => node.id + id);
}
