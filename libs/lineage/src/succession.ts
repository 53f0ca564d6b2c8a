import { getOrCreate, groupBy, isDataset, least, linksOutOf, type NodeId, sourcesIn, unique } from '#model';
import { covers, type Instant, isEmpty } from '#time';
import { clearingsOf, endedByClearings } from './clearings.js';
import { deedsOf, type Rename, showing } from './deeds.js';
import { Denotations, edgeOf, type Inflow, isObserved } from './inflow.js';
import { foldersIn, Neighbours } from './neighbours.js';
import { replacedAt } from './replacing-runs.js';
import { replacedByNode } from './respelled-writes.js';
import { firstTime, lastTime } from './run-history.js';
import type { View } from './view.js';

/** The edges into nodes whose names have been dropped, renamed, reused or written under several spellings. */
export class Succession {
  private readonly neighbours: Neighbours;
  private readonly known: Denotations;
  private readonly settled = new Map<NodeId, Promise<Inflow[]>>();
  private readonly shared = new Map<NodeId, boolean>();
  private readonly carried = new Map<NodeId, Promise<Inflow[]>>();

  /** `since` is the start of the lookback. */
  constructor(
    private readonly view: View,
    private readonly since: Instant,
    withFields: boolean,
  ) {
    this.neighbours = new Neighbours(view, 'TO', withFields);
    this.known = new Denotations(view, this.neighbours);
  }

  /** The inflows of each node, over all valid time. One call at a time. */
  async into(nodes: readonly NodeId[]): Promise<Map<NodeId, Inflow[]>> {
    const { known, neighbours } = this;
    const targets = await closureOf(neighbours, nodes, (node) =>
      known.renamesTo(node).flatMap(({ subject }) => known.meaningsOf(subject)),
    );
    await neighbours.load(targets.flatMap((node) => known.renamesFrom(node).map(({ value }) => value.to)));
    const sources = targets
      .flatMap((node) => known.spellingsOf(node))
      .flatMap((name) => neighbours.writersOf(name).flatMap(({ value }) => sourcesIn(value).get(name) ?? []));
    await closureOf(neighbours, sources, (node) => laterNamesOf(known, node));
    return new Map(await Promise.all(nodes.map(async (node) => [node, await this.inflowsOf(node)] as const)));
  }

  private inflowsOf(node: NodeId): Promise<Inflow[]> {
    return getOrCreate(this.carried, node, async () => {
      const inflows = (await this.settledInto(node)).map((inflow) =>
        this.through(inflow, node, this.view.asOf, []),
      );
      const carried = (await Promise.all(inflows)).flat();
      // Two tables that swap names would otherwise each seem to feed itself.
      const real = carried.filter(
        ({ far, target }) => far !== node || this.known.meaningsOf(target).includes(node),
      );
      return real.filter((inflow) => !isEmpty(inflow));
    });
  }

  private settledInto(node: NodeId): Promise<Inflow[]> {
    return getOrCreate(this.settled, node, async () => {
      const { known } = this;
      const replaced = await replacedByNode(known, node, await known.statedInto(node));
      const cleared = await endedByClearings(known, node, replaced);
      return Promise.all(cleared.map((inflow) => this.followingItsSource(inflow)));
    });
  }

  /**
   * What an edge stands for. That of a rename stands for itself while the old name still has the sources that it had
   * then, as in a daily swap. Once it has others, the edge gives way to those that it had. Without `mayStand` it always does.
   */
  private async through(
    inflow: Inflow,
    node: NodeId,
    upTo: Instant,
    path: readonly Rename[],
    mayStand = true,
  ): Promise<Inflow[]> {
    const { known } = this;
    const rename = known.renameBehind(inflow);
    if (!rename || inflow.from > upTo || path.some(({ id }) => id === rename.id)) return [inflow];
    const old = inflow.far;
    const movedFolder = known.movedFolder(rename);
    if (old === node) return movedFolder ? [] : [inflow];

    const renamedAt = (await known.lastShown(inflow, upTo))?.at ?? inflow.from;
    // The folders that have stayed with the old name are not the one that was renamed.
    const staysBehind = (name: NodeId): boolean =>
      movedFolder && foldersIn(this.view).all.has(name) && this.neighbours.preferred(name) === old;
    const all = (await this.settledInto(old)).filter(
      ({ far, target }) => far !== old && !staysBehind(target),
    );
    const held = await this.heldBy(old, all, renamedAt);
    const onward = [...path, rename];
    const carry = async (one: Inflow, renamesStand: boolean): Promise<Inflow[]> => {
      const behind = await this.through(one, old, renamedAt, onward, renamesStand);
      const live = behind.filter((source) => covers(source, renamedAt));
      return Promise.all(
        live.map((source) => this.untilReplaced({ ...source, to: inflow.to }, node, renamedAt, upTo)),
      );
    };
    const isWhole = (some: readonly Inflow[]): boolean => some.every(({ to }) => to === inflow.to);
    // An earlier rename can have carried an edge that is replaced under the last name.
    const mayBeReplaced = (await this.loadsInto(node, renamedAt)).length > 0;
    const origins = mayBeReplaced ? await Promise.all(held.map((one) => carry(one, false))) : [];
    const stands = mayStand && !movedFolder && origins.every(isWhole);
    if (stands && (await this.isUnchanged(old, all, held, renamedAt, onward))) return [inflow];

    const sources = held.map(async (one, index) => {
      const found = origins[index];
      return found && !(mayStand && isWhole(found)) ? found : carry(one, mayStand);
    });
    const carried = (await Promise.all(sources)).flat();
    const earlier = await this.carriedEarlier(old, all, inflow, renamedAt);
    return [...earlier, ...carried].map((one) => ({ ...one, from: Math.max(one.from, inflow.from) }));
  }

