export { consolidate, derive, type SourceEvent } from './consolidate.js';
export { type Execution, inExecutionOrder, type PlacedRun } from './execution.js';
export type { ClaimQuery, FirstSeen, History, Overview } from './history.js';
export type { Page } from './refold.js';
export { inEventOrder, type RunState } from './run.js';
