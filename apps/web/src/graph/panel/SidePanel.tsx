import type { ReactNode } from 'react';
import type { At, DifferenceChange } from '../../generated/graphql.js';
import { Empty } from '../../ui/Loaded.js';
import { Badge, count, words } from '../../ui/marks.js';
import { NodeLink } from '../../ui/nodes.js';
import { Differences } from '../../ui/records.js';
import { useAt, useQueryString } from '../../url/params.js';
import type { Diff } from '../fetch.js';
import { edgeId, type GraphNode } from '../graph.js';
import { GAPS, type Line } from '../scene.js';
import { Warning } from '../Status.js';
import type { Answer } from '../useGraph.js';
import type { View } from '../view.js';
import { EdgePanel } from './EdgePanel.js';
import { NodePanel } from './NodePanel.js';
import { Edges, Panel, Some } from './Panel.js';

interface Props {
  readonly graph: Answer;
  readonly view: View;
  readonly node: GraphNode | undefined;
  readonly line: Line | undefined;
  /** The dataset of the traced field. */
  readonly traced: GraphNode | undefined;
}

/** What is selected, or else the differences of a comparison. */
export function SidePanel({ graph, view, node, line, traced }: Props): ReactNode {
  const [search] = useQueryString();
  const shown = useAt();
  const momentOf = (change: DifferenceChange | undefined): At =>
    change === 'REMOVED' ? (view.from ?? shown) : shown;
  const wanted = search.get('edge');
  const edge = wanted ? graph.edges.find((one) => edgeId(one) === wanted) : undefined;
  const [from, to, via] = [edge?.from, edge?.to, edge?.via].map((id) => graph.nodes.get(id ?? ''));
  if (edge && from && to)
    return (
      <EdgePanel
        key={wanted}
        {...{ edge, from, to, via }}
        at={momentOf(edge.change)}
        lookback={view.lookback}
      />
    );
  if (line) {
    return (
      <Panel
        key={line.id}
        title={count(line.edges.length, 'edge')}
        lead="Pick one for its mappings and evidence"
      >
        <Edges graph={graph} edges={line.edges.map((one) => one.original ?? one)} />
      </Panel>
    );
  }
  if (node?.members) return <SystemPanel key={node.id} name={node.name} members={node.members} />;
  if (node) {
    const field = node.id === traced?.id ? search.get('field') : null;
    return (
      <NodePanel
        key={node.id}
        graph={graph}
        node={node}
        at={momentOf(node.change)}
        field={field}
        lookback={view.lookback}
      />
    );
  }
  return graph.diff && search.get('select') !== 'none' && <DiffPanel diff={graph.diff} view={view} />;
}

function SystemPanel({
  name,
  members,
}: {
  readonly name: string;
  readonly members: readonly GraphNode[];
}): ReactNode {
  return (
    <Panel title={name} lead={`A system with ${count(members.length, 'dataset')} in this graph`}>
      <Some items={members.toSorted((a, b) => a.name.localeCompare(b.name))} none="">
        {(member) => (
          <>
            <NodeLink node={member} /> {member.gap && <Badge tone="warn">{GAPS[member.gap]}</Badge>}{' '}
            {member.change && <Badge tone="info">{words(member.change)}</Badge>}
          </>
        )}
      </Some>
    </Panel>
  );
}

function DiffPanel({
  diff: { items, total, truncated },
  view,
}: {
  readonly diff: Diff;
  readonly view: View;
}): ReactNode {
  const lead = `Of this node and its upstream${view.direction === 'UPSTREAM' ? '' : '. Downstream, only nodes and edges are compared, in the graph'}`;
  return (
    <Panel title={truncated && total === 0 ? 'Cannot tell' : count(total, 'difference')} lead={lead}>
      {truncated && (
        <Warning>The upstream is too large to compare whole, so differences may be missing.</Warning>
      )}
      {total > items.length && (
        <Warning>Only the first {count(items.length, 'difference')} are listed and marked.</Warning>
      )}
      {total === 0 && !truncated && <Empty>It is the same at both moments.</Empty>}
      {total > 0 && <Differences differences={items} />}
    </Panel>
  );
}
