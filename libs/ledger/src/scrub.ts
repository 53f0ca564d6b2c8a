// An update or a delete leaves the old bytes in a table's files, in the planner's statistics and in the write-ahead
// log. The embedded store has no administrator to clear those, so Varve does.
import type { Database } from './database/database.js';

/** The tables in which an erasure changes rows. */
export const ERASABLE_TABLES: readonly string[] = [
  'events',
  'contents',
  'commits',
  'nodes',
  'principals',
  'parties',
  'proposals',
  'rejects',
  'span_keys',
  'event_counts',
  'health_findings',
];

export async function scrub(database: Database): Promise<void> {
  for (const table of ERASABLE_TABLES) {
    // ANALYZE keeps the old statistics of a table that is now empty.
    await database.script(`DELETE FROM pg_statistic WHERE starelid = '${table}'::regclass`);
    await database.script(`VACUUM FULL ANALYZE ${table}`);
  }
  await database.script('VACUUM FULL pg_statistic');

  // A checkpoint keeps the log's old files for reuse, as they are. Switching out of a file fills the rest of it with
  // zeros, so one switch for each file overwrites them all.
  const switchFile = (): Promise<unknown> =>
    database.script(`SELECT pg_logical_emit_message(false, 'varve', ''); SELECT pg_switch_wal()`);
  await switchFile();
  await database.script('CHECKPOINT');
  const files = await database.rows('SELECT FROM pg_ls_waldir()');
  for (let left = files.length; left > 0; left--) await switchFile();
  await database.script('CHECKPOINT');
}
