import { unique } from '#model';
import { mergeGrants } from '../grants.js';
import { isOrdinaryName, OIDC_PREFIX } from '../names.js';
import type { Verified } from './provider.js';
import type { GroupRights, OidcSettings } from './settings.js';

/** The name for someone who signs in for the first time: one that the provider vouches for, else their subject. */
export function nameIn(token: Verified, { nameClaim }: OidcSettings): string {
  const given = claimOf(token, nameClaim);
  const vouched = nameClaim !== 'email' || (token.email_verified === true && String(given).includes('@'));
  // Only ASCII is folded: the Kelvin sign would become a k.
  const name = typeof given === 'string' ? given.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : '';
  return vouched && isOrdinaryName(name) ? name : OIDC_PREFIX + token.sub;
}

/** Those of its groups that give rights here. */
export function groupsIn(token: Verified, { groups, groupsClaim }: OidcSettings): string[] {
  return [claimOf(token, groupsClaim)]
    .flat()
    .filter((group): group is string => typeof group === 'string' && groups.has(group));
}

export function rightsOfGroups(names: readonly string[], { groups }: OidcSettings): GroupRights {
  const mapped = names.flatMap((name) => groups.get(name) ?? []);
  return {
    grants: mergeGrants(mapped.flatMap(({ grants }) => grants)),
    parties: unique(mapped.flatMap(({ parties }) => parties)),
  };
}

/** A claim's own name may hold dots, as a URL does. Failing that, they lead into nested objects. */
function claimOf(token: Verified, name: string): unknown {
  const within = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  return within(token, name) ?? name.split('.').reduce(within, token);
}
