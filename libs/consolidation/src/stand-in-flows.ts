import { type Claim, type ClaimChange, type Flow, memoize, type NodeId, spliceClaims } from '#model';
import { ALWAYS, type Instant } from '#time';
import { observedFlow, observedFlows } from './flow-claims.js';
import type { FirstSeen, History } from './history.js';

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
): Promise<ClaimChange> {
  const [runs, recorded] = await Promise.all([
    history.firstRunOfEachFlow(job, firstExecutionAt),
    history.claims(observedFlows(job, 'stand-in', ALWAYS)),
  ]);
  return spliceClaims(recorded, standInFlows(job, runs, firstExecutionAt), [ALWAYS]);
}
