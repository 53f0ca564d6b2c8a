import type { ChangeFragment, DifferenceChange } from '../generated/graphql.js';
import { edgeId, type Graph, type GraphEdge, type GraphNode, wholeKey } from './graph.js';

function marked<Part>(
  before: ReadonlyMap<string, Part>,
  after: ReadonlyMap<string, Part>,
  differs: (old: Part, now: Part) => boolean,
): Map<string, Part & { change: DifferenceChange | undefined }> {
  return new Map(
    [...new Map([...before, ...after])].map(([id, part]) => {
      const old = before.get(id);
      const change = !after.has(id) ? 'REMOVED' : !old ? 'ADDED' : differs(old, part) ? 'CHANGED' : undefined;
      return [id, { ...part, change }];
    }),
  );
}

const edgesOf = ({ edges }: Graph): Map<string, GraphEdge> => new Map(edges.map((one) => [edgeId(one), one]));
const standingOf = ({ origins, provisional, ended }: GraphEdge): string =>
  [origins, provisional, ended].join();

/** Both graphs as one. `differences` tell of what a graph does not hold, such as fields, rules and owners. */
export function overlay(before: Graph, after: Graph, differences: readonly ChangeFragment[]): Graph {
  const touched = new Set(
    differences.flatMap(({ node, category }) => (node && category !== 'EDGE' ? wholeKey(node) : [])),
  );
  const nodeDiffers = (old: GraphNode, now: GraphNode): boolean =>
    touched.has(wholeKey(now)) || old.type !== now.type || old.system !== now.system || old.gap !== now.gap;
  const edges = marked(edgesOf(before), edgesOf(after), (old, now) => standingOf(old) !== standingOf(now));
  return {
    roots: [...new Set([...after.roots, ...before.roots])],
    nodes: marked(before.nodes, after.nodes, nodeDiffers),
    edges: [...edges.values()],
    truncated: before.truncated || after.truncated,
  };
}
