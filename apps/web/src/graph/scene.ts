import type { GapReason, Origin } from '../generated/graphql.js';
import { count } from '../ui/marks.js';
import { changeOfAll, edgeId, type Graph, type GraphEdge, type GraphNode, grouped } from './graph.js';
import { clipped, wrapped } from './text.js';
import { type Fold, foldKey, MORE, unfold, type Unfolding } from './unfold.js';

export type JobStyle = 'icons' | 'named' | 'hidden';
export type Trouble = 'LATE' | 'FAILING' | 'OVERDUE' | 'STALE';

export const CARD_WIDTH = 124;
export const TITLE = { size: 13, weight: 600 };
export const SMALL = { size: 11.5, weight: 450 };
export const ROW = 16;
const FIELDS_ON_A_CARD = 4;

export const GAPS: Record<GapReason, string> = {
  NO_WRITER: 'No known source',
  BLIND_SPOT: 'Blind spot',
  WRITER_ENDED: 'Source ended',
  UNKNOWN_INPUTS: 'Inputs unknown',
};

export interface Box {
  readonly id: string;
  readonly shape: 'card' | 'job' | 'more';
  readonly width: number;
  readonly height: number;
  readonly title: readonly string[];
  /** Over the title, beside the icon; for a summary, what pressing it does. */
  readonly caption: readonly string[];
  /** Rows under the title: traced fields, names that joined it, and warnings. */
  readonly notes: readonly { readonly text: string; readonly isWarning?: true }[];
  readonly node: GraphNode | null;
  readonly folds: readonly Fold[];
  /** Of a job's edges, which may be too short to show their dashes. */
  readonly origins?: readonly Origin[];
  readonly trouble?: Trouble | undefined;
  readonly isRoot?: boolean;
  readonly isDim?: boolean;
}

export interface Line {
  readonly id: string;
  readonly from: string;
  readonly to: string;
  /** Columns to cross at least. */
  readonly span: number;
  /** None for the line of a summary card. */
  readonly edges: readonly GraphEdge[];
  readonly isDim?: boolean;
  readonly isLit?: boolean;
  readonly isCoarse?: boolean;
  /** The least room between the columns that it leaves and enters. */
  readonly room?: number;
}

export interface Scene {
  readonly boxes: readonly Box[];
  readonly lines: readonly Line[];
}

/** A field's trace, by the ids of the graph of datasets. */
export interface Light {
  readonly fields: ReadonlyMap<string, readonly string[]>;
  /** By `edgeId`, whether the edge is coarse. */
  readonly edges: ReadonlyMap<string, boolean>;
  /** Where a traced field has no known source. */
  readonly stops: ReadonlySet<string>;
}

export interface Staging extends Omit<Unfolding, 'notable'> {
  readonly jobs: JobStyle;
  readonly light?: Light | null;
}

function captionOf(text: string): string[] {
  const [first = ''] = wrapped(text, CARD_WIDTH - 32, SMALL);
  return first === text ? [first] : [first, clipped(text.slice(first.length), CARD_WIDTH - 14, SMALL)];
}

/** The look of a dataset, or of a job that stands by itself. `CardShape` draws it. */
export function cardOf(node: GraphNode, light?: Light | null): Box {
  const fields = light?.fields.get(node.id) ?? [];
  const rest = fields.length - FIELDS_ON_A_CARD;
  const gaps = node.members?.filter(({ gap }) => gap).length ?? 0;
  const warnings = [
    node.gap ? GAPS[node.gap] : light?.stops.has(node.id) && 'Trace ends here',
    gaps > 0 && count(gaps, 'gap'),
    node.isFrontier && 'Cut off here',
  ].filter((text) => typeof text === 'string');
  const notes = [
    ...(rest > 1 ? [...fields.slice(0, FIELDS_ON_A_CARD), `and ${rest} more`] : fields).map((text) => ({
      text: clipped(text, CARD_WIDTH - 18, SMALL),
    })),
    ...(node.joined ?? [])
      .slice(0, FIELDS_ON_A_CARD)
      .map((name) => ({ text: clipped(`= ${name}`, CARD_WIDTH - 18, SMALL) })),
    ...warnings.map((text) => ({ text, isWarning: true as const })),
  ];
  const title = wrapped(node.name, CARD_WIDTH - 15, TITLE, 4);
  const caption = captionOf(node.members ? count(node.members.length, 'dataset') : node.system);
  return {
    id: node.id,
    shape: 'card',
    width: CARD_WIDTH,
    height: 20 + caption.length * 14 + title.length * ROW + notes.length * (ROW + 3),
    title,
    caption,
    notes,
    node,
    folds: [],
  };
}

function jobOf(id: string, node: GraphNode, isNamed: boolean): Box {
  const title = isNamed ? wrapped(node.name, 90, SMALL) : [];
  const size = isNamed ? { width: CARD_WIDTH, height: 14 + title.length * 14 } : { width: 22, height: 22 };
  return { id, shape: 'job', ...size, title, caption: [], notes: [], node, folds: [] };
}

