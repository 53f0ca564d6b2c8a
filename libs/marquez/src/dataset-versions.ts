// As in Marquez, each run that writes a dataset makes a version of it. None is stored: they are read from the runs.
import { flowOfStatements } from '#consolidation';
import { askEach } from '#ledger';
import type { GraphNode } from '#lineage';
import {
  asUuid,
  byText,
  fingerprint,
  groupBy,
  idOf,
  isJob,
  memoize,
  type NodeId,
  outputsOf,
  type Statement,
  uniqueBy,
} from '#model';
import { BEGINNING, type Instant } from '#time';
import { mentionsOf } from './activity.js';
import { gathered, mapAll, notFound, oncePerNode, type Page, pageOf } from './answers.js';
import { hasRunId, RUN_COLUMNS, type RunRow, WROTE_AT } from './run-table.js';

/** Null stands for the dataset as it was before any known run wrote it. */
export type Write = RunRow | null;

/** `statements` is an array literal of those that name the dataset as written, as the run table has them. */
interface Writer {
  readonly job: NodeId;
  readonly source: NodeId;
  readonly statements: string;
}

const WRITER = { job: 'uuid', source: 'uuid', statements: 'text' };
const WRITES = `EXISTS (
  SELECT FROM generate_series(3, cardinality(r.trace), 3) AS place WHERE r.trace[place] = ANY(q.statements::bigint[]))`;

const idOfStatement = gathered<Statement, number | undefined>(async ({ snapshot }, statements) => {
  const stored = await snapshot.session.contents.find(statements.map(fingerprint));
  return statements.map((statement) => stored.get(fingerprint(statement))?.id);
});

const writtenBy = memoize((statement: Statement) => outputsOf(flowOfStatements([statement])));

const writersOf = oncePerNode(async (dataset): Promise<Writer[]> => {
  const { view, ids } = dataset;
  const writing = (await mentionsOf(dataset)).mentions
    .map(({ id, statement }) => ({
      id,
      statement,
      source: statement.subject,
      said: view.rules.respell(statement),
    }))
    .filter(({ source, said }) => isJob(source) && ids.some((id) => writtenBy(said).has(id)));
  const writers = await mapAll(
    groupBy(writing, ({ said }) => said.subject),
    async ([job, own]) => {
      const known = await mapAll(own, async ({ id, statement, said }) =>
        said === statement ? id : idOfStatement(view, said),
      );
      const statements = `{${known.filter((id) => id !== undefined).join()}}`;
      return uniqueBy(own, ({ source }) => source).map(({ source }) => ({ job, source, statements }));
    },
  );
  return writers.flat();
});

// A batch run is found by its COMPLETE, so that the order is that of finishing, whichever began first.
// `IS TRUE` keeps the planner from the indexes that would read a job's whole history.
const writesBy = gathered<Writer & { until: Instant; size: number }, RunRow[]>(({ snapshot }, questions) =>
  askEach(
    snapshot.session.sql,
    { ...WRITER, until: 'bigint', size: 'integer' },
    questions,
    `(SELECT r.* FROM events e, LATERAL (
        SELECT ${RUN_COLUMNS} FROM runs r WHERE ${hasRunId('e.run_id')} AND r.counts_from = e.at
          AND (r.job = q.job) IS TRUE AND ${WRITES} LIMIT 1) AS r
      WHERE e.source = q.source AND e.at <= q.until AND (e.type = 'COMPLETE') IS TRUE AND NOT EXISTS (
        SELECT FROM events twin WHERE twin.source = e.source AND twin.at = e.at AND twin.id < e.id
          AND twin.type = e.type AND twin.run_id = e.run_id OFFSET 0)
      ORDER BY e.at DESC FETCH FIRST (q.size) ROWS WITH TIES)
     UNION ALL (SELECT ${RUN_COLUMNS} FROM runs r WHERE r.job = q.job AND r.continuous AND r.began_at + 0 <= q.until AND ${WRITES}
      ORDER BY r.began_at + 0 DESC FETCH FIRST (q.size) ROWS WITH TIES)`,
  ),
);

