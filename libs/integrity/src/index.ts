export { Signer } from './signer.js';
export {
  type ConsistencyProof,
  type InclusionProof,
  provesConsistency,
  provesInclusion,
  type SignedCheckpoint,
  TransparencyLog,
} from './transparency-log.js';
