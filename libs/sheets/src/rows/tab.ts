import { fold, getOrCreate, messageOf, unique } from '#model';
import { type Calendar, FOREVER, type Instant, type Period } from '#time';
import { DateReader } from '../dates.js';
import type { ExportFormat } from '../export-marks.js';
import { type Grid, letterOf, quoted, type Row } from '../grid.js';
import type { Layout } from '../layout/layout.js';
import type { TabProfile } from '../layout/profile.js';
import { type Role, ROW_KINDS, type RowKind } from '../layout/roles.js';
import { Blocks } from './blocks.js';
import { Cells } from './cells.js';
import { isStatusHeading, literalIn, meansDitto, meansWithdrawn, unguarded } from './conventions.js';
import { joinContinuations } from './continuations.js';
import { EntryReader } from './entries.js';
import { readOwnership, readParty, readTerm } from './governance.js';
import { masked } from './identifiers.js';
import { readMapping } from './mappings.js';
import { isFooter, isProse } from './prose.js';
import type { SlashLists } from './slash-lists.js';
import { attempt, type ReadRow, type Ref, refuse, skip, type Statement } from './statements.js';

/** What all the tabs of an import share. */
export interface Context {
  readonly calendar: Calendar;
  /** For the rows that have no date of their own. */
  readonly validFrom: Instant | null;
  readonly refs: Map<string, Ref>;
  readonly slashLists: SlashLists;
  readonly exportFormat: ExportFormat | null;
}

const OPEN_END = /^(open|current|present|ongoing|indefinite|infinity)$/i;

/** Reads the rows of one tab in their order, since a row can lean on the one above. */
export class TabReader {
  private readonly cells: Cells;
  private readonly entries = new EntryReader();
  private readonly dates: DateReader;
  private readonly instants = { validFrom: new Map<string, Instant>(), validTo: new Map<string, Instant>() };
  private readonly periods = new Map<string, Period>();
  /** The columns that are read. */
  private readonly columns: readonly number[];
  private readonly filledDown: ReadonlySet<number | string>;
  private readonly blocks: Blocks;
  /** The columns that give a row's status, and that nothing reads. */
  private readonly statuses: Layout['header']['columns'];
  private readonly width: number;
  private above: Row['cells'] = [];

  constructor(
    private readonly grid: Grid,
    private readonly layout: Layout,
    private readonly settings: TabProfile,
    private readonly context: Context,
  ) {
    const { bindings, stages, header } = layout;
    const places = [bindings, ...stages].flatMap((one) => [...one.values()].flat());
    this.cells = new Cells(layout, settings, context.refs, context.exportFormat);
    this.columns = unique(places.filter((place) => typeof place === 'number'));
    this.filledDown = new Set(
      settings.fillDown?.flatMap((role) => [
        ...(bindings.get(role) ?? []),
        ...stages.flatMap((stage) => [...stage].flatMap(([part, binding]) => (part === role ? binding : []))),
      ]),
    );
    this.blocks = new Blocks(grid, layout, this.columns);
    this.statuses = header.columns.filter(
      ({ index, heading }) =>
        isStatusHeading(heading) && !this.columns.includes(index) && !layout.skipWhen.has(index),
    );
    this.width = (header.columns.at(-1)?.index ?? 0) + 1;
    const dated = [...(bindings.get('validFrom') ?? []), ...(bindings.get('validTo') ?? [])];
    const dates = dated.flatMap((place) =>
      typeof place === 'string' ? place : grid.rows.map(({ cells }) => cells[place] ?? ''),
    );
    this.dates = new DateReader(dates, grid.from1904, settings.dateOrder);
  }

