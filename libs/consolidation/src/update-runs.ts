import { fingerprint, groupBy, least, type NodeId, type RunOccurrence } from '#model';
import type { Instant } from '#time';
import { type Execution, EXECUTION_SPAN, executionsOf, type PlacedRun, placeRuns } from './execution.js';
import type { History } from './history.js';
import { extendRun, type Run, runsOf } from './run.js';

/** The runs of one job that new events changed, as they were and as they are. */
export interface RunChange {
  readonly before: readonly PlacedRun[];
  readonly after: readonly PlacedRun[];
}

const identityOf = (run: Run): string => `${run.beganAt} ${run.runId}`;

export async function changeOfRuns(
  history: History,
  job: NodeId,
  events: readonly RunOccurrence[],
): Promise<RunChange> {
  const byId = [...groupBy(events, (event) => event.runId)];
  const rebuilt = await Promise.all(byId.map(([runId, added]) => rebuild(history, job, runId, added)));
  const before = rebuilt.flatMap(({ was }) => was);
  const after = rebuilt.flatMap(({ is }) => is);

  const replaced = new Set(before.map(identityOf));
  const siblings = (await siblingsOf(history, job, [...before, ...after])).filter(
    (run) => !replaced.has(identityOf(run)),
  );
  const unmoved = new Map(siblings.map((run) => [identityOf(run), run]));
  const placed = placeRuns([...after, ...siblings]).filter((run) => {
    const was = unmoved.get(identityOf(run));
    if (!was || (was.executionAt === run.executionAt && describe(was.leads) === describe(run.leads)))
      return !was;
    before.push(was);
    return true;
  });
  return { before, after: placed };
}

/** The instants at which an execution came, went or changed. */
export function changedExecutionTimes({ before, after }: RunChange): Instant[] {
  const [was, is] = [executionsOf(before), executionsOf(after)];
  const missingFrom = (executions: Execution[], others: Execution[]): Instant[] => {
    const described = new Set(others.map(describe));
    return executions.filter((execution) => !described.has(describe(execution))).map(({ at }) => at);
  };
  return [...missingFrom(was, is), ...missingFrom(is, was)];
}

async function rebuild(
  history: History,
  job: NodeId,
  runId: string,
  events: readonly RunOccurrence[],
): Promise<{ was: readonly PlacedRun[]; is: readonly Run[] }> {
  const firstAt = least(events.map((event) => event.at));
  const was = await history.runsWithId(job, runId, firstAt);
  const [only, ...others] = was;
  if (!only) return { was, is: runsOf(events) };
  const extended = others.length === 0 ? extendRun(only, events) : null;
  if (extended) return { was, is: [extended] };
  const from = least([firstAt, ...was.map((run) => run.beganAt)]);
  return { was, is: runsOf(await history.eventsOfRun(job, runId, from)) };
}

/** The stored runs whose executions these runs can join, leave or shift. */
async function siblingsOf(history: History, job: NodeId, runs: readonly Run[]): Promise<PlacedRun[]> {
  const earliest = new Map<string, Instant>();
  for (const { parentRunId, countsFrom } of runs) {
    if (parentRunId === null || countsFrom === null) continue;
    earliest.set(parentRunId, Math.min(countsFrom, earliest.get(parentRunId) ?? countsFrom));
  }
  const families = [...earliest].map(([parent, at]) => history.runsUnder(job, parent, at - EXECUTION_SPAN));
  return (await Promise.all(families)).flat();
}

function describe(execution: Execution | null): string {
  if (!execution) return '';
  const { at, flow, runCount, extractionFailed, runId } = execution;
  return [at, fingerprint(flow), runCount, extractionFailed, runId].join();
}
