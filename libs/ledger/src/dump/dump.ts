import pg from 'pg';
import { mustGet, VarveError } from '#model';
import type { Connection, Database } from '../database/database.js';
import { EmbeddedDatabase } from '../database/embedded.js';
import { migrationHistory, MIGRATIONS } from '../database/migrations.js';
import { latestOf, type LatestRow, SELECT_LATEST } from '../head.js';
import {
  catalogOf,
  type Column,
  type Dump,
  DUMPED,
  IN_BULK,
  type Outline,
  type Page,
  sequencesOf,
} from './tables.js';

/** Larger rows are read one at a time, so that a page is small however large some events are. */
const SMALL_ROW_BYTES = 8192;
const ROWS_A_PAGE = 1000;

/** Text forms that any other PostgreSQL reads back exactly. */
const BEGIN = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${IN_BULK};
  SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = hex`;

interface Cursor {
  readonly name: string;
  readonly table: string;
  readonly columns: readonly string[];
  readonly step: number;
}

let cursorsMade = 0;

export async function withDump<T>(database: Database, work: (dump: Dump) => Promise<T>): Promise<T> {
  if (!(database instanceof EmbeddedDatabase)) {
    return database.withConnection(async (connection) => {
      const { outline, cursors } = await begin(connection, 'WITHOUT HOLD');
      const result = await work({ outline, pages: pagesOf(cursors, (fetch) => connection.texts(fetch)) });
      await connection.script('COMMIT');
      return result;
    });
  }

  // The one connection cannot wait for a reader. At COMMIT the database copies the rows of held cursors to
  // temporary files, and from then on each page borrows the connection like any request.
  const { outline, cursors } = await database.withConnection(async (connection) => {
    const begun = await begin(connection, 'WITH HOLD');
    await connection.script('COMMIT');
    return begun;
  });
  try {
    const pages = pagesOf(cursors, (fetch) =>
      database.withConnection((connection) => connection.texts(fetch)),
    );
    return await work({ outline, pages });
  } finally {
    await database.script(cursors.map(({ name }) => `CLOSE ${name}`).join(';'));
  }
}

async function begin(
  connection: Connection,
  holding: 'WITH HOLD' | 'WITHOUT HOLD',
): Promise<{ outline: Outline; cursors: Cursor[] }> {
  const { head, clock } = latestOf(await connection.script<LatestRow>(`${BEGIN}; ${SELECT_LATEST}`));
  const applied = await migrationHistory(connection);
  if (applied.length !== MIGRATIONS.length) {
    throw new VarveError(
      'STORE_INCOMPATIBLE',
      'A newer Varve has migrated the store since this server started. Ask a server of that version for the backup.',
    );
  }
  const catalog = await catalogOf(connection);
  const cursors = DUMPED.flatMap((table) => {
    const all = mustGet(catalog, table);
    const columns = all.map(({ name }) => name);
    const select = `SELECT ${columns.map(pg.escapeIdentifier).join()} FROM ${table} WHERE ${sizeOf(all)}`;
    return [
      { step: ROWS_A_PAGE, query: `${select} <= ${SMALL_ROW_BYTES}` },
      { step: 1, query: `${select} > ${SMALL_ROW_BYTES}` },
    ].map((part) => ({ ...part, table, columns, name: `dump_${++cursorsMade}` }));
  });
  await connection.script(
    cursors.map(({ name, query }) => `DECLARE ${name} NO SCROLL CURSOR ${holding} FOR ${query}`).join(';'),
  );
  // Sequences know no snapshot. Read after it, they are past every id in it.
  const sequences = (await sequencesOf(connection)).flatMap(({ name, last }) =>
    last === null ? [] : [[name, last] as const],
  );
  const outline = {
    ...{
      takenAt: clock,
      commit: head.number,
      digest: head.digest,
      events: head.lastEvent,
      claims: head.lastClaim,
    },
    ...{ migrations: MIGRATIONS, sequences: Object.fromEntries(sequences) },
  };
  return { outline, cursors };
}

/** Neither function has to fetch a value that is stored out of line. */
function sizeOf(columns: readonly Column[]): string {
  const sizes = columns
    .filter(({ varies }) => varies)
    .map(({ name, type }) => {
      const size = type === 'text' || type === 'bytea' ? 'octet_length' : 'pg_column_size';
      return `coalesce(${size}(${pg.escapeIdentifier(name)}), 0)`;
    });
  return ['0::bigint', ...sizes].join(' + ');
}

async function* pagesOf(
  cursors: readonly Cursor[],
  read: (fetch: string) => Promise<Page['rows']>,
): AsyncGenerator<Page> {
  for (const { name, table, columns, step } of cursors) {
    let rows;
    do {
      rows = await read(`FETCH ${step} FROM ${name}`);
      yield { table, columns, rows };
    } while (rows.length === step);
  }
}
