import type { Instant } from '#time';
import { matchesPattern } from './naming.js';
import type { Name } from './node.js';

export const ROLES = ['VIEWER', 'MODELER', 'APPROVER', 'PRODUCER', 'ADMINISTRATOR'] as const;
export type Role = (typeof ROLES)[number];

export interface Grant {
  readonly role: Role;
  /** Patterns of the namespaces that a producer or modeler is limited to. Null for all. */
  readonly namespaces: readonly string[] | null;
}

/** Ending a claim writes it anew, so each names the commit that first made it. */
interface Given {
  readonly commit: number;
}

/** What can be claimed of a principal. The subject comes from its salted digest, never from its name. */
export interface AccessValues {
  grant: Given & Grant;
  membership: Given & { readonly party: string };
  key: {
    readonly description: string;
    /** The subject of the person who answers for a pipeline's key. */
    readonly actsFor: string | null;
    readonly expiresAt: Instant | null;
    /** A hash of the key's stored digest, so that no other secret can be put in its place unseen. */
    readonly seal: string;
    /** Null for the administrator's first key. */
    readonly commit: number | null;
  };
  /** The key with this id came back with a backup, and does not work until an administrator resumes it. */
  suspension: Given;
  /** Who the principal is to an OIDC provider. */
  identity: Given & {
    readonly issuer: string;
    readonly handle: string;
    /** The handle is the provider's lasting id, so no token's `sub` may match it. */
    readonly pinned?: true;
    /** The other addresses and logins that its tokens have carried. They confer nothing, and only review reads them. */
    readonly knownAs?: readonly { readonly handle: string }[];
  };
  /** What its groups gave it in the latest token seen. This is a record, and confers nothing. */
  groupRights: Given & {
    readonly grants: readonly Grant[];
    readonly parties: readonly string[];
  };
}

/** Whether a limit to these patterns of namespaces takes in a name. With no limit, every name is within. */
export function isWithin(namespaces: readonly string[] | null | undefined, { namespace }: Name): boolean {
  return namespaces?.some((pattern) => matchesPattern(pattern, namespace)) ?? true;
}

export function describeGrant({ role, namespaces }: Grant): string {
  return role.toLowerCase() + (namespaces ? ` in ${namespaces.join(', ')}` : '');
}
