import { randomBytes } from 'node:crypto';
import type { Principal, Sql } from '#ledger';
import { sha256 } from '#model';
import type { Instant } from '#time';

export const IDLE_MINUTES = 30;
export const LIFETIME_HOURS = 8;
const MAX_A_PRINCIPAL = 100;

/** What a session rests on, and ends with. */
export type Ground =
  | { readonly kind: 'KEY'; readonly credential: string }
  | { readonly kind: 'TOKEN'; readonly credential: string; readonly groups: readonly string[] }
  | { readonly kind: 'PERSONA' };

export type SessionRow = Ground & {
  readonly principal: Principal;
  readonly isErased: boolean;
  /** By the database's clock, on which all servers agree. */
  readonly ageMinutes: number;
  readonly idleMinutes: number;
  readonly endsAt: Instant;
  readonly ended: string | null;
};

const IS_NAMED = `sessions.digest = decode($1, 'hex')`;

/** Gives the secret, of which only a hash is kept. */
export async function insertSession(sql: Sql, principal: Principal, ground: Ground): Promise<string> {
  const secret = randomBytes(32).toString('base64url');
  const { kind, credential, groups } = { credential: null, groups: [], ...ground };
  await sql.rows(
    `DELETE FROM sessions WHERE digest IN (
       SELECT digest FROM sessions WHERE started_at < now() - make_interval(hours => $2) UNION ALL
       (SELECT digest FROM sessions WHERE principal = $1 ORDER BY started_at DESC OFFSET $3))`,
    [principal.id, LIFETIME_HOURS, MAX_A_PRINCIPAL - 1],
  );
  await sql.rows(
    `INSERT INTO sessions (digest, principal, kind, credential, groups) VALUES (decode($1, 'hex'), $2, $3, $4, $5)`,
    [sha256(secret), principal.id, kind, credential, groups],
  );
  return secret;
}

export async function findSession(sql: Sql, secret: string): Promise<SessionRow | undefined> {
  const [row] = await sql.rows<SessionRow>(
    `SELECT kind, credential, groups, ended, p.name IS NULL AS "isErased",
       json_build_object('id', p.id, 'name', p.name, 'digest', encode(p.digest, 'hex')) AS principal,
       extract(epoch FROM now() - started_at)::float8 / 60 AS "ageMinutes",
       extract(epoch FROM now() - used_at)::float8 / 60 AS "idleMinutes",
       (extract(epoch FROM started_at + make_interval(hours => $2)) * 1000000)::bigint AS "endsAt"
     FROM sessions JOIN principals p ON p.id = sessions.principal WHERE ${IS_NAMED}`,
    [sha256(secret), LIFETIME_HOURS],
  );
  return row;
}

export async function markUsed(sql: Sql, secret: string): Promise<void> {
  await sql.rows(`UPDATE sessions SET used_at = now() WHERE ${IS_NAMED}`, [sha256(secret)]);
}

export async function markEnded(sql: Sql, secret: string, reason: string): Promise<void> {
  await sql.rows(`UPDATE sessions SET ended = $2 WHERE ${IS_NAMED}`, [sha256(secret), reason]);
}

export async function deleteSession(sql: Sql, secret: string): Promise<void> {
  await sql.rows(`DELETE FROM sessions WHERE ${IS_NAMED}`, [sha256(secret)]);
}
