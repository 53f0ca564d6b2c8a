import { groupBy, least, type NodeId, type RunOccurrence } from '#model';
import type { Instant } from '#time';
import {
  describeLead,
  EXECUTION_SPAN,
  extractionFailedIn,
  inExecutionOrder,
  type PlacedRun,
  placeRuns,
} from './execution.js';
import type { History } from './history.js';
import { abridge } from './abridge.js';
import { extendRun, identityOf, type Run, runsOf } from './run.js';

/** The runs of one job that new events changed, as they were and as they are. */
export interface RunChange {
  readonly before: readonly PlacedRun[];
  readonly after: readonly PlacedRun[];
}

export async function changeOfRuns(
  history: History,
  job: NodeId,
  events: readonly RunOccurrence[],
): Promise<RunChange> {
  const byId = [...groupBy(events, (event) => event.runId)];
  const rebuilt = await Promise.all(byId.map(([runId, added]) => rebuild(history, job, runId, added)));
  const before = rebuilt.flatMap(({ was }) => was);
  const after = rebuilt.flatMap(({ is }) => is).map(abridge);
  const joined = await joinExecution(history, job, before, after);
  if (joined) return joined;

  const replaced = new Set(before.map(identityOf));
  const siblings = (await siblingsOf(history, job, [...before, ...after])).filter(
    (run) => !replaced.has(identityOf(run)),
  );
  const unmoved = new Map(siblings.map((run) => [identityOf(run), run]));
  const placed = placeRuns([...after, ...siblings]).filter((run) => {
    const was = unmoved.get(identityOf(run));
    if (!was || (was.executionAt === run.executionAt && describeLead(was.leads) === describeLead(run.leads)))
      return !was;
    before.push(was);
    return true;
  });
  return { before, after: placed };
}

/**
 * Places runs that all fall within one stored execution, after its first run. That moves none of their siblings, so
 * those need not be read. Gives null for any other change.
 */
async function joinExecution(
  history: History,
  job: NodeId,
  before: readonly PlacedRun[],
  after: readonly Run[],
): Promise<RunChange | null> {
  const counting = after.flatMap((run) =>
    run.countsFrom === null ? [] : [{ run, at: run.countsFrom, runId: run.runId }],
  );
  const [first] = counting;
  const parent = first?.run.parentRunId;
  if (!first || parent == null || counting.some(({ run }) => run.parentRunId !== parent)) return null;
  const placedBefore = before.filter(({ executionAt }) => executionAt !== null);
  const stays = (was: PlacedRun): boolean =>
    was.leads === null &&
    was.parentRunId === parent &&
    counting.some(({ at, runId }) => runId === was.runId && at === was.countsFrom);
  if (!placedBefore.every(stays)) return null;

  const leader = await history.leaderUnder(job, parent, first.at);
  const lead = leader?.leads;
  if (!leader || !lead) return null;
  if (counting.some((one) => inExecutionOrder(lead, one) >= 0 || one.at - lead.at > EXECUTION_SPAN))
    return null;
  const leads = {
    ...lead,
    runCount: lead.runCount + counting.length - placedBefore.length,
    extractionFailed: lead.extractionFailed || counting.some(({ run }) => extractionFailedIn(run)),
  };
  const placed = after.map((run) => ({
    ...run,
    executionAt: run.countsFrom === null ? null : lead.at,
    leads: null,
  }));
  return { before: [...before, leader], after: [...placed, { ...leader, leads }] };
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
