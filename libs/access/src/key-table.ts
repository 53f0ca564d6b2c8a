import { randomBytes, randomUUID } from 'node:crypto';
import type { Draft, Principal, Session } from '#ledger';
import { sha256 } from '#model';
import type { Instant } from '#time';

export interface KeyRow {
  readonly id: string;
  readonly digest: string;
  readonly createdAt: Instant;
  /** The administrator's first key, which holds with no claim. */
  readonly founding: boolean;
}

/** Keys are long and random, so a fast hash protects them as well as a slow one would. */
export const digestOfKey = (secret: string): string => sha256(secret);

/** What a key's claim holds of it. */
export const sealOfKey = (digest: string): string => sha256(digest);

export function keyRows({ sql }: Session): Promise<KeyRow[]> {
  return sql.rows(
    `SELECT id, encode(digest, 'hex') AS digest, created_at AS "createdAt", founding FROM api_keys`,
  );
}

export async function insertKey(
  draft: Draft,
  holder: Principal,
  { founding = false } = {},
): Promise<{ id: string; secret: string }> {
  const [id, secret] = [randomUUID(), `varve_${randomBytes(32).toString('base64url')}`];
  await draft.session.sql.rows(
    `INSERT INTO api_keys (id, principal, digest, created_at, founding) VALUES ($1, $2, decode($3, 'hex'), $4, $5)`,
    [id, holder.id, digestOfKey(secret), draft.at, founding],
  );
  return { id, secret };
}
