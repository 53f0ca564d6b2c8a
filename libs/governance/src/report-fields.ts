import {
  fieldsOf,
  type GraphNode,
  graphNode,
  isOrigin,
  type Lineage,
  lineageOf,
  lineageOfAll,
  mappingsOn,
} from '#lineage';
import { groupBy, type NodeId, unique } from '#model';

/** A dataset's fields: those of its schema and models, then those that only a mapping into it names. */
export async function allFieldsOf(dataset: GraphNode, lookback: number): Promise<GraphNode[]> {
  if (dataset.kind !== 'DATASET') return [];
  const [known, { edges }] = await Promise.all([
    fieldsOf(dataset.view, dataset.ids),
    lineageOf(dataset, { direction: 'UPSTREAM', depth: 1, lookback, withFields: true }),
  ]);
  const mapped = edges
    .flatMap(mappingsOn)
    .flatMap(({ to }) => to ?? [])
    .sort();
  return unique([...known.map(({ name }) => name), ...mapped]).map((name) =>
    graphNode(dataset.view, dataset.names, name),
  );
}

/** How far back a field can be followed. */
export type Tracing = 'EXACT' | 'COARSE' | 'UNTRACED';

export interface Traces {
  readonly lineage: Lineage;
  readonly tracingOf: (field: GraphNode) => Tracing;
}

/** A field is traced when every branch of its trace ends at a declared origin. One walk serves all the fields. */
export async function tracesOf(
  dataset: GraphNode,
  fields: readonly GraphNode[],
  lookback: number,
): Promise<Traces> {
  const lineage = await lineageOfAll(dataset.view, fields, { direction: 'UPSTREAM', lookback });
  const { nodes, edges, gaps, frontier } = lineage;
  const leaving = groupBy(edges, ({ from }) => from);
  const downstreamOf = (starts: readonly NodeId[]): Set<NodeId> => {
    const reached = new Set(starts);
    for (const id of reached) for (const { to } of leaving.get(id) ?? []) reached.add(to);
    return reached;
  };
  const origins = await Promise.all(nodes.map(async (node) => ((await isOrigin(node)) ? [node.id] : [])));
  const rooted = downstreamOf(origins.flat());
  // A circle that nothing feeds has no gap and no origin, and leaves all that it feeds unexplained.
  const adrift = edges.flatMap(({ from }) => (rooted.has(from) ? [] : [from]));
  const broken = downstreamOf([...gaps.map(({ node }) => node), ...frontier, ...adrift]);
  const vague = downstreamOf(edges.filter(({ coarse }) => coarse).map(({ to }) => to));
  return {
    lineage,
    tracingOf: ({ id }) =>
      broken.has(id) || !rooted.has(id) ? 'UNTRACED' : vague.has(id) ? 'COARSE' : 'EXACT',
  };
}
