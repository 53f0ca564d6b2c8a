import { unique } from '#model';
import { type Context, sourcesOf } from './expressions.js';
import {
  columnIn,
  columnsNamed,
  distinct,
  isClosed,
  NO_ROWS,
  opaque,
  type Relation,
  renamed,
  sideBySide,
  type Source,
  usedAs,
} from './relation.js';
import { emptyScope, type FromItem, resolveKnown, type Scope, withItem } from './scope.js';
import {
  type Aliased,
  as,
  type Join,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  NotListed,
  QUERY_KINDS,
  qualifiedName,
  type TableName,
  textOf,
} from './syntax.js';

export interface FromContext extends Context {
  /** A common table expression, a temporary table or one of the event's datasets. Undefined for any other name. */
  readonly table: (name: TableName) => Relation | undefined;
}

/** The built-in functions that make rows from their arguments alone. Any other may read a table of its own. */
const MAKES_ROWS =
  /^(unnest|(pos)?explode\w*|inline\w*|flatten|stack|generat\w+|range|sequence|(open)?json\w*|j_s_o_n\w*|x_?m_?l_?table|nodes|\w*split\w*|regexp_\w+|string_to_table|each)$/i;

/** Adds the entries of a FROM clause and its joins to a scope. What they join on is among its row's shapers. */
export function withJoins(start: Scope, joins: readonly Join[], context: FromContext): Scope {
  return joins.reduce((scope, join) => withJoin(scope, join, context), start);
}

export const crossJoins = (tables: readonly Node[] = []): Join[] => tables.map((table) => ({ this: table }));

function withJoin(left: Scope, join: Join, context: FromContext): Scope {
  if (join.pivots?.length) throw new NotFollowed('a pivot of a join');
  // A derived table may name the entries to its left only after LATERAL or APPLY.
  const derived = as<{ lateral?: boolean }>(join.this, 'subquery');
  const standsAlone = derived && !derived.lateral && !/Apply|Lateral/.test(join.kind ?? '');
  const right = scopeOf(join.this, standsAlone ? emptyScope(left.outer) : left, context);
  const items = [...left.items, ...right.items];
  const both = sideBySide([left.row, right.row]);
  const conditions = sourcesOf([join.on, join.match_condition], { ...left, items, row: both }, context);
  const isNatural = join.kind?.startsWith('Natural') ?? false;
  const shared = isNatural ? sharedNames(left.row, right.row) : (join.using ?? []).map(textOf);
  const keys = shared.map((name) => ({
    name,
    sources: [...columnIn(left.row, name), ...columnIn(right.row, name)],
  }));
  const unknownKeys = isNatural && !isClosed(both) ? (opaque([both]).rest ?? []) : [];
  const joinedOn = [...conditions, ...keys.flatMap(({ sources }) => sources), ...unknownKeys];
  const shapers = distinct([...both.shapers, ...usedAs('JOIN', joinedOn)]);
  // A semi or anti join only filters the left side.
  if (/Semi|Anti/.test(join.kind ?? '') && !join.kind?.startsWith('Right'))
    return { ...left, row: { ...left.row, shapers } };
  const taken = new Set(shared.map(keyOf));
  const others = both.columns.filter(({ name }) => name === null || !taken.has(keyOf(name)));
  // The standard puts the joined columns first.
  return { ...left, items, row: { ...both, columns: [...keys, ...others], shapers } };
}

function sharedNames(left: Relation, right: Relation): string[] {
  const names = left.columns.flatMap(({ name }) => name ?? []);
  return unique(names.filter((name) => columnsNamed(right.columns, name).length > 0));
}

/** The scope of one entry alone. `before` holds the entries to its left, which a lateral one may name. */
function scopeOf(node: Node, before: Scope, context: FromContext): Scope {
  const nested = as<Aliased & { left: Node; joins: Join[] }>(node, 'joined_table');
  if (!nested) return withItem(emptyScope(before.outer), itemOf(node, before, context));
  const inner = withJoins(emptyScope(before), [{ this: nested.left }, ...nested.joins], context);
  return nested.alias ? withItem(emptyScope(null), named(nested, '', inner.row)) : inner;
}

function itemOf(node: Node, before: Scope, context: FromContext): FromItem {
  const kind = kindOf(node);
  const body = node[kind] as Aliased & { this: Node };
  const table = as<TableName>(node, 'table');
  if (table) {
    const name = qualifiedName(table);
    const relation = context.table(table);
    if (relation) return named(table, name, relation);
    // BigQuery reads an array column of an earlier entry as a table.
    const array = name.includes('.') && resolveKnown(before, name.split('.'));
    if (!array) throw new NotListed(`${name} is not among the event's datasets`);
    return generated(table, array);
  }
  if (kind === 'pivot' || kind === 'unpivot') {
    const { name, relation } = itemOf(body.this, before, context);
    return named(body, name, opaque([relation]));
  }
  const wraps = ['alias', 'lateral', 'paren', 'subquery'].includes(kind) && kindOf(body.this);
  if (wraps && ['table', 'joined_table', 'pivot', 'unpivot'].includes(wraps)) {
    const { items, row } = scopeOf(body.this, before, context);
    return named(body, items[0]?.name ?? '', items.length === 1 && items[0] ? items[0].relation : row);
  }
  if (QUERY_KINDS.includes(kind) || (wraps && QUERY_KINDS.includes(wraps))) {
    const query = QUERY_KINDS.includes(kind) ? node : body.this;
    return named(body, '', context.query(query, before));
  }
  if (!MAKES_ROWS.test(functionIn(node))) throw new NotFollowed('a function that may read other tables');
  return generated(body, sourcesOf(node, before, context));
}

/** The name of the function in a FROM clause, under its alias and any LATERAL or TABLE around it. */
function functionIn(node: Node): string {
  const kind = kindOf(node);
  const body = node[kind] as { this: Node; name?: string; method?: { name: string }; args?: Node[] };
  if (kind === 'alias' || kind === 'lateral') return functionIn(body.this);
  if (kind === 'method_call') return body.method?.name === 'nodes' ? 'nodes' : '';
  if (kind !== 'function') return kind;
  const [first] = body.args ?? [];
  return /^table$/i.test(body.name ?? '') && first ? functionIn(first) : (body.name ?? '');
}

function named({ alias, column_aliases: columns }: Aliased, name: string, relation: Relation): FromItem {
  return { name: alias ? textOf(alias) : name, relation: renamed(relation, (columns ?? []).map(textOf)) };
}

/** The rows that a function such as UNNEST makes. Each of their columns comes from all of its arguments. */
export function generated({ alias, column_aliases: given }: Aliased, from: readonly Source[]): FromItem {
  const name = alias ? textOf(alias) : '';
  const sources = usedAs('TRANSFORMATION', from);
  const columns = (given ?? []).map((column) => ({ name: textOf(column), sources }));
  const rest = columns.length > 0 ? null : sources;
  // An array's length decides how many rows there are, even where none of its values is used.
  return { name, relation: { ...NO_ROWS, columns, rest, shapers: usedAs('JOIN', from) } };
}
