import { sourcesOf } from './expressions.js';
import { crossJoins, type FromContext, generated, withJoins } from './from-clause.js';
import {
  blurred,
  type Column,
  columnIn,
  distinct,
  isClosed,
  NO_ROWS,
  opaque,
  type Relation,
  renamed,
  sideBySide,
  type Source,
  stacked,
  stackedByName,
  usedAs,
  wholeRowOf,
} from './relation.js';
import { emptyScope, itemNamed, resolve, resolveKnown, type Scope, withItem } from './scope.js';
import {
  type Aliased,
  as,
  findAll,
  type Identifier,
  type Join,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  pathOf,
  qualifiedName,
  type Star,
  type TableName,
  textOf,
  type With,
} from './syntax.js';

/** What a query is read against. Its subqueries are read against the same, with its own WITH clause added. */
export type Environment = Omit<FromContext, 'query' | 'windows'>;

interface Select extends Node {
  readonly expressions: readonly Node[];
  readonly from?: { readonly expressions: readonly Node[] } | null;
  readonly joins?: readonly Join[];
  readonly lateral_views?: readonly (Aliased & { this: Node; table_alias?: Identifier | null })[];
  readonly windows?: FromContext['windows'] | null;
  readonly group_by?: { readonly expressions: readonly Node[]; readonly all?: boolean | null } | null;
}

export const isTransactSql = (dialect: string): boolean => dialect === 'tsql' || dialect === 'fabric';

export function contextOf(environment: Environment, windows: FromContext['windows'] = []): FromContext {
  return { ...environment, windows, query: (node, outer) => relationOf(node, outer, environment) };
}

export function relationOf(query: Node, outer: Scope | null, around: Environment): Relation {
  const kind = kindOf(query);
  const body = query[kind] as Node;
  const environment = withCtes(around, body.with as With | undefined, outer);
  const inner = (part: unknown): Relation => relationOf(part as Node, outer, environment);
  switch (kind) {
    case 'select':
      return relationOfSelect(body as Select, outer, environment);
    case 'subquery':
    case 'paren':
    case 'annotated':
      return sorted(inner(body.this), body, environment);
    case 'union':
    case 'intersect': {
      const stack = body.by_name || body.corresponding ? stackedByName : stacked;
      return sorted(stack(inner(body.left), inner(body.right)), body, environment);
    }
    case 'except': {
      const kept = inner(body.left);
      const removed = inner(body.right);
      const filters = [...removed.shapers, ...usedAs('FILTER', wholeRowOf(removed))];
      return sorted({ ...kept, shapers: distinct([...kept.shapers, ...filters]) }, body, environment);
    }
    case 'values': {
      const rows = (body.expressions as { expressions: Node[] }[]).map(({ expressions }) => expressions);
      return relationOfValues(rows, emptyScope(outer), environment);
    }
    default:
      throw new NotFollowed(kind);
  }
}

export function relationOfValues(
  rows: readonly (readonly Node[])[],
  scope: Scope,
  environment: Environment,
): Relation {
  const context = contextOf(environment);
  const columns = (rows[0] ?? []).map((_, index) => {
    const values = rows.map((row) => row[index]);
    return { name: null, sources: sourcesOf(values, scope, context) };
  });
  return { ...NO_ROWS, columns };
}

export function withCtes(
  around: Environment,
  clause: With | null | undefined,
  outer: Scope | null,
): Environment {
  let environment = around;
  for (const cte of clause?.ctes ?? []) {
    const before = environment;
    const isIt = (table: TableName): boolean => keyOf(qualifiedName(table)) === keyOf(cte.alias.name);
    const defining = (relation: Relation): Environment => ({
      ...before,
      table: (table) => (isIt(table) ? relation : before.table(table)),
    });
    const read = (query: Node, within: Environment): Relation =>
      renamed(relationOf(query, outer, within), cte.columns.map(textOf));
    const names = findAll<TableName>(cte.this, 'table').filter((table) => typeof table.name === 'object');
    // Several databases let a common table expression name itself with no RECURSIVE.
    const recurs =
      'union' in cte.this && names.some((one) => isIt(one) && (clause?.recursive || !before.table(one)));
    let relation = read(recurs ? anchorOf(cte.this) : cte.this, before);
    // Each round can carry a value into one more column, so they go on until one adds nothing.
    for (let size = -1; recurs && size < sizeOf(relation);) {
      size = sizeOf(relation);
      relation = read(cte.this, defining(relation));
    }
    environment = defining(relation);
  }
  return environment;
}

