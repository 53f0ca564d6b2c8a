import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { CoverageQuery, Tracing } from '../generated/graphql.js';
import { Empty } from '../ui/Loaded.js';
import { Badge, count, Meter, type Tone } from '../ui/marks.js';
import { Card } from '../ui/Page.js';
import { type Column, Table } from '../ui/Table.js';
import { type Cells, nodeCells } from '../ui/Workbook.js';
import { nodeParams, useHref } from '../url/params.js';

type Line = CoverageQuery['coverage']['fields'][number];

const TRACINGS: Record<Tracing, readonly [Tone, string]> = {
  EXACT: ['good', 'Field by field'],
  COARSE: ['info', 'Through whole datasets'],
  UNTRACED: ['warn', 'Not to an origin'],
  CANNOT_TELL: ['warn', 'Cannot tell'],
};
const TRUNCATED = 'The upstream is larger than one answer holds, so these figures cover a part of it.';

const ownersOf = ({ node }: Line): string =>
  node.owners
    .filter(({ role }) => role === 'owner')
    .map(({ party }) => party.name)
    .join(', ');

const cellsOf = (line: Line): Cells => ({
  ...nodeCells(line.node),
  Critical: line.critical,
  Traced: [TRACINGS[line.tracing][1], line.cannotTell ?? []].flat().join('. '),
  Terms: line.node.terms.map(({ name, status }) => `${name} (${status})`).join('; '),
  Owner: ownersOf(line),
});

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
    {
      title: 'Traced',
      cell: ({ tracing, cannotTell }) => (
        <>
          <Badge tone={TRACINGS[tracing][0]}>{TRACINGS[tracing][1]}</Badge>
          {cannotTell && <small className="under">{cannotTell}</small>}
        </>
      ),
    },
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
      cell: (line) => ownersOf(line) || <Badge tone="warn">None</Badge>,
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
      {truncated && <p className="notice warn">{TRUNCATED}</p>}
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
        <Table
          label="Lines"
          rows={fields}
          first={8}
          columns={columns}
          cells={cellsOf}
          notes={{ Note: truncated ? TRUNCATED : null }}
        />
      )}
    </Card>
  );
}
