import { chunks } from '#model';
import { FORMAT_MARK } from '../export-marks.js';
import { HEADINGS, type Role, ROLES, ROW_KINDS, type RowKind } from '../layout/roles.js';
import { GOES_ON, guarded } from '../rows/conventions.js';
import type { SheetRow, SheetRows } from './model-rows.js';
import { CELL_CHARACTERS, UNWRITABLE } from './plain.js';
import type { Table } from './workbook.js';

export const TAB_NAMES: Readonly<Record<RowKind, string>> = {
  mappings: 'Mappings',
  ownership: 'Ownership',
  glossary: 'Glossary',
  parties: 'Parties',
  other: 'Other',
};

/** The columns that a tab has even where they are empty. */
const USUAL: Readonly<Record<RowKind, readonly Role[]>> = {
  mappings: [
    'sourceNamespace',
    'sourceTable',
    'sourceField',
    'targetNamespace',
    'targetTable',
    'targetField',
    'rule',
  ],
  ownership: ['namespace', 'table', 'field', 'type', 'description', 'owner', 'steward', 'terms'],
  glossary: ['term', 'definition', 'owner'],
  parties: ['partyId', 'party', 'partyKind', 'email'],
  other: ['section', 'entry'],
};

const WIDTHS: Partial<Record<Role, number>> = {
  rule: 48,
  description: 48,
  definition: 60,
  entry: 120,
  validFrom: 12,
  validTo: 12,
  direct: 8,
  masking: 9,
  critical: 9,
  origin: 9,
  status: 12,
  partyKind: 11,
  section: 14,
  type: 16,
};

export const columnFor = (role: Role): [string, number] => [HEADINGS[role], WIDTHS[role] ?? 26];

/** The entries of a model document, each as JSON that a cell can hold and, where it is long, over several rows. */
export function rowsOfEntries(document: Readonly<Record<string, unknown>>, validFrom: string): SheetRow[] {
  const escape = (found: string): string =>
    found.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return Object.entries(document).flatMap(([section, entries]) =>
    (Array.isArray(entries) ? entries : []).flatMap((entry) => {
      const json = JSON.stringify(entry).replace(new RegExp(UNWRITABLE, 'gu'), escape);
      // By code point, and half as many, so that no piece ends within a character.
      const pieces = chunks(Array.from(json), CELL_CHARACTERS / 2).map((piece) => piece.join(''));
      return pieces.map((piece, index) => ({
        section,
        entry: (index > 0 ? GOES_ON : '') + piece + (index < pieces.length - 1 ? GOES_ON : ''),
        validFrom,
      }));
    }),
  );
}

function rolesIn(rows: readonly SheetRow[], usual: readonly Role[]): Role[] {
  const always = [...usual, 'validFrom', 'validTo'];
  return ROLES.filter((role) => always.includes(role) || rows.some((row) => row[role]));
}

/** A tab for each kind of row that there is. */
export function tablesOf(all: SheetRows): Table[] {
  return ROW_KINDS.filter((kind) => all[kind].length > 0).map((kind) => {
    const roles = rolesIn(all[kind], USUAL[kind]);
    const rows = all[kind].map((row) => roles.map((role) => row[role] ?? null));
    return { name: TAB_NAMES[kind], columns: roles.map(columnFor), rows };
  });
}

/** One table for all kinds of row. The byte order mark makes Excel read it as UTF-8. */
export function csvOf(all: SheetRows): string {
  const rows = ROW_KINDS.flatMap((rowType) => all[rowType].map((row): SheetRow => ({ ...row, rowType })));
  const roles = rolesIn(rows, ['rowType']);
  const lines = [
    [...roles.map((role) => HEADINGS[role]), FORMAT_MARK],
    ...rows.map((row) => [...roles.map((role) => row[role] ?? ''), '']),
  ];
  return `\uFEFF${lines.map(csvLine).join('')}`;
}

/** A cell with any usual delimiter is quoted, so that no spreadsheet splits it and finds a formula inside. */
export function csvLine(cells: readonly string[]): string {
  const written = cells
    .map(guarded)
    .map((text) => (/[",;|\r\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text));
  return `${written.join()}\r\n`;
}
