import type { Linked } from '#ledger';
import { byText, type Flow, getOrCreate, groupBy, least, type NodeId } from '#model';
import type { Instant } from '#time';
import { type Change, deedsOf, isCreation, isDrop, isRename, type Rename } from './deeds.js';
import { lastTime } from './run-history.js';
import type { Symlink } from './symlinks.js';
import type { View } from './view.js';

/** What has become of a symlink by the view's moment. */
export type Lifetime =
  /** It holds. */
  | { readonly state: 'LIVE' }
  /** It has ended, but nothing else has used the folder, so what was said of the folder is still said of the table. */
  | { readonly state: 'ENDED' }
  /** The table's name has gone to an unrelated table, so the folder is a node of its own. */
  | { readonly state: 'NAME_REUSED' }
  /** A rename has given the folder, with all that it holds, another table's name. */
  | { readonly state: 'RENAMED'; readonly renames: readonly Rename[] }
  /** The folder has gone to an unrelated table. `leftAt` is null where no drop or rename was reported first. */
  | { readonly state: 'FOLDER_REUSED'; readonly leftAt: Instant | null; readonly dropped: boolean };

export interface Surrounds {
  changesOf(name: NodeId): readonly Change[];
  writersOf(name: NodeId): readonly Linked<Flow>[];
  textOf(name: NodeId): string;
}

/** Works out which of the symlinks between some names still hold. */
export class AliasLifetimes {
  private readonly ofFolder: ReadonlyMap<NodeId, readonly Symlink[]>;
  private readonly newestOfTable = new Map<NodeId, Symlink>();
  private readonly renames = new Map<NodeId, readonly Rename[]>();
  private readonly times = new Map<string, Promise<Instant>>();

  constructor(
    private readonly view: View,
    symlinks: readonly Symlink[],
    private readonly surrounds: Surrounds,
  ) {
    this.ofFolder = groupBy(symlinks, ({ folder }) => folder);
    for (const symlink of symlinks.toSorted(
      (a, b) => a.lastStatedAt - b.lastStatedAt || byText(a.folder, b.folder),
    ))
      this.newestOfTable.set(symlink.table, symlink);
  }

  async of(symlink: Symlink): Promise<Lifetime> {
    const successors = (this.ofFolder.get(symlink.folder) ?? []).filter(
      (other) => other !== symlink && other.lastStatedAt >= symlink.lastStatedAt,
    );
    for (const successor of successors) {
      const renames = this.renamesBetween(symlink, successor);
      if (renames.length > 0) return { state: 'RENAMED', renames };
    }
    const taken = await this.reuseOfFolder(symlink, successors);
    if (taken) return taken;

    const { droppedAt, renamedAt } = await this.endings(symlink, this.view.asOf);
    if (renamedAt > symlink.lastStatedAt) return { state: 'ENDED' };
    const isDropped = droppedAt >= symlink.lastStatedAt;
    const newest = this.newestOfTable.get(symlink.table) ?? symlink;
    const isReplaced =
      newest.lastStatedAt > symlink.lastStatedAt &&
      // One folder can be reached by several schemes, as by s3 and s3a.
      this.surrounds.textOf(newest.folder) !== this.surrounds.textOf(symlink.folder) &&
      (isDropped || (await this.createdAt(newest)) > symlink.lastStatedAt);
    if (isReplaced && this.haveOtherWriters(symlink, newest)) return { state: 'NAME_REUSED' };
    return { state: isDropped || isReplaced ? 'ENDED' : 'LIVE' };
  }

  /** The renames that named the folder's new table and its folder together. */
  private renamesBetween({ folder, table }: Symlink, successor: Symlink): Rename[] {
    const { surrounds } = this;
    return [folder, successor.table]
      .flatMap((name) => this.renamesTo(name))
      .filter(({ subject }) => subject === folder || surrounds.textOf(subject) === surrounds.textOf(table))
      .filter(({ value }) => successor.sources.has(value.by));
  }

  private renamesTo(name: NodeId): readonly Rename[] {
    return getOrCreate(this.renames, name, () =>
      this.surrounds
        .changesOf(name)
        .filter(isRename)
        .filter(({ value }) => value.to === name),
    );
  }

