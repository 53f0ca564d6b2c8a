import pg from 'pg';
import { DataFolder } from '#folder';
import { codeOf, messageOf, VarveError } from '#model';
import { ContentCache, Contents } from '../contents.js';
import { binaryArray } from '../database/binary-array.js';
import type { Connection, Database } from '../database/database.js';
import { EmbeddedDatabase } from '../database/embedded.js';
import { applyMigrations, beginMigrating, STORE_FORMAT } from '../database/migrations.js';
import { openDatabase, type StoreLocation } from '../database/open.js';
import { explainDenial } from '../database/rights.js';
import { Draft } from '../draft.js';
import { latestOf, type LatestRow, SELECT_LATEST } from '../head.js';
import { RulesCache } from '../snapshot.js';
import {
  catalogOf,
  type Column,
  type Dump,
  IN_BULK,
  LEFT_OUT,
  type Outline,
  type Page,
  sequencesOf,
} from './tables.js';

/** Nothing else recycles the embedded database's log. */
const PAGES_A_CHECKPOINT = 100;
/** As in a store that grew by itself, a smaller table is planned for with no statistics. */
const ROWS_TO_ANALYZE = 1000;

/** This may make one commit, without which the rows never become visible. */
export type AfterLoading = (draft: Draft) => Promise<void>;

/**
 * Makes the tables as they were in the dump's format, then fills and migrates them in one transaction. Both cannot be
 * one, since PostgreSQL 15 lets no transaction use a value that it added to an enum. So a failure can leave tables
 * with no rows, which the next attempt takes.
 */
export async function loadDump(
  location: StoreLocation,
  dump: Dump,
  afterLoading?: AfterLoading,
): Promise<void> {
  const format = dump.outline.migrations.length;
  // Opening it would mark it with this version's format.
  if (!location.databaseUrl && (new DataFolder(location.dataDir).format() ?? STORE_FORMAT) !== STORE_FORMAT)
    throw notEmpty(location, 'it holds a store of another version');
  const database = await openDatabase(location);
  try {
    const counts = await database.withConnection(async (connection) => {
      await applyMigrations(connection, await beginIfEmpty(connection, location, format), format);
      await connection.script('COMMIT');
      const applied = await beginIfEmpty(connection, location, format);
      const filled = await fill(database, connection, dump);
      await applyMigrations(connection, applied);
      if (afterLoading) await writeOn(connection, afterLoading);
      await connection.script('COMMIT');
      return filled;
    });
    for (const table of (await catalogOf(database)).keys())
      if ((counts.get(table) ?? 0) >= ROWS_TO_ANALYZE) await database.script(`VACUUM ANALYZE ${table}`);
  } catch (error) {
    throw explainDenial(error, "A restore makes tables, so it needs the owner's role in DATABASE_URL.");
  } finally {
    await database.close();
  }
}

/** No writer can be at work on a store whose rows are not yet committed, so this takes no lock. */
async function writeOn(connection: Connection, work: AfterLoading): Promise<void> {
  const { head, clock, databaseStart } = latestOf(await connection.script<LatestRow>(SELECT_LATEST));
  const session = { sql: connection, contents: new Contents(connection, new ContentCache()) };
  const draft = new Draft(session, head, Math.max(clock, head.at) + 1, new RulesCache(), databaseStart);
  await work(draft);
  draft.outcome();
}

function notEmpty({ dataDir, databaseUrl }: StoreLocation, reason: string): VarveError {
  const [place, remedy] = databaseUrl
    ? ['The database', 'Create a new database, and restore before any server starts on it.']
    : [`The store in ${dataDir}`, 'Give a new folder with --data.'];
  return new VarveError('CONFLICT', `${place} is not empty: ${reason}. ${remedy}`);
}

const misfit = (reason: string): VarveError =>
  new VarveError('BAD_USER_INPUT', `The backup does not fit the format that it names: ${reason}.`);

/** A store with no commit is not empty either once it has principals: a running server would keep their ids. */
async function beginIfEmpty(
  connection: Connection,
  location: StoreLocation,
  format: number,
): Promise<string[]> {
  const applied = await beginMigrating(connection);
  const tables = [...(await catalogOf(connection)).keys()];
  if (applied.length === 0) {
    if (tables[0] !== undefined) throw notEmpty(location, `it has a table ${tables[0]}`);
    return applied;
  }
  const [head] = await connection.script<{ number: number }>(
    'SELECT number FROM commits ORDER BY 1 DESC LIMIT 1',
  );
  if (head) throw notEmpty(location, `it is at commit ${head.number}`);
  await connection.script(`${IN_BULK}; LOCK principals IN EXCLUSIVE MODE`);
  for (const table of tables.filter((name) => name !== 'store')) {
    if ((await connection.script(`SELECT FROM ${pg.escapeIdentifier(table)} LIMIT 1`)).length > 0)
      throw notEmpty(location, `it has been used, and its table ${table} has rows`);
  }
  if (applied.length > format)
    throw notEmpty(location, 'it has the tables of a later format than the backup');
  return applied;
}

/** Gives the number of rows in each table. */
async function fill(
  database: Database,
  connection: Connection,
  { outline, pages }: Dump,
): Promise<Map<string, number>> {
  const catalog = await catalogOf(connection);
  const triggers = (state: string): string =>
    [...catalog.keys()]
      .map((table) => `ALTER TABLE ${pg.escapeIdentifier(table)} ${state} TRIGGER USER`)
      .join(';');
  await connection.script(`${triggers('DISABLE')}; DELETE FROM store`);
  const counts = new Map<string, number>();
  let written = 0;
  for await (const page of pages) {
    await insert(connection, page, catalog.get(page.table));
    counts.set(page.table, (counts.get(page.table) ?? 0) + page.rows.length);
    if (database instanceof EmbeddedDatabase && ++written % PAGES_A_CHECKPOINT === 0)
      await connection.script('CHECKPOINT');
  }
  const missing = [...catalog.keys()].find((table) => !counts.has(table) && !LEFT_OUT.includes(table));
  if (missing !== undefined) throw misfit(`it lacks the table ${missing}`);
  await connection.script(triggers('ENABLE'));
  await setSequences(connection, outline);
  return counts;
}

/** Only names from the catalog reach the statement, and a value only as a parameter. */
async function insert(
  connection: Connection,
  { table, columns, rows }: Page,
  known?: readonly Column[],
): Promise<void> {
  if (!known) throw misfit(`there is no table ${table}`);
  if (known.length !== columns.length || known.some(({ name }) => !columns.includes(name)))
    throw misfit(`the columns of ${table} are ${known.map(({ name }) => name).join(', ')}`);
  if (rows.length === 0) return;
  const parameters = known.map(({ name }) => {
    const index = columns.indexOf(name);
    return binaryArray(
      'text',
      rows.map((row) => row[index]),
    );
  });
  const values = known.map(({ type }, index) => `unnest($${index + 1}::text[])::${type}`);
  try {
    await connection.rows(`INSERT INTO ${table} SELECT ${values.join()}`, parameters);
  } catch (error) {
    // SQLSTATE classes: a wrong value, and a broken constraint.
    throw /^2[23]/.test(codeOf(error) ?? '') ? misfit(`in the table ${table}, ${messageOf(error)}`) : error;
  }
}

async function setSequences(connection: Connection, { sequences }: Outline): Promise<void> {
  for (const { name } of await sequencesOf(connection)) {
    const last = sequences[name];
    await connection.rows('SELECT setval($1, $2, $3)', [name, last ?? 1, last !== undefined]);
  }
}
