import {
  type ClaimChange,
  fingerprint,
  type Flow,
  greatest,
  joinChanges,
  least,
  type NodeId,
  outputsOf,
  type Rules,
  spliceClaims,
  unique,
  withAspect,
} from '#model';
import { FOREVER, type Instant } from '#time';
import { effectOf, type ExecutionStep, flowsToRecord, stepsOf } from './executed-flows.js';
import { describeLead, inExecutionOrder, type Lead, mayBeIncomplete, type PlacedRun } from './execution.js';
import { observedFlow, observedFlows } from './flow-claims.js';
import { touchesJob } from './flow-shape.js';
import type { History } from './history.js';
import { labelsOfFlow } from './live-flows.js';
import { refold } from './refold.js';
import { Scope } from './scope.js';
import type { RunChange } from './update-runs.js';

/** A chain of flows that each share an output with the next would widen a scope by one link a pass. */
const MOST_SCOPED_PASSES = 3;

/** A run's part in an execution. */
interface Share {
  readonly at: Instant;
  readonly runId: string;
  readonly flow: Flow;
}

/** Brings the claims of a job's executions up to date, reading only those near the changed runs' times and datasets. */
export async function updateExecutedFlows(
  history: History,
  rules: Rules,
  job: NodeId,
  change: RunChange,
): Promise<ClaimChange> {
  const shares = differences(change, sharesOf);
  const leads = differences(change, leadsOf);
  const moved = [...shares.gone, ...shares.come];
  const times = unique([...moved, ...leads.gone, ...leads.come].map(({ at }) => at));
  if (times.length === 0) return joinChanges([]);
  const scope = new Scope();
  if (rules.replacesWholeFlows(job)) {
    scope.widenToWholeJob();
    return refoldWithin(scope, history, rules, job, times);
  }

  const around = await history.leadsAround(job, { from: least(times), to: greatest(times) + 1 });
  const reassessed = reassessedAmong(around, leads);
  const joinedAt = shares.gone.length + reassessed.length === 0 && times.length === 1 ? times[0] : undefined;
  if (joinedAt !== undefined && around.filter(({ at }) => at >= joinedAt).length === 1) {
    const joined = await joinLatestExecution(history, job, joinedAt, shares.come);
    if (joined) return joined;
  }

  // The flows of runs that touch the job are joined to those of their siblings.
  const attachedAt = new Set(moved.filter(({ flow }) => touchesJob(flow)).map(({ at }) => at));
  const joining = [...around, ...leads.gone].filter(({ at, runCount }) => attachedAt.has(at) && runCount > 1);
  const unread = unique([...notAmong(reassessed, shares.come), ...joining].map(({ at }) => at));
  const pages = await Promise.all(unread.map((at) => history.executions(job, at, 1)));
  for (const { flow } of moved) scope.add(flow);
  for (const flow of pages.flatMap(({ steps }) => steps.flatMap(({ flows }) => flows))) scope.add(flow);
  return refoldWithin(scope, history, rules, job, unique([...times, ...reassessed.map(({ at }) => at)]));
}

async function refoldWithin(
  scope: Scope,
  history: History,
  rules: Rules,
  job: NodeId,
  changedAt: readonly Instant[],
): Promise<ClaimChange> {
  for (let pass = 1; ; pass++) {
    if (pass > MOST_SCOPED_PASSES) scope.widenToWholeJob();
    const touching = scope.startPass();
    const met: Flow[] = [];
    const change = await refold<ExecutionStep>(
      {
        async page(from, size) {
          const { steps, before, more } = await history.executions(job, from, size);
          const scoped = stepsOf(job, rules, steps, before).map((step) => ({
            ...step,
            flows: scope.among(step.flows),
          }));
          for (const flow of scoped.flatMap(({ flows }) => flows)) met.push(flow);
          return { steps: scoped, more };
        },
        async firstOfEachKind(from) {
          const firsts = await history.firstExecutionOfEachKind(job, from);
          return firsts.flatMap(({ at, flows }) => {
            const scoped = scope.among(flowsToRecord(job, rules, flows));
            return scoped.length > 0 ? [{ at, flows: scoped, mayBeIncomplete: false }] : [];
          });
        },
        effectOf: (step, timeline) => effectOf(job, rules, step, timeline),
        async recorded(period) {
          const claims = await history.claims({ ...observedFlows(job, 'executed', period), touching });
          for (const { value } of withAspect(claims, 'flow')) met.push(value);
          return claims;
        },
        labelsOf: labelsOfFlow,
      },
      changedAt,
    );
    for (const flow of unique(met)) scope.add(flow);
    if (scope.passWasComplete()) return change;
  }
}

