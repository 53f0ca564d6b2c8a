import type { NodeId, Statement } from '#model';
import type { Instant } from '#time';
import { askEach } from './database/sql.js';
import { statementAt } from './readings.js';
import type { Snapshot } from './snapshot.js';

/** When the runs of a job last made one statement. */
export interface Sighting {
  readonly statement: Statement;
  readonly lastAt: Instant;
  /** The longest time between two events that made it, or 0 where there was only one. */
  readonly longestPause: number;
}

/** Gives each source's sightings up to an instant: among its `latest` events, or among all where that is null. */
export async function sightingsOf(
  { session, commit }: Snapshot,
  sources: readonly NodeId[],
  asOf: Instant,
  latest: number | null,
): Promise<Sighting[][]> {
  type Question = { source: NodeId; at: Instant; commit: number; latest: number | null };
  const answers = await askEach<Question, Omit<Sighting, 'statement'> & { statement: number }>(
    session.sql,
    { source: 'uuid', at: 'bigint', commit: 'bigint', latest: 'integer' },
    sources.map((source) => ({ source, at: asOf, commit, latest })),
    `SELECT statement, max(at) AS "lastAt", coalesce(max(pause), 0) AS "longestPause" FROM (
       SELECT statement, at, at - lag(at) OVER (PARTITION BY statement ORDER BY at) AS pause FROM (
         SELECT ${statementAt('q.commit')} AS statement, e.at FROM events e
         WHERE e.source = q.source AND e.at <= q.at AND e.commit <= q.commit AND e.run_id IS NOT NULL
         ORDER BY e.at DESC LIMIT q.latest
       ) AS seen
     ) AS paused GROUP BY statement`,
  );
  const valueOf = await session.contents.load(answers.flat().map(({ statement }) => statement));
  return answers.map((rows) =>
    rows.map((row) => ({ ...row, statement: valueOf(row.statement) as Statement })),
  );
}
