import { blindSpotsAmong, type Edge, type GraphNode, type View, wholeOf } from '#lineage';
import { traitsOf, uniqueBy } from '#model';
import type { Feature } from './feature.js';

export async function blindSpotFeaturesOf(
  view: View,
  nodes: readonly GraphNode[],
  edges: readonly Edge[],
  lookback: number,
): Promise<Feature[]> {
  const wholes = uniqueBy(nodes.map(wholeOf), ({ id }) => id);
  return (await blindSpotsAmong(view, wholes, edges, lookback)).map(({ id, node, description }) => ({
    key: JSON.stringify([node.id, 'BLIND_SPOT', id]),
    category: 'BLIND_SPOT',
    node,
    summary: `blind spot ${id}: ${description}`,
    // The id stands for the evidence, so a description that is erased or reworded is no change.
    essence: id,
    stated: traitsOf('blindSpot').diff ?? undefined,
  }));
}
