export { type Answerability, answerabilityOf } from './answerability.js';
export { type AppliedPolicy, pathOf, type PathStep, policiesOf, reachOf } from './applied-policies.js';
export { attest, attestationOf, type Standing, type Views } from './attestation.js';
export { type AppliedControl, controlsOf } from './controls.js';
export { type Coverage, coverageOf } from './coverage.js';
export type { Finding, Inspection } from './finding.js';
export { findingsIn, reportsIn } from './findings.js';
export {
  criticalElements,
  type DefinedTerm,
  isCritical,
  requireTerm,
  searchTerms,
  termsOf,
  termWithId,
  usesOf,
} from './glossary.js';
export {
  type Holding,
  holdingsOf,
  observedOwnersOf,
  type Ownership,
  ownersOf,
  ownersOfTerm,
} from './ownership.js';
export { partiesIn, type Party } from './parties.js';
export { type DefinedPolicy, linksOfTerm, policiesIn, requirePolicy } from './policies.js';
export { allFieldsOf, isTraced, tracesOf } from './report-fields.js';
export { mayNotTell, pastTheLimit } from './verdicts.js';
export { answersFor, ownerActedFor } from './authority.js';
export { type Feature } from './feature.js';
export {
  type Difference,
  differencesBetween,
  type Picture,
  pictureOf,
  filedPictureOf,
  upstreamPictureOf,
} from './picture.js';
export { exceptionsOf, type PolicyException } from './exceptions.js';
export { calculationChangesOn } from './calculation-features.js';
export { ownLookbackOf, standingFilingsOf } from './report-period.js';
