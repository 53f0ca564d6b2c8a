import { unique } from '#model';
import { sourcesOf } from './expressions.js';
import { crossJoins, withJoins } from './from-clause.js';
import { contextOf, type Environment, relationOf, relationOfValues, withCtes } from './queries.js';
import {
  columnsNamed,
  distinct,
  isClosed,
  NO_ROWS,
  opaque,
  type Relation,
  renamed,
  type Source,
  stackedByName,
  usedAs,
} from './relation.js';
import { emptyScope, type Scope } from './scope.js';
import {
  as,
  findAll,
  type Identifier,
  itemsOf,
  type Join,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  pathOf,
  qualifiedName,
  type TableName,
  textOf,
  type With,
} from './syntax.js';

/** The parts of the statements that write. Each kind has only some of them. */
interface Writing extends Node {
  readonly table: TableName;
  readonly name: TableName;
  readonly with?: With | null;
  readonly columns?: readonly (Identifier | { readonly name: Identifier })[];
  readonly partition?: readonly (readonly [Identifier, Node | null])[];
  readonly set?: readonly (readonly [Identifier, Node])[];
  readonly from_clause?: { readonly expressions: readonly Node[] } | null;
  readonly table_joins?: readonly Join[];
  readonly from_joins?: readonly Join[];
  readonly joins?: readonly Join[];
}

/** The table that a statement creates or writes rows into, if there is one. */
export function targetOf(statement: Node): TableName | undefined {
  const kind = kindOf(statement);
  const body = statement[kind] as Writing;
  switch (kind) {
    case 'select':
      return as<TableName>(as<Node>(body.into, 'this'), 'table');
    case 'union':
    case 'intersect':
    case 'except':
      return targetOf(body.left as Node);
    case 'insert':
      return body.table.name.name === '' ? undefined : body.table;
    case 'create_table':
    case 'create_view':
      return body.name;
    case 'update':
    case 'delete':
      return changedTable(body);
    case 'merge':
      return findAll<TableName>(body.this, 'table')[0];
    default:
      return undefined;
  }
}

/** What a statement does to its target's rows. */
export type Effect = 'adds' | 'updates' | 'deletes';

export function effectOf(statement: Node): Effect {
  const kind = kindOf(statement);
  if (kind === 'update') return 'updates';
  if (kind === 'delete') return 'deletes';
  if (kind !== 'merge') return 'adds';
  const verbs = findAll<{ then: Node }>(statement, 'when').map(({ then }) =>
    wordIn(itemsOf(then)[0] ?? then),
  );
  if (verbs.every((verb) => verb === 'DELETE')) return 'deletes';
  return verbs.includes('INSERT') ? 'adds' : 'updates';
}

const wordIn = (node: unknown): string | undefined => as<{ this: string }>(node, 'var')?.this;

/** Undefined for a common table expression, through which Transact-SQL changes a table that is not followed. */
function changedTable(body: Writing): TableName | undefined {
  const table = joinedTarget(body) ?? aliasedTarget(body) ?? namedTarget(body);
  const isCte = body.with?.ctes.some(({ alias }) => keyOf(alias.name) === keyOf(qualifiedName(table)));
  return isCte ? undefined : table;
}

/** In MySQL's `UPDATE a JOIN b SET b.x = …`, the target is not the first table. */
function joinedTarget(body: Writing): TableName | undefined {
  const qualifiers = unique((body.set ?? []).map(([{ name }]) => keyOf(name.split('.').at(-2) ?? '')));
  if (qualifiers.length !== 1) return undefined;
  return tablesBeforeSet(body).find((table) => keyOf(textOf(table.alias ?? table.name)) === qualifiers[0]);
}

function tablesBeforeSet(body: Writing): TableName[] {
  const joined = (body.table_joins ?? []).flatMap((join) => as<TableName>(join.this, 'table') ?? []);
  return [...((body.extra_tables ?? []) as TableName[]), ...joined];
}

const namedTarget = (body: Writing): TableName => (body.tables as TableName[] | undefined)?.[0] ?? body.table;

/** The tables that an UPDATE or a DELETE names after its target. */
function joinsOf(body: Writing): Join[] {
  const listed = [body.extra_tables, body.using].flatMap((tables) => (tables ?? []) as TableName[]);
  const from = [...listed.map((table) => ({ table })), ...(body.from_clause?.expressions ?? [])];
  return [
    ...(body.table_joins ?? []),
    ...crossJoins(from),
    ...(body.from_joins ?? []),
    ...(body.joins ?? []),
  ];
}

