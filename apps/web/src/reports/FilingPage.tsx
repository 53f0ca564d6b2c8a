import './filing.css';
import type { ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { FilingQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { CompareGraph } from '../graph/CompareGraph.js';
import { DiagnosisCard } from '../runs/DiagnosisCard.js';
import { useDates } from '../time/dates.js';
import { DialogButton } from '../ui/DialogButton.js';
import { Loaded } from '../ui/Loaded.js';
import { Badge, count } from '../ui/marks.js';
import { Card, Page } from '../ui/Page.js';
import { FilingBadges, RecordedBy } from '../ui/records.js';
import { Facts } from '../ui/Table.js';
import { nodeParams, TODAY, useAt, useHref } from '../url/params.js';
import { EvidenceButton } from './EvidenceButton.js';
import { whenProduced } from './produced.js';
import { Restatements } from './Restatements.js';
import { VoidDialog } from './VoidDialog.js';

const FILING = graphql(`
  query Filing($id: ID!, $at: At) {
    filing(id: $id, at: $at) {
      id
      periodFrom
      periodTo
      producedFrom
      producedAt
      filedAt
      lookback
      reference
      state
      cannotTell
      reconstructed
      report {
        ...Place
        mine
        at {
          commit
          proposal
        }
      }
      party {
        name
      }
      pinned {
        asOf
        commit
        knownAt
      }
      recordedBy {
        ...Record
      }
      voidedBy {
        ...Record
      }
      attestation {
        current
        recordedBy {
          ...Record
        }
      }
      restatements {
        cause
        lateEvents {
          senders
          runCount
          runs {
            node {
              ...Place
            }
            runId
            at
          }
        }
        commit {
          ...Record
        }
        resolution {
          outcome
        }
        differences {
          ...Change
        }
      }
      resolutions {
        outcome
        refiledAs
        recordedBy {
          ...Record
        }
      }
    }
  }
`);

export default function FilingPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useGraphql(FILING, { id, at: useAt() });
  const filing = query.data?.filing;
  const [href, dates] = [useHref(), useDates()];
  return (
    <Page
      title={filing ? `Filing for ${dates.period(filing.periodFrom, filing.periodTo)}` : `Filing ${id}`}
      lead={
        filing && (
          <span className="row">
            <Link href={href('/report', nodeParams(filing.report))}>{filing.report.name}</Link>{' '}
            <FilingBadges filing={filing} />
          </span>
        )
      }
      actions={
        filing && (
          <>
            {filing.report.mine && filing.report.at.proposal == null && !filing.voidedBy && (
              <DialogButton label="Void" className="button">
                {(close) => <VoidDialog filing={id} close={close} />}
              </DialogButton>
            )}
            <EvidenceButton subject={{ filing: id }} />
          </>
        )
      }
    >
      <Loaded query={query}>{(data) => <Filing {...data} />}</Loaded>
    </Page>
  );
}

function Filing({ filing }: FilingQuery): ReactNode {
  const [href, dates] = [useHref(), useDates()];
  const { report, pinned, lookback, voidedBy, attestation } = filing;
  const { kind, namespace, name } = report;
  const asFiled = { asOf: pinned.asOf, commit: pinned.commit };
  const now = { asOf: pinned.asOf, commit: report.at.commit, proposal: report.at.proposal };
  const inGraph = { ...TODAY, ...nodeParams(report), lookback: String(lookback) };
  return (
    <>
      {voidedBy && (
        <p className="notice warn">
          <span>
            This filing is void: {voidedBy.reason} <RecordedBy commit={voidedBy} />
          </span>
        </p>
      )}
      {filing.reconstructed && (
        <p className="notice warn">
          This filing is reconstructed: it is pinned to a commit made after it was filed, so it does not show
          what was known then.
        </p>
      )}
      <div className="filing">
        <Card title="As filed">
          <Facts
            facts={{
              Produced: whenProduced(filing, dates),
              Filed: `${dates.minute(filing.filedAt)}, for ${filing.party?.name ?? 'a party that has left'}`,
              Reference: filing.reference,
              'Pinned to': (
                <>
                  <Link href={`/log/${pinned.commit}`}>Commit {pinned.commit}</Link> of{' '}
                  {dates.minute(pinned.knownAt)}
                </>
              ),
              'Looks back': count(lookback, 'day'),
              Attestation: attestation ? (
                <>
                  <Badge tone={attestation.current ? 'good' : 'warn'}>
                    {attestation.current ? 'Current' : 'Not current'}
                  </Badge>{' '}
                  <RecordedBy commit={attestation.recordedBy} />
                </>
              ) : (
                'None when it was filed'
              ),
              Entered: <RecordedBy commit={filing.recordedBy} />,
            }}
          />
        </Card>
        <Restatements filing={filing} />
      </div>
      <Card
        title="As filed, compared with today’s knowledge"
        lead={<small>What fed the report when it was produced.</small>}
        actions={
          <>
            <Link className="button small" href={href('/graph', { ...inGraph, ...asFiled })}>
              Open as filed
            </Link>
            <Link className="button small" href={href('/graph', { ...inGraph, ...now })}>
              Open as now known
            </Link>
          </>
        }
      >
        <div className="filing-graph">
          <CompareGraph
            of={[{ kind, namespace, name }]}
            direction="UPSTREAM"
            from={asFiled}
            to={now}
            lookback={lookback}
          />
        </div>
      </Card>
      <DiagnosisCard
        of={{ kind, namespace, name }}
        at={now}
        lookback={lookback}
        title="Runs and checks when it was produced"
      />
    </>
  );
}
