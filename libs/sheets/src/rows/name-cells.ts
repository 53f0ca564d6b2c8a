// Reads the names in a cell. One that may hold several names, a note or a placeholder is refused and not guessed at.
import { quoted } from '../grid.js';
import type { Binding } from '../layout/columns.js';
import type { Cells } from './cells.js';
import { isUnsettled, literalIn, markOfSeveral, meansNoSource } from './conventions.js';
import { hasQuotedParts, masked, splitOutsideQuotes } from './identifiers.js';
import {
  hasWordsAround,
  isDoubtful,
  looksLikeRemark,
  meansNoneWithNote,
  withoutNote,
} from './placeholders.js';
import { isFooter, isProse } from './prose.js';
import { refuse } from './statements.js';

export interface NameReading {
  readonly isSource?: boolean;
  /** In place of the profile's. */
  readonly separators?: readonly string[];
}

interface NameCell {
  readonly cells: Cells;
  readonly binding: Binding | undefined;
  readonly of: 'table' | 'field';
  readonly separators: readonly string[] | undefined;
}

/** Most names are like this, which no placeholder, note or list is. */
const SNAKE_CASE = /^(?!not?_|current_)[a-z\d.]+_[\w.]+$/i;
const ROOTED_PATH = /^\/|:\/\//;

/** The tables or fields in a cell. */
export function namesIn(
  cells: Cells,
  binding: Binding | undefined,
  of: NameCell['of'],
  { isSource = false, separators = cells.settings.separators }: NameReading,
): string[] {
  const names = read({ cells, binding, of, separators }, isSource);
  if (of === 'table') for (const name of names) cells.tables.push(name);
  return names;
}

/** The one name of a job, a schema or a database. Empty where there is none. */
export function nameIn(cells: Cells, binding: Binding | undefined): string {
  const text = cells.text(binding);
  if (text === '' || binding?.includes(text)) return text;
  if (cells.exportFormat === 1 && (isDoubtful(text) || meansNoneWithNote(text)))
    return asExported({ cells, binding }, text);
  if (meansNoneWithNote(text)) return '';
  if (isDoubtful(text) && literalIn(text) === undefined) refuseDoubtful({ cells, binding }, text);
  return cells.settled(text, binding);
}

/** A namespace takes no quotes, so only what is surely no name is refused. */
export function namespaceIn(cells: Cells, binding: Binding | undefined): string {
  const text = cells.text(binding);
  return meansNoneWithNote(text) ? '' : cells.settled(text, binding);
}

function read(cell: NameCell, isSource: boolean): string[] {
  const { cells, binding, of, separators = [] } = cell;
  const whole = cells.text(binding);
  if (separators.length === 0 && SNAKE_CASE.test(whole)) return [cells.identifier(whole)];
  if (whole === '') return [];
  const literal = literalIn(whole);
  if (literal !== undefined) return [literal.normalize()];
  if (cells.exportFormat === 1 && looksLikeRemark(whole, of))
    return [cells.identifier(asExported(cell, whole))];
  if (meansNoneWithNote(whole)) return [];
  // What a profile or a label gives for all rows is shown with the tab, and is taken as it stands.
  const isChecked = !binding?.includes(whole);
  const text = isChecked && separators.length === 0 ? lessNote(cell, whole) : whole;
  if (isSource && of === 'table' && meansNoSource(text)) return [];
  if (isChecked) checkWhole(cell, text);
  const parts = cells.split(text, separators, (item, separator) =>
    separator === '/' && ROOTED_PATH.test(item) ? [item] : splitOutsideQuotes(item, separator),
  );
  return parts
    .filter((part) => !meansNoneWithNote(part))
    .map((part) => {
      const item = isChecked ? lessNote(cell, part) : part;
      checkQuotes(cell, text, item);
      if (isChecked && literalIn(item) === undefined && !isUnsettled(item)) checkItem(cell, item);
      return cells.identifier(cells.settled(item, binding));
    });
}

