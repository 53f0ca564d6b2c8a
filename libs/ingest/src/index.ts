export { type BatchReceipt, Intake } from './intake.js';
export { followRules, overlayFollowingRules, rebuild, type RebuildResult } from './rederive.js';
export { MAX_REJECTS, type Place, type Refused, type Reject, Rejects } from './rejects.js';
export { Replay, type ReplayResult } from './replay.js';
export type { Sender } from './sender.js';
export { sift } from './sift.js';
export { misrecordedRuns } from './run-check.js';
export { rulesVersionOf, RULES_VERSION } from './derivation.js';
export { RulesUpgrade } from './upgrade.js';
