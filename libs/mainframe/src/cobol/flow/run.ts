/** The analysis of one run, from its entry point to its findings. */
import { getOrCreate } from '#model';
import type { Call, EntryPoint, Instruction, Output } from '../code/instructions.js';
import { Budget, OverBudget } from '../limits.js';
import { Constants } from './constants.js';
import { Guards } from './guards.js';
import { type CalledNames, markLive } from './liveness.js';
import { type Findings, traceOutput } from './outputs.js';
import { ReachingAssignments } from './reaching.js';
import type { Step } from './steps.js';
import { Tracer } from './trace.js';
import { unfold } from './unfold.js';
import { versionsOf } from './versions.js';

export interface Programs {
  find(name: string, caller: EntryPoint): EntryPoint | undefined;
  /** Whether a program may set its switches in ways that were not read. */
  hasHiddenCode(entry: EntryPoint): boolean;
}

/** What the trace of a run's outputs was made with. */
export interface Traced {
  readonly outputs: readonly { readonly step: Step; readonly output: Output }[];
  readonly reaching: ReachingAssignments;
  readonly guards: Guards;
}

export interface Run<F> {
  readonly live: readonly Step[];
  readonly called: CalledNames;
  readonly findings: F;
  /** Undefined where the run writes nothing. */
  readonly traced?: Traced;
  /** Paragraphs were shared between callers to stay within the limits. */
  readonly merged: boolean;
}

/** How many of the latest PERFORMs and CALLs tell two uses of a paragraph apart, from the best attempt to the cheapest. */
const MEMORIES = [Infinity, 3, 1];

/** Undefined if even the cheapest attempt is over the limits. */
export function analyseRun<F extends Findings>(
  entry: EntryPoint,
  programs: Programs,
  work: number,
  collect: () => F,
): Run<F> | undefined {
  for (const memory of MEMORIES) {
    try {
      return attempt(entry, programs, memory, new Budget(work), collect());
    } catch (error) {
      // Thousands of PERFORMs within one another can overflow the stack, and are just as much too large.
      if (!(error instanceof OverBudget || error instanceof RangeError)) throw error;
    }
  }
  return undefined;
}

function attempt<F extends Findings>(
  entry: EntryPoint,
  programs: Programs,
  memory: number,
  budget: Budget,
  findings: F,
): Run<F> {
  const dynamic = new Map<Instruction, Set<string>>();
  const namesOf = (call: Instruction): Set<string> =>
    getOrCreate(dynamic, call, () => new Set(likelyNames(call as Instruction<Call>)));
  const callees = (call: Instruction<Call>, caller: EntryPoint): Map<string, EntryPoint> =>
    new Map(
      [...namesOf(call)].flatMap((name) =>
        [programs.find(name, caller) ?? []].flat().map((found) => [name, found] as const),
      ),
    );

  // The constants name the programs of dynamic calls, and those programs add to the constants.
  for (;;) {
    const steps = unfold(entry, { callees }, memory, budget);
    const seen = versionsOf(steps, budget);
    const entries = new Set(steps.map(({ activation }) => activation.entry));
    const called = markLive(
      steps,
      new Constants(seen, budget),
      ![...entries].some((each) => programs.hasHiddenCode(each)),
    );
    let isComplete = true;
    for (const [{ instruction, activation }, names = []] of called)
      for (const name of names.filter((each) => !namesOf(instruction).has(each))) {
        namesOf(instruction).add(name);
        isComplete &&= !programs.find(name, activation.entry);
      }
    if (!isComplete) continue;

    const live = steps.filter((step) => step.live);
    const outputs = live.flatMap((step) =>
      step.instruction.effect.op === 'output' ? [{ step, output: step.instruction.effect }] : [],
    );
    const run = { live, called, findings, merged: memory !== Infinity };
    if (outputs.length === 0) return run;
    const guards = new Guards(steps, budget);
    const reaching = new ReachingAssignments(steps, seen, guards, budget);
    const tracer = new Tracer(reaching, guards, budget);
    for (const { step, output } of outputs) traceOutput(step, output, tracer, findings, budget);
    tracer.settle();
    return { ...run, traced: { outputs, reaching, guards } };
  }
}

/** A call's literal, or the VALUE of the item that holds the name: trying that first mostly saves a second pass. */
export function likelyNames({ effect, inputs }: Instruction<Call>): string[] {
  const name = effect.program ?? inputs[0]?.place.item.entry.values[0]?.from.text?.trim().toUpperCase();
  return name ? [name] : [];
}
