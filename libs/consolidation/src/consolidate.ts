import {
  type Claim,
  type ClaimChange,
  groupBy,
  joinChanges,
  type NodeId,
  type Occurrence,
  type Rules,
  type RunOccurrence,
} from '#model';
import { FOREVER } from '#time';
import { abridge } from './abridge.js';
import { continuousFlows } from './continuous-flows.js';
import { executedFlows } from './executed-flows.js';
import { executionsOf, type PlacedRun, placeRuns } from './execution.js';
import type { History } from './history.js';
import { resumptions, updateResumptions } from './resumptions.js';
import { type Run, runsOf } from './run.js';
import { batchRunsAmong, standInFlows, updateStandInFlows } from './stand-in-flows.js';
import { statedFacts, updateStatedFacts } from './stated-facts.js';
import { updateContinuousFlows } from './update-continuous-flows.js';
import { updateExecutedFlows } from './update-executed-flows.js';
import { changeOfRuns, type RunChange } from './update-runs.js';

/** An event of any kind; only those of runs have a run id. */
export interface SourceEvent extends Occurrence {
  readonly runId: string | null;
  readonly parentRunId: string | null;
}

const isOfRun = (event: SourceEvent): event is RunOccurrence => event.runId !== null;

function wholeRunsFrom(events: readonly SourceEvent[]): Run[] {
  return [...groupBy(events.filter(isOfRun), (event) => event.runId).values()].flatMap(runsOf);
}

/** The runs that all of one source's events make, as they are stored. */
export function runsFrom(events: readonly SourceEvent[]): PlacedRun[] {
  return placeRuns(wholeRunsFrom(events).map(abridge));
}

/** One source's runs and claims, as a pure function of the set of its events and the rules. */
export function derive(
  source: NodeId,
  events: readonly SourceEvent[],
  rules: Rules,
): { runs: PlacedRun[]; claims: Claim[] } {
  const whole = wholeRunsFrom(events);
  const runs = placeRuns(whole.map(abridge));
  const executions = executionsOf(runs);
  const claims = [
    ...executedFlows(source, executions, rules),
    ...standInFlows(source, batchRunsAmong(runs), executions[0]?.at ?? FOREVER),
    ...continuousFlows(source, runs, whole, rules),
    ...resumptions(source, executions, runs, rules),
    ...statedFacts(events),
  ];
  return { runs, claims };
}

/**
 * The change that takes the claims on record to what `derive` gives with these events added, reading only the
 * history near them. All sources move in step, so that the store can answer their questions together.
 */
export async function consolidate(
  history: History,
  rules: Rules,
  events: readonly SourceEvent[],
): Promise<ClaimChange> {
  const sources = [...groupBy(events, (event) => event.statement.subject)];
  const runChanges = await Promise.all(
    sources.map(async ([job, own]) => ({
      job,
      own,
      ...(await changeOfRuns(history, job, own.filter(isOfRun))),
    })),
  );
  await history.replaceRuns(
    runChanges.flatMap(({ before }) => before),
    runChanges.flatMap(({ after }) => after),
  );
  const changes = await Promise.all([
    ...runChanges.map(({ job, own, ...change }) =>
      updateFlows(history, rules, job, change, own.filter(isOfRun)),
    ),
    ...sources.map(([source, own]) => updateStatedFacts(history, source, own)),
  ]);
  return joinChanges(changes);
}

async function updateFlows(
  history: History,
  rules: Rules,
  job: NodeId,
  change: RunChange,
  events: readonly RunOccurrence[],
): Promise<ClaimChange> {
  const changed = [...change.before, ...change.after].filter((run) => run.flow !== null);
  if (changed.length === 0) return joinChanges([]);
  const updateOthers = async (): Promise<ClaimChange> => {
    const { firstExecutionAt, hasContinuousRuns } = await history.overview(job);
    const standInsEnd = firstExecutionAt ?? FOREVER;
    const updates = [updateResumptions(history, rules, job, changed)];
    if (changed.some((run) => run.beganAt <= standInsEnd))
      updates.push(updateStandInFlows(history, job, standInsEnd, change));
    if (hasContinuousRuns || changed.some((run) => run.continuous)) {
      updates.push(updateContinuousFlows(history, rules, job, change, events));
    }
    return joinChanges(await Promise.all(updates));
  };
  return joinChanges(await Promise.all([updateExecutedFlows(history, rules, job, change), updateOthers()]));
}
