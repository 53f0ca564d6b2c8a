import { groupBy, mustGet, unique } from '#model';
import { dagre, type PlacedEdge } from './dagre.js';
import type { Arrow, Graph } from './graphs.js';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A piece of a graph that can be read on one page. */
export interface Part extends Size {
  /** The centre of each box. */
  readonly centres: ReadonlyMap<string, Point>;
  readonly routes: readonly {
    readonly arrow: Arrow;
    readonly points: readonly Point[];
    readonly middle: Point;
  }[];
}

const ARROWS_A_PART = 60;
const MAX_ARROWS = 1500;
const MAX_PARTS = 120;
/** Between columns: the least, and what is taken where there is room. */
const [TIGHT, AIRY] = [23, 48];

/** Cuts a graph into parts that fit the room, nearest to the report first. Null where it would take too many. */
export function partsOf({ boxes, arrows }: Graph, sizeOf: (id: string) => Size, room: Size): Part[] | null {
  const [root] = boxes;
  if (!root || arrows.length > MAX_ARROWS) return null;
  const entering = groupBy(arrows, ({ to }) => to);
  const left = new Set(arrows);
  const leftAt = (id: string): Arrow[] => (entering.get(id) ?? []).filter((arrow) => left.has(arrow));
  const fits = ({ width, height }: Part): boolean => width <= room.width && height <= room.height;
  const parts: Part[] = [];
  const heads = [root.id];
  for (let head = heads.shift(); head !== undefined; head = heads.shift()) {
    if (parts.length > 0 && leftAt(head).length === 0) continue;
    if (parts.length === MAX_PARTS) return null;
    const tight = largest(nearest(head, leftAt), (some) => laidOut(head, some, sizeOf, TIGHT), fits);
    const airy = laidOut(
      head,
      tight.routes.map(({ arrow }) => arrow),
      sizeOf,
      AIRY,
    );
    const part = fits({ ...airy, width: airy.width * 1.25 }) ? airy : tight;
    parts.push(part);
    for (const { arrow } of part.routes) left.delete(arrow);
    heads.unshift(...[...part.centres.keys()].filter((id) => leftAt(id).length > 0));
  }
  return parts;
}

function nearest(head: string, leftAt: (id: string) => Arrow[]): Arrow[] {
  const found: Arrow[] = [];
  const reached = new Set([head]);
  for (const id of reached) {
    for (const arrow of leftAt(id)) {
      if (found.push(arrow) === ARROWS_A_PART) return found;
      reached.add(arrow.from);
    }
  }
  return found;
}

/** The layout of the longest start of the list that fits, by bisection. It stops between boxes where it can. */
function largest(
  arrows: readonly Arrow[],
  lay: (some: readonly Arrow[]) => Part,
  fits: (part: Part) => boolean,
): Part {
  const whole = lay(arrows);
  if (fits(whole) && arrows.length < ARROWS_A_PART) return whole;
  let [low, high, best] = [1, arrows.length, lay(arrows.slice(0, 1))];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    const part = lay(arrows.slice(0, middle));
    if (fits(part)) [low, best] = [middle, part];
    else high = middle;
  }
  const boundary = arrows.findIndex(({ to }) => to === arrows[low]?.to);
  const tidy = boundary >= low / 2 && boundary < low ? lay(arrows.slice(0, boundary)) : best;
  return fits(tidy) ? tidy : best;
}

function laidOut(
  head: string,
  arrows: readonly Arrow[],
  sizeOf: (id: string) => Size,
  ranksep: number,
): Part {
  const ids = unique([head, ...arrows.flatMap(({ from, to }) => [to, from])]);
  // Dagre keeps names as the keys of objects, and a system may be called "__proto__".
  const keys = new Map(ids.map((id, index) => [id, `n${index}`]));
  const graph = new dagre.Graph({ multigraph: true });
  graph.setGraph({ rankdir: 'LR', nodesep: 7, edgesep: 7, ranksep, marginx: 0, marginy: 4 });
  for (const [id, key] of keys) graph.setNode(key, { ...sizeOf(id) });
  const between = arrows.filter(({ from, to }) => from !== to);
  const labels = between.map(({ from, to, label }, index) => {
    const placed: PlacedEdge = { width: label.length * 4.5 + 2, height: label ? 9 : 1, labelpos: 'c' };
    graph.setEdge(mustGet(keys, from), mustGet(keys, to), placed, `e${index}`);
    return placed;
  });
  dagre.layout(graph);
  const pointOf = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x, y });
  const centres = new Map([...keys].map(([id, key]) => [id, pointOf(graph.node(key))]));
  const columns = new Set([...centres.values()].map(({ x }) => x));
  const inner = new Map(between.map((arrow, index) => [arrow, (labels[index]?.points ?? []).slice(1, -1)]));
  /** Arrows share a box's side evenly, in the order in which they come. */
  const portOf = (arrow: Arrow, id: string): Point => {
    const nextTo = (one: Arrow): Point => pointOf(inner.get(one)?.at(one.from === id ? 0 : -1) ?? {});
    const [centre, { width, height }] = [mustGet(centres, id), sizeOf(id)];
    const sideOf = (one: Arrow): number => Math.sign(nextTo(one).x - centre.x);
    const sharing = between
      .filter((one) => (one.from === id || one.to === id) && sideOf(one) === sideOf(arrow))
      .sort((a, b) => nextTo(a).y - nextTo(b).y);
    return {
      x: centre.x + (sideOf(arrow) * width) / 2,
      y: centre.y + height * ((sharing.indexOf(arrow) + 1) / (sharing.length + 1) - 0.5),
    };
  };
  const routes = arrows.map((arrow) => {
    const placed = labels[between.indexOf(arrow)];
    if (!placed) return loopOf(arrow, mustGet(centres, arrow.to), sizeOf(arrow.to));
    const [start, end] = [portOf(arrow, arrow.from), portOf(arrow, arrow.to)];
    const half = (Math.sign(end.x - start.x) * sizeOf(head).width) / 2;
    // Level past each column of boxes, so that an arrow bends only where there are none.
    const passed = mustGet(inner, arrow)
      .filter(({ x }) => columns.has(x))
      .flatMap(({ x, y }) => [
        { x: x - half, y },
        { x: x + half, y },
      ]);
    const isLabelled = arrow.label !== '' && !columns.has(pointOf(placed).x);
    const points = [start, ...passed, ...(isLabelled ? [pointOf(placed)] : []), end].sort(
      (a, b) => (a.x - b.x) * half,
    );
    return { arrow, points, middle: pointOf(placed) };
  });
  const { width, height } = graph.graph();
  return { width, height, centres, routes };
}

/** Out of a box's right side and back in. */
function loopOf(arrow: Arrow, centre: Point, { width, height }: Size): Part['routes'][number] {
  const at = (right: number, down: number): Point => ({
    x: centre.x + width / 2 + right,
    y: centre.y - height / 2 + down,
  });
  return { arrow, points: [at(0, 2), at(0, 11)], middle: at(14, -2) };
}
