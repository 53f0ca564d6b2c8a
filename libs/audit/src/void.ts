import type { Caller } from '#access';
import { ownerActedFor } from '#governance';
import type { Ledger } from '#ledger';
import { type Claim, FILINGS_SOURCE, VarveError } from '#model';
import { FOREVER } from '#time';
import type { Filed } from './filings.js';

interface VoidRequest {
  readonly caller: Caller;
  readonly reason: string;
  readonly party?: string | null;
}

/** Records that a filing was entered by mistake, and gives the commit. `filing` is read at the time of the act. */
export async function voidFiling(
  ledger: Ledger,
  { id, report, claim: { subject }, filedAt }: Filed,
  { caller, reason, party }: VoidRequest,
): Promise<number> {
  await ownerActedFor(caller, report, 'void a filing', party);
  if (caller.person.id !== caller.id)
    throw new VarveError('FORBIDDEN', "A person voids a filing; a pipeline's key cannot.");
  return ledger.write(async (draft) => {
    const earlier = (await draft.claims.about([subject], ['voiding'])).find(
      ({ value }) => value.filing === id,
    );
    if (earlier) return earlier.commit;
    // The filing was never right, so it is void for as long as it has held.
    const claim: Claim = {
      origin: 'MODELED',
      source: FILINGS_SOURCE,
      subject,
      aspect: 'voiding',
      key: String(id),
      value: { filing: id },
      from: filedAt,
      to: FOREVER,
    };
    await draft.record({ close: [], open: [claim] });
    await draft.seal({ kind: 'FILING', actor: caller, reason });
    return draft.commit;
  });
}
