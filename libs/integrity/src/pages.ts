import type { Sql } from '#ledger';

/** A page of rows ends with the one that takes it past this. */
export const PAGE_BYTES = 8 * 2 ** 20;

export const FIRST_UUID = '00000000-0000-0000-0000-000000000000';

/** SQL: a window that gives the bytes in the rows before each. */
export const bytesBefore = (column: string): string =>
  `coalesce(sum(octet_length(${column})) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)`;

/** All rows of a query that gives a page of those whose id comes after `$1`, in order. */
export async function* pagesById<Row extends { readonly id: number | string }>(
  sql: Sql,
  query: string,
  after: number | string = 0,
): AsyncGenerator<Row> {
  for (let last: number | string | undefined = after; last !== undefined;) {
    const rows: Row[] = await sql.rows<Row>(query, [last]);
    yield* rows;
    last = rows.at(-1)?.id;
  }
}
