import { groupBy, type NamedNode, type NodeId, type Rules } from '#model';
import { fromColumn, type Sql } from './database/sql.js';
import type { Overlay, Spelled } from './overlay.js';

// Events stay indexed by the names that they came with. This index leads from a name to every spelling that
// some rule has ever mapped to it, and the rules of the commit in question pick among those.

/** The other names that the rules give these nodes, and the rows of the index that lead back. */
export function respelling(
  nodes: readonly NamedNode[],
  rules: Rules,
): { nodes: NamedNode[]; spellings: Spelled[] } {
  const renamed = nodes
    .map((given) => ({ given, name: rules.spell(given) }))
    .filter(({ given, name }) => given.id !== name.id);
  return {
    nodes: renamed.map(({ name }) => name),
    spellings: renamed.map(({ given, name }) => ({ node: name.id, spelling: given.id })),
  };
}

/** For each node, the ids under which events name it. */
export async function spellingsOf(
  sql: Sql,
  ids: readonly NodeId[],
  rules: Rules,
  overlay: Overlay | null,
): Promise<NodeId[][]> {
  if (!rules.renameAnything) return ids.map((id) => [id]);
  const rows = await sql.rows<NamedNode>(
    `SELECT id, namespace, name FROM nodes
     WHERE id = ANY($1::uuid[] || $2::uuid[] || ARRAY(SELECT spelling FROM spellings WHERE node = ANY($1::uuid[])))`,
    [ids, overlay?.spellingsOf(ids) ?? []],
  );
  const byNode = groupBy(
    rows,
    ({ id, namespace, name }) =>
      rules.spell({ id, namespace: fromColumn(namespace), name: fromColumn(name) }).id,
  );
  return ids.map((id) => (byNode.get(id) ?? []).map((spelling) => spelling.id));
}
