import { count, greatest } from '#model';
import { ACCENT, BOTTOM, LEFT, MUTED, type Pages, TOP, WASH, WIDTH } from './pages.js';
import { heightOf, type Line, type Style } from './typesetter.js';

export type Text = string | { readonly text: string; readonly style: Style };
/** Each text starts on a line of its own. */
export type Cell = Text | null | readonly (Text | null)[];
export type Row = readonly Cell[];
/** Each as its heading and its share of the width. */
export type Columns = readonly (readonly [string, number])[];

const PLAIN: Style = { size: 8 };
export const strong = (text: string): Text => ({ text, style: { ...PLAIN, bold: true } });
export const faint = (text: string | null): Text | null =>
  text ? { text, style: { size: 7.2, colour: MUTED } } : null;

const MAX_ROWS = 2000;
const MAX_CELL_CHARACTERS = 10_000;
const [PAD_X, PAD_Y] = [5, 3.5];
/** A taller row is split between pages; a shorter one moves whole. */
const TALL = (BOTTOM - TOP) / 3;

/** Its head is repeated on every page. What passes a limit is said to be in the workbook. */
export function drawTable(pages: Pages, columns: Columns, rows: readonly Row[]): void {
  const total = columns.reduce((sum, [, share]) => sum + share, 0);
  const widths = columns.map(([, share]) => (WIDTH * share) / total);
  const set = (row: Row): Line[][] =>
    widths.map((width, index) => linesOf(pages, row[index] ?? null, width - 2 * PAD_X));
  const heightOfRow = (cells: readonly Line[][]): number => greatest(cells.map(heightOf)) + 2 * PAD_Y;
  const draw = (cells: readonly Line[][]): void => {
    let x = LEFT;
    for (const [index, lines] of cells.entries()) {
      pages.type.draw(lines, x + PAD_X, pages.y + PAD_Y);
      x += widths[index] ?? 0;
    }
    pages.rule((pages.y += heightOfRow(cells)));
  };
  const head = set(columns.map(([text]) => ({ text, style: { size: 7.5, bold: true, colour: ACCENT } })));
  const drawHead = (): void => {
    pages.document.rect(LEFT, pages.y, WIDTH, heightOfRow(head)).fill(WASH);
    draw(head);
  };

  for (const [index, row] of rows.slice(0, MAX_ROWS).entries()) {
    let cells = set(row);
    const height = heightOfRow(cells);
    const turned = pages.need((height > TALL ? 50 : height) + (index === 0 ? heightOfRow(head) : 0));
    if (turned || index === 0) drawHead();
    while (pages.y + heightOfRow(cells) > BOTTOM + 0.01) {
      const fitting = cells.map((lines) => startOf(lines, BOTTOM - pages.y - 2 * PAD_Y));
      draw(fitting);
      cells = cells.map((lines, column) => lines.slice(fitting[column]?.length));
      pages.newPage();
      drawHead();
    }
    draw(cells);
  }
  pages.y += 6;
  if (rows.length > MAX_ROWS)
    pages.paragraph(
      `This table stops here. The workbook has all of it, with ${count(rows.length - MAX_ROWS, 'more row')}.`,
      { size: 9, bold: true },
    );
}

function linesOf({ type }: Pages, cell: Cell, width: number): Line[] {
  const lines: Line[] = [];
  let room = MAX_CELL_CHARACTERS;
  for (const part of [cell].flat()) {
    if (!part) continue;
    const { text, style } = typeof part === 'string' ? { text: part, style: PLAIN } : part;
    const set = type.lines(text.slice(0, room), style, width);
    // A little space tells the next entry from the next line of this one.
    lines.push(
      ...set.map((line, index) => (index === set.length - 1 ? { ...line, height: line.height + 1.5 } : line)),
    );
    room -= text.length;
    if (room < 0)
      return [...lines, ...type.lines('[continues in the workbook]', { ...PLAIN, bold: true }, width)];
  }
  return lines;
}

function startOf(lines: readonly Line[], room: number): Line[] {
  const end = lines.findIndex(({ height }) => (room -= height) < 0);
  return lines.slice(0, end === -1 ? undefined : end);
}
