export type { Conflict } from './conflicts.js';
export type { Proposal, ProposalState } from './proposal.js';
export { type Preview, Review } from './review.js';
export { SHORT_DIGEST } from './rules.js';
export { isReviewRequired, setReview } from './setting.js';
export type { ModelResult } from './submissions.js';
