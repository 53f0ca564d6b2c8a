import { type Caller, hasRole, type Roster } from '#access';
import { ERASED } from '#ledger';
import { VarveError } from '#model';
import type { Proposal } from './proposal.js';
import { isMetBy, outstanding, type Requirement } from './requirements.js';

// Who may do what to a proposal.

/** The fewest characters of a digest that stand for it. Its salt is secret, so no one can search for a twin. */
export const SHORT_DIGEST = 12;

/** Why the caller may not approve or reject it, or null. */
export function barToDeciding(
  caller: Caller,
  proposal: Proposal,
  requirements: readonly Requirement[],
  roster: Roster,
): string | null {
  const { id, author, submitters } = proposal;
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
  const twin = [author, ...submitters].find((one) => roster.mayBeOnePerson(one, caller));
  if (twin)
    return `Proposal ${id} is by ${twin.name}, whom a sign-in shows to be you, so someone else must review it.`;

  const awaited = outstanding(requirements);
  const eligible = awaited.length > 0 ? awaited : requirements;
  if (eligible.length === 0 || eligible.some((requirement) => isMetBy(caller, requirement))) return null;
  return [
    ...approvalsForTeamsOf(caller, requirements),
    ...eligible.map(({ handles, subject }) => `Only members of ${handles.join(' or ')} review ${subject}.`),
  ].join(' ');
}

/** Someone whose team has approved needs to hear that, or the refusal reads as if their team had no say. */
function approvalsForTeamsOf(caller: Caller, requirements: readonly Requirement[]): string[] {
  return requirements.flatMap((requirement) => {
    const { approvedBy, handles } = requirement;
    if (approvedBy === null || !isMetBy(caller, requirement)) return [];
    const who = approvedBy === caller.name ? 'You have' : `${approvedBy} has`;
    return `${who} approved it for ${handles.join(' or ')}.`;
  });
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
