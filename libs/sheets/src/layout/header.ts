import { groupBy } from '#model';
import type { Row } from '../grid.js';
import { type Layers, layersIn } from './layers.js';
import { type Column, type Kind, KINDS, type Role } from './roles.js';
import { recognise, sideOf, squeezed } from './spellings.js';

export interface Header {
  readonly row: number;
  readonly kind: Kind;
  readonly columns: readonly Column[];
  /** More than one column for a role leaves the choice to a profile. */
  readonly recognised: ReadonlyMap<Role, readonly Column[]>;
  /** Null unless its bands or headings name layers, such as landing and staging. */
  readonly layers: Layers | null;
}

interface Hints {
  readonly kind?: Kind;
  readonly headerRow?: number;
  /** The headings that the profile names. */
  readonly headings: readonly string[];
}

export const ROWS_SEARCHED = 50;

/** A tab is of a kind only if it has a column for one role of each of these groups. */
const SIGNS: Readonly<Record<Kind, readonly (readonly Role[])[]>> = {
  mixed: [['rowType'], ['validFrom']],
  mappings: [
    ['sourceTable', 'sourceField'],
    ['targetTable', 'targetField'],
  ],
  other: [['section'], ['entry']],
  ownership: [
    ['table', 'job'],
    ['owner', 'steward', 'custodian', 'terms', 'policies', 'critical'],
  ],
  glossary: [['term'], ['definition']],
  parties: [['party'], ['partyId', 'partyKind', 'email']],
};

export const isHeaded = ({ heading, band }: Column, text: string): boolean =>
  [heading, `${band} ${heading}`].some((own) => keyOf(own) === keyOf(text));

/** Unlike `squeezed`, this keeps "Table (raw)" and "Table (clean)" apart. */
const keyOf = (text: string): string => squeezed(text.replace(/[()]/g, ' ')) || text;

/** The row, of the first few, in which the most headings are known. */
export function findHeader(rows: readonly Row[], hints: Hints): Header | null {
  let best: { header: Header; score: number } | null = null;
  for (const [index, row] of rows.entries()) {
    if (hints.headerRow === undefined && index >= ROWS_SEARCHED) break;
    if (hints.headerRow !== undefined && row.number !== hints.headerRow) continue;
    const above = rows[index - 1];
    const columns = columnsOf(row, above?.number === row.number - 1 ? above : undefined);
    const named = columns.filter((column) => hints.headings.some((text) => isHeaded(column, text)));
    const header = headerOf(row.number, columns, hints.kind);
    const fitsKind = header.layers !== null || (hints.kind ? header.recognised.size > 1 : hasSigns(header));
    const layered = header.layers?.layers.flatMap((layer) => [...layer.values()]) ?? [];
    const score =
      new Set([...[...header.recognised.values()].flat(), ...layered, ...named]).size + named.length;
    const isCandidate = hints.headerRow !== undefined || fitsKind || (named.length > 0 && score > 2);
    if (isCandidate && score > (best?.score ?? -1)) best = { header, score };
    // A row of data can look like a header, so the search ends at the first that leaves no doubt.
    if (best && best.score > 3 && best.header.row < row.number - 1) break;
  }
  return best?.header ?? null;
}

/** For a tab with no known header: the first of its fullest rows, so that a person can say what the columns are. */
export function likeliestHeader(rows: readonly Row[]): Header | null {
  const width = ({ cells }: Row): number => new Set(cells.filter(Boolean)).size;
  const [row] = rows.slice(0, ROWS_SEARCHED).sort((a, b) => width(b) - width(a));
  return row ? headerOf(row.number, columnsOf(row, undefined), 'mappings') : null;
}

export function countHeadings(cells: readonly string[], named: readonly string[]): number {
  const isKnown = (cell: string): boolean =>
    named.some((text) => keyOf(text) === keyOf(cell)) || KINDS.some((kind) => recognise(cell, null, kind));
  // Cut at the wrong delimiter, a header leaves at most one cell that looks like a heading.
  return cells.filter(isKnown).length;
}

