import { groupBy, least, type NodeId } from '#model';
import type { Instant } from '#time';
import { bringsBackCopy } from './copies.js';
import { deedsOf, showing } from './deeds.js';
import { type Denotations, edgeOf, type Inflow, isObserved } from './inflow.js';
import { type Deed, firstTime, lastTime } from './run-history.js';

/** The drops and renames that leave a node empty of what an edge brought it. */
export function clearingsOf(known: Denotations, node: NodeId): (inflow: Inflow) => Deed[] {
  const deeds = deedsOf(known.clearingsOf(node));
  // What a rename brought here in its own folder was not here to be cleared.
  const cameByRename = (name: NodeId): boolean =>
    known.neighbours.preferred(name) === node &&
    known.formerTablesAt(name).some(({ state }) => state === 'RENAMED');
  return ({ target }) => (cameByRename(target) ? deeds.filter(({ dataset }) => dataset === target) : deeds);
}

/**
 * The inflows of a node, with those ended whose data a drop or a rename took away before something else filled the
 * node again. A job that has come back after such a clearing before is expected back, so its edge gives way only to a
 * writer that is new since. Otherwise every daily swap would end edges and begin them again. A table that is filled
 * again from its own copy has lost nothing.
 */
export async function endedByClearings(
  known: Denotations,
  node: NodeId,
  inflows: readonly Inflow[],
): Promise<Inflow[]> {
  const { view } = known;
  const edges = groupBy(
    inflows.filter((inflow) => known.feeds(inflow, node)),
    edgeOf,
  );
  if (edges.size < 2) return [...inflows];
  const clearings = clearingsOf(known, node);
  const beganAt = (edge: readonly Inflow[]): Instant => least(edge.map(({ from }) => from));

  const endOf = async (inflow: Inflow): Promise<Instant> => {
    const deeds = clearings(inflow);
    if (deeds.length === 0 || !isObserved(inflow) || !known.holdsNow(inflow)) return Infinity;
    const shownAt = (await known.lastShown(inflow))?.at ?? inflow.from;
    let clearedAt = await firstTime(view, deeds, shownAt + 1);
    if (clearedAt === Infinity) return Infinity;
    const own = edges.get(edgeOf(inflow)) ?? [inflow];
    const hasComeBack = (await lastTime(view, deeds, shownAt)) > beganAt(own);
    const rivals = [...edges.values()]
      .filter((edge) => edge !== own && (!hasComeBack || beganAt(edge) > shownAt))
      .flat();
    for (
      let heldFrom = shownAt;
      clearedAt < Infinity;
      clearedAt = await firstTime(view, deeds, heldFrom + 1)
    ) {
      const others = rivals.filter(({ to }) => to > clearedAt);
      const stated = others.filter((other) => !isObserved(other) && other.from >= clearedAt);
      const observed = others.filter(isObserved);
      const times = await Promise.all(observed.map((other) => firstTime(view, [showing(other)], clearedAt)));
      const filledAt = least([...times, ...stated.map(({ from }) => from)]);
      const fillers = observed.filter((_, index) => filledAt < Infinity && times[index] === filledAt);
      const restored = await Promise.all(
        fillers.map((filler) => bringsBackCopy(known, node, filler, heldFrom, clearedAt)),
      );
      if (!restored.includes(true)) return filledAt;
      heldFrom = filledAt;
    }
    return Infinity;
  };
  return Promise.all(
    inflows.map(async (inflow) => ({ ...inflow, to: Math.min(inflow.to, await endOf(inflow)) })),
  );
}
