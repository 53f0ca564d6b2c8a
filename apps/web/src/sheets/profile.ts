import type { Reading, Settings, Tab } from './importing.js';

// Changes to a tab's entry in the profile. Each also gives the tab as it will look, to show until the server has read it.

type Place =
  string | { readonly column: string } | { readonly value: string } | { readonly from: 'tab' | 'file' };

export interface Entry {
  readonly name?: string;
  readonly file?: string;
  readonly kind?: string;
  readonly encoding?: string;
  readonly skip?: boolean;
  readonly headerRow?: number;
  readonly columns?: Readonly<Record<string, Place | readonly Place[] | null>>;
  readonly dateOrder?: string;
  readonly fillDown?: readonly string[];
}

export interface Layout {
  readonly tab: Tab;
  readonly entry: Entry;
}

export function layoutsIn({ tabs, profileData }: Reading): Layout[] {
  const entries = (profileData as { readonly tabs: readonly Entry[] }).tabs;
  return tabs.map((tab, index) => {
    const entry = entries[index] ?? {};
    // A file that could not be read stays a problem until someone chooses to leave it out.
    return { tab, entry: tab.problems.length > 0 ? { ...entry, skip: undefined } : entry };
  });
}

/** The server spells the page's settings into each entry. Left there, they would outlive their controls. */
export function profileOf({ profileData }: Reading, layouts: readonly Layout[], settings: Settings): string {
  const set = (['sourceNamespace', 'targetNamespace'] as const).filter((role) => settings[role].trim());
  const tabs = layouts.map(({ entry }) => ({
    ...entry,
    columns: { ...entry.columns, ...Object.fromEntries(set.map((role) => [role, undefined])) },
    ...(settings.dateOrder && { dateOrder: undefined }),
  }));
  return JSON.stringify({
    ...(profileData as object),
    ...(settings.dateOrder && { dateOrder: undefined }),
    tabs,
  });
}

/** A tab whose header was not recognised is read from the row on show. */
function opened({ tab, entry }: Layout): Entry {
  if (tab.kind != null) return entry;
  return {
    ...entry,
    skip: undefined,
    kind: entry.kind ?? 'mappings',
    headerRow: entry.headerRow ?? tab.headerRow ?? undefined,
  };
}

/** Null, where leaving it out would let the role be recognised again. */
export function withPlace(layout: Layout, role: string, place: Place | null): Layout {
  const entry = opened(layout);
  const columns = layout.tab.columns.map((one) => ({
    ...one,
    roles: one.roles.filter((own) => own !== role),
  }));
  const values = layout.tab.values.filter((one) => one.role !== role);
  return {
    tab: { ...layout.tab, columns, values },
    entry: { ...entry, columns: { ...entry.columns, [role]: place } },
  };
}

/** With no role, the column is not read. */
export function withRole(layout: Layout, letter: string, role: string): Layout {
  const { heading = '', roles = [] } = layout.tab.columns.find((one) => one.letter === letter) ?? {};
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  // A heading still finds its column in next month's file, where a letter may not.
  const isUnique = layout.tab.columns.filter((one) => plain(one.heading) === plain(heading)).length === 1;
  const freed = roles.reduce((all, old) => withPlace(all, old, null), layout);
  if (role === '') return freed;
  const { tab, entry } = withPlace(freed, role, isUnique && plain(heading) ? heading : { column: letter });
  const columns = tab.columns.map((one) => (one.letter === letter ? { ...one, roles: [role] } : one));
  return { tab: { ...tab, columns }, entry };
}

export function withFillDown({ tab, entry }: Layout, roles: readonly string[], fills: boolean): Layout {
  const others = (entry.fillDown ?? []).filter((role) => !roles.includes(role));
  return { tab, entry: { ...entry, fillDown: fills ? [...others, ...roles] : others } };
}

export const SKIP = 'skip';

/** The columns of one kind mean nothing in another, so they are recognised afresh. */
export function withKind({ tab, entry }: Layout, kind: string): Layout {
  if (kind === SKIP) return { tab, entry: { ...entry, skip: true } };
  const { name, file, encoding } = entry;
  const kept = kind === tab.kind ? entry : { name, file, encoding };
  const headerRow = entry.headerRow ?? (tab.kind == null && kind ? tab.headerRow : null) ?? undefined;
  return { tab, entry: { ...kept, skip: undefined, headerRow, kind: kind || undefined } };
}

export function withHeaderRow(layout: Layout, headerRow: number): Layout {
  const { name, file, encoding, kind } = opened(layout);
  return { tab: { ...layout.tab, headerRow }, entry: { name, file, encoding, kind, headerRow } };
}

/** A part of a stage has no label of its own: `stages.1.table` is "Stage 2 table". */
export function labelOf({ roles }: Tab, role: string): string {
  return (
    roles.find((one) => one.role === role)?.label ??
    role.replace(/^stages\.(\d+)\./, (_, index) => `Stage ${Number(index) + 1} `)
  );
}
