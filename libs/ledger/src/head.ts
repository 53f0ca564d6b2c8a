import type { Instant } from '#time';

/** Where the ledger stood after one commit. */
export interface Head {
  readonly number: number;
  readonly at: Instant;
  readonly digest: string | null;
  readonly lastEvent: number;
  readonly lastClaim: number;
  readonly rulesCommit: number;
}

/** An empty store is at commit 0, dated 1970 so that it is at or before any `knownAt` in use. */
export const EMPTY: Head = { number: 0, at: 0, digest: null, lastEvent: 0, lastClaim: 0, rulesCommit: 0 };

export const SELECT_HEAD = `SELECT number, at, encode(digest, 'hex') AS digest, last_event AS "lastEvent",
  last_claim AS "lastClaim", rules_commit AS "rulesCommit" FROM commits`;

/** The latest commit, the latest erasure, and the database's clock, which is the one that all servers share. */
export const SELECT_LATEST = `SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS clock, head.*,
    (SELECT coalesce(max(number), 0) FROM commits WHERE kind <> 'INTAKE' AND kind = 'ERASURE') AS erasure
  FROM (SELECT) AS one LEFT JOIN (${SELECT_HEAD} ORDER BY number DESC LIMIT 1) AS head ON true`;

export type LatestRow = { readonly clock: Instant; readonly erasure: number } & (
  Head | { readonly number: null }
);

export function latestOf([row]: readonly LatestRow[]): { head: Head; clock: Instant; erasure: number } {
  if (!row) throw new Error('The database did not tell its time');
  return { head: row.number === null ? EMPTY : row, clock: row.clock, erasure: row.erasure };
}

/** Writers hold this lock from before they read the clock until they commit. */
export const WRITER_LOCK = 0x76617276_02;
