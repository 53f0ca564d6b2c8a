import { batched } from '#ledger';
import { getOrCreate, isDataset, type NodeId, sourcesIn } from '#model';
import type { Instant } from '#time';
import { showing } from './deeds.js';
import { Denotations, type Inflow, isObserved } from './inflow.js';
import { Neighbours } from './neighbours.js';
import { lastTime } from './run-history.js';
import { perView } from './view.js';

/** Reads the edges into any dataset, since a walk has loaded only its own surroundings. */
const inflowsIn = perView((view) => {
  const read = batched<NodeId, Inflow[]>(async (nodes) => {
    const neighbours = new Neighbours(view, 'TO');
    const known = new Denotations(view, neighbours);
    await neighbours.load(nodes);
    const sources = nodes
      .flatMap((node) => known.spellingsOf(node))
      .flatMap((name) => neighbours.writersOf(name).flatMap(({ value }) => sourcesIn(value).get(name) ?? []));
    await neighbours.load(sources);
    return Promise.all(nodes.map((node) => known.statedInto(node)));
  });
  const inflows = new Map<NodeId, Promise<Inflow[]>>();
  return (node: NodeId) => getOrCreate(inflows, node, () => read(node));
});

/** Whether an edge into the node brings back data that runs took out of it between two instants, in any number of steps. */
export async function bringsBackCopy(
  known: Denotations,
  node: NodeId,
  inflow: Inflow,
  after: Instant,
  upTo: Instant,
): Promise<boolean> {
  const inflowsOf = inflowsIn(known.view);
  // What was written to a folder before a rename brought it to this node counts as written to this node.
  const rename = known.renameBehind(inflow);
  const inMovedFolder = rename
    ? (await inflowsOf(node)).filter(({ target }) => known.wasMovedBy(rename, target))
    : [];
  const visited = new Set([inflow.far]);
  const pending = [{ inflows: [...inMovedFolder, ...(await inflowsOf(inflow.far))], upTo }];
  for (const step of pending) {
    for (const one of step.inflows.filter(isObserved)) {
      if (visited.has(one.far) || !isDataset(one.far) || one.to <= after || one.from > step.upTo) continue;
      const shownAt = await lastTime(known.view, [showing(one)], step.upTo);
      if (shownAt <= after) continue;
      if (one.far === node) return true;
      visited.add(one.far);
      pending.push({ inflows: await inflowsOf(one.far), upTo: shownAt });
    }
  }
  return false;
}
