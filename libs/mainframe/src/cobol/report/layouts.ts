/** The layouts of one store, and a name for each of its fields that no other field has. */
import { getOrCreate, groupBy, memoize } from '#model';
import type { Fact } from '../code/instructions.js';
import { ancestorsOf, elementsOf, type Item } from '../data/items.js';
import type { FieldId } from '../flow/pieces.js';
import { isOpaque, type View } from '../flow/views.js';
import { cite } from '../notes.js';
import type { Citation, Layout, LayoutField } from '../summary.js';

type Placed = Pick<View, 'record' | 'base' | 'recordLength'>;

/** One field, however many programs and copies of a copybook declare it. */
export interface Field {
  readonly item: Item;
  readonly offset: number;
  /** Final once `layouts` has been called. */
  name: string;
  used: boolean;
}

export class StoreLayouts {
  /** For a file that is given no other. */
  fallback: Placed | undefined;
  private readonly views = new Map<Item, Map<number, Placed>>();
  private readonly fields = new Map<string, Field>();
  private readonly known = new Map<Item, Map<number, Field>>();
  private readonly columns = new Map<string, LayoutField>();
  private readonly touched = new Set<Item>();
  /** The flows into one field come in runs. */
  private last: { id: FieldId; field: Field } | undefined;

  /** A description that is seen through records of several lengths is as long as the longest. */
  add(view: Placed): void {
    const byBase = getOrCreate(this.views, view.record, () => new Map<number, Placed>());
    if (view.recordLength > (byBase.get(view.base)?.recordLength ?? -1)) byBase.set(view.base, view);
  }

  /** Notes that a statement or a flow names an item. */
  touch(item: Item): void {
    for (let part: Item | undefined = item; part && !this.touched.has(part); part = part.parent)
      this.touched.add(part);
  }

  use(id: FieldId): Field {
    if (id === this.last?.id) return this.last.field;
    const { view, item } = id;
    this.add(view);
    this.touch(item);
    const field = this.field(item, view.base);
    field.used = true;
    this.last = { id, field };
    return field;
  }

  /** A key has to be named by the file's own record. It takes the name that the business layout gives the same bytes. */
  useKey(key: FieldId): Field {
    const { item, view } = key;
    const start = item.offset + view.base;
    const others =
      item.storage.section === 'FILE'
        ? this.placed().filter(({ record }) => record.storage.section !== 'FILE')
        : [];
    const alike = new Set(
      others
        .flatMap((other) => this.fieldsOf(other))
        .filter((field) => field.offset === start && field.item.size === item.size),
    );
    const [field] = alike;
    if (!field || alike.size > 1) return this.use(key);
    field.used = true;
    return field;
  }

  useColumn({ name, type }: NonNullable<Fact['column']>, at: Citation): { name: string } {
    return getOrCreate(this.columns, name, () => ({ name, type, offset: 0, length: 0, at: cite(at) }));
  }

  layouts(store: string): Layout[] {
    const [column] = this.columns.values();
    if (column) return [{ name: store, length: 0, fields: [...this.columns.values()], at: column.at }];
    if (this.views.size === 0 && this.fallback) this.add(this.fallback);
    const all = this.placed().map((view) => ({ view, fields: this.fieldsOf(view) }));
    // A record that only holds the others, as a blob or as a group of them, adds nothing.
    const needed = all.filter(
      ({ view, fields }) => fields.length > 0 && (!isBlob(view) || fields.some(({ used }) => used)),
    );
    const chosen = withoutContained(
      needed.length > 0 ? needed : all.filter(({ fields }) => fields.length > 0).slice(-1),
    );
    nameApart([...new Set(chosen.flatMap(({ fields }) => fields))]);
    return chosen.map(({ view: { record, base, recordLength }, fields }) => ({
      name: record.name ?? 'FILLER',
      length: Math.min(recordLength, base + record.offset + record.size),
      fields: fields.map((field) => layoutField(field, record, recordLength)),
      at: cite(record.entry.at),
    }));
  }

