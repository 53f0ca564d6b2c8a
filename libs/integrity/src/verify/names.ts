// Which ids there are, and since when, is in the digests of the commits. These stages hold the names to their ids.
import { fromColumn, numberOfNode, sealOfName, type Sql } from '#ledger';
import { fieldId, fold, isJob, nodeId } from '#model';
import { FIRST_UUID } from '../pages.js';
import { type Stage } from './stage.js';

/** Of a node or a field, each of which has only some of these. */
type Row = Readonly<Record<'id' | 'namespace' | 'name' | 'folded' | 'dataset', string>>;

/** By node, what the latest erasure in its name left. */
async function sealsOf(sql: Sql, nodes: readonly Row[]): Promise<Map<string | undefined, string>> {
  const rows = await sql.rows<{ marker: string }>(
    `SELECT marker FROM erasures WHERE kind = 'NAME' AND target = ANY($1::bigint[]) ORDER BY part`,
    [nodes.map(({ id }) => numberOfNode(id))],
  );
  return new Map(rows.map(({ marker }) => [marker.split(' ')[0], marker]));
}

function stageOf(table: 'nodes' | 'fields', holds: (row: Row, seal?: string) => boolean): Stage {
  return {
    name: table,
    async check({ sql, state, fault }) {
      const rows = await sql.rows<Row>(`SELECT * FROM ${table} WHERE id > $1 ORDER BY id LIMIT 2000`, [
        state.after[0] ?? FIRST_UUID,
      ]);
      const seals = table === 'nodes' ? await sealsOf(sql, rows) : null;
      for (const row of rows)
        if (!holds(row, seals?.get(row.id)))
          fault(`${table.slice(0, -1)} ${row.id}`, 'Its name is not the one that its id was made from.');
      state.checked.indexRows += rows.length;
      const last = rows.at(-1);
      return last ? [last.id] : null;
    },
  };
}

export const NAMES: readonly Stage[] = [
  stageOf('nodes', (row, seal) => {
    const node = { id: row.id, namespace: fromColumn(row.namespace), name: fromColumn(row.name) };
    const isNamed = seal
      ? sealOfName(node) === seal
      : nodeId(isJob(row.id) ? 'JOB' : 'DATASET', node) === row.id;
    return isNamed && fold(node.name) === fromColumn(row.folded);
  }),
  stageOf('fields', (row) => fieldId(row.dataset, fromColumn(row.name)) === row.id),
];
