import {
  type ClaimChange,
  joinChanges,
  least,
  type NodeId,
  outputsOf,
  type Rules,
  type RunOccurrence,
  spliceClaims,
  unique,
  withAspect,
} from '#model';
import { BEGINNING, covers, FOREVER, type Instant } from '#time';
import { openingLength } from './abridge.js';
import { continuousFlows } from './continuous-flows.js';
import { observedFlows } from './flow-claims.js';
import type { History } from './history.js';
import { identityOf, type Run, runsOf } from './run.js';
import { growthBy, steadyRun } from './stream-growth.js';
import type { RunChange } from './update-runs.js';

/** After this many steps back through overlapping streams, it is quicker to read them all. */
const MOST_STEPS_BACK = 4;

/** Brings a job's streaming flows up to date with its changed runs, which these events changed. */
export async function updateContinuousFlows(
  history: History,
  rules: Rules,
  job: NodeId,
  change: RunChange,
  events: readonly RunOccurrence[],
): Promise<ClaimChange> {
  const before = change.before.filter(({ flow }) => flow !== null);
  const after = change.after.filter(({ flow }) => flow !== null);
  const changed = [...before, ...after];
  const quick = changed.some(({ continuous }) => continuous)
    ? await changeOfOneStream(history, rules, job, { before, after }, events)
    : await changeOfBatchRuns(history, rules, job, changed);
  return quick ?? rederiveSince(history, rules, job, least(changed.map(({ beganAt }) => beganAt)));
}

async function changeOfOneStream(
  history: History,
  rules: Rules,
  job: NodeId,
  { before, after }: RunChange,
  events: readonly RunOccurrence[],
): Promise<ClaimChange | null> {
  const [was] = before;
  const [is] = after;
  if (!is?.continuous || after.length > 1 || before.length > 1) return null;
  if (was && (!was.continuous || identityOf(was) !== identityOf(is))) return null;
  const own = events.filter(({ runId }) => runId === is.runId);
  const growth = was && (await growthBy(history, job, was, is, own));
  return growth ?? (rules.replacesWholeFlows(job) ? null : steadyRun(history, job, was, is));
}

/** Gives no change where no stream has an edge that these runs could end or have ended, and otherwise null. */
async function changeOfBatchRuns(
  history: History,
  rules: Rules,
  job: NodeId,
  runs: readonly Run[],
): Promise<ClaimChange | null> {
  const from = least(runs.map(({ beganAt }) => beganAt)) - 1;
  const into = unique([job, ...runs.flatMap(({ flow }) => (flow ? [...outputsOf(flow)] : []))]);
  const touching = rules.replacesWholeFlows(job) ? undefined : { into, outOf: [] };
  const claims = await history.claims({
    ...observedFlows(job, 'continuous', { from, to: FOREVER }),
    touching,
  });
  return claims.length === 0 ? joinChanges([]) : null;
}

/** Starts from an instant at which no stream was sending, since the claims on record then say all that matters. */
async function rederiveSince(
  history: History,
  rules: Rules,
  job: NodeId,
  from: Instant,
  stepsBack = 0,
): Promise<ClaimChange> {
  const window = { from, to: FOREVER };
  const around = await history.runsAround(job, window);
  const sending = around.filter((run) => run.continuous && run.beganAt < from && run.lastEventAt >= from);
  if (sending.length > 0) {
    const start = stepsBack < MOST_STEPS_BACK ? least(sending.map(({ beganAt }) => beganAt)) : BEGINNING;
    return rederiveSince(history, rules, job, start, stepsBack + 1);
  }
  const runs = around.filter(({ beganAt }) => beganAt >= from);
  const abridged = unique(
    runs.filter(({ trace }) => openingLength(trace) !== null).map(({ runId }) => runId),
  );
  const [recorded, ...events] = await Promise.all([
    history.claims(observedFlows(job, 'continuous', { from: from - 1, to: FOREVER })),
    ...abridged.map((runId) => history.eventsOfRun(job, runId, BEGINNING)),
  ]);
  const earlier = withAspect(recorded, 'flow')
    .filter((claim) => covers(claim, from - 1))
    .map(({ value }) => ({ at: from, flow: value }));
  return spliceClaims(recorded, continuousFlows(job, runs, events.flatMap(runsOf), rules, earlier), [window]);
}
