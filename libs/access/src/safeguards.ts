import type { Principal } from '#ledger';
import { VarveError } from '#model';
import { hasRole } from './caller.js';
import { PERSONAL_ROLES } from './grants.js';
import { ADMIN } from './names.js';
import type { Roster } from './roster.js';

/**
 * What no change may bring about, by whichever steps. `signedIn` is the actor, if an administrator by a token:
 * the only proof that the provider is a way in.
 */
export function checkSafeguards(before: Roster, after: Roster, signedIn: Principal | null): void {
  for (const pipeline of after.pipelines().values()) checkPipeline(after, pipeline);
  if (canBeAdministered(before, signedIn) && !canBeAdministered(after, signedIn)) {
    throw new VarveError(
      'CONFLICT',
      'That would leave no way to administer this store. Give another administrator a key first.',
    );
  }
}

function checkPipeline(roster: Roster, pipeline: Principal): void {
  const { id, name } = pipeline;
  const refuse = (problem: string): never => {
    throw new VarveError(
      'CONFLICT',
      `${name} cannot both be a pipeline, whose keys act for a person, and ${problem}.`,
    );
  };
  const personal = roster.grantsOf(pipeline).find(({ role }) => PERSONAL_ROLES.includes(role));
  if (personal) refuse(name === ADMIN ? 'the administrator' : `have the role ${personal.role.toLowerCase()}`);
  if (roster.keys.some(({ actsFor }) => actsFor?.id === id)) refuse('be the person that a key acts for');
  if (roster.liveKeys().some(({ holder, actsFor }) => holder.id === id && !actsFor))
    refuse('have a key that acts for nobody');
  if (roster.claimsOf(pipeline, 'identity').length > 0) refuse('sign in as a person');
}

function canBeAdministered(roster: Roster, signedIn: Principal | null): boolean {
  const isAdministrator = (principal: Principal): boolean =>
    hasRole({ grants: roster.grantsOf(principal) }, 'ADMINISTRATOR');
  if (roster.liveKeys().some(({ holder, suspension }) => !suspension && isAdministrator(holder))) return true;
  if (!signedIn || roster.claimsOf(signedIn, 'identity').length === 0) return false;
  const byGroups = roster.claimsOf(signedIn, 'groupRights');
  return isAdministrator(signedIn) || byGroups.some(({ value }) => hasRole(value, 'ADMINISTRATOR'));
}
