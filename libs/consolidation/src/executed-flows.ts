import { type Claim, type ClaimChange, type Flow, type NodeId, type Rules, withAspect } from '#model';
import { BEGINNING, type Instant } from '#time';
import type { Execution } from './execution.js';
import { observedFlow, observedFlows } from './flow-claims.js';
import type { History } from './history.js';
import { refold } from './refold.js';
import { replacementBy } from './replacement.js';
import { type Effect, Timeline } from './timeline.js';

interface ExecutionStep {
  readonly at: Instant;
  readonly flow: Flow;
  readonly mayBeIncomplete: boolean;
}

function stepsOf(executions: readonly Execution[], before: Execution | null): ExecutionStep[] {
  return executions.map(({ at, flow, runCount, extractionFailed }, index) => ({
    at,
    flow,
    mayBeIncomplete: extractionFailed || runCount < ((executions[index - 1] ?? before)?.runCount ?? 0),
  }));
}

function effectOf(job: NodeId, rules: Rules, step: ExecutionStep, timeline: Timeline): Effect {
  const live = withAspect(timeline.held(), 'flow').map((held) => held.value);
  const { ended, begun } = replacementBy(step.flow, live, {
    mayBeIncomplete: step.mayBeIncomplete,
    accumulates: rules.accumulates(job),
  });
  return {
    end: ended.map((flow) => observedFlow(job, 'executed', flow)),
    hold: begun.map((flow) => observedFlow(job, 'executed', flow)),
  };
}

/** The flows that a job's executions, in order, make. */
export function executedFlows(job: NodeId, executions: readonly Execution[], rules: Rules): Claim[] {
  const timeline = new Timeline(BEGINNING, []);
  for (const step of stepsOf(executions, null))
    timeline.advance(step.at, effectOf(job, rules, step, timeline));
  return timeline.claims();
}

export function updateExecutedFlows(
  history: History,
  rules: Rules,
  job: NodeId,
  changedAt: readonly Instant[],
): Promise<ClaimChange> {
  return refold<ExecutionStep>(
    {
      async page(from, size) {
        const { steps, before, more } = await history.executions(job, from, size);
        return { steps: stepsOf(steps, before), more };
      },
      async firstOfEachKind(from) {
        const firsts = await history.firstExecutionOfEachFlow(job, from);
        return firsts.map((first) => ({ ...first, mayBeIncomplete: false }));
      },
      effectOf: (step, timeline) => effectOf(job, rules, step, timeline),
      recorded: (period) => history.claims(observedFlows(job, 'executed', period)),
    },
    changedAt,
  );
}