  /** A carried edge ends as any other does, when its job writes the dataset's new name from other inputs. */
  private async untilReplaced(
    carried: Inflow,
    node: NodeId,
    renamedAt: Instant,
    upTo: Instant,
  ): Promise<Inflow> {
    const { known } = this;
    if (!isObserved(carried) || known.renameBehind(carried)) return carried;
    const loads = (await this.loadsInto(node, renamedAt)).filter(
      ({ claim }) => claim.subject === carried.claim.subject,
    );
    const last = loads.length > 0 ? await known.lastShown(carried, renamedAt) : null;
    if (!last) return carried;
    const repeats = loads.filter(({ far }) => far === carried.far);
    const others = loads.filter((one) => !repeats.some((repeat) => covers(repeat, one.from)));
    const at = await replacedAt(this.view, last, others.map(showing), renamedAt + 1);
    const end = least([at, ...repeats.map(({ to }) => to)]);
    return end <= upTo && end < carried.to ? { ...carried, to: end } : carried;
  }

  /** The edges by which runs write the node from other datasets, of those that hold after an instant. */
  private async loadsInto(node: NodeId, after: Instant): Promise<Inflow[]> {
    return (await this.settledInto(node)).filter(
      (one) =>
        one.to > after &&
        isObserved(one) &&
        isDataset(one.far) &&
        one.far !== node &&
        !this.known.renameBehind(one),
    );
  }

  /** Whether the name is renamed to several tables in turn, so that its writers have nothing to do with each other. */
  private isShared(old: NodeId): boolean {
    return getOrCreate(this.shared, old, () => {
      const targets = this.known.renamesFrom(old).map(({ value }) => this.neighbours.preferred(value.to));
      return new Set(targets).size > 1;
    });
  }

  private async heldBy(old: NodeId, inflows: readonly Inflow[], at: Instant): Promise<Inflow[]> {
    const { known, view } = this;
    const isShared = this.isShared(old);
    const clearings = clearingsOf(known, old);
    const live = inflows.filter((inflow) => covers(inflow, at));
    const held = async (renamesUpTo: Instant): Promise<Inflow[]> => {
      const found = live.map(async (inflow) => {
        if (!isObserved(inflow)) return [inflow];
        const shown = await known.lastShown(inflow, known.renameBehind(inflow) ? renamesUpTo : at);
        const isGone = !shown || (isShared && (await lastTime(view, clearings(inflow), at - 1)) > shown.at);
        return isGone ? [] : [inflow];
      });
      return (await Promise.all(found)).flat();
    };
    // Of one run's renames, that to this name came after that from it, unless the name was only a stepping stone.
    const before = await held(at - 1);
    return before.length > 0 ? before : held(at);
  }

  private async isUnchanged(
    old: NodeId,
    all: readonly Inflow[],
    held: readonly Inflow[],
    renamedAt: Instant,
    path: readonly Rename[],
  ): Promise<boolean> {
    const { known } = this;
    const then = new Set(held.map(edgeOf));
    const now = new Set(all.filter((inflow) => known.holdsNow(inflow)).map(edgeOf));
    if (this.isShared(old) || then.size !== now.size || [...now].some((edge) => !then.has(edge)))
      return false;
    // The same rename can have filled the old name again with other data.
    const repeats = held
      .filter((inflow) => known.renameBehind(inflow))
      .map(async (inflow) => {
        if (((await known.lastShown(inflow))?.at ?? renamedAt) <= renamedAt) return true;
        return (await this.through(inflow, old, renamedAt, path))[0] === inflow;
      });
    return (await Promise.all(repeats)).every(Boolean);
  }

