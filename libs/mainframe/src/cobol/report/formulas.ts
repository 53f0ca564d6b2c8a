/**
 * Spells out how a run computes what it writes. A value with one possible assignment is worked into the formula that
 * uses it, so work fields and the order of paragraphs leave no mark. Any other keeps its name, and is defined after it.
 */
import { abridged, getOrCreate, groupBy, sortedUnique, unique } from '#model';
import type { Assignment, Input, Place } from '../code/instructions.js';
import type { Item } from '../data/items.js';
import type { Guards } from '../flow/guards.js';
import type { Reaching } from '../flow/lookups.js';
import type { ReachingAssignments } from '../flow/reaching.js';
import type { Interval } from '../flow/spans.js';
import type { Edge, Step } from '../flow/steps.js';
import type { Budget } from '../limits.js';
import { type Alternative, inOverwritingOrder } from './overwrites.js';
import { initialValueOf, isSpelledOut, testText, wordsOf } from './wording.js';

export interface Value {
  readonly text: string;
  /** The definitions of the names in it. */
  readonly uses: readonly Definition[];
  /** It is only a position in a record as that was read, so a later name for the same bytes says more. */
  readonly isUnnamed?: boolean;
}

interface Definition {
  readonly name: string;
  readonly spell: () => Value;
  value?: Value;
}

const LONGEST_WORKED_IN = 300;
const DEEPEST = 60;
const LONGEST_FORMULA = 1500;

const plain = (text: string): Value => ({ text, uses: [] });
const joined = (text: string, parts: readonly Value[]): Value => ({
  text,
  uses: unique(parts.flatMap(({ uses }) => uses)),
});
const asOperand = (text: string): string => (/^[^ ]+$|^'[^']*'$/.test(text) ? text : `(${text})`);

export class Formulas {
  /** The reads and SQL statements that have been met, whose keys and conditions pick records. */
  readonly fetches = new Set<Step>();
  private readonly values = new Map<string, Value>();
  private readonly reached = new Map<string, Reaching[]>();
  private readonly tests = new Map<Edge, Value>();
  private readonly open = new Set<Step>();

  constructor(
    private readonly reaching: ReachingAssignments,
    private readonly guards: Guards,
    private readonly budget: Budget,
  ) {}

  /** Gives the values, followed by the definitions of all the names in them. */
  inFull(values: readonly Value[]): string {
    const definitions = new Set(values.flatMap(({ uses }) => uses));
    for (const definition of definitions) {
      definition.value ??= definition.spell();
      this.budget.spend(1 + definition.value.uses.length / 4);
      for (const used of definition.value.uses) definitions.add(used);
    }
    // A value that is only a name is shown as its definition.
    const own = (value: Value): Definition | undefined => value.uses.find(({ name }) => name === value.text);
    const main = sortedUnique(values.map((value) => own(value)?.value?.text ?? value.text)).join(' | ');
    const shown = new Set(values.flatMap((value) => own(value)?.value?.text ?? []));
    const others = [...definitions].filter(({ value }) => !shown.has(value?.text ?? ''));
    const lines = sortedUnique(others.map(({ name, value }) => `${name} = ${value?.text ?? ''}`));
    const text = lines.length > 0 ? `${main}; where ${lines.join('; ')}` : main;
    this.budget.spend(text.length / 100);
    return abridged(text, LONGEST_FORMULA);
  }

  assignmentsTo(step: Step, input: number): Reaching[] {
    return getOrCreate(this.reached, `${step.id} ${input}`, () => this.reaching.of(step, input));
  }

  /** Gives what an input holds, or some bytes of it, counted from its first. */
  valueOf(user: Step, input: number, part?: Interval): Value {
    const place = user.inputs[input] as Place;
    const reach = place.repeats.reduce((sum, { times, stride }) => sum + (times - 1) * stride, place.length);
    const bytes = place.repeats.length > 0 || !part ? { start: 0, end: reach } : part;
    return getOrCreate(this.values, `${user.id} ${input} ${bytes.start} ${bytes.end}`, () => {
      const window = { start: place.offset + bytes.start, end: place.offset + bytes.end };
      const all = this.assignmentsTo(user, input);
      this.budget.spend(4 + all.length / 4);
      const assignments = unique(
        all.flatMap(({ assigned, start, end }) => (start < window.end && window.start < end ? assigned : [])),
      );
      const named = nameOf((user.instruction.inputs[input] as Input).place, part);
      return this.given(user, assignments, window, named, initialValueOf(place.storage, window));
    });
  }

  /** Gives the conditions under which a step runs, beyond those that hold wherever `given` does. */
  conditionsOf(step: Step, given?: Step): Value[] {
    const ways = this.guards.waysTo(step, given);
    this.budget.spend(ways.length / 2);
    const testOf = (way: Edge): Value => getOrCreate(this.tests, way, () => this.testOf(way));
    return [...groupBy(ways, ({ from }) => from.instruction).values()].flatMap((same) => {
      // Where both outcomes of a test can lead to the step, as in a loop, neither is a condition of it.
      const isEither = same.some(({ way }) => way !== same[0]?.way);
      const told = same.filter(({ way }) => !isEither || way === 0).map(testOf);
      return isEither ? told.map((test) => ({ ...test, text: `DEPENDING ON ${test.text}` })) : told;
    });
  }

