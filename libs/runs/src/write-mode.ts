import type { Name } from '#model';
import type { SentFacets } from '#openlineage';
import { entriesOf, textOf } from './sent.js';
import { subsetOf } from './subset.js';

/** What a write does to the data that was there. */
export type WriteMode = 'REPLACE' | 'APPEND' | 'CHANGE' | 'UNSTATED';

export interface Writer {
  /** Its job facets. */
  readonly job: SentFacets;
  /** Its run facets. */
  readonly run: SentFacets;
  /** See `readsWarily`. */
  readonly wary: boolean;
  readonly continuous: boolean;
  readonly outputs: number;
}

const BY_LIFECYCLE = new Map<string, WriteMode>([
  ['CREATE', 'REPLACE'],
  ['OVERWRITE', 'REPLACE'],
  ['TRUNCATE', 'REPLACE'],
  ['DROP', 'REPLACE'],
  ['RENAME', 'REPLACE'],
  ['ALTER', 'CHANGE'],
]);

const BY_SQL: readonly (readonly [RegExp, WriteMode])[] = [
  [/^(merge|update|delete|replace|upsert)\s/i, 'CHANGE'],
  [/^insert\s[^]*\bon\s+(conflict|duplicate)\b/i, 'CHANGE'],
  [/^insert\s+overwrite\s[^]*\bpartition\s*\(/i, 'CHANGE'],
  [/^(insert\s+overwrite|create\s+or\s+replace\s+table|truncate)\s/i, 'REPLACE'],
  [/^insert\s+into\s/i, 'APPEND'],
];

/** Spark reaches these by JDBC, where an overwrite always empties the whole table. */
const JDBC_STORE =
  /^(jdbc:)?(postgres(ql)?|mysql|mariadb|sqlserver|mssql|oracle|db2|derby|h2|sqlite|teradata)(:|$)/i;
const NEW_TABLE = /^create\s+(or\s+replace\s+)?table\s+(?!\s|if\s)/i;

/** `facets` are the output's dataset and output facets together. */
export function writeModeOf(dataset: Name, facets: SentFacets, writer: Writer): WriteMode {
  const operation = textOf(entriesOf(facets.icebergCommitReport).operation)?.toLowerCase();
  // Iceberg's `replace` compacts files and keeps every row.
  if (operation === 'append' || operation === 'replace') return 'APPEND';
  const statement = loneStatementOf(writer);
  const bySql = BY_SQL.find(([pattern]) => pattern.test(statement))?.[1];
  // Spark calls a MERGE, or the overwriting of one partition, an OVERWRITE too.
  if (bySql === 'CHANGE') return bySql;
  const lifecycle = textOf(entriesOf(facets.lifecycleStateChange).lifecycleStateChange)?.toUpperCase();
  const stated = BY_LIFECYCLE.get(lifecycle ?? '') ?? bySql;
  if (writer.wary && stated === 'REPLACE') {
    if (bySql === 'APPEND' && lifecycle === 'CREATE') return bySql;
    if (isBySpark(writer) && !NEW_TABLE.test(statement)) {
      // Spark says CREATE of every save to a data source that is no overwrite, an append included.
      if (lifecycle === 'CREATE') return 'CHANGE';
      const isOverwrite = lifecycle === 'OVERWRITE' || /^insert\s/i.test(statement);
      const hasExtent =
        JDBC_STORE.test(dataset.namespace) || subsetOf({ facets, name: dataset.name, sentAs: [] }) !== null;
      // It sends the same for a whole table as for the few partitions that it had rows for.
      if (isOverwrite && !hasExtent) return 'UNSTATED';
    }
  }
  if (stated) return stated;
  // Spark marks its overwrites, and a stream has no moment at which it starts afresh.
  return operation !== undefined || isBySpark(writer) || writer.continuous ? 'CHANGE' : 'UNSTATED';
}

function isBySpark({ job, run, wary }: Writer): boolean {
  const names = [entriesOf(job.jobType).integration, wary && entriesOf(run.processing_engine).name];
  return names.some((name) => textOf(name)?.toUpperCase() === 'SPARK');
}

/** Only a single statement into one output tells: a script may empty the table before it inserts. */
function loneStatementOf({ job, outputs }: Writer): string {
  const statement = textOf(entriesOf(job.sql).query)?.trim().replace(/;$/, '') ?? '';
  return outputs === 1 && !statement.includes(';') ? statement : '';
}
