import type { Instant } from '#time';
import { STILL_OPEN } from './claim-reader.js';
import type { Sql } from './database/sql.js';

/** A commit that changed what was true before its own time. */
export interface Backdating {
  readonly commit: number;
  /** The earliest instant of which it says something new. */
  readonly reachesBackTo: Instant;
}

// A commit that only shortens a claim closes it and writes it again, so each claim counts at its two ends and what
// cancels out did not change. Where and by whom a model is kept says nothing of the past.
const REACH = `SELECT min(instant) AS instant FROM (
    SELECT ends.instant FROM (
      SELECT *, 1 AS sign FROM claims WHERE id > k.last_claim - k.written_count AND id <= k.last_claim
      UNION ALL SELECT *, -1 FROM claims WHERE recorded_to = k.number AND recorded_to < ${STILL_OPEN}
    ) AS c, LATERAL (VALUES (c.valid_from, c.sign), (c.valid_to, -c.sign)) AS ends (instant, weight)
    WHERE c.aspect NOT IN ('model', 'maintainer')
    GROUP BY c.origin, c.source, c.subject, c.aspect, c.key, c.content, ends.instant HAVING sum(ends.weight) <> 0
  ) AS changed`;

const CHANGES_CLAIMS = `k.written_count + k.closed_count > 0 AND k.kind IN ('INTAKE', 'MODEL', 'REBUILD', 'UPGRADE')`;

/** Finds which commits and claims set two moments apart. */
export class ChangeReader {
  constructor(private readonly sql: Sql) {}

  /** The commits that changed what was true up to an instant, after one commit and up to another, in order. */
  async between(after: number, upTo: number, asOf: Instant): Promise<number[]> {
    const rows = await this.sql.rows<{ number: number }>(
      `SELECT k.number FROM commits k, LATERAL (${REACH}) AS reach
       WHERE ${CHANGES_CLAIMS} AND k.number > $1 AND k.number <= $2 AND reach.instant <= $3 ORDER BY k.number`,
      [after, upTo, asOf],
    );
    return rows.map(({ number }) => number);
  }

  /** Gives the stretches of an upgrade's commits that no other change of claims interrupts, in order. */
  async upgradeStretches(after: number, upTo: number): Promise<{ first: number; last: number }[]> {
    const upgrades = `SELECT number FROM commits k
      WHERE k.kind <> 'INTAKE' AND k.kind = 'UPGRADE' AND k.number > $1 AND k.number <= $2`;
    return this.sql.rows(
      `WITH upgrades AS MATERIALIZED (${upgrades})
       SELECT min(number) AS first, max(number) AS last FROM (
         SELECT number, kind, count(*) FILTER (WHERE kind <> 'UPGRADE') OVER (ORDER BY number) AS stretch FROM commits k
         WHERE k.number BETWEEN (SELECT min(number) FROM upgrades) AND (SELECT max(number) FROM upgrades)
           AND ${CHANGES_CLAIMS}
       ) AS changes WHERE kind = 'UPGRADE' GROUP BY stretch ORDER BY stretch`,
      [after, upTo],
    );
  }

  /** Those that reach back further than `by`, newest first. */
  backdated(upTo: number, by: number, includeIntake: boolean, limit: number): Promise<Backdating[]> {
    return this.sql.rows(
      `SELECT k.number AS commit, reach.instant AS "reachesBackTo" FROM commits k, LATERAL (${REACH}) AS reach
       WHERE ${CHANGES_CLAIMS} AND k.number <= $1 AND ($3 OR k.kind <> 'INTAKE') AND reach.instant < k.at - $2
       ORDER BY k.number DESC LIMIT $4`,
      [upTo, by, includeIntake, limit],
    );
  }
}
