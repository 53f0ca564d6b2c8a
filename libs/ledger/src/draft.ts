import { canonicalJson, type ClaimChange, type NamedNode, RULE_ASPECTS, type Rules } from '#model';
import type { Instant } from '#time';
import { type Sealed, writeChange } from './claim-writer.js';
import type { Session } from './contents.js';
import { bytea, toColumn } from './database/sql.js';
import { type Appended, appendEvents, type NewEvent } from './event-writer.js';
import type { Head } from './head.js';
import { registerNodes } from './names.js';
import type { Principal } from './principals.js';
import { commitDigest, listDigest, newSalt, saltedDigest } from './seals.js';
import { type RulesCache, Snapshot } from './snapshot.js';
import { registerSpellings } from './spellings.js';

export type CommitKind = 'INTAKE' | 'MODEL' | 'REBUILD' | 'ACCESS' | 'SETTING' | 'ATTESTATION' | 'FILING';

export interface CommitDetails {
  readonly model?: string;
  readonly correction?: true;
  /** The proposal that it merged, and the digest of the content that was shown. */
  readonly proposal?: number;
  readonly proposalDigest?: string;
  /** It needed an approval, and an administrator did without. */
  readonly bypassedReview?: true;
}

export interface CommitNote {
  readonly kind: CommitKind;
  readonly actor: Principal;
  /** The person whose change it is, where that is not the actor. */
  readonly author?: Principal;
  readonly approver?: Principal;
  readonly reason: string;
  readonly details?: CommitDetails;
}

/** The next commit, while its writer holds the queue. Reads see its own writes; `rules` are those before it. */
export class Draft extends Snapshot {
  private appended: Sealed[] = [];
  private written: Sealed[] = [];
  private closed: Sealed[] = [];
  private changesRules = false;
  private sealed: Head | null = null;

  constructor(
    session: Session,
    readonly previous: Head,
    readonly at: Instant,
    rulesCache: RulesCache,
  ) {
    super(session, { ...previous, number: previous.number + 1 }, rulesCache);
  }

  /** Stores the events that are not stored yet, and gives those. */
  async append<E extends NewEvent>(events: readonly E[]): Promise<Appended<E>[]> {
    const firstId = this.previous.lastEvent + this.appended.length + 1;
    const appended = await appendEvents(this.session, this.commit, firstId, events);
    this.appended = this.appended.concat(appended);
    return appended;
  }

  /** Makes known the names that the rules give nodes that events name. */
  noteSpellings(nodes: readonly NamedNode[], rules: Rules): Promise<void> {
    return registerSpellings(this.session.sql, this.commit, nodes, rules);
  }

  /** `nodes` gives the names of the nodes that the claims may be the first to mention. */
  async record(change: ClaimChange, nodes: readonly NamedNode[] = []): Promise<void> {
    const firstId = this.previous.lastClaim + this.written.length + 1;
    const { written, closed } = await writeChange(this.session, this.commit, firstId, change);
    await registerNodes(this.session.sql, this.commit, nodes);
    this.written = this.written.concat(written);
    this.closed = this.closed.concat(closed);
    this.changesRules ||= [...change.open, ...change.close].some((claim) =>
      RULE_ASPECTS.includes(claim.aspect),
    );
  }

  /** Writes the commit itself. A draft that changed nothing makes none, and gives null. */
  async seal({ kind, actor, author = actor, approver, reason, ...note }: CommitNote): Promise<Head | null> {
    if (this.isEmpty()) return null;
    // By digest, so that the name can be erased.
    const details = { ...note.details, ...(author.id !== actor.id && { author: author.digest }) };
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
    return (this.sealed = { number, at, digest, lastEvent, lastClaim, rulesCommit });
  }

  /** Where the ledger stands once this transaction commits. */
  outcome(): Head {
    if (!this.sealed && !this.isEmpty())
      throw new Error(`Commit ${this.commit} was written to but never sealed`);
    return this.sealed ?? this.previous;
  }

  private isEmpty(): boolean {
    return this.appended.length + this.written.length + this.closed.length === 0;
  }
}
