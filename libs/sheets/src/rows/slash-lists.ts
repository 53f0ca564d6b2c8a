import { fold, getOrCreate } from '#model';
import { quoted } from '../grid.js';
import { attempt, type ReadRow, refuse } from './statements.js';

/** A table's cell with slashes in it. */
export interface SlashedCell {
  readonly text: string;
  readonly address: string;
  /** What would split it, for a hint. */
  readonly setting: string;
}

/** It starts at a root, names a scheme, a partition or a file, or ends in a slash. */
const SURELY_A_PATH = /^[/.~]|[:=*]|\/$|\/\//;
const FILE_NAME = /\.(csv|tsv|txt|dat|json|jsonl|xml|xlsx?|parquet|orc|avro|gz|zip)$/i;

/** `a/b` may be a path or two tables. The other tables of the import tell which, once all its rows are read. */
export class SlashLists {
  private readonly tables = new Set<string>();
  private readonly doubts: { row: ReadRow; cell: SlashedCell }[] = [];
  /** By a slashed name, the tables that share a row with it. */
  private readonly partners = new Map<string, Set<string>>();

  note(row: ReadRow, tables: readonly string[], cells: readonly SlashedCell[]): void {
    for (const table of tables) this.tables.add(table);
    for (const cell of cells.filter(({ text }) => !SURELY_A_PATH.test(text))) {
      this.doubts.push({ row, cell });
      for (const table of tables) getOrCreate(this.partners, cell.text, () => new Set()).add(fold(table));
    }
  }

  refuseLists(): void {
    if (this.doubts.length === 0) return;
    const tables = new Set([...this.tables].map(fold));
    for (const { row, cell } of this.doubts) {
      const sign = row.outcome === 'TAKEN' && this.signOfList(cell.text, tables);
      if (!sign) continue;
      attempt(row, () =>
        refuse(
          `${cell.address}: ${quoted(cell.text)} may be more than one name, since ${sign}. Set ${cell.setting} in a profile to split it; if it is a path, put it in double quotes`,
        ),
      );
    }
  }

  private signOfList(text: string, tables: ReadonlySet<string>): string | null {
    const parts = text.split('/').map((part) => part.trim());
    // The folder raw/orders is often loaded into a table called orders.
    const isNamesake = (part: string, index: number): boolean =>
      index === parts.length - 1 && this.partners.get(text)?.has(fold(part)) === true;
    const table = parts.find((part, index) => tables.has(fold(part)) && !isNamesake(part, index));
    if (parts.every((part) => FILE_NAME.test(part))) return 'each part is a file';
    if (FILE_NAME.test(text)) return null;
    if (table !== undefined) return `${quoted(table)} is a table of this import`;
    const prefix = /^[^_./]+[_.]/.exec(text)?.[0];
    return prefix && parts.every((part) => part.startsWith(prefix))
      ? `each part starts with ${quoted(prefix)}`
      : null;
  }
}
