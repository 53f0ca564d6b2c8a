import { byText, unique } from '#model';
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
} from '../syntax.js';
import {
  asOperand,
  bounded,
  conjunctsOf,
  isGiven,
  type Printer,
  requireOnly,
  withoutBrackets,
} from './printer.js';
import {
  apartFrom,
  clausesOf,
  columnIn,
  labelOf,
  listedIn,
  NO_ROWS,
  type Output,
  resolve,
  type Rows,
  rowsOfTable,
  type Scope,
  wholeRowOf,
  withNames,
} from './rows.js';

const SET_OPERATIONS = ['union', 'intersect', 'except'];
const SPLIT_CLAUSES = ['expressions', 'from', 'joins', 'where_clause', 'with', 'into', 'hint', 'distinct'];
const FREELY_ORDERED_JOINS = ['Inner', 'Left', 'Cross', 'Implicit'];

const namesOf = (names: readonly (Identifier | string)[] | null | undefined): string[] =>
  (names ?? []).map((name) => keyOf(textOf(name)));

/** Spells out queries with their aliases, subqueries and common table expressions worked in. */
export class Queries {
  constructor(
    private readonly printer: Printer,
    private readonly ctes: ReadonlyMap<string, Rows> = new Map(),
  ) {}

  with(clause: unknown): Queries {
    const ctes = new Map(this.ctes);
    const queries = new Queries(this.printer, ctes);
    for (const cte of (clause as With | null | undefined)?.ctes ?? []) {
      const name = keyOf(cte.alias.name);
      const isItself = (table: TableName): boolean =>
        typeof table.name === 'object' && keyOf(qualifiedName(table)) === name;
      if ('union' in cte.this && findAll<TableName>(cte.this, 'table').some(isItself))
        throw new NotFollowed('recursion');
      ctes.set(name, withNames(queries.rowsOf(cte.this, null), namesOf(cte.columns)));
    }
    return queries;
  }

  rowsOf(query: Node, outer: Scope | null): Rows {
    const kind = kindOf(query);
    const body = query[kind] as Node;
    const queries = this.with(body.with);
    if (kind === 'select') return queries.select(body, outer);
    if (SET_OPERATIONS.includes(kind)) return queries.setOperation(kind, body, outer);
    if (kind !== 'subquery' && kind !== 'paren') throw new NotFollowed(kind);
    requireOnly(body, ['this', 'alias', 'column_aliases', 'lateral', 'with']);
    return queries.rowsOf(body.this as Node, outer);
  }

  text(expression: Node, scope: Scope, aliases: readonly Output[] = []): string {
    return this.printer.print(withoutBrackets(expression), (node) => this.substitute(node, scope, aliases));
  }

  conditions(condition: Node | null | undefined, scope: Scope): string[] {
    if (!condition) return [];
    return conjunctsOf(condition)
      .map((one) => ('or' in one ? `(${this.text(one, scope)})` : this.text(one, scope)))
      .sort();
  }

  /** Gives the scope with a table or a subquery added. */
  withItem(scope: Scope, item: Node): Scope {
    const table = as<TableName>(item, 'table');
    const { alias, column_aliases: names }: Aliased = item[kindOf(item)] as Node;
    if (table) requireOnly(table, ['name', 'schema', 'catalog', 'alias', 'column_aliases', 'hints']);
    const key = table && keyOf(qualifiedName(table));
    const isLateral = as<Node>(item, 'subquery')?.lateral === true;
    const found =
      key === undefined
        ? this.rowsOf(item, isLateral ? scope : scope.outer)
        : (this.ctes.get(key) ?? rowsOfTable(key));
    const rows = apartFrom(scope, withNames(found, namesOf(names)));
    const name = keyOf(textOf(alias ?? table?.name ?? ''));
    return { ...scope, items: [...scope.items, { name, rows }] };
  }

  /** Reads FROM and its joins. */
  from(items: readonly Node[], joins: readonly Join[], outer: Scope | null): { scope: Scope; rows: Rows } {
    const all: Join[] = [...items.map((item) => ({ this: item, kind: 'Cross' })), ...joins];
    let scope: Scope = { items: [], outer };
    const joined: string[] = [];
    for (const join of all) {
      requireOnly(join, [
        'this',
        'kind',
        'on',
        'using',
        'use_inner_keyword',
        'use_outer_keyword',
        'join_hint',
      ]);
      if (join.kind?.startsWith('Natural')) throw new NotFollowed('a natural join');
      const left = scope.items.map(({ rows }) => rows);
      scope = this.withItem(scope, join.this);
      const right = scope.items.at(-1)?.rows ?? NO_ROWS;
      const keys = namesOf(join.using).map(
        (key) => `${columnIn(left, key) ?? key} = ${columnIn([right], key) ?? key}`,
      );
      const on = [...keys, ...this.conditions(join.on, scope)].join(' AND ');
      const kind = join.kind === 'Inner' ? '' : `${join.kind?.toUpperCase() ?? ''} `;
      if (left.length > 0) joined.push(bounded(`${kind}JOIN ${labelOf(right)}${on && ` ON ${on}`}`));
    }
    const first = scope.items[0]?.rows ?? NO_ROWS;
    if (joined.length === 0) return { scope, rows: first };
    const isFree = all.every(({ kind = '' }) => FREELY_ORDERED_JOINS.includes(kind));
    const base = first.sealed || !isFree ? nested(first) : first;
    return { scope, rows: { ...base, sources: [...base.sources, ...(isFree ? joined.sort() : joined)] } };
  }

