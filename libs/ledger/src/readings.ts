// An event's row and digest keep the statement that it came in with. Where later rules read its body otherwise, a
// commit adds a reading, so that answers pinned to earlier commits still see the earlier statement.
import { type Statement, uniqueBy } from '#model';
import type { Session } from './contents.js';
import { insertRows } from './database/sql.js';
import { registerMentions } from './event-writer.js';

export interface Reading {
  readonly event: number;
  readonly statement: Statement;
}

/** Gives the SQL for the id of the statement that the event `e` makes, as a commit knows it. */
export const statementAt = (commit: string): string =>
  `coalesce((SELECT statement FROM readings WHERE event = e.id AND commit <= ${commit}
             ORDER BY commit DESC LIMIT 1), e.statement)`;

/** Stores the readings, and gives each as the line that its commit's digest covers. */
export async function writeReadings(
  { sql, contents }: Session,
  commit: number,
  readings: readonly Reading[],
): Promise<string[]> {
  const stored = await contents.store(readings.map(({ statement }) => statement));
  const statements = uniqueBy(
    readings.map(({ statement }) => stored(statement)),
    ({ id }) => id,
  );
  await registerMentions(
    sql,
    statements.filter((content) => contents.isNew(content)),
  );
  await insertRows(
    sql,
    'readings',
    { event: 'bigint', commit: 'bigint', statement: 'bigint' },
    readings.map(({ event, statement }) => ({ event, commit, statement: stored(statement).id })),
  );
  return readings.map(({ event, statement }) => `${event} ${stored(statement).digest}`);
}
