import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePages } from '../api/hooks.js';
import type { HealthFindingsQuery, HealthKind } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useRole } from '../session/session.js';
import { useDates } from '../time/dates.js';
import { DialogButton } from '../ui/DialogButton.js';
import { Badge, words } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { PagedTable } from '../ui/Table.js';
import { nodeParams, useHref, useQueryString } from '../url/params.js';
import { RetireEdgesDialog } from './RetireEdgesDialog.js';

const FINDINGS = graphql(`
  query HealthFindings($state: HealthFindingState!, $first: Int! = 25, $after: String) {
    page: healthFindings(state: $state, first: $first, after: $after) {
      nextCursor
      items {
        kind
        severity
        subject
        message
        since
        clearedAt
        muted
        node {
          ...Place
        }
        reports {
          ...Place
        }
        reportsCut
        owners {
          name
        }
      }
    }
  }
`);

type Finding = HealthFindingsQuery['page']['items'][number];

const RENAMED: Partial<Record<HealthKind, string>> = {
  QUALITY_FAILED: 'Check failed',
  FUTURE_EVENTS: 'Dated ahead',
};
const titleOf = ({ kind }: Finding): string => RENAMED[kind] ?? words(kind);
const names = (items: readonly { name: string }[]): string => items.map(({ name }) => name).join(', ');
const REPORTS_SHOWN = 5;

export function FindingsCard(): ReactNode {
  const [[search, change], dates] = [useQueryString(), useDates()];
  const state = search.get('findings') === 'cleared' ? 'CLEARED' : 'OPEN';
  return (
    <Card
      title="Findings"
      actions={(['OPEN', 'CLEARED'] as const).map((one) => (
        <button
          key={one}
          type="button"
          className="button small"
          aria-pressed={one === state}
          onClick={() => change({ findings: one === 'OPEN' ? null : 'cleared' })}
        >
          {words(one)}
        </button>
      ))}
    >
      <PagedTable
        label="Findings"
        pages={usePages(FINDINGS, { state })}
        empty={state === 'OPEN' ? 'No finding is open.' : 'No finding has cleared yet.'}
        columns={[
          {
            title: 'Finding',
            cell: (finding) => (
              <>
                <Badge tone={finding.clearedAt ? 'plain' : finding.severity === 'WARNING' ? 'warn' : 'bad'}>
                  {titleOf(finding)}
                </Badge>
                <small className="under">
                  {words(finding.severity)}
                  {finding.muted && ', in maintenance'}
                </small>
              </>
            ),
            nowrap: true,
          },
          { title: 'What', cell: (finding) => <Subject {...finding} /> },
          {
            title: 'Since',
            cell: ({ since, clearedAt }) => (
              <>
                {dates.minute(since)}
                {clearedAt && <small className="under">to {dates.minute(clearedAt)}</small>}
              </>
            ),
            nowrap: true,
          },
          { title: 'Reports and owners', cell: (finding) => <Reached {...finding} /> },
        ]}
        cells={(finding) => ({
          ...{
            Finding: titleOf(finding),
            Severity: words(finding.severity),
            Subject: finding.subject,
            Message: finding.message,
          },
          ...{
            Since: dates.isoMinute(finding.since),
            Cleared: finding.clearedAt && dates.isoMinute(finding.clearedAt),
          },
          ...{
            'In maintenance': finding.muted,
            Reports: names(finding.reports),
            'Further reports': finding.reportsCut,
          },
          Owners: names(finding.owners),
        })}
      />
    </Card>
  );
}

function Subject({ kind, node, subject, message, clearedAt }: Finding): ReactNode {
  const href = useHref();
  const mayModel = useRole('MODELER');
  // Once it has cleared, it was about the latest failures up to then, and what they reached may be filed later.
  const fallout = node && href('/fallout', { ...nodeParams(node), failedBy: clearedAt });
  return (
    <>
      {node?.kind === 'JOB' ? (
        <Link href={href('/runs', nodeParams(node))}>{subject}</Link>
      ) : node ? (
        <NodeLink node={node} />
      ) : (
        <strong>{subject}</strong>
      )}
      <small className="under">
        {message} {fallout && kind === 'QUALITY_FAILED' && <Link href={fallout}>What it reached</Link>}
      </small>
      {kind === 'FLOW_UNSEEN' && node && !clearedAt && mayModel && (
        <DialogButton
          label="Retire these edges"
          className="button small"
          fullLabel={`Retire these edges of ${subject}`}
        >
          {(close) => <RetireEdgesDialog job={node} close={close} />}
        </DialogButton>
      )}
    </>
  );
}

function Reached({ reports, reportsCut, owners }: Finding): ReactNode {
  const href = useHref();
  return (
    <>
      {reports.slice(0, REPORTS_SHOWN).map((report) => (
        <Link key={report.id} className="person" href={href('/report', nodeParams(report))}>
          {report.name}
        </Link>
      ))}
      {(reportsCut || reports.length > REPORTS_SHOWN) && <span className="under">and more</span>}
      {reports.length === 0 && !reportsCut && <span className="muted">No report</span>}
      <small className="under">{names(owners)}</small>
    </>
  );
}
