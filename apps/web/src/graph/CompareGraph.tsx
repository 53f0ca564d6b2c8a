import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { useLocation } from 'wouter';
import type { At, Direction, NodeRef } from '../generated/graphql.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { nodeParams, TODAY, useHref } from '../url/params.js';
import { Canvas } from './Canvas.js';
import { type Comparison, fetchComparison } from './fetch.js';
import { sceneOf } from './scene.js';
import { statusOf, TRUNCATED, Warning } from './Status.js';
import { foldKey, type Folds } from './unfold.js';
import { useLayout } from './useLayout.js';

const MOST_ROOTS = 20;

interface Props {
  /** A field stands for its dataset. A node may be unknown at either moment. */
  readonly of: readonly NodeRef[];
  readonly direction: Direction;
  readonly from: At;
  readonly to: At;
  readonly lookback?: number;
  /** What a part is added to or removed from. By default the lineage of these nodes. */
  readonly within?: 'lineage' | 'record';
}

/** Two moments overlaid, with what was added, removed and changed. It fills its parent, which needs a height. */
export function CompareGraph({ of, direction, from, to, lookback = 0, within }: Props): ReactNode {
  const wholes = of.map(
    ({ kind, namespace, name }) => ({ kind: kind === 'FIELD' ? 'DATASET' : kind, namespace, name }) as const,
  );
  const roots = [...new Map(wholes.map((root) => [JSON.stringify(root), root])).values()];
  const question = { of: roots.slice(0, MOST_ROOTS), direction, from, to, lookback };
  const query = useQuery({
    queryKey: ['comparison', question, within],
    queryFn: ({ signal }) => fetchComparison(question, signal, within),
  });
  return (
    <Loaded query={query}>
      {(graph) =>
        graph.roots.length === 0 ? (
          <Empty>There is no lineage to draw at either moment.</Empty>
        ) : (
          <div className="graph-compare">
            {roots.length > MOST_ROOTS && (
              <Warning>
                This is drawn from the first {MOST_ROOTS} of {roots.length} datasets and jobs.
              </Warning>
            )}
            {graph.truncated && <Warning>{TRUNCATED}</Warning>}
            {graph.diffs.some(({ truncated }) => truncated) && (
              <Warning>The upstream is too large to compare whole, so differences may be missing.</Warning>
            )}
            {graph.diffs.some(({ total, items }) => total > items.length) && (
              <Warning>There are too many differences to mark them all.</Warning>
            )}
            <Overlaid graph={graph} direction={direction} from={from} to={to} />
          </div>
        )
      }
    </Loaded>
  );
}

function Overlaid({
  graph,
  direction,
  from,
  to,
}: Omit<Props, 'of'> & { readonly graph: Comparison }): ReactNode {
  const [folds, setFolds] = useState<Folds>(new Map());
  const [, navigate] = useLocation();
  const href = useHref();
  const scene = useMemo(
    () => sceneOf(graph, { direction, depth: Infinity, folds, jobs: 'icons' }),
    [graph, direction, folds],
  );
  return (
    <Canvas
      laidOut={useLayout(scene)}
      status={statusOf(graph, scene)}
      onFold={({ node, side }, level) => setFolds(new Map(folds).set(foldKey(node, side), level))}
      onBox={({ node }) =>
        node &&
        navigate(
          href('/graph', { ...TODAY, ...(node.change === 'REMOVED' ? from : to), ...nodeParams(node) }),
        )
      }
    />
  );
}
