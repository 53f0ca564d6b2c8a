import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useAction } from '../api/hooks.js';
import type { NodeRef } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/FormDialog.js';

const ACCEPT = graphql(`
  mutation AcceptBlindSpot($of: NodeRef!, $id: ID!, $by: ID!, $reason: String!) {
    acceptBlindSpot(of: $of, id: $id, by: $by, reason: $reason) {
      commit
      proposal {
        id
      }
    }
  }
`);

interface Props {
  readonly of: NodeRef;
  readonly id: string;
  readonly message: string;
  readonly close: () => void;
}

export function AcceptDialog({ of, id, message, close }: Props): ReactNode {
  const accept = useAction(ACCEPT);
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title={`Accept a blind spot of ${of.name}`}
      submit="Submit"
      action={accept}
      onClose={close}
      onSubmit={(typed) =>
        accept.mutate(
          { of, id, by: typed.text('by'), reason: typed.text('reason') },
          {
            onSuccess: ({ acceptBlindSpot: { commit, proposal } }) =>
              proposal ? navigate(`/review/${proposal.id}`) : commit ? navigate(`/log/${commit}`) : close(),
          },
        )
      }
    >
      <p>{message}</p>
      <p>It is accepted from now on, and stays in the evidence. New evidence opens it again.</p>
      <label className="field">
        The id of the person who accepts it
        <input name="by" required maxLength={200} />
      </label>
      <label className="field">
        Reason
        <input name="reason" required maxLength={10_000} />
      </label>
    </FormDialog>
  );
}
