export { diffOf } from './diff.js';
export { type Filed, filingsIn, recordFiling, requireFiling } from './filings.js';
export { type LateEvents, lateEventsOf } from './late-runs.js';
export { resolveRestatement } from './resolve.js';
export {
  cannotTellOf,
  differencesSinceFiled,
  type FilingState,
  findFilings,
  reportOf,
  resolutionsOf,
  type Resolved,
  type Restatement,
  restatementsOf,
  type Sources,
  stateOf,
} from './restatements.js';
export { sameNodeIn } from './upstream.js';
export { resolveUpgrade, type UpgradeResolution } from './upgrades.js';
export { producedFromOf } from './produced.js';
export { voidFiling } from './void.js';
