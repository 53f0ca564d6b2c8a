// Erasing takes a text and its salt, and leaves the salted digest, so that every digest above it still holds.
import {
  canonicalJson,
  type ErasableText,
  fingerprint,
  type NodeId,
  replaceErasable,
  splitErasable,
} from '#model';
import { type Sql, withRows } from './database/sql.js';
import { type Erased, isMarker, record, serialsFor } from './erasure-record.js';
import { blankEvents, maskEvents } from './event-erasure.js';
import { eraseInNodes, eraseInValues } from './name-erasure.js';
import { saltedDigest, saltOfText } from './seals.js';

/** Gives what is left of a name or a body. */
type Rewrite = (text: string) => string;

export type Erasing =
  | { readonly kind: keyof typeof KINDS; readonly ids: readonly number[] }
  | {
      readonly kind: 'TEXT';
      readonly ids: readonly number[];
      readonly isErased: (text: ErasableText) => boolean;
    }
  | { readonly kind: 'NAME'; readonly ids: readonly NodeId[]; readonly rewrite: Rewrite }
  | { readonly kind: 'VALUE'; readonly ids: readonly number[]; readonly rewrite: Rewrite }
  | { readonly kind: 'SECRET'; readonly ids: readonly number[]; readonly rewrite: Rewrite };

const IDS = 'ANY($1::bigint[])';

/** For each kind: which of some ids are not erased yet, and how they are. */
const KINDS = {
  EVENT: { standing: `id FROM events WHERE id = ${IDS} AND body IS NOT NULL`, blank: blankEvents },
  REASON: {
    standing: `number AS id FROM commits WHERE number = ${IDS} AND reason IS NOT NULL`,
    blank: by(`UPDATE commits SET reason = NULL, reason_salt = NULL WHERE number = ${IDS}`),
  },
  PRINCIPAL: {
    standing: `id FROM principals WHERE id = ${IDS} AND name IS NOT NULL`,
    blank: by(`UPDATE principals SET name = NULL, salt = NULL WHERE id = ${IDS}`),
  },
  PROPOSAL: {
    standing: `id FROM proposals WHERE id = ${IDS} AND content IS NOT NULL`,
    blank: by(`UPDATE proposals SET reason = NULL, decision = NULL, content = NULL, salt = NULL,
      state = CASE state WHEN 'OPEN' THEN 'WITHDRAWN' ELSE state END WHERE id = ${IDS}`),
  },
  REJECT: {
    standing: `id FROM rejects WHERE id = ${IDS}`,
    blank: by(`DELETE FROM rejects WHERE id = ${IDS}`),
  },
};

function by(statement: string): (sql: Sql, ids: readonly number[]) => Promise<unknown> {
  return (sql, ids) => sql.rows(statement, [ids]);
}

/** The record comes first, since the database lets only what is recorded be erased. */
export async function erase(sql: Sql, commit: number, erasing: Erasing): Promise<Erased[]> {
  if (erasing.ids.length === 0) return [];
  if (erasing.kind === 'TEXT') return eraseTexts(sql, commit, erasing.ids, erasing.isErased);
  if (erasing.kind === 'NAME') return eraseInNodes(sql, commit, erasing.ids, erasing.rewrite);
  if (erasing.kind === 'VALUE') return eraseInValues(sql, commit, erasing.ids, erasing.rewrite);
  if (erasing.kind === 'SECRET') return maskEvents(sql, commit, erasing.ids, erasing.rewrite);
  const { kind } = erasing;
  const ids = (await sql.rows<{ id: number }>(`SELECT ${KINDS[kind].standing}`, [erasing.ids])).map(
    ({ id }) => id,
  );
  const erased = ids.map((target) => ({ kind, target, part: 0, marker: null }));
  await record(sql, commit, erased);
  await KINDS[kind].blank(sql, ids);
  return erased;
}

async function eraseTexts(
  sql: Sql,
  commit: number,
  ids: readonly number[],
  isErased: (text: ErasableText) => boolean,
): Promise<Erased[]> {
  const rows = await sql.rows<{ id: number; salt: string | null; seals: string[]; body: string }>(
    `SELECT id, encode(salt, 'hex') AS salt, seals, body FROM contents WHERE id = ${IDS}`,
    [ids],
  );
  const goes = (found: ErasableText): boolean => !isMarker(found.text) && isErased(found);
  const contents = rows
    .map((row) => ({ ...row, value: JSON.parse(row.body) as object }))
    .map((row) => ({ ...row, texts: splitErasable(row.value).texts }))
    .map((row) => ({ ...row, gone: row.texts.filter(goes) }))
    .filter(({ gone }) => gone.length > 0);
  const markerOf = markersFor(contents.flatMap(({ gone }) => gone));
  const erased = contents.flatMap(({ id, gone }) =>
    gone.map((found): Erased => ({ kind: 'TEXT', target: id, part: found.index, marker: markerOf(found) })),
  );
  await record(sql, commit, erased);
  await withRows(
    sql,
    { id: 'bigint', body: 'text', fingerprint: 'uuid', seals: 'text' },
    contents.map(({ id, salt, seals, value, texts }) => {
      const rest = replaceErasable(value, (found) => (goes(found) ? markerOf(found) : found.text));
      const kept = texts.map((found) => {
        const seal = salt === null ? (seals[found.index] ?? '') : saltOfText(salt, found.index);
        return goes(found) ? saltedDigest(seal, found.text) : seal;
      });
      return { id, body: canonicalJson(rest), fingerprint: fingerprint(rest), seals: kept.join() };
    }),
    (q) => `UPDATE contents c SET body = q.body, fingerprint = q.fingerprint, salt = NULL,
            seals = string_to_array(q.seals, ',') FROM ${q} WHERE c.id = q.id`,
  );
  await withRows(
    sql,
    { handle: 'text', marker: 'text' },
    contents
      .flatMap(({ gone }) => gone.filter(({ key, holder }) => key === 'handle' && 'fullName' in holder))
      .map((found) => ({ handle: found.text, marker: markerOf(found) })),
    (q) => `UPDATE parties p SET handle = q.marker FROM ${q} WHERE p.handle = q.handle`,
  );
  return erased;
}

/**
 * One text gets one marker, and markers sort as their texts did. So values that were equal stay equal and the others
 * apart: events still give the claims on record, and a producer's name for an owner still finds the party. A handle's
 * marker is fit to be an id in a model file.
 */
function markersFor(found: readonly ErasableText[]): (text: ErasableText) => string {
  const serialOf = serialsFor(found.map(({ text }) => text));
  return ({ key, text }) => (key === 'handle' ? `erased-${serialOf(text)}` : `(erased ${serialOf(text)})`);
}
