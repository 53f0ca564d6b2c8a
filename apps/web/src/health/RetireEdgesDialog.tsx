import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useAction } from '../api/hooks.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/FormDialog.js';

const RETIRE = graphql(`
  mutation RetireUnseenEdges($job: NodeRef!, $reason: String) {
    retireUnseenEdges(job: $job, reason: $reason) {
      commit
      proposal {
        id
      }
    }
  }
`);

interface Props {
  readonly job: { readonly namespace: string; readonly name: string };
  readonly close: () => void;
}

export function RetireEdgesDialog({ job: { namespace, name }, close }: Props): ReactNode {
  const retire = useAction(RETIRE);
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title={`Retire the edges that ${name} no longer shows`}
      submit="Submit"
      action={retire}
      onClose={close}
      onSubmit={(typed) =>
        retire.mutate(
          { job: { namespace, name }, reason: typed.text('reason') },
          {
            onSuccess: ({ retireUnseenEdges: { commit, proposal } }) =>
              proposal ? navigate(`/review/${proposal.id}`) : commit ? navigate(`/log/${commit}`) : close(),
          },
        )
      }
    >
      <p>They end now, and earlier dates keep them. An edge comes back if a run shows it again.</p>
      <label className="field">
        Reason
        <input name="reason" required maxLength={10_000} />
      </label>
    </FormDialog>
  );
}
