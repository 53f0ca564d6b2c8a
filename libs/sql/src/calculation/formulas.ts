import type * as Polyglot from '@polyglot-sql/sdk';
import { type Formula, groupBy } from '#model';
import {
  as,
  type Identifier,
  itemsOf,
  type Join,
  keyOf,
  kindOf,
  type Node,
  NotFollowed,
  pathOf,
  QUERY_KINDS,
  qualifiedName,
  type TableName,
} from '../syntax.js';
import { targetOf } from '../writes.js';
import { isGiven, Printer, requireOnly } from './printer.js';
import { clausesOf, finisherOf, type Rows, type Scope } from './rows.js';
import { Queries } from './selects.js';

/** SQL whose parameters have been taken out. */
export interface FormulaWork {
  readonly masked: string;
  readonly dialect: string;
}

export interface Written {
  /** The table's name in lower case, or null for a bare query. */
  readonly target: string | null;
  readonly formulas: readonly Formula[];
}

const COMPUTES_NOTHING =
  /^(truncate|drop|use$|transaction|commit|rollback|grant|revoke|comment|analyze|create_(schema|index|database))/;

/** Gives null where any statement cannot be split by field, since the rest would then hide a change in it. */
export function formulasIn(
  parser: typeof Polyglot,
  masked: string,
  dialect: Polyglot.Dialect,
): Written[] | null {
  try {
    const statements = parser.parse(masked, dialect).ast as Node[] | null | undefined;
    if (!statements) return null;
    const queries = new Queries(new Printer(parser, dialect));
    const written = statements
      .filter((statement) => !COMPUTES_NOTHING.test(kindOf(statement)))
      .map((statement): Written => {
        const table = targetOf(statement);
        const formulas = formulasOf(statement, queries);
        const finish = finisherOf(formulas.map(({ expression }) => expression));
        return {
          target: table ? keyOf(qualifiedName(table)) : null,
          formulas: formulas
            .map((formula) => ({ ...formula, expression: finish(formula.expression) }))
            // The edge says which table is read.
            .filter(
              ({ expression }, index) => !/^FROM [^ ]+$/.test(expression) || isJoin(formulas[index + 1]),
            ),
        };
      })
      .filter(({ formulas }) => formulas.length > 0);
    return [...groupBy(written, ({ target }) => target)].map(([target, same]) => ({
      target,
      formulas: same.flatMap(({ formulas }, index) =>
        formulas.map((one) =>
          same.length > 1 ? { ...one, expression: `statement ${index + 1}: ${one.expression}` } : one,
        ),
      ),
    }));
  } catch {
    // The parser's own failures end here too, and the SQL is then kept whole.
    return null;
  }
}

const isJoin = (formula: Formula | undefined): boolean => /^(\w+ )?JOIN /.test(formula?.expression ?? '');
const filter = (expression: string): Formula => ({ kind: 'FILTER', expression });
const field = (name: string, expression: string): Formula => ({
  kind: 'FIELD',
  field: keyOf(name),
  expression,
});

function formulasOf(statement: Node, around: Queries): Formula[] {
  const kind = kindOf(statement);
  const body = statement[kind] as Node;
  if (QUERY_KINDS.includes(kind)) return byName(around.rowsOf(statement, null));
  const queries = around.with(body.with ?? body.with_ ?? body.with_cte);
  const names = ((body.columns ?? []) as (Identifier | { name: Identifier })[]).map(({ name }) =>
    typeof name === 'string' ? name : name.name,
  );
  switch (kind) {
    case 'create_table':
    case 'create_view': {
      requireOnly({ clone: body.clone_source }, []);
      const query = (body.as_select ?? body.query) as Node | null | undefined;
      if (!query) return [];
      return names.length > 0
        ? byPlace(queries.rowsOf(query, null), names)
        : byName(queries.rowsOf(query, null));
    }
    case 'insert':
      return inserted(body, names, queries);
    case 'update':
    case 'delete':
      return changed(kind, body, queries);
    case 'merge':
      return merged(body, queries);
    default:
      throw new NotFollowed(kind);
  }
}

function byName(rows: Rows): Formula[] {
  return [
    ...rows.columns.map(({ name, text }, index): Formula => {
      if (name !== null) return field(name, text);
      if (rows.open.length > 0) throw new NotFollowed('an output with no name beside a star');
      return { kind: 'FIELD', position: index + 1, expression: text };
    }),
    ...rows.open.map((table) => field('*', `${table}.*`)),
    ...clausesOf(rows).map(filter),
  ];
}

function byPlace(rows: Rows, names: readonly string[]): Formula[] {
  if (rows.open.length > 0 && names.length + rows.columns.length > 0) throw new NotFollowed('a star');
  const columns = rows.columns.map(({ text }, index) => ({ name: names[index] ?? null, text }));
  return byName({ ...rows, columns });
}

