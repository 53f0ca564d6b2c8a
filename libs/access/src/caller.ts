import type { Principal } from '#ledger';

export const ROLES = ['VIEWER', 'MODELER', 'APPROVER', 'PRODUCER', 'ADMINISTRATOR'] as const;
export type Role = (typeof ROLES)[number];

export interface Grant {
  readonly role: Role;
  /** Patterns of the namespaces that a producer or modeler is limited to. Null for all. */
  readonly namespaces: readonly string[] | null;
}

/** Who is calling, and with which rights. */
export interface Caller extends Principal {
  readonly grants: readonly Grant[];
  /** The surrogate ids of the parties that it belongs to. */
  readonly parties: readonly string[];
  /** Who answers for the call: the principal itself, or the author that a pipeline's key names. */
  readonly person: Principal;
  /** False for the one user of `--no-auth`, or of a command that opened the store itself. */
  readonly credentialed: boolean;
}

/** An administrator has every role. */
export function hasRole({ grants }: Caller, wanted: Role): boolean {
  return grants.some(({ role }) => role === wanted || role === 'ADMINISTRATOR');
}

export function administrator(principal: Principal, credentialed: boolean): Caller {
  const grants = [{ role: 'ADMINISTRATOR', namespaces: null }] as const;
  return { ...principal, grants, parties: [], person: principal, credentialed };
}