  read(tab: number): ReadRow[] {
    const rows: ReadRow[] = [];
    for (const { row, further } of joinContinuations(this.grid.rows, this.layout, this.columns)) {
      const result: ReadRow = { tab, row: row.number, outcome: 'TAKEN', period: undefined, statements: [] };
      Object.assign(this.cells, { tables: [], slashed: [] });
      attempt(result, () => {
        this.admit(row);
        // A copy has no spare room, which for 100,000 rows is many megabytes.
        result.statements = this.statementsOf(this.kindOfRow()).slice();
        result.period = this.periodOfRow();
        const notes = [...(row.hidden ? ['it is hidden'] : []), ...unique(this.cells.notes)];
        if (notes.length > 0) result.reason = notes.join('; ');
      });
      // In a file that Varve wrote, a name with slashes is a path.
      const slashed =
        this.context.exportFormat !== null || this.layout.kind === 'mixed' ? [] : this.cells.slashed;
      this.context.slashLists.note(result, this.cells.tables, slashed);
      rows.push(result);
      for (const number of further)
        rows.push({ tab, row: number, outcome: 'TAKEN', statements: [], continues: result });
    }
    const last = rows.at(-1);
    if (last && this.entries.isUnfinished)
      attempt(last, () => refuse('its entry goes on, and no row follows'));
    return rows;
  }

  /** Makes it the row in hand, unless it is no row of data. */
  private admit(row: Row): void {
    const { columns, settings, layout } = this;
    if (row.number < layout.header.row) skip('it is above the header');
    if (row.banner && row.merged && columns.filter((column) => row.cells[column]).length > 1)
      skip('it is a heading across the columns');
    const used = columns.filter((column) => Boolean(row.cells[column]) || row.uncomputed?.has(column));
    this.blocks.check(row);
    if (used.length === 0) skip('it has nothing in the columns that are read');
    Object.assign(this.cells, { row: { ...row, cells: this.completed(row) }, notes: [] });

    if (row.hidden && settings.hiddenRows === 'skip') skip('it is hidden');
    for (const [column, texts] of layout.skipWhen) {
      if (row.uncomputed?.has(column)) this.cells.refuseUncomputed(column);
      const text = row.cells[column] ?? '';
      if (texts.some((one) => fold(one) === fold(text)))
        skip(`its cell ${letterOf(column)}${row.number} says ${quoted(text)}`);
    }
    this.checkRemark(row, used);
    this.checkStatus(row);
    if (row.struck && settings.struckRows !== 'take') this.checkStrikes(row, used);
    if (
      this.grid.tab === null &&
      row.cells.length > this.width &&
      !columns.some((column) => column >= this.width)
    ) {
      const cell = `${letterOf(row.cells.length - 1)}${row.number}`;
      refuse(
        `its cell ${cell} is past the last heading, so its columns may have slipped. Put quotes around a text that holds the delimiter`,
      );
    }
  }

  /** With ditto marks, and the blanks of `fillDown`, standing for the cell above. */
  private completed({ cells }: Row): Row['cells'] {
    const isExport = this.grid.tab === null && this.layout.kind === 'mixed';
    const completed: Row['cells'] = [];
    for (const column of this.columns) {
      const text = cells[column] ?? '';
      const repeats = text === '' ? this.filledDown.has(column) : meansDitto(text);
      completed[column] = repeats ? this.above[column] : isExport ? unguarded(text) : text;
    }
    return (this.above = completed);
  }

  /** With a table from a cell or the row above, even one cell of text would make a node. */
  private checkRemark({ cells }: Row, used: readonly number[]): void {
    const { kind, bindings } = this.layout;
    const [column = 0] = used;
    const text = cells[column] ?? '';
    if (used.length > 2 || kind === 'other' || literalIn(text) !== undefined) return;
    const isIn = (...roles: Role[]): boolean => roles.some((role) => bindings.get(role)?.includes(column));
    if (isIn('rule')) return;
    const isAlone = used.length === 1;
    // Where rows name fields, words that stand alone in a table's column head a section.
    const isHeading =
      isAlone &&
      bindings.has('sourceField') &&
      isIn('sourceTable', 'targetTable') &&
      masked(text).includes(' ');
    const isFooting = isFooter(text) && (isAlone || isIn('sourceTable', 'targetTable', 'table'));
    const said = `${this.cells.addressOf([column])}, ${quoted(text)},`;
    if (isHeading || isFooting || (isProse(text) && (isAlone || text.endsWith(':'))))
      skip(`${said} reads as a remark or a footer`);
    if (isFooter(text) && isIn('sourceField', 'targetField'))
      refuse(`${said} may start a footer. If it is a name, put it in double quotes; if not, delete the row`);
  }

