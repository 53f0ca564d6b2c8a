import { type Picture, upstreamPictureOf } from '#governance';
import { type GraphNode, nodesOfPlaces, type View } from '#lineage';

/** The same node at another moment, under the first of its names that is known there. */
export async function sameNodeIn(view: View, { names, field }: GraphNode): Promise<GraphNode | null> {
  const known = new Set((await view.snapshot.names.byIds(names.map(({ id }) => id))).map(({ id }) => id));
  const name = names.find(({ id }) => known.has(id));
  return name ? ((await nodesOfPlaces(view, [{ node: name.id, field }]))[0] ?? null) : null;
}

export async function upstreamPictureIn(view: View, node: GraphNode, lookback: number): Promise<Picture> {
  const there = await sameNodeIn(view, node);
  return there
    ? upstreamPictureOf(there, lookback)
    : {
        features: new Map(),
        calculations: { asOf: view.asOf, commit: view.snapshot.commit, known: new Map() },
        truncated: false,
        queryRules: view.moment.head.queryRules,
      };
}
