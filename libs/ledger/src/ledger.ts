import { VarveError } from '#model';
import type { Instant } from '#time';
import { CommitLog } from './commit-log.js';
import { ContentCache, Contents } from './contents.js';
import type { Database } from './database/database.js';
import { EmbeddedDatabase } from './database/embedded.js';
import { migrate } from './database/migrations.js';
import { openDatabase, type StoreLocation } from './database/open.js';
import type { Sql } from './database/sql.js';
import { Draft } from './draft.js';
import { withDump } from './dump/dump.js';
import type { Dump } from './dump/tables.js';
import type { PrismaClient } from './generated/client.js';
import { type Head, latestOf, type LatestRow, type Present, SELECT_LATEST, WRITER_LOCK } from './head.js';
import { Moments } from './moments.js';
import type { Overlay } from './overlay.js';
import { type Principal, principalNamed } from './principals.js';
import { ERASABLE_TABLES, scrub } from './scrub.js';
import { RulesCache, Snapshot } from './snapshot.js';
import { TimeZones } from './time-zones.js';

export interface StoreStatus {
  readonly commit: number;
  readonly events: number;
  readonly claims: number;
  readonly lastEventReceived: Instant | null;
  readonly simulated: boolean;
}

const DEFAULT_WAIT_MS = 60_000;

/**
 * An event that is sent again writes nothing, and its first copy may never have reached the synchronous standby. Locking
 * a row gives the transaction something to replicate, so that it too waits for the standby before it is acknowledged.
 */
const COMMIT_UNCHANGED = `SELECT FROM store WHERE current_setting('synchronous_standby_names') <> '' FOR SHARE; COMMIT`;

/** What a process remembers of the store, all of it read after one erasure and one start of the database. */
class Caches {
  readonly contents = new ContentCache();
  readonly rules = new RulesCache();

  constructor(
    readonly erasure = 0,
    readonly databaseStart = 0,
  ) {}
}

export class Ledger {
  readonly commits: CommitLog;
  readonly zones = new TimeZones();
  /** The simulated clock that this process runs on for good, as against for one load. Keys are judged by it. */
  keptClock: (() => Instant) | null = null;
  /** The most edges that a walk takes in, where that is not the standard limit. */
  maxEdges: number | null = null;
  private caches = new Caches();
  private simulatedClock: (() => Instant) | null = null;
  private upkeep = Promise.resolve();

  private constructor(
    private readonly database: Database,
    /** The actor of the commits that Varve makes by itself. */
    readonly system: Principal,
    private readonly report: (error: unknown) => void,
  ) {
    this.commits = new CommitLog(database.prisma);
  }

