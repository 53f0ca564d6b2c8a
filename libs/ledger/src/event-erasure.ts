import { chunks } from '#model';
import type { Session } from './contents.js';
import { bytea, type Sql, withRows } from './database/sql.js';
import { type Erased, recordRewrites } from './erasure-record.js';
import {
  type Base,
  MAX_BASE_BYTES,
  pack,
  type PackedBody,
  textReader,
  WITH_BASE_BODY,
} from './event-bodies.js';
import { newSalt, saltedDigest } from './seals.js';

/** How many bodies are in memory, and are packed again by one writer, at a time. */
const AT_ONCE = 500;

const DEPENDENTS = 'events e WHERE e.base = ANY($1::bigint[]) AND e.id NOT IN (SELECT unnest($1::bigint[]))';

/**
 * Packs again some of the other events that have these as their dictionary, and tells whether none is left. No text
 * changes, so it takes no commit, only the writer's session. The newest becomes the next base, as it will expire last.
 */
export async function releaseBases({ sql }: Session, ids: readonly number[]): Promise<boolean> {
  const rows = await sql.rows<PackedBody & { id: number }>(
    `SELECT e.id, ${WITH_BASE_BODY} FROM events e
     WHERE e.id = ANY(ARRAY(SELECT id FROM ${DEPENDENTS} LIMIT ${AT_ONCE})) ORDER BY e.id DESC`,
    [ids],
  );
  const textOf = textReader();
  const successors = new Map<number | null, Base>();
  await withRows(
    sql,
    { id: 'bigint', base: 'bigint', body: 'bytea' },
    rows.map((row) => {
      const text = textOf(row);
      const packed = pack(text, successors.get(row.base));
      if (packed.base === null) successors.set(row.base, { id: row.id, text });
      return { id: row.id, ...packed };
    }),
    (q) => `UPDATE events e SET base = q.base, body = q.body FROM ${q} WHERE e.id = q.id`,
  );
  return rows.length < AT_ONCE;
}

/** The fingerprint and the keys of revisions go too, since they would confirm a guess. */
export async function blankEvents(sql: Sql, ids: readonly number[]): Promise<void> {
  await requireReleased(sql, ids);
  await sql.rows('DELETE FROM span_keys WHERE event = ANY($1::bigint[]) AND of_revision', [ids]);
  const digests: { id: number; digest: string }[] = [];
  for (const some of chunks(ids, AT_ONCE)) {
    const rows = await sql.rows<PackedBody & { id: number; salt: string }>(
      `SELECT e.id, encode(e.salt, 'hex') AS salt, ${WITH_BASE_BODY} FROM events e WHERE e.id = ANY($1::bigint[])`,
      [some],
    );
    const textOf = textReader();
    for (const row of rows)
      digests.push({ id: row.id, digest: bytea(saltedDigest(row.salt, textOf(row).toString())) });
  }
  await withRows(
    sql,
    { id: 'bigint', digest: 'bytea' },
    digests,
    (q) => `UPDATE events e SET body = NULL, base = NULL, salt = NULL, fingerprint = NULL,
            erased_digest = coalesce(e.erased_digest, q.digest)
            FROM ${q} WHERE e.id = q.id`,
  );
}

/**
 * Puts masked bodies in the place of these. As with an erased body, the digest of the one that came stays and its salt
 * and fingerprint go. The erasure's record holds the salted digest of the masked one.
 */
export async function maskEvents(
  sql: Sql,
  commit: number,
  ids: readonly number[],
  mask: (text: string) => string,
): Promise<Erased[]> {
  await requireReleased(sql, ids);
  const rows = await sql.rows<PackedBody & { id: number; salt: string; series: string }>(
    `SELECT e.id, encode(e.salt, 'hex') AS salt, e.source::text || e.type AS series, ${WITH_BASE_BODY}
     FROM events e WHERE e.id = ANY($1::bigint[]) AND e.body IS NOT NULL ORDER BY e.id DESC`,
    [ids],
  );
  const textOf = textReader();
  const bases = new Map<string, Base>();
  const masked = rows.map((row) => {
    const before = textOf(row).toString();
    const after = mask(before);
    const text = Buffer.from(after);
    const packed = pack(text, bases.get(row.series));
    if (packed.base === null && text.length <= MAX_BASE_BYTES) bases.set(row.series, { id: row.id, text });
    const salt = newSalt();
    return {
      rewrite: { target: row.id, marker: saltedDigest(salt, after) },
      row: { id: row.id, ...packed, salt: bytea(salt), digest: bytea(saltedDigest(row.salt, before)) },
    };
  });
  const erased = await recordRewrites(
    sql,
    commit,
    'SECRET',
    masked.map(({ rewrite }) => rewrite),
  );
  await withRows(
    sql,
    { id: 'bigint', base: 'bigint', body: 'bytea', salt: 'bytea', digest: 'bytea' },
    masked.map(({ row }) => row),
    (q) => `UPDATE events e SET base = q.base, body = q.body, salt = q.salt, fingerprint = NULL,
            erased_digest = coalesce(e.erased_digest, q.digest) FROM ${q} WHERE e.id = q.id`,
  );
  return erased;
}

async function requireReleased(sql: Sql, ids: readonly number[]): Promise<void> {
  if ((await sql.rows(`SELECT FROM ${DEPENDENTS} LIMIT 1`, [ids])).length > 0)
    throw new Error('An event that is the dictionary of others cannot be erased');
}
