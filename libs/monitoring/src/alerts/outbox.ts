import { type Sql, withRows } from '#ledger';
import type { Instant } from '#time';

export interface Delivery {
  readonly id: number;
  readonly message: string;
  readonly target: string;
  readonly change: 'OPENED' | 'CLEARED' | 'EVENT';
  readonly finding: number | null;
  readonly event: number | null;
  readonly queuedAt: Instant;
  readonly doneAt: Instant | null;
  readonly attempts: number;
  readonly error: string | null;
  /** Digests of the recipients who have the mail or never will, and a mark for each of the latter. */
  readonly settledFor: readonly string[];
}

export interface Attempt {
  readonly id: number;
  /** Null where it is to be tried again. */
  readonly doneAt: Instant | null;
  readonly retryAt: Instant;
  readonly error: string | null;
  readonly settledFor: readonly string[];
}

const COLUMNS =
  'id, message, target, change, finding, event, queued_at AS "queuedAt", done_at AS "doneAt", attempts, error, settled_for AS "settledFor"';

/** What waits for each target, in order, and for a time what became of it. */
export class Outbox {
  constructor(private readonly sql: Sql) {}

  /** The alerts of each finding that has one due. So a clearing never comes without an opening that still waits. */
  dueFor(target: string, now: Instant, limit: number): Promise<Delivery[]> {
    const waiting = 'FROM outbox WHERE target = $1 AND done_at IS NULL';
    return this.sql.rows(
      `SELECT ${COLUMNS} ${waiting} AND finding IN (SELECT finding ${waiting} AND retry_at <= $2 ORDER BY id LIMIT $3) ORDER BY id`,
      [target, now, limit],
    );
  }

  /** Newest first. */
  latest(target: string | null, before: number | null, limit: number): Promise<Delivery[]> {
    return this.sql.rows(
      `SELECT ${COLUMNS} FROM outbox WHERE id < $2 AND ($1::text IS NULL OR target = $1) ORDER BY id DESC LIMIT $3`,
      [target, before ?? Number.MAX_SAFE_INTEGER, limit],
    );
  }

  async noteAttempts(attempts: readonly Attempt[]): Promise<void> {
    await withRows(
      this.sql,
      { id: 'bigint', doneAt: 'bigint', retryAt: 'bigint', error: 'text', settledFor: 'text' },
      attempts.map((one) => ({ ...one, settledFor: one.doneAt === null ? one.settledFor.join() : '' })),
      (
        q,
      ) => `UPDATE outbox SET attempts = attempts + 1, done_at = q."doneAt", retry_at = q."retryAt", error = q.error,
                settled_for = string_to_array(q."settledFor", ',')
              FROM ${q} WHERE outbox.id = q.id`,
    );
  }

  /** Has a finding's alerts wait as long as the latest of them, without counting an attempt. */
  async holdTogether(target: string, finding: number): Promise<void> {
    const waiting = 'target = $1 AND finding = $2 AND done_at IS NULL';
    await this.sql.rows(
      `UPDATE outbox SET retry_at = (SELECT max(retry_at) FROM outbox WHERE ${waiting}) WHERE ${waiting}`,
      [target, finding],
    );
  }

  async giveUpBefore(target: string, queuedBefore: Instant, now: Instant): Promise<void> {
    await this.sql.rows(
      `UPDATE outbox SET done_at = $3, settled_for = '{}', error = 'Given up' || coalesce(' after: ' || error, '')
       WHERE target = $1 AND done_at IS NULL AND queued_at < $2`,
      [target, queuedBefore, now],
    );
  }

  /** Forwarded events do not count, since nobody waits to be warned by them. */
  async hasWaitedSince(instant: Instant): Promise<boolean> {
    const waiting = await this.sql.rows(
      `SELECT FROM outbox WHERE done_at IS NULL AND change <> 'EVENT' AND queued_at < $1 LIMIT 1`,
      [instant],
    );
    return waiting.length > 0;
  }
}
