import { canonicalName, getOrCreate, type Name, unique } from '#model';
import type { SentField } from './facet-schemas.js';
import type { SentDataset } from './facets.js';

/** The names of a schema's fields, and the dotted paths of those inside them. */
export function fieldPathsOf(fields: readonly SentField[], prefix = ''): string[] {
  return fields.flatMap(({ name, fields: nested }) => {
    const path = prefix + canonicalName(name);
    return [path, ...fieldPathsOf(nested ?? [], `${path}.`)];
  });
}

/** A name without its quotes, its letter case and the slashes at its ends. */
function looseForm(name: string): string {
  const bare = canonicalName(name)
    .replace(/["`[\]]/g, '')
    .toLowerCase();
  return bare.split('/').filter(Boolean).join('/');
}

/** Finds items by a loose form of their name, or by its last parts. */
class LooseIndex<T> {
  private readonly whole = new Map<string, Set<T>>();
  private readonly byEnding = new Map<string, Set<T>>();

  add(name: string, item: T): void {
    const form = looseForm(name);
    getOrCreate(this.whole, form, () => new Set()).add(item);
    // The end of `data.csv` is no short name for it, so a path is cut only at its slashes.
    const separators = form.includes('/') ? /\//g : /\./g;
    for (const { index } of [...form.matchAll(separators)].slice(-MOST_PARTS))
      getOrCreate(this.byEnding, form.slice(index + 1), () => new Set()).add(item);
  }

  alike(name: string): ReadonlySet<T> | undefined {
    return this.whole.get(looseForm(name));
  }

  endingIn(name: string): ReadonlySet<T> | undefined {
    return this.byEnding.get(looseForm(name));
  }

  /** The nearest folder above a file or partition, or the table of BigQuery's `table$20260131`. */
  holding(name: string): ReadonlySet<T> | undefined {
    const form = looseForm(name);
    const cuts = [...form.matchAll(/\/|\$(?=\d+$)/g)].slice(-MOST_PARTS).reverse();
    return cuts.map(({ index }) => this.whole.get(form.slice(0, index))).find(Boolean);
  }
}

/** Bounds the work on a name of thousands of parts. */
const MOST_PARTS = 32;

const only = <T>(items: ReadonlySet<T> | undefined): T | undefined =>
  items?.size === 1 ? [...items][0] : undefined;

const keyOf = ({ namespace, name }: Name): string => `${canonicalName(namespace)}\0${canonicalName(name)}`;

/** All that an event says of one of its datasets, which it may list more than once. */
interface Listed {
  readonly name: Name;
  readonly mentions: SentDataset[];
  fields?: { readonly exact: ReadonlySet<string>; readonly loose: LooseIndex<string> };
}

/**
 * Producers spell a dataset or a field in column lineage otherwise than they list it in the same event. Taken at
 * its word, that would be a second node, at which traces end.
 */
export class ColumnSources {
  private readonly listed = new Map<string, Listed>();
  private readonly resolved = new Map<string, Listed | null>();
  private indexes?: Record<'inputs' | 'outputs', Map<string, LooseIndex<Listed>>>;

  constructor(
    private readonly inputs: readonly SentDataset[],
    private readonly outputs: readonly SentDataset[],
  ) {
    for (const dataset of [...inputs, ...outputs])
      getOrCreate(this.listed, keyOf(dataset), () => ({ name: dataset, mentions: [] })).mentions.push(
        dataset,
      );
  }

  /** The dataset and field as the event lists them. What matches none, or several, stays as it is. */
  resolve(given: Name, field: string): { dataset: Name; field: string } {
    const key = keyOf(given);
    const found = this.listed.get(key) ?? getOrCreate(this.resolved, key, () => this.match(given));
    return found ? { dataset: found.name, field: fieldIn(found, field) } : { dataset: given, field };
  }

  private match({ namespace, name }: Name): Listed | null {
    this.indexes ??= { inputs: this.indexOf(this.inputs), outputs: this.indexOf(this.outputs) };
    const inputs = this.indexes.inputs.get(looseForm(namespace));
    const outputs = this.indexes.outputs.get(looseForm(namespace));
    return (
      only(inputs?.alike(name) ?? outputs?.alike(name) ?? inputs?.endingIn(name) ?? inputs?.holding(name)) ??
      null
    );
  }

  /** By namespace. A source that names no namespace may be in any. */
  private indexOf(datasets: readonly SentDataset[]): Map<string, LooseIndex<Listed>> {
    const indexes = new Map<string, LooseIndex<Listed>>();
    for (const dataset of datasets) {
      const listed = this.listed.get(keyOf(dataset)) as Listed;
      for (const { namespace, name } of [dataset, ...(dataset.facets.symlinks?.identifiers ?? [])])
        for (const key of unique([looseForm(namespace), '']))
          getOrCreate(indexes, key, () => new LooseIndex()).add(name, listed);
    }
    return indexes;
  }
}

function fieldIn(dataset: Listed, given: string): string {
  const field = canonicalName(given);
  dataset.fields ??= fieldsOf(dataset);
  const { exact, loose } = dataset.fields;
  if (exact.size === 0 || exact.has(field)) return field;
  const matches = loose.alike(field) ?? loose.endingIn(field);
  if (matches) return only(matches) ?? field;
  // A schema may list a struct without what is inside it, and a source may put its table's name before a column.
  const [first = '', ...others] = field.split('.');
  const rest = others.join('.');
  const struct = only(loose.alike(first));
  if (struct !== undefined) return `${struct}.${rest}`;
  const isTable = looseForm(dataset.name.name).split(/[./]/).at(-1) === looseForm(first);
  return (isTable ? only(loose.alike(rest)) : undefined) ?? field;
}

function fieldsOf({ mentions }: Listed): NonNullable<Listed['fields']> {
  const exact = new Set(mentions.flatMap(({ facets }) => fieldPathsOf(facets.schema?.fields ?? [])));
  const loose = new LooseIndex<string>();
  for (const path of exact) loose.add(path, path);
  return { exact, loose };
}