const keyOf = memoize(({ job, runId, beganAt }: RunRow): string => idOf(job, runId, beganAt));

/** The last to take effect first: at least `size` of them, and all that tie with the last of those. */
async function writesUntil(dataset: GraphNode, until: Instant, size: number): Promise<RunRow[]> {
  const found = await mapAll(await writersOf(dataset), (writer) =>
    writesBy(dataset.view, { ...writer, until, size }),
  );
  return uniqueBy(found.flat(), keyOf).sort(
    (a, b) => (b.wroteAt ?? 0) - (a.wroteAt ?? 0) || byText(a.runId, b.runId) || byText(a.job, b.job),
  );
}

const latestWritesOf = oncePerNode((dataset) => writesUntil(dataset, dataset.view.asOf, 1));

export async function currentWriteOf(dataset: GraphNode): Promise<Write> {
  return (await latestWritesOf(dataset))[0] ?? null;
}

/** What the run found when it began. It does not read what it writes itself. */
export async function writeReadBy(reader: RunRow, dataset: GraphNode): Promise<Write> {
  const isOther = (write: RunRow): boolean => keyOf(write) !== keyOf(reader);
  if (reader.beganAt <= dataset.view.asOf) {
    // A job's latest run has mostly read the current version, which all its readers share.
    const current = await currentWriteOf(dataset);
    if (!current || ((current.wroteAt ?? BEGINNING) <= reader.beganAt && isOther(current))) return current;
  }
  return (await writesUntil(dataset, reader.beganAt, 2)).find(isOther) ?? null;
}

/** A stream goes on writing up to its last event. */
export async function lastModifiedAt(dataset: GraphNode): Promise<Instant | null> {
  const { asOf } = dataset.view;
  const times = (await latestWritesOf(dataset)).map((write) =>
    write.continuous ? Math.min(write.lastEventAt, asOf) : (write.wroteAt ?? BEGINNING),
  );
  return times.length === 0 ? null : times.reduce((a, b) => Math.max(a, b));
}

export async function writesOf(dataset: GraphNode, page: Page): Promise<{ writes: Write[]; count: number }> {
  const { snapshot, asOf } = dataset.view;
  const counts = await askEach<Writer & { asOf: Instant }, { count: number }>(
    snapshot.session.sql,
    { ...WRITER, asOf: 'bigint' },
    uniqueBy(await writersOf(dataset), ({ job }) => job).map((writer) => ({ ...writer, asOf })),
    `SELECT count(*) FROM runs r WHERE r.job = q.job AND ${WROTE_AT} <= q."asOf" AND ${WRITES}`,
  );
  const count = counts.flat().reduce((sum, row) => sum + row.count, 0);
  if (count === 0) return { writes: pageOf([null], page), count: 1 };
  return { writes: pageOf(await writesUntil(dataset, asOf, page.offset + page.limit), page), count };
}

/** A UUID that begins with the time of the write, by which it is found again. */
export function versionOf(dataset: GraphNode, write: Write): string {
  const time = (BigInt(write?.wroteAt ?? BEGINNING) - BigInt(BEGINNING)).toString(16).padStart(14, '0');
  const hash = idOf(dataset.id, write && keyOf(write)).replaceAll('-', '');
  return asUuid(`${time.slice(0, 12)}8${time.slice(12)}${hash.slice(0, 1)}8${hash.slice(1)}`);
}

export async function writeWithVersion(dataset: GraphNode, version: string): Promise<Write> {
  const [, high, middle, low] = /^([0-9a-f]{8})-([0-9a-f]{4})-8([0-9a-f]{2})/.exec(version) ?? [];
  const at = Number(BigInt(`0x0${[high, middle, low].join('')}`) + BigInt(BEGINNING));
  const writes = await writesUntil(dataset, Math.min(at, dataset.view.asOf), 1);
  const found = [null, ...writes].find((write) => versionOf(dataset, write) === version);
  if (found === undefined) throw notFound('Dataset version', version);
  return found;
}
