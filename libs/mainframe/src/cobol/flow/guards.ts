/** Control dependence: the ways out of branches that a run must take to reach each step. */
import { getOrCreate } from '#model';
import type { Budget } from '../limits.js';
import { dominators, UNREACHED } from './dominators.js';
import { runOrderOf } from './run-order.js';
import type { Edge, Step } from './steps.js';

/** The steps that depend on the very same edges. */
interface Region {
  readonly edges: readonly Edge[];
  readonly extended: Map<Edge, Region>;
  readonly beyond: Map<Region, Step[]>;
  readonly ways: Map<Region, Edge[]>;
  closure?: Set<Edge>;
}

const ERROR_PARAGRAPH = /ABEND|ABORT|ERR|FATAL|FAIL/;

export class Guards {
  private readonly always = regionOf([]);
  private readonly regions: Region[];
  private order?: Int32Array;

  constructor(
    private readonly steps: readonly Step[],
    private readonly budget: Budget,
  ) {
    this.regions = steps.map(() => this.always);
    const { parent, doomed } = postDominators(steps, budget);
    for (const step of steps) {
      if (step.out.length < 2) continue;
      const ways = step.out.filter(({ live }) => live);
      for (const edge of ways.length > 1 ? ways : []) {
        const isFatal = doomed[edge.to.id] === 1 && doomed[step.id] === 0;
        const stop = isFatal ? steps.length : parent[step.id];
        for (
          let id = edge.to.id;
          id !== stop && id < steps.length && id !== UNREACHED;
          id = parent[id] as number
        ) {
          const { edges, extended } = this.regions[id] as Region;
          budget.spend(extended.has(edge) ? 0.25 : edges.length / 4 + 1);
          this.regions[id] = getOrCreate(extended, edge, () => regionOf([...edges, edge]));
        }
      }
    }
  }

  /** The branches that decide whether `step` runs, and are not settled already wherever `given` runs. */
  of(step: Step, given?: Step): readonly Step[] {
    const region = this.regions[step.id] as Region;
    const settled = given ? (this.regions[given.id] as Region) : this.always;
    if (region === settled) return [];
    return getOrCreate(region.beyond, settled, () => {
      settled.closure ??= this.closureOf(settled, new Set());
      const branches = new Set([...this.closureOf(region, settled.closure)].map(({ from }) => from));
      return [...branches].filter(({ inputs, instruction }) => inputs.length + instruction.facts.length > 0);
    });
  }

  /** The ways out of those branches that lead to `step`. */
  waysTo(step: Step, given?: Step): readonly Edge[] {
    const region = this.regions[step.id] as Region;
    const settled = given ? (this.regions[given.id] as Region) : this.always;
    if (region === settled) return [];
    return getOrCreate(region.ways, settled, () => {
      settled.closure ??= this.closureOf(settled, new Set());
      const ways = this.closureOf(region, settled.closure);
      const tells = ({ from: { inputs, instruction } }: Edge): boolean =>
        inputs.length + instruction.facts.length > 0 || instruction.verb === 'PERFORM';
      return [...ways].filter((way) => tells(way));
    });
  }

  placeInRun({ id }: Step): number {
    this.order ??= runOrderOf(this.steps);
    return this.order[id] ?? 0;
  }

  private closureOf(region: Region, except: ReadonlySet<Edge>): Set<Edge> {
    const closure = new Set<Edge>();
    const add = ({ edges }: Region): void => {
      this.budget.spend(1 + edges.length / 4);
      for (const edge of edges) if (!except.has(edge)) closure.add(edge);
    };
    add(region);
    for (const { from } of closure) add(this.regions[from.id] as Region);
    return closure;
  }
}

function regionOf(edges: readonly Edge[]): Region {
  return { edges, extended: new Map(), beyond: new Map(), ways: new Map() };
}

/**
 * A check that can only end the run in an error guards nothing that comes after it, or every field would depend on every
 * check. So the edges into `doomed` steps, from which no normal end can be reached, are left out.
 */
function postDominators(steps: readonly Step[], budget: Budget): { parent: Int32Array; doomed: Uint8Array } {
  const live = steps.filter((step) => step.live);
  const ends = live.filter(({ out }) => !out.some((edge) => edge.live));
  const normal = normalAmong(ends);
  const surviving = markAncestors(normal, new Uint8Array(steps.length));
  const doomed = new Uint8Array(steps.length);
  if (normal.length > 0) for (const { id } of live) doomed[id] = surviving[id] ? 0 : 1;
  const ending = markAncestors(ends, new Uint8Array(steps.length));
  const exits = [...ends];
  // A loop without an end is given one.
  for (const step of live) {
    if (ending[step.id] || step.in.length < 2) continue;
    exits.push(step);
    budget.spend(live.length);
    markAncestors([step], ending);
  }
  const counts = ({ from, to, live }: Edge): boolean => live && doomed[from.id] === doomed[to.id];
  const reversed = steps.map((step) =>
    (step.in.every(counts) ? step.in : step.in.filter(counts)).map(({ from }) => from.id),
  );
  return { parent: dominators([...reversed, exits.map(({ id }) => id)], steps.length, budget), doomed };
}

/** The ends that are least deep in PERFORMs, unless they are abends or their paragraph is named for errors. */
function normalAmong(ends: readonly Step[]): Step[] {
  const orderly = ends.filter(({ instruction }) => instruction.effect.op !== 'abend');
  const quiet = orderly.filter(
    ({ instruction: { effect } }) => !('paragraph' in effect && ERROR_PARAGRAPH.test(effect.paragraph ?? '')),
  );
  const candidates = quiet.length > 0 ? quiet : orderly;
  const depth = candidates.reduce((least, step) => Math.min(least, step.depth), Infinity);
  return candidates.filter((step) => step.depth === depth);
}

/** Marks, by id, the steps and all that lead to them along live edges. */
function markAncestors(steps: readonly Step[], marks: Uint8Array): Uint8Array {
  for (let pending = [...steps], step; (step = pending.pop());) {
    if (marks[step.id]) continue;
    marks[step.id] = 1;
    for (const { from, live } of step.in) if (live) pending.push(from);
  }
  return marks;
}
