import {
  byText,
  type Claim,
  edgesNotIn,
  fingerprint,
  type Flow,
  getOrCreate,
  groupBy,
  hasEdges,
  least,
  type NodeId,
  type Occurrence,
  type Rules,
  sourcesIn,
  uniqueBy,
  withoutEdgesInto,
} from '#model';
import { FOREVER, type Instant, isEmpty } from '#time';
import { openingLength } from './abridge.js';
import { observedFlow } from './flow-claims.js';
import { rewrittenBy } from './flow-shape.js';
import type { FirstSeen } from './history.js';
import { identityOf, type Run } from './run.js';
import { flowOfStatements } from './run-flow.js';

/** A stream's flow at each event of its opening, and what each later event adds to the last of those. */
interface Stream {
  readonly opening: readonly FirstSeen[];
  readonly additions: readonly FirstSeen[];
}

/** Gives what these events, which come after a stream's opening, add to its flow. */
export function additionsBy(opening: readonly Occurrence[], later: readonly Occurrence[]): FirstSeen[] {
  const statements = opening.map(({ statement }) => statement);
  const known = flowOfStatements(statements);
  return uniqueBy(later, ({ statement }) => fingerprint(statement))
    .map(({ at, statement }) => ({
      at,
      flow: edgesNotIn(flowOfStatements([...statements, statement]), [known]),
    }))
    .filter(({ flow }) => hasEdges(flow));
}

export function streamOf(trace: readonly Occurrence[]): Stream {
  const opening = trace.slice(0, openingLength(trace) ?? trace.length);
  const statements = opening.map(({ statement }) => statement);
  return {
    opening: opening.map(({ at }, index) => ({ at, flow: flowOfStatements(statements.slice(0, index + 1)) })),
    additions: additionsBy(opening, trace.slice(opening.length)),
  };
}

/**
 * A streaming or service run's flow is all that it has named so far. Its edges into a dataset last until the run has
 * sent its last event and a later run of the job writes that dataset.
 *
 * `whole` has the abridged runs in full. `earlier` has the flows that runs left which ended before any of these began.
 */
export function continuousFlows(
  job: NodeId,
  runs: readonly Run[],
  whole: readonly Run[],
  rules: Rules,
  earlier: readonly FirstSeen[] = [],
): Claim[] {
  if (earlier.length === 0 && !runs.some(({ continuous }) => continuous)) return [];
  const traces = new Map(whole.map((run) => [identityOf(run), run.trace]));
  const latestFirst = runs
    .filter((run) => run.flow !== null)
    .sort((a, b) => b.beganAt - a.beganAt || byText(b.runId, a.runId));
  const replacesAll = rules.replacesWholeFlows(job);
  // For each dataset, this has the instants at which the runs seen so far first wrote it. The job has their starts.
  const writes = new Map<NodeId, Instant[]>();
  const laterWrites = (target: NodeId): Instant[] => writes.get(replacesAll ? job : target) ?? [];
  const ofRuns = latestFirst.flatMap((run) => {
    const stream = run.continuous ? streamOf(traces.get(identityOf(run)) ?? run.trace) : null;
    const claims = stream ? claimsOf(job, run.lastEventAt, stream, laterWrites, replacesAll) : [];
    const own = new Map([[job, run.beganAt]]);
    for (const { at, flow } of stream ? [...stream.opening, ...stream.additions] : writesOfBatch(run))
      for (const output of rewrittenBy(job, flow)) if (!own.has(output)) own.set(output, at);
    for (const [target, at] of own) getOrCreate(writes, target, () => []).push(at);
    return claims;
  });
  const ofEarlier = earlier.flatMap((left) =>
    claimsOf(job, left.at, { opening: [left], additions: [] }, laterWrites, replacesAll),
  );
  return [...ofRuns, ...ofEarlier];
}

/** A batch run that did not succeed has replaced nothing. */
function writesOfBatch({ countsFrom, beganAt, flow }: Run): FirstSeen[] {
  return countsFrom !== null && flow ? [{ at: beganAt, flow }] : [];
}

function claimsOf(
  job: NodeId,
  lastEventAt: Instant,
  { opening, additions }: Stream,
  laterWrites: (target: NodeId) => readonly Instant[],
  replacesAll: boolean,
): Claim[] {
  const endOfOpening = (target: NodeId): Instant =>
    Math.max(lastEventAt, Math.min(FOREVER, least(laterWrites(target))));
  // A run that overlaps this one is its peer. If it ended the additions, each heartbeat would have to move them all.
  const endOfAddition = (target: NodeId): Instant =>
    Math.min(FOREVER, least(laterWrites(target).filter((at) => at >= lastEventAt)));
  return [
    ...opening.flatMap(({ at, flow }, index) => {
      const next = opening[index + 1];
      return lasting(job, flow, at, next ? () => next.at : endOfOpening);
    }),
    ...additions.flatMap(({ at, flow }) =>
      lasting(job, flow, at, replacesAll ? endOfOpening : endOfAddition),
    ),
  ];
}

/** Gives the claims of a flow whose edges into each target end at an instant of their own. */
function lasting(job: NodeId, flow: Flow, since: Instant, endOf: (target: NodeId) => Instant): Claim[] {
  const endings = [...groupBy(sourcesIn(flow).keys(), endOf)].sort(([a], [b]) => a - b);
  const claims: Claim[] = [];
  let rest = flow;
  let from = since;
  for (const [index, [to, targets]] of endings.entries()) {
    if (!isEmpty({ from, to })) claims.push({ ...observedFlow(job, 'continuous', rest), from, to });
    if (index < endings.length - 1) rest = withoutEdgesInto(rest, new Set(targets));
    from = Math.max(from, to);
  }
  return claims;
}
