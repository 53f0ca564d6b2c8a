import { getOrCreate, unique } from '#model';
import type { FlowKind } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import {
  type End,
  endOf,
  type Field,
  overlapOf,
  type Piece,
  shifted,
  type Store,
  type Variant,
  WHOLE,
} from '../steps/effect.js';
import { fieldsAt, type Layouts } from './layouts.js';
import { pickedBy } from './picked-records.js';
import { counterparts, extentOf, fieldsOf, type Reading, touches } from './reading.js';
import { type SharedBytes, takesAllAlike } from './shared-bytes.js';
import { type Landing, landingOf } from './variants.js';

export interface FieldEdge {
  readonly from: string;
  /** Null where the field bears on the target as a whole. */
  readonly to: string | null;
  readonly kind: FlowKind;
  readonly rule: string;
  readonly at: readonly Citation[];
}

/** What is known of the fields between two stores. */
export interface Detail {
  readonly fields: readonly FieldEdge[];
  /** The target's fields that may also come from anywhere in the source. Null stands for all of them. */
  readonly coarse: readonly (string | null)[];
}

/** What the whole estate says of the stores' records. */
export interface Records {
  readonly layouts: Layouts;
  readonly shared: SharedBytes;
}

type Pair = readonly [from: string, to: string | null, kind?: FlowKind];

/** Turns bytes that move into fields that do. */
export function detailOf(
  { layouts, shared }: Records,
  source: Store,
  target: Store,
  pieces: readonly Piece[],
): Detail {
  const takesAll = takesAllAlike(pieces);
  const fields: FieldEdge[] = [];
  const coarse = new Set<string | null>();
  const landings = new Map<Variant, Landing>();
  const picked = target.kind === 'table' ? pickedBy(pieces, layouts.writtenReadingsOf(source)) : undefined;
  for (const piece of pieces) {
    const { from, to, kind, rule, variant } = piece;
    const isPlain =
      piece.aligned && to !== null && !layouts.named(source, from) && !layouts.named(target, to);
    let targets = to === null ? [] : fieldsOn(layouts, target, to, layouts.readingsOf(target));
    if (kind === 'UNKNOWN') {
      const isWhole = targets.length === 0 || (to?.offset === 0 && to.length === Infinity);
      for (const name of isWhole ? [null] : targets.map((field) => field.name)) coarse.add(name);
      continue;
    }
    let sources = fieldsOn(layouts, source, from, layouts.writtenReadingsOf(source));
    sources.push(...shared.behind(source, from, takesAll));
    if (picked && to !== null) {
      if (sources.some(({ name }) => picked.unsure.has(name)))
        for (const { name } of targets) coarse.add(name);
      sources = sources.filter(({ name }) => picked.sure.has(name));
    }
    let pairs = isPlain ? copied(layouts, source, target, piece, to) : crossed(sources, targets, piece);
    if (variant && to !== null) {
      const { sure, unsure } = getOrCreate(landings, variant, () =>
        landingOf(variant, pieces, layouts.readingsOf(target)),
      );
      for (const { name } of targets) if (unsure.has(name) && !sure.has(name)) coarse.add(name);
      targets = targets.filter(({ name }) => sure.has(name));
      pairs = pairs.filter(([, name]) => name !== null && sure.has(name));
    }
    const at = [piece.at];
    for (const [fromField, toField, own = kind] of pairs)
      fields.push({ from: fromField, to: toField, kind: own, rule, at });
    const isComplete = !isPlain && pairs.length > 0 && pairs.length === sources.length * targets.length;
    if (to === null || isComplete) continue;

    // Bytes that have a field at one end only would otherwise end a trace in silence.
    const shift = to.offset - from.offset;
    const meets = (field: Field, others: readonly Field[], by: number): boolean =>
      piece.aligned
        ? others.some((other) => touches(other, shifted(extentOf(field), by)))
        : others.length > 0;
    const [left, reached] = [new Set(pairs.map(([name]) => name)), new Set(pairs.map(([, name]) => name))];
    for (const field of targets)
      if (!reached.has(field.name) && !meets(field, sources, -shift)) coarse.add(field.name);
    if (sources.some((field) => !left.has(field.name) && !meets(field, targets, shift))) coarse.add(null);
  }
  return { fields, coarse: fields.length === 0 ? [null] : [...coarse] };
}

/** The field that a program names, and what other programs call the same bytes. */
export function fieldsOn(layouts: Layouts, store: Store, end: End, readings: readonly Reading[]): Field[] {
  if (store.kind === 'table')
    return end.field === undefined
      ? []
      : [{ name: end.field, type: '', offset: 0, length: 0, at: { file: '', line: 0 } }];
  const named = layouts.named(store, end);
  if (!named) return fieldsAt(readings, end);
  const { field, reading } = named;
  // An end gives one occurrence of a table, and stands for any.
  const window = field.repeats ? WHOLE : end;
  const found = [field];
  for (const other of readings)
    if (other !== reading) for (const alike of counterparts(field, window, reading, other)) found.push(alike);
  return found;
}

/** Each source with each target, but for those of a byte-for-byte move that share no byte. */
function crossed(sources: readonly Field[], targets: readonly Field[], { from, to, aligned }: Piece): Pair[] {
  if (to === null) return unique(sources.map(({ name }) => name)).map((name) => [name, null]);
  const pairs: Pair[] = [];
  for (const source of sources) {
    const moved = aligned && !source.repeats ? overlapOf(source, from) : null;
    const landed = moved && shifted(moved, to.offset - from.offset);
    for (const target of targets)
      if (!landed || touches(target, landed)) pairs.push([source.name, target.name]);
  }
  return pairs;
}

/** A copy that no program describes: each field goes where its bytes go. */
function copied(layouts: Layouts, source: Store, target: Store, { from, kind }: Piece, to: End): Pair[] {
  const shift = to.offset - from.offset;
  return layouts.writtenReadingsOf(source).flatMap((own) =>
    fieldsOf(own)
      .filter((field) => touches(field, from))
      .flatMap((field) =>
        layouts
          .readingsOf(target)
          .flatMap((other) => counterparts(field, from, own, other, shift))
          .map((other): Pair => {
            const isWhole = field.offset >= from.offset && endOf(field) <= endOf(from);
            const isSame = isWhole && other.offset === field.offset + shift && other.length === field.length;
            return isSame || kind !== 'IDENTITY'
              ? [field.name, other.name]
              : [field.name, other.name, 'TRANSFORMATION'];
          }),
      ),
  );
}
