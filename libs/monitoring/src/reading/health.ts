import { type GraphNode, retiredAt, type View } from '#lineage';
import { type HealthKind, mustGet } from '#model';
import { readsWarily } from '#runs';
import { BusinessDays } from '#schedule';
import type { Calendar, Instant } from '#time';
import { describeCondition } from '../rules/wording.js';
import { healthSettingsIn } from '../settings.js';
import { standingOfDatasets } from './datasets.js';
import { standingOfJobs } from './jobs.js';
import type { Gauge, Standing } from './standing.js';

export type HealthStatus =
  'OK' | 'FAILING' | 'OVERDUE' | 'STALE' | 'LATE' | 'DORMANT' | 'RETIRED' | 'UNKNOWN';

export interface HealthProblem {
  readonly kind: HealthKind;
  readonly since: Instant;
  readonly message: string;
}

export interface NodeHealth {
  readonly node: GraphNode;
  readonly status: HealthStatus;
  readonly problems: readonly HealthProblem[];
  /** What keeps Varve from telling whether it is in order. */
  readonly doubts: readonly string[];
  readonly lastRunAt: Instant | null;
  readonly lastWriteAt: Instant | null;
  readonly failures: number;
  readonly dueAt: Instant | null;
  readonly expectation: string | null;
}

/** The gravest first. */
const STATUSES: readonly (readonly [HealthKind, HealthStatus])[] = [
  ['DEADLINE_MISSED', 'LATE'],
  ['JOB_FAILING', 'FAILING'],
  ['QUALITY_FAILED', 'FAILING'],
  ['JOB_OVERDUE', 'OVERDUE'],
  ['DATASET_STALE', 'STALE'],
];
/** Up to this many nodes have their due times and last writes worked out even where nothing is wrong. */
export const MAX_IN_FULL = 20;
const NO_RHYTHM =
  'Varve cannot tell when this job is due: its runs show no rhythm, and no model gives it a schedule.';

export function statusBy(problems: readonly Pick<HealthProblem, 'kind'>[]): HealthStatus | undefined {
  return STATUSES.find(([kind]) => problems.some((problem) => problem.kind === kind))?.[1];
}

export async function gaugeOf({ snapshot }: View, calendar: Calendar): Promise<Gauge> {
  const settings = await healthSettingsIn(snapshot);
  return { ...settings, calendar, days: new BusinessDays(calendar.zone, settings.holidays) };
}

/** In the order given. Nothing is expected of a field, nor of what is retired. */
export async function standingOf(
  view: View,
  nodes: readonly GraphNode[],
  gauge: Gauge,
  inFull = false,
): Promise<Standing[]> {
  const live = (kind: GraphNode['kind']): GraphNode[] =>
    nodes.filter((node) => node.kind === kind && retiredAt(node) === null);
  const found = [
    ...(await standingOfJobs(view, live('JOB'), gauge, inFull)),
    ...(await standingOfDatasets(live('DATASET'), gauge, inFull)),
  ];
  const standings = new Map(found.map((standing) => [standing.node, standing]));
  return nodes.map((node) => standings.get(node) ?? { node, problems: [], checkAt: null });
}

/** Whether these jobs are failing or overdue, and these datasets stale or late. The ledger alone decides it. */
export async function healthOfNodes(
  view: View,
  nodes: readonly GraphNode[],
  calendar: Calendar,
  inFull = nodes.length <= MAX_IN_FULL,
): Promise<NodeHealth[]> {
  const standings = await standingOf(view, nodes, await gaugeOf(view, calendar), inFull);
  return standings.map((standing) => {
    const {
      node,
      lastRunAt = null,
      lastWriteAt = null,
      failures = 0,
      dueAt = null,
      expectation = null,
    } = standing;
    const names = new Map([[node.id, node.name]]);
    const glossary = { calendar, nameOf: (id: string) => mustGet(names, id), failedChecks: [] };
    const isDormant = standing.problems.some(({ facts, isOld }) => facts.kind === 'JOB_OVERDUE' && isOld);
    const problems = standing.problems
      .filter(({ isOld }) => !(isDormant && isOld))
      .map((one) => ({ kind: one.facts.kind, since: one.since, message: describeCondition(one, glossary) }));
    // A job that has only just run is not asked for its rhythm, and has a time at which it will be.
    const isUntimed =
      readsWarily(view) && lastRunAt !== null && expectation === null && standing.checkAt === null;
    const isKnown = (lastRunAt !== null && !isUntimed) || expectation !== null;
    const quiet = retiredAt(node) !== null ? 'RETIRED' : isDormant ? 'DORMANT' : isKnown ? 'OK' : 'UNKNOWN';
    return {
      node,
      status: statusBy(problems) ?? quiet,
      problems,
      doubts: isUntimed ? [NO_RHYTHM] : [],
      lastRunAt,
      lastWriteAt,
      failures,
      dueAt,
      expectation,
    };
  });
}
