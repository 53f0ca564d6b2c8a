import {
  byText,
  EVENT_TYPES,
  type EventType,
  fingerprint,
  type Flow,
  hasEdges,
  type NodeId,
  type Occurrence,
  type RunOccurrence,
} from '#model';
import { type Instant, MINUTE } from '#time';
import { flowOfStatements } from './run-flow.js';

export type RunState = 'RUNNING' | 'COMPLETE' | 'FAIL' | 'ABORT';

/** The union of the events of one job and run id. `beganAt` tells apart runs that reuse an id. */
export interface Run {
  readonly job: NodeId;
  readonly runId: string;
  readonly parentRunId: string | null;
  readonly beganAt: Instant;
  readonly lastEventAt: Instant;
  readonly state: RunState;
  /** Its events in order, less the heartbeats that repeat an earlier statement. */
  readonly trace: readonly Occurrence[];
  /** Null for a run with no edge, which says nothing. */
  readonly flow: Flow | null;
  readonly continuous: boolean;
  /** Its first COMPLETE, where it is part of an execution: a successful batch run with an edge. */
  readonly countsFrom: Instant | null;
}

export const isTerminal = (type: EventType): boolean =>
  type === 'COMPLETE' || type === 'FAIL' || type === 'ABORT';
export const isHeartbeat = (type: EventType): boolean => type === 'RUNNING' || type === 'OTHER';

export const identityOf = (run: Run): string => `${run.beganAt} ${run.runId}`;

/** A START this long after the end is a new run under an old id, as Airflow sends for a cleared task. */
const REUSE_GAP = MINUTE;

/** An order of events that does not depend on their arrival. */
export function inEventOrder(a: Occurrence, b: Occurrence): number {
  return (
    a.at - b.at ||
    EVENT_TYPES.indexOf(a.type) - EVENT_TYPES.indexOf(b.type) ||
    byText(fingerprint(a.statement), fingerprint(b.statement))
  );
}

/** The runs that the events of one job and run id make. */
export function runsOf(events: readonly RunOccurrence[]): Run[] {
  const attempts: [RunOccurrence, ...RunOccurrence[]][] = [];
  let endedAt: Instant | null = null;
  for (const event of events.toSorted(inEventOrder)) {
    const current = attempts.at(-1);
    if (!current || (event.type === 'START' && endedAt !== null && event.at > endedAt + REUSE_GAP)) {
      attempts.push([event]);
      endedAt = null;
    } else current.push(event);
    if (isTerminal(event.type)) endedAt = event.at;
  }
  return attempts.map(runOf);
}

/** The run with more events, or null where they cut it in two, for which its trace is not enough. */
export function extendRun(run: Run, events: readonly RunOccurrence[]): Run | null {
  const known = run.trace.map((event) => ({ ...event, runId: run.runId, parentRunId: run.parentRunId }));
  const [extended = null, ...others] = runsOf([...known, ...events]);
  return others.length === 0 ? extended : null;
}

function runOf(events: readonly [RunOccurrence, ...RunOccurrence[]]): Run {
  const [first] = events;
  const trace = thin(events);
  const flow = flowOfStatements(trace.map((event) => event.statement));
  const continuous = trace.some((event) => event.statement.continuous);
  const firstOf = (type: EventType): Occurrence | undefined => trace.find((event) => event.type === type);
  const state = (['FAIL', 'ABORT', 'COMPLETE'] as const).find(firstOf) ?? 'RUNNING';
  const counts = state === 'COMPLETE' && !continuous && hasEdges(flow);
  return {
    job: first.statement.subject,
    runId: first.runId,
    parentRunId: events.flatMap((event) => event.parentRunId ?? []).sort()[0] ?? null,
    beganAt: first.at,
    lastEventAt: (events.at(-1) ?? first).at,
    state,
    trace,
    flow: hasEdges(flow) ? flow : null,
    continuous,
    countsFrom: counts ? (firstOf('COMPLETE')?.at ?? null) : null,
  };
}

/** Keeps a streaming run small after a year of heartbeats. */
function thin(events: readonly Occurrence[]): Occurrence[] {
  const stated = new Set<string>();
  return events.flatMap(({ at, type, statement }, index) => {
    const repeats = stated.has(fingerprint(statement));
    stated.add(fingerprint(statement));
    return isHeartbeat(type) && repeats && index < events.length - 1 ? [] : [{ at, type, statement }];
  });
}
