import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { send } from '../api/request.js';
import { Dialog } from '../ui/Dialog.js';
import { save } from '../ui/download.js';
import { Problem } from '../ui/Loaded.js';

type Subject =
  | { readonly filing: string }
  | {
      readonly report: { namespace: string; name: string };
      readonly at: { asOf: string; commit: string };
      readonly lookback: number;
    };

async function download(subject: Subject): Promise<void> {
  const response = await send('/api/v1/evidence', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(subject),
  });
  const name = /filename="([^"]+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1];
  save(await response.blob(), name ?? 'evidence.zip');
}

export function EvidenceButton({ subject }: { readonly subject: Subject }): ReactNode {
  const { mutate, isPending, error, reset } = useMutation({ mutationFn: download });
  return (
    <>
      <button
        type="button"
        className="button"
        aria-busy={isPending}
        onClick={() => isPending || mutate(subject)}
      >
        <Download aria-hidden /> {isPending ? 'Making the pack…' : 'Download evidence'}
      </button>
      {error && (
        <Dialog title="The pack could not be made" onClose={reset}>
          <Problem error={error} retry={() => mutate(subject)} />
        </Dialog>
      )}
    </>
  );
}
