import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useAction, useGraphql } from '../api/hooks.js';
import type { FilingQuery, RestatementOutcome } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { DialogButton } from '../ui/DialogButton.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Badge, count } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { Differences, RecordedBy } from '../ui/records.js';
import { Some } from '../ui/Some.js';
import { ResolveUpgradeDialog } from './ResolveUpgradeDialog.js';

const RESOLVE = graphql(`
  mutation Resolve(
    $filing: ID!
    $outcome: RestatementOutcome!
    $reason: String!
    $refiledAs: ID
    $seenAt: ID
  ) {
    resolveRestatement(
      filing: $filing
      outcome: $outcome
      reason: $reason
      refiledAs: $refiledAs
      seenAt: $seenAt
    ) {
      state
    }
  }
`);

const LATER = graphql(`
  query LaterFilings($of: NodeRef!) {
    filings(of: $of, first: 200) {
      items {
        id
        periodFrom
        periodTo
        filedAt
      }
    }
  }
`);

export function Restatements({ filing }: FilingQuery): ReactNode {
  const { restatements, resolutions, state, cannotTell, report } = filing;
  const dates = useDates();
  const waits = state === 'RESTATED' || state === 'CANNOT_TELL';
  const mayResolve = report.mine && report.at.proposal == null && (waits || state === 'IMMATERIAL');
  return (
    <Card
      title="Corrections since"
      actions={
        mayResolve ? (
          <DialogButton label="Resolve" className="button primary small">
            {(close) => <ResolveDialog filing={filing} close={close} />}
          </DialogButton>
        ) : (
          waits && <small>Its owner resolves this.</small>
        )
      }
    >
      {cannotTell && <p className="notice warn">Varve cannot tell all that has changed. {cannotTell}</p>}
      {restatements.length + resolutions.length === 0 && !cannotTell && (
        <Empty>No later commit has changed what fed it.</Empty>
      )}
      <ul className="list">
        {restatements.map(({ cause, commit, lateEvents, resolution, differences }) => (
          <li key={commit?.number ?? 'proposed'} className="stack">
            <div>
              <strong>
                {lateEvents
                  ? `Late events from ${lateEvents.senders.join(' and ')}`
                  : (commit?.reason ?? 'The proposal would restate it')}
              </strong>{' '}
              {cause === 'UPGRADE' && <Badge>Varve upgraded</Badge>}{' '}
              {!resolution && state === 'RESTATED' && <Badge tone="bad">Not resolved</Badge>}
              <span className="under">
                <RecordedBy commit={commit} by={lateEvents?.senders.join(' and ')} />
              </span>
            </div>
            {lateEvents && <LateRuns {...lateEvents} />}
            <Some items={differences} first={3}>
              {(shown) => <Differences differences={shown} />}
            </Some>
            {cause === 'UPGRADE' && !resolution && mayResolve && (
              <div>
                <DialogButton label="Resolve all that the upgrade restated" className="button small">
                  {(close) => <ResolveUpgradeDialog seenAt={report.at.commit} close={close} />}
                </DialogButton>
              </div>
            )}
          </li>
        ))}
        {resolutions.map(({ outcome, refiledAs, recordedBy }) => (
          <li key={recordedBy?.number}>
            <strong>
              Resolved as {outcome.toLowerCase()}
              {recordedBy && ` on ${dates.day(recordedBy.at)}`}
            </strong>
            {refiledAs != null && (
              <>
                , in <Link href={`/filings/${refiledAs}`}>filing {refiledAs}</Link>
              </>
            )}
            <span className="under">{recordedBy?.reason}</span>
            <RecordedBy commit={recordedBy} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

function LateRuns({
  runs,
  runCount,
}: NonNullable<FilingQuery['filing']['restatements'][number]['lateEvents']>): ReactNode {
  const dates = useDates();
  return (
    <div>
      <Some items={runs} first={3}>
        {(shown) =>
          shown.map(({ node, runId, at }, index) => (
            <small key={index} className="under">
              {runId == null ? 'An event' : `Run ${runId}`} of <NodeLink node={node} />, {dates.minute(at)}
            </small>
          ))
        }
      </Some>
      {runCount > runs.length && <small>And {count(runCount - runs.length, 'other')}.</small>}
    </div>
  );
}

function ResolveDialog({ filing, close }: FilingQuery & { readonly close: () => void }): ReactNode {
  const {
    id,
    report: { kind, namespace, name, at },
  } = filing;
  const resolve = useAction(RESOLVE);
  const dates = useDates();
  const [outcome, setOutcome] = useState<RestatementOutcome>(
    filing.state === 'IMMATERIAL' ? 'REFILED' : 'IMMATERIAL',
  );
  const filings = useGraphql(LATER, { of: { kind, namespace, name } });
  const later = filings.data?.filings.items.filter(
    (other) =>
      other.periodFrom === filing.periodFrom &&
      other.periodTo === filing.periodTo &&
      other.filedAt > filing.filedAt,
  );
  return (
    <FormDialog
      title="Resolve the restatement"
      submit="Resolve"
      action={resolve}
      onClose={close}
      onSubmit={(typed) =>
        resolve.mutate(
          {
            filing: id,
            outcome,
            reason: typed.text('reason'),
            refiledAs: typed.optional('refiledAs'),
            seenAt: at.commit,
          },
          { onSuccess: close },
        )
      }
    >
      <label className="field">
        Outcome
        <select value={outcome} onChange={({ target }) => setOutcome(target.value as RestatementOutcome)}>
          {filing.state !== 'IMMATERIAL' && <option value="IMMATERIAL">Immaterial: the filing stands</option>}
          <option value="REFILED">Refiled</option>
        </select>
      </label>
      {outcome === 'REFILED' && (
        <Loaded query={filings}>
          {() => (
            <label className="field">
              The filing that takes its place
              <select name="refiledAs">
                {later?.map((other) => (
                  <option key={other.id} value={other.id}>
                    Filing {other.id}, filed on {dates.day(other.filedAt)}
                  </option>
                ))}
                <option value="">Not on record here</option>
              </select>
            </label>
          )}
        </Loaded>
      )}
      <label className="field">
        Reason
        <textarea name="reason" required rows={3} maxLength={10_000} />
      </label>
    </FormDialog>
  );
}
