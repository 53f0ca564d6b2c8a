export type { Conflict } from './conflicts.js';
export {
  type Content as ProposalContent,
  digestOf as proposalDigest,
  type Proposal,
  type ProposalState,
} from './proposal.js';
export { type Preview, Review } from './review.js';
export type { Standing as ProposalStanding } from './reviewers.js';
export { SHORT_DIGEST } from './rules.js';
export { isReviewRequired, setReview } from './setting.js';
export type { ModelResult } from './submissions.js';
