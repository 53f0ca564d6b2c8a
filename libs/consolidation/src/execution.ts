import { byText, type Flow, groupBy, unionOf } from '#model';
import { HOUR, type Instant } from '#time';
import type { Run } from './run.js';

/** Runs under one parent are one execution for this long after the first of them completes. */
export const EXECUTION_SPAN = 6 * HOUR;

/** A job's successful runs under one parent run, taken together. */
export interface Execution {
  readonly at: Instant;
  /** Of its first run. Settles ties in time. */
  readonly runId: string;
  readonly flow: Flow;
  readonly runCount: number;
  readonly extractionFailed: boolean;
}

/** A run with its place in an execution, as it is stored. */
export interface PlacedRun extends Run {
  readonly executionAt: Instant | null;
  /** The execution that this run is the first of. */
  readonly leads: Execution | null;
}

type Timed = Pick<Execution, 'at' | 'runId'>;

export function inExecutionOrder(a: Timed, b: Timed): number {
  return a.at - b.at || byText(a.runId, b.runId);
}

interface Member extends Timed {
  readonly run: Run;
  readonly flow: Flow;
}

/** Groups one job's runs into executions. */
export function placeRuns(runs: readonly Run[]): PlacedRun[] {
  const placed: PlacedRun[] = [];
  const members: Member[] = [];
  for (const run of runs) {
    if (run.countsFrom === null || run.flow === null) placed.push({ ...run, executionAt: null, leads: null });
    else members.push({ run, flow: run.flow, at: run.countsFrom, runId: run.runId });
  }
  const families = groupBy(members.sort(inExecutionOrder), (member) => member.run.parentRunId ?? member);
  for (const group of [...families.values()].flatMap(withinSpan)) {
    const [first] = group;
    const execution: Execution = {
      at: first.at,
      runId: first.runId,
      flow: unionOf(group.map((member) => member.flow)),
      runCount: group.length,
      extractionFailed: group.some(({ run }) => run.trace.some((event) => event.statement.incomplete)),
    };
    for (const { run } of group) {
      placed.push({ ...run, executionAt: first.at, leads: run === first.run ? execution : null });
    }
  }
  return placed;
}

function withinSpan(family: readonly Member[]): [Member, ...Member[]][] {
  const groups: [Member, ...Member[]][] = [];
  for (const member of family) {
    const group = groups.at(-1);
    if (group && member.at - group[0].at <= EXECUTION_SPAN) group.push(member);
    else groups.push([member]);
  }
  return groups;
}

export function executionsOf(runs: readonly PlacedRun[]): Execution[] {
  return runs.flatMap((run) => run.leads ?? []).sort(inExecutionOrder);
}
