import {
  canonicalJson,
  type Claim,
  type ClaimChange,
  type NamedNode,
  RULE_ASPECTS,
  type Rules,
  traitsOf,
  unique,
  uniqueBy,
} from '#model';
import type { Instant } from '#time';
import { type Sealed, writeChange } from './claim-writer.js';
import type { Session } from './contents.js';
import { bytea, toColumn } from './database/sql.js';
import { entryOf, type Erased } from './erasure-record.js';
import { erase, type Erasing } from './erasures.js';
import { type Appended, appendEvents, insertEvents, type KnownEvent, type NewEvent } from './event-writer.js';
import { type Head, QUERY_RULES } from './head.js';
import { fieldsNamedIn } from './indexes.js';
import { NameWriter } from './name-writer.js';
import type { Principal } from './principals.js';
import { type Reading, writeReadings } from './readings.js';
import { commitDigest, listDigest, newSalt, saltedDigest, setDigest } from './seals.js';
import { type RulesCache, Snapshot } from './snapshot.js';

export type CommitKind =
  | 'INTAKE'
  | 'MODEL'
  | 'REBUILD'
  | 'ACCESS'
  | 'SETTING'
  | 'ATTESTATION'
  | 'FILING'
  | 'ERASURE'
  | 'EXPIRY'
  | 'UPGRADE';

export interface CommitDetails {
  readonly model?: string;
  readonly correction?: true;
  /** The proposal that it merged, and the digest of the content that was shown. */
  readonly proposal?: number;
  readonly proposalDigest?: string;
  /** It needed an approval, and an administrator did without. */
  readonly bypassedReview?: true;
}

/** What the draft adds to the details itself. */
export interface SealedDetails {
  /** The author's digest, so that the name can be erased. */
  readonly author?: string;
  /** The digests of those who approved it before its last approver did. */
  readonly earlierApprovers?: readonly string[];
  /** Digests of the names that the commit made known, and of the list of what it erased. */
  readonly names?: string;
  readonly erased?: string;
  readonly erasedCount?: number;
  /** The digest of the list of events that it read again, each with its new statement. */
  readonly readings?: string;
  readonly queryRules?: number;
}

export interface CommitNote {
  readonly kind: CommitKind;
  readonly actor: Principal;
  /** The person whose change it is, where that is not the actor. */
  readonly author?: Principal;
  readonly approver?: Principal;
  readonly earlierApprovers?: readonly Principal[];
  readonly reason: string;
  readonly details?: CommitDetails;
}

/** The next commit, while its writer holds the queue. Reads see its own writes; `rules` are those before it. */
export class Draft extends Snapshot {
  private appended: Sealed[] = [];
  private written: Sealed[] = [];
  private closed: Sealed[] = [];
  private erased: Erased[] = [];
  private readings: string[] = [];
  private readonly newNames = new NameWriter(this.session.sql, this.commit);
  private changesRules = false;
  private sealed: Head | null = null;

  constructor(
    session: Session,
    readonly previous: Head,
    readonly at: Instant,
    rulesCache: RulesCache,
    /** What was remembered under another start of the database may rest on commits that it has lost. */
    readonly databaseStart: Instant,
  ) {
    super(session, { ...previous, number: previous.number + 1 }, rulesCache);
  }

  /** Stores the events that are not stored yet, and gives those. */
  async append<E extends NewEvent>(events: readonly E[]): Promise<Appended<E>[]> {
    const firstId = this.previous.lastEvent + this.appended.length + 1;
    const appended = await appendEvents(this.session, this.commit, firstId, events);
    const firsts = uniqueBy(
      appended.filter((one) => one.isFirstToStateIt),
      (one) => one.statement,
    );
    await this.newNames.addNodes(firsts.flatMap(({ statement }) => statement.nodes));
    this.appended = this.appended.concat(appended);
    return appended;
  }

  /** Stores events whose statements are stored already, and which the caller knows to be no duplicates. */
  async appendKnown(events: readonly KnownEvent[]): Promise<void> {
    const firstId = this.previous.lastEvent + this.appended.length + 1;
    const appended = await insertEvents(
      this.session.sql,
      this.commit,
      firstId,
      events,
      (one) => one.statement,
    );
    this.appended = this.appended.concat(appended);
  }

  /** Records that stored events make these statements from this commit on. */
  async reread(readings: readonly Reading[]): Promise<void> {
    this.readings = this.readings.concat(await writeReadings(this.session, this.commit, readings));
    await this.newNames.addNodes(
      unique(readings.map(({ statement }) => statement)).flatMap(({ nodes }) => nodes),
    );
  }

