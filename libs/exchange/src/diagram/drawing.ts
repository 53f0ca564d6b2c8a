import {
  byName,
  type Edge,
  type GraphNode,
  type Lineage,
  systemOf,
  titleOf,
  typeOf,
  type View,
} from '#lineage';
import { mustGet } from '#model';
import { formatInstant } from '#time';
import type { Gathered } from './gather.js';

// What every format says, in its order. Texts are as users gave them, and each format escapes them.

type GapReason = Lineage['gaps'][number]['reason'];

export interface DrawnNode extends Pick<GraphNode, 'id' | 'kind' | 'namespace' | 'name' | 'field'> {
  /** Short, and safe as an identifier anywhere. */
  readonly key: string;
  readonly type: string | null;
  readonly system: string;
  readonly gap: GapReason | null;
  readonly isCutOff: boolean;
  readonly isRoot: boolean;
  /** The lines of its label. */
  readonly lines: readonly string[];
}

export interface DrawnEdge {
  readonly from: DrawnNode;
  readonly to: DrawnNode;
  readonly via: GraphNode | null;
  readonly edge: Edge;
  /** Its job, then how it is known and whatever makes it less than a fact. */
  readonly lines: readonly string[];
}

export interface Drawing {
  readonly view: View;
  readonly title: string;
  /** The moment, in words. */
  readonly caption: string;
  readonly nodes: readonly DrawnNode[];
  readonly edges: readonly DrawnEdge[];
}

const GAPS: Record<GapReason, string> = {
  NO_WRITER: 'gap: no known source',
  BLIND_SPOT: 'gap: blind spot',
  WRITER_ENDED: 'gap: source ended',
  UNKNOWN_INPUTS: 'gap: inputs unknown',
};

export async function drawingOf(view: View, gathered: Gathered): Promise<Drawing> {
  const { title, kept, root } = gathered;
  const all = new Map(gathered.nodes.map((node) => [node.id, node]));
  const gaps = new Map(gathered.gaps.map(({ node, reason }) => [node, reason]));
  const frontier = new Set(gathered.frontier);
  const ends = new Set(gathered.edges.flatMap(({ from, to }) => [from, to]));
  // A job is the label of its edges: one box for it would join each of its inputs to each of its outputs.
  const labels = new Set(gathered.edges.map(({ via }) => via));
  const boxed = gathered.nodes.filter(({ id }) => ends.has(id) || (kept.has(id) && !labels.has(id)));

  const nodes = await Promise.all(
    boxed.sort(byName).map(async (node, index): Promise<DrawnNode> => {
      const { id, kind, namespace, name, field } = node;
      const [type, system] = await Promise.all([typeOf(node), systemOf(node)]);
      const [gap, isCutOff] = [gaps.get(id) ?? null, frontier.has(id)];
      const lines = [
        titleOf(node),
        namespace,
        ...(gap ? [GAPS[gap]] : []),
        ...(isCutOff ? ['cut off here'] : []),
      ];
      const isRoot = id === root;
      return {
        id,
        key: `n${index + 1}`,
        kind,
        namespace,
        name,
        field,
        type,
        system,
        gap,
        isCutOff,
        isRoot,
        lines,
      };
    }),
  );
  const drawn = new Map(nodes.map((node) => [node.id, node]));
  const rank = new Map([...all.values()].sort(byName).map(({ id }, index) => [id, index]));
  const order = (part: 'from' | 'to' | 'via', a: Edge, b: Edge): number =>
    (rank.get(a[part] ?? a.to) ?? 0) - (rank.get(b[part] ?? b.to) ?? 0);
  const edges = gathered.edges
    .toSorted((a, b) => order('from', a, b) || order('to', a, b) || order('via', a, b))
    .map((edge): DrawnEdge => {
      const via = edge.via === null ? null : mustGet(all, edge.via);
      const lines = [...(via ? [via.name] : []), marksOf(edge).join(', ')];
      return { from: mustGet(drawn, edge.from), to: mustGet(drawn, edge.to), via, edge, lines };
    });
  return { view, title, caption: captionOf(view), nodes, edges };
}

export function isDirect({ field }: Edge): boolean | null {
  return field?.how.some(({ direct }) => direct) ?? null;
}

function marksOf(edge: Edge): string[] {
  const { origins, provisional, coarse, ended, field } = edge;
  const marks = { provisional, coarse, ended, inferred: field?.inferred, indirect: isDirect(edge) === false };
  return [
    ...origins.map((origin) => origin.toLowerCase()),
    ...Object.entries(marks).flatMap(([mark, holds]) => (holds ? [mark] : [])),
  ];
}

function captionOf({ asOf, snapshot, moment: { proposal } }: View): string {
  const proposed = proposal == null ? '' : `, as if proposal ${proposal.id} were merged`;
  return `as of ${formatInstant(asOf)}, as known at commit ${snapshot.commit}${proposed}`;
}

/** With what XML forbids, and the other formats cannot show, as a visible sign. Tabs and line ends stay. */
export function printable(text: string): string {
  return text.replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, (odd) =>
    odd < ' ' ? String.fromCharCode(0x2400 + odd.charCodeAt(0)) : '\ufffd',
  );
}

/** A label's lines, with those that a name holds. */
export function linesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => printable(line).split(/\r\n|[\r\n]/));
}
