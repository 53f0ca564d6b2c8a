import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { packagePath } from '#folder';
import { getOrCreate, sha256 } from '#model';
import { type LineageEvent, type SqlWork, withoutParameters } from '#openlineage';
import type { FormulaWork, Written } from './calculation/formulas.js';
import { withCalculations } from './calculation/with-calculations.js';
import { type SqlReading, UNREAD } from './infer.js';
import { withSql } from './with-sql.js';

const MAX_SQL_CHARACTERS = 50_000;
/** Far more than any query of that size needs. It keeps a parser that spins from holding up intake for good. */
const TIME_LIMIT_MS = 20_000;

/**
 * Works out edges and calculations from SQL. The parser is large and can be slow, so it runs on a thread of its own, which
 * starts with the first event that needs it.
 */
export class SqlInference {
  private readonly results = new LRUCache<string, Promise<SqlReading>>({ max: 5000 });
  private readonly formulas = new LRUCache<string, Promise<Written[] | null>>({ max: 5000 });
  private worker: Worker | null = null;
  private last: Promise<unknown> = Promise.resolve();

  /** The event with what its SQL says added to its statement. */
  async enrich(event: LineageEvent): Promise<LineageEvent> {
    const { sql, statement } = event;
    if (!sql) return event;
    // Runs differ in their dates and ids, which change neither an edge nor a calculation.
    const masked = withoutParameters(sql.query);
    const [reading, written] = await Promise.all([
      sql.wantsEdges ? this.edgesOf(sql, masked) : null,
      this.formulasOf({ masked, dialect: sql.dialect }),
    ]);
    const withEdges = reading ? withSql(statement, sql, reading) : statement;
    return { ...event, statement: withCalculations(withEdges, sql, masked, written) };
  }

  private async edgesOf(sql: SqlWork, masked: string): Promise<SqlReading> {
    if (sql.query.length > MAX_SQL_CHARACTERS) return UNREAD;
    const shape = sha256(JSON.stringify({ ...sql, query: masked.replace(/'\d[\w:.+ -]*'/g, "''") }));
    return getOrCreate<string, Promise<SqlReading>>(this.results, shape, () => this.inTurn(sql, UNREAD));
  }

  private async formulasOf(work: FormulaWork): Promise<Written[] | null> {
    if (work.masked.length > MAX_SQL_CHARACTERS) return null;
    return getOrCreate<string, Promise<Written[] | null>>(this.formulas, sha256(JSON.stringify(work)), () =>
      this.inTurn(work, null),
    );
  }

  private inTurn<T>(work: SqlWork | FormulaWork, otherwise: T): Promise<T> {
    const result = this.last.then(() => this.ask(work, otherwise));
    this.last = result;
    return result;
  }

  async stop(): Promise<void> {
    await this.last;
    await this.discardWorker();
  }

  private async ask<T>(work: SqlWork | FormulaWork, otherwise: T): Promise<T> {
    const signal = AbortSignal.timeout(TIME_LIMIT_MS);
    try {
      if (!this.worker) {
        this.worker = new Worker(packagePath('dist/libs/sql/src/worker.js'), { execArgv: [] });
        await once(this.worker, 'message', { signal });
      }
      this.worker.postMessage(work);
      const [reading] = (await once(this.worker, 'message', { signal })) as [T];
      return reading;
    } catch {
      // The event keeps its coarse edges, and the next one gets a fresh parser.
      await this.discardWorker();
      return otherwise;
    }
  }

  private async discardWorker(): Promise<void> {
    const { worker } = this;
    this.worker = null;
    await worker?.terminate();
  }
}
