// The events table is itself the queue: a target keeps a cursor, so no body is copied and none escapes erasure.
// The outbox lists only those events behind the cursor that the endpoint has not taken.
import { type Sql, withRows } from '#ledger';
import type { NodeId } from '#model';
import type { Instant } from '#time';
import { inLots } from '../reading/bodies.js';

const EVENTS_A_PAGE = 200;

export interface OwedEvent {
  readonly id: number;
  readonly source: NodeId;
  readonly packedBytes: number;
  /** Its row in the outbox, if it has one. */
  readonly delivery: number | null;
  attempts: number;
  timesSetAside: number;
  retryAt: Instant;
  error: string | null;
  /** `done` is taken by the endpoint, or no longer to be sent. */
  state: 'waiting' | 'done' | 'failed';
}

/** Which of the outbox's events to read. Those that are set aside are out of the line until they are due. */
const PARTS = {
  inLine: 'times_set_aside = 0',
  tried: 'times_set_aside = 0 AND attempts > 0',
  setAside: 'times_set_aside > 0',
};

const EVENT = `e.id, e.source, coalesce(octet_length(e.body), 0) AS "packedBytes", 'waiting' AS state`;
const LISTED = `SELECT ${EVENT}, o.id AS delivery, attempts, times_set_aside AS "timesSetAside", retry_at AS "retryAt", error
  FROM outbox o JOIN events e ON e.id = o.event WHERE target = $1 AND done_at IS NULL`;

/** The events that one endpoint is owed, in lots whose bodies can be held at once. */
export class EventQueue {
  constructor(
    private readonly sql: Sql,
    private readonly target: string,
    private cursor: number,
    private readonly lastEvent: number,
    private readonly now: Instant,
  ) {}

  async waiting(part: keyof typeof PARTS): Promise<OwedEvent[]> {
    const rows = await this.sql.rows<OwedEvent>(
      `${LISTED} AND ${PARTS[part]} AND retry_at <= $2 ORDER BY o.id LIMIT ${EVENTS_A_PAGE}`,
      [this.target, this.now],
    );
    return inLots(rows)[0] ?? [];
  }

  /** The oldest listed event that has never been sent, and is of none of these jobs. */
  async untried(except: ReadonlySet<NodeId>): Promise<OwedEvent | undefined> {
    const [event] = await this.sql.rows<OwedEvent>(
      `${LISTED} AND attempts = 0 AND e.source <> ALL($2::uuid[]) ORDER BY o.id LIMIT 1`,
      [this.target, [...except]],
    );
    return event;
  }

  async jobsSetAside(): Promise<NodeId[]> {
    const rows = await this.sql.rows<{ source: NodeId }>(
      `SELECT DISTINCT source FROM (${LISTED} AND ${PARTS.setAside}) AS aside`,
      [this.target],
    );
    return rows.map(({ source }) => source);
  }

  /** The next lot past the cursor. */
  async fresh(): Promise<OwedEvent[]> {
    const rows = await this.sql.rows<OwedEvent>(
      `SELECT ${EVENT}, NULL AS delivery, 0 AS attempts, 0 AS "timesSetAside", 0 AS "retryAt", NULL AS error
       FROM events e WHERE id > $1 AND id <= $2 ORDER BY id LIMIT ${EVENTS_A_PAGE}`,
      [this.cursor, this.lastEvent],
    );
    return inLots(rows)[0] ?? [];
  }

  /** Records what became of events that were read together. */
  async save(lot: readonly OwedEvent[]): Promise<void> {
    const last = lot.at(-1);
    if (!last) return;
    await (last.delivery === null ? this.advance(lot, last.id) : this.update(lot));
  }

  /** It is one statement, so that the cursor never passes an event that is owed and not listed. */
  private async advance(lot: readonly OwedEvent[], upTo: number): Promise<void> {
    const left = lot.filter(({ state }) => state !== 'done');
    await this.sql.rows(
      `WITH moved AS (UPDATE alert_targets SET forwarded = $3 WHERE name = $1 AND forwarded = $2 RETURNING name)
       INSERT INTO outbox (target, change, event, attempts, error, times_set_aside, retry_at, queued_at, done_at)
       SELECT name, 'EVENT', id, attempts, error, "timesSetAside", "retryAt", $4::bigint, CASE WHEN state = 'failed' THEN $4::bigint END
       FROM moved, json_to_recordset($5::text::json)
         AS q(id bigint, attempts integer, error text, "timesSetAside" integer, "retryAt" bigint, state text) ORDER BY id`,
      [this.target, this.cursor, upTo, this.now, JSON.stringify(left)],
    );
    this.cursor = upTo;
  }

  private async update(lot: readonly OwedEvent[]): Promise<void> {
    await this.sql.rows('DELETE FROM outbox WHERE id = ANY($1::bigint[])', [
      lot.filter(({ state }) => state === 'done').map(({ delivery }) => delivery),
    ]);
    await withRows(
      this.sql,
      { id: 'bigint', tries: 'integer', aside: 'integer', retry: 'bigint', error: 'text', done: 'bigint' },
      lot
        .filter(({ state }) => state !== 'done')
        .map(({ delivery, attempts, timesSetAside, retryAt, error, state }) => ({
          id: delivery,
          tries: attempts,
          aside: timesSetAside,
          retry: retryAt,
          error,
          done: state === 'failed' ? this.now : null,
        })),
      (
        q,
      ) => `UPDATE outbox SET attempts = q.tries, times_set_aside = q.aside, retry_at = q.retry, error = q.error, done_at = q.done
              FROM ${q} WHERE outbox.id = q.id`,
    );
  }
}
