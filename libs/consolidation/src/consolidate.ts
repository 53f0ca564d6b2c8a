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
import { continuousFlows, updateContinuousFlows } from './continuous-flows.js';
import { executedFlows, updateExecutedFlows } from './executed-flows.js';
import { executionsOf, type PlacedRun, placeRuns } from './execution.js';
import type { History } from './history.js';
import { resumptions, updateResumptions } from './resumptions.js';
import { runsOf } from './run.js';
import { standInFlows, updateStandInFlows } from './stand-in-flows.js';
import { statedFacts, updateStatedFacts } from './stated-facts.js';
import { changedExecutionTimes, changeOfRuns, type RunChange } from './update-runs.js';

/** An event of any kind; only those of runs have a run id. */
export interface SourceEvent extends Occurrence {
  readonly runId: string | null;
  readonly parentRunId: string | null;
}

const isOfRun = (event: SourceEvent): event is RunOccurrence => event.runId !== null;

/** The runs that all of one source's events make. */
export function runsFrom(events: readonly SourceEvent[]): PlacedRun[] {
  return placeRuns([...groupBy(events.filter(isOfRun), (event) => event.runId).values()].flatMap(runsOf));
}

/** One source's runs and claims, as a pure function of the set of its events and the rules. */
export function derive(
  source: NodeId,
  events: readonly SourceEvent[],
  rules: Rules,
): { runs: PlacedRun[]; claims: Claim[] } {
  const runs = runsFrom(events);
  const executions = executionsOf(runs);
  const batchRuns = runs.flatMap(({ continuous, flow, beganAt }) =>
    flow && !continuous ? [{ flow, at: beganAt }] : [],
  );
  const claims = [
    ...executedFlows(source, executions, rules),
    ...standInFlows(source, batchRuns, executions[0]?.at ?? FOREVER),
    ...continuousFlows(source, runs),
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
    sources.map(async ([job, own]) => ({ job, ...(await changeOfRuns(history, job, own.filter(isOfRun))) })),
  );
  await history.replaceRuns(
    runChanges.flatMap(({ before }) => before),
    runChanges.flatMap(({ after }) => after),
  );
  const changes = await Promise.all([
    ...runChanges.map(({ job, ...change }) => updateFlows(history, rules, job, change)),
    ...sources.map(([source, own]) => updateStatedFacts(history, source, own)),
  ]);
  return joinChanges(changes);
}

async function updateFlows(
  history: History,
  rules: Rules,
  job: NodeId,
  change: RunChange,
): Promise<ClaimChange> {
  const changed = [...change.before, ...change.after].filter((run) => run.flow !== null);
  if (changed.length === 0) return joinChanges([]);
  const updateOthers = async (): Promise<ClaimChange> => {
    const { firstExecutionAt, hasContinuousRuns } = await history.overview(job);
    const standInsEnd = firstExecutionAt ?? FOREVER;
    const updates = [updateResumptions(history, rules, job, changed)];
    if (changed.some((run) => run.beganAt <= standInsEnd))
      updates.push(updateStandInFlows(history, job, standInsEnd));
    if (hasContinuousRuns || changed.some((run) => run.continuous)) {
      updates.push(updateContinuousFlows(history, job, changed));
    }
    return joinChanges(await Promise.all(updates));
  };
  return joinChanges(
    await Promise.all([
      updateExecutedFlows(history, rules, job, changedExecutionTimes(change)),
      updateOthers(),
    ]),
  );
}
