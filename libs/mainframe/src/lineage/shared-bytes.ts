/** One copybook may give the same bytes several names, and a reader need not use the name that the writer filled. */
import { getOrCreate, groupBy, memoize } from '#model';
import {
  type Effect,
  type End,
  endOf,
  type Field,
  isDirect,
  type Piece,
  type Span,
  type Store,
  type View,
} from '../steps/effect.js';
import type { Layouts } from './layouts.js';
import { touches } from './reading.js';

const isInside = (inner: Span, outer: Span): boolean =>
  inner.length < outer.length && inner.offset >= outer.offset && endOf(inner) <= endOf(outer);

const recordsByField = memoize(
  (view: View) => new Map(view.flatMap((record) => record.map(({ name }) => [name, record] as const))),
);

/** Whether a program takes every record for one kind: it tests no field, and names those of one description only. */
export function takesAllAlike(pieces: readonly Piece[]): boolean {
  const recordOf = ({ field = '', view }: End): unknown => view && recordsByField(view).get(field);
  const known = pieces.filter(({ kind }) => kind !== 'UNKNOWN');
  const first = known[0] && recordOf(known[0].from);
  return known.every(({ from, kind }) => isDirect(kind) && recordOf(from) === first);
}

export class SharedBytes {
  private readonly filled = new Map<Store, Set<string>>();
  private readonly used = new Map<View, ReadonlySet<string>>();

  constructor(
    effects: readonly Effect[],
    private readonly layouts: Layouts,
  ) {
    for (const { store, view, role, fields } of effects.flatMap(({ views }) => views)) {
      if (!fields || store.kind === 'table') continue;
      getOrCreate(this.used, view, () => new Set(fields.used));
      if (role === 'writer') this.fill(store, fields.filled);
    }
    const copies = groupBy(
      effects
        .flatMap(({ transfers }) => transfers)
        .filter(({ pieces }) => pieces.some(({ from, aligned }) => aligned && !from.view)),
      ({ from }) => from.store,
    );
    const changed = new Set(this.filled.keys());
    for (const store of changed) {
      changed.delete(store);
      for (const { to } of copies.get(store) ?? [])
        if (this.fill(to.store, this.filled.get(store) ?? [])) changed.add(to.store);
    }
  }

  /** The fields that writers fill, whose values a reader gets when it names another field. */
  behind(store: Store, end: End, takesAll: boolean): Field[] {
    const { view, field: name } = end;
    const filled = this.filled.get(store);
    if (!filled || !view || name === undefined) return [];
    if (filled.has(name)) return takesAll ? this.twinsOf(store, end, filled) : [];
    const used = this.used.get(view);
    const record = recordsByField(view).get(name);
    // A reader that names both of two descriptions tells them apart, unless one only takes a field of the other apart.
    const isMeant = (other: Field): boolean =>
      !used?.has(other.name) ||
      (recordsByField(view).get(other.name) === record && (isInside(end, other) || isInside(other, end)));
    return view
      .flatMap((fields) =>
        fields.filter((other) => touches(other, end) && filled.has(other.name) && isMeant(other)),
      )
      .flatMap((other) => this.layouts.named(store, { ...end, field: other.name })?.field ?? []);
  }

  /** The fields of the same place and picture in the other kinds of record. */
  private twinsOf(store: Store, end: End, filled: ReadonlySet<string>): Field[] {
    const field = this.layouts.named(store, end)?.field;
    if (!field) return [];
    const isOwn = (record: readonly Field[]): boolean => record.some(({ name }) => name === field.name);
    const isTwin = ({ name, offset, type }: Field): boolean =>
      offset === field.offset && type === field.type && filled.has(name);
    return this.layouts
      .writtenReadingsOf(store)
      .filter(({ records }) => records.length > 1 && records.some(isOwn))
      .flatMap(({ records }) =>
        records.filter((record) => !isOwn(record)).flatMap((record) => record.filter(isTwin)),
      );
  }

  /** True if any of the names is new. */
  private fill(store: Store, names: Iterable<string>): boolean {
    const known = getOrCreate(this.filled, store, () => new Set<string>());
    const before = known.size;
    for (const name of names) known.add(name);
    return known.size > before;
  }
}
