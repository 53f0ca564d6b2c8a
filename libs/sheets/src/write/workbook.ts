import type { Cell, Feature, Image, Sheet } from 'write-excel-file/node';
import { chunks, codePointsOf, greatest } from '#model';

/** The library does not export this by name. */
type FileContent = Image['content'];

export type Value = string | number | null;

export interface Table {
  /** The caller's own word, never a user's: at most 26 characters, and none of `[]:*?/\`. */
  readonly name: string;
  /** Each as its heading and its width in characters. */
  readonly columns: readonly (readonly [string, number])[];
  readonly rows: readonly (readonly Value[])[];
  /** Rows to fill in, in the text format. */
  readonly blankRows?: number;
}

/** Under Excel's 32,767 characters, with room for the marks of a cell that goes on. */
const CELL_CHARACTERS = 32_000;
const SHEET_ROWS = 1_048_575;
const [LINE_POINTS, HIGHEST_ROW_POINTS] = [15, 409];
const [GOES_ON, GOING_ON] = ['[continues below]', '[continued]'];

/**
 * Text stays text and none is lost: a cell that is too long goes on in the rows below, a table that is too long on
 * further sheets, and a character that XML cannot hold is written as its code point.
 */
export async function workbookOf(tables: readonly Table[], sheetRows = SHEET_ROWS): Promise<Buffer> {
  const { default: writeWorkbook } = await import('write-excel-file/node');
  const sheets = tables.flatMap(({ name, columns, rows, blankRows = 0 }) => {
    const head = columns.map(([heading]): Cell => ({
      value: escaped(legal(heading)),
      type: String,
      fontWeight: 'bold',
      backgroundColor: '#E8ECF1',
    }));
    const blank = columns.map((): Cell => ({ value: '', type: String, format: '@' }));
    const parts =
      rows.length === 0
        ? [Array.from({ length: blankRows }, () => blank)]
        : chunks(
            rows.flatMap((row) => rowsOf(row, columns)),
            sheetRows,
          );
    return parts.map((part, index): Sheet<FileContent> => ({
      sheet: index === 0 ? name : `${name} (${index + 1})`,
      data: [head, ...part],
      columns: columns.map(([, width]) => ({ width })),
      stickyRowsCount: 1,
      orientation: 'landscape',
    }));
  });
  return writeWorkbook(sheets, { fontFamily: 'Calibri', fontSize: 11, features: [ONE_PAGE_WIDE] }).toBuffer();
}

/** In characters. Shrunk to a page, a wider table could not be read. */
const WIDEST_PAGE = 280;

/** Otherwise a row is printed in pieces, pages apart. */
const ONE_PAGE_WIDE: Feature<FileContent> = {
  files: {
    transform: {
      'xl/worksheets/sheet{id}.xml': {
        transform: (xml, { columns = [] }) =>
          columns.reduce((sum, { width = 0 }) => sum + width, 0) > WIDEST_PAGE
            ? xml
            : xml
                .replace(/<worksheet[^>]*>/, '$&<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>')
                .replace('<pageSetup ', '$&fitToHeight="0" '),
      },
    },
  },
};

function rowsOf(row: readonly Value[], columns: Table['columns']): Cell[][] {
  const pieces = row.map((value) => (typeof value === 'string' ? piecesOf(legal(value)) : [value]));
  return Array.from({ length: greatest(pieces.map(({ length }) => length)) }, (_, index) =>
    pieces.map((ofCell, column) => cellOf(ofCell[index] ?? null, columns[column]?.[1] ?? Infinity)),
  );
}

/** LibreOffice does not fit a row to its text on opening, and prints it over the next. Undefined for one line. */
function heightOf(text: string, width: number): number | undefined {
  if (text.length <= width && !text.includes('\n')) return undefined;
  // A line that wraps ends at a word, and so short of the edge.
  const lines = text
    .split('\n')
    .reduce((sum, { length }) => sum + (length <= width ? 1 : Math.ceil(length / (0.9 * width))), 0);
  return Math.min(lines * LINE_POINTS, HIGHEST_ROW_POINTS);
}

function legal(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\uFFFD]/gu, codePointsOf);
}

function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    const splitsPair = (text.codePointAt(start + CELL_CHARACTERS - 1) ?? 0) > 0xffff;
    const end = start + CELL_CHARACTERS - Number(splitsPair);
    pieces.push((start > 0 ? GOING_ON : '') + text.slice(start, end) + (end < text.length ? GOES_ON : ''));
    start = end;
  }
  return pieces.length > 0 ? pieces : [''];
}

/** Excel reads `_x0041_` as "A" unless its underscore is written in that same way. */
function escaped(text: string): string {
  // The library keeps texts as the keys of an object, and corrupts the file on one such as "constructor".
  if (text in Object.prototype)
    return `_x00${text.charCodeAt(0).toString(16).toUpperCase()}_${text.slice(1)}`;
  return text.replace(/_(?=x[\da-fA-F]{4}_)/g, '_x005F_');
}

function cellOf(value: Value, width: number): Cell {
  if (value === null || value === '') return null;
  if (typeof value === 'number') return { value, type: Number, alignVertical: 'top' };
  // The text format keeps such a cell from becoming a formula when someone edits it.
  const format = /^\s*[=+\-@]/.test(value) ? '@' : undefined;
  return {
    value: escaped(value),
    type: String,
    format,
    wrap: true,
    alignVertical: 'top',
    height: heightOf(value, width),
  };
}
