import { type Claim, greatest, type Rules, withAspect } from '#model';
import { BEGINNING, FOREVER, type Instant } from '#time';
import { runsFrom } from './consolidate.js';
import { effectOf } from './executed-flows.js';
import type { PlacedRun } from './execution.js';
import { isOfKind } from './flow-claims.js';
import { labelsOfFlow } from './live-flows.js';
import { retirementsTouching } from './resumptions.js';
import { isTerminal } from './run.js';
import { restatesOnly } from './stated-facts.js';
import { Timeline } from './timeline.js';

// Nearly every run repeats the one before. These rules say when the next of its kind is sure to change no claim,
// so that it can be stored with none of the job's history read.

/** Whether a run with the same events in the same order, at any times, would be the same but for those times. */
export function canBeRepeated({ continuous, trace, executionAt, leads }: PlacedRun): boolean {
  const standsAlone = executionAt === null || leads?.runCount === 1;
  return !continuous && standsAlone && !trace.slice(0, -1).some(({ type }) => isTerminal(type));
}

const MOST_STAGES = 3;

/** The run as it stood after each of its first few events. Those of a repeat may come one at a time. */
export function earlierStagesOf({ runId, parentRunId, trace }: PlacedRun): PlacedRun[] {
  const events = trace
    .slice(0, -1)
    .slice(0, MOST_STAGES)
    .map((event) => ({ ...event, runId, parentRunId }));
  return events.flatMap((_, last) => runsFrom(events.slice(0, last + 1)));
}

/**
 * The instant after which a repeat of this run may begin and change none of its job's observed claims, or null
 * where there is none. That holds for a repeat with no sibling and no later execution, until a claim or rule changes.
 */
export function routineSince(run: PlacedRun, claims: readonly Claim[], rules: Rules): Instant | null {
  const standing = claims.filter(({ to }) => to === FOREVER);
  if (!run.trace.every((event) => restatesOnly(event, standing))) return null;
  if (run.flow) {
    const live = withAspect(standing, 'flow').filter((claim) => isOfKind(claim, 'executed'));
    // Otherwise even a run that does not succeed can stand in, end a stream, or resume what was retired.
    if (live.length === 0 || claims.some((claim) => isOfKind(claim, 'continuous'))) return null;
    if (retirementsTouching(run.job, [run.flow], rules).length > 0) return null;
    if (run.leads) {
      const timeline = new Timeline(BEGINNING, live, labelsOfFlow);
      const step = { at: run.leads.at, flows: [run.flow], mayBeIncomplete: false };
      if (timeline.isChangedBy(effectOf(run.job, rules, step, timeline))) return null;
    }
  }
  return greatest(claims.map(({ from, to }) => (to === FOREVER ? from : to)));
}
