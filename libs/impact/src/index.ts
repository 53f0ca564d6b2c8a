export type { Affected, AffectedField } from './affected.js';
export { type Impact, pathOf } from './answer.js';
export { ifChanged } from './model-change.js';
export { ifDropped, ifRenamed, ifRetired, ifRetyped, impactOf } from './questions.js';
export { withStalledReports } from './stalled.js';
