import type { Direction } from '../generated/graphql.js';
import { type Graph, grouped, type Side } from './graph.js';

/** Neighbours shown before the rest become one card, and how many each "show more" adds. */
const FAN = 6;
export const MORE = 12;
/** Nodes on each side that open by themselves. Twice as many where they lead to something of note. */
const BUDGET = 30;
/** Unless a depth is asked for, a step opens by itself only if it adds no more nodes than a window is high. */
const COLUMN = 8;

/** By `foldKey`: how many times a side of a node was opened further, or 0 for one that was collapsed. */
export type Folds = ReadonlyMap<string, number>;

export const foldKey = (id: string, side: Side): string => `${side === 'UPSTREAM' ? 'u' : 'd'}${id}`;

export interface Fold {
  readonly node: string;
  readonly side: Side;
  /** 0 while collapsed. */
  readonly level: number;
  readonly hidden: readonly string[];
}

export interface Unfolding {
  readonly direction: Direction;
  readonly depth: number;
  readonly folds: Folds;
  /** Nodes to bring into view before others. */
  readonly notable: ReadonlySet<string>;
}

type Neighbours = (id: string) => readonly string[];

/** Which nodes are in view, growing from the roots, and what lies folded behind each. */
export function unfold(graph: Graph, unfolding: Unfolding): { shown: Set<string>; folds: Fold[] } {
  const { direction, depth, folds, notable } = unfolding;
  const sides: Side[] = direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [direction];
  const walks = sides.map((side) => {
    const all = neighboursOn(graph, side);
    const leading = leadingTo(notable, graph.roots, all);
    const next: Neighbours = (id) =>
      all(id).toSorted((a, b) => Number(leading.has(b)) - Number(leading.has(a)));
    // What opens by itself is settled first, so that a fold in one place moves nothing elsewhere.
    const byItself = new Set<string>();
    const reach = depth === Infinity ? narrowSteps(graph.roots, next) : depth;
    grow(graph.roots, (id, steps, size) => {
      const isLeading = all(id).some((other) => leading.has(other));
      if (steps >= (isLeading ? depth : reach) || (steps > 0 && size >= (isLeading ? 2 * BUDGET : BUDGET)))
        return [];
      byItself.add(id);
      return firstOf(next(id), 1);
    });
    const levelOf = (id: string): number => folds.get(foldKey(id, side)) ?? Number(byItself.has(id));
    return { side, all, levelOf, reached: grow(graph.roots, (id) => firstOf(next(id), levelOf(id))) };
  });
  const shown = new Set(walks.flatMap(({ reached }) => [...reached.keys()]));
  return {
    shown,
    folds: walks.flatMap(({ side, all, levelOf, reached }) =>
      [...reached.keys()]
        .filter((node) => all(node).length > 0)
        .map((node) => ({
          node,
          side,
          level: levelOf(node),
          hidden: all(node).filter((id) => !shown.has(id)),
        })),
    ),
  };
}

function firstOf(ids: readonly string[], level: number): readonly string[] {
  const size = FAN + (level - 1) * MORE;
  // A card for one node would take the room of that node.
  return level === 0 ? [] : ids.length <= size + 1 ? ids : ids.slice(0, size);
}

/** How many steps come before the first that is too wide. The first is always taken. */
function narrowSteps(roots: readonly string[], next: Neighbours): number {
  const reached = grow(roots, (id, _steps, size) => (size > 2 * BUDGET ? [] : firstOf(next(id), 1)));
  const columns = [...grouped(reached.values(), ({ steps }) => String(steps)).values()];
  const wide = columns.findIndex(({ length }, steps) => steps > 1 && length > COLUMN);
  return wide < 0 ? Infinity : wide - 1;
}

const collator = new Intl.Collator('en', { numeric: true });

function neighboursOn({ nodes, edges, roots }: Graph, side: Side): Neighbours {
  const [near, far] = side === 'UPSTREAM' ? (['to', 'from'] as const) : (['from', 'to'] as const);
  const byEnd = grouped(edges, (edge) => edge[near]);
  const byJob = grouped(edges, ({ via }) => via ?? '');
  const known = new Map<string, readonly string[]>();
  const nameOf = (id: string): string => nodes.get(id)?.name ?? '';
  return (id) => {
    if (!known.has(id)) {
      const own = [...(byEnd.get(id) ?? []), ...((roots.includes(id) ? byJob.get(id) : null) ?? [])];
      const ids = [...new Set(own.map((edge) => edge[far]))].filter((other) => other !== id);
      known.set(
        id,
        ids.sort((a, b) => collator.compare(nameOf(a), nameOf(b))),
      );
    }
    return known.get(id) ?? [];
  };
}

/** A breadth-first walk. It gives each node with the one that led to it. */
function grow(
  roots: readonly string[],
  next: (id: string, steps: number, size: number) => readonly string[],
): Map<string, { parent: string | null; steps: number }> {
  const reached = new Map(roots.map((id) => [id, { parent: null as string | null, steps: 0 }]));
  for (const [id, { steps }] of reached) {
    for (const other of next(id, steps, reached.size))
      if (!reached.has(other)) reached.set(other, { parent: id, steps: steps + 1 });
  }
  return reached;
}

function leadingTo(notable: ReadonlySet<string>, roots: readonly string[], next: Neighbours): Set<string> {
  const leading = new Set<string>();
  if (notable.size === 0) return leading;
  const reached = grow(roots, next);
  for (const start of notable) {
    let id: string | null | undefined = reached.has(start) ? start : null;
    for (; id && !leading.has(id); id = reached.get(id)?.parent) leading.add(id);
  }
  return leading;
}