  /** Opens the store and brings it up to this version's format. `report` hears of failures in the background. */
  static async open(location: StoreLocation, report: (error: unknown) => void): Promise<Ledger> {
    const database = await openDatabase(location);
    try {
      await migrate(database);
      return new Ledger(database, await principalNamed(database, 'varve'), report);
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  get prisma(): PrismaClient {
    return this.database.prisma;
  }

  /** Outside any transaction. */
  get sql(): Sql {
    return this.database;
  }

  principal(name: string): Promise<Principal> {
    return principalNamed(this.database, name);
  }

  moments(clock = this.simulatedClock): Moments {
    const notice = (present: Present, head: Head): Promise<void> => {
      this.cachesFor(present);
      return this.zones.catchUp(present, () => this.snapshot(head));
    };
    return new Moments(this.database, notice, clock);
  }

  async latest(): Promise<Snapshot> {
    return this.snapshot((await this.moments().resolve({})).head);
  }

  snapshot(head: Head, overlay?: Overlay | null): Snapshot {
    const session = { sql: this.database, contents: new Contents(this.database, this.caches.contents) };
    return new Snapshot(session, head, this.caches.rules, overlay);
  }

  /**
   * Runs the work on the store as it stands at one instant, whatever is written meanwhile, and with no cache. It
   * takes no lock, but holds the embedded database's one connection: be brief, and read through the snapshot alone.
   */
  inspect<T>(work: (snapshot: Snapshot, head: Head) => Promise<T>): Promise<T> {
    return this.database.withConnection(async (connection) => {
      const { head } = latestOf(
        await connection.script<LatestRow>(
          `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${SELECT_LATEST}`,
        ),
      );
      const { contents, rules } = new Caches();
      const session = { sql: connection, contents: new Contents(connection, contents) };
      const result = await work(new Snapshot(session, head, rules), head);
      await connection.script('COMMIT');
      return result;
    });
  }

  /**
   * Runs the work as the only writer, in one transaction, so commits become visible in number order however
   * many servers write. The work must read through its draft alone.
   */
  async write<T>(work: (draft: Draft) => Promise<T>, waitMs = DEFAULT_WAIT_MS): Promise<T> {
    return this.database.withConnection(async (connection) => {
      const { head, ...present } = latestOf(
        await connection.script<LatestRow>(`
          BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${waitMs};
          SELECT pg_advisory_xact_lock(${WRITER_LOCK}); ${SELECT_LATEST}`),
      );
      // One more than the clock: a reader may have settled "known at" that very reading just before.
      const at = Math.max(this.simulatedClock?.() ?? present.clock + 1, head.at + 1);
      const caches = this.cachesFor(present);
      const contents = new Contents(connection, caches.contents);
      const draft = new Draft({ sql: connection, contents }, head, at, caches.rules, present.databaseStart);
      await this.zones.catchUp(present, () => draft);
      const result = await work(draft);
      const outcome = draft.outcome();
      await connection.script(outcome === head ? COMMIT_UNCHANGED : 'COMMIT');
      contents.share();
      this.maintain(head, outcome);
      return result;
    });
  }

  /** Lends all rows as they stand at one instant. The work may take its time: reads and writes go on meanwhile. */
  dump<T>(work: (dump: Dump) => Promise<T>): Promise<T> {
    return withDump(this.database, work);
  }

  /** Dates the commits of `load` by a simulated clock. Only an empty store allows it, and is marked for good. */
  async simulate(clock: () => Instant, load: () => Promise<void>): Promise<void> {
    await this.write(async (draft) => {
      if (draft.previous.number > 0) {
        throw new VarveError(
          'CONFLICT',
          'Only an empty store accepts a simulated clock, and this one has commits.',
        );
      }
      await draft.session.sql.rows('UPDATE store SET simulated = true');
    });
    this.simulatedClock = clock;
    try {
      await load();
    } finally {
      this.simulatedClock = null;
    }
  }

  /** Runs on a simulated clock from now on. Only an empty store allows it, or one that is marked already. */
  async keepTimeBy(clock: () => Instant): Promise<void> {
    if (!(await this.status()).simulated) await this.simulate(clock, () => Promise.resolve());
    this.simulatedClock = this.keptClock = clock;
  }

  async status(): Promise<StoreStatus> {
    const [status] = await this.database.rows<StoreStatus>(`
      SELECT simulated, coalesce(number, 0) AS commit, coalesce(last_event, 0) AS events, coalesce(last_claim, 0) AS claims,
        (SELECT at FROM commits WHERE number = (SELECT commit FROM events WHERE id = head.last_event)) AS "lastEventReceived"
      FROM store LEFT JOIN (SELECT * FROM commits ORDER BY number DESC LIMIT 1) AS head ON true`);
    if (!status) throw new Error('The store has lost its own row');
    return status;
  }

  /** Fails unless the database would take a write. A statement that matches no row shows that, and writes nothing. */
  async checkWritable(): Promise<void> {
    await this.database.rows('DELETE FROM sessions WHERE false');
  }

  /** Frees the rows that expiry has left dead. A PostgreSQL server does that by itself. */
  async reclaim(): Promise<void> {
    if (!(this.database instanceof EmbeddedDatabase)) return;
    for (const table of ERASABLE_TABLES) await this.database.script(`VACUUM ANALYZE ${table}`);
  }

  /** Takes erased text out of the embedded store's files, which it writes anew. A server's files are its owner's. */
  async scrub(): Promise<void> {
    if (this.database instanceof EmbeddedDatabase) await scrub(this.database);
  }

  async close(): Promise<void> {
    await this.upkeep;
    await this.database.close();
  }

  /**
   * Every request and every write begins by asking for the latest erasure, whichever server made it. The caches are
   * replaced, not cleared, so that a read in flight cannot put an erased text back.
   */
  private cachesFor({ erasure, databaseStart }: Present): Caches {
    if (erasure > this.caches.erasure || databaseStart !== this.caches.databaseStart)
      this.caches = new Caches(erasure, databaseStart);
    return this.caches;
  }

  private maintain(before: Head, after: Head): void {
    const { database } = this;
    if (!(database instanceof EmbeddedDatabase)) return;
    const sizeOf = (head: Head): number => head.lastEvent + head.lastClaim;
    this.upkeep = this.upkeep.then(() => database.maintain(sizeOf(before), sizeOf(after))).catch(this.report);
  }
}
