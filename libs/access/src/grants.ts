import {
  type Grant,
  matchesPattern,
  MAX_NAME_LENGTH,
  type Role,
  ROLES,
  sortedUnique,
  VarveError,
} from '#model';
import { hasRole, namespacesOf } from './caller.js';

export const READING_ROLES: readonly Role[] = ['VIEWER', 'MODELER', 'APPROVER'];
const LIMITED_ROLES: readonly Role[] = ['MODELER', 'PRODUCER'];
/** Only a person approves or administers. */
export const PERSONAL_ROLES: readonly Role[] = ['APPROVER', 'ADMINISTRATOR'];
const MAX_PATTERNS = 100;

/** The namespaces go to those of the roles that can be limited. */
export function grantsOf(roles: readonly Role[], namespaces: readonly string[] | null = null): Grant[] {
  const problem = problemWithLimit(roles, namespaces);
  if (problem) throw new VarveError('BAD_USER_INPUT', `namespaces: ${problem}.`);
  return roles.map((role) => ({ role, namespaces: LIMITED_ROLES.includes(role) ? namespaces : null }));
}

export function problemWithLimit(
  roles: readonly Role[],
  namespaces: readonly string[] | null,
): string | null {
  if (namespaces === null) return null;
  if (roles.includes('ADMINISTRATOR') || !roles.some((role) => LIMITED_ROLES.includes(role)))
    return 'only a modeler or a producer can be limited to namespaces';
  if (namespaces.length === 0 || namespaces.length > MAX_PATTERNS)
    return `give 1 to ${MAX_PATTERNS} namespaces, or leave them out to allow all`;
  return namespaces.some((pattern) => pattern === '' || pattern.length > MAX_NAME_LENGTH)
    ? `a namespace has 1 to ${MAX_NAME_LENGTH} characters`
    : null;
}

/** One grant a role, in a fixed order, allowing what any of these allows. */
export function mergeGrants(grants: readonly Grant[]): Grant[] {
  return ROLES.flatMap((role) => {
    const same = grants.filter((grant) => grant.role === role);
    const namespaces = namespacesOf({ grants: same }, role);
    return same.length === 0 ? [] : [{ role, namespaces: namespaces && sortedUnique(namespaces) }];
  });
}

/** What a pipeline may do: that which both it and its person may, short of approving and administering. */
export function delegated(own: readonly Grant[], persons: readonly Grant[]): Grant[] {
  const person = { grants: persons };
  return own.flatMap(({ role, namespaces }): Grant[] => {
    if (PERSONAL_ROLES.includes(role)) return [];
    if (role === 'VIEWER')
      return READING_ROLES.some((one) => hasRole(person, one)) ? [{ role, namespaces }] : [];
    const shared = inBoth(namespaces, namespacesOf(person, role));
    return shared?.length === 0 ? [] : [{ role, namespaces: shared }];
  });
}

/** The patterns of each list that lie wholly within one of the other's. Two that merely overlap give nothing. */
function inBoth(a: readonly string[] | null, b: readonly string[] | null): readonly string[] | null {
  if (a === null || b === null) return a ?? b;
  const within = (inner: readonly string[], outer: readonly string[]): string[] =>
    inner.filter((pattern) => outer.some((wider) => matchesPattern(wider, pattern)));
  return sortedUnique([...within(a, b), ...within(b, a)]);
}