  /** Makes known the names that the rules give nodes that events name. */
  noteSpellings(nodes: readonly NamedNode[], rules: Rules): Promise<void> {
    return this.newNames.addSpellings(nodes, rules);
  }

  /** `nodes` gives the names of the nodes that the claims may be the first to mention. */
  async record(change: ClaimChange, nodes: readonly NamedNode[] = []): Promise<void> {
    for (const claim of change.open) checkWriter(claim);
    const firstId = this.previous.lastClaim + this.written.length + 1;
    const { written, closed } = await writeChange(this.session, this.commit, firstId, change);
    await this.newNames.addFields(fieldsNamedIn(change));
    await this.newNames.addNodes(nodes);
    this.written = this.written.concat(written);
    this.closed = this.closed.concat(closed);
    this.changesRules ||= [...change.open, ...change.close].some((claim) =>
      RULE_ASPECTS.includes(claim.aspect),
    );
  }

  /** Erases what is not erased yet, and gives that. This draft's own reads may still show it. */
  async erase(erasing: Erasing): Promise<Erased[]> {
    const erased = await erase(this.session.sql, this.commit, erasing);
    this.erased = this.erased.concat(erased);
    return erased;
  }

  /** Writes the commit itself. A draft that changed nothing makes none, and gives null. */
  async seal({ kind, actor, author = actor, approver, reason, ...note }: CommitNote): Promise<Head | null> {
    if (this.isEmpty()) return null;
    const details: CommitDetails & SealedDetails = {
      ...note.details,
      queryRules: QUERY_RULES,
      ...(author.id !== actor.id && { author: author.digest }),
      ...(note.earlierApprovers?.length && {
        earlierApprovers: note.earlierApprovers.map(({ digest }) => digest),
      }),
      ...(this.newNames.added.length > 0 && { names: setDigest(this.newNames.added) }),
      ...(this.readings.length > 0 && { readings: setDigest(this.readings) }),
      ...(this.erased.length > 0 && {
        erased: setDigest(this.erased.map(entryOf)),
        erasedCount: this.erased.length,
      }),
    };
    const { commit: number, at, previous, appended, written, closed } = this;
    const digestsOf = (sealed: Sealed[]): string =>
      listDigest(sealed.sort((a, b) => a.id - b.id).map(({ digest }) => digest));
    const salt = newSalt();
    const seal = { number, at, kind, reason: saltedDigest(salt, reason), details: canonicalJson(details) };
    const digest = commitDigest({
      ...seal,
      previous: previous.digest,
      actor: actor.digest,
      approver: approver?.digest ?? null,
      events: digestsOf(appended),
      written: digestsOf(written),
      closed: digestsOf(closed),
    });
    const lastEvent = previous.lastEvent + appended.length;
    const lastClaim = previous.lastClaim + written.length;
    const rulesCommit = this.changesRules ? number : previous.rulesCommit;
    await this.session.sql.rows(
      `INSERT INTO commits (number, at, kind, actor, details, digest, reason, reason_salt, reason_digest,
         event_count, written_count, closed_count, last_event, last_claim, rules_commit, approver)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
      [
        ...[
          number,
          at,
          kind,
          actor.id,
          seal.details,
          bytea(digest),
          toColumn(reason),
          bytea(salt),
          bytea(seal.reason),
        ],
        ...[appended.length, written.length, closed.length, lastEvent, lastClaim, rulesCommit],
        approver?.id ?? null,
      ],
    );
    return (this.sealed = { number, at, digest, lastEvent, lastClaim, rulesCommit, queryRules: QUERY_RULES });
  }

  /** Whether a model has changed after that commit, for a writer that worked something out before it had the queue. */
  async hasModelChangedSince(commit: number): Promise<boolean> {
    const later = `SELECT FROM commits WHERE kind <> 'INTAKE' AND kind = 'MODEL' AND number > $1 LIMIT 1`;
    return (await this.session.sql.rows(later, [commit])).length > 0;
  }

  /** Where the ledger stands once this transaction commits. */
  outcome(): Head {
    if (!this.sealed && !this.isEmpty())
      throw new Error(`Commit ${this.commit} was written to but never sealed`);
    return this.sealed ?? this.previous;
  }

  private isEmpty(): boolean {
    const lists = [this.appended, this.written, this.closed, this.erased, this.readings, this.newNames.added];
    return lists.every(({ length }) => length === 0);
  }
}

/** Events describe and only models govern, whatever a reader of events comes to produce. */
function checkWriter({ origin, aspect }: Claim): void {
  if ((origin === 'OBSERVED' || origin === 'DECLARED') && !traitsOf(aspect).writers.includes('events'))
    throw new Error(`No event may claim the aspect ${aspect}`);
}
