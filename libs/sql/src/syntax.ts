// The parts of the parser's syntax tree that are read here. Each node is an object with one key, its kind.

import { canonicalName } from '#model';

export type Node = Readonly<Record<string, unknown>>;

export interface Identifier {
  readonly name: string;
  readonly quoted?: boolean;
}

/** A table, a subquery or a function in FROM, or an expression in a select list. */
export interface Aliased {
  readonly alias?: Identifier | string | null;
  readonly column_aliases?: readonly (Identifier | string)[] | null;
}

export interface TableName extends Aliased {
  readonly name: Identifier;
  readonly schema?: Identifier | null;
  readonly catalog?: Identifier | null;
}

export interface With {
  readonly ctes: readonly { alias: Identifier; this: Node; columns: readonly Identifier[] }[];
  readonly recursive: boolean;
}

export interface Join {
  readonly this: Node;
  readonly kind?: string;
  readonly on?: Node | null;
  readonly using?: readonly Identifier[];
  readonly match_condition?: Node | null;
  readonly pivots?: readonly Node[];
}

export interface Star {
  readonly table?: Identifier | null;
  readonly except?: readonly Identifier[] | null;
  readonly replace?: readonly { this: Node; alias: Identifier }[] | null;
  readonly rename?: readonly (readonly [Identifier, Identifier])[] | null;
}

/** SQL that may move data in a way that is not followed. What is known of the rest would then mislead. */
export class NotFollowed extends Error {}

/** SQL that names a table which its event does not. Another event of the run may name it, and follow the same SQL. */
export class NotListed extends NotFollowed {}

export const QUERY_KINDS: readonly string[] = [
  'select',
  'union',
  'intersect',
  'except',
  'subquery',
  'values',
];

/** A node's body, if it is of this kind. The parser gives its tree untyped, so the caller names the shape. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
export function as<T>(node: unknown, kind: string): T | undefined {
  return (node as Record<string, T | undefined> | null | undefined)?.[kind] ?? undefined;
}

/** The empty text for what is not a node, such as the body of one. */
export function kindOf(node: object): string {
  const [kind = '', ...others] = Object.keys(node);
  return others.length === 0 ? kind : '';
}

/** Every node of a kind under this one. It does not look inside those. */
export function findAll<T>(root: unknown, kind: string): T[] {
  if (typeof root !== 'object' || root === null) return [];
  return Object.entries(root).flatMap(([key, child]: [string, unknown]) =>
    key === kind && typeof child === 'object' && child !== null ? [child as T] : findAll<T>(child, kind),
  );
}

export const textOf = (name: Identifier | string): string => (typeof name === 'string' ? name : name.name);

/** The form in which SQL's names are compared. */
export const keyOf = (name: string): string => canonicalName(name).toLowerCase();

export function qualifiedName({ catalog, schema, name }: TableName): string {
  return [catalog?.name, schema?.name, name.name].filter(Boolean).join('.');
}

/** The parts of a dotted name such as `schema.table.column`, or null for any other expression. */
export function pathOf(node: unknown): string[] | null {
  const column = as<{ name: Identifier; table?: Identifier | null }>(node, 'column');
  if (column) return [...(column.table?.name.split('.') ?? []), column.name.name];
  const dot = as<{ this: Node; field: Identifier }>(node, 'dot');
  const path = dot && pathOf(dot.this);
  return path ? [...path, dot.field.name] : null;
}

export function itemsOf(tuple: unknown): readonly Node[] {
  return as<{ expressions: Node[] }>(tuple, 'tuple')?.expressions ?? [];
}
