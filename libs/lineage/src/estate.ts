import { groupBy, type NodeId, sourcesIn, unique, uniqueBy } from '#model';
import type { Edge } from './edge.js';
import { placeOf } from './place.js';
import { type Bearing, Stepper } from './stepper.js';
import type { View } from './view.js';

/**
 * The edges that the flows of these jobs or datasets make at the view's moment, once aliases, retirements and
 * suppressions have had their say. Each edge comes with only that owner's supports. What is loaded for it is let go,
 * unless it is `shared` with the view's walks.
 */
export async function edgesOwnedBy(
  view: View,
  owners: readonly NodeId[],
  {
    withFields = false,
    shared = false,
    lookback = 0,
  }: Partial<Omit<Bearing, 'heading'>> & { shared?: boolean } = {},
): Promise<Map<NodeId, Edge[]>> {
  const bearing: Bearing = { heading: 'UPSTREAM', lookback, withFields };
  const stepper = shared ? Stepper.in(view, bearing) : new Stepper(view, bearing);
  const { graph } = stepper;
  const flows = await view.snapshot.claims.holding(owners, 'flow', view.asOf);
  const targets = unique(flows.flatMap(({ value }) => [...sourcesIn(value).keys()])).sort();
  await stepper.prepare(targets.map((id) => placeOf(id)));
  const wanted = new Set(owners);
  const owned = uniqueBy(targets, (target) => graph.neighbours.preferred(target))
    .flatMap((target) => graph.around(graph.neighbours.preferred(target)).edges)
    .flatMap((edge) =>
      [...groupBy(edge.supports, ({ claim }) => claim.subject)].map(([owner, supports]) => ({
        owner,
        ...edge,
        supports,
      })),
    );
  return groupBy(
    owned.filter(({ owner }) => wanted.has(owner)),
    ({ owner }) => owner,
  );
}
