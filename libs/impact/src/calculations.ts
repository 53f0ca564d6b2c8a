import { calculationChangesOn } from '#governance';
import { type GraphNode, nodesOfPlaces } from '#lineage';
import { mustGet, unique } from '#model';
import type { Differences, Side } from './differences.js';
import { onJob, startAt } from './hit.js';
import type { Namer } from './words.js';

/** The fields of one dataset that a change computes in another way, and the jobs that do. */
export async function recalculated(before: Side, after: Side, name: Namer): Promise<Differences> {
  const [was, is] = await Promise.all([withNodes(before), withNodes(after)]);
  const found: Differences = { starts: [], jobs: [] };
  for (const { field, job, before: old, after: now } of await calculationChangesOn(was, is)) {
    const title = name(after.node.id, field);
    const words = field === null ? 'picks its rows differently' : 'is calculated differently';
    const cause = { severity: 'CHANGES' as const, explain: () => `It comes from ${title}, which ${words}.` };
    const reason = `${title} ${words}: ${old ?? 'nothing'} becomes ${now ?? 'nothing'}.`;
    const hit = startAt(after.node.id, field, cause, reason);
    found.starts.push(hit);
    found.jobs.push({ ...onJob(hit, job), reason });
  }
  return found;
}

async function withNodes({ node, links }: Side): Promise<Parameters<typeof calculationChangesOn>[0]> {
  const edges = unique(links.map(({ edge }) => edge));
  const ids = unique(edges.flatMap(({ from, to, via }) => [from, to, via ?? to]));
  const nodes = await nodesOfPlaces(
    node.view,
    ids.map((id) => ({ node: id, field: null })),
  );
  const byId = new Map<string, GraphNode>(ids.map((id, index) => [id, nodes[index] ?? node]));
  return { node, edges, nodeOf: (id) => mustGet(byId, id) };
}