  /** The sources that earlier repeats of the rename carried, for a lookback to show. */
  private async carriedEarlier(
    old: NodeId,
    all: readonly Inflow[],
    renaming: Inflow,
    renamedAt: Instant,
  ): Promise<Inflow[]> {
    const { known, view } = this;
    const ended = all.filter(({ to }) => to <= renamedAt && to > Math.max(renaming.from, this.since));
    const carried = ended.map(async (inflow) => {
      const shownAt = (await known.lastShown(inflow, inflow.to - 1))?.at ?? inflow.from;
      const clearedAt = await firstTime(view, clearingsOf(known, old)(inflow), shownAt);
      const isOurs = clearedAt < inflow.to && (await known.lastShown(renaming, clearedAt))?.at === clearedAt;
      return isOurs || !this.isShared(old) ? [inflow] : [];
    });
    return (await Promise.all(carried)).flat();
  }

  /** A job that last read a dataset before it was renamed read what now has the new name. */
  private async followingItsSource(inflow: Inflow): Promise<Inflow> {
    const { known } = this;
    if (known.renamesFrom(inflow.far).length === 0 || !isObserved(inflow) || known.renameBehind(inflow))
      return inflow;
    let { far } = inflow;
    let at = (await known.lastShown(inflow))?.at ?? Infinity;
    // A job that has read the name again after a rename reads whatever has that name.
    if (at === Infinity || (await lastTime(this.view, deedsOf(known.renamesFrom(far)), at)) > inflow.from)
      return inflow;
    for (let move = await this.moveOf(far, at); move; move = await this.moveOf(far, at)) ({ far, at } = move);
    return known.meaningsOf(inflow.target).includes(far) ? inflow : { ...inflow, far };
  }

  /** Where a node's data first went after an instant, if its name no longer leads there and no swap refills it. */
  private async moveOf(old: NodeId, after: Instant): Promise<{ far: NodeId; at: Instant } | null> {
    const { known, neighbours, view } = this;
    const renames = known.renamesFrom(old);
    const at = await firstTime(view, deedsOf(renames), after + 1);
    if (at === Infinity || (await lastTime(view, deedsOf(known.renamesTo(old)), view.asOf)) >= at)
      return null;
    const times = await Promise.all(renames.map((rename) => firstTime(view, deedsOf([rename]), at)));
    const rename = renames[times.indexOf(at)];
    if (!rename) return null;
    const names = neighbours.namesOf(old);
    const writes = names.flatMap((name) =>
      neighbours
        .writersOf(name)
        .flatMap(({ subject, value, from }) =>
          (sourcesIn(value).get(name) ?? []).map((source) => ({ edge: source + subject, from })),
        ),
    );
    const isReused = [...groupBy(writes, ({ edge }) => edge).values()]
      .map((same) => least(same.map(({ from }) => from)))
      .some((began) => began > at && began <= view.asOf);
    const isFreed = view.rules.renamesAt(view.asOf).some(({ value }) => names.includes(value.node));
    const isLeft = isReused || isFreed || known.movedFolder(rename);
    return isLeft ? { far: neighbours.preferred(rename.value.to), at } : null;
  }
}

/** The nodes that a claim about this one may have come to be about. */
function laterNamesOf(known: Denotations, node: NodeId): NodeId[] {
  return [
    ...known.renamesFrom(node).map(({ value }) => value.to),
    ...known.neighbours.namesOf(node).flatMap((name) => known.meaningsOf(name)),
  ];
}

/** Loads the nodes, and all that `next` leads to from them. */
async function closureOf(
  neighbours: Neighbours,
  names: readonly NodeId[],
  next: (node: NodeId) => readonly NodeId[],
): Promise<NodeId[]> {
  const reached = new Set<NodeId>();
  for (let level = names; level.length > 0;) {
    await neighbours.load(level);
    const fresh = unique(level.map((name) => neighbours.preferred(name))).filter(
      (node) => !reached.has(node),
    );
    for (const node of fresh) reached.add(node);
    level = fresh.flatMap(next);
  }
  return [...reached];
}

/** All the nodes that may have an edge from one of these. `known` must load the flows out of nodes. */
export async function possibleTargetsOf(known: Denotations, nodes: readonly NodeId[]): Promise<NodeId[]> {
  const { neighbours } = known;
  const sources = await closureOf(neighbours, nodes, (node) =>
    known.renamesTo(node).map(({ subject }) => subject),
  );
  const targets = sources
    .flatMap((node) => known.spellingsOf(node))
    .flatMap((name) => neighbours.flowsOf(name).flatMap(({ value }) => linksOutOf(value).get(name) ?? []))
    .flatMap(({ to }) => to);
  return closureOf(neighbours, targets, (node) => laterNamesOf(known, node));
}
