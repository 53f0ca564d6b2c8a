import { greatest, groupBy, type NodeId, type RecordedClaim } from '#model';
import { type Instant } from '#time';
import { links, writes } from './deeds.js';
import { lastOccasion } from './run-history.js';
import type { View } from './view.js';

/** What events say of one folder and one table. "Folder" stands for whichever name is not the table's. */
export interface Symlink {
  readonly folder: NodeId;
  readonly table: NodeId;
  /** The jobs and datasets whose events state it. */
  readonly sources: ReadonlySet<NodeId>;
  readonly lastStatedAt: Instant;
}

type Alias = Pick<RecordedClaim<'alias'>, 'origin' | 'subject' | 'value'>;

/** Null for an alias that no drop or rename can end: a modeler's, or a scan's. */
export function endsOfSymlink({ origin, subject, value }: Alias): Pick<Symlink, 'folder' | 'table'> | null {
  if ((origin !== 'OBSERVED' && origin !== 'DECLARED') || value.secondary) return null;
  return value.table === subject
    ? { folder: value.node, table: subject }
    : { folder: subject, table: value.node };
}

/** The symlinks that events have stated between these names by the view's moment, and that nobody suppresses. */
export async function symlinksAmong(view: View, names: readonly NodeId[]): Promise<Symlink[]> {
  const stated = (await view.holding(names, 'alias')).flatMap((claim) => {
    const ends = endsOfSymlink(claim);
    const counts = ends && !view.rules.suppressesAlias(ends.folder, ends.table, view.asOf);
    return counts ? { ...ends, claim } : [];
  });
  const symlinks = [...groupBy(stated, ({ folder, table }) => folder + table).values()].flatMap(
    ([first, ...others]) => (first ? { ...first, claims: [first, ...others].map(({ claim }) => claim) } : []),
  );
  return Promise.all(
    symlinks.map(async ({ folder, table, claims }) => ({
      folder,
      table,
      sources: new Set(claims.map(({ source }) => source)),
      lastStatedAt: greatest(await Promise.all(claims.map((claim) => lastStated(view, claim)))),
    })),
  );
}

/** A reader saw the table when it began, and may well have finished after the table was renamed. */
async function lastStated(view: View, claim: RecordedClaim<'alias'>): Promise<Instant> {
  const { source, subject, value, from } = claim;
  const occasion = await lastOccasion(
    view,
    { source, dataset: subject, since: from, isDoneOn: (one) => links(one, subject, value.node) },
    view.asOf,
  );
  if (!occasion) return from;
  return writes(occasion, subject) ? occasion.at : occasion.beganAt;
}
