import {
  blurred,
  type Column,
  columnIn,
  columnsNamed,
  fieldOf,
  isClosed,
  NO_ROWS,
  type Relation,
  sideBySide,
  type Source,
  spelledIn,
  unlistedIn,
  wholeRowOf,
} from './relation.js';
import { keyOf } from './syntax.js';

/** One entry of a FROM clause, under its alias or its dotted name. */
export interface FromItem {
  readonly name: string;
  readonly relation: Relation;
}

/** What the names in one clause of a query can stand for. */
export interface Scope {
  readonly items: readonly FromItem[];
  /** The columns of all the items, with those that USING or NATURAL joins on taken as one. */
  readonly row: Relation;
  /** The query's own outputs that this clause may name. */
  readonly aliases: readonly Column[];
  readonly clause: 'select list' | 'condition' | 'grouping' | 'order';
  readonly outer: Scope | null;
}

export const emptyScope = (outer: Scope | null): Scope => ({
  items: [],
  row: NO_ROWS,
  aliases: [],
  clause: 'condition',
  outer,
});

export function withItem(scope: Scope, item: FromItem): Scope {
  return { ...scope, items: [...scope.items, item], row: sideBySide([scope.row, item.relation]) };
}

/** Values that databases give under a bare word. */
const BUILT_IN =
  /^(current_(date|time|timestamp|datetime|user|role|schema|catalog)|(session|system)_user|local(time|timestamp)|sys(date|timestamp)|default)$/i;

function levelsOf(scope: Scope | null): Scope[] {
  return scope ? [scope, ...levelsOf(scope.outer)] : [];
}

/** The nearest entry of a FROM clause that goes by this dotted name. */
export function itemNamed(scope: Scope, qualifier: readonly string[]): Relation | undefined {
  const wanted = `.${keyOf(qualifier.join('.'))}`;
  const items = levelsOf(scope).flatMap((level) => level.items);
  const nameOf = ({ name }: FromItem): string => `.${keyOf(name)}`;
  const named = items.find((item) => nameOf(item).endsWith(wanted));
  return (named ?? items.find((item) => item.name !== '' && wanted.endsWith(nameOf(item))))?.relation;
}

/** The sources of a dotted name, where a table in scope or its schema vouches for it. */
export function resolveKnown(scope: Scope, path: readonly string[]): Source[] | null {
  for (let length = path.length - 1; length > 0; length--) {
    const relation = itemNamed(scope, path.slice(0, length));
    if (!relation) continue;
    const { table } = relation;
    const nested = table && spelledIn(table.nestedFields, path.slice(length).join('.'));
    return nested ? [fieldOf(table, nested)] : columnIn(relation, path[length] ?? '');
  }
  const [name = ''] = path;
  for (const { items, row, aliases, clause } of levelsOf(scope)) {
    const own = columnsNamed(aliases, name);
    if (clause === 'order' && own.length > 0) return own.flatMap(({ sources }) => sources);
    for (const { table } of path.length > 1 ? items.map(({ relation }) => relation) : []) {
      const nested = table && spelledIn(table.nestedFields, path.join('.'));
      if (nested) return [fieldOf(table, nested)];
    }
    const listed = columnsNamed(row.columns, name);
    if (listed.length > 0) return listed.flatMap(({ sources }) => sources);
    if (!isClosed(row)) return null;
    if (own.length > 0) return own.flatMap(({ sources }) => sources);
  }
  return null;
}

/** The sources of a dotted name. One that could be several things makes all of their datasets' edges coarse. */
export function resolve(scope: Scope, path: readonly string[]): Source[] {
  const known = resolveKnown(scope, path);
  if (known) return known;
  const [name = ''] = path;
  const levels = levelsOf(scope);
  // A table's name alone stands for its whole row, as in `row_to_json(t)`.
  const whole = itemNamed(scope, path);
  if (whole) return wholeRowOf(whole);
  if (path.length === 1 ? BUILT_IN.test(name) : /^(next|curr)val$/i.test(path.at(-1) ?? '')) return [];

  const nearest = levels.find(({ row }) => !isClosed(row));
  // `user` is a column in some databases, and the session's user in others.
  const mayBeBuiltIn = keyOf(name) === 'user';
  if (!nearest && mayBeBuiltIn) return [];
  // No schema has the name, so it is a variable, or a column that a schema leaves out.
  if (!nearest) return blurred(levels.flatMap(({ row }) => wholeRowOf(row)));
  const further = nearest.clause === 'select list' ? [] : levels.slice(levels.indexOf(nearest) + 1);
  const rivals = further.flatMap(({ row }) => [
    ...unlistedIn(row),
    ...columnsNamed(row.columns, name).flatMap(({ sources }) => sources),
  ]);
  const aliased = columnsNamed(nearest.aliases, name).flatMap(({ sources }) => sources);
  const isItself = (source: Source): boolean =>
    source.kind === 'field' && keyOf(source.field) === keyOf(name);
  if (columnsNamed(nearest.aliases, name).length > 0 && !aliased.some(isItself)) {
    return nearest.clause === 'grouping' ? aliased : blurred([...aliased, ...unlistedIn(nearest.row)]);
  }
  if (nearest.row.open.length === 0 && rivals.length === 0) return unlistedIn(nearest.row);
  const isSure = rivals.length === 0 && path.length === 1 && !mayBeBuiltIn;
  return isSure ? columnIn(nearest.row, name) : blurred([...unlistedIn(nearest.row), ...rivals]);
}
