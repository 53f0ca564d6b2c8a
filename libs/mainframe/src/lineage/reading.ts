import { getOrCreate, greatest, memoize } from '#model';
import { endOf, type Field, overlapOf, shifted, type Span, type ViewRole } from '../steps/effect.js';

/** One way of reading a dataset's bytes, under the names that its fields have in the lineage. */
export interface Reading {
  readonly records: readonly (readonly Field[])[];
  /** `derived` is carried over from a dataset that this one is copied from or to. */
  readonly role: ViewRole | 'derived';
  /** By the name that the program uses. */
  readonly byName: ReadonlyMap<string, Field>;
}

/** A longer table is taken as one stretch of bytes. */
const MAX_OCCURRENCES = 64;

export const extentOf = ({ offset, length, repeats = [] }: Field): Span => ({
  offset,
  length: repeats.reduce((sum, { times, stride }) => sum + (times - 1) * stride, length),
});

export function occurrencesOf(field: Field): Span[] {
  const { repeats } = field;
  if (!repeats) return [field];
  if (repeats.reduce((product, { times }) => product * times, 1) > MAX_OCCURRENCES) return [extentOf(field)];
  return repeats.reduce<Span[]>(
    (spans, { times, stride }) =>
      spans.flatMap((span) => Array.from({ length: times }, (_, index) => shifted(span, index * stride))),
    [field],
  );
}

export function touches(field: Field, span: Span): boolean {
  if (!field.repeats) return field.offset < endOf(span) && span.offset < endOf(field);
  return occurrencesOf(field).some((one) => overlapOf(one, span));
}

function touchesAny(field: Field, spans: readonly Span[]): boolean {
  for (const span of spans) if (touches(field, span)) return true;
  return false;
}

export const fieldsOf = memoize(({ records }: Reading): readonly Field[] => records.flat());

export const boundsOf = memoize(
  (record: readonly Field[]): ReadonlySet<number> =>
    new Set(record.flatMap((field) => [field.offset, endOf(field)])),
);

/** The share of the coarser record's field boundaries that the other has too. */
function agreement(a: readonly Field[], b: readonly Field[], shift: number): number {
  const [own, other] = [[...boundsOf(a)].filter((bound) => bound + shift > 0), boundsOf(b)];
  const shared = own.filter((bound) => other.has(bound + shift)).length;
  return shared / Math.max(1, Math.min(own.length, other.size - Number(other.has(0))));
}

const isSame = (a: readonly Field[], b: readonly Field[], shift: number): boolean =>
  a.length === b.length &&
  a.every(({ name, offset }, nth) => b[nth]?.name === name && b[nth].offset === offset + shift);

const matchesIn = memoize<Reading, WeakMap<Reading, Map<number, ReadonlyMap<Field, readonly Field[]>>>>(
  () => new WeakMap(),
);

/** For each field, the other reading's fields that describe the same kind of record: a header is not a detail. */
function matches(own: Reading, other: Reading, shift: number): ReadonlyMap<Field, readonly Field[]> {
  const byShift = getOrCreate(matchesIn(own), other, () => new Map());
  return getOrCreate(byShift, shift, () => {
    const scores = own.records.map((a) => other.records.map((b) => agreement(a, b, shift)));
    const bestOfOther = other.records.map((_, column) => greatest(scores.map((row) => row[column] ?? 0)));
    return new Map(
      own.records.flatMap((record, index) => {
        const row = scores[index] ?? [];
        // Where both readings have this very record, their other records are of other kinds.
        const same = other.records.filter((each) => isSame(record, each, shift));
        const alike =
          same.length > 0
            ? same
            : other.records.filter((_, column) => {
                const best = Math.max(greatest(row), bestOfOther[column] ?? 0);
                return row[column] === best || best < 0.5;
              });
        const fields = alike.flat();
        return record.map((field) => [field, fields] as const);
      }),
    );
  });
}

const placesOf = memoize(
  (reading: Reading): ReadonlyMap<string, Field> =>
    new Map(fieldsOf(reading).map((field) => [field.name, field])),
);

/**
 * The fields of another reading that hold these bytes of a field, `shift` bytes on. A field that both readings know is
 * only ever itself, so two redefinitions of the same bytes stay apart.
 */
export function counterparts(field: Field, window: Span, own: Reading, other: Reading, shift = 0): Field[] {
  const spans: Span[] = [];
  for (const span of occurrencesOf(field)) {
    const part = overlapOf(span, window);
    if (part) spans.push(shifted(part, shift));
  }
  const isShared = ({ name, offset }: Field): boolean => placesOf(own).get(name)?.offset === offset - shift;
  const same = placesOf(other).get(field.name);
  const found = same && isShared(same) && spans.length > 0 ? [same] : [];
  for (const one of matches(own, other, shift).get(field) ?? [])
    if (touchesAny(one, spans) && !isShared(one)) found.push(one);
  return found;
}