function anchorOf(query: Node): Node {
  const left = as<{ left: Node }>(query, 'union')?.left;
  return left ? anchorOf(left) : query;
}

function sizeOf({ columns, rest, shapers }: Relation): number {
  return columns.reduce((sum, { sources }) => sum + sources.length, shapers.length + (rest?.length ?? 0));
}

/** The ORDER BY of a set operation or of a query in brackets names its outputs. */
function sorted(relation: Relation, { order_by: order }: Node, environment: Environment): Relation {
  if (!order) return relation;
  const scope = withItem(emptyScope(null), { name: '', relation });
  const keys = keysOf(order, relation, scope, contextOf(environment));
  return { ...relation, shapers: distinct([...relation.shapers, ...usedAs('SORT', keys)]) };
}

/** The sources of a GROUP BY or an ORDER BY, in which a number stands for the output in that place. */
function keysOf(clause: unknown, outputs: Relation, scope: Scope, context: FromContext): Source[] {
  return (as<Node[]>(clause, 'expressions') ?? []).flatMap((key) => {
    const literal = as<{ literal_type: string; value: string }>(key.this ?? key, 'literal');
    if (literal?.literal_type !== 'number') return sourcesOf(key.this ?? key, scope, context);
    const column = isClosed(outputs) ? outputs.columns[Number(literal.value) - 1] : undefined;
    return column?.sources ?? blurred(wholeRowOf(outputs));
  });
}

function relationOfSelect(select: Select, outer: Scope | null, environment: Environment): Relation {
  const { expressions, from, joins = [], lateral_views: views = [], windows, ...clauses } = select;
  const { group_by: groups, order_by: order, having, qualify, distinct_on: firstOf, ...modifiers } = clauses;
  const {
    with: ctes,
    into,
    hint,
    locks,
    for_json: json,
    for_xml: xml,
    exclude,
    kind,
    ...filters
  } = modifiers;
  const context = contextOf(environment, windows ?? []);
  let scope = withJoins(emptyScope(outer), [...crossJoins(from?.expressions), ...joins], context);
  for (const view of views) {
    const sources = sourcesOf(view.this, scope, context);
    scope = withItem(scope, generated({ ...view, alias: view.table_alias }, sources));
  }

  const parts: Relation[] = [];
  const aliases: Column[] = [];
  for (const expression of expressions) {
    const part = outputsOf(expression, { ...scope, aliases, clause: 'select list' }, context);
    parts.push(part);
    if (!('star' in expression)) aliases.push(...part.columns);
  }
  const outputs = sideBySide(parts);
  const within = (clause: Scope['clause']): Scope => ({ ...scope, aliases, clause });
  const isAggregated = (source: Source): boolean => source.kind === 'field' && source.use === 'AGGREGATION';
  const grouped = groups?.all
    ? outputs.columns.flatMap(({ sources }) => (sources.some(isAggregated) ? [] : sources))
    : [];
  const shapers = distinct([
    ...scope.row.shapers,
    ...usedAs('FILTER', sourcesOf(Object.values(filters), within('condition'), context)),
    ...usedAs('FILTER', sourcesOf([having, qualify, firstOf], within('grouping'), context)),
    ...usedAs('GROUP_BY', [...grouped, ...keysOf(groups, outputs, within('grouping'), context)]),
    ...usedAs('SORT', keysOf(order, outputs, within('order'), context)),
  ]);
  const isGiven = (list: unknown): boolean => Array.isArray(list) && list.length > 0;
  if (isGiven(exclude)) return { ...opaque([outputs]), shapers };
  // FOR JSON and FOR XML put all the outputs into one value.
  if (!isGiven(json) && !isGiven(xml)) return { ...outputs, shapers };
  const document = { name: null, sources: usedAs('TRANSFORMATION', wholeRowOf(outputs)) };
  return { ...NO_ROWS, columns: [document], shapers };
}