  private checkStatus(row: Row): void {
    for (const { index, heading } of this.statuses) {
      const text = row.cells[index] ?? '';
      if (meansWithdrawn(heading, text) && this.cells.get('validTo') === '')
        refuse(
          `its cell ${letterOf(index)}${row.number} says ${quoted(text)}, so it may not hold. Give it an end date, or set ${this.layout.scope(`skipWhen: { ${quoted(heading)}: [${quoted(text)}] }`)} in a profile`,
        );
    }
  }

  private checkStrikes(row: Row, used: readonly number[]): void {
    const struck = used.filter((column) => row.struck?.has(column));
    // A cell that is merged down over several rows is not struck with one of them.
    const isWhole = used.every((column) => row.struck?.get(column) === 'wholly' || row.spanned?.has(column));
    if (struck.length === 0) return;
    if (isWhole) skip('it is struck through');
    const take = this.layout.scope('struckRows: take');
    if (struck.some((column) => row.struck?.get(column) === 'perhaps'))
      refuse(
        `conditional formatting may strike ${this.cells.addressOf(struck)} through, by a rule that Varve cannot work out. Delete that rule and the retired rows, or set ${take} in a profile, with skipWhen for the retired rows`,
      );
    refuse(
      `${this.cells.addressOf(struck)} has struck-through text, and the rest of the row has not. Delete that text, or set ${take} in a profile`,
    );
  }

  private kindOfRow(): RowKind {
    if (this.layout.kind !== 'mixed') return this.layout.kind;
    const text = this.cells.get('rowType');
    return (
      ROW_KINDS.find((kind) => kind === text.toLowerCase()) ??
      refuse(
        `${this.cells.addressOf(this.cells.of('rowType'))}: ${quoted(text)} must be one of ${ROW_KINDS.join(', ')}`,
      )
    );
  }

  private statementsOf(kind: RowKind): Statement[] {
    const readers = {
      mappings: readMapping,
      ownership: readOwnership,
      glossary: readTerm,
      parties: readParty,
    };
    return kind === 'other' ? this.entries.read(this.cells) : readers[kind](this.cells);
  }

  private periodOfRow(): Period {
    const { cells, context } = this;
    const [own, to] = [this.instantIn('validFrom'), this.instantIn('validTo') ?? FOREVER];
    const from = own ?? context.validFrom;
    if (from === null)
      return refuse(
        `${cells.addressOf(cells.of('validFrom'))} gives no effective date. Fill it in, or give --valid-from for the rows that have none`,
      );
    if (to > from) return getOrCreate(this.periods, `${from} ${to}`, () => ({ from, to }));
    if (own === null) skip('it ends before the effective date');
    return refuse(`${cells.addressOf(cells.of('validTo'))} is before the day from which the row holds`);
  }

  private instantIn(role: 'validFrom' | 'validTo'): Instant | null {
    const text = this.cells.get(role);
    if (text === '' || (role === 'validTo' && OPEN_END.test(text))) return null;
    return getOrCreate(this.instants[role], text, () => {
      const address = this.cells.addressOf(this.cells.of(role));
      const reading = this.dates.read(text);
      if ('problem' in reading) return refuse(`${address}: ${quoted(text)} ${reading.problem}`);
      // Excel shows 9999-12-31, which means no end, as 31-Dec-99.
      if (role === 'validTo' && reading.date === '1999-12-31' && /^(?!.*1999).*99/.test(text))
        refuse(
          `${address}: ${quoted(text)} may be in 1999 or 9999. Write the year in full, or leave it blank`,
        );
      try {
        return this.context.calendar[role === 'validFrom' ? 'start' : 'end'](reading.date);
      } catch (error) {
        return refuse(`${address}: ${messageOf(error)}`);
      }
    });
  }
}
