import { quoted } from '../grid.js';
import type { Binding } from '../layout/columns.js';
import type { Stage } from '../layout/layout.js';
import type { Cells } from './cells.js';
import { literalIn } from './conventions.js';
import { fillDownSetting } from './fill-down.js';
import { nameIn, type NameReading, namesIn, namespaceIn, refuseDoubtful } from './name-cells.js';
import { type Ref, refuse } from './statements.js';

export interface NamedPlace {
  readonly node: Ref;
  readonly field: string | undefined;
}

/** The tables, or fields of tables, that one side of a row names. Two lists of one length are read as pairs. */
export function placesIn(cells: Cells, stage: Stage, reading: NameReading): NamedPlace[] {
  const ofTable = stage.get('table');
  const ofField = stage.get('field');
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
  if (cells.exportFormat === null) checkFieldAgainstTable(cells, stage, tables, fields);
  const database = qualifierIn(cells, stage.get('database'));
  const schema = qualifierIn(cells, stage.get('schema'));
  const namespace = namespaceIn(cells, stage.get('namespace')) || namespaceIn(cells, cells.of('namespace'));
  const longer =
    (qualifiedFields && fields[0]?.includes('.')) || fields.length > tables.length ? fields : tables;
  return longer.map((_, index) => {
    let table = tables.length === longer.length ? tables[index] : tables.length === 1 ? tables[0] : undefined;
    let field = fields[index] ?? fields[0];
    const dot = qualifiedFields ? (field?.lastIndexOf('.') ?? -1) : -1;
    if (field !== undefined && dot > 0 && dot < field.length - 1)
      [table, field] = [field.slice(0, dot), field.slice(dot + 1)];
    if (table === undefined) return refuse(noTableFor(cells, stage, field ?? ''));
    return {
      node: cells.ref('DATASET', qualified(table, database, schema), namespace),
      field,
    };
  });
}

function checkFieldAgainstTable(
  cells: Cells,
  stage: Stage,
  tables: readonly string[],
  fields: readonly string[],
): void {
  const binding = stage.get('field');
  const text = cells.text(binding);
  if (!/[ .]/.test(text) || literalIn(text) !== undefined) return;
  // The same words in the cells of a table and of its field are a placeholder, in any language.
  if (text.includes(' ') && fields[0] === text && text === cells.text(stage.get('table')))
    refuseDoubtful({ cells, binding }, text);
  if (cells.settings.qualifiedFields !== undefined) return;
  const field = fields.find((one) =>
    tables.some((table) => one.toLowerCase().startsWith(`${table.toLowerCase()}.`)),
  );
  if (field === undefined) return;
  const { scope } = cells.layout;
  refuse(
    `${cells.addressOf(binding)}: ${quoted(field)} starts with its table. Set ${scope('qualifiedFields: true')} in a profile to leave that out; if all of it is the field, put it in double quotes or set ${scope('qualifiedFields: false')}`,
  );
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

function noTableFor(cells: Cells, stage: Stage, field: string): string {
  const advice =
    field.includes('.') && !cells.settings.qualifiedFields
      ? `If that is the table, a dot and the field, set ${cells.layout.scope('qualifiedFields: true')} in a profile`
      : `If a blank means the table above, set ${fillDownSetting(cells, [stage], { withField: false })} in a profile`;
  return `${cells.addressOf(stage.get('field'))} names the field ${quoted(field)}, but the row names no table for it. ${advice}`;
}
