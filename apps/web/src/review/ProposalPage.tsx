import type { ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { ModelHome } from '../generated/graphql.js';
import { Breakage, WhatIfImpact } from '../impact/ImpactView.js';
import { useDates } from '../time/dates.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { count, words } from '../ui/marks.js';
import { Card, Page } from '../ui/Page.js';
import { RecordedBy } from '../ui/records.js';
import { Facts } from '../ui/Table.js';
import { Caution, ChangeList, NewNames } from './changes.js';
import { Decisions } from './Decisions.js';
import { canMerge, PROPOSAL, type Proposal, sidesOf } from './proposal.js';
import { ProposalGraph } from './ProposalGraph.js';
import { Restated } from './Restated.js';
import { StateBadge } from './StateBadge.js';

const SOURCES: Record<ModelHome, string> = {
  APP: 'Edits in the app',
  FILES: 'A model file or a spreadsheet',
  SCAN: 'A scan of source code',
};

function Standing({ proposal }: { readonly proposal: Proposal }): ReactNode {
  const dates = useDates();
  const { state, conflicts, author, whyNotMe, decidedBy, decision, updatedAt, commit } = proposal;
  if (state !== 'OPEN') {
    const tone = commit ? (commit.bypassedReview ? 'warn' : 'good') : state === 'REJECTED' ? 'bad' : 'info';
    return (
      <div className={`notice ${tone}`} role="status">
        <p className="lines">
          <strong>
            {words(state)} by {decidedBy} on {dates.minute(updatedAt)}
            {commit?.bypassedReview && ', without review'}.
          </strong>{' '}
          {!commit && 'The record was not changed.'}
          {decision && `\n“${decision}”`}
        </p>
      </div>
    );
  }
  return (
    <>
      {conflicts.length > 0 && (
        <div className="notice bad">
          <div className="stack">
            <strong>
              The record has changed since, so it cannot be merged until {author} refreshes or replaces it.
            </strong>
            <ul aria-label="Conflicts">
              {conflicts.map(({ message }, index) => (
                <li key={index} className="lines">
                  {message}
                </li>
              ))}
            </ul>
          </div>
        </div>
      )}
      {whyNotMe && (
        <div className="notice info">
          <p>It waits for an approval, which you cannot give. {whyNotMe}</p>
        </div>
      )}
    </>
  );
}

function describeApproval({ parties, subject, approvedBy }: Proposal['requiredApprovals'][number]): string {
  const given = approvedBy ? `: approved by ${approvedBy}` : '';
  return `Members of ${parties.join(' or ')}, for ${subject}${given}`;
}

function About({ proposal }: { readonly proposal: Proposal }): ReactNode {
  const dates = useDates();
  const { reason, author, submittedBy, model, requiredApprovals, revision, rederived, newNodes, commit } =
    proposal;
  const pipelines = submittedBy.filter((name) => name !== author);
  const facts = {
    Reason: <span className="lines">{reason}</span>,
    Author: pipelines.length > 0 ? `${author}, through ${pipelines.join(', ')}` : author,
    Model: model,
    'Comes from': proposal.keptIn && SOURCES[proposal.keptIn],
    Proposed: `${dates.minute(proposal.createdAt)}${revision > 1 ? `; this is revision ${revision}` : ''}`,
    Approvers:
      requiredApprovals.length > 0 ? (
        <span className="lines">{requiredApprovals.map(describeApproval).join('\n')}</span>
      ) : (
        'Any approver but the author'
      ),
    'New names': newNodes.length > 0 && <NewNames nodes={newNodes} />,
    'From events': Boolean(rederived) && `Its rules also write or close ${count(rederived ?? 0, 'claim')}.`,
    Recorded: commit && <RecordedBy commit={commit} />,
    Digest: <code title={proposal.digest}>{proposal.digest.slice(0, 12)}</code>,
  };
  return (
    <Card title="Summary">
      <Facts facts={facts} />
    </Card>
  );
}

function Shown({ proposal, head }: { readonly proposal: Proposal; readonly head: string }): ReactNode {
  const { id, state, warnings, changes, commit, digest } = proposal;
  const { before, after } = sidesOf(proposal, head);
  return (
    <>
      <Standing proposal={proposal} />
      {warnings.map(({ message }, index) => (
        <Caution key={index}>{message}</Caution>
      ))}
      {canMerge(proposal) && <Breakage change={{ proposal: id }} />}
      <ProposalGraph proposal={proposal} before={before} after={after} />
      <div className="proposal-columns">
        <Card
          title={count(changes.length, 'change')}
          lead={state === 'OPEN' && <small>All that an approval is for</small>}
        >
          <ChangeList changes={changes} />
        </Card>
        <About proposal={proposal} />
      </div>
      {(canMerge(proposal) || commit) && <Restated at={after} digest={digest} />}
      {canMerge(proposal) && (
        <section className="stack" aria-label="Impact">
          <h2>Impact</h2>
          <WhatIfImpact change={{ proposal: id }} />
        </section>
      )}
    </>
  );
}

export default function ProposalPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useGraphql(PROPOSAL, { id });
  const proposal = query.data?.proposal;
  return (
    <Page
      title={`Proposal ${id}`}
      lead={
        <span className="row">
          {proposal && <StateBadge state={proposal.state} />}
          {proposal && <bdi className="proposal-reason">{proposal.reason}</bdi>}
          <Link href="/review">All proposals</Link>
        </span>
      }
      actions={proposal && !query.error && <Decisions proposal={proposal} />}
    >
      <Loaded query={query}>
        {({ store }) =>
          proposal ? (
            <Shown proposal={proposal} head={store.commit} />
          ) : (
            <Empty>There is no such proposal.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
