import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useAction, usePages } from '../api/hooks.js';
import type { CoverageQuery, NodeRef } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { DialogButton } from '../ui/DialogButton.js';
import { FormDialog } from '../ui/FormDialog.js';
import { words } from '../ui/marks.js';
import { Card } from '../ui/Page.js';
import { FilingBadges } from '../ui/records.js';
import { PagedTable } from '../ui/Table.js';
import { useAt, useHref } from '../url/params.js';

const FILINGS = graphql(`
  query Filings($of: NodeRef!, $at: At, $first: Int! = 8, $after: String) {
    page: filings(of: $of, at: $at, includeVoid: true, first: $first, after: $after) {
      nextCursor
      items {
        id
        periodFrom
        periodTo
        producedAt
        filedAt
        reference
        state
        reconstructed
      }
    }
  }
`);

const RECORD = graphql(`
  mutation RecordFiling(
    $of: NodeRef!
    $periodFrom: Instant!
    $periodTo: Instant!
    $producedAt: Instant
    $filedAt: Instant
    $reference: String
  ) {
    recordFiling(
      of: $of
      periodFrom: $periodFrom
      periodTo: $periodTo
      producedAt: $producedAt
      filedAt: $filedAt
      reference: $reference
    ) {
      id
    }
  }
`);

export function FilingsCard({
  report: { kind, namespace, name, mine },
}: Pick<CoverageQuery['coverage'], 'report'>): ReactNode {
  const of = { kind, namespace, name };
  const filings = usePages(FILINGS, { of, at: useAt() });
  const [href, dates] = [useHref(), useDates()];
  return (
    <Card
      title="Filings"
      actions={
        mine && (
          <DialogButton label="Record a filing" className="button small">
            {(close) => <RecordDialog of={of} close={close} />}
          </DialogButton>
        )
      }
    >
      <PagedTable
        label="Filings"
        pages={filings}
        empty="No filing is on record. Its owner records one, and Varve then tells if its past is ever corrected."

        cells={(filing) => ({
          Filing: Number(filing.id),
          Report: name,
          'First day': dates.isoDay(filing.periodFrom),
          'Last day': dates.isoLastDay(filing.periodTo),
          Produced: dates.isoMinute(filing.producedAt),
          Filed: dates.isoMinute(filing.filedAt),
          Reference: filing.reference,
          State: words(filing.state),
          Reconstructed: filing.reconstructed,
        })}
        columns={[
          {
            title: 'Period',
            cell: ({ id, periodFrom, periodTo }) => (
              <Link href={href(`/filings/${id}`)}>{dates.period(periodFrom, periodTo)}</Link>
            ),
            nowrap: true,
          },
          { title: 'Produced', cell: ({ producedAt }) => dates.day(producedAt), nowrap: true },
          { title: 'Filed', cell: ({ filedAt }) => dates.day(filedAt), nowrap: true },
          { title: 'Reference', cell: ({ reference }) => reference },
          { title: 'State', cell: (filing) => <FilingBadges filing={filing} />, nowrap: true },
        ]}
      />
    </Card>
  );
}

function RecordDialog({ of, close }: { readonly of: NodeRef; readonly close: () => void }): ReactNode {
  const record = useAction(RECORD);
  const [, navigate] = useLocation();
  const today = useDates().isoDay();
  const day = (name: string, label: string, defaultValue?: string): ReactNode => (
    <label className="field">
      {label}
      <input type="date" name={name} required max={today} defaultValue={defaultValue} />
    </label>
  );
  return (
    <FormDialog
      title={`Record a filing of ${of.name}`}
      submit="Record"
      action={record}
      onClose={close}
      onSubmit={(typed) =>
        record.mutate(
          {
            of,
            periodFrom: typed.text('first'),
            periodTo: typed.text('last'),
            producedAt: [typed.text('produced'), typed.optional('time')].filter(Boolean).join('T'),
            filedAt: typed.text('filed'),
            reference: typed.optional('reference'),
          },
          { onSuccess: ({ recordFiling }) => navigate(`/filings/${recordFiling.id}`) },
        )
      }
    >
      <div className="pair">
        {day('first', 'Period from')}
        {day('last', 'Period to')}
        {day('produced', 'Produced on')}
        {day('filed', 'Filed on', today)}
      </div>
      <label className="field">
        Time of production{' '}
        <small>
          In the business time zone. Without it, bad data at any time of that day puts the filing at risk.
        </small>
        <input type="time" name="time" />
      </label>
      <label className="field">
        Reference <small>The supervisor’s receipt, or a number of your own.</small>
        <input name="reference" maxLength={200} />
      </label>
      <small>
        It is pinned to what was known when it was filed, and cannot be edited afterwards. A mistaken one can
        be voided.
      </small>
    </FormDialog>
  );
}
