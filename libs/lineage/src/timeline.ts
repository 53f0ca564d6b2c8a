import {
  canonicalJson,
  getOrCreate,
  inputsOf,
  type NodeId,
  outputsOf,
  sortedUnique,
  unique,
  VarveError,
} from '#model';
import { BEGINNING, covers, FOREVER, type Instant, merge, type Period, subtract } from '#time';
import { type Connection, DatasetGraph, type Heading } from './dataset-graph.js';
import { edgeKey, isConfirmed } from './edge.js';
import { mappingsOn } from './field-graph.js';
import type { GraphNode } from './nodes.js';
import { MAX_EDGES } from './view.js';

/** How many edges joined a graph at one instant, left it, or stayed with other origins or field mappings. */
export interface GraphChange {
  readonly at: Instant;
  added: number;
  removed: number;
  changed: number;
}

/** For each edge, when it is part of the graph. */
type Stays = Map<string, { readonly connection: Connection; periods: Period[] }>;

const ALWAYS: Period = { from: BEGINNING, to: FOREVER };

/** The instants at which the graph of a dataset or job changes, newest first, over all valid time. */
export async function timelineOf(root: GraphNode, direction: Heading | 'BOTH'): Promise<GraphChange[]> {
  // Names are joined as they are at the commit, so that moving along the timeline does not change it.
  const view = root.view.at(root.view.moment.head.at);
  const stays: Stays = new Map();
  for (const heading of direction === 'BOTH' ? (['UPSTREAM', 'DOWNSTREAM'] as const) : [direction])
    await spread(new DatasetGraph(view, heading, BEGINNING, true), root, stays);

  const changes = new Map<Instant, GraphChange>();
  const changeAt = (at: Instant): GraphChange =>
    getOrCreate(changes, at, () => ({ at, added: 0, removed: 0, changed: 0 }));
  for (const { connection, periods } of stays.values()) {
    const bounds = unique(connection.all.flatMap(({ from, to }) => [from, to]));
    for (const { from, to } of periods) {
      changeAt(from).added++;
      if (to < FOREVER) changeAt(to).removed++;
      for (const at of bounds)
        if (from < at && at < to && saidOf(connection, at - 1) !== saidOf(connection, at))
          changeAt(at).changed++;
    }
  }
  return [...changes.values()].sort((a, b) => b.at - a.at);
}

function saidOf({ from, to, all }: Connection, at: Instant): string {
  const supports = all.filter((support) => isConfirmed(support) && covers(support, at));
  return canonicalJson([
    sortedUnique(supports.map(({ claim }) => claim.origin)),
    mappingsOn({ from, to, supports }),
  ]);
}

/** An edge counts only while a path joins it to the root, so each step passes on the periods that it was reached in. */
async function spread(graph: DatasetGraph, root: GraphNode, stays: Stays): Promise<void> {
  const reached = new Map<NodeId, Period[]>();
  let fresh = new Map<NodeId, Period[]>();
  const reach = (node: NodeId, periods: readonly Period[]): void => {
    const known = reached.get(node) ?? [];
    const gained = periods.flatMap((period) => subtract(period, known));
    if (gained.length === 0) return;
    reached.set(node, merge([...known, ...gained]));
    getOrCreate(fresh, node, () => []).push(...gained);
  };
  const cross = (connection: Connection, within: readonly Period[]): void => {
    const outside = subtract(ALWAYS, within);
    const periods = merge(connection.all.filter(isConfirmed)).flatMap((period) => subtract(period, outside));
    if (periods.length === 0) return;
    const stay = getOrCreate(stays, edgeKey(connection), () => ({ connection, periods: [] }));
    stay.periods = merge([...stay.periods, ...periods]);
    if (stays.size > MAX_EDGES)
      throw new VarveError(
        'TOO_LARGE',
        `The timeline of ${root.name} is past the limit of ${MAX_EDGES} edges.`,
      );
    reach(graph.farEndOf(connection), periods);
  };

  await graph.prepare([root.id]);
  reach(graph.neighbours.preferred(root.id), [ALWAYS]);
  if (root.kind === 'JOB')
    for (const connection of await through(graph, root.id)) cross(connection, [ALWAYS]);
  while (fresh.size > 0) {
    const level = fresh;
    fresh = new Map();
    await graph.prepare([...level.keys()]);
    for (const [node, periods] of level)
      for (const one of graph.connectionsOf(node)) cross(one, merge(periods));
  }
}

async function through(graph: DatasetGraph, job: NodeId): Promise<Connection[]> {
  const flows = await graph.view.snapshot.claims.about([job], ['flow']);
  const nearSide = graph.heading === 'UPSTREAM' ? outputsOf : inputsOf;
  const datasets = unique(flows.flatMap(({ value }) => [...nearSide(value)]));
  await graph.prepare(datasets);
  return datasets.flatMap((id) => graph.connectionsOf(id)).filter(({ via }) => via === job);
}
