import { didYouMean, encodingNamed, fold, matchesPattern, sha256, VarveError } from '#model';
import { Calendar, type Instant } from '#time';
import type { DateOrder } from './dates.js';
import { describesExport, exportFormatOf, FORMAT_MARK } from './export-marks.js';
import { openFile, type SheetFile } from './files/open.js';
import { type Grid, letterOf, quoted } from './grid.js';
import { countHeadings, likeliestHeader, ROWS_SEARCHED } from './layout/header.js';
import { headingsNamedIn, type Layout, layoutOf } from './layout/layout.js';
import {
  entryFor,
  parseProfile,
  type Profile,
  type Scope,
  scopeOf,
  settingsFor,
  type TabProfile,
} from './layout/profile.js';
import type { Kind, Role } from './layout/roles.js';
import { Budget } from './limits.js';
import { SlashLists } from './rows/slash-lists.js';
import { filled, followContinued, type Outcome, type ReadRow } from './rows/statements.js';
import { type Context, TabReader } from './rows/tab.js';

/** Plain data, like the answer, so that both can pass between threads. */
export interface ReadRequest {
  readonly files: readonly SheetFile[];
  /** YAML or JSON. */
  readonly profile?: string | null;
  readonly timeZone: string;
  readonly validFrom: Instant | null;
  readonly dateOrder?: DateOrder | null;
  readonly sourceNamespace?: string | null;
  readonly targetNamespace?: string | null;
}

export interface ReadTab {
  readonly file: string;
  readonly digest: string;
  /** Null for a text file. */
  readonly name: string | null;
  /** Null where the tab is not read. */
  readonly kind: Kind | null;
  readonly headerRow: number | null;
  /** It is 0 for a tab with just a source and a target. */
  readonly stageCount: number;
  readonly columns: readonly { letter: string; heading: string; roles: readonly string[] }[];
  /** What all its rows share, such as a table that is named above the header. */
  readonly values: readonly { role: Role; value: string }[];
  /** The first rows under the header, with a cell for each of `columns`. */
  readonly sample: readonly { row: number; cells: readonly string[] }[];
  /** Why all of it is skipped. */
  readonly skipped: string | null;
  /** Why all of it is refused. */
  readonly problems: readonly string[];
  readonly warnings: readonly string[];
}

export interface Reading {
  readonly tabs: readonly ReadTab[];
  /** Each row that holds something, but for the headers. */
  readonly rows: readonly ReadRow[];
  /** The given profile, with every column that was found by itself spelled out. */
  readonly profile: Profile;
}

const SAMPLE_ROWS = 8;
const SAMPLE_CHARACTERS = 200;

export async function readSheets(request: ReadRequest): Promise<Reading> {
  const given = parseProfile(request.profile ?? '');
  const context: Omit<Context, 'exportFormat'> = {
    calendar: new Calendar(request.timeZone),
    validFrom: request.validFrom,
    refs: new Map(),
    slashLists: new SlashLists(),
  };
  const named = [given, ...(given.tabs ?? [])].flatMap(headingsNamedIn);
  const budget = new Budget();
  const tabs: ReadTab[] = [];
  const rows: ReadRow[][] = [];
  const entries: TabProfile[] = [];
  for (const file of request.files) {
    const digest = sha256(file.bytes);
    const label = file.encoding ?? settingsFor(given, file.name, null).encoding;
    const encoding = label === undefined ? undefined : encodingNamed(label);
    const grids = await openFile({ ...file, encoding }, budget, (cells) => countHeadings(cells, named));
    const exportFormat = exportFormatOf(grids);
    for (const grid of grids) {
      const scope = scopeOf(request.files.length > 1 ? file.name : null, grid.tab);
      const settings = withOptions(settingsFor(given, file.name, grid.tab), request);
      const { layout, skipped, problems } = survey(grid, file.name, settings, scope, request.validFrom);
      const all = (outcome: Outcome, reason: string): ReadRow[] =>
        grid.rows
          .filter(({ number }) => number !== layout?.header.row)
          .map(({ number: row }) => ({
            tab: tabs.length,
            row,
            statements: [],
            ...(row < (layout?.header.row ?? 0)
              ? { outcome: 'SKIPPED', reason: 'it is above the header' }
              : { outcome, reason }),
          }));
      if (problems.length > 0) rows.push(all('REFUSED', `its tab cannot be read: ${problems[0] ?? ''}`));
      else if (layout)
        rows.push(new TabReader(grid, layout, settings, { ...context, exportFormat }).read(tabs.length));
      else rows.push(all('SKIPPED', `its tab is skipped: ${skipped ?? ''}`));
      tabs.push({ file: file.name, digest, name: grid.tab, ...outlineOf(grid, layout), skipped, problems });
      const { name, file: pattern, ...own } = entryFor(given, file.name, grid.tab) ?? {};
      entries.push({
        ...filled({
          file: request.files.length > 1 && file.name,
          name: grid.tab ?? '',
          skip: skipped !== null,
        }),
        ...own,
        ...filled({ encoding: grid.tab === null && encoding }),
        ...(layout && {
          ...filled({
            kind: problems.length === 0 && layout.kind,
            stages: problems.length === 0 && layout.stagePlaces,
          }),
          columns: layout.places,
        }),
      });
    }
  }
  const { tabs: givenEntries = [], ...shared } = given;
  checkEntriesFit(givenEntries, tabs);
  context.slashLists.refuseLists();
  const allRows = rows.flat();
  allRows.forEach(followContinued);
  return {
    tabs,
    rows: allRows,
    profile: { ...shared, ...(request.dateOrder && { dateOrder: request.dateOrder }), tabs: entries },
  };
}

