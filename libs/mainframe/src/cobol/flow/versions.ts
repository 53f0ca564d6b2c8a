/**
 * Which assignments each input can see: static single assignment form, over cells of storage.
 * A storage is cut into cells wherever an assignment to it starts or ends.
 */
import { getOrCreate } from '#model';
import type { Place } from '../code/instructions.js';
import type { Storage } from '../data/items.js';
import type { Budget } from '../limits.js';
import { dominators } from './dominators.js';
import { endOf, type Interval } from './spans.js';
import type { Step } from './steps.js';

/** What a cell holds. With neither `assigned` nor `join`, it is what the run began with. */
export interface Version {
  readonly assigned?: Step;
  /** Paths meet here, and `earlier` has a version for each edge into it. */
  readonly join?: Step;
  readonly earlier: readonly Version[];
}

interface Join extends Version {
  readonly earlier: Version[];
  readonly cell: Cell;
}

export interface Seen extends Interval {
  readonly version: Version;
}

interface Cell extends Interval {
  readonly writers: Step[];
  current: Version;
}

const NONE = [] as const;
const INITIAL: Version = { assigned: undefined, join: undefined, earlier: NONE };

/**
 * For each step by id, and for each of its inputs, the versions of the cells that the input covers. An assignment that
 * depends on a lookup has one entry more, for what its target held before.
 */
export function versionsOf(steps: readonly Step[], budget: Budget): (readonly (readonly Seen[])[])[] {
  const cells = new Cells(steps, budget);
  const successors = steps.map(({ out }) => out.map(({ to }) => to.id));
  const parent = dominators(successors, 0, budget);
  const joins = placeJoins(steps, cells, parent, budget);
  // The dominator tree, as each step's first child and next sibling. The entry is neither, so 0 ends a list.
  const firstChild = new Int32Array(steps.length);
  const nextSibling = new Int32Array(steps.length);
  for (let id = steps.length - 1; id > 0; id--) {
    nextSibling[id] = firstChild[parent[id] as number] ?? 0;
    firstChild[parent[id] as number] = id;
  }
  const seen = steps.map((): readonly (readonly Seen[])[] => NONE);

  const changed: Cell[] = [];
  const replaced: Version[] = [];
  const set = (cell: Cell, version: Version): void => {
    changed.push(cell);
    replaced.push(cell.current);
    cell.current = version;
  };
  // A number on the stack is how far to undo, once a step's part of the dominator tree is done.
  for (const stack: (Step | number)[] = steps.slice(0, 1); stack.length > 0;) {
    const step = stack.pop() as Step | number;
    if (typeof step === 'number') {
      while (changed.length > step) (changed.pop() as Cell).current = replaced.pop() as Version;
      continue;
    }
    if (stack.length > 0 && typeof stack.at(-1) !== 'number') stack.push(changed.length);
    for (const join of joins[step.id] ?? NONE) set(join.cell, join);
    if (step.inputs.length > 0) seen[step.id] = step.inputs.map((place) => seenIn(cells.under(place)));
    const { effect } = step.instruction;
    if (step.target && effect.op === 'assign') {
      if (effect.ifFound) seen[step.id] = [...(seen[step.id] ?? NONE), seenIn(cells.under(step.target))];
      const weak = effect.weak === true || step.target.repeats.length > 0 || step.target.slice === 'start';
      const replacing = { assigned: step, join: undefined, earlier: NONE };
      for (const cell of cells.under(step.target))
        set(cell, weak ? { assigned: step, join: undefined, earlier: [cell.current] } : replacing);
    }
    for (const edge of step.out) {
      const waiting = joins[edge.to.id];
      if (!waiting) continue;
      const position = edge.to.in.indexOf(edge);
      for (const { cell, earlier } of waiting) earlier[position] = cell.current;
    }
    for (let id = firstChild[step.id]; id; id = nextSibling[id]) stack.push(steps[id] as Step);
  }
  return seen;
}

function seenIn(cells: readonly Cell[]): Seen[] {
  const only = cells.length === 1 && cells[0];
  if (only) return [{ start: only.start, end: only.end, version: only.current }];
  const seen: { start: number; end: number; version: Version }[] = [];
  for (const { start, end, current } of cells) {
    const last = seen.at(-1);
    if (last?.version === current) last.end = end;
    else seen.push({ start, end, version: current });
  }
  return seen;
}

/** A cell needs a join at the iterated dominance frontier of its writers. */
function placeJoins(
  steps: readonly Step[],
  cells: Cells,
  parent: Int32Array,
  budget: Budget,
): (Join[] | undefined)[] {
  const frontiers = steps.map((): Step[] | undefined => undefined);
  for (const join of steps.filter((step) => step.in.length > 1))
    for (const { from } of join.in)
      for (
        let id = from.id;
        id !== parent[join.id] && frontiers[id]?.at(-1) !== join;
        id = parent[id] as number
      ) {
        budget.spend(0.25);
        (frontiers[id] ??= []).push(join);
      }

  const joins = steps.map((): Join[] | undefined => undefined);
  for (const cell of cells.all())
    for (let pending = [...cell.writers], step; (step = pending.pop());)
      for (const join of frontiers[step.id] ?? NONE) {
        budget.spend(0.25);
        if (joins[join.id]?.at(-1)?.cell === cell) continue;
        budget.spend(join.in.length * 2);
        (joins[join.id] ??= []).push({
          assigned: undefined,
          join,
          earlier: join.in.map(() => INITIAL),
          cell,
        });
        pending.push(join);
      }
  return joins;
}

function firstPast(cells: readonly Cell[], offset: number): number {
  let low = 0;
  for (let high = cells.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((cells[middle] as Cell).end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Cells {
  private readonly byStorage = new Map<Storage, Cell[]>();

  constructor(
    steps: readonly Step[],
    private readonly budget: Budget,
  ) {
    // Storage that nothing reads gets no cells.
    const cuts = new Map<Storage, Set<number>>();
    for (const { inputs } of steps)
      for (const { storage } of inputs) getOrCreate(cuts, storage, () => new Set([0, Infinity]));
    for (const { target } of steps)
      if (target) cuts.get(target.storage)?.add(target.offset).add(endOf(target));
    for (const [storage, offsets] of cuts) {
      const sorted = [...offsets].sort((a, b) => a - b);
      this.byStorage.set(
        storage,
        sorted
          .slice(1)
          .map((end, nth) => ({ start: sorted[nth] as number, end, writers: [], current: INITIAL })),
      );
    }
    for (const step of steps)
      if (step.target) for (const cell of this.under(step.target)) cell.writers.push(step);
  }

  all(): Cell[] {
    return [...this.byStorage.values()].flat();
  }

  under(place: Place): Cell[] {
    const cells = this.byStorage.get(place.storage) ?? [];
    const found = cells.slice(firstPast(cells, place.offset), firstPast(cells, endOf(place) - 1) + 1);
    this.budget.spend(1 + found.length / 2);
    return found;
  }
}
