import { type CommitKind, type Erased, type Sql } from '#ledger';
import { type Aspect, groupBy } from '#model';
import { FOREVER } from '#time';
import { hex, isErased } from './stage.js';

const PAGE = { commits: 1000, rows: 10_000 };

export interface CommitRow {
  readonly number: number;
  readonly at: number;
  readonly kind: CommitKind;
  readonly actor: string | null;
  readonly approver: string | null;
  readonly reason: string | null;
  readonly salt: string | null;
  readonly reasonDigest: string;
  readonly erased: boolean;
  readonly details: string;
  readonly eventCount: number;
  readonly writtenCount: number;
  readonly closedCount: number;
  readonly lastEvent: number;
  readonly lastClaim: number;
  readonly rulesCommit: number;
  readonly digest: string;
}

interface Member {
  readonly id: number;
  readonly digest: string;
  readonly aspect?: Aspect;
}

/** The rows that say that they belong to a commit, events and claims in the order of their ids. */
export interface Members {
  readonly events: readonly Member[];
  readonly written: readonly Member[];
  readonly closed: readonly Member[];
  readonly names: readonly { readonly entry: string }[];
  readonly readings: readonly { readonly entry: string }[];
  readonly erased: readonly Erased[];
}

/** From commit `first` on: two where there are, and then as many as have a page's worth of events and claims. */
export function commitRows(sql: Sql, first: number, last: number): Promise<CommitRow[]> {
  const digestOf = (principal: string): string =>
    `(SELECT ${hex('digest')} FROM principals WHERE id = c.${principal})`;
  return sql.rows(
    `SELECT number, at, kind, ${digestOf('actor')} AS actor, ${digestOf('approver')} AS approver,
       reason, ${hex('reason_salt')} AS salt, ${hex('reason_digest')} AS "reasonDigest", ${isErased('REASON', 'c.number')},
       details, event_count AS "eventCount", written_count AS "writtenCount", closed_count AS "closedCount",
       last_event AS "lastEvent", last_claim AS "lastClaim", rules_commit AS "rulesCommit", ${hex('digest')} AS digest
     FROM (
       SELECT *, row_number() OVER in_order AS place,
         sum(event_count::bigint + written_count + closed_count + CASE WHEN kind IN ('ERASURE', 'EXPIRY', 'UPGRADE') THEN 1000 ELSE 0 END)
           OVER in_order AS so_far
       FROM commits WHERE number >= $1 AND number <= $2
       WINDOW in_order AS (ORDER BY number ROWS UNBOUNDED PRECEDING) ORDER BY number LIMIT ${PAGE.commits}
     ) AS c WHERE place <= 2 OR so_far <= ${PAGE.rows} ORDER BY number`,
    [first, last],
  );
}

/** Gives a look-up for the members of the commits from `first` to `last`. */
export async function membersOf(
  sql: Sql,
  first: CommitRow,
  last: CommitRow,
): Promise<(commit: number) => Members> {
  const byCommit = async <Row>(query: string, from: number, to: number): Promise<Map<number, Row[]>> =>
    groupBy(await sql.rows<Row & { commit: number }>(query, [from, to]), (row) => row.commit);
  const member = `id, ${hex('digest')} AS digest`;
  const range = [first.number, last.number] as const;
  const events = await byCommit<Member>(
    `SELECT ${member}, commit FROM events WHERE id > $1 AND id <= $2 ORDER BY id`,
    first.lastEvent - first.eventCount,
    last.lastEvent,
  );
  const written = await byCommit<Member>(
    `SELECT ${member}, aspect, recorded_from AS commit FROM claims WHERE id > $1 AND id <= $2 ORDER BY id`,
    first.lastClaim - first.writtenCount,
    last.lastClaim,
  );
  const closed = await byCommit<Member>(
    `SELECT ${member}, aspect, recorded_to AS commit FROM claims
     WHERE recorded_to BETWEEN $1 AND $2 AND recorded_to < ${FOREVER} ORDER BY recorded_to, id`,
    ...range,
  );
  const named = (entry: string, table: string): string =>
    `SELECT ${entry} AS entry, first_commit AS commit FROM ${table} WHERE first_commit BETWEEN $1 AND $2`;
  const names = await byCommit<{ entry: string }>(
    [
      named('id::text', 'nodes'),
      named('id::text', 'fields'),
      named(`node || ' ' || spelling`, 'spellings'),
    ].join(' UNION ALL '),
    ...range,
  );
  const readings = await byCommit<{ entry: string }>(
    `SELECT event || ' ' || (SELECT ${hex('digest')} FROM contents WHERE id = statement) AS entry, commit
     FROM readings WHERE commit BETWEEN $1 AND $2`,
    ...range,
  );
  const erased = await byCommit<Erased>('SELECT * FROM erasures WHERE commit BETWEEN $1 AND $2', ...range);
  return (commit) => ({
    events: events.get(commit) ?? [],
    written: written.get(commit) ?? [],
    closed: closed.get(commit) ?? [],
    names: names.get(commit) ?? [],
    readings: readings.get(commit) ?? [],
    erased: erased.get(commit) ?? [],
  });
}
