import { canonicalName, type NodeId, unique, uniqueBy } from '#model';
import type { SqlTable } from '#openlineage';
import { keyOf, NotFollowed } from './syntax.js';

/** In order: a value that passes through several steps takes the last of these that it meets. */
const DIRECT_USES = ['IDENTITY', 'TRANSFORMATION', 'AGGREGATION'] as const;
export type Use = (typeof DIRECT_USES)[number] | 'FILTER' | 'JOIN' | 'GROUP_BY' | 'SORT';

/** What a value or a set of rows depends on: one field of a dataset, fields that are not known, or only its rows. */
export type Source =
  | { readonly kind: 'field'; readonly dataset: NodeId; readonly field: string; readonly use: Use }
  | { readonly kind: 'unknown' | 'rows'; readonly dataset: NodeId };

export interface Column {
  /** Null for an expression with no alias. */
  readonly name: string | null;
  readonly sources: readonly Source[];
}

/** The rows of a table or a query, in terms of the event's datasets. */
export interface Relation {
  readonly columns: readonly Column[];
  /** The datasets with no full schema, whose further columns it has under their own names. */
  readonly open: readonly SqlTable[];
  /** Where it has further columns that are not simply a dataset's, what any of them may come from. */
  readonly rest: readonly Source[] | null;
  /** What decides which rows it has. */
  readonly shapers: readonly Source[];
  /** The dataset that it is, where it is no query. */
  readonly table?: SqlTable;
}

/** Each `SELECT *, *` doubles the columns, so a short query could otherwise ask for billions. */
const MAX_COLUMNS = 20_000;

export const NO_ROWS: Relation = { columns: [], open: [], rest: null, shapers: [] };

const rankOf = (use: Use): number => (DIRECT_USES as readonly Use[]).indexOf(use);
export const isDirect = (use: Use): boolean => rankOf(use) >= 0;

export function distinct(sources: readonly Source[]): Source[] {
  return uniqueBy(
    sources,
    (one) => one.dataset + (one.kind === 'field' ? `${one.use} ${one.field}` : one.kind),
  );
}

/** What only filters or joins stays so, whatever is done with the value afterwards. */
export function usedAs(use: Use, sources: readonly Source[]): Source[] {
  return distinct(
    sources.map((source) => {
      if (source.kind !== 'field' || !isDirect(source.use)) return source;
      return isDirect(use) && rankOf(use) < rankOf(source.use) ? source : { ...source, use };
    }),
  );
}

/** For sources that may or may not be meant. Their datasets' edges become coarse. */
export function blurred(sources: readonly Source[]): Source[] {
  return distinct(sources.map(({ dataset }) => ({ kind: 'unknown', dataset })));
}

/** A column as the dataset's schema spells it. */
export function spelledIn(columns: readonly string[], name: string): string | undefined {
  return columns.includes(name) ? name : columns.find((column) => keyOf(column) === keyOf(name));
}

export function fieldOf({ id }: SqlTable, field: string): Source {
  return { kind: 'field', dataset: id, field, use: 'IDENTITY' };
}

export function relationOfTable(table: SqlTable): Relation {
  return {
    columns: table.columns.map((name) => ({ name, sources: [fieldOf(table, name)] })),
    open: table.hasFullSchema ? [] : [table],
    rest: null,
    shapers: [{ kind: 'rows', dataset: table.id }],
    table,
  };
}

export const isClosed = ({ open, rest }: Relation): boolean => open.length === 0 && rest === null;

export function columnsNamed(columns: readonly Column[], name: string): Column[] {
  const exact = columns.filter((column) => column.name === name);
  if (exact.length > 0) return exact;
  const key = keyOf(name);
  return columns.filter((column) => column.name !== null && keyOf(column.name) === key);
}

/** The sources of the columns that a relation has beyond those that it lists. */
export function unlistedIn({ open, rest }: Relation): Source[] {
  return [...open.map(({ id }): Source => ({ kind: 'unknown', dataset: id })), ...(rest ?? [])];
}

export function wholeRowOf(relation: Relation): Source[] {
  return distinct([...relation.columns.flatMap(({ sources }) => sources), ...unlistedIn(relation)]);
}

/** The sources of a column that the SQL says this relation has. */
export function columnIn(relation: Relation, name: string): Source[] {
  const { columns, open, rest, table } = relation;
  const listed = columnsNamed(columns, name);
  if (listed.length > 0) return listed.flatMap(({ sources }) => sources);
  // `$2` and `#2` stand for a column by its place.
  if (/^[$#]\d+$/.test(name)) return blurred(wholeRowOf(relation));
  const only = table ?? (open.length === 1 && rest === null ? open[0] : undefined);
  if (only) return [fieldOf(only, canonicalName(name))];
  return isClosed(relation) ? blurred(wholeRowOf(relation)) : unlistedIn(relation);
}

/** A relation whose columns may each come from any column of these. */
export function opaque(relations: readonly Relation[], more: readonly Source[] = []): Relation {
  const shapers = distinct(relations.flatMap((one) => one.shapers));
  return { columns: [], open: [], rest: blurred([...relations.flatMap(wholeRowOf), ...more]), shapers };
}

/** The relation with its first columns under these names. */
export function renamed(relation: Relation, names: readonly string[]): Relation {
  if (names.length === 0) return relation;
  const { columns, shapers } = relation;
  if (!isClosed(relation) || names.length > columns.length) return opaque([relation]);
  const named = columns.map(({ name, sources }, index) => ({ name: names[index] ?? name, sources }));
  return { ...NO_ROWS, columns: named, shapers };
}

/** The columns of all of them, side by side. */
export function sideBySide(relations: readonly Relation[]): Relation {
  const columns = relations.flatMap((relation) => relation.columns);
  if (columns.length > MAX_COLUMNS) throw new NotFollowed('too many columns');
  return {
    columns,
    open: unique(relations.flatMap(({ open }) => open)),
    rest: relations.some(({ rest }) => rest) ? distinct(relations.flatMap(({ rest }) => rest ?? [])) : null,
    shapers: distinct(relations.flatMap(({ shapers }) => shapers)),
  };
}

/** The rows of both, with their columns matched by place. */
export function stacked(top: Relation, bottom: Relation): Relation {
  const shapers = distinct([...top.shapers, ...bottom.shapers]);
  if (!isClosed(top)) return opaque([top, bottom]);
  const fits = isClosed(bottom) && top.columns.length === bottom.columns.length;
  const unknown = fits ? [] : blurred(wholeRowOf(bottom));
  const columns = top.columns.map(({ name, sources }, index) => ({
    name,
    sources: distinct([...sources, ...(fits ? (bottom.columns[index]?.sources ?? []) : unknown)]),
  }));
  return { ...NO_ROWS, columns, shapers };
}

/** The rows of both, with their columns matched by name. */
export function stackedByName(top: Relation, bottom: Relation): Relation {
  const both = sideBySide([top, bottom]);
  const sourcesIn = (relation: Relation, name: string): Source[] => {
    const listed = columnsNamed(relation.columns, name);
    return listed.length > 0 ? listed.flatMap(({ sources }) => sources) : unlistedIn(relation);
  };
  const columns = uniqueBy(both.columns, (column) =>
    column.name === null ? column : keyOf(column.name),
  ).map(({ name, sources }) => ({
    name,
    sources: name === null ? sources : distinct([...sourcesIn(top, name), ...sourcesIn(bottom, name)]),
  }));
  return {
    columns,
    open: [],
    rest: isClosed(both) ? null : distinct(unlistedIn(both)),
    shapers: both.shapers,
  };
}