  private async reuseOfFolder(symlink: Symlink, successors: readonly Symlink[]): Promise<Lifetime | null> {
    const { lastStatedAt } = symlink;
    const strangers = successors.filter(
      (other) => other.lastStatedAt > lastStatedAt && !this.areNamesakes(symlink.table, other.table),
    );
    const arrivals = [...strangers.map((other) => other.lastStatedAt), ...this.newWritersOfFolder(symlink)];
    for (const arrival of arrivals.sort((a, b) => a - b)) {
      const { droppedAt, renamedAt } = await this.endings(symlink, arrival);
      const leftAt = Math.max(droppedAt, renamedAt);
      if (leftAt >= lastStatedAt) return { state: 'FOLDER_REUSED', leftAt, dropped: droppedAt === leftAt };
    }
    for (const stranger of strangers) {
      if ((await this.createdAt(stranger)) > lastStatedAt)
        return { state: 'FOLDER_REUSED', leftAt: null, dropped: false };
    }
    return null;
  }

  /** When jobs that know of no table there first wrote to the folder, since the symlink was last stated. */
  private newWritersOfFolder({ folder, lastStatedAt }: Symlink): Instant[] {
    const knowing = (job: NodeId): boolean =>
      this.ofFolder.get(folder)?.some(({ sources }) => sources.has(job)) ?? false;
    const observed = this.surrounds.writersOf(folder).filter(({ origin }) => origin === 'OBSERVED');
    return [...groupBy(observed, ({ subject }) => subject)]
      .filter(([job]) => !knowing(job))
      .map(([, claims]) => least(claims.map(({ from }) => from)))
      .filter((at) => at > lastStatedAt && at <= this.view.asOf);
  }

  /** Catalogs spell one table in several ways, and agree only on the last part. */
  private areNamesakes(a: NodeId, b: NodeId): boolean {
    const lastPart = (id: NodeId): string | undefined =>
      this.surrounds.textOf(id).split(/[./]/).at(-1)?.toLowerCase();
    return lastPart(a) === lastPart(b);
  }

  /** A job that makes its table anew in a fresh folder each day is still making the same table. */
  private haveOtherWriters(a: Symlink, b: Symlink): boolean {
    const jobsOf = ({ folder }: Symlink): NodeId[] => {
      const renames = this.surrounds.changesOf(folder).filter(isRename);
      return this.surrounds
        .writersOf(folder)
        .filter(({ from }) => from <= this.view.asOf)
        .map(({ subject }) => subject)
        .filter((job) => !renames.some(({ value }) => value.by === job));
    };
    const earlier = jobsOf(a);
    const later = jobsOf(b);
    return earlier.length > 0 && later.length > 0 && !earlier.some((job) => later.includes(job));
  }

  private async endings(
    { folder, table }: Symlink,
    upTo: Instant,
  ): Promise<{ droppedAt: Instant; renamedAt: Instant }> {
    const latest = async (kind: 'DROP' | 'RENAME'): Promise<Instant> => {
      const [ofFolder, ofTable] = await Promise.all([
        this.lastChange(folder, kind, upTo),
        this.lastChange(table, kind, upTo),
      ]);
      return Math.max(ofFolder, ofTable);
    };
    const [droppedAt, renamedAt] = await Promise.all([latest('DROP'), latest('RENAME')]);
    return { droppedAt, renamedAt };
  }

  private lastChange(name: NodeId, kind: 'DROP' | 'RENAME', upTo: Instant): Promise<Instant> {
    return getOrCreate(this.times, `${name} ${kind} ${upTo}`, () => {
      const changes = this.surrounds.changesOf(name).filter(kind === 'DROP' ? isDrop : isRename);
      return lastTime(this.view, deedsOf(changes.filter(({ subject }) => subject === name)), upTo);
    });
  }

  /** When a job that states the symlink last created its table. */
  private createdAt({ folder, table, sources }: Symlink): Promise<Instant> {
    const creations = [...this.surrounds.changesOf(folder), ...this.surrounds.changesOf(table)]
      .filter(isCreation)
      .filter(({ value }) => sources.has(value.by));
    return lastTime(this.view, deedsOf(creations), this.view.asOf);
  }
}
