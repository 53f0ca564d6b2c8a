import { fold, getOrCreate, MAX_NAME_LENGTH, unique } from '#model';
import { letterOf, quoted, type Row } from '../grid.js';
import type { Binding, Layout } from '../layout/layout.js';
import type { TabProfile } from '../layout/profile.js';
import type { Role } from '../layout/roles.js';
import {
  isError,
  isUnsettled,
  LIST_SEPARATORS,
  literalIn,
  markOfSeveral,
  meansNone,
  meansNoSource,
} from './conventions.js';
import { hasQuotedParts, masked, splitOutsideQuotes, unquoted } from './identifiers.js';
import { hasWordsAround, isDoubtful, meansNoneWithNote, withoutNote } from './placeholders.js';
import { isFooter, isProse } from './prose.js';
import type { SlashedCell } from './slash-lists.js';
import { type Ref, refuse } from './statements.js';

const YES = /^(y|yes|true|1|x|✓|ja|j|oui|si|sí|wahr|vrai)$/i;
const NO = /^(n|no|false|0|nein|non|falsch|faux)$/i;

/** Most names are like this, which no placeholder, note or list is. */
const SNAKE_CASE = /^[a-z\d.]+_[\w.]+$/i;

const endsInDottedPart = (name: string): boolean => name.lastIndexOf('.') > masked(name).lastIndexOf('.');

/** The cells of the row in hand, by what they mean. */
export class Cells {
  row: Row = { number: 0, cells: [] };
  /** What of the row is not recorded. */
  notes: string[] = [];
  /** The tables that the row names, and those of its cells that may be a path or a list. */
  tables: string[] = [];
  slashed: SlashedCell[] = [];
  private readonly none: ReadonlySet<string>;

  constructor(
    readonly layout: Layout,
    readonly settings: TabProfile,
    private readonly refs: Map<string, Ref>,
  ) {
    this.none = new Set(settings.none?.map(fold));
  }

  of(role: Role): Binding | undefined {
    return this.layout.bindings.get(role);
  }

  /** Empty where it is blank, or a word for none. */
  text(binding: Binding | undefined): string {
    for (const place of binding ?? []) {
      const text = typeof place === 'string' ? place : (this.row.cells[place] ?? '');
      if (typeof place === 'number' && this.row.uncomputed?.has(place)) this.refuseUncomputed(place);
      if (text === '' || this.isNone(text)) continue;
      if (isError(text)) refuse(`${this.addressOf([place])} holds the error ${text}`);
      return text;
    }
    return '';
  }

  refuseUncomputed(column: number): never {
    return refuse(
      `${this.addressOf([column])} holds a formula with no saved result, or only a placeholder for one. Open the workbook in Excel, and save it again`,
    );
  }

  get(role: Role): string {
    return this.text(this.of(role));
  }

  list(role: Role): string[] {
    const given = this.get(role);
    const text = meansNoneWithNote(given) ? '' : given;
    // DataHub writes a list as [a|b].
    const items = text === '' ? [] : this.split(text.replace(/^\[(.*)\]$/s, '$1'), LIST_SEPARATORS);
    return unique(items.map((item) => this.settled(item, this.of(role))));
  }

  flag(role: Role): boolean | undefined {
    const text = this.get(role);
    if (text === '') return undefined;
    if (YES.test(text) || NO.test(text)) return YES.test(text);
    return refuse(`${this.addressOf(this.of(role))}: ${quoted(text)} must be yes or no`);
  }

  /** The tables or fields in a cell. Without `separators`, one that may hold several is refused and not guessed at. */
  names(
    binding: Binding | undefined,
    of: 'table' | 'field',
    { isSource = false, separators = this.settings.separators } = {},
  ): string[] {
    const whole = this.text(binding);
    if (SNAKE_CASE.test(whole) && !separators?.length) return this.noted([this.identifier(whole)], of);
    if (whole === '' || meansNoneWithNote(whole)) return [];
    const literal = literalIn(whole);
    if (literal !== undefined) return this.noted([literal.normalize()], of);
    // What a profile or a label gives for all rows is shown with the tab, and is taken as it stands.
    const isCell = !binding?.includes(whole);
    const text = isCell && !separators?.length ? this.lessNote(whole, of, binding) : whole;
    if (isSource && of === 'table' && meansNoSource(text)) return [];
    if (isCell) this.checkIsName(text, of, binding, separators === undefined);
    if (isCell && of === 'table' && separators === undefined && masked(text).includes('/'))
      this.slashed.push({ text, address: this.addressOf(binding) });
    const items = this.split(text, separators ?? [], splitOutsideQuotes).filter(
      (item) => !meansNoneWithNote(item),
    );
    const names = items.map((part) => {
      const item = isCell ? this.lessNote(part, of, binding) : part;
      if (item !== text && item.includes('[') !== item.includes(']'))
        refuse(
          `${this.addressOf(binding)}: ${quoted(text)} has a separator inside brackets. Take the brackets off a list, or put one name in double quotes`,
        );
      if (of === 'field' && this.settings.qualifiedFields && hasQuotedParts(item) && endsInDottedPart(item))
        refuse(
          `${this.addressOf(binding)}: the field of ${quoted(item)} holds a dot, which qualifiedFields would split at. Give its table a column of its own`,
        );
      if (isCell) this.checkItem(item, of, binding);
      return this.identifier(this.settled(item, binding));
    });
    return this.noted(names, of);
  }

