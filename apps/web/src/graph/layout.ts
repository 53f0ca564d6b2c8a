import dagre from '@dagrejs/dagre';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Rectangle extends Point {
  readonly width: number;
  readonly height: number;
}

export interface LayoutRequest {
  readonly boxes: readonly { readonly id: string; readonly width: number; readonly height: number }[];
  readonly lines: readonly {
    readonly id: string;
    readonly from: string;
    readonly to: string;
    readonly span?: number;
  }[];
  /** Between columns. */
  readonly gap: number;
}

export interface Route {
  /** SVG path data. */
  readonly path: string;
  /** Where its marks go. */
  readonly middle: Point;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** By their top left corners. */
  readonly boxes: ReadonlyMap<string, Rectangle>;
  readonly routes: ReadonlyMap<string, Route>;
}

const MARGIN = 28;

/** Left to right. */
export function layOut({ boxes, lines, gap }: LayoutRequest): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', ranksep: gap, nodesep: 22, edgesep: 14, marginx: MARGIN, marginy: MARGIN });
  // Dagre keeps ids as the keys of objects, so it gets none that a user chose.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? '';
  const joined = lines.filter(({ from, to }) => keys.has(from) && keys.has(to));
  for (const { id, width, height } of boxes) graph.setNode(keyOf(id), { width, height });
  for (const { from, to, span = 1 } of joined)
    if (from !== to) graph.setEdge(keyOf(from), keyOf(to), { minlen: span });
  dagre.layout(graph);

  const columns = new Map<number, number>();
  const placed = new Map<string, Rectangle>();
  for (const { id, width, height } of boxes) {
    const { x, y } = graph.node(keyOf(id)) as Point;
    columns.set(Math.round(x), Math.max(width, columns.get(Math.round(x)) ?? 0));
    placed.set(id, { x: x - width / 2, y: y - height / 2, width, height });
  }
  const routes = new Map<string, Route>();
  for (const { id, from, to } of joined) {
    const [source, target] = [placed.get(from), placed.get(to)];
    if (!source || !target) continue;
    if (from === to) routes.set(id, loopOn(source));
    else {
      const { points } = graph.edge(keyOf(from), keyOf(to)) as { points: Point[] };
      routes.set(id, routeOf(source, target, points.slice(1, -1), columns));
    }
  }
  const { width = 0, height = 0 } = graph.graph() as Partial<Rectangle>;
  return { width: Math.max(width, 1), height: Math.max(height, 1), boxes: placed, routes };
}

function loopOn({ x, y, width }: Rectangle): Route {
  const centre = x + width / 2;
  return { path: `M${centre + 16} ${y}c0 -21 -32 -21 -32 0`, middle: { x: centre, y: y - 15 } };
}

/** Level through each column and curved between them, so that no line crosses a box. */
function routeOf(
  source: Rectangle,
  target: Rectangle,
  points: readonly Point[],
  columns: ReadonlyMap<number, number>,
): Route {
  const sign = target.x > source.x ? 1 : -1;
  // A line that runs backwards keeps clear of those that run forwards.
  const centreOf = ({ x, y, width, height }: Rectangle): Point => ({
    x: x + width / 2,
    y: y + height / 2 + (sign < 0 ? 8 : 0),
  });
  const reach = ({ x }: Point): number => (sign * (columns.get(Math.round(x)) ?? 0)) / 2;
  const [start, end] = [centreOf(source), centreOf(target)];
  let path = `M${start.x + (sign * source.width) / 2} ${start.y}`;
  let [last, middle] = [start, start];
  for (const next of [...points.filter((point) => reach(point) !== 0), end]) {
    const [left, right] = [last.x + reach(last), next.x - reach(next) - (next === end ? sign * 7 : 0)];
    const half = (left + right) / 2;
    path += `H${left}C${half} ${last.y} ${half} ${next.y} ${right} ${next.y}`;
    if (last === start) middle = { x: half, y: (last.y + next.y) / 2 };
    last = next;
  }
  return { path: `${path}H${end.x - (sign * target.width) / 2}`, middle };
}
