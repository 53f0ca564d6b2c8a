export { Signer } from './signer.js';
export {
  type ConsistencyProof,
  type InclusionProof,
  provesConsistency,
  provesInclusion,
  type SignedCheckpoint,
  TransparencyLog,
} from './transparency-log.js';
export { erase, type ErasureResult } from './erasure/erase.js';
export { MAX_LISTED } from './erasure/search.js';
export { type Expiry, Retention, retentionDays } from './erasure/retention.js';
export { MAX_FAULTS, type VerificationStep, Verifier } from './verify/verifier.js';
export { expectOriginalKey, type RecordedKey, setSigningKey, signingKeysOf } from './signing-keys.js';
export { requireTimeZone, setTimeZone, settleTimeZone } from './time-zone.js';
