/**
 * A SELECT INTO, a FETCH or a keyed READ that finds nothing leaves its targets alone. So what a later statement sees
 * depends on the outcomes that lead to it, which the status tells, with the switches that the program sets by it.
 */
import { getOrCreate } from '#model';
import type { Assignment, Lookup, Place } from '../code/instructions.js';
import { UNKNOWN } from '../code/values.js';
import { LIMITS } from '../limits.js';
import type { Literal } from '../syntax/tree.js';
import { decide, held, type Value, written } from './comparisons.js';
import { endOf, type Interval } from './spans.js';
import type { Step } from './steps.js';

/** Bytes whose value is known after one outcome: the status or a copy of it, or else a switch's constant. */
interface Known extends Pick<Place, 'storage' | 'offset' | 'length'> {
  readonly value: Value | string;
}

interface Outcomes {
  readonly found: Aftermath;
  readonly missing: Aftermath;
  readonly keepsDefaults: boolean;
}

/** Bytes that an assignment gives. */
export interface Reaching extends Interval {
  readonly assigned: Step;
}

interface Allowance {
  left: number;
}

const LONGEST_SWITCH = 32;
const MOST_KNOWN = 32;
const MOST_PRESET = 8;
const FARTHEST_PRESET = 200;

export function dependsOnLookup({ instruction: { effect } }: Step): boolean {
  return effect.op === 'assign' && effect.ifFound === true;
}

export class Lookups {
  private readonly lookups = new Map<Step, Step>();
  private readonly outcomes = new Map<Step, Outcomes>();
  private readonly allowance: Allowance = { left: LIMITS.lookupSteps };
  private readonly untouched = new Map<string, Outcomes>();
  /** It is kept apart, so that a run which spends it still tells the outcomes apart by where they lead. */
  private readonly untouchedAllowance: Allowance = { left: LIMITS.lookupSteps };

  /**
   * Whether `user` can see what a lookup's assignment gives. What neither outcome leads to deals with an error, and sees all.
   * Bytes are contested where `user` can also see another assignment to them.
   */
  seesGiven(given: Reaching, user: Step, isContested: boolean): boolean {
    const { found, missing } = this.outcomesOf(given.assigned);
    if (!found.reaches(user)) return !missing.reaches(user);
    return !isContested || this.whileUntouched(given).found.reaches(user);
  }

  /** Whether `user` can see what the assignment's target held before. */
  seesEarlier(given: Reaching, user: Step, isContested: boolean): boolean {
    const { found, missing, keepsDefaults } = this.outcomesOf(given.assigned);
    if (found.reaches(user) && !keepsDefaults) return false;
    if (!missing.reaches(user)) return !found.reaches(user);
    return !isContested || this.whileUntouched(given).missing.reaches(user);
  }

  private outcomesOf(assigned: Step): Outcomes {
    const lookup = this.lookupOf(assigned);
    return getOrCreate(this.outcomes, lookup, () => outcomesOf(lookup, this.allowance, () => false));
  }

  /** Where each outcome leads before a later statement replaces these bytes, as one that sets a default does. */
  private whileUntouched({ assigned, start, end }: Reaching): Outcomes {
    const lookup = this.lookupOf(assigned);
    const replaces = (step: Step): boolean => {
      const { effect } = step.instruction;
      const { target } = step;
      if (effect.op !== 'assign' || effect.weak || !target || !isFixed(target)) return false;
      const covers =
        target.storage === assigned.target?.storage && target.offset <= start && endOf(target) >= end;
      return covers && !(dependsOnLookup(step) && this.lookupOf(step) === lookup);
    };
    return getOrCreate(this.untouched, `${assigned.id} ${start} ${end}`, () =>
      outcomesOf(lookup, this.untouchedAllowance, replaces),
    );
  }

  /** A statement's assignments follow its lookup with no branch between. */
  private lookupOf(assigned: Step): Step {
    return getOrCreate(this.lookups, assigned, () => {
      let step = assigned;
      while (step.instruction.effect.op !== 'lookup') step = step.in[0]?.from as Step;
      return step;
    });
  }
}

function outcomesOf(lookup: Step, allowance: Allowance, endsAt: (step: Step) => boolean): Outcomes {
  const { found, missing, keepsDefaults } = lookup.instruction.effect as Lookup;
  return {
    found: new Aftermath(lookup, found, allowance, endsAt),
    missing: new Aftermath(lookup, missing, allowance, endsAt),
    keepsDefaults,
  };
}

/** The steps that one outcome leads to before its lookup runs again. They are explored only as far as they are asked for. */
class Aftermath {
  private readonly known = new Map<Step, readonly Known[]>();
  private readonly pending = new Set<Step>();

  constructor(
    private readonly lookup: Step,
    statuses: readonly Literal[],
    private readonly allowance: Allowance,
    private readonly endsAt: (step: Step) => boolean,
  ) {
    const known = lookup.inputs.map(({ storage, offset, length }, nth): Known => {
      const status = statuses[nth] as Literal;
      // Digits in a text may be held in a numeric item too.
      return { storage, offset, length, value: { ...written(status), numeric: true } };
    });
    this.known.set(lookup, [...known, ...presetBefore(lookup)]);
    this.pending.add(lookup);
  }

