import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useAction } from '../api/hooks.js';
import { graphql } from '../generated/index.js';
import { FormDialog, type Typed } from '../ui/FormDialog.js';
import { PartyOptions } from './PartyOptions.js';

const HAND_OVER = graphql(`
  mutation HandOver($edit: ModelEdit!) {
    editModel(edit: $edit) {
      commit
      proposal {
        id
      }
    }
  }
`);

export function HandoverDialog({
  from,
  close,
}: {
  readonly from: { id: string; name: string };
  readonly close: () => void;
}): ReactNode {
  const handOver = useAction(HAND_OVER);
  const [, navigate] = useLocation();
  const submit = (typed: Typed): void => {
    const on = typed.text('on');
    const edit = {
      model: 'handovers',
      validFrom: on,
      reason: typed.text('reason'),
      handovers: [{ from: from.id, to: typed.text('to'), on }],
    };
    handOver.mutate(
      { edit },
      {
        onSuccess: ({ editModel: { commit, proposal } }) =>
          proposal ? navigate(`/review/${proposal.id}`) : commit ? navigate(`/log/${commit}`) : close(),
      },
    );
  };
  return (
    <FormDialog
      title={`Hand over all that ${from.name} holds`}
      submit="Submit"
      action={handOver}
      onClose={close}
      onSubmit={submit}
    >
      <p>
        Its roles and the controls that it performs go to another party, in every model. Earlier dates keep
        their owner.
      </p>
      <div className="pair">
        <label className="field">
          To
          <input name="to" required list="successors" autoComplete="off" />
        </label>
        <PartyOptions id="successors" />
        <label className="field">
          From the day
          <input type="date" name="on" required />
        </label>
      </div>
      <label className="field">
        Reason
        <input name="reason" required maxLength={10_000} />
      </label>
    </FormDialog>
  );
}