function asExported(cell: Pick<NameCell, 'cells' | 'binding'>, text: string): string {
  cell.cells.notes.push(
    `${said(cell, text)} is taken as a name, since version 0.1.0 exported such names without quotes`,
  );
  return cell.cells.settled(text, cell.binding);
}

function lessNote({ cells, binding, of }: NameCell, text: string): string {
  const name = cells.settings.notes === 'drop' && !isDoubtful(text, of) ? withoutNote(text, of) : text;
  if (name !== text) cells.notes.push(`the note in ${cells.addressOf(binding)} is left out`);
  return name;
}

const said = ({ cells, binding }: Pick<NameCell, 'cells' | 'binding'>, text: string): string =>
  `${cells.addressOf(binding)}: ${quoted(text)}`;

function checkWhole(cell: NameCell, text: string): void {
  if (isDoubtful(text, cell.of) && !isUnsettled(text)) refuseDoubtful(cell, text);
  const bare = masked(text);
  if (isProse(bare) || (cell.of === 'table' && isFooter(bare)))
    refuse(
      `${said(cell, text)} reads as a remark, and not as a name. If it is a name, put it in double quotes; if not, move it to a column that is not read`,
    );
}

function checkQuotes(cell: NameCell, text: string, item: string): void {
  const { cells, binding, of } = cell;
  if (item !== text && item.includes('[') !== item.includes(']'))
    refuse(
      `${said(cell, text)} has a separator inside brackets. Take the brackets off a list, or put one name in double quotes`,
    );
  const endsInDottedPart = item.lastIndexOf('.') > masked(item).lastIndexOf('.');
  if (of === 'field' && cells.settings.qualifiedFields && hasQuotedParts(item) && endsInDottedPart)
    refuse(
      `${cells.addressOf(binding)}: the field of ${quoted(item)} holds a dot, which qualifiedFields would split at. Give its table a column of its own`,
    );
}

function checkItem(cell: NameCell, item: string): void {
  const { cells, of, separators } = cell;
  if (isDoubtful(item, of)) refuseDoubtful(cell, item);
  if (separators?.length !== 0) checkIsOneName(cell, item);
  if (cells.settings.notes === 'keep') return;
  const hasNote = withoutNote(item, of) !== item;
  if (!hasNote && !hasWordsAround(item)) return;
  const { scope } = cells.layout;
  const drop = hasNote ? `, or set ${scope('notes: drop')} in a profile` : '';
  refuse(
    `${said(cell, item)} may be a name with a note. Move the note to another column${drop}; if all of it is the name, put it in double quotes or set ${scope('notes: keep')}`,
  );
}

function checkIsOneName(cell: NameCell, item: string): void {
  const { cells, binding, of, separators = [] } = cell;
  const { scope } = cells.layout;
  const splitting = (mark: string): string => scope(`separators: ${JSON.stringify([...separators, mark])}`);
  // A mark inside a note separates nothing.
  const bare = masked(withoutNote(item, of));
  const mark = markOfSeveral(bare, of);
  if (mark !== undefined) {
    const split = mark === '(' ? 'Name just its fields' : `Set ${splitting(mark)} in a profile to split it`;
    refuse(
      `${said(cell, item)} may be more than one name. ${split}; to keep it whole, put it in double quotes or set ${scope('separators: []')}`,
    );
  }
  if (of === 'table' && bare.includes('/'))
    cells.slashed.push({ text: item, address: cells.addressOf(binding), setting: splitting('/') });
}

export function refuseDoubtful(cell: Pick<NameCell, 'cells' | 'binding'>, text: string): never {
  const none = cell.cells.layout.scope(`none: [${quoted(text)}]`);
  return refuse(
    `${said(cell, text)} may not be a name. If it is one, put it in double quotes; if it means blank, set ${none} in a profile`,
  );
}
