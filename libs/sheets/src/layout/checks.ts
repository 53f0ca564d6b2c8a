// Finds the layouts that would be misread, so that their tabs are refused whole.
import type { Grid } from '../grid.js';
import { type Binding, holdsAnything, listed, nameOf, placeOf } from './columns.js';
import type { Header } from './header.js';
import type { Scope, TabProfile } from './profile.js';
import type { Column, Kind, Role } from './roles.js';
import { recognise, squeezed, suggestsKeys } from './spellings.js';

/** A tab with the roles that are bound so far. A check adds to its problems. */
export interface Checked {
  readonly grid: Grid;
  readonly fileName: string;
  readonly settings: TabProfile;
  readonly header: Header;
  readonly scope: Scope;
  readonly bindings: ReadonlyMap<Role, Binding>;
  readonly places: NonNullable<TabProfile['columns']>;
  readonly problems: string[];
}

/** Read as links between tables, a tab of fields would lose them. It gives a warning where no column could hold them. */
export function checkSourceField(tab: Checked, unread: readonly Column[]): string[] {
  const { header, bindings, places, scope } = tab;
  if (!bindings.has('targetField') || 'sourceField' in places || tab.problems.length > 0) return [];
  const cause = 'it has a target column, and no column gives the source column';
  const tablesOnly = `To link just the tables, set ${scope('columns: { sourceField: null }')}`;
  const source = header.columns.find(({ index }) => bindings.get('sourceTable')?.[0] === index);
  const candidates = unread.filter((column) => holdsAnything(tab.grid, header, column));
  const isBareSource = source && recognise(source.heading, source.side, 'mappings')?.loose;
  if (isBareSource) {
    const columns = `columns: { sourceTable: null, sourceField: ${JSON.stringify(placeOf(header, source))} }`;
    tab.problems.push(
      `${cause}. If ${listed([source])} holds a table, a dot and a field, set ${scope(`qualifiedFields: true, ${columns}`)} in a profile. ${tablesOnly}`,
    );
  } else if (candidates.length > 0) {
    tab.problems.push(
      `${cause}. If it is in ${listed(candidates)}, set ${scope('columns: { sourceField: HEADING }')} in a profile. ${tablesOnly}`,
    );
  } else return [`${cause}, so its rows link just the tables`];
  return [];
}

/** A band that is centred over its columns, and not merged, would give one side's columns to the other. */
export function checkBands(tab: Checked, taken: ReadonlySet<number | string>): void {
  const { columns } = tab.header;
  for (const outside of columns.filter(({ side, index }) => side === null && !taken.has(index))) {
    const twins = columns.filter(
      ({ side, heading }) => side && squeezed(heading) === squeezed(outside.heading),
    );
    const [twin] = twins;
    if (!twin || twins.length > 1 || twin.index < outside.index || taken.has(twin.index)) continue;
    if (
      !/^(source|target)(Table|Field|Schema|Database|System|Namespace)$/.test(
        recognise(twin.heading, twin.side, 'mappings')?.role ?? '',
      )
    )
      continue;
    tab.problems.push(
      `its bands do not show the sides of ${listed([outside, twin])}. Put Source and Target each over its first column, or name the columns by letter in a profile`,
    );
  }
}

export function checkComplete(tab: Checked): void {
  const { header, bindings, settings, grid, problems } = tab;
  const tables = settings.qualifiedFields ? 'Field' : 'Table';
  const needed: Record<Kind, Role[]> = {
    mappings: [`source${tables}`, `target${tables}`],
    ownership: bindings.has('job') ? [] : ['table'],
    glossary: ['term', 'definition'],
    parties: ['party'],
    other: ['section', 'entry'],
    mixed: ['rowType'],
  };
  if (bindings.has('sourceField') && header.kind === 'mappings') needed.mappings.push('targetField');
  for (const role of needed[header.kind].filter(
    (one) => !bindings.has(one) && !header.recognised.get(one)?.[1],
  )) {
    const ways = role.endsWith('Table')
      ? 'a heading, { cell: B1 }, { from: tab } or { value: NAME }'
      : 'a heading';
    problems.push(
      `no column gives the ${nameOf(role)}. In a profile, set ${tab.scope(`columns: { ${role}: PLACE }`)}, where PLACE is ${ways}`,
    );
  }
  if (header.kind !== 'mappings' || settings.kind || bindings.has('rule')) return;
  const texts = [grid.tab ?? tab.fileName, ...header.columns.map(({ heading }) => heading)];
  if (texts.some(suggestsKeys) || pointsAtIds(tab)) {
    const cause = 'it looks like a list of foreign keys, and those are not flows of data';
    problems.push(
      `${cause}. In a profile, set ${tab.scope('skip: true')}, or ${tab.scope('kind: mappings')} if it is lineage after all`,
    );
  }
}

/** Such as `customer_id` to `id`, row after row. */
function pointsAtIds(tab: Checked): boolean {
  const [from, to] = (['sourceField', 'targetField'] as const).map((role) => tab.bindings.get(role)?.[0]);
  const rows = tab.grid.rows.filter(({ number }) => number > tab.header.row);
  if (typeof from !== 'number' || typeof to !== 'number' || rows.length < 3) return false;
  return rows.every(({ cells }) => /.id$/i.test(cells[from] ?? '') && /^id$/i.test(cells[to] ?? ''));
}
