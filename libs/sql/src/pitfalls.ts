import { as, findAll, type Identifier, type Node, type Select } from './syntax.js';
import { NotFollowed } from './writes.js';

/** Refuses the forms for which the parser gives a wrong source rather than none. */
export function checkForPitfalls(root: unknown): void {
  if (typeof root !== 'object' || root === null) return;
  const { column_aliases: aliases = [], ctes = [] } = root as {
    column_aliases?: unknown[];
    ctes?: { columns?: unknown[] }[];
  };
  if (aliases.length > 0 || ctes.some(({ columns = [] }) => columns.length > 0)) {
    throw new NotFollowed('a list of names renames the columns of a subquery');
  }
  const query = as<Select>(root, 'select');
  if (query && shadowsAColumn(query.expressions))
    throw new NotFollowed('a name is both an alias and a column');
  for (const child of Object.values(root)) checkForPitfalls(child);
}

/** In `a * 2 AS b, b`, some databases take the second for the column and some for the alias. */
function shadowsAColumn(expressions: readonly Node[]): boolean {
  const aliases = expressions.map((one) => as<{ alias: Identifier }>(one, 'alias')?.alias.name.toLowerCase());
  return expressions.some((expression, index) =>
    findAll<{ name: Identifier; table?: unknown }>(expression, 'column', ['select']).some(
      ({ name, table }) =>
        table == null && aliases.some((alias, other) => other !== index && alias === name.name.toLowerCase()),
    ),
  );
}
