import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '#folder';
import { sha256, VarveError } from '#model';
import type { Connection, Database } from './database.js';
import { explainDenial, grantDataRights, requireDataRights } from './rights.js';
import type { Sql } from './sql.js';

const FOLDER = packagePath('prisma', 'migrations');
const MIGRATION_LOCK = 0x76617276_01;

export const MIGRATIONS = readdirSync(FOLDER)
  .filter((name) => /^\d/.test(name))
  .sort();

/** A store's format is the number of migrations that it has had. */
export const STORE_FORMAT = MIGRATIONS.length;

export function newerStoreError(evidence: string): VarveError {
  return new VarveError(
    'STORE_INCOMPATIBLE',
    `This store was written by a newer Varve (${evidence}) and has been left untouched. Upgrade Varve to open it.`,
  );
}

const HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY,
  checksum varchar(64) NOT NULL,
  finished_at timestamptz,
  migration_name varchar(255) NOT NULL,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(),
  applied_steps_count integer NOT NULL DEFAULT 0
)`;

/**
 * Applies what is missing in one transaction, and gives that. A store that lacks nothing is only read, so a role with
 * no more than data rights can open it. `grantees` are given those rights.
 */
export function migrate(database: Database, grantees: readonly string[] = []): Promise<string[]> {
  return database
    .withConnection(async (connection) => {
      const applied = await beginMigrating(connection);
      await applyMigrations(connection, applied);
      for (const role of grantees) await grantDataRights(connection, database.schema, role);
      await requireDataRights(connection);
      await connection.script('COMMIT');
      return MIGRATIONS.filter((name) => !applied.includes(name));
    })
    .catch((error: unknown) => {
      throw explainDenial(
        error,
        `This role cannot bring the store in the schema ${database.schema} up to date, or cannot read it. ` +
          "Run varve migrate --grant ROLE with the owner's role in DATABASE_URL.",
      );
    });
}

/** Begins a transaction that keeps other servers from starting, and gives the migrations that the store has had. */
export async function beginMigrating(connection: Connection): Promise<string[]> {
  const [server] = await connection.script<{ encoding: string; hasHistory: boolean }>(`
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SELECT pg_advisory_xact_lock(${MIGRATION_LOCK});
      SELECT current_setting('server_encoding') AS encoding,
        EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = '_prisma_migrations')
          AS "hasHistory"`);
  if (server?.encoding !== 'UTF8') {
    throw new VarveError(
      'STORE_INCOMPATIBLE',
      `The database's encoding is ${server?.encoding ?? ''}; Varve needs UTF8.`,
    );
  }
  if (!server.hasHistory) return [];
  const history = await migrationHistory(connection);
  const unknown = history.find(({ name }) => !MIGRATIONS.includes(name));
  if (unknown) throw newerStoreError(`it has the migration ${unknown.name}`);
  const failed = history.find(({ finished }) => !finished);
  if (failed) throw failedMigrationError(failed.name);
  return history.map(({ name }) => name);
}

/** Prisma's own tool keeps a row for each attempt. One that was rolled back counts as never made. */
export function migrationHistory(sql: Sql): Promise<{ name: string; finished: boolean }[]> {
  return sql.rows(`SELECT migration_name AS name, bool_or(finished_at IS NOT NULL) AS finished
    FROM _prisma_migrations WHERE rolled_back_at IS NULL GROUP BY 1 ORDER BY 1`);
}

function failedMigrationError(name: string): VarveError {
  return new VarveError(
    'STORE_INCOMPATIBLE',
    `The migration ${name} was begun by another tool and has not finished, so the store has been left untouched. ` +
      'If it failed, undo what it did, and have Varve apply it again by marking it as rolled back: ' +
      `UPDATE _prisma_migrations SET rolled_back_at = now() WHERE migration_name = '${name}'`,
  );
}

/** Brings the store up to the format, and records each migration as Prisma's own tool would. */
export async function applyMigrations(
  connection: Connection,
  applied: readonly string[],
  format = STORE_FORMAT,
): Promise<void> {
  if (applied.length === 0) await connection.script(HISTORY);
  for (const name of MIGRATIONS.slice(0, format).filter((migration) => !applied.includes(migration))) {
    const statements = readFileSync(`${FOLDER}/${name}/migration.sql`, 'utf8');
    await connection.script(statements);
    await connection.rows(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), sha256(statements), name],
    );
  }
}
