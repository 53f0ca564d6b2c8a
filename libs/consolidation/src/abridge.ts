import { fingerprint, hasEdges, type Occurrence } from '#model';
import { isHeartbeat, type Run } from './run.js';
import { flowOfStatements } from './run-flow.js';

// A stream can name a new file in every event. Its stored run and its merged flow take in only its opening events,
// so that one more event costs one more claim, and not another copy of all that went before.

/** A stream's opening ends with the event that makes this many different statements with an edge. */
const OPENING_STATEMENTS = 10;

/** Gives the number of events in a stream's opening, or null while that is not over or the run is no stream. */
export function openingLength(trace: readonly Occurrence[]): number | null {
  const stated = new Set<string>();
  let continuous = false;
  for (const [index, { statement }] of trace.entries()) {
    continuous ||= statement.continuous ?? false;
    if (hasEdges(flowOfStatements([statement]))) stated.add(fingerprint(statement));
    if (continuous && stated.size >= OPENING_STATEMENTS) return index + 1;
  }
  return null;
}

/** Gives the run as it is stored, which leaves out a stream's heartbeats between its opening and its last event. */
export function abridge(run: Run): Run {
  const length = run.continuous ? openingLength(run.trace) : null;
  if (length === null) return run;
  const last = run.trace.length - 1;
  const flow = flowOfStatements(run.trace.slice(0, length).map(({ statement }) => statement));
  return {
    ...run,
    trace: run.trace.filter(({ type }, index) => index < length || index === last || !isHeartbeat(type)),
    flow,
  };
}
