export { BASES, type Basis } from './basis.js';
export { brokenChecksIn, diagnose, type Diagnosis } from './diagnosis.js';
export { type Fallout, falloutOf } from './fallout.js';
export type { FilingAtRisk } from './filings.js';
export type { Reading } from './spread.js';
export { assumptionsOf, doubtsOf, reasonFor, verdictOf } from './words.js';
