import { fold, getOrCreate, MAX_NAME_LENGTH, unique } from '#model';
import type { ExportFormat } from '../export-marks.js';
import { letterOf, quoted, type Row } from '../grid.js';
import type { Binding } from '../layout/columns.js';
import type { Layout } from '../layout/layout.js';
import type { TabProfile } from '../layout/profile.js';
import type { Role } from '../layout/roles.js';
import { isError, isUnsettled, LIST_SEPARATORS, meansNone } from './conventions.js';
import { unquoted } from './identifiers.js';
import { meansNoneWithNote } from './placeholders.js';
import type { SlashedCell } from './slash-lists.js';
import { type Ref, refuse } from './statements.js';

const YES = /^(y|yes|true|1|x|✓|ja|j|oui|si|sí|wahr|vrai)$/i;
const NO = /^(n|no|false|0|nein|non|falsch|faux)$/i;

/** The cells of the row in hand, by what they mean. */
export class Cells {
  row: Row = { number: 0, cells: [] };
  /** What of the row is not recorded. */
  notes: string[] = [];
  /** The tables that the row names, and those of its cells that may be a path or a list. */
  tables: string[] = [];
  slashed: SlashedCell[] = [];
  private readonly none: ReadonlySet<string>;
  private readonly namespaces: ReadonlyMap<string, string>;

  constructor(
    readonly layout: Layout,
    readonly settings: TabProfile,
    private readonly refs: Map<string, Ref>,
    readonly exportFormat: ExportFormat | null,
  ) {
    this.namespaces = new Map(Object.entries(settings.namespaces ?? {}));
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

  ref(kind: Ref['kind'], name: string, given: string): Ref {
    const namespace = given || (this.namespaces.get(name) ?? '');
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

  private isNone(text: string): boolean {
    return meansNone(text) || (this.none.size > 0 && this.none.has(fold(text)));
  }

  split(
    text: string,
    separators: readonly string[],
    cut = (item: string, separator: string): string[] => item.split(separator),
  ): string[] {
    return separators
      .reduce((items, separator) => items.flatMap((item) => cut(item, separator)), [text])
      .map((item) => item.trim())
      .filter((item) => item !== '' && !this.isNone(item));
  }

  /** Refuses a word such as TBD. */
  settled(text: string, binding: Binding | undefined): string {
    if (!isUnsettled(text)) return text;
    return refuse(
      `${this.addressOf(binding)} says ${quoted(text)}. Fill it in, or set ${this.layout.scope(`none: [${quoted(text)}]`)} in a profile`,
    );
  }
}
