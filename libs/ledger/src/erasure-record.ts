// The list of what commits have erased, and the markers that stand in its place.
import { randomBytes } from 'node:crypto';
import { mustGet, sortedUnique } from '#model';
import { insertRows, type Sql } from './database/sql.js';

/** These take part of a node's name, of the names in a value, and of an event's body. */
export type RewrittenKind = 'NAME' | 'VALUE' | 'SECRET';
export type ErasedKind = 'TEXT' | 'EVENT' | 'REASON' | 'PRINCIPAL' | 'PROPOSAL' | 'REJECT' | RewrittenKind;

/** One thing that a commit erased. */
export interface Erased {
  readonly kind: ErasedKind;
  /** The id of the content, event, commit, principal, proposal or reject, or the number of the node. */
  readonly target: number;
  /** Which of a content's erasable texts, and what stands in its place. A rewrite has a serial number and a digest. */
  readonly part: number;
  readonly marker: string | null;
}

/** As the commit's digest covers it. */
export const entryOf = ({ kind, target, part, marker }: Erased): string =>
  JSON.stringify([kind, target, part, marker]);

/** Whether a text is what stands for an erased one. */
export const isMarker = (text: string): boolean =>
  /^(\(erased [0-9a-f]{8}-\d+\)|erased-[0-9a-f]{8}-\d+)$/.test(text);

/** Gives each of the texts the part of a marker that is its own. Those parts sort as the texts did. */
export function serialsFor(found: readonly string[]): (text: string) => string {
  const tag = randomBytes(4).toString('hex');
  const texts = sortedUnique(found);
  const digits = String(texts.length).length;
  const serials = new Map(
    texts.map((text, index) => [text, `${tag}-${String(index + 1).padStart(digits, '0')}`]),
  );
  return (text) => mustGet(serials, text);
}

export async function record(sql: Sql, commit: number, erased: readonly Erased[]): Promise<void> {
  await insertRows(
    sql,
    'erasures',
    { commit: 'bigint', kind: 'erased_kind', target: 'bigint', part: 'integer', marker: 'text' },
    erased.map((one) => ({ ...one, commit })),
  );
}

/** Each marker is a digest of what is left. A row can be rewritten again, and its highest serial number counts. */
export async function recordRewrites(
  sql: Sql,
  commit: number,
  kind: RewrittenKind,
  rewrites: readonly Pick<Erased, 'target' | 'marker'>[],
): Promise<Erased[]> {
  const [last] = await sql.rows<{ part: number | null }>(
    'SELECT max(part) AS part FROM erasures WHERE kind = $1 AND target = ANY($2::bigint[])',
    [kind, rewrites.map(({ target }) => target)],
  );
  const first = (last?.part ?? -1) + 1;
  const erased = rewrites.map(({ target, marker }, index) => ({ kind, target, part: first + index, marker }));
  await record(sql, commit, erased);
  return erased;
}
