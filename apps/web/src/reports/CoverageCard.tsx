import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { CoverageQuery, Tracing } from '../generated/graphql.js';
import { Empty } from '../ui/Loaded.js';
import { Badge, count, Meter } from '../ui/marks.js';
import { Card } from '../ui/Page.js';
import { Some } from '../ui/Some.js';
import { type Column, Table } from '../ui/Table.js';
import { nodeParams, useHref } from '../url/params.js';

type Line = CoverageQuery['coverage']['fields'][number];

const TRACINGS: Record<Tracing, ReactNode> = {
  EXACT: <Badge tone="good">Field by field</Badge>,
  COARSE: <Badge tone="info">Through whole datasets</Badge>,
  UNTRACED: <Badge tone="warn">Not to an origin</Badge>,
};

export function CoverageCard({ coverage }: CoverageQuery): ReactNode {
  const href = useHref();
  const { fields, origins, upstreamOwned, truncated } = coverage;
  const columns: Column<Line>[] = [
    {
      title: 'Line',
      cell: ({ node, critical }) => (
        <>
          <Link href={href('/graph', nodeParams(node))}>{node.field}</Link>{' '}
          {critical && <Badge>Critical</Badge>}
        </>
      ),
    },
    { title: 'Traced', cell: ({ tracing }) => TRACINGS[tracing], nowrap: true },
    {
      title: 'Term',
      cell: ({ node: { terms } }) =>
        terms.length === 0 ? (
          <Badge tone="warn">None</Badge>
        ) : (
          terms.map(({ id, name, status }) => (
            <span key={id} className="under">
              <Link href={href('/glossary', { id })}>{name}</Link>{' '}
              {status !== 'approved' && <Badge tone="warn">{status}</Badge>}
            </span>
          ))
        ),
    },
    {
      title: 'Owner',
      cell: ({ node: { owners } }) =>
        owners
          .filter(({ role }) => role === 'owner')
          .map(({ party }) => party.name)
          .join(', ') || <Badge tone="warn">None</Badge>,
    },
  ];
  const known = origins.map(({ origin, count: some }) => `${some} ${origin.toLowerCase()}`).join(', ');
  return (
    <Card
      title="Coverage"
      lead={
        <small>
          Of {count(origins[0]?.total ?? 0, 'edge')} upstream: {known}.
        </small>
      }
    >
      {truncated && (
        <p className="notice warn">
          The upstream is larger than one answer holds, so these figures cover a part of it.
        </p>
      )}
      <div className="meters">
        <Meter label="Lines traced" share={coverage.traced} />
        <Meter label="Owned" share={coverage.owned} />
        <Meter label="Defined" share={coverage.defined} />
        <Meter label="Attested" share={coverage.attested} />
        <Meter label="Sources owned" share={upstreamOwned} />
      </div>
      {fields.length === 0 ? (
        <Empty>None of its lines is known.</Empty>
      ) : (
        <Some items={fields} first={8}>
          {(rows) => <Table label="Lines" rows={rows} columns={columns} />}
        </Some>
      )}
    </Card>
  );
}