/** In `UPDATE a SET … FROM t a`, the target is an entry of the FROM clause. */
function aliasedTarget(body: Writing): TableName | undefined {
  const target = namedTarget(body);
  if (target.alias) return undefined;
  const own =
    body.table === target
      ? []
      : [{ ...body.table, alias: (body.alias as Identifier | null) ?? body.table.alias }];
  return [...own, ...joinsOf(body).flatMap((join) => as<TableName>(join.this, 'table') ?? [])].find(
    (table) =>
      keyOf(table.alias ? textOf(table.alias) : qualifiedName(table)) === keyOf(qualifiedName(target)),
  );
}

/** The sets of rows that a statement writes, with their columns named as the target's. */
export function rowsWrittenBy(statement: Node, target: Relation, around: Environment): Relation[] {
  const kind = kindOf(statement);
  const body = statement[kind] as Writing;
  // OUTPUT … INTO writes a second table.
  if (as(body.output, 'into_table') ?? as(as(body.returning, 'returning'), 'into'))
    throw new NotFollowed('OUTPUT');
  const ctes = (): Environment => withCtes(around, body.with ?? as<With>(body.with_, 'with'), null);
  switch (kind) {
    case 'insert':
      return inserted(body, target, ctes());
    case 'create_table':
    case 'create_view':
      return created(body, withCtes(around, body.with_cte as With | null, null));
    case 'update':
    case 'delete':
      return [changed(body, target, ctes())];
    case 'merge':
      return merged(body, target, ctes());
    default:
      return [relationOf(statement, null, around)];
  }
}

const listedNames = ({ columns = [] }: Pick<Writing, 'columns'>): string[] =>
  columns.map(({ name }) => textOf(name));

/** Rows whose columns fill these by their place. With no names given, those are all of the target's. */
function filling(rows: Relation, names: readonly string[], target: Relation): Relation {
  const all = isClosed(target) ? target.columns.flatMap(({ name }) => name ?? []) : [];
  const filled = names.length > 0 ? names : all;
  return filled.length > 0 && filled.length === rows.columns.length ? renamed(rows, filled) : opaque([rows]);
}

function inserted(body: Writing, target: Relation, environment: Environment): Relation[] {
  const query = (body.query ?? (body.source && allOf(body.source))) as Node | null;
  const rows = query
    ? relationOf(query, null, environment)
    : relationOfValues(body.values as Node[][], emptyScope(null), environment);
  const { partition = [] } = body;
  const partitioned = new Set(partition.map(([{ name }]) => keyOf(name)));
  const listed = listedNames(body);
  const all =
    listed.length > 0 || !isClosed(target) ? listed : target.columns.flatMap(({ name }) => name ?? []);
  // A partition column with no value is filled from the end of the select list.
  const dynamic = partition.flatMap(([{ name }, value]) => (value || all.length === 0 ? [] : name));
  const names = [...all.filter((name) => !partitioned.has(keyOf(name))), ...dynamic];
  const written = body.by_name ? rows : filling(rows, names, target);
  if (!body.on_conflict && !body.replace_where) return [written];

  const own = {
    name: textOf((body.alias as Identifier | null) ?? qualifiedName(body.table)),
    relation: target,
  };
  const proposed = {
    name: textOf((body.source_alias as Identifier | null) ?? 'excluded'),
    relation: written,
  };
  const conflict = as<Node>(body.on_conflict, 'on_conflict');
  const assignments = [...itemsOf(conflict?.action), ...(as<Node[]>(conflict, 'expressions') ?? [])];
  // MySQL's `VALUES(a)` is the proposed value, so there a bare name may be either.
  const row = conflict?.duplicate ? stackedByName(target, written) : target;
  const scope = { ...emptyScope(null), items: [own, proposed], row };
  const conditions = [conflict?.where_, body.replace_where];
  return [written, assigned(assignments.map(assignmentOf), conditions, scope, environment)];
}

/** `INSERT INTO t TABLE s` and `CLONE s` are short for this query. */
export function allOf(table: unknown): Node {
  return { select: { expressions: [{ star: {} }], from: { expressions: [table] } } };
}

function created(body: Writing, environment: Environment): Relation[] {
  const names = [
    ...listedNames(body),
    ...findAll<{ name: Identifier }>(body.schema, 'column_def').map(({ name }) => name.name),
  ];
  const copied = body.clone_source && allOf({ table: body.clone_source });
  const query = (body.as_select ?? body.query ?? copied) as Node | null | undefined;
  if (!query) return [{ ...NO_ROWS, columns: names.map((name) => ({ name, sources: [] })) }];
  const rows = relationOf(query, null, environment);
  // MySQL adds the query's columns to those that are declared, and matches them by name.
  return [environment.dialect === 'mysql' && body.as_select ? rows : renamed(rows, names)];
}

