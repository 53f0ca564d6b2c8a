import { edgeId, type Graph, type GraphNode } from './graph.js';

const MOST_LOOKUPS = 60;

/**
 * One moment's graph, with whatever of the other's graph held then too, out of the roots' reach. Without this, all
 * that lies downstream of a new feed would look new itself.
 */
export async function completed(
  own: Graph,
  other: Graph,
  lineageOf: (node: GraphNode) => Promise<Graph | null>,
): Promise<Graph> {
  const nodes = new Map(own.nodes);
  const edges = new Map(own.edges.map((edge) => [edgeId(edge), edge]));
  const wanted = new Set(other.edges.map(edgeId));
  const asked = new Set([...own.roots, ...other.roots]);
  let truncated = own.truncated;
  for (let lookups = 0; ; lookups++) {
    const doubtful = other.edges.find(
      (edge) =>
        !edges.has(edgeId(edge)) && ![edge.from, edge.to, edge.via].some((id) => id != null && asked.has(id)),
    );
    const next =
      [...other.nodes.values()].find(({ id }) => !nodes.has(id) && !asked.has(id)) ??
      (doubtful && other.nodes.get(doubtful.to));
    if (!next || lookups === MOST_LOOKUPS)
      return { ...own, nodes, edges: [...edges.values()], truncated: truncated || next !== undefined };
    asked.add(next.id);
    const found = await lineageOf(next);
    truncated ||= found?.truncated ?? false;
    for (const [id, node] of found?.nodes ?? [])
      if (other.nodes.has(id) && !nodes.has(id)) nodes.set(id, node);
    for (const edge of found?.edges ?? []) if (wanted.has(edgeId(edge))) edges.set(edgeId(edge), edge);
  }
}
