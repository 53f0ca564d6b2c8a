/** Where the tests of two assignments can both hold, the later one wins, so their order is part of the formula. */
import { byText, unique } from '#model';
import type { Edge, Step } from '../flow/steps.js';

/** One of the values that a field can have. */
export interface Alternative {
  readonly step: Step;
  readonly text: string;
  /** Its place in the order of the run. */
  readonly place: number;
  readonly ways: readonly Edge[];
  readonly tests: readonly string[];
}

const MOST_COMPARED = 60;
const EQUALS_CONSTANT = /^([^ ]+) = ('[^']*'|-?\d+)$/;

/** Gives the texts with each after those that it can overwrite, and otherwise in an order that moved lines keep. */
export function inOverwritingOrder(alternatives: readonly Alternative[]): string[] {
  const rankOf = (one: Alternative): number =>
    alternatives.length > MOST_COMPARED
      ? one.place
      : alternatives.filter((other) => overwrites(one, other)).length;
  const ranked = alternatives.map((one) => ({ text: one.text, rank: rankOf(one) }));
  return unique(ranked.sort((a, b) => a.rank - b.rank || byText(a.text, b.text)).map(({ text }) => text));
}

function overwrites(later: Alternative, earlier: Alternative): boolean {
  return (
    earlier.place < later.place &&
    overlap(later.step, earlier.step) &&
    !branchApart(later.ways, earlier.ways) &&
    !later.tests.some((test) => earlier.tests.some((other) => contradict(test, other)))
  );
}

function overlap({ target: a }: Step, { target: b }: Step): boolean {
  return !a || !b || (a.offset < b.offset + b.length && b.offset < a.offset + a.length);
}

function branchApart(some: readonly Edge[], others: readonly Edge[]): boolean {
  const undecided = new Set(some.filter((way) => others.includes(way)).map(({ from }) => from));
  return some.some(({ from }) => !undecided.has(from) && others.some((way) => way.from === from));
}

function contradict(test: string, other: string): boolean {
  const mine = EQUALS_CONSTANT.exec(test);
  const theirs = EQUALS_CONSTANT.exec(other);
  return mine !== null && theirs !== null && mine[1] === theirs[1] && mine[2] !== theirs[2];
}
