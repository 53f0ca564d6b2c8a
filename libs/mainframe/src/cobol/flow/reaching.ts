/** The assignments whose bytes an input can hold, along live edges. */
import { getOrCreate, groupBy } from '#model';
import type { Assignment } from '../code/instructions.js';
import type { Storage } from '../data/items.js';
import type { Budget } from '../limits.js';
import type { Guards } from './guards.js';
import { dependsOnLookup, Lookups, type Reaching } from './lookups.js';
import { endOf } from './spans.js';
import type { Activation, Step } from './steps.js';
import type { Seen, Version } from './versions.js';

export class ReachingAssignments {
  private readonly lookups = new Lookups();
  private readonly known = new Map<Version, readonly Step[]>();
  private readonly deliveries: Map<Activation, Step[]>;

  constructor(
    steps: readonly Step[],
    private readonly seen: readonly (readonly (readonly Seen[])[])[],
    private readonly guards: Guards,
    private readonly budget: Budget,
  ) {
    this.deliveries = groupBy(
      steps.filter((step) => step.live && deliveredFile(step)),
      ({ activation }) => activation,
    );
  }

  of(step: Step, input: number): Reaching[] {
    const latest = this.latest(step, input);
    if (!latest.some(({ assigned }) => dependsOnLookup(assigned))) return latest;
    const found: Reaching[] = [];
    const asked = new Set<string>();
    const isNew = (key: string): boolean => asked.size < asked.add(key).size;
    const pending = [{ rivals: latest, user: step }];
    for (const { rivals, user } of pending)
      for (const reaching of rivals) {
        const { assigned, start, end } = reaching;
        const key = `${assigned.id} ${start} ${end}`;
        if (!dependsOnLookup(assigned)) {
          if (isNew(key)) found.push(reaching);
          continue;
        }
        const isContested = rivals.some((one) => one !== reaching && one.start < end && start < one.end);
        if (this.lookups.seesGiven(reaching, user, isContested) && isNew(key)) found.push(reaching);
        const earlier = this.earlier(reaching);
        const seesEarlier = earlier.length > 0 && this.lookups.seesEarlier(reaching, user, isContested);
        if (seesEarlier && isNew(`before ${key}`)) pending.push({ rivals: earlier, user: assigned });
      }
    return found;
  }

  /**
   * What a lookup's target held before, as far as that brings anything. Mostly it is the lookup's own last value or a plain
   * constant, and then the search for where a miss leads, which may cover the whole run, is saved.
   */
  private earlier({ assigned: lookup, start, end }: Reaching): Reaching[] {
    // A weak assignment hides nothing, so what lies behind it has been seen already.
    if ((lookup.instruction.effect as Assignment).weak) return [];
    const isPlainConstant = (step: Step): boolean =>
      (step.instruction.effect as Assignment).text !== undefined &&
      step.inputs.length === 0 &&
      this.guards.of(step, lookup).length === 0;
    return this.latest(lookup, lookup.inputs.length)
      .map((one) => ({
        assigned: one.assigned,
        start: Math.max(start, one.start),
        end: Math.min(end, one.end),
      }))
      .filter((one) => one.start < one.end && one.assigned !== lookup && !isPlainConstant(one.assigned));
  }

  /** The last assignments on each path, as if every lookup found something. */
  private latest(step: Step, input: number): Reaching[] {
    const storage = (step.inputs[input] ?? step.target)?.storage;
    const cells = this.seen[step.id]?.[input] ?? [];
    const found: { assigned: Step; start: number; end: number }[] = [];
    // Only an input of several cells has stretches to join.
    const latest = cells.length > 1 ? new Map<Step, (typeof found)[number]>() : undefined;
    for (const cell of cells)
      for (const assigned of getOrCreate(this.known, cell.version, () => this.behind(cell, storage))) {
        this.budget.spend();
        const last = latest?.get(assigned);
        if (last?.end === cell.start) last.end = cell.end;
        else {
          const stretch = { assigned, start: cell.start, end: cell.end };
          found.push(stretch);
          latest?.set(assigned, stretch);
        }
      }
    return found;
  }

  /**
   * A called program that fills its caller's buffer from a file leaves the buffer alone when the read fails.
   * What then remains there of another file, from another call, is taken to be of no use to the caller.
   */
  private behind(cell: Seen, storage: Storage | undefined): Step[] {
    const { assigned: only, earlier: others } = cell.version;
    if (only && others.length === 0) {
      this.budget.spend();
      return [only];
    }
    const steps = new Set<Step>();
    const fills = ({ target }: Step): boolean =>
      target?.storage === storage && !!target && target.offset < cell.end && endOf(target) > cell.start;
    const frontiers = new Map<Activation | undefined, Set<Version>>([[undefined, new Set([cell.version])]]);
    for (const [call, versions] of frontiers) {
      const files = call && this.deliveries.get(call)?.filter(fills).map(deliveredFile);
      for (const version of versions) {
        const { assigned, join, earlier } = version;
        this.budget.spend(1 + earlier.length / 4);
        const file = files && assigned && deliveredFile(assigned);
        if (assigned && (!file || files.includes(file))) steps.add(assigned);
        const entered = !call && join && this.deliveries.get(join.activation)?.some(fills);
        const into = entered ? getOrCreate(frontiers, join.activation, () => new Set()) : versions;
        for (let nth = 0; nth < earlier.length; nth++)
          if (join?.in[nth]?.live ?? true) into.add(earlier[nth] as Version);
      }
    }
    return [...steps];
  }
}

/** The record area that a step copies to its caller, if it does. */
function deliveredFile({ instruction: { effect }, inputs, activation }: Step): Storage | undefined {
  const source = inputs[0];
  const isReturned =
    effect.op === 'assign' && effect.copies && activation.bindings.has(effect.target.storage);
  return isReturned && source?.storage.section === 'FILE' ? source.storage : undefined;
}
