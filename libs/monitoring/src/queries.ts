import type { GraphNode, View } from '#lineage';
import { groupBy } from '#model';
import { readsWarily } from '#runs';
import type { Calendar } from '#time';
import { type FindingFilter, FindingTable } from './finding-table.js';
import { type HealthFinding, present } from './present.js';
import { healthOfNodes, MAX_IN_FULL, type NodeHealth, statusBy } from './reading/health.js';
import { latestChecksOf } from './reading/latest-checks.js';

/** In a large question, this many of the nodes that seem in order are looked at in full. */
const MAX_CONFIRMED = 100;
const UNCONFIRMED = `Nothing is known against it, but its rhythm and last checks were not read. Ask about at most ${MAX_CONFIRMED} nodes at once.`;

/** Newest first. */
export async function findingsPage(
  view: View,
  calendar: Calendar,
  filter: FindingFilter,
  { first, after }: { first: number; after: number | null },
): Promise<{ items: HealthFinding[]; total: number; nextCursor: string | null }> {
  const { findings, total } = await new FindingTable(view.snapshot.session.sql).page(
    filter,
    after,
    first + 1,
  );
  const items = await present(view, findings.slice(0, first), calendar);
  return { items, total, nextCursor: findings.length > first ? String(items.at(-1)?.id) : null };
}

/** A quick look can find trouble, but only a full one can call a node in order. */
export async function healthWithFindings(
  view: View,
  nodes: readonly GraphNode[],
  calendar: Calendar,
): Promise<NodeHealth[]> {
  const inFull = nodes.length <= MAX_IN_FULL;
  const found = await judge(view, nodes, calendar, inFull);
  if (inFull || !readsWarily(view)) return found;
  const quiet = found.filter(({ status }) => status === 'OK').map(({ node }) => node);
  const confirmed = await judge(view, quiet.slice(0, MAX_CONFIRMED), calendar, true);
  const byNode = new Map(confirmed.map((health) => [health.node, health]));
  return found.map((health) => {
    if (health.status !== 'OK') return health;
    return byNode.get(health.node) ?? { ...health, status: 'UNKNOWN', doubts: [UNCONFIRMED] };
  });
}

/** What the ledger says of each node, and the findings that were open then which it alone cannot tell of. */
async function judge(
  view: View,
  nodes: readonly GraphNode[],
  calendar: Calendar,
  inFull: boolean,
): Promise<NodeHealth[]> {
  const table = new FindingTable(view.snapshot.session.sql);
  const stored = await table.openAt(
    nodes.flatMap(({ ids }) => ids),
    view.asOf,
  );
  const findings = groupBy(await present(view, stored, calendar), ({ node }) => node?.id);
  const checks = new Map<GraphNode, Pick<NodeHealth, 'problems' | 'doubts'>>();
  if (readsWarily(view) && inFull)
    for (const node of nodes) checks.set(node, await latestChecksOf(node, calendar));
  return (await healthOfNodes(view, nodes, calendar, inFull)).map((health) => {
    if (health.status === 'RETIRED') return health;
    const judged = [
      'JOB_FAILING',
      'DATASET_STALE',
      'DEADLINE_MISSED',
      ...(health.status === 'DORMANT' ? [] : ['JOB_OVERDUE']),
    ];
    const found = (findings.get(health.node.id) ?? []).filter(({ kind }) => !judged.includes(kind));
    const checked = checks.get(health.node) ?? { problems: [], doubts: [] };
    // The last checks of a job that stopped long ago are history, like its last failure.
    const leavesChecksOut =
      health.status === 'DORMANT' || found.some(({ kind }) => kind === 'QUALITY_FAILED');
    const problems = [...health.problems, ...found, ...(leavesChecksOut ? [] : checked.problems)];
    const doubts = [...health.doubts, ...checked.doubts];
    const quiet = health.status === 'OK' && doubts.length > 0 ? 'UNKNOWN' : health.status;
    return { ...health, problems, doubts, status: statusBy(problems) ?? quiet };
  });
}
