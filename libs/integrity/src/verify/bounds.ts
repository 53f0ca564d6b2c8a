import { FOREVER } from '#time';
import type { Inspection } from './stage.js';

const GUARDED = [
  ...[
    'api_keys',
    'claims',
    'commits',
    'contents',
    'erasures',
    'events',
    'fields',
    'first_settings',
    'links',
    'mentions',
    'nodes',
  ],
  ...['parties', 'principals', 'proposals', 'span_keys', 'spellings', 'store', 'subtrees'],
];

/** Finds the rows that lie outside the ledger, which no page would reach. Only sound at the latest commit. */
export async function checkBounds({ sql, latest, fault }: Inspection): Promise<void> {
  const { number, lastEvent, lastClaim } = latest;
  for (const [place, table, column, last] of [
    [`'commit ' || number`, 'commits', 'number', number],
    [`'event ' || id`, 'events', 'id', lastEvent],
    [`'span key of event ' || event`, 'span_keys', 'event', lastEvent],
    [`'claim ' || id`, 'claims', 'id', lastClaim],
    [`'value ' || id`, 'contents', 'id', FOREVER],
    [`'node ' || id`, 'nodes', 'first_commit', number],
    [`'field ' || id`, 'fields', 'first_commit', number],
    [`'spelling ' || spelling || ' of node ' || node`, 'spellings', 'first_commit', number],
    [`'erasure of ' || lower(kind::text) || ' ' || target`, 'erasures', 'commit', number],
    [`'subtree up to commit ' || last_commit`, 'subtrees', 'last_commit', number],
  ] as const) {
    const beyond = (condition: string): string =>
      `(SELECT ${place} AS place FROM ${table} WHERE ${column} ${condition} LIMIT 10)`;
    const rows = await sql.rows<{ place: string }>(`${beyond('< 1')} UNION ALL ${beyond('> $1')}`, [last]);
    for (const row of rows) fault(row.place, `No commit accounts for it; the last is ${number}.`);
  }

  const unguarded = await sql.rows<{ name: string }>(
    `SELECT name FROM unnest($1::text[]) AS name WHERE 2 > (
       SELECT count(*) FROM pg_trigger
       WHERE tgrelid = name::regclass AND tgname IN ('guard_updates', 'guard_deletes') AND tgenabled IN ('O', 'A'))`,
    [GUARDED],
  );
  for (const { name } of unguarded) fault(`table ${name}`, 'A trigger that guards it is disabled or gone.');
}
