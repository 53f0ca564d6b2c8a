import { describeClaims, type GraphNode, type View } from '#lineage';
import { aspectsWhere, traitsOf } from '#model';
import type { Feature } from './feature.js';

const STATED = aspectsWhere(({ subject, diff }) => subject === 'node' && diff?.by === 'stated');

/** Gives a feature for each claim on these nodes whose aspect is compared as it is stated. */
export async function statedFeaturesOf(view: View, nodes: readonly GraphNode[]): Promise<Feature[]> {
  const owners = new Map(nodes.flatMap((node) => node.ids.map((id) => [id, node] as const)));
  const held = await Promise.all(STATED.map((aspect) => view.holding([...owners.keys()], aspect)));
  const claims = held.flat();
  if (claims.length === 0) return [];
  return (await describeClaims(view.snapshot, claims)).flatMap(
    ({ subject, aspect, source, key, summary }) => {
      const node = owners.get(subject);
      const { diff } = traitsOf(aspect);
      if (!node || !diff) return [];
      const { category } = diff;
      return {
        key: JSON.stringify([node.id, category, aspect, source, key]),
        category,
        node,
        summary,
        stated: diff,
      };
    },
  );
}