  /** Gives a value with its conditions after it. */
  when(value: Value, conditions: readonly Value[]): Value {
    if (conditions.length === 0) return value;
    const text = sortedUnique(conditions.map((one) => one.text)).join(' AND ');
    return joined(`${value.text} WHEN ${abridged(text, LONGEST_FORMULA)}`, [value, ...conditions]);
  }

  /** Gives a statement, or the end of it, with its operands' values in place of their names. */
  statementOf(step: Step, from = 0, to?: number): Value {
    const { words, inputs, verb } = step.instruction;
    const values = inputs.map((_, input) => this.valueOf(step, input));
    const byName = new Map<string | undefined, string | undefined>();
    for (const [index, { place }] of inputs.entries()) {
      const { name } = place.item;
      const isWhole = !place.slice && place.item.repeats.length === 0 && !byName.has(name);
      byName.set(name, isWhole ? asOperand(values[index]?.text ?? '') : undefined);
    }
    const shown = words.slice(from, to);
    // A subscripted item keeps its name, and a condition name hides its item's.
    const others = inputs.flatMap(({ place: { item } }, index) => {
      const text = values[index]?.text;
      const isWorkedIn = byName.get(item.name) !== undefined && shown.some((word) => word.text === item.name);
      return isWorkedIn || text === item.name ? [] : `${item.name ?? 'FILLER'} = ${text ?? ''}`;
    });
    const text = wordsOf(shown, (name) => byName.get(name)) || verb;
    return joined(others.length > 0 ? `${text} with ${sortedUnique(others).join(', ')}` : text, values);
  }

  private given(
    user: Step,
    assignments: readonly Step[],
    window: Interval,
    name: Value,
    initial: string | null,
  ): Value {
    const [first] = assignments;
    if (!first) return initial === null ? name : plain(initial);
    const isSettled = (step: Step): boolean => isRead(step) || this.guards.waysTo(step, user).length === 0;
    const canWorkIn = (step: Step): boolean =>
      !this.open.has(step) &&
      (isRead(step) || (covers(step, window) && !reusesTarget(step, assignments, this)));
    if (this.open.size < DEEPEST && assignments.length <= DEEPEST && assignments.every(canWorkIn)) {
      const areAlike = assignments.every(
        ({ instruction }) => instruction.effect.op === 'assign' && instruction.effect.copies === 'record',
      );
      if (areAlike || assignments.every(isRead) || (assignments.length === 1 && isSettled(first))) {
        const values = assignments.map((step) => this.resultOf(step, window, name));
        const [value = name] = values;
        if (value.text.length <= LONGEST_WORKED_IN && values.every(({ text }) => text === value.text))
          return { ...value, uses: unique(values.flatMap(({ uses }) => uses)) };
      }
    }
    const spell = (): Value => {
      const ways = assignments.map((step) => this.alternativeOf(step, user, window, name));
      const texts = inOverwritingOrder(ways);
      return joined(
        abridged(
          [...texts, ...(initial === null ? [] : [`at first ${initial}`])].join(' | '),
          LONGEST_FORMULA,
        ),
        ways,
      );
    };
    return { text: name.text, uses: [{ name: name.text, spell }] };
  }

  private alternativeOf(step: Step, user: Step, window: Interval, name: Value): Value & Alternative {
    const value = this.resultOf(step, window, name);
    const where = { step, place: this.guards.placeInRun(step), ways: this.guards.waysTo(step, user) };
    if (isRead(step) || isReadInto(step)) return { ...plain(`${value.text} as read`), ...where, tests: [] };
    const conditions = this.conditionsOf(step, user);
    const guarded = this.when({ ...value, text: positionOf(step, window) + value.text }, conditions);
    return { ...guarded, ...where, tests: conditions.map(({ text }) => text) };
  }

  /** Gives what an assignment leaves in these bytes, which their user knows by this name. */
  private resultOf(step: Step, window: Interval, name: Value): Value {
    this.open.add(step);
    const value = this.computed(step, window, name);
    this.open.delete(step);
    return value;
  }

