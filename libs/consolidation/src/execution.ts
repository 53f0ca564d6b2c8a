import { byText, fingerprint, type Flow, groupBy, uniqueBy } from '#model';
import { HOUR, type Instant } from '#time';
import type { Run } from './run.js';

/** Runs under one parent are one execution for this long after the first of them completes. */
export const EXECUTION_SPAN = 6 * HOUR;

/** What the first run of an execution holds about the whole of it. */
export interface Lead {
  readonly at: Instant;
  /** The id of the first run settles ties in time. */
  readonly runId: string;
  readonly runCount: number;
  readonly extractionFailed: boolean;
}

/** A job's successful runs under one parent run, taken together. */
export interface Execution extends Lead {
  /** These are the distinct flows of its runs. */
  readonly flows: readonly Flow[];
}

/** A run with its place in an execution, as it is stored. */
export interface PlacedRun extends Run {
  readonly executionAt: Instant | null;
  /** The execution that this run is the first of. */
  readonly leads: Lead | null;
}

export function mayBeIncomplete(execution: Lead, previous: Lead | null): boolean {
  return execution.extractionFailed || execution.runCount < (previous?.runCount ?? 0);
}

export function describeLead(lead: Lead | null): string {
  return lead ? [lead.at, lead.runCount, lead.extractionFailed, lead.runId].join() : '';
}

export function extractionFailedIn({ trace }: Run): boolean {
  return trace.some((event) => event.statement.incomplete);
}

type Timed = Pick<Lead, 'at' | 'runId'>;

export function inExecutionOrder(a: Timed, b: Timed): number {
  return a.at - b.at || byText(a.runId, b.runId);
}

interface Member extends Timed {
  readonly run: Run;
}

/** Groups one job's runs into executions. */
export function placeRuns(runs: readonly Run[]): PlacedRun[] {
  const placed: PlacedRun[] = [];
  const members: Member[] = [];
  for (const run of runs) {
    if (run.countsFrom === null || run.flow === null) placed.push({ ...run, executionAt: null, leads: null });
    else members.push({ run, at: run.countsFrom, runId: run.runId });
  }
  const families = groupBy(members.sort(inExecutionOrder), (member) => member.run.parentRunId ?? member);
  for (const group of [...families.values()].flatMap(withinSpan)) {
    const [first] = group;
    const execution: Lead = {
      at: first.at,
      runId: first.runId,
      runCount: group.length,
      extractionFailed: group.some(({ run }) => extractionFailedIn(run)),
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

/** Gives the executions that all of a job's runs make, in order. */
export function executionsOf(runs: readonly PlacedRun[]): Execution[] {
  const members = groupBy(
    runs.filter(({ executionAt }) => executionAt !== null),
    (run) => (run.parentRunId === null ? run : `${run.executionAt} ${run.parentRunId}`),
  );
  return [...members.values()]
    .flatMap((group) => {
      const flows = uniqueBy(
        group.flatMap(({ flow }) => flow ?? []),
        fingerprint,
      );
      return group.flatMap(({ leads }) => (leads ? [{ ...leads, flows }] : []));
    })
    .sort(inExecutionOrder);
}
