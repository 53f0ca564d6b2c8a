export { consolidate, derive, runsFrom } from './consolidate.js';
export {
  type Execution,
  EXECUTION_SPAN,
  inExecutionOrder,
  type Lead,
  mayBeIncomplete,
  type PlacedRun,
  placeRuns,
} from './execution.js';
export type { FirstSeen, History, Overview } from './history.js';
export { canBeRepeated, earlierStagesOf, routineSince } from './routine.js';
export { inEventOrder, type Run, runsOf, type RunState } from './run.js';
export { flowOfStatements } from './run-flow.js';
