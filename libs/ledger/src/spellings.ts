import { groupBy, type NamedNode, type NodeId, type Rules } from '#model';
import { fromColumn, insertRows, type Sql } from './database/sql.js';
import { registerNodes } from './names.js';

// Events stay indexed by the names that they came with. This index leads from a name to every spelling that
// some rule has ever mapped to it, and the rules of the commit in question pick among those.

/** Makes known the names that the rules give these nodes. */
export async function registerSpellings(
  sql: Sql,
  commit: number,
  nodes: readonly NamedNode[],
  rules: Rules,
): Promise<void> {
  const renamed = nodes
    .map((given) => ({ given, name: rules.spell(given) }))
    .filter(({ given, name }) => given.id !== name.id);
  await registerNodes(
    sql,
    commit,
    renamed.map(({ name }) => name),
  );
  const rows = renamed.map(({ given, name }) => ({ node: name.id, spelling: given.id }));
  await insertRows(sql, 'spellings', { node: 'uuid', spelling: 'uuid' }, rows, 'ON CONFLICT DO NOTHING');
}

/** For each node, the ids under which events name it. */
export async function spellingsOf(sql: Sql, ids: readonly NodeId[], rules: Rules): Promise<NodeId[][]> {
  if (!rules.renameAnything) return ids.map((id) => [id]);
  const rows = await sql.rows<NamedNode>(
    `SELECT id, namespace, name FROM nodes
     WHERE id = ANY($1::uuid[] || ARRAY(SELECT spelling FROM spellings WHERE node = ANY($1::uuid[])))`,
    [ids],
  );
  const byNode = groupBy(
    rows,
    ({ id, namespace, name }) =>
      rules.spell({ id, namespace: fromColumn(namespace), name: fromColumn(name) }).id,
  );
  return ids.map((id) => (byNode.get(id) ?? []).map((spelling) => spelling.id));
}
