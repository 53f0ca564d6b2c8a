import { randomUUID } from 'node:crypto';
import { type Ledger, type Principal, principalNamed, subjectOfPrincipal } from '#ledger';
import { canonicalJson, describeGrant, didYouMean, type Grant, type Role, unique, VarveError } from '#model';
import { DAY, FOREVER, type Instant } from '#time';
import { type Edit, editAccess, type Note } from './edit.js';
import { grantsOf, mergeGrants } from './grants.js';
import { digestOfKey, insertKey, sealOfKey } from './key-table.js';
import { ADMIN, isTopicName } from './names.js';
import { definedParties } from './parties.js';
import type { Key, Roster } from './roster.js';

const DEFAULT_KEY_DAYS = 90;

export interface KeyRequest {
  readonly principal: string;
  readonly label: string;
  /** FOREVER for never. By default in 90 days. */
  readonly expiresAt?: Instant;
  /** The name of the person who answers for a pipeline's key. */
  readonly actsFor?: string;
  /** Given to the principal in the same commit. */
  readonly grants?: readonly Grant[];
  readonly parties?: readonly string[];
}

export interface Changed<T> {
  readonly result: T;
  /** Null where it was so already. */
  readonly commit: number | null;
  /** As it is afterwards. */
  readonly roster: Roster;
}

/** Gives and takes roles, parties, keys and sign-ins. Principals and parties go by name. */
export class Administration {
  constructor(private readonly ledger: Ledger) {}

  /** Replaces the namespaces of a role that the principal has already. */
  grant(note: Note, name: string, grants: readonly Grant[]): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      // A topic can be a producer and nothing else: it has no key, party or sign-in.
      const isTopic = isTopicName(name) && grants.every(({ role }) => role === 'PRODUCER');
      const principal = await (isTopic ? principalNamed(edit.draft.session.sql, name) : edit.principal(name));
      await grant(edit, principal, grants);
      return principal;
    });
  }

  revoke(note: Note, name: string, roles: readonly Role[]): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      if (name === ADMIN) throw builtIn();
      const principal = edit.member(name);
      for (const role of unique(roles)) {
        const held = edit.roster.claimsOf(principal, 'grant').find(({ key }) => key === role);
        await edit.end(held ?? notHeld(edit, principal, `been granted the role ${role.toLowerCase()}`));
      }
      return principal;
    });
  }

  join(note: Note, name: string, parties: readonly string[]): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      const principal = await edit.principal(name);
      await join(edit, principal, parties);
      return principal;
    });
  }

  leave(note: Note, name: string, parties: readonly string[]): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      const principal = edit.member(name);
      // By the table of handles, since a party that has ended can still be left.
      const joined = await edit.draft.names.partiesByIds(edit.roster.partiesOf(principal));
      for (const handle of unique(parties)) {
        const id = joined.find((party) => party.handle === handle)?.id;
        const held = edit.roster.claimsOf(principal, 'membership').find(({ key }) => key === id);
        await edit.end(held ?? notHeld(edit, principal, `been made a member of "${handle}"`));
      }
      return principal;
    });
  }

  /** The secret is in the result alone. */
  issueKey(note: Note, request: KeyRequest): Promise<Changed<{ id: string; secret: string }>> {
    return editAccess(this.ledger, note, async (edit) => {
      const { grants = [], parties = [] } = request;
      const holder = await edit.principal(request.principal);
      refuseOtherLimits(edit, holder, grants);
      await grant(edit, holder, grants);
      await join(edit, holder, parties);
      return issue(edit, holder, request);
    });
  }

  revokeKey(note: Note, id: string): Promise<Changed<{ id: string }>> {
    return editAccess(this.ledger, note, async (edit) => {
      const { claim } = keyWithId(edit, id);
      if (edit.draft.at < claim.to) await edit.end(claim);
      return { id };
    });
  }

  /** Makes a key that a restore suspended work again. */
  resumeKey(note: Note, id: string): Promise<Changed<{ id: string }>> {
    return editAccess(this.ledger, note, async (edit) => {
      const { claim, suspension } = keyWithId(edit, id);
      if (claim.to <= edit.draft.at)
        throw new VarveError('CONFLICT', 'That key has expired or been revoked. Issue a new one.');
      if (suspension) await edit.end(suspension);
      return { id };
    });
  }

  /** Makes whoever has this subject at the provider this principal. */
  link(note: Note, name: string, issuer: string, subject: string): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      if (name === ADMIN)
        throw new VarveError(
          'BAD_USER_INPUT',
          `Nobody signs in as ${ADMIN}. Grant a person its role instead.`,
        );
      const principal = await edit.principal(name);
      const taken = edit.roster.signingInAs(issuer, subject);
      if (taken && taken.id !== principal.id) {
        throw new VarveError(
          'CONFLICT',
          `That subject signs in as ${taken.name} already. Issue keys to ${taken.name}, so that one person has one name.`,
        );
      }
      if (!taken) await edit.put(principal, ['identity', randomUUID()], { issuer, handle: subject });
      return principal;
    });
  }

  /** Ends all that a principal holds, and the keys that act for it. */
  dismiss(note: Note, principal: Principal): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      for (const aspect of ['grant', 'membership', 'identity', 'groupRights'] as const)
        for (const claim of edit.roster.claimsOf(principal, aspect)) await edit.end(claim);
      for (const { holder, actsFor, claim } of edit.roster.liveKeys())
        if (holder.id === principal.id || actsFor?.id === principal.id) await edit.end(claim);
      return principal;
    });
  }

  unlink(note: Note, name: string): Promise<Changed<Principal>> {
    return editAccess(this.ledger, note, async (edit) => {
      const principal = edit.member(name);
      const identities = edit.roster.claimsOf(principal, 'identity');
      if (identities.length === 0) throw new VarveError('NOT_FOUND', `${name} has no sign-in.`);
      for (const claim of [...identities, ...edit.roster.claimsOf(principal, 'groupRights')])
        await edit.end(claim);
      return principal;
    });
  }
}

