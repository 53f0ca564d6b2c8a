import { changeOfAll, type Graph, type GraphNode, grouped } from './graph.js';

/** Safe in an address, whatever the name holds. */
const idOf = (system: string): string => `s${encodeURIComponent(system).replaceAll('*', '%2A')}`;

/** Each system as one node. The roots stay themselves, and edges within a system are left out. */
export function bySystem(graph: Graph): Graph {
  const { roots, nodes, edges } = graph;
  const ends = new Set([...roots, ...edges.flatMap(({ from, to }) => [from, to])]);
  const homeOf = (id: string): string => (roots.includes(id) ? id : idOf(nodes.get(id)?.system ?? ''));
  const homes = grouped(
    [...nodes.values()].filter(({ id }) => ends.has(id)),
    ({ id }) => homeOf(id),
  );
  const systems = [...homes].flatMap(([id, members]): GraphNode | [] => {
    const [first] = members;
    if (!first || roots.includes(id)) return first ?? [];
    const { system } = first;
    const isFrontier = members.some((one) => one.isFrontier);
    return {
      id,
      kind: 'DATASET',
      namespace: '',
      name: system,
      system,
      members,
      isFrontier,
      change: changeOfAll(members),
    };
  });
  return {
    ...graph,
    nodes: new Map(systems.map((node) => [node.id, node])),
    edges: edges
      .map((edge) => {
        const via = edge.via && roots.includes(edge.via) ? edge.via : null;
        return { ...edge, from: homeOf(edge.from), to: homeOf(edge.to), via, original: edge };
      })
      .filter(({ from, to, via }) => from !== to || via),
  };
}
