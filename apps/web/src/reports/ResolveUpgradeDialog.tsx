import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/hooks.js';
import type { ResolveUpgradeMutation } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Problem } from '../ui/Loaded.js';

const RESOLVE_UPGRADE = graphql(`
  mutation ResolveUpgrade($reason: String!, $dryRun: Boolean!, $seenAt: ID) {
    resolveUpgrade(reason: $reason, dryRun: $dryRun, seenAt: $seenAt) {
      resolved {
        id
        periodFrom
        periodTo
        report {
          name
        }
      }
      left {
        id
        periodFrom
        periodTo
        report {
          name
        }
      }
    }
  }
`);

interface Props {
  readonly seenAt: string;
  readonly close: () => void;
}

export function ResolveUpgradeDialog({ seenAt, close }: Props): ReactNode {
  const preview = useAction(RESOLVE_UPGRADE);
  const resolve = useAction(RESOLVE_UPGRADE);
  const { mutate: startPreview } = preview;
  useEffect(() => startPreview({ reason: 'Preview', dryRun: true }), [startPreview]);
  const found = preview.data?.resolveUpgrade;
  return (
    <FormDialog
      title="Resolve all that the upgrade restated"
      submit="Resolve as immaterial"
      action={resolve}
      onClose={close}
      onSubmit={(typed) =>
        resolve.mutate({ reason: typed.text('reason'), dryRun: false, seenAt }, { onSuccess: close })
      }
    >
      <Problem error={preview.error} />
      {preview.isPending && <p role="status">Looking through your filings…</p>}
      <Filings
        lead="Only the upgrade has restated these filings, so they will be resolved:"
        filings={found?.resolved}
      />
      <Filings
        lead="A correction has restated these too, so each needs its own answer:"
        filings={found?.left}
      />
      <label className="field">
        Reason
        <textarea name="reason" required rows={3} maxLength={10_000} />
      </label>
    </FormDialog>
  );
}

function Filings({
  lead,
  filings = [],
}: {
  readonly lead: string;
  readonly filings: ResolveUpgradeMutation['resolveUpgrade']['left'] | undefined;
}): ReactNode {
  const dates = useDates();
  if (filings.length === 0) return null;
  return (
    <div>
      <p>{lead}</p>
      <ul>
        {filings.map(({ id, report, periodFrom, periodTo }) => (
          <li key={id}>
            <Link href={`/filings/${id}`}>
              {report.name}, {dates.period(periodFrom, periodTo)}
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
