// How a file shows that Varve wrote it, and by which rules.
import type { Grid } from './grid.js';

/**
 * Format 2 puts each name that looks like a placeholder or a note in double quotes, so a bare one was typed in afterwards.
 * Format 1, which version 0.1.0 wrote, has no mark and leaves such names bare.
 */
export type ExportFormat = 1 | 2;

/** A workbook has it on its tab About, and a CSV file as its last heading. */
export const FORMAT_MARK = 'Varve format 2';

export const describesExport = ({ tab, rows }: Grid): boolean =>
  tab === 'About' && rows[2]?.cells[0] === 'As known at';

const describesCsvExport = ({ tab, rows }: Grid): boolean => tab === null && rows[0]?.cells[0] === 'Row type';

/** Null where Varve did not write the file. */
export function exportFormatOf(grids: readonly Grid[]): ExportFormat | null {
  const marked = grids.find(describesExport)?.rows ?? grids.find(describesCsvExport)?.rows.slice(0, 1);
  if (!marked) return null;
  return marked.some(({ cells }) => cells.includes(FORMAT_MARK)) ? 2 : 1;
}
