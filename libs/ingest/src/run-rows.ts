import type { Lead, PlacedRun, RunState } from '#consolidation';
import { fromColumn, fromNullableColumn, type Session, toColumn, toNullableColumn } from '#ledger';
import { chunks, EVENT_TYPES, type EventType, type Flow, idOf, type NodeId, type Statement } from '#model';
import type { Instant } from '#time';

export interface ExecutionRow {
  readonly run_id: string;
  readonly execution_at: number | null;
  /** Only the first run of an execution has this, which is its own flow again, for the index of executions. */
  readonly execution_flow: number | null;
  readonly execution_runs: number | null;
  readonly extraction_failed: boolean | null;
}

export interface RunRow extends ExecutionRow {
  readonly key: string;
  readonly job: NodeId;
  readonly family: string | null;
  readonly parent_run_id: string | null;
  readonly began_at: number;
  readonly last_event_at: number;
  readonly state: RunState;
  readonly flow: number | null;
  readonly continuous: boolean;
  readonly counts_from: number | null;
  /** An array literal, since `unnest` cannot carry an array a row. */
  readonly trace: string;
}

export const RUN_COLUMNS = {
  key: 'uuid',
  job: 'uuid',
  family: 'uuid',
  run_id: 'text',
  parent_run_id: 'text',
  began_at: 'bigint',
  last_event_at: 'bigint',
  state: 'run_state',
  flow: 'bigint',
  continuous: 'boolean',
  counts_from: 'bigint',
  execution_at: 'bigint',
  execution_flow: 'bigint',
  execution_runs: 'integer',
  extraction_failed: 'boolean',
  trace: 'text',
};

/** Run ids can be longer than an index entry, so runs are found by a hash. */
export const runKey = (job: NodeId, runId: string): string => idOf(job, runId);

export function extendedTrace(
  trace: string | undefined,
  steps: readonly (readonly [at: Instant, type: EventType, statement: number])[],
): string {
  const added = steps.map(([at, type, statement]) => `${at},${EVENT_TYPES.indexOf(type)},${statement}`);
  return `${trace === undefined ? '{' : `${trace.slice(0, -1)},`}${added.join()}}`;
}

/** A run's course is its trace less the times. */
export function courseOf(trace: string): string {
  return trace
    .slice(1, -1)
    .split(',')
    .filter((_, index) => index % 3 > 0)
    .join();
}

export async function toRows({ contents }: Session, runs: readonly PlacedRun[]): Promise<RunRow[]> {
  const stored = await contents.store(
    runs.flatMap(({ flow, trace }) => [...trace.map((event) => event.statement), ...(flow ? [flow] : [])]),
  );
  return runs.map(({ job, runId, parentRunId, flow, leads, executionAt, ...run }) => ({
    key: runKey(job, runId),
    job,
    family: parentRunId === null || executionAt === null ? null : runKey(job, parentRunId),
    run_id: toColumn(runId),
    parent_run_id: toNullableColumn(parentRunId),
    began_at: run.beganAt,
    last_event_at: run.lastEventAt,
    state: run.state,
    flow: flow && stored(flow).id,
    continuous: run.continuous,
    counts_from: run.countsFrom,
    execution_at: executionAt,
    execution_flow: leads && flow && stored(flow).id,
    execution_runs: leads && leads.runCount,
    extraction_failed: leads && leads.extractionFailed,
    trace: extendedTrace(
      undefined,
      run.trace.map(({ at, type, statement }) => [at, type, stored(statement).id]),
    ),
  }));
}

export async function fromRows({ contents }: Session, answers: readonly RunRow[][]): Promise<PlacedRun[][]> {
  const traceOf = (row: RunRow): [number, number, number][] =>
    chunks(row.trace.slice(1, -1).split(',').map(Number), 3) as [number, number, number][];
  const valueOf = await contents.load(
    answers.flat().flatMap((row) => [row.flow ?? [], traceOf(row).map((step) => step[2])].flat()),
  );
  return answers.map((rows) =>
    rows.map((row) => ({
      job: row.job,
      runId: fromColumn(row.run_id),
      parentRunId: fromNullableColumn(row.parent_run_id),
      beganAt: row.began_at,
      lastEventAt: row.last_event_at,
      state: row.state,
      trace: traceOf(row).map(([at, type, statement]) => ({
        at,
        type: EVENT_TYPES[type] ?? 'OTHER',
        statement: valueOf(statement) as Statement,
      })),
      flow: row.flow === null ? null : (valueOf(row.flow) as Flow),
      continuous: row.continuous,
      countsFrom: row.counts_from,
      executionAt: row.execution_at,
      leads: leadOf(row),
    })),
  );
}

export function leadOf(row: ExecutionRow): Lead | null {
  if (row.execution_at === null || row.execution_flow === null) return null;
  return {
    at: row.execution_at,
    runId: fromColumn(row.run_id),
    runCount: row.execution_runs ?? 1,
    extractionFailed: row.extraction_failed ?? false,
  };
}