  /** The one name of a job, a schema or a database. Empty where there is none. */
  name(binding: Binding | undefined): string {
    const text = this.text(binding);
    if (text === '' || binding?.includes(text)) return text;
    if (meansNoneWithNote(text)) return '';
    if (isDoubtful(text) && literalIn(text) === undefined) this.refuseDoubtful(text, binding);
    return this.settled(text, binding);
  }

  /** A namespace takes no quotes, so only what is surely no name is refused. */
  namespace(binding: Binding | undefined): string {
    const text = this.text(binding);
    return meansNoneWithNote(text) ? '' : this.settled(text, binding);
  }

  /** Of a table, a field, a schema or a database. */
  identifier(text: string): string {
    const { nameCase } = this.settings;
    return unquoted(text.normalize(), (part) =>
      nameCase === 'lower' ? part.toLowerCase() : nameCase === 'upper' ? part.toUpperCase() : part,
    );
  }

  /** Whether nothing at all stands there, not even a word for none. */
  isBlank(binding: Binding | undefined): boolean {
    return (binding ?? []).every((place) => typeof place === 'number' && !this.row.cells[place]);
  }

  ref(kind: Ref['kind'], name: string, namespace: string): Ref {
    if (Math.max(name.length, namespace.length) > MAX_NAME_LENGTH)
      refuse(`a name or namespace is past the limit of ${MAX_NAME_LENGTH} characters`);
    const key = `${kind} ${namespace.length} ${namespace}${name}`;
    return getOrCreate(this.refs, key, () => ({ kind, name, namespace: namespace || null }));
  }

  /** Such as "cell C12". */
  addressOf(binding: Binding | undefined): string {
    const columns = binding?.filter((place) => typeof place === 'number') ?? [];
    const column = columns.find((index) => this.row.cells[index]) ?? columns[0];
    return column === undefined ? 'the value for all rows' : `cell ${letterOf(column)}${this.row.number}`;
  }

  private noted(names: string[], of: 'table' | 'field'): string[] {
    if (of === 'table') for (const name of names) this.tables.push(name);
    return names;
  }

  private lessNote(text: string, of: 'table' | 'field', binding: Binding | undefined): string {
    const name = this.settings.notes === 'drop' && !isDoubtful(text, of) ? withoutNote(text, of) : text;
    if (name !== text) this.notes.push(`the note in ${this.addressOf(binding)} is left out`);
    return name;
  }

  private checkIsName(
    text: string,
    of: 'table' | 'field',
    binding: Binding | undefined,
    isSingle: boolean,
  ): void {
    const { scope } = this.layout;
    const said = (): string => `${this.addressOf(binding)}: ${quoted(text)}`;
    if (isDoubtful(text, of)) this.refuseDoubtful(text, binding);
    const bare = masked(text);
    if (isProse(bare) || (of === 'table' && isFooter(bare)))
      refuse(
        `${said()} reads as a remark, and not as a name. If it is a name, put it in double quotes; if not, move it to a column that is not read`,
      );
    // A mark inside a note separates nothing.
    const mark = isSingle
      ? markOfSeveral(this.settings.notes ? bare : masked(withoutNote(text, of)), of)
      : undefined;
    if (mark === undefined) return;
    const split =
      mark === '('
        ? 'Name just its fields'
        : `Set ${scope(`separators: [${JSON.stringify(mark)}]`)} in a profile to split it`;
    refuse(
      `${said()} may be more than one name. ${split}; to keep it whole, put it in double quotes or set separators: []`,
    );
  }

  private checkItem(item: string, of: 'table' | 'field', binding: Binding | undefined): void {
    if (literalIn(item) !== undefined || isUnsettled(item)) return;
    if (isDoubtful(item, of)) this.refuseDoubtful(item, binding);
    if (this.settings.notes === 'keep') return;
    const hasNote = withoutNote(item, of) !== item;
    if (!hasNote && !hasWordsAround(item)) return;
    const { scope } = this.layout;
    const drop = hasNote ? `, or set ${scope('notes: drop')} in a profile` : '';
    refuse(
      `${this.addressOf(binding)}: ${quoted(item)} may be a name with a note. Move the note to another column${drop}; if all of it is the name, put it in double quotes or set ${scope('notes: keep')}`,
    );
  }

  private refuseDoubtful(text: string, binding: Binding | undefined): never {
    const none = this.layout.scope(`none: [${quoted(text)}]`);
    return refuse(
      `${this.addressOf(binding)}: ${quoted(text)} may not be a name. If it is one, put it in double quotes; if it means blank, set ${none} in a profile`,
    );
  }

  private isNone(text: string): boolean {
    return meansNone(text) || (this.none.size > 0 && this.none.has(fold(text)));
  }

  private split(
    text: string,
    separators: readonly string[],
    cut = (item: string, separator: string): string[] => item.split(separator),
  ): string[] {
    return separators
      .reduce((items, separator) => items.flatMap((item) => cut(item, separator)), [text])
      .map((item) => item.trim())
      .filter((item) => item !== '' && !this.isNone(item));
  }

  private settled(text: string, binding: Binding | undefined): string {
    if (!isUnsettled(text)) return text;
    return refuse(
      `${this.addressOf(binding)} says ${quoted(text)}. Fill it in, or set ${this.layout.scope(`none: [${quoted(text)}]`)} in a profile`,
    );
  }
}
