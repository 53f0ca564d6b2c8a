import { Radar, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { CoverageQuery, NodeRef } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { DiagnosisCard } from '../runs/DiagnosisCard.js';
import { Loaded } from '../ui/Loaded.js';
import { count } from '../ui/marks.js';
import { Page } from '../ui/Page.js';
import { nodeParams, useAt, useHref, useNodeRef } from '../url/params.js';
import { AttestationCard } from './AttestationCard.js';
import { CoverageCard } from './CoverageCard.js';
import { EvidenceButton } from './EvidenceButton.js';
import { FilingsCard } from './FilingsCard.js';
import { FindingsCard } from './FindingsCard.js';

const COVERAGE = graphql(`
  query Coverage($of: NodeRef!, $at: At) {
    coverage(of: $of, at: $at) {
      at {
        asOf
        commit
        proposal
      }
      report {
        ...Place
        description
        mine
        owners {
          ...Owner
        }
      }
      lookback
      truncated
      ...Measures
      upstreamOwned {
        count
        total
        cannotTell
      }
      origins {
        origin
        count
        total
      }
      fields {
        tracing
        cannotTell
        critical
        node {
          ...Place
          terms {
            id
            name
            status
          }
          owners {
            role
            party {
              name
            }
          }
        }
      }
      attestation {
        at {
          asOf
        }
        party {
          name
        }
        reviewBy
        overdue
        current
        cannotTell
        recordedBy {
          ...Record
        }
        changes {
          ...Change
        }
      }
      findings {
        kind
        message
        blindSpot
        uncertain
        node {
          ...Place
        }
      }
    }
  }
`);

export default function ReportPage(): ReactNode {
  const of = useNodeRef();
  const href = useHref();
  return of ? <Report of={{ ...of, field: null }} /> : <Redirect href={href('/')} replace />;
}

function Report({ of }: { readonly of: NodeRef }): ReactNode {
  const at = useAt();
  const query = useGraphql(COVERAGE, { of, at });
  const coverage = query.data?.coverage;
  return (
    <Page
      title={of.name}
      lead={coverage && <Lead report={coverage.report} lookback={coverage.lookback} />}
      actions={coverage && <Actions coverage={coverage} />}
    >
      <Loaded query={query}>
        {({ coverage: shown }) => (
          <>
            <CoverageCard coverage={shown} />
            <DiagnosisCard of={of} at={at} lookback={shown.lookback} title="Why is it late or wrong?" />
            <FilingsCard report={shown.report} />
            <div className="columns">
              <FindingsCard findings={shown.findings} />
              <AttestationCard coverage={shown} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Lead({
  report: { namespace, owners, description },
  lookback,
}: Pick<CoverageQuery['coverage'], 'report' | 'lookback'>): ReactNode {
  const href = useHref();
  return (
    <>
      {namespace}
      {owners.map(({ role, party }) => (
        <span key={role + party.id}>
          {' · '}
          {role} <Link href={href('/owners', { id: party.id })}>{party.name}</Link>
        </span>
      ))}
      {lookback > 0 && ` · looking back ${count(lookback, 'day')}`}
      <span className="under">{description}</span>
    </>
  );
}

function Actions({ coverage: { report, at, lookback } }: CoverageQuery): ReactNode {
  const href = useHref();
  const { namespace, name } = report;
  return (
    <>
      <Link className="button" href={href('/graph', { ...nodeParams(report), lookback: String(lookback) })}>
        <Workflow aria-hidden /> Lineage
      </Link>
      <Link className="button" href={href('/impact', nodeParams(report))}>
        <Radar aria-hidden /> Impact
      </Link>
      {at.proposal == null && (
        <EvidenceButton
          subject={{ report: { namespace, name }, at: { asOf: at.asOf, commit: at.commit }, lookback }}
        />
      )}
    </>
  );
}