function withOptions(settings: TabProfile, request: ReadRequest): TabProfile {
  const columns = { ...settings.columns };
  for (const role of ['sourceNamespace', 'targetNamespace'] as const)
    if (request[role]) columns[role] = { value: request[role] };
  return { ...settings, columns, ...(request.dateOrder && { dateOrder: request.dateOrder }) };
}

function survey(
  grid: Grid,
  fileName: string,
  settings: TabProfile,
  scope: Scope,
  validFrom: Instant | null,
): { layout: Layout | null; skipped: string | null; problems: readonly string[] } {
  const skip = (skipped: string): ReturnType<typeof survey> => ({ layout: null, skipped, problems: [] });
  const isNamed = [settings.name ?? []].flat().some((name) => !name.includes('*'));
  if (settings.skip) return skip('the profile says so');
  if (grid.rows.length === 0) return skip('it is empty');
  if (describesExport(grid)) return skip('it only describes an export');
  if (grid.hidden && !isNamed) return skip('it is hidden. To read it, name it in a profile');
  const layout = layoutOf(grid, fileName, settings, scope);
  if (!layout) {
    const cause =
      settings.headerRow === undefined
        ? `none of its first ${ROWS_SEARCHED} rows has headings that Varve knows. A profile can give its headerRow and columns`
        : `its row ${settings.headerRow}, the profile's headerRow, is empty`;
    // A workbook has covers and notes, but a text file was given to be read.
    return isNamed || grid.tab === null ? { layout, skipped: null, problems: [cause] } : skip(cause);
  }
  const hasRows = grid.rows.some(({ number }) => number > layout.header.row);
  const isUndated = hasRows && validFrom === null && !layout.bindings.has('validFrom');
  const undated =
    'it has no column of effective dates. Give --valid-from: the first day on which its rows were true';
  return { layout, skipped: null, problems: [...layout.problems, ...(isUndated ? [undated] : [])] };
}

function outlineOf(
  grid: Grid,
  layout: Layout | null,
): Pick<ReadTab, 'kind' | 'headerRow' | 'stageCount' | 'columns' | 'values' | 'sample' | 'warnings'> {
  const header = layout?.header ?? likeliestHeader(grid.rows);
  const bindings = [
    ...(layout?.bindings ?? []),
    ...(layout?.stages ?? []).flatMap((stage, index) =>
      [...stage].map(([part, binding]) => [`stages.${index}.${part}`, binding] as const),
    ),
  ];
  const columns = header?.columns.filter(({ heading }) => heading !== FORMAT_MARK) ?? [];
  const first = grid.rows.findIndex(({ number }) => number > (header?.row ?? 0));
  return {
    kind: layout?.kind ?? null,
    headerRow: header?.row ?? null,
    stageCount: layout?.stages.length ?? 0,
    columns: columns.map(({ index, heading }) => ({
      letter: letterOf(index),
      heading: heading.slice(0, SAMPLE_CHARACTERS),
      roles: bindings.filter(([, binding]) => binding.includes(index)).map(([role]) => role),
    })),
    values: [...(layout?.bindings ?? [])].flatMap(([role, binding]) =>
      binding.filter((place) => typeof place === 'string').map((value) => ({ role, value })),
    ),
    sample: (first < 0 ? [] : grid.rows.slice(first, first + SAMPLE_ROWS)).map(({ number, cells }) => ({
      row: number,
      cells: columns.map(({ index }) => cells[index]?.slice(0, SAMPLE_CHARACTERS) ?? ''),
    })),
    warnings: layout?.warnings ?? [],
  };
}

/** A tab that was renamed would otherwise be read without its settings, or drop out of the model. */
function checkEntriesFit(entries: readonly TabProfile[], tabs: readonly ReadTab[]): void {
  const names = tabs.flatMap(({ name }) => name ?? []);
  for (const pattern of entries.flatMap(({ name, skip }) => (skip ? [] : (name ?? [])))) {
    if (pattern.includes('*') || names.some((name) => matchesPattern(fold(pattern), fold(name)))) continue;
    throw new VarveError(
      'BAD_USER_INPUT',
      `The profile names a tab ${quoted(pattern)}, and there is none.${didYouMean(pattern, names)}`,
    );
  }
}
