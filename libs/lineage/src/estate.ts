import { groupBy, type NodeId, sourcesIn, unique, uniqueBy } from '#model';
import { DatasetGraph } from './dataset-graph.js';
import type { Edge } from './edge.js';
import type { View } from './view.js';

/**
 * The edges that the flows of these jobs or datasets make at the view's moment, once aliases, retirements and
 * suppressions have had their say. Each edge comes with only that owner's supports.
 */
export async function edgesOwnedBy(
  view: View,
  owners: readonly NodeId[],
  withFields: boolean,
): Promise<Map<NodeId, Edge[]>> {
  const graph = new DatasetGraph(view, 'UPSTREAM', view.asOf, withFields);
  const flows = await view.snapshot.claims.holding(owners, 'flow', view.asOf);
  const targets = unique(flows.flatMap(({ value }) => [...sourcesIn(value).keys()])).sort();
  await graph.prepare(targets);
  const wanted = new Set(owners);
  const owned = uniqueBy(targets, (target) => graph.neighbours.preferred(target))
    .flatMap((target) => graph.around(graph.neighbours.preferred(target)).edges)
    .flatMap((edge) =>
      [...groupBy(edge.supports, ({ claim }) => claim.subject)].map(([owner, supports]) => ({
        ...edge,
        owner,
        supports,
      })),
    );
  return groupBy(
    owned.filter(({ owner }) => wanted.has(owner)),
    ({ owner }) => owner,
  );
}
