import type { Sql } from '#ledger';
import { unique } from '#model';
import { bytesBefore, PAGE_BYTES } from '../pages.js';

/** Null where the text is no JSON object. */
export function parseValue(body: string): object | null {
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === 'object' ? value : null;
  } catch {
    return null;
  }
}

/** Those of the stored values that can be read, a few megabytes at a time. */
export async function* valuesOf(sql: Sql, ids: Iterable<number>): AsyncGenerator<[number, object]> {
  for (let left = unique(ids); left.length > 0;) {
    const rows = await sql.rows<{ id: number; body: string }>(
      `SELECT id, body FROM (SELECT id, body, ${bytesBefore('body')} AS before FROM contents WHERE id = ANY($1::bigint[])) AS c
       WHERE before < ${PAGE_BYTES} ORDER BY id`,
      [left],
    );
    const last = rows.at(-1)?.id ?? Infinity;
    left = left.filter((id) => id > last);
    for (const { id, body } of rows) {
      const value = parseValue(body);
      if (value) yield [id, value];
    }
  }
}
