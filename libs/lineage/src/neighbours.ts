import type { Linked, Neighbourhood, Side } from '#ledger';
import { byText, chunks, type Flow, getOrCreate, type NamedNode, type NodeId, unique } from '#model';
import { covers } from '#time';
import { AliasLifetimes, type Lifetime } from './alias-lifetimes.js';
import { type Change, isCreation } from './deeds.js';
import { endsOfSymlink, type Symlink, symlinksAmong } from './symlinks.js';
import { perView, type View } from './view.js';

const NODES_A_QUERY = 2000;
const FILE_STORE =
  /^(file|s3[an]?|gs|hdfs|viewfs|dbfs|abfss?|wasbs?|adl|sftp|ftp|box|filenet|mssharepoint)(:|$)/i;

type Alias = Neighbourhood['aliases'][number];

export type DatedSymlink = Symlink & Lifetime;

/** Of the names that have been joined in a view: those that only symlinks give as a table's folder, and those that no longer hold. */
export const foldersIn = perView(() => ({ all: new Set<NodeId>(), former: new Set<NodeId>() }));

const joins = ({ state }: Lifetime): boolean => state === 'LIVE' || state === 'ENDED';

/** Loads what lies on one side of nodes, and which of their names are one node at the view's moment. */
export class Neighbours {
  private readonly around = new Map<NodeId, Neighbourhood>();
  /** For each name that has aliases, all the names of its node, the preferred one first. */
  private readonly sameNode = new Map<NodeId, readonly NodeId[]>();
  /** By folder and by table, where a drop, a rename or a new table may have ended one. */
  private readonly symlinks = new Map<NodeId, DatedSymlink[]>();
  private readonly changes = new Map<NodeId, readonly Change[]>();
  private readonly writers = new Map<NodeId, readonly Linked<Flow>[]>();

  /** With no side, only aliases are loaded. */
  constructor(
    private readonly view: View,
    private readonly side: Side | null,
    private readonly withFields = false,
  ) {}

  async load(ids: Iterable<NodeId>): Promise<void> {
    const aliased: NodeId[] = [];
    let wanted = unique(ids).filter((id) => !this.around.has(id));
    while (wanted.length > 0) {
      for (const some of chunks(wanted, NODES_A_QUERY)) {
        const found = await this.view.snapshot.links.around(some, this.side, this.withFields);
        for (const [id, neighbourhood] of found) {
          this.around.set(id, neighbourhood);
          const begun = neighbourhood.changes.filter((change) => covers(change, this.view.asOf));
          if (begun.length > 0) this.changes.set(id, begun);
        }
      }
      const others = wanted.flatMap((id) => otherNames(id, this.statedAliases(id)));
      for (const id of others) aliased.push(id);
      wanted = unique(others).filter((id) => !this.around.has(id));
    }
    if (aliased.length > 0) await this.join(unique(aliased));
  }

  /** Loads those of the names that have an alias or a lifecycle claim, for less than loading them all would cost. */
  async loadNotable(ids: Iterable<NodeId>): Promise<void> {
    const unknown = unique(ids).filter((id) => !this.around.has(id));
    for (const some of chunks(unknown, NODES_A_QUERY)) {
      const found = [...(await this.view.snapshot.links.around(some, null, false))];
      await this.load(
        found.flatMap(([id, { aliases, changes }]) => (aliases.length + changes.length > 0 ? id : [])),
      );
    }
  }

  /** Loads what `writersOf` gives of these loaded names. */
  async loadWriters(ids: readonly NodeId[]): Promise<void> {
    const wanted = this.side === 'TO' ? [] : unique(ids).filter((id) => !this.writers.has(id));
    for (const some of chunks(wanted, NODES_A_QUERY)) {
      for (const [id, { flows }] of await this.view.snapshot.links.around(some, 'TO', false))
        this.writers.set(id, flows);
    }
  }

  /** All the names of a loaded node, the preferred one first. */
  namesOf(id: NodeId): readonly NodeId[] {
    return this.sameNode.get(id) ?? [id];
  }

  preferred(id: NodeId): NodeId {
    return this.sameNode.get(id)?.[0] ?? id;
  }

  /** The flows on this side of one name, over all valid time. */
  flowsOf(id: NodeId): readonly Linked<Flow>[] {
    return this.around.get(id)?.flows ?? [];
  }

  /** The flows into one name, over all valid time. */
  writersOf(id: NodeId): readonly Linked<Flow>[] {
    return this.side === 'TO' ? this.flowsOf(id) : (this.writers.get(id) ?? []);
  }

