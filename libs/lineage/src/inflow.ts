import { getOrCreate, isDataset, type NodeId, sourcesIn, unique, uniqueBy } from '#model';
import { covers, type Instant } from '#time';
import { type Change, isCreation, isDrop, isRename, links, type Rename, showing } from './deeds.js';
import { isConfirmed, type Support } from './edge.js';
import type { DatedSymlink, Neighbours } from './neighbours.js';
import { lastOccasion, type Occasion } from './run-history.js';
import type { View } from './view.js';

/** A claim's word for an edge into a node, with the node that the edge comes from at the view's moment. */
export interface Inflow extends Support {
  readonly far: NodeId;
}

/** The same for two inflows of one node that make the same edge. */
export const edgeOf = ({ far, claim }: Inflow): string => far + claim.subject;

/** Whether runs have shown the edge. Nothing that an event does ends what a model or a declaration says. */
export const isObserved = ({ claim }: Support): boolean =>
  claim.origin === 'OBSERVED' && !claim.value.provisional;

/** Whether the table has lost the folder, though some jobs' claims under the folder's name may be about the table. */
const isLost = ({ state }: DatedSymlink): boolean => state === 'RENAMED' || state === 'FOLDER_REUSED';

interface Past {
  readonly changes: readonly Change[];
  readonly renamesFrom: readonly Rename[];
  readonly renamesTo: readonly Rename[];
  readonly clearings: readonly Change[];
}

/** Tells which nodes the names in claims stand for, where folders have passed from one table to another. */
export class Denotations {
  private readonly pasts = new Map<NodeId, Past>();

  constructor(
    readonly view: View,
    readonly neighbours: Neighbours,
  ) {}

  /** Whether a drop, a rename or a lost folder bears on the node's edges. */
  hasPast(node: NodeId): boolean {
    const { neighbours } = this;
    return neighbours
      .namesOf(node)
      .some(
        (name) => !neighbours.changesOf(name).every(isCreation) || neighbours.symlinksOf(name).some(isLost),
      );
  }

  /** The names under which claims may speak of the node: its own, and the folders that it has lost. */
  spellingsOf(node: NodeId): NodeId[] {
    const names = this.neighbours.namesOf(node);
    const lost = names.flatMap((name) => this.neighbours.symlinksOf(name).filter(isLost));
    return unique([...names, ...lost.map(({ folder }) => folder)]);
  }

  /** The nodes that a claim may mean by a name. */
  meaningsOf(name: NodeId): NodeId[] {
    const tables = this.formerTablesAt(name).map(({ table }) => table);
    return unique([name, ...tables].map((id) => this.neighbours.preferred(id)));
  }

  changesOf(node: NodeId): readonly Change[] {
    return this.pastOf(node).changes;
  }

  renamesFrom(node: NodeId): readonly Rename[] {
    return this.pastOf(node).renamesFrom;
  }

  renamesTo(node: NodeId): readonly Rename[] {
    return this.pastOf(node).renamesTo;
  }

  /** Its drops, and its renames to other names. */
  clearingsOf(node: NodeId): readonly Change[] {
    return this.pastOf(node).clearings;
  }

  /** A table with a new folder each day has thousands of these, and each of its edges asks for them. */
  private pastOf(node: NodeId): Past {
    return getOrCreate(this.pasts, node, () => {
      const { neighbours } = this;
      const all = neighbours.namesOf(node).flatMap((name) => neighbours.changesOf(name));
      const changes = uniqueBy(all, ({ id }) => id);
      const renames = changes.filter(isRename);
      const renamesFrom = renames.filter(({ value }) => neighbours.preferred(value.to) !== node);
      return {
        changes,
        renamesFrom,
        clearings: [...changes.filter(isDrop), ...renamesFrom],
        renamesTo: renames.filter(({ subject }) => neighbours.preferred(subject) !== node),
      };
    });
  }

