import { groupBy } from '#model';
import type { Instant } from '#time';
import type { Sql } from '../database/sql.js';

/** Every table of a dump, each after those that it refers to. */
export const DUMPED = [
  ...['store', 'principals', 'api_keys', 'parties', 'commits', 'contents', 'events', 'claims', 'erasures'],
  ...['links', 'nodes', 'fields', 'mentions', 'spellings', 'runs', 'span_keys', 'subtrees'],
  ...['proposals', 'rejects', 'alert_targets', 'outbox', 'health_findings', 'quality_results'],
  ...['monitor_state', 'monitor_outages', 'watched_nodes', 'event_counts'],
  'first_settings',
  'readings',
  'derivations',
];

/** A session that was ended after the dump must not come back with it. */
export const LEFT_OUT = ['sessions'];

/** What a dump is of. */
export interface Outline {
  readonly takenAt: Instant;
  readonly commit: number;
  readonly digest: string | null;
  readonly events: number;
  readonly claims: number;
  /** All that the store has had, in order. */
  readonly migrations: readonly string[];
  /** The last id that each has given. Rows cannot tell: an erased reject is gone, and its id stays on record. */
  readonly sequences: Readonly<Record<string, number>>;
}

/** Some rows of a table, with each value in PostgreSQL's text form. Every table has a page, if only an empty one. */
export interface Page {
  readonly table: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly (string | null)[])[];
}

export interface Dump {
  readonly outline: Outline;
  readonly pages: AsyncIterable<Page>;
}

export interface Column {
  readonly name: string;
  readonly type: string;
  /** Its values have no fixed size. */
  readonly varies: boolean;
}

/** The tables that the database has, but for the list of migrations. */
export async function catalogOf(sql: Sql): Promise<Map<string, Column[]>> {
  const columns = await sql.rows<Column & { table: string }>(`
    SELECT relname AS table, attname AS name, format_type(atttypid, atttypmod) AS type, attlen < 0 AS varies
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND relname <> '_prisma_migrations'
      AND attnum > 0 AND NOT attisdropped
    ORDER BY relname, attnum`);
  return groupBy(columns, ({ table }) => table);
}

/** Null for one that has given no id yet. */
export function sequencesOf(sql: Sql): Promise<{ name: string; last: number | null }[]> {
  return sql.rows(
    'SELECT sequencename AS name, last_value AS last FROM pg_sequences WHERE schemaname = current_schema() ORDER BY 1',
  );
}

/** For work as long as a whole store takes, whatever limits the database sets for requests. */
export const IN_BULK = `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL enable_seqscan = on`;