  reaches(user: Step): boolean {
    for (const step of this.pending) {
      if (this.known.has(user) || this.allowance.left-- <= 0) return true;
      this.pending.delete(step);
      if (!this.endsAt(step)) this.advance(step);
    }
    return this.known.has(user);
  }

  private advance(step: Step): void {
    const { effect } = step.instruction;
    const before = this.known.get(step) ?? [];
    const after =
      effect.op === 'assign' && step.target ? assigned(before, effect, step.target, step) : before;
    const outcome =
      effect.op === 'branch' && effect.test && before.length > 0
        ? decide(effect.test, (input) => valuesIn(before, step.inputs[input] as Place))
        : undefined;
    for (const { to, way, live } of step.out) {
      if (!live || to === this.lookup || outcome === (way !== 0)) continue;
      const earlier = this.known.get(to);
      if (earlier === after || earlier?.every((one) => hasAlike(after, one))) continue;
      this.known.set(to, earlier ? earlier.filter((one) => hasAlike(after, one)) : after);
      this.pending.add(to);
    }
  }
}

/** The switches that are set on the only way to a lookup, for a program that then changes them after just one outcome. */
function presetBefore(lookup: Step): Known[] {
  const preset: Known[] = [];
  const later: Place[] = [];
  let step = lookup;
  for (let distance = 0; distance < FARTHEST_PRESET && preset.length < MOST_PRESET; distance++) {
    const [way, other] = step.in.filter(({ live }) => live);
    if (!way || other) break;
    step = way.from;
    const { effect } = step.instruction;
    const { target } = step;
    if (effect.op !== 'assign' || !target) continue;
    const value = isCertain(effect, target) ? switchValue(effect, target) : undefined;
    const { storage, offset, length } = target;
    if (value !== undefined && !later.some((place) => overlaps(target, place)))
      preset.push({ storage, offset, length, value });
    later.push(target);
  }
  return preset;
}

function overlaps({ storage, offset, length }: Omit<Known, 'value'>, place: Place): boolean {
  return storage === place.storage && offset < endOf(place) && offset + length > place.offset;
}

function isCertain({ weak, doubt }: Assignment, target: Place): boolean {
  return !weak && !doubt && isFixed(target);
}

function switchValue({ text }: Assignment, { length }: Place): string | undefined {
  return length <= LONGEST_SWITCH && text?.length === length && !text.includes(UNKNOWN) ? text : undefined;
}

function hasAlike(known: readonly Known[], { storage, offset, value }: Known): boolean {
  return known.some((one) => one.storage === storage && one.offset === offset && one.value === value);
}

function isFixed({ repeats, slice }: Place): boolean {
  return repeats.length === 0 && slice !== 'start';
}

function within(known: readonly Known[], place: Place): Known[] {
  return known.filter(
    ({ storage, offset, length }) =>
      storage === place.storage && offset >= place.offset && offset + length <= place.offset + place.length,
  );
}

function valuesIn(known: readonly Known[], place: Place): Value[] | undefined {
  const value = isFixed(place)
    ? within(known, place).find(({ length }) => length === place.length)?.value
    : undefined;
  if (value === undefined) return undefined;
  return [typeof value === 'string' ? held(value, place) : value];
}

function assigned(known: readonly Known[], effect: Assignment, target: Place, step: Step): readonly Known[] {
  const survives = (one: Known): boolean => !overlaps(one, target);
  const kept = known.every(survives) ? known : known.filter(survives);
  if (known.length === 0 || kept.length >= MOST_KNOWN || !isCertain(effect, target)) return kept;
  const added = brought(known, effect, target, step);
  return added.length === 0 ? kept : [...kept, ...added];
}

function brought(
  known: readonly Known[],
  effect: Assignment,
  target: Place,
  { inputs: [source], instruction }: Step,
): Known[] {
  const { storage, offset, length } = target;
  if (effect.text !== undefined) {
    const value = switchValue(effect, target);
    // Once the status is gone, a constant is the same for both outcomes.
    const hasStatus = known.some((one) => typeof one.value !== 'string');
    return value !== undefined && hasStatus ? [{ storage, offset, length, value }] : [];
  }
  if (!source || !isFixed(source) || instruction.inputs[0]?.kind !== 'IDENTITY') return [];
  const moved = within(known, source);
  if (effect.copies && (source.item.category === 'group' || source.length === length))
    return moved
      .map((one) => ({
        storage,
        offset: offset + one.offset - source.offset,
        length: one.length,
        value: one.value,
      }))
      .filter((one) => one.offset + one.length <= offset + length);
  const value = moved.find((one) => one.length === source.length)?.value;
  return typeof value === 'object' && target.item.category === 'number'
    ? [{ storage, offset, length, value }]
    : [];
}
