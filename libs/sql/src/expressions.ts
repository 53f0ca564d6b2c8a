import { blurred, distinct, type Relation, type Source, type Use, usedAs, wholeRowOf } from './relation.js';
import { itemNamed, resolve, resolveKnown, type Scope } from './scope.js';
import {
  as,
  type Identifier,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  pathOf,
  QUERY_KINDS,
  type Star,
} from './syntax.js';

/** What an expression is read against, apart from the tables in its scope. */
export interface Context {
  readonly dialect: string;
  /** The variables that the script has set so far, under the names by which it would use them. */
  readonly variables: ReadonlyMap<string, readonly Source[]>;
  /** The definitions in the query's WINDOW clause. */
  readonly windows: readonly { readonly name: Identifier; readonly spec: object }[];
  readonly query: (node: Node, outer: Scope) => Relation;
}

const AGGREGATES =
  /^(aggregate_function|count(_if)?|sum(_if)?|avg|min|max|median|mode|any_value|\w+_agg|group_concat|(stddev|var|approx|logical|percentile)\w*)$/;
const DATE_PARTS = /^(year|quarter|month|week|day(ofyear)?|hour|minute|(milli|micro|nano)?second)s?$/i;
/** SQL Server calls these on a column, with the syntax of a function in a schema. */
const COLUMN_METHODS = /^(value|query|exist|nodes|ToString|Get(Level|Ancestor)|IsDescendantOf|ST[A-Z]\w+)$/;
/** These read a query or a table that they are given as a text. */
const RUNS_A_TEXT = /^((query|table|cursor|schema)_to_xml\w*|dblink\w*|getxml(type)?)$/i;
const DIALECTS_WITH_METHODS = ['tsql', 'fabric', 'duckdb', 'oracle', 'generic'];

/** The sources of an expression's value. A kind that has no rule of its own depends on all that is inside it. */
export function sourcesOf(node: unknown, scope: Scope, context: Context): Source[] {
  if (typeof node !== 'object' || node === null) return [];
  const inside = (parts: unknown): Source[] => sourcesOf(parts, scope, context);
  if (Array.isArray(node)) return distinct(node.flatMap(inside));
  const kind = kindOf(node);
  const body = as<Node>(node, kind);
  if (typeof body !== 'object') return [...inside(Object.values(node)), ...namedWindow(node, scope, context)];
  const path = pathOf(node);
  if (path) return sourcesOfName(path, scope, context);
  if (QUERY_KINDS.includes(kind)) {
    const relation = context.query(node as Node, scope);
    return [...wholeRowOf(relation), ...relation.shapers];
  }
  switch (kind) {
    case 'alias':
    case 'paren':
    case 'annotated':
      return inside(body.this);
    case 'exists':
      return [...context.query(body.this as Node, scope).shapers];
    case 'star':
      return sourcesOfStar(body, scope, context);
    case 'identifier':
      return resolveKnown(scope, [(body as unknown as Identifier).name]) ?? [];
    case 'parameter':
      // In Snowflake, `$1` is the first column.
      if (context.dialect === 'snowflake' && body.style === 'Dollar' && body.index != null)
        return blurred(wholeRowOf(scope.row));
      return typeof body.name === 'string' ? valueOfParameter(keyOf(body.name), context) : [];
    case 'connect_by_root': {
      // The parser keeps the column as a bare word.
      const word = as<{ this: string }>(body.this, 'var')?.this;
      return usedAs('TRANSFORMATION', word ? resolve(scope, word.split('.')) : inside(body.this));
    }
    case 'next_value_for':
      return [];
    case 'table':
    case 'raw':
    case 'command':
    case 'property_e_q':
      throw new NotFollowed(kind);
    default:
      return usedAs(useOf(kind), sourcesOfCall(kind, body, scope, context));
  }
}

const useOf = (kind: string): Use => (AGGREGATES.test(kind) ? 'AGGREGATION' : 'TRANSFORMATION');

function valueOfParameter(name: string, { variables }: Context): Source[] {
  return [...(variables.get(`$${name}`) ?? variables.get(name) ?? [])];
}

