// The parts of the parser's syntax tree that are read or built here. Each node is an object with one key, its kind.

export type Node = Readonly<Record<string, unknown>>;

export interface Identifier {
  readonly name: string;
}

export interface TableName {
  readonly name: Identifier;
  readonly schema?: Identifier | null;
  readonly catalog?: Identifier | null;
}

export interface With {
  readonly ctes: readonly Node[];
}

export interface Select {
  readonly expressions: readonly Node[];
  readonly from?: { readonly expressions: readonly Node[] } | null;
  readonly joins?: readonly { readonly on?: Node | null; readonly using?: readonly Identifier[] }[];
  readonly where_clause?: unknown;
  readonly group_by?: unknown;
  readonly having?: unknown;
  readonly qualify?: unknown;
  readonly with?: With | null;
  readonly into?: { readonly this: Node } | null;
}

/** A node's body, if it is of this kind. The parser gives its tree untyped, so the caller names the shape. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
export function as<T>(node: unknown, kind: string): T | undefined {
  return (node as Record<string, T | undefined> | null | undefined)?.[kind];
}

/** Every node of a kind under this one. It does not look inside those, nor inside the kinds to `skip`. */
export function findAll<T>(root: unknown, kind: string, skip: readonly string[] = []): T[] {
  if (typeof root !== 'object' || root === null) return [];
  return Object.entries(root).flatMap(([key, child]: [string, unknown]) => {
    if (key === kind && typeof child === 'object' && child !== null) return [child as T];
    return skip.includes(key) ? [] : findAll<T>(child, kind, skip);
  });
}

export function qualifiedName({ catalog, schema, name }: TableName): string {
  return [catalog, schema, name].flatMap((part) => part?.name ?? []).join('.');
}

export const identifier = (name: string): Identifier & Node => ({
  name,
  quoted: false,
  trailing_comments: [],
});

export function aliased(expression: Node, name: string): Node {
  const inner = as<{ this: Node }>(expression, 'alias')?.this ?? expression;
  return { alias: { this: inner, alias: identifier(name), column_aliases: [], trailing_comments: [] } };
}

export function innerJoin(table: Node, on: Node): Node & { readonly on: Node } {
  const flags = { use_inner_keyword: false, use_outer_keyword: false, deferred_condition: false };
  return { this: table, on, using: [], kind: 'Inner', ...flags };
}

export function select(parts: Select): Node {
  return {
    select: { joins: [], lateral_views: [], distinct: false, locks: [], leading_comments: [], ...parts },
  };
}
