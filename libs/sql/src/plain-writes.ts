// Some statements write tables in ways of their own. Each is put here as the plain statements that do the same.
import { as, findAll, keyOf, type Node, qualifiedName, type TableName } from './syntax.js';
import { allOf, targetOf } from './writes.js';

interface MultipleInserts {
  readonly expressions: readonly Node[];
  readonly source: Node;
  readonly kind?: string;
}

interface ConditionalInsert {
  readonly this: { readonly insert: { readonly values?: readonly (readonly Node[])[] } };
  readonly expression?: Node | null;
  readonly else_?: Node | null;
}

export function withPlainWrites(statements: readonly Node[]): Node[] {
  const written = new Set<string>();
  return statements.flatMap((statement): Node[] => {
    const inserts = as<MultipleInserts>(statement, 'multitable_inserts');
    const plain = inserts ? insertsOf(inserts) : [...copiesByRename(statement, written), statement];
    for (const table of plain.flatMap((one) => targetOf(one) ?? [])) written.add(keyOf(qualifiedName(table)));
    return plain.length > 0 ? plain : [statement];
  });
}

/** INSERT ALL and INSERT FIRST are one INSERT for each table. Under FIRST or ELSE, earlier conditions count too. */
function insertsOf({ expressions: branches, source, kind }: MultipleInserts): Node[] {
  const inserts = findAll<ConditionalInsert>(branches, 'conditional_insert');
  return inserts.map(({ this: { insert }, else_: otherwise }, index) => {
    const deciding = inserts.slice(kind === 'FIRST' || otherwise ? 0 : index, index + 1);
    const [values] = insert.values ?? [];
    const select = {
      expressions: values ?? [{ star: {} }],
      from: { expressions: [{ subquery: { this: source } }] },
      where_clause: deciding.map(({ expression }) => expression),
    };
    return { insert: { ...insert, query: { select } } };
  });
}

/** A script that fills a table and then renames it has written the table of the new name, in the same schema. */
function copiesByRename(statement: Node, written: ReadonlySet<string>): Node[] {
  const altered = as<{ name: TableName; actions: Node[] }>(statement, 'alter_table');
  if (!altered || !written.has(keyOf(qualifiedName(altered.name)))) return [];
  const { name: old, actions } = altered;
  return findAll<TableName>(actions, 'RenameTable').map((given) => {
    const name = given.schema ? given : { ...old, name: given.name };
    return { create_table: { name, as_select: allOf({ table: old }) } };
  });
}