type Assignment = readonly [column: string, value: Node];

function assignmentOf(node: Node): Assignment {
  const sides = as<{ left: Node; right: Node }>(node, 'eq');
  if (!sides) throw new NotFollowed('an assignment');
  return [columnNamed(sides.left), sides.right];
}

function columnNamed(node: Node): string {
  const name = as<Identifier>(node, 'identifier')?.name ?? pathOf(node)?.at(-1);
  if (name === undefined) throw new NotFollowed('an assignment');
  return name;
}

function assigned(
  assignments: readonly Assignment[],
  conditions: unknown,
  scope: Scope,
  environment: Environment,
): Relation {
  const context = contextOf(environment);
  const columns = assignments.map(([name, value]) => ({ name, sources: sourcesOf(value, scope, context) }));
  return { ...NO_ROWS, columns, shapers: shapersOf(conditions, scope, environment) };
}

function shapersOf(conditions: unknown, scope: Scope, environment: Environment): Source[] {
  return distinct([
    ...scope.row.shapers,
    ...usedAs('FILTER', sourcesOf(conditions, scope, contextOf(environment))),
  ]);
}

/** An UPDATE, or a DELETE, which sets no column. */
function changed(body: Writing, target: Relation, environment: Environment): Relation {
  const table = { ...body.table, alias: (body.alias as Identifier | null) ?? body.table.alias };
  const isInFrom = body.table === namedTarget(body) && aliasedTarget(body) !== undefined;
  const joins = [...(isInFrom ? [] : [{ this: { table } }]), ...joinsOf(body)];
  const scope = withJoins(emptyScope(null), joins, contextOf(environment));
  const own = joinedTarget(body) ?? aliasedTarget(body) ?? table;
  const ownNames = [own.name, own.alias ?? ''].map((name) => keyOf(textOf(name)));
  const assignments = (body.set ?? []).map(([{ name }, value]): Assignment => {
    const [column = name, qualifier] = name.split('.').reverse();
    // MySQL can set the columns of any of the joined tables, and Transact-SQL can set variables.
    const isOwn =
      qualifier === undefined
        ? tablesBeforeSet(body).length === 0 ||
          !isClosed(target) ||
          columnsNamed(target.columns, column).length > 0
        : ownNames.includes(keyOf(qualifier));
    if (column.startsWith('@') || !isOwn)
      throw new NotFollowed('an UPDATE of something other than its target');
    return [column, value];
  });
  if (((body.tables as unknown[] | undefined)?.length ?? 0) > 1)
    throw new NotFollowed('a DELETE of several tables');
  return assigned(assignments, [body.where_clause, body.order_by], scope, environment);
}

function merged(merge: Writing, target: Relation, environment: Environment): Relation[] {
  const context = contextOf(environment);
  const source = withJoins(emptyScope(null), [{ this: merge.using as Node }], context);
  const scope = withJoins(source, [{ this: merge.this as Node, on: merge.on as Node | null }], context);
  if (merge.using_cond) throw new NotFollowed('a MERGE with no ON');
  return findAll<{ condition?: Node | null; then: Node }>(merge.whens, 'when').map(({ condition, then }) => {
    const parts = itemsOf(then);
    const [verb = then, first, second] = parts.filter((part) => !('where' in part));
    const conditions = [condition, parts.filter((part) => 'where' in part)];
    const shapers = shapersOf(conditions, scope, environment);
    if (/^(DELETE|DO NOTHING)$/.test(wordIn(verb) ?? '')) return { ...NO_ROWS, shapers };
    if (!first) throw new NotFollowed('a MERGE');
    if ('star' in first) return { ...onlyColumnsOf(target, source.row), shapers };
    if (wordIn(verb) === 'UPDATE')
      return assigned(itemsOf(first).map(assignmentOf), conditions, scope, environment);
    // A row that matched nothing has only the source's columns.
    const values = second ?? first;
    const rows =
      wordIn(values) === 'ROW' ? source.row : relationOfValues([itemsOf(values)], source, environment);
    return { ...filling(rows, second ? itemsOf(first).map(columnNamed) : [], target), shapers };
  });
}

/** `SET *` and `INSERT *` fill each column of the target from the source's column of its name. */
function onlyColumnsOf(target: Relation, source: Relation): Relation {
  if (!isClosed(target)) return source;
  const names = new Set(target.columns.map(({ name }) => keyOf(name ?? '')));
  return { ...source, columns: source.columns.filter(({ name }) => names.has(keyOf(name ?? ''))) };
}
