import { byName, type Edge, type GraphNode, lineageOf } from '#lineage';
import { byText, mustGet, unique } from '#model';
import { CATEGORIES, type Feature, featuresOfEdge, featuresOfNode } from './features.js';

/** A part of the model at one moment, less all that a mere run changes. */
export interface Picture {
  readonly features: ReadonlyMap<string, Feature>;
  /** The walk hit its limit, so a difference may go unseen. */
  readonly truncated: boolean;
}

/** `nodes` are described; `others` only stand at the ends of edges. */
export async function pictureOf(
  nodes: readonly GraphNode[],
  edges: readonly Edge[],
  lookback: number,
  others: readonly GraphNode[] = [],
): Promise<Picture> {
  const byId = new Map([...others, ...nodes].map((node) => [node.id, node]));
  const features = [
    ...(await Promise.all(nodes.map((node) => featuresOfNode(node, lookback)))).flat(),
    ...edges.flatMap((edge) => featuresOfEdge(edge, (id) => mustGet(byId, id))),
  ];
  return { features: new Map(features.map((feature) => [feature.key, feature])), truncated: false };
}

export async function upstreamPictureOf(node: GraphNode, lookback: number): Promise<Picture> {
  const { nodes, edges, truncated } = await lineageOf(node, {
    direction: 'UPSTREAM',
    lookback,
    withFields: true,
  });
  return { ...(await pictureOf(nodes, edges, lookback)), truncated };
}

export interface Difference {
  readonly key: string;
  readonly change: 'ADDED' | 'REMOVED' | 'CHANGED';
  readonly category: Feature['category'];
  /** At the later side's moment, unless it is only on the earlier side. */
  readonly node: GraphNode | null;
  readonly before: string | null;
  readonly after: string | null;
}

/** The fields of a dataset that is on one side only are left out: the dataset says it all. */
export function differencesBetween(
  before: Picture,
  after: Picture,
  wordsOf = ({ summary }: Feature): string => summary,
): Difference[] {
  const differences = unique([...before.features.keys(), ...after.features.keys()]).flatMap(
    (key): Difference[] => {
      const [was, is] = [before.features.get(key), after.features.get(key)];
      const words = { before: was ? wordsOf(was) : null, after: is ? wordsOf(is) : null };
      const feature = is ?? was;
      if (!feature || words.before === words.after) return [];
      if (was?.essence !== undefined && was.essence === is?.essence) return [];
      const { category, node } = feature;
      return [{ key, category, node, change: was && is ? 'CHANGED' : is ? 'ADDED' : 'REMOVED', ...words }];
    },
  );
  const oneSided = new Set(
    differences
      .filter(({ category, change }) => category === 'NODE' && change !== 'CHANGED')
      .map(({ node }) => node?.id),
  );
  const rank = ({ category }: Difference): number => CATEGORIES.indexOf(category);
  return differences
    .filter(({ category, node }) => category !== 'FIELD' || !oneSided.has(node?.names[0].id))
    .sort(
      (a, b) =>
        rank(a) - rank(b) ||
        (a.node && b.node ? byName(a.node, b.node) : Number(!!a.node) - Number(!!b.node)) ||
        byText(b.change, a.change) ||
        byText(a.key, b.key),
    );
}