const hasSigns = ({ kind, recognised }: Header): boolean =>
  SIGNS[kind].every((group) => group.some((role) => recognised.has(role)));

function headerOf(row: number, columns: readonly Column[], given: Kind | undefined): Header {
  const plain = plainHeaderOf(row, columns, given);
  const found = (given ?? 'mappings') === 'mappings' ? layersIn(columns) : null;
  // Headings that make sense by themselves give way only to layers that add a hop.
  if (!found || (hasSigns(plain) && !(found.isOrdered && found.layers.length > 2))) return plain;
  return { ...plainHeaderOf(row, columns, 'mappings'), layers: found };
}

function plainHeaderOf(row: number, columns: readonly Column[], given: Kind | undefined): Header {
  const asKind = (kind: Kind): Header => ({
    row,
    kind,
    columns,
    recognised: rolesIn(columns, kind),
    layers: null,
  });
  if (given) return asKind(given);
  const [best, second] = (Object.keys(SIGNS) as Kind[]).map(asKind).filter(hasSigns);
  // "Term, Definition, Table" is a glossary, though it would pass for a list of tables.
  const isGlossary =
    best?.kind === 'ownership' && second?.kind === 'glossary' && !best.recognised.has('field');
  const hasDefinition = columns.some(({ heading }) => squeezed(heading).includes('definition'));
  return (isGlossary && hasDefinition ? second : best) ?? asKind('mappings');
}

function rolesIn(columns: readonly Column[], kind: Kind): Map<Role, Column[]> {
  const found = columns.flatMap((column) => {
    const recognition = recognise(column.heading, column.side, kind);
    return recognition ? { ...recognition, column } : [];
  });
  const roles = new Map(
    [...groupBy(found, ({ role }) => role)].map(([role, all]) => {
      const firm = all.filter(({ loose }) => !loose);
      // Of a glossary's "Name" and "Full name", the first is the term's own.
      const chosen = firm.length > 0 ? firm : kind === 'glossary' ? all.slice(0, 1) : all;
      return [role, chosen.map(({ column }) => column)];
    }),
  );
  giveFieldsTheirSides(roles, columns);
  return roles;
}

/** In "Source table, Field, Target table, Field", each field belongs to the table right before it. */
function giveFieldsTheirSides(roles: Map<Role, Column[]>, columns: readonly Column[]): void {
  const fields = roles.get('targetField') ?? [];
  if (fields.length !== 2 || roles.has('sourceField')) return;
  const bare = fields.filter(({ heading, side }) => recognise(heading, side, 'mappings')?.loose);
  const fieldAfter = (role: Role): Column | undefined =>
    bare.find((field) => roles.get(role)?.some((table) => columns[columns.indexOf(table) + 1] === field));
  const source = fieldAfter('sourceTable');
  const target = fieldAfter('targetTable');
  if (source && target) roles.set('sourceField', [source]).set('targetField', [target]);
}

function columnsOf(row: Row, above: Row | undefined): Column[] {
  const sides = new Set(above?.cells.map((cell) => (cell ? sideOf(cell) : null)));
  // A title such as "Source to target mapping" is no band.
  const hasBands = sides.has('source') && sides.has('target');
  const columns: Column[] = [];
  let band = '';
  for (
    let index = 0;
    index < Math.max(row.cells.length, hasBands ? (above?.cells.length ?? 0) : 0);
    index++
  ) {
    const [own, over] = [row.cells[index] ?? '', above?.cells[index] ?? ''];
    band = over || band;
    // Saved as text, a heading that was merged over two rows is left in the upper one.
    const heading = own || (hasBands && !sideOf(over) ? over : '');
    if (heading !== '' && !row.merged?.has(index))
      columns.push({ index, heading, band, side: hasBands ? sideOf(band) : null });
  }
  return columns;
}
