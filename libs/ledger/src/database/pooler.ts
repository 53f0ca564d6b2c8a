import type pg from 'pg';
import { VarveError } from '#model';
import type { ConnectionSource } from './pool.js';

/** Refuses a pooler that lends one session to several connections, where settings and prepared statements get lost. */
export async function requireOwnSessions(source: ConnectionSource): Promise<void> {
  const first = await source.connect();
  try {
    const session = await sessionOf(source, first);
    // Only a pooler greets a client with another process id than that of its session.
    if (session === (first as pg.PoolClient & { processID: number }).processID) return;
    // A pool that has no room for a second connection is keeping a session for the first.
    const second = await source.connect().catch(() => null);
    if (!second || (await sessionOf(source, second).finally(() => second.release())) !== session) return;
  } finally {
    first.release();
  }
  throw new VarveError(
    'STORE_INCOMPATIBLE',
    'DATABASE_URL leads to a pooler that shares sessions between connections, and Varve needs its own. ' +
      "Set pool_mode=session for Varve's database or user in PgBouncer, or connect to PostgreSQL directly.",
  );
}

async function sessionOf(source: ConnectionSource, client: pg.PoolClient): Promise<number> {
  const { rows } = await source.query(client, 'SELECT pg_backend_pid() AS pid');
  return (rows as [{ pid: number }])[0].pid;
}