function sourcesOfName(path: readonly string[], scope: Scope, context: Context): Source[] {
  const [name = ''] = path;
  const variable = context.variables.get(keyOf(name));
  if (name.startsWith('@')) return [...(variable ?? [])];
  if (variable) return resolveKnown(scope, path) ?? [...variable];
  return resolve(scope, path);
}

/** A star inside an expression, as in `OBJECT_CONSTRUCT(*)`, puts every column into one value. */
function sourcesOfStar({ table, except, replace }: Star, scope: Scope, context: Context): Source[] {
  const qualifier = table?.name.split('.');
  const relation = qualifier ? itemNamed(scope, qualifier) : scope.row;
  if (!relation) return resolve(scope, qualifier ?? []);
  const omitted = new Set(except?.map(({ name }) => keyOf(name)));
  const columns = relation.columns.filter(({ name }) => name === null || !omitted.has(keyOf(name)));
  const replacements = replace?.map((one) => one.this);
  return [...wholeRowOf({ ...relation, columns }), ...sourcesOf(replacements, scope, context)];
}

function sourcesOfCall(kind: string, body: Node, scope: Scope, context: Context): Source[] {
  const inside = (parts: unknown): Source[] => sourcesOf(parts, scope, context);
  const called = kind === 'function' ? (body.name as string) : as<Identifier>(body, 'method')?.name;
  if (RUNS_A_TEXT.test(called ?? '')) throw new NotFollowed('a query in a text');
  if (kind === 'method_call') return [...receiverOf(body, scope, context), ...inside(body.args)];
  if (kind === 'lambda') {
    const parameters = (body.parameters as Identifier[]).map(({ name }) => ({ name, sources: [] }));
    // A parameter hides a column of its name, as an output's alias does in ORDER BY.
    const aliases = [...parameters, ...(scope.clause === 'order' ? scope.aliases : [])];
    const own: Scope = { ...scope, aliases, clause: 'order' };
    return sourcesOf(body.body, own, context);
  }
  // These name their columns by a text, which is only known when the query runs.
  if (kind === 'columns' || (kind === 'function' && /^(identifier|columns)$/i.test(body.name as string)))
    return blurred(wholeRowOf(scope.row));
  if (kind === 'function') return inside(valuesAmong(body.args as Node[], body.name as string, context));
  // The parser keeps the star of `JSON_OBJECT(*)` as a flag. That of `COUNT(*)` reads no column.
  return [...(body.star === true && kind !== 'count' ? wholeRowOf(scope.row) : []), ...inside(body)];
}

/** Leaves out the bare words that some functions take, such as the DAY of `TIMESTAMPDIFF(DAY, a, b)`. */
function valuesAmong(args: readonly Node[], name: string, { dialect }: Context): readonly Node[] {
  const isDatePart = (node: unknown): boolean => DATE_PARTS.test(pathOf(node)?.join('.') ?? '');
  if (/^(date|time|timestamp|datetime)_?(add|diff)$/i.test(name) && args.length === 3 && isDatePart(args[0]))
    return args.slice(1);
  if (/^get_format$/i.test(name)) return args.slice(1);
  if (/^trunc$/i.test(name) && dialect === 'snowflake' && isDatePart(args[1])) return args.slice(0, 1);
  return /^convert$/i.test(name) && dialect === 'mysql' ? args.slice(0, 1) : args;
}

/** In `util.to_eur(x)` the first word is a function's schema, and in `doc.value('…')` it is a column. */
function receiverOf(call: Node, scope: Scope, context: Context): Source[] {
  const path = pathOf(call.this);
  if (!path) return sourcesOf(call.this, scope, context);
  if (!DIALECTS_WITH_METHODS.includes(context.dialect)) return [];
  if (COLUMN_METHODS.test((call.method as Identifier).name)) return sourcesOfName(path, scope, context);
  // DuckDB lets any function be called on a column.
  const unknown = context.dialect === 'duckdb' ? blurred(resolve(scope, path)) : [];
  return resolveKnown(scope, path) ?? unknown;
}

function namedWindow(over: object, scope: Scope, context: Context): Source[] {
  const name = as<Identifier>(over, 'window_name')?.name;
  const window = name && context.windows.find((one) => keyOf(one.name.name) === keyOf(name));
  if (!window) return [];
  return sourcesOf(window.spec, scope, {
    ...context,
    windows: context.windows.filter((one) => one !== window),
  });
}
