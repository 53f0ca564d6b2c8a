import type { Roster } from '#access';
import type { Draft } from '#ledger';
import { uniqueBy, VarveError } from '#model';
import type { Prepared } from '#modeling';
import { checkNamespaces } from './namespaces.js';
import type { Proposal } from './proposal.js';

/** A proposal must not outlive its author's right to make it. A provider's groups count as last seen. */
export async function checkAuthorsStillMay(
  draft: Draft,
  roster: Roster,
  proposal: Proposal,
  prepared: Prepared,
): Promise<void> {
  for (const principal of uniqueBy([proposal.author, proposal.submitter], ({ id }) => id)) {
    const { grants } = roster.lastSeen(principal);
    await checkNamespaces(draft, prepared, { name: principal.name, grants }).catch((error: unknown) => {
      if (!(error instanceof VarveError && error.code === 'FORBIDDEN')) throw error;
      const lapsed = `Proposal ${proposal.id} could not be made today, so nothing was merged`;
      throw new VarveError('CONFLICT', `${lapsed}: ${error.message}`);
    });
  }
}
