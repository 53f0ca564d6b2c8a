/** A row that holds something. A cell's text is at the index of its column, and may be missing. */
export interface Row {
  /** From 1, as a spreadsheet shows it. */
  readonly number: number;
  readonly cells: (string | undefined)[];
  hidden?: true;
  /** All that it holds is one cell, merged across columns. */
  banner?: true;
  /** Columns whose text is that of a merged cell to their left. */
  merged?: Set<number>;
  /** Columns whose cell is merged over several rows. */
  spanned?: Set<number>;
  /** `perhaps` is under a conditional format that Varve cannot work out. */
  struck?: Map<number, 'wholly' | 'partly' | 'perhaps'>;
  /** Columns with a formula whose result was not saved. */
  uncomputed?: Set<number>;
}

/** One tab of a workbook, or the whole of a text file. */
export interface Grid {
  /** Null for a text file. */
  readonly tab: string | null;
  readonly hidden: boolean;
  /** Its serial dates count from 1904, as old Mac workbooks' do. */
  readonly from1904: boolean;
  readonly rows: readonly Row[];
}

/** A cell's text without the spaces that nobody sees. */
export function tidy(text: string): string {
  return text
    .replace(/\r\n?|[\u00A0\u200B\uFEFF]/g, (found) =>
      found === '\u00A0' ? ' ' : found.startsWith('\r') ? '\n' : '',
    )
    .trim();
}

export function letterOf(column: number): string {
  const last = String.fromCharCode(65 + (column % 26));
  return column < 26 ? last : letterOf(Math.floor(column / 26) - 1) + last;
}

/** The index of the column that `AB`, or a cell such as `AB12`, names. */
export function columnOf(address: string): number {
  let column = 0;
  for (const char of address) {
    if (char < 'A') break;
    column = column * 26 + (char.charCodeAt(0) & 31);
  }
  return column - 1;
}

export function rowOf(address: string): number {
  return Number(/\d+$/.exec(address)?.[0]);
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
