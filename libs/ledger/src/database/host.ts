import pg from 'pg';
import { codeOf, messageOf } from '#model';
import type { ConnectionParameters, Endpoint } from './connection-url.js';
import { READ_ONLY } from './outage.js';
import { newPool, SESSION } from './pool.js';
import { tlsAttempts } from './tls.js';
import { Watchdog } from './watchdog.js';

const POOL_SIZE = 10;
const CONNECT_SECONDS = 3;
/** With these SQLSTATEs, pg_hba.conf and PgBouncer turn a connection away, perhaps for having or lacking TLS. */
const NOT_ADMITTED = ['28000', '08P01'];

const ROLE = `SELECT pg_is_in_recovery() AS standby, current_setting('transaction_read_only')::boolean AS "readOnly"`;

/** The connections to a host that are made in one way, with TLS or without. */
interface Route {
  readonly pool: pg.Pool;
  readonly watchdog: Watchdog;
}

/** One of the hosts of a connection URL. It lends connections only while it takes writes. */
export class Host {
  readonly name: string;
  /** Zero while it works. */
  failedAt = 0;
  private readonly routes: readonly Route[];
  private readonly watchdogs = new WeakMap<pg.ClientBase, Watchdog>();

  constructor(endpoint: Endpoint, parameters: ConnectionParameters) {
    this.name = `${endpoint.host} port ${endpoint.port}`;
    const timeoutMs = 1000 * ((parameters.connect_timeout ?? 0) || CONNECT_SECONDS);
    this.routes = tlsAttempts(endpoint, parameters).map((ssl) => {
      const config = { ...clientConfig(endpoint, parameters), ssl };
      const watchdog = new Watchdog(config, (reason) => this.giveUp(reason));
      const pool = newPool({ ...config, max: POOL_SIZE, connectionTimeoutMillis: timeoutMs }, (client) => {
        this.watchdogs.set(client, watchdog);
        return prepare(client, watchdog, parameters.schema, timeoutMs);
      });
      watchdog.follow(pool);
      return { pool, watchdog };
    });
  }

  get isConnected(): boolean {
    return this.routes.some(({ watchdog }) => watchdog.isWatching);
  }

  async connect(): Promise<pg.PoolClient> {
    const inUse = this.routes.find(({ watchdog }) => watchdog.isWatching)?.pool;
    if (inUse) {
      // The server or its pooler may have no room for one more, while one that is open has come free.
      return inUse.connect().catch((error: unknown) => {
        if (inUse.idleCount === 0) throw error;
        return inUse.connect();
      });
    }
    const failures: unknown[] = [];
    for (const { pool } of this.routes) {
      try {
        const client = await pool.connect();
        this.failedAt = 0;
        return client;
      } catch (error) {
        failures.push(error);
        if (!mayDependOnTls(error)) break;
      }
    }
    this.failedAt = performance.now();
    throw failures.findLast((error) => error instanceof pg.DatabaseError) ?? failures.at(-1);
  }

  /** Gives undefined for a connection to another host. */
  query(client: pg.ClientBase, query: string | pg.QueryConfig): Promise<pg.QueryResult> | undefined {
    return this.watchdogs
      .get(client)
      ?.over(client, () => client.query(query))
      .catch((error: unknown) => {
        if (codeOf(error) === READ_ONLY) this.giveUp('it has become read-only');
        throw error;
      });
  }

  /** Ends every connection at once, since each would otherwise fail a request of its own in finding out. */
  giveUp(reason: string): void {
    this.failedAt = performance.now();
    for (const { watchdog } of this.routes) watchdog.cutOffAll(reason);
  }

  async end(): Promise<void> {
    for (const { pool, watchdog } of this.routes) {
      await pool.end();
      watchdog.stop();
    }
  }
}

function clientConfig({ address, port }: Endpoint, parameters: ConnectionParameters): pg.ClientConfig {
  return {
    host: address,
    port,
    user: parameters.user,
    password: parameters.password,
    database: parameters.dbname,
    options: parameters.options,
    application_name: parameters.application_name ?? parameters.fallback_application_name ?? 'varve',
    sslnegotiation: parameters.sslnegotiation,
    enableChannelBinding: parameters.channel_binding === 'prefer',
    keepAlive: parameters.keepalives !== 0,
    keepAliveInitialDelayMillis: 1000 * (parameters.keepalives_idle ?? 0),
  };
}

class NotWritable extends Error {}

async function prepare(
  client: pg.ClientBase,
  watchdog: Watchdog,
  schema: string | undefined,
  timeoutMs: number,
): Promise<void> {
  const path = schema === undefined ? '' : `SET search_path = ${pg.escapeIdentifier(schema)};`;
  await watchdog.enrol(client, timeoutMs, async () => {
    const results = await client.query<{ standby: boolean; readOnly: boolean }>(
      `${path} ${SESSION}; ${ROLE}`,
    );
    const role = [results].flat().at(-1)?.rows[0];
    if (role?.standby) throw new NotWritable('it is a standby');
    if (role?.readOnly) throw new NotWritable('it is read-only');
  });
}

/** Whether the same host might take a connection that is made the other way. */
function mayDependOnTls(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return NOT_ADMITTED.includes(error.code ?? '');
  const isUnreachable = /^(ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/.test(
    codeOf(error) ?? '',
  );
  return !(error instanceof NotWritable || isUnreachable || /timeout|answer/.test(messageOf(error)));
}
