import { byText, getOrCreate, groupBy, mustGet, type NodeId, sortedUnique } from '#model';
import { systemOf } from './details.js';
import type { Lineage } from './lineage.js';

export interface SystemLink {
  readonly from: string;
  readonly to: string;
  /** The systems of the jobs that carry the data across. */
  readonly via: readonly string[];
  readonly edgeCount: number;
}

export interface Rollup {
  readonly systems: readonly { readonly name: string; readonly nodes: readonly NodeId[] }[];
  readonly links: readonly SystemLink[];
}

/** An answer with each node replaced by its system. Edges within one system drop out. */
export async function rollUp({ nodes, edges }: Lineage): Promise<Rollup> {
  const systems = new Map(
    await Promise.all(nodes.map(async (node) => [node.id, await systemOf(node)] as const)),
  );
  const links = new Map<string, { from: string; to: string; via: string[]; edgeCount: number }>();
  for (const edge of edges) {
    const [from, to] = [mustGet(systems, edge.from), mustGet(systems, edge.to)];
    if (from === to) continue;
    const link = getOrCreate(links, JSON.stringify([from, to]), () => ({ from, to, via: [], edgeCount: 0 }));
    link.edgeCount++;
    if (edge.via !== null) link.via.push(mustGet(systems, edge.via));
  }
  return {
    systems: [...groupBy(systems.keys(), (id) => mustGet(systems, id))]
      .map(([name, members]) => ({ name, nodes: members }))
      .sort((a, b) => byText(a.name, b.name)),
    links: [...links.values()]
      .map((link) => ({ ...link, via: sortedUnique(link.via) }))
      .sort((a, b) => byText(a.from, b.from) || byText(a.to, b.to)),
  };
}
