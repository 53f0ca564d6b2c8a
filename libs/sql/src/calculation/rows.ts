// A query's columns and rows as text, in terms of the tables that it reads. No schema is used, since the events of
// one run often differ in whether they have one.
import { unique } from '#model';
import { keyOf, NotFollowed } from '../syntax.js';

export interface Output {
  /** Null for an expression with no alias. */
  readonly name: string | null;
  readonly text: string;
}

export interface Rows {
  readonly columns: readonly Output[];
  /** The tables whose further columns it has under their own names. */
  readonly open: readonly string[];
  /** FROM and the joins. */
  readonly sources: readonly string[];
  /** The conditions of WHERE. */
  readonly conditions: readonly string[];
  /** Grouping, limits and the like. */
  readonly clauses: readonly string[];
  /** A further condition would mean something else inside it than outside. */
  readonly sealed: boolean;
}

export interface Scope {
  readonly items: readonly { readonly name: string; readonly rows: Rows }[];
  readonly outer: Scope | null;
}

export const NO_ROWS: Rows = {
  columns: [],
  open: [],
  sources: [],
  conditions: [],
  clauses: [],
  sealed: false,
};

// A table's name stands between two private characters until it is known whether columns need it.
const TABLES = /\uE000([^\uE001]*)\uE001/g;

export function rowsOfTable(name: string): Rows {
  const table = `\uE000${name}\uE001`;
  return { ...NO_ROWS, open: [table], sources: [`FROM ${table}`] };
}

/** Gives each text with its tables' names, which a column goes without where all are of one table. */
export function finisherOf(texts: readonly string[]): (text: string) => string {
  const tables = unique(texts.flatMap((text) => [...text.matchAll(TABLES)].map(([, name = '']) => name)));
  const shortOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
  const labelOf = (name: string): string =>
    tables.some((other) => other !== name && shortOf(other) === shortOf(name)) ? name : shortOf(name);
  return (text) =>
    (tables.length > 1 ? text : text.replace(/\uE000[^\uE001]*\uE001\./g, '')).replace(
      TABLES,
      (_, name: string) => labelOf(name),
    );
}

export function clausesOf({ sources, conditions, clauses }: Rows): string[] {
  return [
    ...sources,
    ...unique(conditions)
      .sort()
      .map((one) => `WHERE ${one}`),
    ...clauses,
  ];
}

/** Gives a table's name, or in brackets how a query picks its rows. */
export function labelOf(rows: Rows): string {
  const clauses = clausesOf(rows);
  const text = clauses.join(' ').replace(/^FROM /, '');
  // A window has no clause, yet it sees the rows as they are before any outer condition or join.
  if (rows.sealed && rows.clauses.length === 0) return `(${text} WINDOWED)`;
  return clauses.length === 1 && rows.sources.length === 1 ? text : `(${text})`;
}

function tablesIn(scope: Scope | null): string[] {
  if (!scope) return [];
  const own = scope.items.flatMap(({ rows }) => clausesOf(rows).join().match(TABLES) ?? []);
  return [...own, ...tablesIn(scope.outer)];
}

/** Numbers a table that the scope has already, so that the two sides of a self-join stay apart. */
export function apartFrom(scope: Scope, rows: Rows): Rows {
  const taken = new Set(tablesIn(scope));
  const own = unique(clausesOf(rows).join().match(TABLES) ?? []);
  const renames = new Map<string, string>();
  for (const table of own.filter((one) => taken.has(one))) {
    let free = table;
    for (let number = 2; taken.has(free) || own.includes(free); number++)
      free = `${table.slice(0, -1).replace(/#\d+$/, '')}#${number}\uE001`;
    taken.add(free);
    renames.set(table, free);
  }
  const rename = (text: string): string => text.replace(TABLES, (table) => renames.get(table) ?? table);
  return {
    columns: rows.columns.map(({ name, text }) => ({ name, text: rename(text) })),
    open: rows.open.map(rename),
    sources: rows.sources.map(rename),
    conditions: rows.conditions.map(rename),
    clauses: rows.clauses.map(rename),
    sealed: rows.sealed,
  };
}

export function withNames(rows: Rows, names: readonly string[]): Rows {
  if (names.length === 0) return rows;
  if (rows.open.length > 0) throw new NotFollowed('the columns of a star are named by their place');
  const columns = rows.columns.map(({ name, text }, index) => ({ name: names[index] ?? name, text }));
  return { ...rows, columns };
}

export function wholeRowOf({ columns, open }: Pick<Rows, 'columns' | 'open'>): string[] {
  return [...open.map((table) => `${table}.*`), ...columns.map(({ text }) => text)];
}

/** Gives the text of a column that one of these queries lists. */
export function listedIn(all: readonly Pick<Rows, 'columns'>[], name: string): string | null {
  const texts = all.flatMap(({ columns }) => columns.flatMap((one) => (one.name === name ? one.text : [])));
  return texts.length > 0 ? unique(texts).join(' or ') : null;
}

export function columnIn(all: readonly Rows[], name: string): string | null {
  const [table, ...others] = all.flatMap(({ open }) => open);
  return listedIn(all, name) ?? (table === undefined ? null : others.length > 0 ? name : `${table}.${name}`);
}

/** Gives the text for a name such as `l.balance` or `address.city`. */
export function resolve(start: Scope, path: readonly string[]): string {
  const parts = path.map(keyOf);
  const [first = ''] = parts;
  const within = (text: string, from: number): string => [text, ...parts.slice(from)].join('.');
  for (let scope: Scope | null = start; scope; scope = scope.outer) {
    for (const [index, name] of parts.slice(1).entries()) {
      const item = scope.items.find((one) => one.name === parts[index]);
      if (!item) continue;
      if (name === '*') return wholeRowOf(item.rows).join(', ');
      return within(columnIn([item.rows], name) ?? name, index + 2);
    }
  }
  let guess: string | null = null;
  for (let scope: Scope | null = start; scope; scope = scope.outer) {
    const all = scope.items.map(({ rows }) => rows);
    const row = scope.items.find(({ name, rows }) => name === first && rows.columns.length > 0);
    const listed = listedIn(all, first) ?? (row && wholeRowOf(row.rows).join(', '));
    if (listed) return within(listed, 1);
    guess ??= columnIn(all, first);
  }
  return within(guess ?? first, 1);
}
