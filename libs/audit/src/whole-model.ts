import { type Feature, type Picture, pictureOf } from '#governance';
import { describeClaims, everywhere, type GraphNode, lineageOfAll, nodesNamed, type View } from '#lineage';
import {
  type Aspect,
  aspectsWhere,
  type Claim,
  count,
  isAboutNode,
  kindOf,
  type NodeId,
  nodesNamedBy,
  traitsOf,
  unique,
  uniqueBy,
  VarveError,
} from '#model';

// The whole model is compared only where its claims differ, so the cost follows the change and not the estate.

const MAX_CLAIMS = 20_000;

/** What is said of no node is compared where it is said. Owners and policies can be given to a namespace or a term. */
const DEFINITIONS: readonly Aspect[] = [
  ...aspectsWhere(({ subject, diff }) => subject !== 'node' && diff),
  'owner',
  'policyLink',
];

/** A known name is part of the model at a moment if it has an edge, or one of these. */
const SIGNS_OF_LIFE = aspectsWhere(({ showsLife }) => showsLife);

/** The ids that some claim speaks of at one moment of a pair and not at the other. */
export async function touchedBetween(pairs: readonly (readonly [View, View])[]): Promise<NodeId[]> {
  const touched: NodeId[][] = [];
  for (const [view, other] of pairs.flatMap(([a, b]) => [[a, b] as const, [b, a] as const])) {
    const claims = await view.snapshot.claims.holdingOnlyAt(
      view.asOf,
      { asOf: other.asOf, commit: other.snapshot.commit },
      MAX_CLAIMS + 1,
    );
    if (claims.length > MAX_CLAIMS) {
      throw new VarveError(
        'TOO_LARGE',
        `The two moments differ in more than ${count(MAX_CLAIMS, 'claim')}. Compare moments that are closer, or one node's upstream.`,
      );
    }
    const ids = unique([...claims, ...(await handedOverBy(view, claims))].flatMap(nodesNamedBy));
    const fields = await view.snapshot.names.fieldsByIds(ids.filter((id) => kindOf(id) === 'FIELD'));
    touched.push([...ids, ...fields.map(({ dataset }) => dataset)]);
  }
  return unique(touched.flat()).sort();
}

/** A handover changes no claim of what it moves. What a party holds may have come by another handover. */
async function handedOverBy(view: View, claims: readonly Claim[]): Promise<Claim[]> {
  const parties = new Set(claims.filter(({ aspect }) => aspect === 'handover').map(({ subject }) => subject));
  if (parties.size === 0) return [];
  const handovers = await everywhere(view, 'handover');
  for (const party of parties)
    for (const { subject, value } of handovers) if (value.to === party) parties.add(subject);
  return [
    ...(await everywhere(view, 'owner')).filter(({ value }) => parties.has(value.party)),
    ...(await everywhere(view, 'control')).filter(({ value }) => parties.has(value.performer)),
  ];
}

/** Of these nodes and the edges that touch them, and of all definitions. */
export async function wholePictureIn(view: View, touched: readonly NodeId[]): Promise<Picture> {
  const known = await view.snapshot.names.byIds(touched);
  const roots = await nodesNamed(
    view,
    known.map(({ id }) => id),
  );
  const { nodes, edges, limits } = await lineageOfAll(view, roots, {
    direction: 'BOTH',
    depth: 1,
    withFields: true,
  });
  const connected = new Set(edges.flatMap(({ from, to, via }) => [from, to, via]));
  const isAlive = async (node: GraphNode): Promise<boolean> =>
    connected.has(node.id) ||
    (await Promise.all(SIGNS_OF_LIFE.map((aspect) => view.holding(node.ids, aspect)))).flat().length > 0;
  const alive = (await Promise.all(roots.map(async (node) => ((await isAlive(node)) ? [node] : [])))).flat();
  const picture = await pictureOf(view, alive, edges, 0, nodes);
  const definitions = (await definitionsIn(view)).map((feature) => [feature.key, feature] as const);
  return {
    ...picture,
    features: new Map([...picture.features, ...definitions]),
    truncated: limits.includes('EDGES'),
  };
}

async function definitionsIn(view: View): Promise<Feature[]> {
  const all = await Promise.all(DEFINITIONS.map((aspect) => everywhere(view, aspect)));
  const described = await describeClaims(
    view.snapshot,
    all.flat().filter((claim) => !isAboutNode(claim)),
  );
  const features = described.map(({ subject, aspect, key, summary }): Feature => ({
    key: JSON.stringify([subject, aspect, key]),
    category: traitsOf(aspect).diff?.category ?? 'NODE',
    node: null,
    summary,
  }));
  return uniqueBy(features, ({ key }) => key);
}
