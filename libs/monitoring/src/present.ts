import { ownersOf, type Party } from '#governance';
import { ERASED, principalsBySubject } from '#ledger';
import { type GraphNode, nodesWithIds, type View } from '#lineage';
import {
  getOrCreate,
  type HealthKind,
  type MaintenanceWindow,
  matchesPattern,
  OWNER,
  SEVERITIES,
  unique,
  uniqueBy,
} from '#model';
import { hasFailed } from '#runs';
import { type Calendar, covers, type Instant } from '#time';
import type { StoredFinding } from './finding-table.js';
import { bySubject, checksOfEvents } from './reading/checks.js';
import { describeCondition } from './rules/wording.js';
import { settingsIn } from './settings.js';

/** A finding with its words and its owners as they are now, so that it holds nothing that has been erased. */
export interface HealthFinding extends Pick<
  StoredFinding,
  'id' | 'scope' | 'namespace' | 'since' | 'openedAt' | 'clearedAt' | 'reportsCut'
> {
  readonly kind: HealthKind;
  readonly severity: (typeof SEVERITIES)[HealthKind];
  /** The name of its node, producer or namespace. */
  readonly subject: string;
  readonly node: GraphNode | null;
  readonly message: string;
  readonly reports: readonly GraphNode[];
  /** Of its node, then of its reports. */
  readonly owners: readonly Party[];
  /** It is open, and a maintenance window holds its alerts back. */
  readonly muted: boolean;
}

export function inMaintenance(
  windows: readonly MaintenanceWindow[],
  namespace: string | null,
  now: Instant,
): boolean {
  const holds = (pattern: string): boolean => namespace !== null && matchesPattern(pattern, namespace);
  return windows.some(
    (window) => covers(window, now) && (window.namespaces.length === 0 || window.namespaces.some(holds)),
  );
}

export async function windowsIn({ snapshot }: View): Promise<MaintenanceWindow[]> {
  return (await settingsIn(snapshot, 'maintenance')).map(({ value }) => value);
}

export async function present(
  view: View,
  findings: readonly StoredFinding[],
  calendar: Calendar,
): Promise<HealthFinding[]> {
  if (findings.length === 0) return [];
  const { snapshot } = view;
  const named = findings.flatMap(({ scope, subject, reports, facts }) => [
    ...(scope === 'NODE' ? [subject] : []),
    ...reports,
    ...(facts.kind === 'QUALITY_FAILED' ? [facts.job] : facts.kind === 'FLOW_UNSEEN' ? facts.datasets : []),
  ]);
  // A past commit may not know them all.
  const nodes = await nodesWithIds(
    view,
    (await snapshot.names.byIds(unique(named))).map(({ id }) => id),
  );
  const producers = await principalsBySubject(
    snapshot.session.sql,
    unique(findings.filter(({ scope }) => scope === 'PRODUCER').map(({ subject }) => subject)),
  );
  const windows = await windowsIn(view);
  const owners = new Map<GraphNode, Promise<Party[]>>();
  const partiesOf = (node: GraphNode): Promise<Party[]> =>
    getOrCreate(owners, node, async () =>
      (await ownersOf(node)).filter(({ role }) => role === OWNER).map(({ party }) => party),
    );
  const failedChecks = new Map<StoredFinding, string[]>();
  for (const finding of findings)
    failedChecks.set(finding, await failedChecksOf(view, finding, nodes.get(finding.subject)));

  return Promise.all(
    findings.map(async (finding) => {
      const { id, scope, subject, namespace, since, openedAt, clearedAt, reportsCut, facts } = finding;
      const node = nodes.get(subject) ?? null;
      const reports = finding.reports.flatMap((report) => nodes.get(report) ?? []);
      const nameOf = (of: string): string =>
        nodes.get(of)?.name ??
        producers.get(of)?.name ??
        (scope === 'KAFKA' ? 'Kafka' : (namespace ?? ERASED));
      const parties = await Promise.all([...(node ? [node] : []), ...reports].map(partiesOf));
      return {
        ...{ id, scope, namespace, since, openedAt, clearedAt, node, reports, reportsCut },
        ...{ kind: facts.kind, severity: SEVERITIES[facts.kind], subject: nameOf(subject) },
        message: describeCondition(finding, {
          calendar,
          nameOf,
          failedChecks: failedChecks.get(finding) ?? [],
        }),
        owners: uniqueBy(parties.flat(), ({ surrogate }) => surrogate),
        muted: clearedAt === null && inMaintenance(windows, namespace, view.asOf),
      };
    }),
  );
}

async function failedChecksOf(
  view: View,
  { facts }: StoredFinding,
  node: GraphNode | undefined,
): Promise<string[]> {
  if (facts.kind !== 'QUALITY_FAILED' || !node) return [];
  const all = (await checksOfEvents(view, [facts.event])).get(facts.event) ?? [];
  const checks = bySubject(all, facts.job, view.rules);
  const failed = node.ids.flatMap((id) => checks.get(id) ?? []).filter(hasFailed);
  return unique(failed.map(({ name, column }) => (column === null ? name : `${name} on ${column}`)));
}
