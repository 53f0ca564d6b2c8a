import {
  aliased,
  as,
  findAll,
  type Identifier,
  innerJoin,
  type Node,
  qualifiedName,
  type Select,
  select,
  type TableName,
  type With,
} from './syntax.js';

/** A query whose rows go into a table. */
export interface Write {
  /** Null for a bare query, as dbt sends for a model. */
  readonly table: string | null;
  readonly query: Node;
  /** The columns that the query's outputs fill: by their own names, by the table's order, or these. */
  readonly columns: 'named' | 'in order' | readonly string[];
}

/** SQL that may write data in a way that is not followed. What is known of the rest would then mislead. */
export class NotFollowed extends Error {}

const QUERIES = ['select', 'union', 'intersect', 'except', 'subquery', 'paren'];
const WRITES_NO_ROWS =
  /^(delete|truncate|drop|use|set|transaction|begin|commit|rollback|grant|comment|analyze|create_(schema|index))/;

interface Target {
  readonly with?: With | null;
  readonly columns?: readonly (Identifier | { readonly name: Identifier })[];
}

/** Every way of writing rows, as plain queries. */
export function writesOf(statement: Node): Write[] {
  const [kind = ''] = Object.keys(statement);
  const body = statement[kind];
  if (WRITES_NO_ROWS.test(kind)) return [];
  if (QUERIES.includes(kind)) {
    const into = as<TableName>(as<Select>(statement, 'select')?.into?.this, 'table');
    const query = into ? { select: { ...(body as Select), into: null } } : statement;
    return [{ table: into ? qualifiedName(into) : null, query, columns: 'named' }];
  }
  if (kind === 'insert') {
    const { table, query, ...target } = body as Target & { table: TableName; query: Node | null };
    return query ? [into(table, query, target, 'in order')] : [];
  }
  if (kind === 'create_table' || kind === 'create_view') {
    const {
      name,
      as_select,
      query = as_select,
      ...target
    } = body as Target & Record<'query' | 'as_select', Node | undefined> & { name: TableName };
    return query ? [into(name, query, target, 'named')] : [];
  }
  if (kind === 'update') return [fromUpdate(body as Update)];
  if (kind === 'merge') return fromMerge(body as Merge);
  throw new NotFollowed(kind);
}

function into(table: TableName, wrapped: Node, target: Target, otherwise: 'named' | 'in order'): Write {
  const names = (target.columns ?? []).map(({ name }) => (typeof name === 'string' ? name : name.name));
  return {
    table: qualifiedName(table),
    query: withCtes(unwrap(wrapped), target.with),
    columns: names.length > 0 ? names : otherwise,
  };
}

function unwrap(query: Node): Node {
  const inner = (as<{ this: Node }>(query, 'subquery') ?? as<{ this: Node }>(query, 'paren'))?.this;
  return inner ? unwrap(inner) : query;
}

function withCtes(query: Node, outer: With | null | undefined): Node {
  const [kind = ''] = Object.keys(query);
  const body = query[kind] as Target;
  return outer
    ? { [kind]: { ...body, with: { ...outer, ctes: [...outer.ctes, ...(body.with?.ctes ?? [])] } } }
    : query;
}

interface Update extends Target {
  readonly table: TableName;
  readonly set: readonly [Identifier, Node][];
  readonly from_clause?: Select['from'];
  readonly from_joins?: Select['joins'];
  readonly table_joins?: Select['joins'];
  readonly where_clause?: unknown;
}

function fromUpdate({
  table,
  set,
  from_clause,
  from_joins = [],
  table_joins = [],
  where_clause,
  with: ctes,
}: Update): Write {
  const query = select({
    expressions: set.map(([, value], index) => aliased(value, `c${index}`)),
    from: { expressions: [{ table }, ...(from_clause?.expressions ?? [])] },
    joins: [...table_joins, ...from_joins],
    where_clause,
  });
  return {
    table: qualifiedName(table),
    query: withCtes(query, ctes),
    columns: set.map(([{ name }]) => name.split('.').at(-1) ?? name),
  };
}

interface Merge {
  readonly this: Node;
  readonly using: Node;
  readonly on: Node;
  readonly whens: Node;
  readonly with_?: Node | null;
}

function fromMerge(merge: Merge): Write[] {
  const [target, source] = [merge.this, merge.using].map(asTableSource) as [Node, Node];
  const table = as<TableName>(target, 'table');
  if (!table) throw new NotFollowed('merge');
  const itemsOf = (tuple: unknown): readonly Node[] =>
    as<{ expressions: Node[] }>(tuple, 'tuple')?.expressions ?? [];
  const nameOf = (column: unknown): string => {
    const name = as<Identifier>(column, 'identifier') ?? as<{ name: Identifier }>(column, 'column')?.name;
    if (!name) throw new NotFollowed('merge');
    return name.name;
  };
  return findAll<{ condition?: Node | null; then: Node }>(merge.whens, 'when').flatMap(
    ({ condition, then }) => {
      const [verb = then, first, second] = itemsOf(then);
      const writesNothing = /^(DELETE|DO NOTHING)$/.test(as<{ this: string }>(verb, 'var')?.this ?? '');
      const assignments = itemsOf(first).map((item) => as<{ left: Node; right: Node }>(item, 'eq'));
      const values = second ? itemsOf(second) : assignments.flatMap((one) => one?.right ?? []);
      const columns = (second ? itemsOf(first) : assignments.map((one) => one?.left)).map(nameOf);
      if (values.length !== columns.length || (values.length === 0 && !writesNothing))
        throw new NotFollowed('merge');
      const query = select({
        expressions: values.map((value, index) => aliased(value as Node, `c${index}`)),
        from: { expressions: [source] },
        joins: [innerJoin(target, merge.on)],
        where_clause: condition && { this: condition },
      });
      return [
        { table: qualifiedName(table), query: withCtes(query, as<With>(merge.with_, 'with')), columns },
      ];
    },
  );
}

/** MERGE wraps a table in its alias, where FROM holds the alias in the table. */
function asTableSource(node: Node): Node {
  const wrapper = as<{ this: Node; alias: Identifier }>(node, 'alias');
  const table = as<TableName>(wrapper?.this, 'table');
  return wrapper && table ? { table: { ...table, alias: wrapper.alias } } : node;
}
