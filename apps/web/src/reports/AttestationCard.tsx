import type { ReactNode } from 'react';
import { useAction } from '../api/hooks.js';
import type { CoverageQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { DialogButton } from '../ui/DialogButton.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Empty } from '../ui/Loaded.js';
import { Badge, count } from '../ui/marks.js';
import { Card } from '../ui/Page.js';
import { Differences, RecordedBy } from '../ui/records.js';
import { Some } from '../ui/Some.js';
import { Facts } from '../ui/Table.js';
import { useQueryString } from '../url/params.js';

const ATTEST = graphql(`
  mutation Attest($of: NodeRef!, $at: At, $reviewBy: Instant, $statement: String) {
    attest(of: $of, at: $at, reviewBy: $reviewBy, statement: $statement) {
      current
    }
  }
`);

export function AttestationCard({ coverage }: CoverageQuery): ReactNode {
  const { attestation, report, at } = coverage;
  const dates = useDates();
  const mayAttest = report.mine && at.proposal == null;
  return (
    <Card
      title="Attestation"
      actions={
        mayAttest ? (
          <DialogButton label="Attest" className="button primary small">
            {(close) => <AttestDialog coverage={coverage} close={close} />}
          </DialogButton>
        ) : (
          <small>Only its owner attests.</small>
        )
      }
    >
      {attestation ? (
        <>
          <Facts
            facts={{
              State: attestation.current ? (
                <Badge tone="good">Current</Badge>
              ) : (
                <>
                  <Badge tone="warn">
                    {attestation.overdue
                      ? 'Review overdue'
                      : attestation.changes.length > 0
                        ? 'Stale'
                        : 'Cannot tell'}
                  </Badge>
                  {attestation.cannotTell && <small className="under">{attestation.cannotTell}</small>}
                </>
              ),
              Attested: `As of ${dates.day(attestation.at.asOf)}, for ${attestation.party?.name ?? 'a party that has left'}`,
              'Review by': dates.lastDay(attestation.reviewBy),
              Statement: (
                <>
                  <span className="under">{attestation.recordedBy?.reason}</span>
                  <RecordedBy commit={attestation.recordedBy} />
                </>
              ),
            }}
          />
          {attestation.changes.length > 0 && <h3>Changed upstream since</h3>}
          <Some items={attestation.changes} first={6}>
            {(shown) => <Differences differences={shown} />}
          </Some>
        </>
      ) : (
        <Empty>Nobody has vouched for this lineage.</Empty>
      )}
    </Card>
  );
}

/** Attests the very instant and commit that the page shows. */
function AttestDialog({
  coverage: { report, at, findings },
  close,
}: CoverageQuery & { readonly close: () => void }): ReactNode {
  const attest = useAction(ATTEST);
  const dates = useDates();
  const [, setSearch] = useQueryString();
  const { kind, namespace, name } = report;
  const onSuccess = (): void => {
    // What was known on an earlier day will never hold the new attestation.
    setSearch({ knownAt: null, commit: null }, { replace: true });
    close();
  };
  return (
    <FormDialog
      title={`Attest ${name}`}
      submit="Attest"
      action={attest}
      onClose={close}
      onSubmit={(typed) =>
        attest.mutate(
          {
            of: { kind, namespace, name },
            at: { asOf: at.asOf, commit: at.commit },
            reviewBy: typed.optional('reviewBy'),
            statement: typed.optional('statement'),
          },
          { onSuccess },
        )
      }
    >
      <p>
        You vouch for what fed this report on <strong>{dates.day(at.asOf)}</strong>, as known at commit{' '}
        {at.commit}. This goes on the record and cannot be taken back.
      </p>
      {findings.length > 0 && <p className="notice warn">It has {count(findings.length, 'finding')}.</p>}
      <label className="field">
        Your statement
        <textarea name="statement" rows={3} maxLength={10_000} />
      </label>
      <label className="field">
        Review by <small>In 365 days, unless you give a date.</small>
        <input type="date" name="reviewBy" min={dates.isoDay(at.asOf)} />
      </label>
    </FormDialog>
  );
}
