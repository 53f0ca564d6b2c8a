import { ownersOf } from '#governance';
import { byName, type GraphNode, lineageOfAll, nodesNamed, typeOf } from '#lineage';
import { OWNER } from '#model';
import { byParty, type Impact } from './answer.js';

/** A job that breaks may write nothing at all, which holds up even the reports that take none of the changed values. */
export async function withStalledReports(impact: Impact): Promise<Impact> {
  const { view, lookback, jobs, reports } = impact;
  const broken = jobs
    .filter(({ severity, hit }) => severity === 'BREAKS' && !hit.subject)
    .map(({ node }) => node.id);
  const roots = await nodesNamed(
    view,
    (await view.snapshot.names.byIds(broken)).map(({ id }) => id),
  );
  const { nodes, truncated } = await lineageOfAll(view, roots, { direction: 'DOWNSTREAM', lookback });
  const listed = new Set(reports.map(({ node }) => node.id));
  const isStalled = async (node: GraphNode): Promise<boolean> =>
    node.kind === 'DATASET' && !listed.has(node.id) && (await typeOf(node)) === 'report';
  const stalled = await Promise.all(nodes.map(isStalled));
  const stalledReports = nodes.filter((_, index) => stalled[index]).sort(byName);
  return {
    ...impact,
    stalledReports,
    ...(view.moment.head.queryRules >= 2 && (await withOwnersOf(stalledReports, impact))),
    ...(truncated && !impact.limits.includes('EDGES') && { truncated, limits: [...impact.limits, 'EDGES'] }),
  };
}

async function withOwnersOf(
  reports: readonly GraphNode[],
  { owners, unowned }: Impact,
): Promise<Pick<Impact, 'owners' | 'unowned'>> {
  const known = owners.flatMap(({ party, stakes }) => stakes.map((stake) => ({ ...stake, party })));
  const found = await Promise.all(
    reports.map(async (node) => (await ownersOf(node)).map(({ party, role }) => ({ party, role, node }))),
  );
  return {
    owners: byParty([...known, ...found.flat()]),
    unowned: [...unowned, ...reports.filter((_, index) => !found[index]?.some(({ role }) => role === OWNER))],
  };
}
