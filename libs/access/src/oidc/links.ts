import { randomUUID } from 'node:crypto';
import { findPrincipal, type Principal, principalNamed } from '#ledger';
import { type AccessValues, canonicalJson, type RecordedClaim, unique, VarveError } from '#model';
import type { Edit } from '../edit.js';
import { OIDC_PREFIX } from '../names.js';
import type { Roster } from '../roster.js';
import { type Bearer, nameFor } from './token-claims.js';

// A link is the claim that a user of the provider is a certain principal.

export interface Link {
  readonly principal: Principal;
  readonly claim: RecordedClaim<'identity'>;
}

/** Users may be able to change their addresses, and each new one makes a commit. */
const MAX_OTHER_NAMES = 20;

export function linkOf(roster: Roster, issuer: string, { subject, replacedSub }: Bearer): Link | undefined {
  const to = (handle: string): Link | undefined => {
    const principal = roster.signingInAs(issuer, handle);
    const claim =
      principal &&
      roster
        .claimsOf(principal, 'identity')
        .find(({ value }) => value.issuer === issuer && value.handle === handle);
    return claim && { principal, claim };
  };
  const bySub = replacedSub === null ? undefined : to(replacedSub);
  return to(subject) ?? (bySub?.claim.value.pinned ? undefined : bySub);
}

export function isUpToDate({ principal, claim: { value } }: Link, bearer: Bearer): boolean {
  const wanted = valueFor(principal, value.issuer, bearer, value);
  return canonicalJson({ ...wanted, commit: value.commit }) === canonicalJson(value);
}

export function firstNameOf(roster: Roster, bearer: Bearer): string {
  return nameFor(bearer, (name) => roster.members().some((member) => member.name === name));
}

/** Makes the bearer's link, or brings it up to date. It keeps its key, so the person's sessions go on. */
export async function recordLink(edit: Edit, issuer: string, bearer: Bearer): Promise<Principal> {
  const link = linkOf(edit.roster, issuer, bearer);
  const principal = link?.principal ?? (await principalFor(edit, issuer, bearer));
  const value = valueFor(principal, issuer, bearer, link?.claim.value);
  await edit.put(principal, ['identity', link?.claim.key ?? randomUUID()], value);
  return principal;
}

function valueFor(
  principal: Principal,
  issuer: string,
  bearer: Bearer,
  recorded?: AccessValues['identity'],
): Omit<AccessValues['identity'], 'commit'> {
  const seen = (recorded?.knownAs ?? []).map(({ handle }) => handle);
  const knownAs = unique([...seen, ...bearer.knownAs.filter((name) => name !== principal.name)])
    .slice(0, MAX_OTHER_NAMES)
    .map((handle) => ({ handle }));
  return {
    issuer,
    handle: bearer.subject,
    ...(bearer.replacedSub !== null && { pinned: true as const }),
    ...(knownAs.length > 0 && { knownAs }),
  };
}

/** A name stays with its first subject even after an unlink, so an address that is given to someone else gives them nothing. */
async function principalFor({ roster, draft }: Edit, issuer: string, bearer: Bearer): Promise<Principal> {
  const name = firstNameOf(roster, bearer);
  const holder = await findPrincipal(draft.session.sql, name);
  if (!holder) return principalNamed(draft.session.sql, name);

  const isOfThisProvider = ({ value }: RecordedClaim<'identity'>): boolean =>
    value.issuer === issuer || name.startsWith(OIDC_PREFIX);
  const last = roster.linksEverOf(holder).filter(isOfThisProvider).at(-1);
  const isTaken =
    roster.pipelines().has(holder.id) ||
    roster.claimsOf(holder, 'identity').some(isOfThisProvider) ||
    (last?.value.issuer === issuer && last.value.handle !== bearer.subject);
  if (!isTaken) return holder;
  throw new VarveError(
    'FORBIDDEN',
    `The name ${name} is someone else's here. An administrator can link the subject ${bearer.subject} to a principal.`,
  );
}
