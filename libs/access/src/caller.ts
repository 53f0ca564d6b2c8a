import type { Principal } from '#ledger';
import { type Grant, type Role, VarveError } from '#model';
import type { Instant } from '#time';

export { type Grant, type Role, ROLES } from '#model';

/** Who is calling, and with which rights. */
export interface Caller extends Principal {
  /** At most one a role. */
  readonly grants: readonly Grant[];
  /** The surrogate ids of the parties that it belongs to. */
  readonly parties: readonly string[];
  /** Who answers for the call: the principal itself, or the author that a pipeline's key names. */
  readonly person: Principal;
  /** False for the one user of `--no-auth`, or of a command that opened the store itself. */
  readonly credentialed: boolean;
  readonly credential?: { readonly kind: 'KEY' | 'TOKEN' | 'PERSONA'; readonly expiresAt: Instant | null };
  /** Why it may lack a right that it expects. A refusal ends with this. */
  readonly caveat?: string;
}

/** An administrator has every role. */
export function hasRole({ grants }: Pick<Caller, 'grants'>, wanted: Role): boolean {
  return grants.some(({ role }) => role === wanted || role === 'ADMINISTRATOR');
}

/** The patterns of the namespaces in which it has the role. Null for all. */
export function namespacesOf({ grants }: Pick<Caller, 'grants'>, wanted: Role): readonly string[] | null {
  const held = grants.filter(({ role }) => role === wanted || role === 'ADMINISTRATOR');
  return held.some(({ namespaces }) => !namespaces)
    ? null
    : held.flatMap(({ namespaces }) => namespaces ?? []);
}

/** Refuses a caller who has none of the roles and is no administrator. */
export function requireRole(caller: Caller, roles: readonly Role[], what: string): void {
  const wanted = roles.length > 0 ? roles : (['ADMINISTRATOR'] as const);
  if (wanted.some((role) => hasRole(caller, role))) return;
  const words = (all: readonly Role[], joint: string): string => all.join(joint).toLowerCase();
  const held = words(
    caller.grants.map(({ role }) => role),
    ' and ',
  );
  const who =
    caller.person.id === caller.id ? caller.name : `${caller.name}, acting for ${caller.person.name},`;
  throw new VarveError(
    'FORBIDDEN',
    `${what} needs the role ${words(wanted, ' or ')}, and ${who} ${held ? `is only ${held}` : 'has no role'}.${caller.caveat ? ` ${caller.caveat}` : ''}`,
  );
}

export function administrator(principal: Principal, credentialed: boolean): Caller {
  const grants = [{ role: 'ADMINISTRATOR', namespaces: null }] as const;
  return { ...principal, grants, parties: [], person: principal, credentialed };
}
