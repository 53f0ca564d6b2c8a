import { type Caller, hasRole } from '#access';
import { ERASED, type Snapshot } from '#ledger';
import { byText, subjectOf, VarveError } from '#model';
import type { Proposal } from './proposal.js';

// Who may do what to a proposal.

export interface Maintainer {
  readonly id: string;
  readonly handle: string;
}

/** The fewest characters of a digest that stand for it. Its salt is secret, so no one can search for a twin. */
export const SHORT_DIGEST = 12;

export async function maintainersOf({ claims, names }: Snapshot, model: string): Promise<Maintainer[]> {
  const ids = (await claims.about([subjectOf('model', model)], ['maintainer'])).map(
    ({ value }) => value.party,
  );
  const handles = new Map((await names.partiesByIds(ids)).map(({ id, handle }) => [id, handle]));
  return ids
    .map((id) => ({ id, handle: handles.get(id) ?? ERASED }))
    .sort((a, b) => byText(a.handle, b.handle));
}

/** Why the caller may not approve or reject it, or null. `maintainers` are those on record, whatever it proposes. */
export function barToDeciding(
  caller: Caller,
  proposal: Proposal,
  maintainers: readonly Maintainer[],
): string | null {
  const { id, model, author, submitters } = proposal;
  if (!caller.credentialed) return 'Review needs a credential, and this call has none.';
  if (!hasRole(caller, 'APPROVER')) return 'Review needs the approver role.';
  if (caller.person.id !== caller.id) return 'A key that acts for someone else cannot review. Use your own.';
  if ([author, ...submitters].some((one) => one.id === caller.id))
    return (
      `Proposal ${id} is your own, so someone else must review it.` +
      (hasRole(caller, 'ADMINISTRATOR')
        ? ' An administrator who works alone can bypass review, on the record.'
        : '')
    );
  if (maintainers.length > 0 && !maintainers.some((party) => caller.parties.includes(party.id)))
    return `Only members of ${maintainers.map(({ handle }) => handle).join(' or ')} review changes to ${model}.`;
  return null;
}

export function requireAdministrator(caller: Caller, action: string): void {
  if (!hasRole(caller, 'ADMINISTRATOR'))
    throw new VarveError('FORBIDDEN', `Only an administrator can ${action}.`);
}

export function requireOpen({ id, state, decider, commit }: Proposal): void {
  if (state === 'OPEN') return;
  const outcome = `${state.toLowerCase()} by ${decider?.name ?? ERASED}${commit === null ? '' : `, as commit ${commit}`}`;
  throw new VarveError('CONFLICT', `Proposal ${id} has already been ${outcome}.`);
}

export function requireDigest({ id, digest, revision }: Proposal, given: string): void {
  if (given.length >= SHORT_DIGEST && digest.startsWith(given.toLowerCase())) return;
  // The right digest is left out, so that a script cannot approve what nobody has read by trying again.
  const cause = revision > 1 ? 'It has been edited, so read it again.' : 'Read it again.';
  throw new VarveError(
    'CONFLICT',
    `${given} is not the digest of proposal ${id}, so nothing was merged. ${cause}`,
  );
}