function summaryOf(fold: Fold, { nodes }: Graph, notable: ReadonlySet<string>): Box {
  const hidden = fold.hidden.flatMap((id) => nodes.get(id) ?? []);
  const gaps = hidden.filter(({ gap }) => gap).length;
  const marked = hidden.filter(({ id }) => notable.has(id)).length;
  const notes = [
    { text: `in ${count(new Set(hidden.map(({ system }) => system)).size, 'system')}` },
    ...(marked > 0 ? [{ text: `${marked.toLocaleString('en-US')} marked` }] : []),
    ...(gaps > 0 ? [{ text: count(gaps, 'gap'), isWarning: true as const }] : []),
  ];
  return {
    id: foldKey(fold.node, fold.side),
    shape: 'more',
    width: CARD_WIDTH,
    height: 50 + notes.length * (ROW + 3),
    title: [`${hidden.length.toLocaleString('en-US')} more`],
    caption: [hidden.length <= MORE + 1 ? 'Show them' : `Show ${MORE} more`],
    notes,
    node: null,
    folds: [fold],
  };
}

function notableIn({ nodes, edges }: Graph, light: Light | null | undefined): Set<string> {
  return new Set([
    ...(light?.fields.keys() ?? []),
    ...[...nodes.values()].filter(({ change }) => change).map(({ id }) => id),
    ...edges
      .filter(({ change, via }) => change ?? nodes.get(via ?? '')?.change)
      .flatMap(({ from, to }) => [from, to]),
  ]);
}

/** What to draw of a graph. Every edge between two nodes in view is drawn. */
export function sceneOf(graph: Graph, { jobs, light, ...unfolding }: Staging): Scene {
  const notable = notableIn(graph, light);
  const { shown, folds } = unfold(graph, { ...unfolding, notable });
  const edges = graph.edges.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const boxes = new Map<string, Box>();
  const foldsOf = grouped(folds, ({ node }) => node);
  for (const node of [...shown].flatMap((id) => graph.nodes.get(id) ?? [])) {
    boxes.set(node.id, {
      ...cardOf(node, light),
      folds: foldsOf.get(node.id) ?? [],
      isRoot: graph.roots.includes(node.id),
      isDim: light != null && !light.fields.has(node.id),
    });
  }

  const span = jobs === 'hidden' ? 1 : 2;
  const isLit = (edge: GraphEdge): boolean => light?.edges.has(edgeId(edge)) ?? false;
  const legs: (Pick<Line, 'from' | 'to' | 'span'> & { edge: GraphEdge })[] = [];
  for (const [via, own] of grouped(edges, (edge) => edge.via ?? '')) {
    const job = graph.nodes.get(via);
    if (!job || (jobs === 'hidden' && !shown.has(via))) {
      for (const edge of own) legs.push({ from: edge.from, to: edge.to, span, edge });
      continue;
    }
    for (const [index, flow] of flowsIn(own).entries()) {
      const id = index === 0 && shown.has(via) ? via : `${via}_${index}`;
      if (!boxes.has(id))
        boxes.set(id, {
          ...jobOf(id, job, jobs === 'named'),
          origins: lookOf({ edges: flow }).origins,
          isDim: light != null && !flow.some(isLit),
        });
      for (const edge of flow)
        legs.push({ from: edge.from, to: id, span: 1, edge }, { from: id, to: edge.to, span: 1, edge });
    }
  }
  const lines: Line[] = [...grouped(legs, ({ from, to }) => `${from}>${to}`)].flatMap(
    ([id, [leg, ...more]]) => {
      if (!leg) return [];
      const all = [leg, ...more].map(({ edge }) => edge);
      const lit = all.filter(isLit);
      const isCoarse = lit.some((edge) => light?.edges.get(edgeId(edge)));
      const { from, to } = leg;
      return {
        id,
        from,
        to,
        span: leg.span,
        edges: all,
        isLit: lit.length > 0,
        isDim: light != null && lit.length === 0,
        isCoarse,
      };
    },
  );

  for (const fold of folds.filter(({ level, hidden }) => level > 0 && hidden.length > 0)) {
    const box = summaryOf(fold, graph, notable);
    const [from, to] = fold.side === 'UPSTREAM' ? [box.id, fold.node] : [fold.node, box.id];
    boxes.set(box.id, box);
    lines.push({
      id: box.id,
      from,
      to,
      span: graph.nodes.get(fold.node)?.kind === 'JOB' ? 1 : span,
      edges: [],
    });
  }
  const hasHandle = (id: string): boolean => boxes.get(id)?.folds.some(({ level }) => level === 0) ?? false;
  const roomOf = (line: Line): number => {
    const { change, ended, provisional } = lookOf(line);
    if (jobs === 'hidden' || hasHandle(line.from) || hasHandle(line.to)) return 40;
    return change || ended || provisional || line.isCoarse ? 28 : 0;
  };
  return { boxes: [...boxes.values()], lines: lines.map((line) => ({ ...line, room: roomOf(line) })) };
}

/** A job is drawn once for each set of inputs, since one box would join every input to every output. */
function flowsIn(edges: readonly GraphEdge[]): GraphEdge[][] {
  const byTarget = grouped(edges, ({ to }) => to).values();
  const inputsOf = (own: GraphEdge[]): string => String(own.map(({ from }) => from).sort());
  return [...grouped(byTarget, inputsOf).values()].map((flow) => flow.flat());
}

/** How a line is drawn, from all the edges that it stands for. */
export function lookOf({
  edges,
}: Pick<Line, 'edges'>): Pick<GraphEdge, 'origins' | 'provisional' | 'ended' | 'change'> {
  const all = (has: (edge: GraphEdge) => boolean): boolean => edges.length > 0 && edges.every(has);
  const live = edges.filter(({ change, ended }) => change !== 'REMOVED' && !ended);
  return {
    origins: [...new Set((live.length > 0 ? live : edges).flatMap(({ origins }) => origins))],
    provisional: all(({ provisional }) => provisional),
    ended: all(({ ended }) => ended),
    change: changeOfAll(edges),
  };
}
