import { type Claim, type Flow, type NodeId, type Rules, unionOf } from '#model';
import { BEGINNING, type Instant } from '#time';
import { type Execution, type Lead, mayBeIncomplete } from './execution.js';
import { observedFlow } from './flow-claims.js';
import { partsOf } from './flow-shape.js';
import { labelsOfFlow, liveFlowsIn } from './live-flows.js';
import { replacementBy } from './replacement.js';
import { type Effect, Timeline } from './timeline.js';

export interface ExecutionStep {
  readonly at: Instant;
  readonly flows: readonly Flow[];
  readonly mayBeIncomplete: boolean;
}

/** Gives the flows that the runs of one execution put on record. */
export function flowsToRecord(job: NodeId, rules: Rules, flows: readonly Flow[]): readonly Flow[] {
  return rules.replacesWholeFlows(job) ? [unionOf(flows)] : partsOf(flows);
}

export function stepsOf(
  job: NodeId,
  rules: Rules,
  executions: readonly Execution[],
  before: Lead | null,
): ExecutionStep[] {
  return executions.map((execution, index) => ({
    at: execution.at,
    flows: flowsToRecord(job, rules, execution.flows),
    mayBeIncomplete: mayBeIncomplete(execution, executions[index - 1] ?? before),
  }));
}

export function effectOf(job: NodeId, rules: Rules, step: ExecutionStep, timeline: Timeline): Effect {
  const { ended, begun } = replacementBy(step.flows, liveFlowsIn(timeline), {
    job,
    mayBeIncomplete: step.mayBeIncomplete,
    replacesWholeFlows: rules.replacesWholeFlows(job),
  });
  return {
    end: ended.map((flow) => observedFlow(job, 'executed', flow)),
    hold: begun.map((flow) => observedFlow(job, 'executed', flow)),
  };
}

/** The flows that a job's executions, in order, make. */
export function executedFlows(job: NodeId, executions: readonly Execution[], rules: Rules): Claim[] {
  const timeline = new Timeline(BEGINNING, [], labelsOfFlow);
  for (const step of stepsOf(job, rules, executions, null))
    timeline.advance(step.at, effectOf(job, rules, step, timeline));
  return timeline.claims();
}