  private computed(step: Step, window: Interval, name: Value): Value {
    const { effect, inputs, facts, verb, words } = step.instruction;
    const { copies } = effect as Assignment;
    const target = step.target as Place;
    if (isRead(step) || facts.length > 0) {
      this.fetches.add(step);
      const columns = facts.flatMap(({ store, column }) => (column ? `${store.name}.${column.name}` : []));
      return columns.length > 0
        ? plain(sortedUnique(columns).join(', '))
        : isRead(step)
          ? name
          : plain(`the status of ${verb}`);
    }
    const [source] = inputs;
    if (source?.kind === 'IDENTITY' && (inputs.length === 1 || copies === 'record') && verb !== 'COMPUTE') {
      const start = Math.max(0, window.start - target.offset);
      const end = Math.min(source.place.length, window.end - target.offset);
      if (copies && start >= end) return plain('SPACE');
      const value = this.valueOf(step, 0, copies && target.repeats.length === 0 ? { start, end } : undefined);
      if (isReadInto(step)) return name;
      const { item, slice } = source.place;
      const isOfRecord = !slice && (item.category === 'group' || !item.parent);
      if (!isOfRecord) return { text: value.text, uses: value.uses };
      return value.isUnnamed && !name.isUnnamed ? { text: name.text, uses: value.uses } : value;
    }
    const at = (...texts: string[]): number => words.findIndex(({ text }) => texts.includes(text));
    if (verb === 'MOVE' && at('TO') > 0) return this.statementOf(step, 1, at('TO'));
    if (words.length === 0) return plain(initialValueOf(target.storage, window) ?? 'SPACE');
    if (verb === 'INITIALIZE' && at('REPLACING') < 0) return plain(verb);
    if (verb !== 'COMPUTE') return this.statementOf(step);
    const value = this.statementOf(step, at('=', 'EQUAL') + 1);
    const rounding = at('ROUNDED') < 0 ? '' : wordsOf(words.slice(at('ROUNDED'), at('=', 'EQUAL')));
    return rounding === '' ? value : { ...value, text: `${asOperand(value.text)} ${rounding}` };
  }

  private testOf({ from: step, way }: Edge): Value {
    const { effect, inputs } = step.instruction;
    const test = effect.op === 'branch' ? effect.test : undefined;
    if (test && isSpelledOut(test)) {
      const values = inputs.map((_, input) => this.valueOf(step, input));
      const texts = values.map(({ text }) => asOperand(text));
      const text = testText(test, way === 0, texts);
      const isPicked = inputs.some(
        ({ place }) => place.repeats.length > 0 || (place.slice ?? 'fixed') !== 'fixed',
      );
      return joined(isPicked ? `${text} in (${this.statementOf(step).text})` : text, values);
    }
    const value = this.statementOf(step);
    if (test) return { ...value, text: `${way === 0 ? '' : 'NOT '}(${value.text})` };
    const outcome = step.instruction.verb === 'PERFORM' ? ['is done', 'goes on'] : ['fails', 'succeeds'];
    return { ...value, text: `${value.text} ${typeof way === 'number' ? (outcome[way] ?? way) : way}` };
  }
}

/** A keyed read also marks its record as picked by the key. */
const isRead = ({ instruction: { effect, verb }, target }: Step): boolean =>
  effect.op === 'assign' &&
  (effect.reads !== undefined || (verb === 'READ' && !effect.copies && target?.storage.section === 'FILE'));

const isReadInto = ({ instruction: { effect, verb } }: Step): boolean =>
  verb === 'READ' && effect.op === 'assign' && effect.copies === 'record';

/** Says which of the bytes an assignment gives, where that is not all of them. */
function positionOf({ target }: Step, { start, end }: Interval): string {
  if (!target || target.repeats.length > 0) return '';
  const first = Math.max(start, target.offset);
  const length = Math.min(end, target.offset + target.length) - first;
  return length < end - start ? `(${first - start + 1}:${length}) ` : '';
}

function covers({ target, instruction: { effect } }: Step, { start, end }: Interval): boolean {
  const isWeak = effect.op === 'assign' && effect.weak === true;
  return !isWeak && target !== undefined && target.offset <= start && end <= target.offset + target.length;
}

/** A running total uses its own earlier result. */
function reusesTarget(step: Step, rivals: readonly Step[], formulas: Formulas): boolean {
  return (
    rivals.length === 1 &&
    step.inputs.some((_, input) =>
      formulas.assignmentsTo(step, input).some(({ assigned }) => assigned === step),
    )
  );
}

function subscriptsOf({ item, repeats, displacement }: Place): string {
  if (repeats.length > 0 || item.repeats.length === 0) return '';
  let rest = displacement;
  const subscripts = item.repeats.map(({ stride }) => {
    const index = Math.floor(rest / stride);
    rest -= index * stride;
    return index + 1;
  });
  return `(${subscripts.join()})`;
}

/** Names some bytes of a place by the innermost item that holds them all. */
function nameOf(place: Place, part: Interval = { start: 0, end: place.length }): Value {
  const start = place.offset - place.displacement + part.start;
  const length = part.end - part.start;
  const holds = ({ offset, size }: Item): boolean => offset <= start && start + length <= offset + size;
  let { item } = place;
  for (let inner; (inner = item.children.find((child) => child.name !== undefined && holds(child)));)
    item = inner;
  const name = (item.name ?? 'FILLER') + subscriptsOf(place);
  if (item.offset === start && item.size === length) return plain(name);
  return { text: `${name}(${start - item.offset + 1}:${length})`, uses: [], isUnnamed: true };
}
