export type { PastClaim } from './claim-reader.js';
export { publishedParts } from './commit-parts.js';
export { type Backdating, ChangeReader } from './changes.js';
export type { Commit } from './commit-log.js';
export type { Session } from './contents.js';
export {
  askEach,
  batched,
  bytea,
  type Columns,
  fromColumn,
  fromNullableColumn,
  type Sql,
  toColumn,
  toNullableColumn,
  withRows,
} from './database/sql.js';
export type { CommitNote, Draft } from './draft.js';
export type { EventBody, StoredEvent } from './event-reader.js';
export type { Head } from './head.js';
export type { Side } from './indexes.js';
export { Ledger } from './ledger.js';
export type { Linked, Neighbourhood } from './links.js';
export type { At, Moment, Moments } from './moments.js';
export type { Overlay, Uncommitted } from './overlay.js';
export { saveParties, surrogatesOf } from './parties.js';
export {
  ERASED,
  findPrincipal,
  type Principal,
  principalNamed,
  principalsBySubject,
  subjectOfPrincipal,
} from './principals.js';
export { commitDigest, type CommitParts, newSalt, saltedDigest } from './seals.js';
export type { Snapshot } from './snapshot.js';
export { respelling } from './spellings.js';
