import {
  type Claim,
  type ClaimChange,
  datasetsOf,
  fingerprint,
  type Flow,
  hasEdges,
  inputsOf,
  joinChanges,
  type NodeId,
  type RecordedClaim,
  type RunOccurrence,
  sourcesIn,
  spliceClaims,
  unique,
  uniqueBy,
} from '#model';
import { ALWAYS, FOREVER } from '#time';
import { openingLength } from './abridge.js';
import { additionsBy, streamOf } from './continuous-flows.js';
import { observedFlow, observedFlows } from './flow-claims.js';
import { rewrittenBy } from './flow-shape.js';
import type { History, Touching } from './history.js';
import { identityOf, inEventOrder, type Run } from './run.js';

// Nearly every event of a stream is a heartbeat, a new file, or a micro-batch like the one before. These functions
// record such an event without reading the job's other runs, and give null where it may do more than that.

/** Records a run that has one flow throughout, where no other flow has an edge into its outputs. */
export async function steadyRun(
  history: History,
  job: NodeId,
  was: Run | undefined,
  is: Run,
): Promise<ClaimChange | null> {
  const [first, ...others] = uniqueBy(
    streamOf(is.trace).opening.filter(({ flow }) => hasEdges(flow)),
    ({ flow }) => fingerprint(flow),
  );
  if (!first || others.length > 0 || openingLength(is.trace) !== null) return null;
  const { at, flow } = first;
  if (was?.flow && fingerprint(was.flow) !== fingerprint(flow)) return null;
  const recorded = await history.claims({
    ...observedFlows(job, 'continuous', { from: is.beganAt - 1, to: FOREVER }),
    touching: { into: unique([job, ...sourcesIn(flow).keys()]), outOf: [] },
  });
  const [held] = recorded;
  if (held) {
    const isSame = recorded.length === 1 && fingerprint(held.value) === fingerprint(flow);
    return isSame && held.from <= at && held.to === FOREVER ? joinChanges([]) : null;
  }
  const runs = await history.runsAround(job, { from: is.beganAt, to: is.beganAt + 1 });
  if (runs.some((run) => run.beganAt >= is.beganAt && identityOf(run) !== identityOf(is))) return null;
  return adding([{ ...observedFlow(job, 'continuous', flow), from: at, to: FOREVER }], []);
}

/** Records what a stream's newest events add, where they end and move nothing. */
export async function growthBy(
  history: History,
  job: NodeId,
  was: Run,
  is: Run,
  events: readonly RunOccurrence[],
): Promise<ClaimChange | null> {
  if (events.some(({ at }) => at <= was.lastEventAt || at > is.lastEventAt)) return null;
  const length = openingLength(was.trace);
  const stated = new Set(was.trace.map(({ statement }) => fingerprint(statement)));
  if (length === null && events.some(({ statement }) => !stated.has(fingerprint(statement)))) return null;
  const ending = await history.claims({
    ...observedFlows(job, 'continuous', { from: was.lastEventAt - 1, to: FOREVER }),
    endingBy: is.lastEventAt,
  });
  if (ending.length > 0) return null;
  const additions =
    length === null ? [] : additionsBy(was.trace.slice(0, length), events.toSorted(inEventOrder));
  if (additions.length === 0) return joinChanges([]);

  const now = { from: is.lastEventAt, to: is.lastEventAt + 1 };
  const runs = await history.runsAround(job, now);
  const others = runs.filter((run) => identityOf(run) !== identityOf(is) && run.beganAt >= is.beganAt);
  if (others.some(({ lastEventAt }) => lastEventAt >= now.from)) return null;

  const added = additions.map(({ at, flow }) => ({
    ...observedFlow(job, 'continuous', flow),
    from: at,
    to: FOREVER,
  }));
  const values = new Set(added.map(({ value }) => fingerprint(value)));
  const written = new Set([job, ...(was.flow ? rewrittenBy(job, was.flow) : [])]);
  const into = unique(additions.flatMap(({ flow }) => [...sourcesIn(flow).keys()])).filter(
    (id) => !written.has(id),
  );
  const since = observedFlows(job, 'continuous', { from: was.lastEventAt, to: FOREVER });
  const [writers, ...same] = await Promise.all([
    history.claims({ ...since, touching: { into, outOf: [] } }),
    // Each addition is sought by one of its new nodes, since the stream's other end has all of them.
    ...added.map(({ value }) => history.claims({ ...since, touching: newEndOf(value, was.flow) })),
  ]);
  if (writers.some(({ value }) => !values.has(fingerprint(value)))) return null;
  const recorded = uniqueBy([...writers, ...same.flat()], ({ id }) => id);
  return adding(
    added,
    recorded.filter(({ value }) => values.has(fingerprint(value))),
  );
}

function newEndOf(addition: Flow, opening: Flow | null): Touching {
  const known = opening ? datasetsOf(opening) : new Set();
  const input = [...inputsOf(addition)].find((id) => !known.has(id));
  if (input) return { into: [], outOf: [input] };
  const targets = [...sourcesIn(addition).keys()];
  const unknown = targets.filter((id) => !known.has(id));
  return { into: (unknown.length > 0 ? unknown : targets).slice(0, 1), outOf: [] };
}

function adding(added: readonly Claim[], recorded: readonly RecordedClaim[]): ClaimChange {
  return spliceClaims(recorded, [...recorded, ...added], [ALWAYS]);
}