  /** The lifecycle claims that name it and have begun. */
  changesOf(id: NodeId): readonly Change[] {
    return this.changes.get(id) ?? [];
  }

  /** The symlinks of a folder or a table, where any of them may have ended. */
  symlinksOf(id: NodeId): readonly DatedSymlink[] {
    return this.symlinks.get(id) ?? [];
  }

  /** Before lifetimes are looked at. */
  private statedAliases(id: NodeId): Alias[] {
    const { asOf, rules } = this.view;
    return (this.around.get(id)?.aliases ?? []).filter(
      (alias) => covers(alias, asOf) && !rules.suppressesAlias(alias.subject, alias.value.node, asOf),
    );
  }

  private lifetimeOf(alias: Alias): Lifetime | undefined {
    const ends = endsOfSymlink(alias);
    return ends ? this.symlinksOf(ends.folder).find(({ table }) => table === ends.table) : undefined;
  }

  private async join(aliased: readonly NodeId[]): Promise<void> {
    const names = new Map((await this.view.snapshot.names.byIds(aliased)).map((node) => [node.id, node]));
    const changed = groupsOf(aliased, (id) => this.statedAliases(id)).filter((group) =>
      this.mayHaveEnded(group),
    );
    if (changed.length > 0) await this.date(changed.flat(), names);

    const standing = (id: NodeId): Alias[] =>
      this.statedAliases(id).filter((alias) => joins(this.lifetimeOf(alias) ?? { state: 'LIVE' }));
    for (const members of groupsOf(aliased, standing)) {
      const aliases = members.flatMap(standing);
      const tables = new Set(aliases.flatMap(({ value }) => value.table ?? []));
      const secondary = new Set(aliases.flatMap(({ value }) => (value.secondary ? value.node : [])));
      const rankOf = (node: NamedNode): number => (secondary.has(node.id) ? 2 : rank(node, tables));
      const ordered = members
        .flatMap((id) => names.get(id) ?? [])
        .sort((a, b) => rankOf(a) - rankOf(b) || byText(a.namespace, b.namespace) || byText(a.name, b.name))
        .map(({ id }) => id);
      for (const member of members) this.sameNode.set(member, ordered);
      for (const member of ordered.slice(1)) this.noteFolder(member, standing(member));
    }
  }

  private noteFolder(id: NodeId, aliases: readonly Alias[]): void {
    if (!aliases.every((alias) => endsOfSymlink(alias)?.folder === id)) return;
    const { all, former } = foldersIn(this.view);
    if (aliases.every(({ value }) => value.table !== undefined)) all.add(id);
    if (aliases.every((alias) => this.lifetimeOf(alias)?.state === 'ENDED')) former.add(id);
  }

  /** A table that has only ever been created in its one folder needs no look at any run. */
  private mayHaveEnded(group: readonly NodeId[]): boolean {
    return group.some((id) => this.changesOf(id).some((change) => group.length > 2 || !isCreation(change)));
  }

  private async date(ids: readonly NodeId[], names: ReadonlyMap<NodeId, NamedNode>): Promise<void> {
    const [symlinks] = await Promise.all([symlinksAmong(this.view, ids), this.loadWriters(ids)]);
    const lifetimes = new AliasLifetimes(this.view, symlinks, {
      changesOf: (id) => this.changesOf(id),
      writersOf: (id) => this.writersOf(id),
      textOf: (id) => names.get(id)?.name ?? id,
    });
    const dated = await Promise.all(symlinks.map(async (one) => ({ ...one, ...(await lifetimes.of(one)) })));
    for (const symlink of dated) {
      for (const id of [symlink.folder, symlink.table])
        getOrCreate(this.symlinks, id, () => []).push(symlink);
    }
  }
}

function otherNames(id: NodeId, aliases: readonly Alias[]): NodeId[] {
  return aliases.map(({ subject, value }) => (subject === id ? value.node : subject));
}

/** The sets of names that the aliases join. */
function groupsOf(ids: readonly NodeId[], aliasesOf: (id: NodeId) => readonly Alias[]): NodeId[][] {
  const grouped = new Set<NodeId>();
  return ids.flatMap((start) => {
    if (grouped.has(start)) return [];
    const members = new Set([start]);
    for (const member of members) {
      grouped.add(member);
      for (const other of otherNames(member, aliasesOf(member))) members.add(other);
    }
    return [[...members]];
  });
}

/** A table's name is preferred to a path's. */
function rank({ id, namespace, name }: NamedNode, tables: ReadonlySet<NodeId>): number {
  return !tables.has(id) && (name.startsWith('/') || FILE_STORE.test(namespace)) ? 1 : 0;
}
