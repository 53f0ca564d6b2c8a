export type { PastClaim } from './claim-reader.js';
export { publishedParts } from './commit-parts.js';
export { ChangeReader } from './changes.js';
export type { Commit } from './commit-log.js';
export type { Session } from './contents.js';
export { MIGRATIONS } from './database/migrations.js';
export { migrateStore, type StoreLocation } from './database/open.js';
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
export type { CommitDetails, CommitKind, CommitNote, Draft, SealedDetails } from './draft.js';
export { type AfterLoading, loadDump } from './dump/load.js';
export type { Dump, Outline, Page } from './dump/tables.js';
export { entryOf, type Erased, type ErasedKind, isMarker, serialsFor } from './erasure-record.js';
export type { Erasing } from './erasures.js';
export { releaseBases } from './event-erasure.js';
export type { EventBody, StoredEvent } from './event-reader.js';
export type { StoredStatement } from './event-writer.js';
export type { Head } from './head.js';
export { linksOf, outlineValueOf, type Side } from './indexes.js';
export { Ledger } from './ledger.js';
export type { Linked, Neighbourhood } from './links.js';
export type { At, Moment, Moments } from './moments.js';
export { numberOfNode, sealOfName } from './name-erasure.js';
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
export {
  claimDigest,
  commitDigest,
  type CommitParts,
  contentDigest,
  eventDigest,
  listDigest,
  newSalt,
  saltedDigest,
  saltOfText,
  setDigest,
} from './seals.js';
export { textReader, type PackedBody, WITH_BASE_BODY } from './event-bodies.js';
export {
  isMarkedUnknown,
  markUnknown,
  recordFirstValue,
  recordSettingChange,
  settingHistory,
} from './shared-settings.js';
export type { Snapshot } from './snapshot.js';
export { respelling } from './spellings.js';
export { type Reading, statementAt } from './readings.js';
export { type Sighting, sightingsOf } from './sightings.js';
