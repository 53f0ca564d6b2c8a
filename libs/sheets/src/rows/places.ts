import { quoted } from '../grid.js';
import type { Binding } from '../layout/columns.js';
import type { Stage } from '../layout/layout.js';
import type { Cells } from './cells.js';
import { nameIn, type NameReading, namesIn, namespaceIn } from './name-cells.js';
import { type Ref, refuse } from './statements.js';

export interface NamedPlace {
  readonly node: Ref;
  readonly field: string | undefined;
}

/** The tables, or fields of tables, that one side of a row names. Two lists of one length are read as pairs. */
export function placesIn(cells: Cells, stage: Stage, reading: NameReading): NamedPlace[] {
  const [ofTable, ofField] = [stage.get('table'), stage.get('field')];
  const tables = namesIn(cells, ofTable, 'table', reading);
  // "Derived" for a table often comes with a formula for its field.
  if (tables.length === 0 && cells.text(ofTable) !== '') return [];
  const fields = namesIn(cells, ofField, 'field', reading);
  if (tables.length + fields.length === 0) return [];
  const { qualifiedFields } = cells.settings;
  if (!qualifiedFields && Math.min(tables.length, fields.length) > 1 && tables.length !== fields.length) {
    const lists = `${cells.addressOf(ofTable)} names ${tables.length} tables and ${cells.addressOf(ofField)} ${fields.length} fields`;
    refuse(`${lists}, so they cannot be paired`);
  }
  const [database, schema] = [
    qualifierIn(cells, stage.get('database')),
    qualifierIn(cells, stage.get('schema')),
  ];
  const namespace = namespaceIn(cells, stage.get('namespace')) || namespaceIn(cells, cells.of('namespace'));
  const longer =
    (qualifiedFields && fields[0]?.includes('.')) || fields.length > tables.length ? fields : tables;
  return longer.map((_, index) => {
    let table = tables.length === longer.length ? tables[index] : tables.length === 1 ? tables[0] : undefined;
    let field = fields[index] ?? fields[0];
    const dot = qualifiedFields ? (field?.lastIndexOf('.') ?? -1) : -1;
    if (field !== undefined && dot > 0 && dot < field.length - 1)
      [table, field] = [field.slice(0, dot), field.slice(dot + 1)];
    if (table === undefined) return refuse(noTableFor(cells, ofField, field ?? ''));
    return {
      node: cells.ref('DATASET', qualified(table, database, schema), namespace),
      field,
    };
  });
}

/** The table's cell may spell out its schema, or its database too. */
function qualified(table: string, database: string, schema: string): string {
  const has = (prefix: string): boolean =>
    table.slice(0, prefix.length).toLowerCase() === prefix.toLowerCase();
  return has(database + schema) ? table : database + (has(schema) ? '' : schema) + table;
}

function qualifierIn(cells: Cells, binding: Binding | undefined): string {
  const text = nameIn(cells, binding);
  return text && `${cells.identifier(text)}.`;
}

function noTableFor(cells: Cells, binding: Binding | undefined, field: string): string {
  const advice =
    field.includes('.') && !cells.settings.qualifiedFields
      ? `If that is the table, a dot and the field, set ${cells.layout.scope('qualifiedFields: true')} in a profile`
      : 'If a blank means the table above, set fillDown in a profile';
  return `${cells.addressOf(binding)} names the field ${quoted(field)}, but the row names no table for it. ${advice}`;
}
