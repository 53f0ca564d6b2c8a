/** Marks the steps and edges that a run can take, leaving out those that its own constants rule out. */
import { getOrCreate } from '#model';
import type { Place } from '../code/instructions.js';
import { decide, held } from './comparisons.js';
import type { Constants } from './constants.js';
import { BLIND, type Edge, type Step } from './steps.js';

/** For each live call, the names that it gives: undefined where they are not known. */
export type CalledNames = Map<Step, readonly string[] | undefined>;

const always = (): boolean => true;

/** `trusting` is false where unread code may set any switch: then every branch can go either way. */
export function markLive(steps: readonly Step[], constants: Constants, trusting: boolean): CalledNames {
  const called: CalledNames = new Map();
  const waiting = new Map<Edge, Set<Step>>();
  const fresh = steps.slice(0, 1);
  const again = new Set<Step>();

  const waysOf = (step: Step): ((edge: Edge) => boolean) => {
    const { effect } = step.instruction;
    if (effect.op !== 'branch' && effect.op !== 'call') return always;
    const known = new Map<number, string[] | undefined>();
    const values = (input: number): string[] | undefined => {
      if (!known.has(input))
        known.set(
          input,
          constants.of(step, input, (edge) => getOrCreate(waiting, edge, () => new Set()).add(step)),
        );
      return known.get(input);
    };
    if (effect.op === 'branch' && effect.test && trusting) {
      const outcome = decide(effect.test, (input) =>
        values(input)?.map((bytes) => held(bytes, step.inputs[input] as Place)),
      );
      return ({ way }) => outcome !== (way !== 0);
    }
    if (effect.op !== 'call') return always;
    const names = effect.program ? [effect.program] : programNames(values(0));
    called.set(step, names);
    const hasSource = (name: string): boolean => step.out.some(({ way }) => way === name);
    return ({ way }) => !names || (way === BLIND ? !names.every(hasSource) : names.includes(String(way)));
  };
  const advance = (step: Step): void => {
    step.live = true;
    const isOpen = waysOf(step);
    for (const edge of step.out) {
      if (edge.live || !isOpen(edge)) continue;
      edge.live = true;
      if (!edge.to.live) fresh.push(edge.to);
      edge.to.live = true;
      for (const waiter of waiting.get(edge) ?? [])
        if (waiter.out.some(({ live }) => !live) || called.has(waiter)) again.add(waiter);
    }
  };

  const drain = (): void => {
    for (let step; (step = fresh.pop());) advance(step);
  };
  drain();
  for (const step of again) {
    again.delete(step);
    advance(step);
    drain();
  }
  return called;
}

function programNames(values: readonly string[] | undefined): string[] | undefined {
  const names = values?.map((value) => value.trim().toUpperCase()).filter(Boolean);
  return names?.length && names.every((name) => /^[\w$#@-]+$/.test(name)) ? names : undefined;
}
