import { didYouMean, getOrCreate, unique } from '#model';
import { mentionsDate } from '../dates.js';
import { columnOf, type Grid, letterOf, quoted, type Row, rowOf } from '../grid.js';
import { checkBands, checkComplete, type Checked, checkSourceField } from './checks.js';
import { type Binding, holdsAnything, listed, nameOf, placeOf } from './columns.js';
import { findHeader, type Header, isHeaded } from './header.js';
import { overridesOf } from './overrides.js';
import type { Place, Scope, TabProfile } from './profile.js';
import { type Kind, type Role, ROLES, ROLES_OF, type StagePart } from './roles.js';
import { recognise, squeezed, suggestsHop } from './spellings.js';

export type Stage = ReadonlyMap<StagePart, Binding>;

/** How one tab is read. */
export interface Layout {
  readonly header: Header;
  readonly kind: Kind;
  readonly bindings: ReadonlyMap<Role, Binding>;
  /** Empty unless a row holds several hops. */
  readonly stages: readonly Stage[];
  /** By column: the texts that make a row be skipped. */
  readonly skipWhen: ReadonlyMap<number, readonly string[]>;
  /** The bindings as a profile states them. */
  readonly places: NonNullable<TabProfile['columns']>;
  /** The stages as a profile states them. */
  readonly stagePlaces: TabProfile['stages'];
  readonly scope: Scope;
  /** Why no row of the tab can be read. */
  readonly problems: readonly string[];
  readonly warnings: readonly string[];
}

export function headingsNamedIn({ columns = {}, stages = [] }: TabProfile): string[] {
  const places = [columns, ...stages].flatMap((one) => Object.values<Place | Place[] | null>(one).flat());
  return unique(places.filter((place) => typeof place === 'string'));
}

/** Null where the tab has no header that Varve or the profile knows. */
export function layoutOf(grid: Grid, fileName: string, settings: TabProfile, scope: Scope): Layout | null {
  const kind = settings.kind ?? kindImpliedBy(settings);
  const header = findHeader(grid.rows, {
    kind,
    headerRow: settings.headerRow,
    headings: headingsNamedIn(settings),
  });
  return header && new Binder(grid, fileName, settings, header, scope).layout();
}

function kindImpliedBy({ columns = {}, stages }: TabProfile): Kind | undefined {
  if (stages) return 'mappings';
  const roles = ROLES.filter((role) => [columns[role] ?? []].flat().some((place) => !isValue(place)));
  if (roles.some((role) => /^(source|target)(Table|Field)$/.test(role))) return 'mappings';
  return roles.includes('definition') ? 'glossary' : roles.includes('table') ? 'ownership' : undefined;
}

const isValue = (place: Place): boolean => typeof place === 'object' && 'value' in place;

class Binder implements Checked {
  readonly problems: string[] = [];
  readonly places: Layout['places'] = {};
  readonly bindings = new Map<Role, Binding>();

  constructor(
    readonly grid: Grid,
    readonly fileName: string,
    readonly settings: TabProfile,
    readonly header: Header,
    readonly scope: Scope,
  ) {}

  layout(): Layout {
    const { header, settings, bindings, places, problems, scope } = this;
    const { kind } = header;
    const stagePlaces = settings.stages ?? this.stagesOfLayers();
    const stages = (stagePlaces ?? []).map(
      (stage): Stage =>
        new Map(Object.entries(stage).map(([part, place]) => [part as StagePart, this.bind(place)])),
    );
    if (stages.some((stage) => !stage.has('table') && !settings.qualifiedFields))
      problems.push('each of its stages needs a table');
    for (const role of ROLES_OF[kind]) this.assign(role, settings.columns?.[role]);
    const warnings = overridesOf(header, bindings);
    const skipWhen = new Map<number, string[]>();
    for (const [heading, texts] of Object.entries(settings.skipWhen ?? {}))
      for (const column of this.columnHeaded(heading))
        getOrCreate(skipWhen, column, () => []).push(...[texts].flat());
    const inUse = (): Set<number | string> =>
      new Set([...[bindings, ...stages].flatMap((one) => [...one.values()].flat()), ...skipWhen.keys()]);

    if (kind === 'mappings' && stages.length === 0) checkBands(this, inUse());
    this.takeRecognised(inUse(), stages.length > 0);
    this.takeLabelledDates();
    if (stages.length === 0) {
      this.takeLabelled();
      checkComplete(this);
    }
    const used = inUse();
    const unread = header.columns.filter(({ index }) => !used.has(index));
    if (kind === 'mappings' && stages.length === 0) warnings.push(...checkSourceField(this, unread));
    const known = new Set(stages.length > 0 ? [] : [...header.recognised.values()].flat());
    const hops = unread.filter(
      (column) => !known.has(column) && suggestsHop(`${column.band} ${column.heading}`),
    );
    if (kind === 'mappings' && hops.length > 0 && settings.kind === undefined)
      warnings.push(`${listed(hops)} may hold further hops, and nothing reads that. A profile's stages can`);
    warnings.push(...this.unreadDates());
    return {
      header,
      kind,
      bindings,
      stages,
      skipWhen,
      places,
      stagePlaces,
      scope,
      problems: unique(problems),
      warnings,
    };
  }

