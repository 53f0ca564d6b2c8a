import type { NodeId } from '#model';
import { DAY } from '#time';
import { DatasetGraph, type Heading } from './dataset-graph.js';
import { isOrigin } from './details.js';
import type { Edge } from './edge.js';
import { placeOf } from './field-graph.js';
import { type GraphNode, nodesAt } from './nodes.js';
import type { View } from './view.js';
import { type Findings, type GapReason, type Limit, Walk } from './walk.js';

export const MAX_EDGES = 50_000;

export interface LineageQuestion {
  readonly direction: Heading | 'BOTH';
  /** Counted in edges. */
  readonly depth?: number | null;
  /** Days before `asOf` whose ended edges are added. */
  readonly lookback?: number | null;
  readonly directOnly?: boolean | null;
}

export interface Lineage {
  readonly view: View;
  /** The node asked about comes first. */
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly Edge[];
  readonly gaps: readonly { readonly node: NodeId; readonly reason: GapReason }[];
  readonly truncated: boolean;
  readonly limits: readonly Limit[];
  readonly frontier: readonly NodeId[];
}

export async function lineageOf(of: GraphNode, question: LineageQuestion): Promise<Lineage> {
  const { view } = of;
  const root = placeOf(of.names[0].id, of.field);
  const found: Findings = {
    places: new Map([[root.id, root]]),
    edges: new Map(),
    gaps: new Map(),
    limits: new Set(),
    frontier: new Set(),
  };
  const options = {
    depth: question.depth ?? Infinity,
    maxEdges: MAX_EDGES,
    directOnly: question.directOnly ?? false,
  };
  const since = view.asOf - (question.lookback ?? 0) * DAY;
  const headings: Heading[] =
    question.direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [question.direction];
  const graphs = headings.map((heading) => new DatasetGraph(view, heading, since, root.field !== null));
  for (const graph of graphs) await new Walk(graph, root, options, found).run();

  const namesOf = (id: NodeId): readonly NodeId[] =>
    graphs.map(({ neighbours }) => neighbours.namesOf(id)).find((names) => names.length > 1) ?? [id];
  const nodes = await nodesAt(view, [...found.places.values()], namesOf);
  return {
    view,
    nodes,
    edges: [...found.edges.values()],
    gaps: await withoutOrigins(nodes, found.gaps),
    truncated: found.limits.size > 0,
    limits: [...found.limits],
    frontier: [...found.frontier],
  };
}

async function withoutOrigins(nodes: readonly GraphNode[], gaps: Findings['gaps']): Promise<Lineage['gaps']> {
  const checked = nodes.flatMap((node) => {
    const reason = gaps.get(node.id);
    return reason ? [isOrigin(node).then((origin) => (origin ? [] : [{ node: node.id, reason }]))] : [];
  });
  return (await Promise.all(checked)).flat();
}
