import { dateOfSerial } from '../dates.js';
import { columnOf, type Row, rowOf } from '../grid.js';
import { type Budget, LIMITS } from '../limits.js';
import { type Attributes, isOn, type XmlVisitor } from './archive.js';
import { type CellText, TextGatherer, unescaped } from './cell-text.js';
import { ConditionalStrikes } from './conditional-strikes.js';
import type { Style, Styles } from './styles.js';

/** What all the tabs of a workbook share. */
export interface Shared extends Styles {
  readonly strings: readonly CellText[];
  /** A program that cannot calculate saves placeholders for results, and asks Excel to calculate on opening. */
  readonly hasStaleResults: boolean;
  readonly from1904: boolean;
  readonly budget: Budget;
}

const BLANK: CellText = { text: '' };

/** Reads one tab's XML into rows. A formula gives the result that was saved with it, and is never run. */
export class WorksheetReader implements XmlVisitor {
  private readonly rows: Row[] = [];
  private readonly merges: string[] = [];
  private readonly inline = new TextGatherer();
  private row: Row = { number: 0, cells: [] };
  private column = -1;
  private cell: Attributes = {};
  private value: string | null = null;
  private isInValue = false;
  private hasFormula = false;
  private readonly conditional: ConditionalStrikes;

  constructor(private readonly shared: Shared) {
    this.conditional = new ConditionalStrikes(shared.strikingFormats);
  }

  open(element: string, attributes: Attributes): void {
    if (this.conditional.isReading || element === 'conditionalFormatting')
      this.conditional.open(element, attributes);
    else if (element === 'c') {
      this.column = attributes.r === undefined ? this.column + 1 : columnOf(attributes.r);
      [this.cell, this.value, this.hasFormula] = [attributes, null, false];
    } else if (element === 'v') [this.value, this.isInValue] = ['', true];
    else if (element === 'f') this.hasFormula = true;
    else if (element === 'row') {
      const number = Number(attributes.r ?? this.row.number + 1);
      if (!Number.isInteger(number) || number <= this.row.number)
        throw new Error('its rows are out of order');
      this.row = { number, cells: [], ...(isOn(attributes.hidden) && { hidden: true }) };
      this.column = -1;
    } else if (element === 'mergeCell') {
      this.shared.budget.spend('cells');
      this.merges.push(attributes.ref ?? '');
    } else this.inline.open(element, attributes);
  }

  text(text: string): void {
    if (this.conditional.isReading) this.conditional.text(text);
    else if (this.isInValue) this.value = (this.value ?? '') + text;
    else this.inline.text(text);
  }

  close(element: string): void {
    if (this.conditional.isReading) this.conditional.close(element);
    else if (element === 'v') this.isInValue = false;
    else if (element === 'c') this.keepCell();
    else if (element === 'row' && (this.row.cells.length > 0 || this.row.uncomputed)) {
      this.shared.budget.spend('rows');
      this.shared.budget.spend('cells', this.row.cells.length);
      this.rows.push(this.row);
    } else this.inline.close(element);
  }

  /** Each cell of a merged range reads as its first does. A row that holds nothing else stays empty. */
  finish(): Row[] {
    const indexes = new Map(this.rows.map(({ number }, index) => [number, index]));
    for (const range of this.merges) {
      const [start = '', end = start] = range.split(':');
      const [left, right, bottom] = [
        columnOf(start),
        Math.min(columnOf(end), LIMITS.columns - 1),
        rowOf(end),
      ];
      const index = indexes.get(rowOf(start)) ?? -1;
      const top = this.rows[index];
      if (top?.cells[left] === undefined) continue;
      if (right > left && top.cells.filter(Boolean).length === 1) top.banner = true;
      const struck = top.struck?.get(left);
      for (let at = index, row = this.rows[at]; row && row.number <= bottom; row = this.rows[++at]) {
        this.shared.budget.spend('cells', Math.max(1, right - left + 1));
        for (let column = left; column <= right; column++) {
          row.cells[column] = top.cells[left];
          if (column > left) (row.merged ??= new Set()).add(column);
          if (bottom > top.number) (row.spanned ??= new Set()).add(column);
          if (struck) (row.struck ??= new Map()).set(column, struck);
        }
      }
    }
    this.conditional.applyTo(this.rows, this.shared.budget);
    return this.rows;
  }

  private keepCell(): void {
    const { row, column, cell, value } = this;
    const style = this.shared.styles[Number(cell.s ?? 0)];
    const { text, strikes = [null] } = this.textOfCell(style);
    if (column < 0 || column >= LIMITS.columns) return;
    const hasResult = text !== '' || (cell.t === 'str' && value !== null) || cell.t === 'inlineStr';
    const isUncomputed = this.hasFormula && (!hasResult || this.shared.hasStaleResults);
    if (isUncomputed) (row.uncomputed ??= new Set()).add(column);
    if (isUncomputed || text === '') return;
    row.cells[column] = text;
    const struck = strikes.filter((strike) => strike ?? style?.struck).length;
    if (struck > 0) (row.struck ??= new Map()).set(column, struck === strikes.length ? 'wholly' : 'partly');
  }

  private textOfCell(style: Style | undefined): CellText {
    const { cell, value, shared } = this;
    if (cell.t === 'inlineStr') return this.inline.take();
    if (value === null || value === '') return BLANK;
    if (cell.t === 's') {
      const text = shared.strings[Number(value)];
      if (!text) throw new Error(`the text of its cell ${cell.r ?? ''} is missing`);
      return text;
    }
    if (cell.t === 'b') return { text: isOn(value) ? 'TRUE' : 'FALSE' };
    const number = (cell.t ?? 'n') === 'n' ? Number(value) : NaN;
    if (!Number.isFinite(number)) return { text: unescaped(value) };
    const date = style?.isDate ? dateOfSerial(number, shared.from1904) : null;
    if (date !== null) return { text: date };
    // Excel keeps 15 digits, and writes 1.1 as 1.1000000000000001.
    const digits = /^\d+$/.test(value) ? value : String(Number(number.toPrecision(15)));
    return { text: /^\d+$/.test(digits) ? digits.padStart(style?.digits ?? 0, '0') : digits };
  }
}
