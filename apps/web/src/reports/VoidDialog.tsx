import type { ReactNode } from 'react';
import { useAction } from '../api/hooks.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/FormDialog.js';

const VOID = graphql(`
  mutation VoidFiling($filing: ID!, $reason: String!) {
    voidFiling(filing: $filing, reason: $reason) {
      state
    }
  }
`);

export function VoidDialog({
  filing,
  close,
}: {
  readonly filing: string;
  readonly close: () => void;
}): ReactNode {
  const action = useAction(VOID);
  return (
    <FormDialog
      title={`Void filing ${filing}`}
      submit="Void"
      action={action}
      onClose={close}
      onSubmit={(typed) => action.mutate({ filing, reason: typed.text('reason') }, { onSuccess: close })}
    >
      <p>
        Void a filing only if it was recorded by mistake. It stays on the record with your name and reason,
        and no longer counts as filed. This cannot be taken back.
      </p>
      <label className="field">
        Reason
        <textarea name="reason" required rows={3} maxLength={10_000} />
      </label>
    </FormDialog>
  );
}
