import { type NodeId, uniqueBy } from '#model';
import { BLIND_SPOTS_SINCE, blindSpotsAmong, type FoundBlindSpot } from './blind-spots.js';
import type { Heading } from './dataset-graph.js';
import { isOrigin } from './details.js';
import type { Edge } from './edge.js';
import { type GraphNode, nodesAt, placeOfNode, wholeOf } from './nodes.js';
import { Stepper } from './stepper.js';
import type { View } from './view.js';
import { type Findings, type GapReason, type Limit, Walk } from './walk.js';

export interface LineageQuestion {
  readonly direction: Heading | 'BOTH';
  /** Counted in edges. */
  readonly depth?: number | null;
  /** Days before `asOf` whose ended edges are added. */
  readonly lookback?: number | null;
  readonly directOnly?: boolean | null;
  /** Loads the field edges behind a walk over datasets, for `mappingsOn`. */
  readonly withFields?: boolean;
  /** By default the view's limit. */
  readonly maxEdges?: number;
}

export interface Lineage {
  readonly view: View;
  readonly lookback: number;
  /** The node asked about comes first. */
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly Edge[];
  readonly gaps: readonly { readonly node: NodeId; readonly reason: GapReason }[];
  /** Of the datasets and jobs upstream, the accepted ones too. Each node with an open one is among the gaps. */
  readonly blindSpots: readonly FoundBlindSpot[];
  readonly truncated: boolean;
  readonly limits: readonly Limit[];
  readonly frontier: readonly NodeId[];
}

export function lineageOf(of: GraphNode, question: LineageQuestion): Promise<Lineage> {
  return lineageOfAll(of.view, [of], question);
}

/** The union of the walks from several nodes, which are either all fields or none. */
export async function lineageOfAll(
  view: View,
  of: readonly GraphNode[],
  question: LineageQuestion,
): Promise<Lineage> {
  const roots = of.map(placeOfNode);
  const found: Findings = {
    places: new Map(roots.map((root) => [root.id, root])),
    edges: new Map(),
    gaps: new Map(),
    inflows: new Map(),
    limits: new Set(),
    frontier: new Set(),
  };
  const options = {
    depth: question.depth ?? Infinity,
    maxEdges: question.maxEdges ?? view.maxEdges,
    directOnly: question.directOnly ?? false,
  };
  const lookback = question.lookback ?? 0;
  const withFields = question.withFields === true || roots[0]?.field != null;
  const headings: Heading[] =
    question.direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [question.direction];
  const steppers = headings.map((heading) => Stepper.in(view, { heading, lookback, withFields }));
  let upstream = new Set<NodeId>();
  for (const stepper of steppers) {
    await new Walk(stepper, roots, options, found).run();
    if (stepper.graph.heading === 'UPSTREAM') upstream = new Set(found.places.keys());
  }

  const namesOf = (id: NodeId): readonly NodeId[] =>
    steppers.map((stepper) => stepper.namesOf(id)).find((names) => names.length > 1) ?? [id];
  const nodes = await nodesAt(view, [...found.places.values()], namesOf);
  const behind =
    view.moment.head.queryRules >= BLIND_SPOTS_SINCE ? nodes.filter(({ id }) => upstream.has(id)) : [];
  const wholes = uniqueBy(behind.map(wholeOf), ({ id }) => id);
  const blindSpots = await blindSpotsAmong(view, wholes, [...found.inflows.values()].flat(), lookback);
  return {
    view,
    lookback,
    nodes,
    edges: [...found.edges.values()],
    gaps: withBlindSpots(await withoutOrigins(nodes, found.gaps), behind, blindSpots),
    blindSpots,
    truncated: found.limits.size > 0,
    limits: [...found.limits],
    frontier: [...found.frontier],
  };
}

/** A node has one gap at most, and a declared origin can have this one. */
function withBlindSpots(
  gaps: Lineage['gaps'],
  nodes: readonly GraphNode[],
  blindSpots: readonly FoundBlindSpot[],
): Lineage['gaps'] {
  const open = new Set(blindSpots.filter(({ acceptance }) => !acceptance).map(({ node }) => node.id));
  const blind = nodes.filter(({ names }) => open.has(names[0].id));
  const all = [...gaps, ...blind.map(({ id }) => ({ node: id, reason: 'BLIND_SPOT' as const }))];
  return uniqueBy(all, ({ node }) => node);
}

async function withoutOrigins(nodes: readonly GraphNode[], gaps: Findings['gaps']): Promise<Lineage['gaps']> {
  const checked = nodes.flatMap((node) => {
    const reason = gaps.get(node.id);
    return reason ? [isOrigin(node).then((origin) => (origin ? [] : [{ node: node.id, reason }]))] : [];
  });
  return (await Promise.all(checked)).flat();
}