function inserted(body: Node, names: readonly string[], queries: Queries): Formula[] {
  requireOnly(body, [
    'table',
    'columns',
    'query',
    'values',
    'with',
    'overwrite',
    'partition',
    'by_name',
    'alias',
  ]);
  const scope: Scope = { items: [], outer: null };
  const partitions = ((body.partition ?? []) as [Identifier, Node | null][]).flatMap(([{ name }, value]) =>
    value ? field(name, queries.text(value, scope)) : [],
  );
  if (isGiven(body.values)) {
    const isData = (value: Node): boolean =>
      /^(literal|null|boolean|neg|parameter|placeholder)$/.test(kindOf(value));
    // Rows that are spelled out are data, and differ from run to run.
    if (!(body.values as Node[][]).flat().every(isData)) throw new NotFollowed('computed values');
    return [field('*', 'values that the statement gives')];
  }
  const rows = queries.rowsOf(body.query as Node, null);
  return [...partitions, ...(body.by_name ? byName(rows) : byPlace(rows, names))];
}

function changed(kind: string, body: Node, queries: Queries): Formula[] {
  requireOnly(body, ['table', 'alias', 'set', 'where_clause', 'with', 'from_clause', 'from_joins']);
  const table = { ...(body.table as TableName), ...(isGiven(body.alias) && { alias: body.alias }) };
  const items = [{ table }, ...(as<Node[]>(body.from_clause, 'expressions') ?? [])];
  const { scope, rows } = queries.from(items, (body.from_joins ?? []) as Join[], null);
  const conditions = queries.conditions(as<Node>(body.where_clause, 'this'), scope);
  return [
    ...((body.set ?? []) as [Identifier, Node][]).map(([{ name }, value]) =>
      field(name.split('.').at(-1) ?? name, queries.text(value, scope)),
    ),
    filter(
      [kind.toUpperCase(), ...clausesOf({ ...rows, conditions })].join(' ').replace('UPDATE FROM', 'UPDATE'),
    ),
  ];
}

function merged(body: Node, queries: Queries): Formula[] {
  requireOnly(body, ['this', 'using', 'on', 'whens', 'with_']);
  const join = { this: unaliased(body.using as Node), kind: 'Inner', on: body.on as Node };
  const { scope, rows } = queries.from([unaliased(body.this as Node)], [join], null);
  const whens = as<Node[]>(as<Node>(body.whens, 'whens'), 'expressions') ?? [];
  const actions = whens.flatMap((node, index) => {
    const when = node.when as Node;
    const [verb, names, values, ...more] =
      'tuple' in (when.then as Node) ? itemsOf(when.then) : [when.then as Node];
    const action = as<{ this: string }>(verb, 'var')?.this.toUpperCase();
    const pairs =
      action === 'INSERT'
        ? itemsOf(values).map((right, place) => ({ left: itemsOf(names)[place], right }))
        : itemsOf(names).map((item) => as<{ left: Node; right: Node }>(item, 'eq'));
    const isFollowed = action === 'DELETE' || (pairs.length > 0 && (action === 'INSERT' || !values));
    if (!isFollowed || more.length > 0) throw new NotFollowed('an action of a merge');
    const matched = as<{ value: boolean }>(when.matched, 'boolean')?.value ? 'MATCHED' : 'NOT MATCHED';
    const isBySource = as<{ value: boolean }>(when.source, 'boolean')?.value ?? isGiven(when.source);
    const state = `WHEN ${matched}${isBySource ? ' BY SOURCE' : ''}`;
    const condition = [state, ...queries.conditions(when.condition as Node | null, scope)].join(' AND ');
    return [
      filter(`${index + 1}. ${condition} THEN ${action ?? ''}`),
      ...pairs.map((pair) => {
        const name = as<Identifier>(pair?.left, 'identifier')?.name ?? pathOf(pair?.left)?.at(-1);
        if (!pair || name === undefined) throw new NotFollowed('a column of a merge');
        return field(name.split('.').at(-1) ?? name, `${condition} THEN ${queries.text(pair.right, scope)}`);
      }),
    ];
  });
  return [
    filter(
      `MERGE ${clausesOf(rows)
        .join(' ')
        .replace(/^FROM /, '')}`,
    ),
    ...actions,
  ];
}

/** In a MERGE the parser wraps a table in its alias. */
function unaliased(item: Node): Node {
  const wrapper = as<{ this: Node; alias: Identifier; column_aliases: Identifier[] }>(item, 'alias');
  if (!wrapper) return item;
  const kind = kindOf(wrapper.this);
  return {
    [kind]: { ...(wrapper.this[kind] as Node), alias: wrapper.alias, column_aliases: wrapper.column_aliases },
  };
}