  /** The rename that made the edge, if one did. Its event may also list the old table as an input, under any name. */
  renameBehind({ claim, source, target }: Support): Rename | undefined {
    const { neighbours } = this;
    const isOld = (name: NodeId): boolean =>
      neighbours.preferred(name) === neighbours.preferred(source) &&
      (sourcesIn(claim.value).get(target)?.includes(name) ?? false);
    return neighbours
      .changesOf(target)
      .filter(isRename)
      .find(({ subject, value }) => value.to === target && value.by === claim.subject && isOld(subject));
  }

  /** Whether the rename took a folder along, so that what was written there needs no edge to follow it. */
  movedFolder(rename: Rename): boolean {
    const { to } = rename.value;
    const folders = [to, ...this.neighbours.symlinksOf(to).map(({ folder }) => folder)];
    return folders.some((folder) => this.wasMovedBy(rename, folder));
  }

  wasMovedBy({ id }: Rename, folder: NodeId): boolean {
    return this.formerTablesAt(folder).some(
      (symlink) => symlink.state === 'RENAMED' && symlink.renames.some((rename) => rename.id === id),
    );
  }

  formerTablesAt(name: NodeId): DatedSymlink[] {
    return this.neighbours.symlinksOf(name).filter((symlink) => symlink.folder === name && isLost(symlink));
  }

  /** The edges into a node as claims state them, over all valid time. */
  async statedInto(node: NodeId): Promise<Inflow[]> {
    const supports = this.spellingsOf(node).flatMap((target) =>
      this.neighbours.writersOf(target).flatMap((claim) => {
        const sources = sourcesIn(claim.value).get(target) ?? [];
        return sources.map((source) => ({ claim, source, target, from: claim.from, to: claim.to }));
      }),
    );
    const inflows = supports.map(async (support) =>
      (await this.meantBy(support, support.target)) === node
        ? [{ ...support, far: await this.meantBy(support, support.source) }]
        : [],
    );
    return (await Promise.all(inflows)).flat();
  }

  /** The last run that made the edge while the claim held, up to an instant. */
  async lastShown(support: Support, upTo: Instant = this.view.asOf): Promise<Occasion | null> {
    if (support.claim.value.provisional || support.claim.from > upTo) return null;
    return lastOccasion(this.view, showing(support), Math.min(upTo, support.claim.to - 1));
  }

  /** Whether the edge brings the node anything but its own data, at the view's moment or before. */
  feeds(inflow: Inflow, node: NodeId): boolean {
    return inflow.far !== node && inflow.from <= this.view.asOf && isConfirmed(inflow);
  }

  holdsNow(inflow: Inflow): boolean {
    return covers(inflow, this.view.asOf);
  }

  private async meantBy(support: Support, name: NodeId): Promise<NodeId> {
    const former = isDataset(name) ? await this.formerTableMeant(support, name) : undefined;
    if (!former) return this.neighbours.preferred(name);
    const table = this.neighbours.preferred(former.table);
    // A renamed folder keeps its data. But where tables are swapped into a name, its jobs will use the next one.
    const followsFolder = former.state === 'RENAMED' && this.renamesTo(table).length === 0;
    return followsFolder ? this.neighbours.preferred(name) : table;
  }

  /** The table that the job said was in the folder, or else the one that was there when it last ran. */
  private async formerTableMeant(support: Support, folder: NodeId): Promise<DatedSymlink | undefined> {
    const former = this.formerTablesAt(folder);
    if (former.length === 0 || support.claim.origin !== 'OBSERVED') return undefined;
    const stated = this.neighbours
      .symlinksOf(folder)
      .filter((symlink) => symlink.folder === folder && symlink.sources.has(support.claim.subject));
    if (stated.length === 1) return stated.find(isLost);
    const occasion = await this.lastShown(support);
    if (!occasion) return undefined;
    const named = stated.filter(({ table }) => links(occasion, folder, table));
    if (named.length > 0) return named.every(isLost) ? named[0] : undefined;
    return former
      .toSorted((a, b) => a.lastStatedAt - b.lastStatedAt)
      .find((symlink) => symlink.state === 'FOLDER_REUSED' && occasion.at <= (symlink.leftAt ?? -Infinity));
  }
}
