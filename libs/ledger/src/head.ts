import type { Instant } from '#time';

/** Where the ledger stood after one commit. */
export interface Head {
  readonly number: number;
  readonly at: Instant;
  readonly digest: string | null;
  readonly lastEvent: number;
  readonly lastClaim: number;
  readonly rulesCommit: number;
  /** The `QUERY_RULES` of the Varve that made the commit. */
  readonly queryRules: number;
}

/**
 * The version of the rules that turn claims into answers. Each commit records it, so that a rule which would change
 * an answer on unchanged claims applies to later commits only. From 2 on, replacement goes by the node.
 */
export const QUERY_RULES = 2;

/** An empty store is at commit 0, dated 1970 so that it is at or before any `knownAt` in use. */
export const EMPTY: Head = {
  number: 0,
  at: 0,
  digest: null,
  lastEvent: 0,
  lastClaim: 0,
  rulesCommit: 0,
  queryRules: QUERY_RULES,
};

export const SELECT_HEAD = `SELECT number, at, encode(digest, 'hex') AS digest, last_event AS "lastEvent",
  last_claim AS "lastClaim", rules_commit AS "rulesCommit",
  coalesce(substring(details FROM '"queryRules":([0-9]+)')::integer, 1) AS "queryRules" FROM commits`;

/** What the database says of the present, beside its latest commit. */
export interface Present {
  /** The database's clock is the one that all servers share. */
  readonly clock: Instant;
  /** The number of the latest erasure. */
  readonly erasure: number;
  /** The number of the latest commit that changed a setting. */
  readonly setting: number;
  /** This changes with a restart or a failover of the database, after which its last commits may be gone. */
  readonly databaseStart: Instant;
}

export const SELECT_LATEST = `SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS clock, head.*,
    (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint AS "databaseStart",
    (SELECT coalesce(max(number), 0) FROM commits WHERE kind <> 'INTAKE' AND kind = 'ERASURE') AS erasure,
    (SELECT coalesce(max(number), 0) FROM commits WHERE kind <> 'INTAKE' AND kind = 'SETTING') AS setting
  FROM (SELECT) AS one LEFT JOIN (${SELECT_HEAD} ORDER BY number DESC LIMIT 1) AS head ON true`;

export type LatestRow = Present & (Head | { readonly number: null });

export function latestOf([row]: readonly LatestRow[]): Present & { readonly head: Head } {
  if (!row) throw new Error('The database did not tell its time');
  const { clock, erasure, setting, databaseStart } = row;
  return { head: row.number === null ? EMPTY : row, clock, erasure, setting, databaseStart };
}

/** Writers hold this lock from before they read the clock until they commit. */
export const WRITER_LOCK = 0x76617276_02;
