import { unique } from '#model';
import { mergeGrants } from '../grants.js';
import { isOrdinaryName, OIDC_PREFIX } from '../names.js';
import type { Verified } from './provider.js';
import type { GroupRights, OidcSettings } from './settings.js';
import { isAppOnly, isEntra, isOkta } from './token-kind.js';

/** What a token says of whoever holds it. */
export interface Bearer {
  /** The id that the provider never gives to anyone else. */
  readonly subject: string;
  /** The token's own `sub`, where the provider has a better id. A link made to it moves to that id when it is first used. */
  readonly replacedSub: string | null;
  readonly isApp: boolean;
  /** The names that the provider vouches for, the preferred one first. */
  readonly vouchedNames: readonly string[];
  /** Every address and login in the token, whoever may have chosen it. */
  readonly knownAs: readonly string[];
  /** Those of its groups that give rights here. Null where the provider left the list out for being too long. */
  readonly groups: readonly string[] | null;
}

export function bearerOf(token: Verified, settings: OidcSettings): Bearer {
  // Okta's sub is a login, which passes to its next holder. Entra's is one that an administrator cannot look up.
  const id = isOkta(token) ? (token.uid ?? token.cid) : isEntra(token) ? token.oid : undefined;
  const hasId = typeof id === 'string' && /^.{1,255}$/.test(id);
  const isApp = isAppOnly(token);
  const named = settings.nameClaim === 'email' ? null : namesAmong([claimOf(token, settings.nameClaim)]);
  const logins = [
    token.email,
    token.upn,
    token.unique_name,
    token.preferred_username,
    isOkta(token) && token.sub,
  ];
  return {
    subject: hasId ? id : token.sub,
    replacedSub: hasId ? token.sub : null,
    isApp,
    vouchedNames:
      named ?? (isApp ? [] : namesAmong(vouchedAddresses(token)).filter((name) => name.includes('@'))),
    knownAs: isApp ? [] : namesAmong([...(named ?? []), ...logins]),
    groups: groupsIn(token, settings),
  };
}

/** The name for someone who signs in for the first time. One that a principal has already goes before the others. */
export function nameFor({ vouchedNames, subject }: Bearer, isInUse: (name: string) => boolean): string {
  return vouchedNames.find(isInUse) ?? vouchedNames[0] ?? OIDC_PREFIX + subject;
}

export function rightsOfGroups(names: readonly string[], { groups }: OidcSettings): GroupRights {
  const mapped = names.flatMap((name) => groups.get(name) ?? []);
  return {
    grants: mergeGrants(mapped.flatMap(({ grants }) => grants)),
    parties: unique(mapped.flatMap(({ parties }) => parties)),
  };
}

function vouchedAddresses(token: Verified): unknown[] {
  const email = token.email_verified === true && token.email;
  if (isOkta(token)) return [email, token.sub];
  if (!isEntra(token)) return [email];
  // A member's login is set by the tenant, in a domain that it has verified. A guest's is set elsewhere.
  const isGuest = token.acct === 1 || (token.idp !== undefined && token.idp !== token.iss);
  const logins = isGuest ? [] : [token.upn, token.preferred_username];
  return [email, token.xms_edov === true && token.email, ...logins];
}

function namesAmong(values: readonly unknown[]): string[] {
  const texts = values.filter((value) => typeof value === 'string');
  // Only ASCII is folded: the Kelvin sign would become a k.
  return unique(texts.map((text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()))).filter(
    isOrdinaryName,
  );
}

function groupsIn(token: Verified, { groups, groupsClaim }: OidcSettings): string[] | null {
  const given = claimOf(token, groupsClaim);
  const isElsewhere =
    within(token._claim_names, groupsClaim) !== undefined ||
    (groupsClaim === 'groups' && token.hasgroups === true);
  if (given === undefined && isElsewhere && groups.size > 0) return null;
  return [given].flat().filter((group): group is string => typeof group === 'string' && groups.has(group));
}

/** A claim's own name may hold dots, as a URL does. Failing that, they lead into nested objects. */
function claimOf(token: Verified, name: string): unknown {
  return within(token, name) ?? name.split('.').reduce(within, token);
}

function within(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key)
    ? Reflect.get(value, key)
    : undefined;
}