/** The columns that one entry of a select list gives. */
function outputsOf(expression: Node, scope: Scope, context: FromContext): Relation {
  const commented = as<{ this: Node }>(expression, 'annotated')?.this;
  if (commented) return outputsOf(commented, scope, context);
  const star = as<Star>(expression, 'star');
  if (star) return expanded(star, scope, context);
  const alias = as<Aliased & { this: Node }>(expression, 'alias');
  const assigned = assignmentIn(expression);
  // With no dialect, `a = b` names an output only if no table has a column `a`, and otherwise may do either.
  const isUnsure = assigned && context.dialect === 'generic';
  const isAlias =
    assigned &&
    (isTransactSql(context.dialect) ||
      (isUnsure && isClosed(scope.row) && !resolveKnown(scope, [assigned.name])));
  const sources = sourcesOf(isAlias ? assigned.value : expression, scope, context);
  if (isUnsure && !isAlias) return { ...NO_ROWS, columns: [{ name: null, sources: blurred(sources) }] };
  // These give several columns, whose names and number are not known.
  const spreads =
    pathOf(expression)?.at(-1) === '*' || as<{ field: Identifier }>(expression, 'dot')?.field.name === '*';
  if (spreads) return { ...NO_ROWS, rest: sources };
  const several = alias?.column_aliases?.map((name) => ({ name: textOf(name), sources }));
  if (several?.length) return { ...NO_ROWS, columns: several };
  const name = isAlias ? assigned.name : alias?.alias ? textOf(alias.alias) : nameOf(expression);
  return { ...NO_ROWS, columns: [{ name, sources }] };
}

/** The two sides of `name = value`, by which Transact-SQL names an output or sets a variable. */
export function assignmentIn(expression: Node): { name: string; value: Node } | null {
  const { left, right } = as<{ left: Node; right: Node }>(expression, 'eq') ?? {};
  const path = pathOf(left);
  const literal = as<{ literal_type: string; value: string }>(left, 'literal');
  const name = path?.length === 1 ? path[0] : literal?.literal_type === 'string' ? literal.value : undefined;
  return name !== undefined && right ? { name, value: right } : null;
}

function nameOf(expression: Node): string | null {
  const inner = as<{ this: Node }>(expression, 'paren') ?? as<{ this: Node }>(expression, 'cast');
  return inner ? nameOf(inner.this) : (pathOf(expression)?.at(-1) ?? null);
}

function expanded({ table, except, replace, rename }: Star, scope: Scope, context: FromContext): Relation {
  const qualifier = table?.name.split('.');
  const relation = qualifier ? itemNamed(scope, qualifier) : scope.row;
  // The star spreads a struct column.
  if (!relation) return { ...NO_ROWS, rest: resolve(scope, qualifier ?? []) };
  const changed = new Map<string, Column>();
  for (const { alias, this: value } of replace ?? [])
    changed.set(keyOf(alias.name), { name: alias.name, sources: sourcesOf(value, scope, context) });
  for (const [{ name: from }, { name }] of rename ?? [])
    changed.set(keyOf(from), {
      name,
      sources: changed.get(keyOf(from))?.sources ?? columnIn(relation, from),
    });
  const omitted = new Set(except?.map(({ name }) => keyOf(name)));
  const listed = relation.columns
    .filter(({ name }) => !omitted.has(keyOf(name ?? '')))
    .map((column) => changed.get(keyOf(column.name ?? '')) ?? column);
  const unlisted = [...changed.values()].filter((column) => !listed.includes(column));
  return { columns: [...listed, ...unlisted], open: relation.open, rest: relation.rest, shapers: [] };
}