/**
 * Records runs that join a job's latest execution without reading their siblings, of which there can be thousands.
 * Gives null where another flow writes one of their outputs, since the siblings then decide whether it stays.
 */
async function joinLatestExecution(
  history: History,
  job: NodeId,
  at: Instant,
  joiners: readonly Share[],
): Promise<ClaimChange | null> {
  const flows = joiners.map(({ flow }) => flow);
  if (flows.some(touchesJob)) return null;
  const recorded = await history.claims({
    ...observedFlows(job, 'executed', { from: at - 1, to: FOREVER }),
    touching: { into: unique(flows.flatMap((flow) => [...outputsOf(flow)])), outOf: [] },
  });
  const joining = new Set(flows.map(fingerprint));
  if (!recorded.every(({ value, to }) => joining.has(fingerprint(value)) && to === FOREVER)) return null;
  const isShared = unique(flows.flatMap((flow) => [...outputsOf(flow)])).length < outputCount(flows);
  if (isShared && recorded.length > 0) return null;
  const period = { from: at, to: FOREVER };
  const wanted = flows.map((flow) => ({ ...observedFlow(job, 'executed', flow), ...period }));
  return spliceClaims(recorded, wanted, [period]);
}

/** Leaves out the executions that consist of one changed run, whose flow is known without reading them. */
function notAmong(leads: readonly Lead[], changed: readonly Share[]): Lead[] {
  const known = new Set(changed.map(({ at, runId }) => `${at} ${runId}`));
  return leads.filter(({ at, runId, runCount }) => runCount > 1 || !known.has(`${at} ${runId}`));
}

function outputCount(flows: readonly Flow[]): number {
  return flows.reduce((sum, flow) => sum + outputsOf(flow).size, 0);
}

interface Differences<T> {
  readonly gone: readonly T[];
  readonly come: readonly T[];
}

function differences<T>(
  { before, after }: RunChange,
  describe: (runs: readonly PlacedRun[]) => Map<string, T>,
): Differences<T> {
  const missingFrom = (some: Map<string, T>, others: Map<string, T>): T[] =>
    [...some].flatMap(([key, one]) => (others.has(key) ? [] : [one]));
  const was = describe(before);
  const is = describe(after);
  return { gone: missingFrom(was, is), come: missingFrom(is, was) };
}

function sharesOf(runs: readonly PlacedRun[]): Map<string, Share> {
  return new Map(
    runs.flatMap(({ executionAt: at, flow, runId, parentRunId }) =>
      at === null || flow === null
        ? []
        : [[JSON.stringify([at, runId, parentRunId, fingerprint(flow)]), { at, runId, flow }] as const],
    ),
  );
}

function leadsOf(runs: readonly PlacedRun[]): Map<string, Lead> {
  return new Map(runs.flatMap(({ leads }) => (leads ? [[describeLead(leads), leads] as const] : [])));
}

/** Gives the executions that are new, and those that have come to count as complete or ceased to. */
function reassessedAmong(around: readonly Lead[], { gone, come }: Differences<Lead>): Lead[] {
  const identityOf = ({ at, runId }: Lead): string => `${at} ${runId}`;
  const arrived = new Set(come.map(describeLead));
  const earlier = [...around.filter((lead) => !arrived.has(describeLead(lead))), ...gone].sort(
    inExecutionOrder,
  );
  const wasIncomplete = new Map(
    earlier.map((lead, index) => [identityOf(lead), mayBeIncomplete(lead, earlier[index - 1] ?? null)]),
  );
  return around.filter(
    (lead, index) => wasIncomplete.get(identityOf(lead)) !== mayBeIncomplete(lead, around[index - 1] ?? null),
  );
}
