import { fieldsOf, type GraphNode, wholeOf } from '#lineage';
import { lengthOfType } from '#mainframe';
import { count } from '#model';

/** What a field's new length does to the rest of a fixed record. */
export interface Shift {
  /** The fields that lie after it, or over the same bytes. */
  readonly fields: readonly string[];
  /** How they move, as "moves by 3 bytes". */
  readonly words: string;
  /** The new length is not known, so they may stay where they are. */
  readonly uncertain: boolean;
}

/** `type` is null for a field that is dropped. Gives null where the record has no offsets, or nothing moves. */
export async function shiftBy(node: GraphNode, type: string | null): Promise<Shift | null> {
  const all = await fieldsOf(node.view, wholeOf(node).ids);
  const own = all.find(({ name }) => name === node.field);
  const start = own?.offset;
  if (start === undefined) return null;
  const length = type === null ? 0 : lengthOfType(type);
  const by = length === null || own?.length === undefined ? null : length - own.length;
  // The length of a table is that of one occurrence, so it does not tell how far the rest moves.
  const repeats = [own?.type, type].some((text) => /\bOCCURS\b/i.test(text ?? ''));
  if (by === 0 && !repeats) return null;
  const fields = all
    .filter(
      (other) => other !== own && other.offset !== undefined && other.offset + (other.length ?? 1) > start,
    )
    .map(({ name }) => name);
  if (fields.length === 0) return null;
  if (by === null || repeats)
    return { fields, words: type === null ? 'moves' : 'may move', uncertain: type !== null };
  return { fields, words: `moves by ${count(Math.abs(by), 'byte')}`, uncertain: false };
}
