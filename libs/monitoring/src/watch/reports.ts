import { reportsIn } from '#governance';
import { byName, childrenOf, type GraphNode, lineageOfAll, perView, type View } from '#lineage';
import type { NodeId } from '#model';

export interface Reach {
  readonly reports: readonly NodeId[];
  /** There may be more. */
  readonly reportsCut: boolean;
}

const MAX_REPORTS = 200;

const reportIdsIn = perView(async (view) => new Set((await reportsIn(view)).map(({ id }) => id)));

/** The reports among these nodes and downstream of them. A workflow has no edges of its own, so its tasks' count. */
export async function reportsFedBy(view: View, nodes: readonly GraphNode[]): Promise<Reach> {
  const known = await reportIdsIn(view);
  if (known.size === 0 || nodes.length === 0) return { reports: [], reportsCut: false };
  const roots = new Map(nodes.map((node) => [node.id, node]));
  for (let level = nodes.filter(({ kind }) => kind === 'JOB'); level.length > 0;) {
    level = (await Promise.all(level.map(childrenOf))).flat().filter(({ id }) => !roots.has(id));
    for (const child of level) roots.set(child.id, child);
  }
  const lineage = await lineageOfAll(view, [...roots.values()], { direction: 'DOWNSTREAM' });
  const reports = lineage.nodes.filter(({ id }) => known.has(id)).sort(byName);
  return {
    reports: reports.slice(0, MAX_REPORTS).map(({ id }) => id),
    reportsCut: lineage.truncated || reports.length > MAX_REPORTS,
  };
}
