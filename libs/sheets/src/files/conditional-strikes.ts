import { columnOf, type Row, rowOf } from '../grid.js';
import type { Budget } from '../limits.js';
import { type Attributes, isOn } from './archive.js';

interface Rule {
  readonly attributes: Attributes;
  strikes: boolean;
  formula: string;
}

interface Block {
  /** Such as `A2:E99 G2:G99`. */
  ranges: string;
  readonly rules: Rule[];
}

/** Null where only a spreadsheet could tell. */
type Test = (row: Row, column: number) => boolean | null;

const CONSTANT = String.raw`"(?:[^"]|"")*"|TRUE|FALSE`;
const COMPARISON = new RegExp(String.raw`^\$([A-Z]{1,3})(\d+)\s*(=|<>)\s*(${CONSTANT})$`, 'i');
const IS_CONSTANT = new RegExp(`^(?:${CONSTANT})$`, 'i');
const MAX_FORMULA_CHARACTERS = 500;

/** Finds the cells that conditional formatting strikes through, since that is how many sheets retire a row. */
export class ConditionalStrikes {
  private readonly blocks: Block[] = [];
  private element = '';
  isReading = false;

  /** `strikingFormats` tells, for each of the workbook's conditional formats, whether it strikes. */
  constructor(private readonly strikingFormats: readonly boolean[]) {}

  open(element: string, attributes: Attributes): void {
    const rules = this.blocks.at(-1)?.rules;
    const rule = rules?.at(-1);
    this.element = element;
    if (element === 'conditionalFormatting') {
      this.isReading = true;
      this.blocks.push({ ranges: attributes.sqref ?? '', rules: [] });
    } else if (element === 'cfRule') {
      const strikes = this.strikingFormats[Number(attributes.dxfId)] ?? false;
      rules?.push({ attributes, strikes, formula: '' });
    } else if (element === 'strike' && rule) {
      // A rule that looks at another tab carries its own format, and its ranges follow it.
      rule.strikes = isOn(attributes.val ?? '1');
    }
  }

  text(text: string): void {
    const block = this.blocks.at(-1);
    const rule = block?.rules.at(-1);
    if (block && this.element === 'sqref') block.ranges += text;
    else if (rule && (this.element === 'formula' || this.element === 'f')) rule.formula += text;
  }

  close(element: string): void {
    this.element = '';
    if (element === 'conditionalFormatting') this.isReading = false;
  }

  applyTo(rows: readonly Row[], budget: Budget): void {
    for (const block of this.blocks) {
      const ranges = block.ranges.replaceAll('$', '').trim().split(/\s+/).map(rangeOf);
      for (const rule of block.rules.filter(({ strikes }) => strikes)) {
        const test = testOf(rule, ranges[0]?.top ?? 1);
        for (const range of ranges) strike(rows, range, test, budget);
      }
    }
  }
}

interface Range {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** `A:E` and `2:9` are open in the other direction. */
function rangeOf(text: string): Range {
  const [start = '', end = start] = text.split(':');
  return {
    left: Math.max(0, columnOf(start)),
    right: columnOf(end) < 0 ? Infinity : columnOf(end),
    top: rowOf(start) || 1,
    bottom: rowOf(end) || Infinity,
  };
}

function strike(rows: readonly Row[], range: Range, test: Test, budget: Budget): void {
  for (const row of rows) {
    if (row.number < range.top) continue;
    if (row.number > range.bottom) break;
    const right = Math.min(range.right, row.cells.length - 1);
    budget.spend('cells');
    for (let column = range.left; column <= right; column++) {
      const isStruck = row.cells[column] ? test(row, column) : false;
      if (isStruck === false || row.struck?.get(column) === 'wholly') continue;
      (row.struck ??= new Map()).set(column, isStruck ? 'wholly' : 'perhaps');
    }
  }
}

/** Only a comparison of a cell of the same row with a text is worked out. A formula is written for the row `top`. */
function testOf({ attributes: { type, operator, text }, formula: whole }: Rule, top: number): Test {
  const formula = whole.length > MAX_FORMULA_CHARACTERS ? '' : whole.trim();
  const [, letter, number, sign, constant] = COMPARISON.exec(formula) ?? [];
  if (type === 'expression' && letter && constant && Number(number) === top)
    return (row) => compare(row, columnOf(letter), constant, sign === '=');
  if (type === 'cellIs' && (operator === 'equal' || operator === 'notEqual') && IS_CONSTANT.test(formula))
    return (row, column) => compare(row, column, formula, operator === 'equal');
  if (type === 'containsText' && text !== undefined && !/[*?~]/.test(text))
    return (row, column) => (row.cells[column] ?? '').toLowerCase().includes(text.toLowerCase());
  return () => null;
}

function compare(row: Row, column: number, constant: string, wantsEqual: boolean): boolean | null {
  if (row.uncomputed?.has(column)) return null;
  const wanted = constant.startsWith('"') ? constant.slice(1, -1).replaceAll('""', '"') : constant;
  return ((row.cells[column] ?? '').toLowerCase() === wanted.toLowerCase()) === wantsEqual;
}