  /** A profile that names a side's table or field has chosen one hop. */
  private stagesOfLayers(): TabProfile['stages'] {
    const { layers, isOrdered } = this.header.layers ?? {};
    const { columns = {} } = this.settings;
    if (!layers || (columns.sourceTable ?? columns.sourceField ?? columns.targetTable ?? columns.targetField))
      return undefined;
    const stages = layers.map((layer) =>
      Object.fromEntries([...layer].map(([part, column]) => [part, placeOf(this.header, column)])),
    );
    if (isOrdered) return stages;
    const setting = this.scope(`stages: ${JSON.stringify(stages)}`);
    this.problems.push(
      `its headings do not show which way the data flows. If it is from left to right, set ${setting} in a profile; if not, put those stages in their order`,
    );
    return stages;
  }

  private assign(role: Role, given: Place | Place[] | null | undefined): void {
    if (given !== undefined) this.places[role] = given;
    if (given != null) this.bindings.set(role, this.bind(given));
  }

  private takeRecognised(taken: ReadonlySet<number | string>, hasStages: boolean): void {
    for (const [role, all] of this.header.recognised) {
      const free = all.filter(({ index }) => !taken.has(index));
      const filled =
        free.length > 1 ? free.filter((one) => holdsAnything(this.grid, this.header, one)) : free;
      const [column, ...others] = filled.length > 0 ? filled : free.slice(0, 1);
      if (!column || role in this.places || (hasStages && /^(source|target)/.test(role))) continue;
      if (others.length === 0) this.assign(role, placeOf(this.header, column));
      else {
        const choice = this.scope(`columns: { ${role}: { column: ${letterOf(column.index)} } }`);
        this.problems.push(
          `${listed([column, ...others])} could each be the ${nameOf(role)}. Choose in a profile, as in ${choice}`,
        );
      }
    }
  }

  /** A tab for each target table names that table above its header. */
  private takeLabelled(): void {
    if (this.header.kind !== 'mappings') return;
    for (const label of this.rowsAbove().flatMap(({ cells }) => cells.find(Boolean) ?? [])) {
      const role = recognise(label, null, 'mappings')?.role;
      const isName = role !== undefined && /^(source|target)(Table|Schema|Database)$/.test(role);
      const isFirm = /table|schema|database|dataset/.test(squeezed(label));
      if (isName && isFirm && !(role in this.places) && this.beside(label)) this.assign(role, { label });
    }
  }

  /** Such as "Effective date" above the header. It holds for the rows that have none of their own. */
  private takeLabelledDates(): void {
    const labels = this.rowsAbove().flatMap(({ cells }) =>
      cells.flatMap((cell) => cell?.split(':', 1) ?? []),
    );
    for (const role of ['validFrom', 'validTo'] as const) {
      if (this.settings.columns?.[role] !== undefined) continue;
      // A bare "Start date" up there is as often that of the project.
      const label = labels.find(
        (text) =>
          /effective|valid|gultig/.test(squeezed(text)) &&
          recognise(text, null, 'mappings')?.role === role &&
          this.beside(text),
      );
      const column = this.places[role];
      if (label !== undefined) this.assign(role, column ? [column, { label }].flat() : { label });
    }
  }

  private unreadDates(): string[] {
    const read = [...this.bindings.values()].flat().filter((place) => typeof place === 'string');
    return this.rowsAbove().flatMap(({ number, cells, merged }) =>
      cells.flatMap((cell = '', column) =>
        mentionsDate(cell) &&
        !merged?.has(column) &&
        !read.some((text) => cell.endsWith(text) && mentionsDate(text))
          ? `cell ${letterOf(column)}${number}, ${quoted(cell)}, holds a date that is not read. If the rows hold from that day, give it as --valid-from, or label it "Effective date"`
          : [],
      ),
    );
  }

  private bind(given: Place | Place[]): Binding {
    return [given].flat().flatMap((place): Binding => {
      if (typeof place === 'string') return this.columnHeaded(place);
      if ('column' in place) return [columnOf(place.column)];
      if ('value' in place) return [place.value];
      if ('from' in place) return [(place.from === 'tab' ? this.grid.tab : null) ?? stemOf(this.fileName)];
      const text =
        'label' in place
          ? this.beside(place.label)
          : this.grid.rows.find(({ number }) => number === rowOf(place.cell))?.cells[columnOf(place.cell)];
      if (text) return [text];
      this.problems.push(
        'label' in place
          ? `nothing stands beside a label ${quoted(place.label)} above its header`
          : `its cell ${place.cell} is empty`,
      );
      return [];
    });
  }

  private columnHeaded(text: string): number[] {
    const { columns, row } = this.header;
    const found = columns.filter((column) => isHeaded(column, text));
    if (found.length === 1) return found.map(({ index }) => index);
    const hint = didYouMean(
      text,
      columns.map(({ heading }) => heading),
    ).replace(/^ D(.*)\?$/, ' (d$1?)');
    this.problems.push(
      found.length === 0
        ? `its row ${row} has no heading ${quoted(text)}${hint}`
        : `${listed(found)} share a heading. In the profile, name one by its letter, as in { column: ${letterOf(found[0]?.index ?? 0)} }`,
    );
    return [];
  }

  private beside(label: string): string | undefined {
    for (const { cells } of this.rowsAbove()) {
      for (const cell of cells) {
        const [, own = '', value] = /^([^:]+):\s*(\S.*)$/.exec(cell ?? '') ?? [];
        if (value !== undefined && squeezed(own) === squeezed(label)) return value;
      }
      const at = cells.findIndex((cell) => cell !== undefined && squeezed(cell) === squeezed(label));
      if (at >= 0) return cells.slice(at).find((cell) => cell && cell !== cells[at]);
    }
    return undefined;
  }

  private rowsAbove(): Row[] {
    return this.grid.rows.filter(({ number }) => number < this.header.row);
  }
}

const stemOf = (fileName: string): string => fileName.replace(/\.[^.]*$/, '');