  private substitute(node: Node, scope: Scope, aliases: readonly Output[]): string | null {
    const kind = kindOf(node);
    const all = scope.items.map(({ rows }) => rows);
    if (typeof node[kind] !== 'object') return null;
    const path = pathOf(node);
    if (path) return listedIn([{ columns: aliases }], keyOf(path.join('.'))) ?? resolve(scope, path);
    if (kind === 'identifier') return listedIn(all, keyOf((node.identifier as Identifier).name));
    if (kind === 'star') return wholeRowOf(this.star(node.star as Star, scope)).join(', ');
    if (kind !== 'select' && kind !== 'subquery' && !SET_OPERATIONS.includes(kind)) return null;
    const rows = this.rowsOf(node, scope);
    const text = ['SELECT', wholeRowOf(rows).join(', '), ...clausesOf(rows)].join(' ');
    return kind === 'subquery' ? `(${text})` : text;
  }

  private star(star: Star, scope: Scope): Pick<Rows, 'columns' | 'open' | 'clauses'> {
    requireOnly(star, ['table', 'except']);
    const qualifier = star.table && keyOf(star.table.name.split('.').at(-1) ?? '');
    const all = scope.items.filter(({ name }) => !qualifier || name === qualifier).map(({ rows }) => rows);
    if (all.length === 0) throw new NotFollowed('a star spreads a struct');
    const omitted = namesOf(star.except);
    return {
      columns: all.flatMap(({ columns }) => columns).filter(({ name }) => !omitted.includes(name ?? '')),
      open: all.flatMap(({ open }) => open),
      clauses: omitted.filter((name) => listedIn(all, name) === null).map((name) => `EXCEPT ${name}`),
    };
  }

  private select(select: Node, outer: Scope | null): Rows {
    if (isGiven(select.lateral_views)) throw new NotFollowed('a lateral view');
    const items = as<Node[]>(select.from, 'expressions') ?? [];
    const { scope, rows: read } = this.from(items, (select.joins ?? []) as Join[], outer);
    const columns: Output[] = [];
    const open: string[] = [];
    const clauses: string[] = [];
    for (const expression of select.expressions as Node[]) {
      const star = as<Star>(expression, 'star');
      const part = star ? this.star(star, scope) : { ...NO_ROWS, columns: [this.output(expression, scope)] };
      clauses.push(...part.clauses, ...aliasesUsedBy(expression, columns, scope));
      columns.push(...part.columns);
      open.push(...part.open);
    }
    const conditions = this.conditions(as<Node>(select.where_clause, 'this'), scope);
    clauses.push(...aliasesUsedBy(select.where_clause, columns, scope));
    if (select.distinct) clauses.push(`DISTINCT ${wholeRowOf({ columns, open }).sort().join(', ')}`);
    for (const [key, value] of Object.entries(select))
      if (isGiven(value) && !SPLIT_CLAUSES.includes(key) && !key.endsWith('comments'))
        clauses.push(this.clause(select, key, scope, open.length > 0 ? [] : columns, columns));
    const sealed = clauses.length > 0 || findAll(select.expressions, 'window_function').length > 0;
    const base = read.sealed && conditions.length + clauses.length > 0 ? nested(read) : read;
    return {
      columns,
      open,
      sources: base.sources,
      conditions: [...base.conditions, ...conditions],
      clauses: unique([...base.clauses, ...clauses]),
      sealed: sealed || base.sealed,
    };
  }

  private output(expression: Node, scope: Scope): Output {
    const alias = as<Aliased & { this: Node }>(expression, 'alias');
    if (alias) requireOnly(alias, ['this', 'alias']);
    // Transact-SQL names an output in this way, and other dialects compare.
    if (!alias && 'eq' in expression) throw new NotFollowed('an assignment');
    const inner = withoutBrackets(expression);
    const name = alias?.alias ? textOf(alias.alias) : pathOf(as<Node>(inner, 'cast')?.this ?? inner)?.at(-1);
    return {
      name: name === undefined ? null : keyOf(name),
      text: this.text(alias?.this ?? expression, scope),
    };
  }

