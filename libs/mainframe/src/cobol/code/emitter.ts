/** Turns operands into places and inputs, and makes instructions. Code is built backwards: each part is given what follows it. */
import type { Item } from '../data/items.js';
import type { Scope } from '../data/scope.js';
import type { Notes } from '../notes.js';
import type { Citation, FlowKind } from '../summary.js';
import type { Expression, Reference } from '../syntax/tree.js';
import type { Token } from '../text/lexer.js';
import type {
  Assignment,
  Doubt,
  Effect,
  Event,
  Input,
  Instruction,
  Operands,
  Place,
} from './instructions.js';

/** A stretch of code that waits to be told what follows it. */
export type Code = (next: Instruction) => Instruction;

export const NOTHING: Code = (next) => next;

export function inOrder(...parts: readonly (Code | readonly Code[])[]): Code {
  const before = (after: Instruction, part: Code | readonly Code[]): Instruction =>
    typeof part === 'function' ? part(after) : part.reduceRight(before, after);
  return (next) => parts.reduceRight(before, next);
}

const AGGREGATES = new Set(['SUM', 'MEAN', 'MEDIAN', 'MIDRANGE', 'VARIANCE', 'STANDARD-DEVIATION']);
const NONE = [] as const;

/** All of an item: of any one occurrence, if it is in a table. */
export function placeOf(item: Item): Place {
  return {
    storage: item.storage,
    item,
    offset: item.offset,
    length: item.size,
    repeats: item.repeats,
    displacement: 0,
    slice: undefined,
  };
}

/** Emits the code of one statement. */
export class Emitter {
  constructor(
    readonly scope: Scope,
    readonly notes: Notes,
    readonly verb: string,
    readonly at: Citation,
    private readonly words: readonly Token[] = NONE,
  ) {}

  instruction(
    effect: Effect,
    next: Instruction[],
    { inputs = NONE, facts = NONE }: Operands = {},
  ): Instruction {
    return { effect, inputs, facts, next, verb: this.verb, words: this.words, at: this.at };
  }

  code(effect: Effect, operands?: Operands): Code {
    return (next) => this.instruction(effect, [next], operands);
  }

  assign(target: Place, how: Omit<Assignment, 'op' | 'target'> & Operands = {}): Code {
    const { inputs, text, reads, releases, ifFound } = how;
    const weak = how.weak === true || target.repeats.length > 0 || target.slice === 'start';
    // Where in a group an offset computed at run time falls is not known.
    const doubt =
      how.doubt ??
      (target.slice === 'start' && inputs?.some(({ kind }) => kind !== 'CONDITIONAL')
        ? this.scattered(target)
        : undefined);
    const copies = target.slice === 'start' || inputs?.[0]?.place.slice === 'start' ? undefined : how.copies;
    return this.code({ op: 'assign', target, weak, copies, text, reads, releases, ifFound, doubt }, how);
  }

  /** The doubt over a value that lands somewhere in a place of several fields. */
  scattered({ item }: Place): Doubt | undefined {
    return item.children.length > 1
      ? this.doubt(`${this.verb} writes to a position in ${item.name ?? 'a group'} that varies`)
      : undefined;
  }

  event(event: Event): Code {
    return this.code({ op: 'event', event });
  }

  doubt(reason: string, anywhere = false): Doubt {
    return { reason, at: this.at, anywhere };
  }

  place(reference: Reference): Place {
    return this.placeIn(this.scope.item(reference), reference);
  }

  /** The part of an item that a reference's subscripts and reference modification pick. */
  placeIn(item: Item, reference: Reference): Place {
    if (item.repeats.length === 0 && !reference.slice) return placeOf(item);
    let displacement = 0;
    const repeats = item.repeats.filter(({ times, stride }, dimension) => {
      const index = this.integer(reference.subscripts[dimension]);
      const isFixed = index !== undefined && index >= 1 && index <= times;
      if (isFixed) displacement += (index - 1) * stride;
      return !isFixed;
    });
    const whole = {
      storage: item.storage,
      item,
      offset: item.offset + displacement,
      length: item.size,
      repeats,
      displacement,
      slice: undefined,
    };
    if (!reference.slice) return whole;
    const start = this.integer(reference.slice.start);
    if (start === undefined || start < 1 || start > item.size) return { ...whole, slice: 'start' };
    const rest = item.size - start + 1;
    const length = reference.slice.length ? this.integer(reference.slice.length) : rest;
    return {
      ...whole,
      offset: whole.offset + start - 1,
      length: length || rest,
      slice: length ? 'fixed' : 'length',
    };
  }

  /** The value of an expression that the compiler could work out. */
  integer(expression: Expression | undefined): number | undefined {
    if (expression?.kind === 'literal')
      return /^\+?\d{1,9}$/.test(expression.text ?? '') ? Number(expression.text) : undefined;
    if (expression?.kind === 'length') {
      const { item, length, slice } = this.place(expression.of);
      return item.uncertain || (slice && slice !== 'fixed') || hasVaryingSize(item) ? undefined : length;
    }
    if (expression?.kind !== 'computed' || expression.operator !== '+') return undefined;
    const terms = expression.operands.map((operand) => this.integer(operand));
    return terms.every((term) => term !== undefined) ? terms.reduce((sum, term) => sum + term) : undefined;
  }

  inputs(expression: Expression | undefined, kind: FlowKind): Input[] {
    if (expression?.kind === 'reference')
      return [{ place: this.place(expression), kind }, ...this.selectors(expression)];
    if (expression?.kind !== 'computed') return [];
    const computed = AGGREGATES.has(expression.operator) ? 'AGGREGATION' : 'TRANSFORMATION';
    const inner = kind === 'IDENTITY' || kind === 'TRANSFORMATION' ? computed : kind;
    return expression.operands.flatMap((operand) => this.inputs(operand, inner));
  }

  /** Subscripts and offsets choose a value without supplying it. */
  selectors({ subscripts, slice }: Reference): Input[] {
    if (subscripts.length === 0 && !slice) return [];
    return [...subscripts, slice?.start, slice?.length].flatMap((each) => this.inputs(each, 'CONDITIONAL'));
  }
}

export function hasVaryingSize(item: Item): boolean {
  return item.children.some((child) => child.entry.dependingOn !== undefined || hasVaryingSize(child));
}
