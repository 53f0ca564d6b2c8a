export { type BatchReceipt, Intake } from './intake.js';
export { followRules, rebuild, type RebuildResult } from './rederive.js';
