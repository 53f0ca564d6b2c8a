import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../../api/hooks.js';
import type { At, GraphEvidenceQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { RunLink, StateBadge } from '../../runs/parts.js';
import { useDates } from '../../time/dates.js';
import { Citations } from '../../ui/Citations.js';
import { Empty, Loaded } from '../../ui/Loaded.js';
import { Badge, words } from '../../ui/marks.js';
import { NodeLink } from '../../ui/nodes.js';
import { RecordedBy } from '../../ui/records.js';
import { Facts } from '../../ui/Table.js';
import { nodeParams, useHref } from '../../url/params.js';
import { type GraphEdge, type GraphNode, refOf } from '../graph.js';
import { EdgeBadges, Panel, Section, Some } from './Panel.js';

const EVIDENCE = graphql(`
  query GraphEvidence($from: NodeRef!, $to: NodeRef!, $via: NodeRef, $at: At, $lookback: Int!) {
    edgeEvidence(from: $from, to: $to, via: $via, at: $at, lookback: $lookback) {
      edge {
        validFrom
        validTo
        lastSeenAt
      }
      citations {
        ...Cited
      }
      mappings {
        from
        to
        inferred
        citations {
          ...Cited
        }
        transformations {
          direct
          subtype
          masking
          description
        }
      }
      claims {
        origin
        sourceName
        validFrom
        validTo
        writtenBy {
          ...Record
        }
      }
      runs {
        ...RunName
        codeVersion
      }
    }
  }
`);

interface Props {
  readonly edge: GraphEdge;
  readonly from: GraphNode;
  readonly to: GraphNode;
  readonly via: GraphNode | undefined;
  readonly at: At;
  readonly lookback: number;
}

export function EdgePanel({ edge, from, to, via, at, lookback }: Props): ReactNode {
  const dates = useDates();
  const query = useGraphql(EVIDENCE, {
    from: refOf(from),
    to: refOf(to),
    via: via && refOf(via),
    at,
    lookback,
  });
  const period = query.data?.edgeEvidence?.edge;
  return (
    <Panel title="Edge" lead={edge.change === 'REMOVED' && 'As it was at the first moment'}>
      <EdgeBadges edge={edge} />
      <Facts
        facts={{
          From: <NodeLink node={from} />,
          To: <NodeLink node={to} />,
          By: via && <NodeLink node={via} />,
          True: period && dates.period(period.validFrom, period.validTo),
          'Last seen': period?.lastSeenAt && `${dates.day(period.lastSeenAt)}, though its job still runs`,
        }}
      />
      <Loaded query={query}>
        {({ edgeEvidence }) =>
          edgeEvidence ? (
            <Evidence {...edgeEvidence} ends={{ from, to }} />
          ) : (
            <Empty>The edge is not there at this moment.</Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Evidence({
  citations,
  mappings,
  claims,
  runs,
  ends,
}: NonNullable<GraphEvidenceQuery['edgeEvidence']> & {
  readonly ends: Pick<Props, 'from' | 'to'>;
}): ReactNode {
  const [dates, href] = [useDates(), useHref()];
  const between = Object.entries(ends)
    .filter(([, { kind }]) => kind === 'DATASET')
    .flatMap(
      ([end, { name, namespace }]) =>
        [
          [end, name],
          [`${end}Namespace`, namespace],
        ] as const,
    );
  const origins = claims.map(({ origin }) => origin);
  return (
    <>
      <Section title="Field mappings">
        <Some items={mappings} none="None is known, so a field’s trace is coarse here.">
          {({ from, to, inferred, transformations, citations: own }) => (
            <>
              <bdi>{from}</bdi> → {to == null ? <em>every row</em> : <bdi>{to}</bdi>}{' '}
              {inferred && <Badge>Inferred from SQL</Badge>}
              {transformations.map(({ direct, subtype, masking, description }, index) => (
                <small key={index} className="under">
                  {subtype ? words(subtype) : direct ? 'Direct' : 'Indirect'}
                  {masking && ', masked'}
                  {description && `: ${description}`}
                </small>
              ))}
              <Citations citations={own} origins={origins} />
            </>
          )}
        </Some>
      </Section>
      <Section title="Evidence">
        <Some items={claims} none="">
          {({ origin, sourceName, validFrom, validTo, writtenBy }) => (
            <>
              {words(origin)} {origin === 'MODELED' || origin === 'SCANNED' ? 'in' : 'by'}{' '}
              <strong>{sourceName}</strong>
              <small className="under">True {dates.period(validFrom, validTo)}</small>
              <RecordedBy commit={writtenBy} />
              {writtenBy?.kind === 'MODEL' && <small className="under">“{writtenBy.reason}”</small>}
            </>
          )}
        </Some>
      </Section>
      {citations.length > 0 && (
        <Section title="Read from">
          <Citations citations={citations} origins={origins} withDigest />
        </Section>
      )}
      {origins.includes('OBSERVED') && (
        <Section title="Latest runs">
          <Some items={runs} none="None of the job’s latest runs names both ends.">
            {(run) => (
              <>
                <RunLink run={run} /> <StateBadge state={run.state} />
                <small className="under">
                  {run.runId}
                  {run.codeVersion && `, code ${run.codeVersion}`}
                </small>
              </>
            )}
          </Some>
          {runs[0] && (
            <Link href={href('/runs', { ...nodeParams(runs[0].job), ...Object.fromEntries(between) })}>
              All runs of this edge
            </Link>
          )}
        </Section>
      )}
    </>
  );
}
