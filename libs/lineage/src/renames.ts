import { batched } from '#ledger';
import type { NodeId } from '#model';
import { BEGINNING, type Instant } from '#time';
import { deedsOf, showing } from './deeds.js';
import type { Edge } from './edge.js';
import { Denotations, isObserved } from './inflow.js';
import { Neighbours } from './neighbours.js';
import type { GraphNode } from './nodes.js';
import { firstTime, lastTime } from './run-history.js';
import { perView, type View } from './view.js';

/** A rename that events report, and that is no part of a swap. */
export interface LastingRename {
  readonly from: NodeId;
  readonly to: NodeId;
  readonly at: Instant;
}

const knownIn = perView((view) =>
  batched<readonly NodeId[], Denotations>(async (lists) => {
    const known = new Denotations(view, new Neighbours(view, null));
    await known.neighbours.load(lists.flat());
    return lists.map(() => known);
  }),
);

const renamesIn = perView((view) =>
  batched<NodeId, LastingRename[]>(async (nodes) => {
    const known = new Denotations(view, new Neighbours(view, 'TO'));
    await known.neighbours.load(nodes);
    const endsOf = (node: NodeId): NodeId[] =>
      known
        .changesOf(node)
        .flatMap(({ subject, value }) => (value.change === 'RENAME' ? [subject, value.to] : []));
    await known.neighbours.load(nodes.flatMap(endsOf));
    const olds = (node: NodeId): NodeId[] => [
      ...new Set([node, ...known.renamesTo(node).map(({ subject }) => known.neighbours.preferred(subject))]),
    ];
    await known.neighbours.load(nodes.flatMap(olds).flatMap(endsOf));
    return Promise.all(
      nodes.map(async (node) => {
        const found = await Promise.all(olds(node).map((old) => lastingRenameOf(known, old)));
        return found.flatMap((rename) => (rename && [rename.from, rename.to].includes(node) ? rename : []));
      }),
    );
  }),
);

/** The lasting renames from or to a dataset. */
export function lastingRenamesOf({ view, names }: GraphNode): Promise<LastingRename[]> {
  return renamesIn(view)(names[0].id);
}

/** Whether a rename made the edge. That happens once, so no later run is expected to show it. */
export async function isMadeByRename(view: View, { supports }: Edge): Promise<boolean> {
  const known = await knownIn(view)(supports.flatMap(({ source, target }) => [source, target]));
  return supports.some((support) => known.renameBehind(support));
}

/** A name that is filled again by a rename, or by a job that filled it before, is part of a swap. */
async function lastingRenameOf(known: Denotations, old: NodeId): Promise<LastingRename | null> {
  const { view, neighbours } = known;
  const renames = known.renamesFrom(old);
  if (renames.length === 0) return null;
  const times = await Promise.all(renames.map((rename) => firstTime(view, deedsOf([rename]), BEGINNING)));
  const at = times.reduce((a, b) => Math.min(a, b), Infinity);
  const first = renames[times.indexOf(at)];
  if (!first || at === Infinity) return null;
  const inflows = (await known.statedInto(old)).filter(isObserved);
  const earlier = new Set(inflows.filter(({ from }) => from <= at).map(({ claim }) => claim.subject));
  const rewrites = inflows.filter(({ claim }) => earlier.has(claim.subject)).map(showing);
  const [swappedAt, rewrittenAt, repeatedAt] = await Promise.all([
    lastTime(view, deedsOf(known.renamesTo(old)), view.asOf),
    lastTime(view, rewrites, view.asOf),
    lastTime(view, deedsOf(renames), view.asOf),
  ]);
  const isSwap = swappedAt >= at || rewrittenAt > at || repeatedAt > at;
  return isSwap ? null : { from: old, to: neighbours.preferred(first.value.to), at };
}
