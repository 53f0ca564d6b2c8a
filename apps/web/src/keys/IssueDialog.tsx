import type { ReactNode } from 'react';
import { useAction } from '../api/hooks.js';
import type { Role } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { PartyOptions } from '../owners/PartyOptions.js';
import { useDates } from '../time/dates.js';
import { Dialog } from '../ui/Dialog.js';
import { FormDialog, type Typed } from '../ui/FormDialog.js';
import { words } from '../ui/marks.js';

const ISSUE = graphql(`
  mutation IssueKey(
    $principal: String!
    $label: String!
    $roles: [Role!]!
    $namespaces: [String!]
    $parties: [ID!]!
    $actsFor: String
    $expires: Instant
  ) {
    issueKey(
      principal: $principal
      label: $label
      roles: $roles
      namespaces: $namespaces
      parties: $parties
      actsFor: $actsFor
      expires: $expires
    ) {
      secret
      key {
        principal
      }
    }
  }
`);

const ROLES: readonly Role[] = ['VIEWER', 'MODELER', 'APPROVER', 'PRODUCER', 'ADMINISTRATOR'];

export function IssueDialog({ close }: { readonly close: () => void }): ReactNode {
  const issue = useAction(ISSUE);
  const today = useDates().isoDay();
  if (issue.data) {
    const { secret, key } = issue.data.issueKey;
    return (
      <Dialog title={`The key of ${key.principal}`} onClose={close}>
        <p>Copy it now. Varve keeps only its hash, and cannot show it again.</p>
        <input aria-label="The key" readOnly value={secret} onFocus={({ target }) => target.select()} />
      </Dialog>
    );
  }
  const submit = (typed: Typed): void => {
    const namespaces = typed
      .optional('namespaces')
      ?.split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    issue.mutate({
      ...{
        principal: typed.text('principal'),
        label: typed.text('label'),
        roles: typed.all('role') as Role[],
        namespaces,
      },
      ...{
        parties: typed.all('party').filter(Boolean),
        actsFor: typed.optional('actsFor'),
        expires: typed.optional('expires'),
      },
    });
  };
  return (
    <FormDialog title="Issue a key" submit="Issue" action={issue} onClose={close} onSubmit={submit}>
      <div className="pair">
        <label className="field">
          Person or system
          <input name="principal" required autoComplete="off" />
        </label>
        <label className="field">
          Label
          <input name="label" required autoComplete="off" placeholder="Such as Laptop" />
        </label>
      </div>
      <div className="row" role="group" aria-label="Roles to grant">
        {ROLES.map((role) => (
          <label key={role} className="row tight">
            <input type="checkbox" name="role" value={role} /> {words(role)}
          </label>
        ))}
      </div>
      <label className="field">
        Only these namespaces <small>For a modeler or producer. One a line; * stands for any text.</small>
        <textarea name="namespaces" rows={2} />
      </label>
      <div className="pair">
        <label className="field">
          Member of <small>A team, or the person’s own party.</small>
          <input name="party" list="parties" autoComplete="off" />
        </label>
        <PartyOptions id="parties" />
        <label className="field">
          Acts for <small>For a pipeline: its human author.</small>
          <input name="actsFor" autoComplete="off" />
        </label>
        <label className="field">
          Last day <small>In 90 days, unless you give one.</small>
          <input type="date" name="expires" min={today} />
        </label>
      </div>
    </FormDialog>
  );
}
