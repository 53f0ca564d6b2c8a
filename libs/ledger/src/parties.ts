import { randomUUID } from 'node:crypto';
import { insertRows, type Sql } from './database/sql.js';

/** The surrogate ids of parties by handle. A handle that has none gets a fresh one, stored only by `saveParties`. */
export async function surrogatesOf(sql: Sql, handles: readonly string[]): Promise<Map<string, string>> {
  const rows = await sql.rows<{ id: string; handle: string }>(
    'SELECT id, handle FROM parties WHERE handle = ANY($1::text[])',
    [handles],
  );
  const stored = new Map(rows.map(({ id, handle }) => [handle, id]));
  return new Map(handles.map((handle) => [handle, stored.get(handle) ?? randomUUID()]));
}

export async function saveParties(sql: Sql, surrogates: ReadonlyMap<string, string>): Promise<void> {
  const rows = [...surrogates].map(([handle, id]) => ({ id, handle }));
  await insertRows(sql, 'parties', { id: 'uuid', handle: 'text' }, rows, 'ON CONFLICT DO NOTHING');
}
