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
    readonly room?: number;
  }[];
  /** Between columns, at least. Steep lines get more. */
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

interface Column {
  /** Of its centre. */
  x: number;
  readonly width: number;
  /** To its left. */
  gap: number;
}

/** Where a line crosses a column. */
interface Stop {
  readonly column: Column;
  readonly y: number;
}

const MARGIN = 26;
const ARROW = 6;
const WIDEST_GAP = 72;

/** Left to right. */
export function layOut({ boxes, lines, gap }: LayoutRequest): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', ranksep: 40, nodesep: 22, edgesep: 14, marginx: MARGIN, marginy: MARGIN });
  // Dagre keeps ids as the keys of objects, so it gets none that a user chose.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? '';
  const joined = lines.filter(({ from, to }) => keys.has(from) && keys.has(to));
  for (const { id, width, height } of boxes) graph.setNode(keyOf(id), { width, height });
  for (const { from, to, span = 1 } of joined)
    if (from !== to) graph.setEdge(keyOf(from), keyOf(to), { minlen: span });
  dagre.layout(graph);

  const centreOf = (id: string): Point => graph.node(keyOf(id)) as Point;
  const byX = new Map<number, Column>();
  for (const { id, width } of boxes) {
    const x = Math.round(centreOf(id).x);
    byX.set(x, { x, width: Math.max(width, byX.get(x)?.width ?? 0), gap });
  }
  const stopsAt = ({ x, y }: Point): Stop[] => {
    const column = byX.get(Math.round(x));
    return column ? [{ column, y }] : [];
  };
  const ways = joined.map((line) => {
    const { from, to } = line;
    const bends =
      from === to ? [] : (graph.edge(keyOf(from), keyOf(to)) as { points: Point[] }).points.slice(1, -1);
    return { ...line, stops: [centreOf(from), ...bends, centreOf(to)].flatMap(stopsAt) };
  });

  // Dagre's gaps are all alike. Level lines need less, which lets a long chain fit at a size that can be read.
  for (const { stops, room = 0 } of ways) {
    for (const [index, next] of stops.entries()) {
      const last = stops[index - 1];
      if (!last || last.column === next.column) continue;
      const right = last.column.x > next.column.x ? last.column : next.column;
      right.gap = Math.max(
        right.gap,
        room,
        Math.min(WIDEST_GAP, gap + 1.8 * Math.sqrt(Math.abs(next.y - last.y))),
      );
    }
  }
  let width = MARGIN;
  for (const [index, column] of [...byX.values()].sort((a, b) => a.x - b.x).entries()) {
    width += (index > 0 ? column.gap : 0) + column.width;
    column.x = width - column.width / 2;
  }

  const placed = new Map<string, Rectangle>();
  for (const box of boxes) {
    for (const { column, y } of stopsAt(centreOf(box.id)))
      placed.set(box.id, {
        x: column.x - box.width / 2,
        y: y - box.height / 2,
        width: box.width,
        height: box.height,
      });
  }
  const routes = new Map<string, Route>();
  for (const { id, from, to, stops } of ways) {
    const [source, target] = [placed.get(from), placed.get(to)];
    if (source && target) routes.set(id, from === to ? loopOn(source) : routeOf(source, target, stops));
  }
  const { height = 0 } = graph.graph() as Partial<Rectangle>;
  return { width: width + MARGIN, height: Math.max(height, 1), boxes: placed, routes };
}

function loopOn({ x, y, width }: Rectangle): Route {
  const centre = x + width / 2;
  return { path: `M${centre + 16} ${y}c0 -21 -32 -21 -32 0`, middle: { x: centre, y: y - 15 } };
}

/** Level through each column and curved between them, so that no line crosses a box. */
function routeOf(source: Rectangle, target: Rectangle, stops: readonly Stop[]): Route {
  const sign = target.x > source.x ? 1 : -1;
  // A line that runs backwards keeps clear of those that run forwards.
  const drop = sign < 0 ? Math.min(15, source.height / 3, target.height / 3) : 0;
  let middle = { x: source.x + (sign > 0 ? source.width : 0), y: source.y + source.height / 2 + drop };
  let path = `M${middle.x} ${middle.y}`;
  for (const [index, next] of stops.entries()) {
    const last = stops[index - 1];
    if (!last) continue;
    const left = last.column.x + (sign * last.column.width) / 2;
    const right = next.column.x - sign * (next.column.width / 2 + ARROW);
    const [half, from, to] = [(left + right) / 2, last.y + drop, next.y + drop];
    path += `H${left}C${half} ${from} ${half} ${to} ${right} ${to}`;
    if (index === 1) middle = { x: half, y: (from + to) / 2 };
  }
  return { path: `${path}H${target.x + (sign > 0 ? 0 : target.width)}`, middle };
}
