import {
  type Claim,
  type ClaimChange,
  fingerprint,
  type Flow,
  least,
  memoize,
  type NodeId,
  sourcesIn,
  spliceClaims,
} from '#model';
import { ALWAYS, type Instant } from '#time';
import { observedFlow, observedFlows } from './flow-claims.js';
import type { FirstSeen, History } from './history.js';
import type { PlacedRun } from './execution.js';
import type { RunChange } from './update-runs.js';

const provisional = memoize((flow: Flow): Flow => ({ ...flow, provisional: true }));

/** Until a job's first execution, each run's edges stand in from its first event. */
export function standInFlows(job: NodeId, runs: readonly FirstSeen[], firstExecutionAt: Instant): Claim[] {
  return runs
    .filter(({ at }) => at < firstExecutionAt)
    .map(({ at, flow }) => ({
      ...observedFlow(job, 'stand-in', provisional(flow)),
      from: at,
      to: firstExecutionAt,
    }));
}

export async function updateStandInFlows(
  history: History,
  job: NodeId,
  firstExecutionAt: Instant,
  change: RunChange,
): Promise<ClaimChange> {
  const everyStandIn = observedFlows(job, 'stand-in', ALWAYS);
  if (onlyAdds(change, firstExecutionAt)) {
    const added = standInFlows(job, batchRunsAmong(change.after), firstExecutionAt);
    const values = new Set(added.map(({ value }) => fingerprint(value)));
    const into = batchRunsAmong(change.after).flatMap(({ flow }) => [...sourcesIn(flow).keys()].slice(0, 1));
    const near = await history.claims({ ...everyStandIn, touching: { into, outOf: [] } });
    const recorded = near.filter(({ value }) => values.has(fingerprint(value)));
    return spliceClaims(recorded, [...recorded, ...added], [ALWAYS]);
  }
  const [runs, recorded] = await Promise.all([
    history.firstRunOfEachFlow(job, firstExecutionAt),
    history.claims(everyStandIn),
  ]);
  return spliceClaims(recorded, standInFlows(job, runs, firstExecutionAt), [ALWAYS]);
}

export function batchRunsAmong(runs: readonly PlacedRun[]): FirstSeen[] {
  return runs.flatMap(({ continuous, flow, beganAt }) =>
    flow && !continuous ? [{ flow, at: beganAt }] : [],
  );
}

/** Whether every flow that stood in still does, for at least as long. */
function onlyAdds({ before, after }: RunChange, firstExecutionAt: Instant): boolean {
  const firstAmong = (runs: readonly PlacedRun[]): Instant =>
    least(runs.flatMap(({ leads }) => (leads && leads.at <= firstExecutionAt ? leads.at : [])));
  const describe = ({ at, flow }: FirstSeen): string => `${at} ${fingerprint(flow)}`;
  const kept = new Set(batchRunsAmong(after).map(describe));
  return (
    firstAmong(before) === firstAmong(after) && batchRunsAmong(before).every((run) => kept.has(describe(run)))
  );
}