  /** The fields that flows name. Call it after `layouts`. */
  used(): string[] {
    return [...this.fields.values()].filter(({ used }) => used).map(({ name }) => name);
  }

  /** All fields but those of the redefinitions that nothing names. Call it after `layouts`. */
  filled(): string[] {
    const enters = (part: Item): boolean => this.touched.has(part) || !hasRival(part);
    return this.placed().flatMap(({ record, base }) =>
      elementsOf(record, enters).flatMap((item) => this.known.get(item)?.get(base)?.name ?? []),
    );
  }

  private placed(): Placed[] {
    return [...this.views.values()].flatMap((byBase) => [...byBase.values()]);
  }

  private fieldsOf({ record, base, recordLength }: Placed): Field[] {
    // A level-66 item lies in its record without being one of its children.
    const renames = [...this.known.keys()].filter((item) => item.entry.renames && item.parent === record);
    const inside = [...elementsOf(record), ...renames].filter(
      ({ offset, size, uncertain }) => !uncertain && offset + base + size > 0 && offset + base < recordLength,
    );
    return [...new Set(inside.map((item) => this.field(item, base)))].filter(
      ({ item, used }) => used || item.name,
    );
  }

  private field(item: Item, base: number): Field {
    return getOrCreate(
      getOrCreate(this.known, item, () => new Map()),
      base,
      () => {
        const offset = item.offset + base;
        const name = item.name ?? `FILLER(${offset + 1}:${item.size})`;
        return getOrCreate(this.fields, `${name} ${offset} ${item.size} ${item.type}`, () => ({
          item,
          offset,
          name,
          used: false,
        }));
      },
    );
  }
}

const redefinedIn = memoize(
  ({ children }: Item) => new Set(children.flatMap(({ entry }) => entry.redefines ?? [])),
);

function hasRival({ entry, name = '', parent }: Item): boolean {
  return entry.redefines !== undefined || (parent !== undefined && redefinedIn(parent).has(name));
}

function isBlob(view: Placed): boolean {
  return isOpaque(
    { ...view, item: view.record, start: view.record.offset + view.base },
    { start: 0, end: view.recordLength },
  );
}

function withoutContained<T extends { fields: readonly Field[] }>(layouts: readonly T[]): T[] {
  const covered = new Set<Field>();
  const kept = new Set<T>();
  for (const layout of layouts.toSorted((a, b) => b.fields.length - a.fields.length)) {
    if (layout.fields.some((field) => !covered.has(field))) kept.add(layout);
    for (const field of layout.fields) covered.add(field);
  }
  return layouts.filter((layout) => kept.has(layout));
}

/** Fields of one name are qualified by the nearest group that only one of them is in, or else by position. */
function nameApart(fields: readonly Field[]): void {
  for (const alike of groupBy(fields, ({ name }) => name).values()) {
    if (alike.length === 1) continue;
    const groups = alike.map(({ item }) => ancestorsOf(item).flatMap(({ name }) => name ?? []));
    const counts = groupBy(groups.flat(), (name) => name);
    for (const [nth, field] of alike.entries()) {
      const own = groups[nth]?.find((name) => counts.get(name)?.length === 1);
      field.name += own ? ` OF ${own}` : `(${field.offset + 1}:${field.item.size})`;
    }
  }
  for (const alike of groupBy(fields, ({ name }) => name).values())
    for (const [nth, field] of alike.slice(1).entries()) field.name += ` #${nth + 2}`;
}

function layoutField({ item, offset, name }: Field, record: Item, recordLength: number): LayoutField {
  const repeats = item.repeats.slice(record.repeats.length);
  const start = Math.max(0, offset);
  return {
    name,
    type: item.type + repeats.map(({ times }) => ` OCCURS ${times}`).join(''),
    offset: start,
    length: Math.min(offset + item.size, recordLength) - start,
    ...(repeats.length > 0 && { repeats }),
    at: cite(item.entry.at),
  };
}
