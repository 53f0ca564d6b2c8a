import { STILL_OPEN } from './claim-reader.js';
import type { Sql } from './database/sql.js';
import type { CommitParts } from './seals.js';

const hex = (bytes: string): string => `encode(${bytes}, 'hex')`;
const listOf = (rows: string): string =>
  `(SELECT ${hex(`sha256(convert_to(coalesce(string_agg(${hex('digest')}, '' ORDER BY id), ''), 'UTF8'))`)} FROM ${rows})`;

/** What a commit's digest is made from, by the stored digests. None of it gives away a name or a reason. */
export async function publishedParts(sql: Sql, commit: number): Promise<CommitParts | undefined> {
  const [parts] = await sql.rows<CommitParts>(
    `SELECT number, at, kind, (SELECT ${hex('digest')} FROM commits WHERE number = c.number - 1) AS previous,
       (SELECT ${hex('digest')} FROM principals WHERE id = c.actor) AS actor,
       (SELECT ${hex('digest')} FROM principals WHERE id = c.approver) AS approver,
       ${hex('reason_digest')} AS reason, details,
       ${listOf('events WHERE id > c.last_event - c.event_count AND id <= c.last_event')} AS events,
       ${listOf('claims WHERE id > c.last_claim - c.written_count AND id <= c.last_claim')} AS written,
       ${listOf(`claims WHERE recorded_to = c.number AND recorded_to < ${STILL_OPEN}`)} AS closed
     FROM commits c WHERE number = $1`,
    [commit],
  );
  return parts;
}