  /** Writes one clause by printing a query that has no other. A number in GROUP BY or ORDER BY stands for an output. */
  private clause(
    select: Node,
    key: string,
    scope: Scope,
    placed: readonly Output[],
    aliases: readonly Output[],
  ): string {
    const entries =
      key === 'group_by' || key === 'order_by' ? (as<Node[]>(select[key], 'expressions') ?? []) : [];
    const keys = entries.map((entry) => (key === 'order_by' ? (entry.this as Node) : entry));
    const textOfKey = (node: Node): string => {
      const place = Number(as<{ value: string }>(node, 'literal')?.value);
      if (place > placed.length) throw new NotFollowed('a place among the columns of a star');
      return placed[place - 1]?.text ?? this.text(node, scope, aliases);
    };
    const isPlainGrouping =
      key === 'group_by' && Object.values(select[key] as Node).filter(isGiven).length === 1;
    if (isPlainGrouping && keys.length > 0) return `GROUP BY ${keys.map(textOfKey).sort().join(', ')}`;
    const blank = Object.entries(select).map(([other, value]) => [
      other,
      other === key ? value : Array.isArray(value) ? [] : typeof value === 'boolean' ? false : null,
    ]);
    const body = { ...(Object.fromEntries(blank) as Node), ...(key === 'distinct_on' && { distinct: true }) };
    const text = this.printer.printParts({ select: body }, (node) =>
      keys.includes(node) ? textOfKey(node) : this.substitute(node, scope, aliases),
    );
    const grouped =
      key === 'group_by' && keys.length === 0 ? wholeRowOf({ columns: aliases, open: [] }).sort() : [];
    return [text.replace(/^SELECT\s*/, ''), ...grouped].join(' ').trim();
  }

  private setOperation(kind: string, body: Node, outer: Scope | null): Rows {
    requireOnly(body, ['left', 'right', 'all', 'distinct', 'with']);
    const operator = `${kind.toUpperCase()}${body.all ? ' ALL' : ''}`;
    const sidesOf = (query: Node): Node[] => {
      const same = kind === 'except' ? undefined : as<Node>(query, kind);
      if (!same || same.all !== body.all || same.with) return [query];
      requireOnly(same, ['left', 'right', 'all', 'distinct']);
      return [...sidesOf(same.left as Node), ...sidesOf(same.right as Node)];
    };
    const sides = [body.left, body.right]
      .flatMap((side) => sidesOf(side as Node))
      .map((side) => this.rowsOf(side, outer));
    const [first = NO_ROWS] = sides;
    const fits = ({ open, columns }: Rows): boolean =>
      open.length === first.open.length && columns.length === first.columns.length;
    if (!sides.every(fits)) throw new NotFollowed('a star beside named columns');
    const signatureOf = (rows: Rows): string => [labelOf(rows), ...wholeRowOf(rows)].join();
    const ordered =
      kind === 'except' ? sides : sides.toSorted((a, b) => byText(signatureOf(a), signatureOf(b)));
    const columns = first.columns.map(({ name }, index) => {
      const texts = ordered.map((side) => side.columns[index]?.text ?? '');
      return {
        name,
        text: bounded(
          unique(texts).length === 1 ? (texts[0] ?? '') : texts.map(asOperand).join(` ${operator} `),
        ),
      };
    });
    const open = ordered.flatMap((side) => side.open);
    // Only UNION ALL keeps its rows whatever their values are.
    const compared =
      operator === 'UNION ALL' ? [] : [`COMPARING ${wholeRowOf({ columns, open }).sort().join(', ')}`];
    const sources = [bounded(`FROM (${ordered.map(labelOf).join(` ${operator} `)})`)];
    return { columns, open, sources, conditions: [], clauses: compared, sealed: compared.length > 0 };
  }
}

function nested(rows: Rows): Rows {
  return { ...rows, sources: [bounded(`FROM ${labelOf(rows)}`)], conditions: [], clauses: [], sealed: false };
}

/** Some databases let an expression use an earlier output, which only a schema could tell from a table's column. */
function aliasesUsedBy(expression: unknown, earlier: readonly Output[], scope: Scope): string[] {
  const used = findAll<{ name: Identifier; table?: Identifier | null }>(expression, 'column').flatMap(
    ({ name, table }) => (table ? [] : keyOf(name.name)),
  );
  return earlier
    .filter(({ name, text }) => name !== null && used.includes(name) && text !== resolve(scope, [name]))
    .map(({ name, text }) => `WITH ${name ?? ''} AS ${text}`);
}
