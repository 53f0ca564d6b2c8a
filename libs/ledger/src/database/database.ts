import type pg from 'pg';
import { getOrCreate, idOf } from '#model';
import type { PrismaClient } from '../generated/client.js';
import { isTransient, unavailable } from './outage.js';
import type { ConnectionSource } from './pool.js';
import { type Lender, prismaOver } from './prisma.js';
import type { Sql } from './sql.js';

export interface Connection extends Sql {
  /** Runs several statements with no parameters in one round trip, and gives the last one's rows. */
  script<Row>(statements: string): Promise<Row[]>;
  /** Runs one statement, and gives each value in PostgreSQL's own text form. */
  texts(statement: string): Promise<(string | null)[][]>;
}

const unparsed = { getTypeParser: () => (text: string) => text };

const statementNames = new Map<string, string>();

/** A pool of connections to PostgreSQL, embedded or not. */
export class Database implements Sql {
  readonly prisma: PrismaClient;

  constructor(
    private readonly source: ConnectionSource,
    readonly schema = 'public',
  ) {
    const lender: Lender = {
      connect: () => this.connect(),
      query: (client, query) => source.query(client, query),
    };
    this.prisma = prismaOver(lender, schema);
  }

  rows<Row>(query: string, parameters?: readonly unknown[]): Promise<Row[]> {
    return this.withConnection((connection) => connection.rows<Row>(query, parameters));
  }

  script<Row>(statements: string): Promise<Row[]> {
    return this.withConnection((connection) => connection.script<Row>(statements));
  }

  /**
   * Lends one connection. The embedded database has no other, so the work must not use the pool meanwhile.
   * If the work fails, its open transaction is rolled back.
   */
  async withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const client = await this.connect();
    const connection = new QueuedConnection((query) => this.source.query(client, query));
    let broken = false;
    try {
      return await work(connection);
    } catch (error) {
      broken = !(await connection.abandon());
      throw broken || isTransient(error) ? unavailable(error) : error;
    } finally {
      client.release(broken);
    }
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await this.source.end();
  }

  private connect(): Promise<pg.PoolClient> {
    return this.source.connect().catch((error: unknown) => {
      throw unavailable(error);
    });
  }
}

/** Runs the queries of concurrent callers one after another. */
class QueuedConnection implements Connection {
  private last: Promise<unknown> = Promise.resolve();
  private abandoned = false;

  constructor(private readonly query: (query: string | pg.QueryConfig) => Promise<pg.QueryResult>) {}

  async rows<Row>(text: string, parameters: readonly unknown[] = []): Promise<Row[]> {
    // A name follows from the text, so that on a session that a pooler shares it cannot run another process's statement.
    const name = getOrCreate(statementNames, text, () => `varve_${idOf(text)}`);
    const result = await this.queue(() => this.query({ name, text, values: [...parameters] }));
    return result.rows as Row[];
  }

  async script<Row>(statements: string): Promise<Row[]> {
    const results = await this.queue<pg.QueryResult | pg.QueryResult[]>(() => this.query(statements));
    return ([results].flat().at(-1)?.rows ?? []) as Row[];
  }

  async texts(text: string): Promise<(string | null)[][]> {
    const query = { text, rowMode: 'array', types: unparsed } as const;
    return (await this.queue(() => this.query(query))).rows as (string | null)[][];
  }

  /** Rolls back and refuses stragglers of the failed work. Tells whether the connection is still sound. */
  async abandon(): Promise<boolean> {
    this.abandoned = true;
    await this.last;
    return this.query('ROLLBACK').then(
      () => true,
      () => false,
    );
  }

  private queue<T>(query: () => Promise<T>): Promise<T> {
    const result = this.last.then(() => {
      if (this.abandoned) throw new Error('The transaction has already failed');
      return query();
    });
    this.last = result.catch(() => undefined);
    return result;
  }
}
