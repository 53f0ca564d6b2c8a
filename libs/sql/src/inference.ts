import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { packagePath } from '#folder';
import { getOrCreate, sha256 } from '#model';
import type { LineageEvent, SqlWork } from '#openlineage';
import { type SqlReading, UNREAD } from './infer.js';
import { withSql } from './with-sql.js';

const MAX_SQL_CHARACTERS = 50_000;
/** Far more than any query of that size needs. It keeps a parser that spins from holding up intake for good. */
const TIME_LIMIT_MS = 20_000;

/**
 * Works out edges from SQL. The parser is large and can be slow, so it runs on a thread of its own, which
 * starts with the first event that needs it.
 */
export class SqlInference {
  private readonly results = new LRUCache<string, Promise<SqlReading>>({ max: 5000 });
  private worker: Worker | null = null;
  private last: Promise<unknown> = Promise.resolve();

  /** The event with what its SQL says added to its statement. */
  async enrich(event: LineageEvent): Promise<LineageEvent> {
    const { sql, statement } = event;
    if (!sql) return event;
    if (sql.query.length > MAX_SQL_CHARACTERS)
      return { ...event, statement: withSql(statement, sql, UNREAD) };
    // Runs differ in their dates and ids, which do not change which column comes from which.
    const shape = sha256(JSON.stringify({ ...sql, query: sql.query.replace(/'\d[\w:.+ -]*'/g, "''") }));
    const reading = await getOrCreate<string, Promise<SqlReading>>(this.results, shape, () => {
      const result = this.last.then(() => this.ask(sql));
      this.last = result;
      return result;
    });
    return { ...event, statement: withSql(statement, sql, reading) };
  }

  async stop(): Promise<void> {
    await this.last;
    await this.discardWorker();
  }

  private async ask(work: SqlWork): Promise<SqlReading> {
    const signal = AbortSignal.timeout(TIME_LIMIT_MS);
    try {
      if (!this.worker) {
        this.worker = new Worker(packagePath('dist/libs/sql/src/worker.js'), { execArgv: [] });
        await once(this.worker, 'message', { signal });
      }
      this.worker.postMessage(work);
      const [reading] = (await once(this.worker, 'message', { signal })) as [SqlReading];
      return reading;
    } catch {
      // The event keeps its coarse edges, and the next one gets a fresh parser.
      await this.discardWorker();
      return UNREAD;
    }
  }

  private async discardWorker(): Promise<void> {
    const { worker } = this;
    this.worker = null;
    await worker?.terminate();
  }
}
