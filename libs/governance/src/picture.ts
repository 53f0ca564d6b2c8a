import { byName, type Edge, type GraphNode, lineageOf, type View } from '#lineage';
import { byText, CATEGORIES, mustGet, type NodeId, unique } from '#model';
import { blindSpotFeaturesOf } from './blind-spot-features.js';
import {
  type Calculations,
  calculationsIn,
  comparableCalculations,
  excerptsOf,
} from './calculation-features.js';
import { alignRules } from './comparable-rules.js';
import type { Feature } from './feature.js';
import { featuresOfEdge, featuresOfNode } from './features.js';
import { statedFeaturesOf } from './stated-features.js';

/** A part of the model at one moment, less all that a mere run changes. */
export interface Picture {
  readonly features: ReadonlyMap<string, Feature>;
  readonly calculations: Calculations;
  /** The walk hit its limit, so a difference may go unseen. */
  readonly truncated: boolean;
  /** Of an upstream that was cut short: the datasets and jobs of which every edge was seen. */
  readonly seen?: ReadonlySet<NodeId>;
  /** The `QUERY_RULES` of its commit. */
  readonly queryRules: number;
}

/** `nodes` are described; `others` only stand at the ends of edges. */
export async function pictureOf(
  view: View,
  nodes: readonly GraphNode[],
  edges: readonly Edge[],
  lookback: number,
  others: readonly GraphNode[] = [],
): Promise<Picture> {
  const byId = new Map([...others, ...nodes].map((node) => [node.id, node]));
  const features = [
    ...(await Promise.all(nodes.map((node) => featuresOfNode(node, lookback)))).flat(),
    ...(await statedFeaturesOf(view, nodes)),
    ...(await blindSpotFeaturesOf(view, nodes, edges, lookback)),
    ...edges.flatMap((edge) => {
      const observed = edge.recent.every(({ claim }) => claim.origin === 'OBSERVED');
      return featuresOfEdge(edge, (id) => mustGet(byId, id)).map((feature) => ({ ...feature, observed }));
    }),
  ];
  return {
    features: new Map(features.map((feature) => [feature.key, feature])),
    calculations: await calculationsIn(view, edges, (id) => mustGet(byId, id), lookback),
    truncated: false,
    queryRules: view.moment.head.queryRules,
  };
}

export async function upstreamPictureOf(node: GraphNode, lookback: number): Promise<Picture> {
  const { nodes, edges, truncated, frontier } = await lineageOf(node, {
    direction: 'UPSTREAM',
    lookback,
    withFields: true,
  });
  const picture = await pictureOf(node.view, nodes, edges, lookback);
  if (!truncated) return picture;
  const cut = new Set(frontier);
  const seen = new Set(nodes.filter(({ id }) => !cut.has(id)).map(({ names }) => names[0].id));
  return { ...picture, truncated, seen };
}

/** Gives the part of an upstream that a filing and an attestation rest on. */
export async function filedPictureOf(node: GraphNode, lookback: number): Promise<Picture> {
  const picture = await upstreamPictureOf(node, lookback);
  const bearing = [...picture.features].filter(([, { stated }]) => stated?.bearsOnFilings ?? true);
  return { ...picture, features: new Map(bearing) };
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

function comparableFeatures(before: Picture, after: Picture): [Map<string, Feature>, Map<string, Feature>] {
  const [was, is] = comparableCalculations(before.calculations, after.calculations);
  const joined = ({ features }: Picture, more: readonly Feature[]): Map<string, Feature> =>
    new Map([...features, ...more.map((feature) => [feature.key, feature] as const)]);
  const earlier = joined(before, was);
  const later = joined(after, is);
  if (Math.max(before.queryRules, after.queryRules) >= 2)
    alignRules(earlier, later, before.calculations.asOf);
  return [earlier, later];
}

/** What a walk did not reach may well be there, so its absence is no difference. */
function mayHide({ seen }: Picture, { node }: Feature): boolean {
  return seen !== undefined && node !== null && !seen.has(node.names[0].id);
}

/** The fields of a dataset that is on one side only are left out: the dataset says it all. */
export function differencesBetween(
  before: Picture,
  after: Picture,
  wordsOf = ({ summary }: Feature): string => summary,
): Difference[] {
  const queryRules = Math.max(before.queryRules, after.queryRules);
  const [earlier, later] = comparableFeatures(before, after);
  const differences = unique([...earlier.keys(), ...later.keys()]).flatMap((key): Difference[] => {
    const was = earlier.get(key);
    const is = later.get(key);
    const words = { before: was ? wordsOf(was) : null, after: is ? wordsOf(is) : null };
    const feature = is ?? was;
    if (!feature || words.before === words.after) return [];
    if ((feature.stated?.since ?? 1) > queryRules) return [];
    if (queryRules >= 2 && !(was && is) && mayHide(was ? after : before, feature)) return [];
    if (was?.essence !== undefined && was.essence === is?.essence) return [];
    const { category, node } = feature;
    const shown = category === 'CALCULATION' ? excerptsOf(words.before, words.after) : words;
    return [{ key, category, node, change: was && is ? 'CHANGED' : is ? 'ADDED' : 'REMOVED', ...shown }];
  });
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
