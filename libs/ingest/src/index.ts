export { type BatchReceipt, type EventReceipt, Intake } from './intake.js';
export { followRules, rebuild, type RebuildResult } from './rederive.js';
