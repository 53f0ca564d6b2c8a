export * from './event-splitter.js';
export * from './event.js';
export * from './fingerprint.js';
export * from './sent-facets.js';
export type { SqlTable, SqlWork } from './sql-work.js';
export { departuresFromSpec } from './spec-check.js';
export * from './secrets/index.js';
export * from './spans.js';
