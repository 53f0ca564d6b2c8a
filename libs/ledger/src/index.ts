export type { PastClaim } from './claim-reader.js';
export type { Commit } from './commit-log.js';
export type { Session } from './contents.js';
export {
  askEach,
  batched,
  type Columns,
  fromColumn,
  fromNullableColumn,
  toColumn,
  toNullableColumn,
  withRows,
} from './database/sql.js';
export type { Draft } from './draft.js';
export type { EventBody, StoredEvent } from './event-reader.js';
export { Ledger } from './ledger.js';
export type { Linked, Neighbourhood, Side } from './links.js';
export type { At, Moment, Moments } from './moments.js';
export { saveParties, surrogatesOf } from './parties.js';
export {
  ERASED,
  findPrincipal,
  type Principal,
  principalNamed,
  principalsBySubject,
  subjectOfPrincipal,
} from './principals.js';
export type { Snapshot } from './snapshot.js';
