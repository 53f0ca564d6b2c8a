import { askEach, statementAt } from '#ledger';
import type { GraphNode } from '#lineage';
import { greatest, groupBy, type NodeId, type Statement } from '#model';
import { spellingsOf } from '#runs';
import { DAY, type Instant, MINUTE } from '#time';

/** Of one writer: the events that name the dataset, and how long after one its run may end. */
const SEARCHED = { events: 1000, run: 7 * DAY };

const KNOWN = (e: string): string =>
  `events ${e} WHERE ${e}.source = q.source AND ${e}.commit <= q.commit AND ${e}.at <= q.at`;
const NAMING = `SELECT at, run_id FROM ${KNOWN('e')} AND ${statementAt('q.commit')} = ANY(q.statements::bigint[])
  AND e.run_id IS NOT NULL ORDER BY e.at DESC`;

// A run may name its outputs at its start alone, and Spark can send both a COMPLETE and a FAIL.
const BATCH = `SELECT ended.at FROM (${NAMING} LIMIT ${SEARCHED.events}) AS named, LATERAL (
    SELECT at, ${statementAt('q.commit')} AS statement FROM ${KNOWN('e')} AND e.at BETWEEN named.at - ${MINUTE} AND named.at + ${SEARCHED.run}
      AND e.run_id = named.run_id AND e.type IN ('COMPLETE', 'FAIL', 'ABORT') ORDER BY e.at LIMIT 1
  ) AS ended WHERE ended.statement <> ALL(q.idle::bigint[]) AND NOT EXISTS (
    SELECT FROM ${KNOWN('f')} AND f.at BETWEEN ended.at AND ended.at + ${MINUTE}
      AND f.run_id = named.run_id AND f.type IN ('FAIL', 'ABORT') OFFSET 0
  ) LIMIT 1`;

// A stream that sends no heartbeats is writing for as long as it has not ended.
const STREAM = `SELECT CASE WHEN latest.type = 'START' THEN q.at ELSE latest.at END AS at
  FROM (${NAMING} LIMIT 1) AS named, LATERAL (
    SELECT at, type FROM ${KNOWN('e')} AND e.at >= named.at AND e.run_id = named.run_id
    ORDER BY e.at DESC, e.type DESC LIMIT 1
  ) AS latest`;

/** When a run that wrote the dataset, under any of its names, last succeeded. To empty or alter it is no write. */
export async function lastWriteOf(dataset: GraphNode): Promise<Instant | null> {
  const { snapshot, asOf } = dataset.view;
  const names = await spellingsOf(dataset);
  const writes = ({ outputs, exact }: Statement): boolean =>
    [...outputs, ...(exact?.links.flatMap(({ to }) => to) ?? [])].some((id) => names.includes(id));
  const isIdle = ({ outputs, unfilled }: Statement): boolean =>
    unfilled !== undefined && outputs.every((id) => !names.includes(id) || unfilled.includes(id));
  const naming = (await snapshot.events.statementsNaming(names)).filter(({ statement }) => writes(statement));
  const writing = naming.filter(({ statement }) => !isIdle(statement));
  const idle = naming.filter(({ statement }) => isIdle(statement)).map(({ id }) => id);
  const times: Instant[] = [];
  for (const [continuous, stated] of groupBy(writing, ({ statement }) => statement.continuous)) {
    const answers = await askEach<
      { source: NodeId; statements: string; idle: string; at: Instant; commit: number },
      { at: Instant }
    >(
      snapshot.session.sql,
      { source: 'uuid', statements: 'text', idle: 'text', at: 'bigint', commit: 'bigint' },
      [...groupBy(stated, ({ statement }) => statement.subject)].map(([source, own]) => ({
        ...{ source, at: asOf, commit: snapshot.commit },
        idle: `{${idle.join()}}`,
        statements: `{${own.map(({ id }) => id).join()}}`,
      })),
      continuous ? STREAM : BATCH,
    );
    times.push(...answers.flat().map(({ at }) => at));
  }
  return times.length > 0 ? greatest(times) : null;
}
