import { type NamedNode, namedNode, unique, uniqueBy } from '#model';
import type { SqlTable, SqlWork } from '#openlineage';
import { keyOf, qualifiedName, type TableName } from './syntax.js';

const dotted = (name: string): string => `.${keyOf(name)}`;
const endAlike = (a: string, b: string): boolean =>
  dotted(a).endsWith(dotted(b)) || dotted(b).endsWith(dotted(a));

/** The datasets that a name in the SQL may stand for. A closer kind of match shuts out the looser ones. */
function matching(name: string, datasets: readonly SqlTable[]): SqlTable[] {
  const tests: ((own: string) => boolean)[] = [
    (own) => own === name,
    (own) => keyOf(own) === keyOf(name),
    (own) => endAlike(own, name),
  ];
  const found = tests.map((test) => datasets.filter((dataset) => test(dataset.name)));
  return uniqueBy(found.find((some) => some.length > 0) ?? [], ({ id }) => id);
}

const only = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

/** Tells which of an event's datasets the tables in its SQL are. */
export class Tables {
  /** The tables that the SQL writes and the event does not name at all. */
  readonly added: NamedNode[] = [];
  private readonly written = new Map<string, SqlTable>();
  private readonly named: readonly string[];

  /** `named` holds every table in the SQL, and `targets` those that it writes. */
  constructor(
    private readonly work: SqlWork,
    named: readonly TableName[],
    targets: readonly TableName[],
    isTemporary: (table: TableName) => boolean,
  ) {
    this.named = unique(named.map(qualifiedName));
    const unlisted: TableName[] = [];
    for (const target of uniqueBy(targets, (one) => keyOf(qualifiedName(one)))) {
      const name = qualifiedName(target);
      const outputs = matching(name, work.outputs);
      const inputs = matching(name, work.inputs).filter((input) => !this.goesByAnotherName(input, name));
      const listed = only(outputs.length > 0 ? outputs : inputs);
      if (listed) this.written.set(keyOf(name), listed);
      else if (outputs.length + inputs.length === 0 && !isTemporary(target)) unlisted.push(target);
    }
    const explained = new Set([...this.written.values()].map(({ id }) => id));
    const unexplained = work.outputs.filter(({ id }) => !explained.has(id));
    for (const target of unlisted) {
      const node = unexplained.some((output) => mayBe(output, target)) ? null : this.nodeFor(target);
      if (!node) continue;
      this.added.push(node);
      const table = {
        ...node,
        columns: [],
        nestedFields: [],
        untraced: [],
        hasFullSchema: false,
        isPath: false,
      };
      this.written.set(keyOf(qualifiedName(target)), table);
    }
  }

  /** The dataset that a statement with this target writes. */
  target(table: TableName): SqlTable | undefined {
    return this.written.get(keyOf(qualifiedName(table)));
  }

  /** The dataset that a query reads under this name. */
  source(table: TableName): SqlTable | undefined {
    const name = qualifiedName(table);
    const { inputs, outputs } = this.work;
    const dataset =
      this.target(table) ?? only(matching(name, [...inputs, ...outputs])) ?? only(matching(name, inputs));
    if (!dataset) return undefined;
    // `stage.orders` and `mart.orders` both end as a dataset `orders` does, and at most one of them is it.
    const isShared = (other: string): boolean => !endAlike(other, name) && endAlike(other, dataset.name);
    if (dotted(name).length > dotted(dataset.name).length && this.named.some(isShared)) return undefined;
    return (
      [...inputs, ...outputs].find(({ id, hasFullSchema }) => id === dataset.id && hasFullSchema) ?? dataset
    );
  }

  /** In `INSERT INTO orders SELECT * FROM raw.orders`, the target is not the input. */
  private goesByAnotherName(input: SqlTable, name: string): boolean {
    return this.named.some((other) => other.length > name.length && endAlike(other, input.name));
  }

  /** A target takes its namespace, the parts that its name leaves out, and its letter case from the tables beside it. */
  private nodeFor(target: TableName): NamedNode | null {
    const tables = [...this.work.inputs, ...this.work.outputs].filter(({ isPath }) => !isPath);
    const others = this.named.filter((name) => name !== qualifiedName(target));
    const neighbours = others.flatMap((name) => matching(name, tables).map((table) => ({ name, table })));
    const models = neighbours.length > 0 ? neighbours.map(({ table }) => table) : tables;
    const namespace = only(unique(models.map((table) => table.namespace)));
    if (namespace === undefined) return null;
    const inCase = (text: string): string =>
      models.every(({ name }) => name === name.toLowerCase())
        ? text.toLowerCase()
        : models.every(({ name }) => name === name.toUpperCase())
          ? text.toUpperCase()
          : text;
    const parts = [target.catalog, target.schema, target.name].flatMap((part) =>
      part?.name ? (part.quoted ? part.name : inCase(part.name)).split('.') : [],
    );
    // Only another bare name tells which schema a bare name is in.
    const prefixes = neighbours
      .filter(({ name }) => parts.length > 1 || !name.includes('.'))
      .map(({ table }) => table.name.split('.').slice(0, -parts.length).join('.'));
    const name = [only(unique(prefixes)), ...parts].filter(Boolean).join('.');
    return namedNode('DATASET', { namespace, name });
  }
}

/** An output that the SQL does not name may be a target's folder, or the table that a working copy is renamed to. */
function mayBe({ isPath, name }: SqlTable, target: TableName): boolean {
  const lastPart = (text: string): string => keyOf(text.split('.').at(-1) ?? text);
  return isPath || lastPart(target.name.name).includes(lastPart(name));
}
