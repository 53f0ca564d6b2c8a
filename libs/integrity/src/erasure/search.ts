import { fromColumn, isMarker, type PackedBody, type Sql, textReader, WITH_BASE_BODY } from '#ledger';
import { describeName, type NodeId, splitErasable, type Statement } from '#model';
import { bytesBefore, FIRST_UUID, PAGE_BYTES, pagesById } from '../pages.js';
import type { Matcher } from './matcher.js';
import type { Target } from './request.js';

export interface FoundValue {
  readonly id: number;
  /** Those of its texts that are sought. */
  readonly texts: readonly string[];
  /** What is sought stands in a part of it that cannot be erased. */
  readonly keepsSome: boolean;
  /** Of a statement. */
  readonly source: NodeId | null;
}

export interface FoundText {
  readonly id: number;
  readonly text: string;
}

export interface FoundEvent {
  readonly id: number;
  readonly isBase: boolean;
}

/** Among the stored values after one. `last` is the last that was read. */
export async function findValues(
  sql: Sql,
  matcher: Matcher,
  after = 0,
): Promise<{ values: FoundValue[]; last: number }> {
  const values: FoundValue[] = [];
  let last = after;
  for await (const { id, body } of pagesById<{ id: number; body: string }>(
    sql,
    sized('id, body', 'contents', 'body'),
    after,
  )) {
    last = id;
    const value = JSON.parse(body) as Partial<Statement>;
    const split = splitErasable(value);
    const texts = split.texts
      .filter((found) => !isMarker(found.text) && matcher.inValue(found))
      .map(({ text }) => text);
    const source = value.facts ? (value.subject ?? null) : null;
    // The names in a statement are reported as those of nodes.
    const keepsSome =
      source === null && matcher.searches && stringsIn(split.structure).some((text) => matcher.inText(text));
    if (texts.length > 0 || keepsSome) values.push({ id, texts, keepsSome, source });
  }
  return { values, last };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Those that were named, those whose statement holds a text, and those whose body does. */
export async function findEvents(
  sql: Sql,
  target: Target,
  values: readonly FoundValue[],
  lastEvent: number,
): Promise<FoundEvent[]> {
  const { matcher, events } = target;
  const statements = new Set(values.filter(({ source }) => source !== null).map(({ id }) => id));
  const standing = 'events WHERE body IS NOT NULL';
  if (!matcher.searches && statements.size === 0)
    return sql.rows(`SELECT id, base IS NULL AS "isBase" FROM ${standing} AND id = ANY($1::bigint[])`, [
      events,
    ]);

  const named = new Set(events);
  const found: FoundEvent[] = [];
  const query = sized(`id, statement, ${WITH_BASE_BODY}`, 'events', 'body');
  let textOf = textReader();
  for await (const row of pagesById<
    Omit<PackedBody, 'body'> & { id: number; statement: number; body: Buffer | null }
  >(sql, query)) {
    if (row.id > lastEvent) break;
    if (row.id % 1000 === 0) textOf = textReader();
    const { body } = row;
    if (body === null) continue;
    if (
      named.has(row.id) ||
      statements.has(row.statement) ||
      (matcher.searches && matcher.inDocument(textOf({ ...row, body }).toString()))
    )
      found.push({ id: row.id, isBase: row.base === null });
  }
  return found;
}

export async function findReasons(sql: Sql, { matcher, commits }: Target): Promise<FoundText[]> {
  const reasons = 'SELECT number AS id, reason AS text FROM commits WHERE reason IS NOT NULL';
  const named = await sql.rows<FoundText>(`${reasons} AND number = ANY($1::bigint[])`, [commits]);
  const held = await filter(
    pagesById<FoundText>(sql, `${reasons} AND kind <> 'INTAKE' AND number > $1 ORDER BY number LIMIT 1000`),
    ({ id, text }) => !commits.includes(id) && matcher.inText(fromColumn(text)),
  );
  return [...named, ...held].map(({ id, text }) => ({ id, text: fromColumn(text) }));
}

/** A merged proposal has the reason of its commit. */
export async function findProposals(sql: Sql, { matcher, commits }: Target): Promise<FoundText[]> {
  return filter(
    pagesById<FoundText & { merged: number | null; decision: string | null; content: string | null }>(
      sql,
      sized(
        `id, coalesce(reason, '') AS text, merged_commit AS merged, decision, content`,
        'proposals',
        'content',
      ),
    ),
    ({ text, merged, decision, content }) =>
      content !== null &&
      (commits.includes(merged ?? 0) ||
        matcher.inText(fromColumn(`${text}\0${decision ?? ''}`)) ||
        matcher.inDocument(content)),
  );
}

export function findRejects(sql: Sql, { matcher }: Target): Promise<FoundText[]> {
  return filter(
    pagesById<FoundText & { body: string | null }>(sql, sized('id, reason AS text, body', 'rejects', 'body')),
    ({ text, body }) => matcher.inDocument(fromColumn(text)) || matcher.inDocument(fromColumn(body ?? '')),
  );
}

/** The nodes, and the principals that were not named, whose names hold what is sought. */
export async function findNames(
  sql: Sql,
  { matcher, principal }: Target,
): Promise<{ place: string; text: string }[]> {
  if (!matcher.searches) return [];
  const found: { place: string; text: string }[] = [];
  const nodes = 'SELECT id, namespace, name FROM nodes WHERE id > $1 ORDER BY id LIMIT 2000';
  for await (const node of pagesById<Record<'id' | 'namespace' | 'name', string>>(sql, nodes, FIRST_UUID)) {
    const text = fromColumn(describeName(node));
    if (matcher.inText(text)) found.push({ place: `node ${node.id}`, text });
  }
  const principals = await filter(
    pagesById<FoundText>(
      sql,
      'SELECT id, name AS text FROM principals WHERE id > $1 AND name IS NOT NULL ORDER BY id LIMIT 2000',
    ),
    ({ id, text }) => id !== principal?.id && matcher.inDocument(JSON.stringify(fromColumn(text))),
  );
  return [...found, ...principals.map(({ id, text }) => ({ place: `principal ${id}`, text }))];
}

function sized(columns: string, table: string, bulk: string): string {
  return `SELECT ${columns} FROM (SELECT *, ${bytesBefore(bulk)} AS before FROM ${table} WHERE id > $1 ORDER BY id LIMIT 500) AS e
          WHERE before < ${PAGE_BYTES} ORDER BY id`;
}

async function filter<Row extends FoundText>(
  rows: AsyncIterable<Row>,
  holds: (row: Row) => boolean,
): Promise<FoundText[]> {
  const found: FoundText[] = [];
  for await (const row of rows) if (holds(row)) found.push({ id: row.id, text: row.text });
  return found;
}
