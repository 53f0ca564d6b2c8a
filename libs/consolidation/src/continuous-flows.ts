import {
  byText,
  type Claim,
  type ClaimChange,
  greatest,
  hasEdges,
  least,
  type NodeId,
  spliceClaims,
  type Statement,
} from '#model';
import { FOREVER, isEmpty } from '#time';
import { observedFlow, observedFlows } from './flow-claims.js';
import type { History } from './history.js';
import type { Run } from './run.js';
import { flowOfStatements } from './run-flow.js';

/**
 * A streaming or service run's flow is all that it has named so far. It lasts until the job's next run with an
 * edge has begun and the run itself has sent its last event.
 */
export function continuousFlows(job: NodeId, runs: readonly Run[]): Claim[] {
  const ordered = runs
    .filter((run) => run.flow !== null)
    .sort((a, b) => a.beganAt - b.beganAt || byText(a.runId, b.runId));
  return ordered.flatMap((run, position) => {
    if (!run.continuous) return [];
    const end = Math.max(ordered[position + 1]?.beganAt ?? FOREVER, run.lastEventAt);
    const soFar: Statement[] = [];
    return run.trace.flatMap(({ at, statement }, index) => {
      soFar.push(statement);
      const period = { from: at, to: run.trace[index + 1]?.at ?? end };
      if (isEmpty(period)) return [];
      const flow = flowOfStatements(soFar);
      return hasEdges(flow) ? [{ ...observedFlow(job, 'continuous', flow), ...period }] : [];
    });
  });
}

/** `changed` holds the changed runs as they were and as they are. */
export async function updateContinuousFlows(
  history: History,
  job: NodeId,
  changed: readonly Run[],
): Promise<ClaimChange> {
  const from = least(changed.map((run) => run.beganAt));
  const lastEventAt = greatest(changed.map((run) => run.lastEventAt));
  const runs = await history.runsAround(job, { from, to: lastEventAt + 1 });
  const to = least([FOREVER, ...runs.map((run) => run.beganAt).filter((at) => at > lastEventAt)]);
  const recorded = await history.claims(observedFlows(job, 'continuous', { from: from - 1, to: to + 1 }));
  return spliceClaims(recorded, continuousFlows(job, runs), [{ from, to }]);
}
