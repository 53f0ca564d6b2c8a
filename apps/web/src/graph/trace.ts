import { edgeId, type Graph, grouped, wholeKey } from './graph.js';
import type { Light } from './scene.js';

/** Lays a field's trace over a graph of datasets. `outside` counts the traced datasets that the graph lacks. */
export function lightOf(trace: Graph, graph: Graph): Light & { readonly outside: number } {
  const ids = new Map([...graph.nodes.values()].map((node) => [wholeKey(node), node.id]));
  const homeOf = (id: string): string => {
    const node = trace.nodes.get(id);
    return (node && ids.get(wholeKey(node))) ?? '';
  };
  const traced = [...trace.nodes.values()];
  const fields = [...grouped(traced, ({ id }) => homeOf(id))].filter(([home]) => home !== '');
  const edges = grouped(trace.edges, ({ from, to, via }) =>
    edgeId({ from: homeOf(from), to: homeOf(to), via }),
  );
  const stops = new Set(traced.filter(({ gap }) => gap).map(({ id }) => homeOf(id)));
  return {
    fields: new Map(fields.map(([home, own]) => [home, own.flatMap(({ field }) => field ?? [])])),
    edges: new Map([...edges].map(([id, own]) => [id, own.some(({ coarse }) => coarse)])),
    stops,
    outside: new Set(traced.filter(({ id, kind }) => kind !== 'JOB' && homeOf(id) === '').map(wholeKey)).size,
  };
}
