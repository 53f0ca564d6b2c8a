import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../../api/hooks.js';
import type { At, GraphDetailsQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { NodeStanding } from '../../health/NodeStanding.js';
import { useRole } from '../../session/session.js';
import { useDates } from '../../time/dates.js';
import { Loaded } from '../../ui/Loaded.js';
import { Badge, count, words } from '../../ui/marks.js';
import { Facts } from '../../ui/Table.js';
import { merged, nodeParams, useHref, useQueryString } from '../../url/params.js';
import { type Graph, type GraphNode, refOf } from '../graph.js';
import { MEANINGS } from '../Legend.js';
import { GAPS } from '../scene.js';
import { Warning } from '../Status.js';
import { NO_TRACE, selecting } from '../view.js';
import { Calculations } from './Calculations.js';
import { Governance } from './Governance.js';
import { History } from './History.js';
import { Edges, Panel, Section, Some } from './Panel.js';
import { BlindSpots } from './BlindSpots.js';
import { Suggestions } from './Suggestions.js';

const DETAILS = graphql(`
  query GraphDetails($of: NodeRef!, $at: At) {
    node(of: $of, at: $at) {
      description
      critical
      isOrigin
      retiredAt
      droppedAt
      aliases {
        namespace
        name
      }
      fields {
        name
        type
        description
      }
    }
  }
`);

const TABS = ['about', 'governance', 'edges', 'history'] as const;

interface Props {
  readonly graph: Graph;
  readonly node: GraphNode;
  readonly at: At;
  /** The traced field, if it is one of this node's. */
  readonly field: string | null;
  readonly lookback: number;
}

export function NodePanel({ graph, node, at, field, lookback }: Props): ReactNode {
  const [search, change] = useQueryString();
  const href = useHref();
  const mayModel = useRole('MODELER');
  const tab = TABS.find((one) => one === search.get('tab')) ?? 'about';
  const of = refOf(node);
  const centred = merged(search, { ...nodeParams({ ...of, field }), fieldOf: null, folds: null });
  return (
    <Panel title={node.name} lead={`${node.type ?? node.kind.toLowerCase()} in ${node.system}`}>
      <div className="row tight">
        {!graph.roots.includes(node.id) && (
          <Link className="button small" href={`/graph?${centred.toString()}`}>
            Centre on it
          </Link>
        )}
        {node.type === 'report' && (
          <Link className="button small" href={href('/report', nodeParams(of))}>
            Report page
          </Link>
        )}
        <Link className="button small" href={href('/impact', nodeParams({ ...of, field }))}>
          Impact
        </Link>
        {node.kind === 'JOB' && (
          <Link className="button small" href={href('/runs', nodeParams(of))}>
            Runs
          </Link>
        )}
        {mayModel && (
          <Link
            className="button small"
            href={`/model?${merged(new URLSearchParams(), nodeParams(of)).toString()}`}
          >
            Model
          </Link>
        )}
      </div>
      {node.change === 'REMOVED' && (
        <Warning>It has left this graph. This is how it was at the first moment.</Warning>
      )}
      <div className="graph-tabs" role="group" aria-label="Details">
        {TABS.map((one) => (
          <button
            key={one}
            type="button"
            aria-pressed={one === tab}
            onClick={() => change({ tab: one }, { replace: true })}
          >
            {words(one.toUpperCase())}
          </button>
        ))}
      </div>
      {tab === 'about' && <About graph={graph} node={node} at={at} field={field} lookback={lookback} />}
      {tab === 'governance' && field !== null && (
        <p>
          Of the traced field <strong>{field}</strong>
        </p>
      )}
      {tab === 'governance' && <Governance of={{ ...of, field }} at={at} />}
      {tab === 'edges' && (
        <Edges
          graph={graph}
          known={node.id}
          edges={graph.edges.filter(({ from, to, via }) => [from, to, via].includes(node.id))}
        />
      )}
      {tab === 'history' && <History of={of} at={at} />}
    </Panel>
  );
}

function About({ graph, node, at, field, lookback }: Props): ReactNode {
  const dates = useDates();
  return (
    <Loaded query={useGraphql(DETAILS, { of: refOf(node), at })}>
      {({ node: details }) =>
        details && (
          <>
            {node.gap && (
              <Warning>
                <strong>{GAPS[node.gap]}.</strong>{' '}
                {node.gap === 'BLIND_SPOT'
                  ? 'Something may change the data here, and the lineage does not show it'
                  : MEANINGS.gap}
                .
              </Warning>
            )}
            {node.gap && <BlindSpots node={node} at={at} />}
            {node.gap && <Suggestions node={node} at={at} />}
            <NodeStanding id={node.id} at={at} />
            {details.description && <p className="lines">{details.description}</p>}
            <Facts
              facts={{
                Namespace: node.namespace,
                'Also called': details.aliases
                  .map(({ namespace, name }) => `${name} (${namespace})`)
                  .join(', '),
                Critical: details.critical && <Badge tone="warn">Critical element</Badge>,
                Origin: details.isOrigin && 'The data is captured here',
                Dropped: details.droppedAt && <Badge tone="warn">Since {dates.day(details.droppedAt)}</Badge>,
                Retired: details.retiredAt && dates.day(details.retiredAt),
              }}
            />
            {field !== null && <Calculations of={{ ...refOf(node), field }} at={at} lookback={lookback} />}
            {node.kind === 'DATASET' && <Schema {...{ graph, node, field }} fields={details.fields} />}
          </>
        )
      }
    </Loaded>
  );
}

type Fields = NonNullable<GraphDetailsQuery['node']>['fields'];

function Schema({
  graph,
  node,
  field,
  fields,
}: Omit<Props, 'at' | 'lookback'> & { readonly fields: Fields }): ReactNode {
  const [, change] = useQueryString();
  const [text, setText] = useState('');
  const matching = fields.filter(({ name }) => name.toLowerCase().includes(text.trim().toLowerCase()));
  const trace = (name: string): void =>
    change(
      name === field
        ? { ...NO_TRACE, ...selecting({ select: node.id }) }
        : { field: name, fieldOf: graph.roots.includes(node.id) ? null : node.id },
    );
  return (
    <Section title={count(fields.length, 'field')}>
      {fields.length > 0 && (
        <input
          type="search"
          aria-label="Find a field"
          placeholder="Find a field, and pick it to trace it"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      )}
      <Some items={matching} none={fields.length > 0 ? 'No field matches.' : 'No schema is known.'}>
        {({ name, type, description }) => (
          <button type="button" className="pick" aria-pressed={name === field} onClick={() => trace(name)}>
            <span>
              {name}
              {description && <small className="under">{description}</small>}
            </span>
            <small>{type}</small>
          </button>
        )}
      </Some>
    </Section>
  );
}