function keyWithId({ roster }: Edit, id: string): Key {
  const key = roster.keys.find((one) => one.id === id);
  if (key) return key;
  throw new VarveError('NOT_FOUND', 'No key has that id. Give the id from the list, not the secret.');
}

async function grant(edit: Edit, principal: Principal, grants: readonly Grant[]): Promise<void> {
  if (principal.name === ADMIN && grants.length > 0) throw builtIn();
  const checked = grants.flatMap(({ role, namespaces }) => grantsOf([role], namespaces));
  for (const one of mergeGrants(checked)) await edit.put(principal, ['grant', one.role], one);
}

/** Roles belong to the principal, so a new key must not widen or narrow its other keys in passing. */
function refuseOtherLimits({ roster }: Edit, holder: Principal, grants: readonly Grant[]): void {
  for (const wanted of mergeGrants(grants)) {
    const held = roster.grantsOf(holder).find(({ role }) => role === wanted.role);
    if (held && canonicalJson(held) !== canonicalJson(wanted)) {
      throw new VarveError(
        'CONFLICT',
        `${holder.name} is ${describeGrant(held)} already, with all of its keys. Change that by a grant, or leave the role out.`,
      );
    }
  }
}

async function join(edit: Edit, principal: Principal, handles: readonly string[]): Promise<void> {
  if (handles.length === 0) return;
  const parties = await definedParties(edit.draft, edit.draft.at);
  for (const handle of unique(handles)) {
    const party = parties.get(handle);
    if (party === undefined) {
      const hint = didYouMean(handle, parties.keys());
      throw new VarveError('NOT_FOUND', `No model defines the party "${handle}" today.${hint}`);
    }
    await edit.put(principal, ['membership', party], { party });
  }
}

export async function issue(
  edit: Edit,
  holder: Principal,
  { label, actsFor, expiresAt = edit.draft.at + DEFAULT_KEY_DAYS * DAY }: Omit<KeyRequest, 'principal'>,
): Promise<{ id: string; secret: string }> {
  if (expiresAt <= edit.draft.at) throw new VarveError('BAD_USER_INPUT', 'expires: that time has passed.');
  const value = {
    description: label,
    actsFor: actsFor === undefined ? null : subjectOfPrincipal(edit.member(actsFor)),
    expiresAt: expiresAt === FOREVER ? null : expiresAt,
  };
  const made = await insertKey(edit.draft, holder);
  await edit.put(
    holder,
    ['key', made.id],
    { ...value, seal: sealOfKey(digestOfKey(made.secret)) },
    expiresAt,
  );
  return made;
}

function builtIn(): VarveError {
  return new VarveError('BAD_USER_INPUT', `${ADMIN} always has every role. To shut it out, revoke its keys.`);
}

function notHeld({ roster }: Edit, principal: Principal, what: string): never {
  const signsIn = roster.claimsOf(principal, 'groupRights').length > 0;
  const hint = signsIn ? ' What groups give is taken away at the provider.' : '';
  throw new VarveError('NOT_FOUND', `${principal.name} has not ${what}.${hint}`);
}
