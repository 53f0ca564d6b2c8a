// Which ids there are, and since when, is in the digests of the commits. These stages hold the names to their ids.
import { fromColumn } from '#ledger';
import { fieldId, fold, isJob, nodeId } from '#model';
import { FIRST_UUID } from '../pages.js';
import { type Stage } from './stage.js';

/** Of a node or a field, each of which has only some of these. */
type Row = Readonly<Record<'id' | 'namespace' | 'name' | 'folded' | 'dataset', string>>;

function stageOf(table: 'nodes' | 'fields', holds: (row: Row) => boolean): Stage {
  return {
    name: table,
    async check({ sql, state, fault }) {
      const rows = await sql.rows<Row>(`SELECT * FROM ${table} WHERE id > $1 ORDER BY id LIMIT 2000`, [
        state.after[0] ?? FIRST_UUID,
      ]);
      for (const row of rows)
        if (!holds(row))
          fault(`${table.slice(0, -1)} ${row.id}`, 'Its name is not the one that its id was made from.');
      state.checked.indexRows += rows.length;
      const last = rows.at(-1);
      return last ? [last.id] : null;
    },
  };
}

export const NAMES: readonly Stage[] = [
  stageOf('nodes', (row) => {
    const [namespace, name] = [fromColumn(row.namespace), fromColumn(row.name)];
    return (
      nodeId(isJob(row.id) ? 'JOB' : 'DATASET', { namespace, name }) === row.id &&
      fold(name) === fromColumn(row.folded)
    );
  }),
  stageOf('fields', (row) => fieldId(row.dataset, fromColumn(row.name)) === row.id),
];
