import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../ui/marks.js';
import type { Graph } from './graph.js';
import type { Scene } from './scene.js';

/** How much of the graph is in view, so that a part never passes for the whole. */
export function statusOf({ nodes, edges, truncated }: Graph, { boxes, lines }: Scene): string {
  const datasets = [...nodes.values()].filter(({ kind }) => kind !== 'JOB');
  const inView = new Set(boxes.flatMap(({ node }) => node?.members ?? node ?? []).map(({ id }) => id));
  const shown = datasets.filter(({ id }) => inView.has(id)).length;
  const total = `${truncated ? 'at least ' : ''}${count(datasets.length, 'dataset')}`;
  const gaps = [...nodes.values()].filter(({ gap, change }) => gap && change !== 'REMOVED').length;
  const unseen =
    [...nodes.values()].filter(({ id, change }) => change && !inView.has(id)).length +
    edges.filter(({ from, to, change }) => change && !(inView.has(from) && inView.has(to))).length;
  return [
    shown < datasets.length ? `${shown.toLocaleString('en-US')} of ${total} shown` : total,
    lines.length === 0 && edges.length === 0 && 'no lineage at this moment',
    gaps > 0 && count(gaps, 'gap'),
    unseen > 0 && `${count(unseen, 'change')} folded away`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export const TRUNCATED =
  'This graph is not whole: it has more edges than one answer holds. Open a node marked “Cut off here” to go on.';

export function Warning({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <div className="notice warn" role="status">
      <TriangleAlert aria-hidden />
      <p>{children}</p>
    </div>
  );
}
