import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { queryClient } from '../api/hooks.js';
import { ApiError, request } from '../api/request.js';
import { graphql } from '../generated/index.js';
import { useRole, useSession } from '../session/session.js';
import { Dialog } from '../ui/Dialog.js';
import { Problem } from '../ui/Loaded.js';
import { count } from '../ui/marks.js';
import { Caution, wipesIn } from './changes.js';
import { canMerge, type Proposal } from './proposal.js';

const APPROVE = graphql(`
  mutation ApproveProposal($id: ID!, $digest: String!, $reason: String, $bypassReview: Boolean!) {
    approveProposal(id: $id, digest: $digest, reason: $reason, bypassReview: $bypassReview) {
      id
    }
  }
`);
const REJECT = graphql(`
  mutation RejectProposal($id: ID!, $reason: String!) {
    rejectProposal(id: $id, reason: $reason) {
      id
    }
  }
`);
const WITHDRAW = graphql(`
  mutation WithdrawProposal($id: ID!, $reason: String) {
    withdrawProposal(id: $id, reason: $reason) {
      id
    }
  }
`);
const REFRESH = graphql(`
  mutation RefreshProposal($id: ID!, $correct: Boolean!) {
    refreshProposal(id: $id, correct: $correct) {
      model
    }
  }
`);

interface Decision {
  readonly verb: string;
  readonly explain: (proposal: Proposal) => string;
  readonly comment?: 'optional' | 'required';
  readonly send: (proposal: Proposal, reason: string, correct: boolean) => Promise<unknown>;
}

const merging = (bypassReview: boolean): Decision['send'] => {
  return ({ id, digest }, reason) => request(APPROVE, { id, digest, reason: reason || null, bypassReview });
};

const DECISIONS = {
  approve: {
    verb: 'Approve and merge',
    explain: ({ changes, model }) =>
      `You approve exactly the ${count(changes.length, 'change')} to ${model} on this page. The record will name you.`,
    comment: 'optional',
    send: merging(false),
  },
  approveFirst: {
    verb: 'Approve',
    explain: ({ changes, model }) =>
      `You approve exactly the ${count(changes.length, 'change')} to ${model} on this page. It is merged once every team that it needs has approved.`,
    send: merging(false),
  },
  bypass: {
    verb: 'Merge without review',
    explain: () => 'The record will say for good that you bypassed review, and auditors will see that.',
    comment: 'optional',
    send: merging(true),
  },
  reject: {
    verb: 'Reject',
    explain: ({ author }) => `Nothing is merged. ${author} sees your reason, and can propose again.`,
    comment: 'required',
    send: ({ id }, reason) => request(REJECT, { id, reason }),
  },
  withdraw: {
    verb: 'Withdraw',
    explain: () => 'Nothing is merged. The proposal stays listed, and cannot be opened again.',
    comment: 'optional',
    send: ({ id }, reason) => request(WITHDRAW, { id, reason: reason || null }),
  },
  refresh: {
    verb: 'Refresh',
    explain: () =>
      'Your change is worked out again on the latest record. It may then end what others have added to the model meanwhile, so read it again afterwards.',
    send: ({ id }, _reason, correct) => request(REFRESH, { id, correct }),
  },
} satisfies Record<string, Decision>;

interface DialogProps {
  readonly decision: Decision;
  /** As it was on show when the dialog opened. */
  readonly read: Proposal;
  readonly latest: Proposal;
  readonly onClose: () => void;
}

function DecisionDialog({
  decision: { verb, explain, comment, send },
  read,
  latest,
  onClose,
}: DialogProps): ReactNode {
  const [reason, setReason] = useState('');
  const { mutate, error, isPending } = useMutation({
    mutationFn: (correct: boolean) => send(read, reason.trim(), correct),
    // A refusal too may mean that the proposal is no longer what the page shows.
    onSettled: () => void queryClient.invalidateQueries(),
    onSuccess: onClose,
  });
  const isCorrection = error instanceof ApiError && error.code === 'CORRECTION_REQUIRED';
  const wasEdited = latest.digest !== read.digest;
  return (
    <Dialog title={`${verb}: proposal ${read.id}`} onClose={onClose}>
      {wasEdited ? (
        <div className="stack" role="alert">
          <Caution>
            {latest.author} edited this proposal while you were reading it, so nothing was merged. The page
            now shows revision {latest.revision}.
          </Caution>
          <button type="button" className="button primary" onClick={onClose}>
            Read it again
          </button>
        </div>
      ) : (
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            mutate(isCorrection);
          }}
        >
          <p>{explain(read)}</p>
          {comment && (
            <label className="field">
              {comment === 'required' ? 'Reason' : 'Comment (optional)'}
              <textarea
                rows={3}
                required={comment === 'required'}
                value={reason}
                onChange={({ target }) => setReason(target.value)}
              />
            </label>
          )}
          {isCorrection ? <Caution>{wipesIn(error)}</Caution> : <Problem error={error} />}
          <div className="row">
            <button className="button primary" disabled={isPending}>
              {isCorrection ? 'Refresh, and correct the record' : verb}
            </button>
            <button type="button" className="button" onClick={onClose}>
              Cancel
            </button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

export function Decisions({ proposal }: { readonly proposal: Proposal }): ReactNode {
  const [opened, setOpened] = useState<Pick<DialogProps, 'decision' | 'read'> | null>(null);
  const { me } = useSession();
  const isAdministrator = useRole('ADMINISTRATOR');
  const isModeler = useRole('MODELER');
  const isApprover = useRole('APPROVER');
  const isOpen = proposal.state === 'OPEN';
  const isMine = isOpen && isModeler && proposal.author === (me.actsFor ?? me.name);
  const mayDecide = proposal.whyNotMe == null;
  const ofOtherTeams = proposal.requiredApprovals.filter(
    ({ parties }) => !parties.some((party) => me.parties.includes(party)),
  );
  const needsOthers = ofOtherTeams.some(({ approvedBy }) => !approvedBy);
  // A team that has approved may still change its mind.
  const isOfNeededTeam = ofOtherTeams.length < proposal.requiredApprovals.length;
  const mayReject = mayDecide || isAdministrator || (isApprover && isOfNeededTeam);
  const button = (decision: Decision, style = ''): ReactNode => (
    <button
      type="button"
      className={`button ${style}`}
      onClick={() => setOpened({ decision, read: proposal })}
    >
      {decision.verb}
    </button>
  );
  return (
    <>
      {isMine && proposal.conflicts.length > 0 && button(DECISIONS.refresh, 'primary')}
      {isMine && proposal.keptIn === 'APP' && (
        <Link href={`/model?model=${encodeURIComponent(proposal.model)}`} className="button">
          Edit
        </Link>
      )}
      {isMine && button(DECISIONS.withdraw, 'danger')}
      {isOpen && !isMine && mayReject && button(DECISIONS.reject, 'danger')}
      {canMerge(proposal) && !mayDecide && isAdministrator && button(DECISIONS.bypass)}
      {canMerge(proposal) &&
        mayDecide &&
        button(needsOthers ? DECISIONS.approveFirst : DECISIONS.approve, 'primary')}
      {opened && <DecisionDialog {...opened} latest={proposal} onClose={() => setOpened(null)} />}
    </>
  );
}
