import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { findPrincipal, type Ledger, type Principal, principalNamed } from '#ledger';
import { type AccessValues, canonicalJson, type RecordedClaim, VarveError } from '#model';
import { FOREVER, type Instant, MILLISECOND } from '#time';
import type { Caller } from '../caller.js';
import { type Edit, editAccess } from '../edit.js';
import { mergeGrants } from '../grants.js';
import { liveRoster, TRUST_MS } from '../live-roster.js';
import { OIDC_PREFIX } from '../names.js';
import { definedParties } from '../parties.js';
import type { Roster } from '../roster.js';
import { Provider, type Verified } from './provider.js';
import type { OidcSettings } from './settings.js';
import { groupsIn, nameIn, rightsOfGroups } from './token-claims.js';

type Rights = Omit<AccessValues['groupRights'], 'commit'>;

const NO_RIGHTS: Rights = { grants: [], parties: [] };
/** A producer that signs in gives up after 5 s. */
const MAX_WAIT_MS = 3000;

/** Makes callers of a provider's tokens. What their groups give goes on the record before it is first used. */
export class SignIns {
  private readonly provider: Provider;
  /** Two live tokens of one person can differ, and must not make a commit each time that they alternate. */
  private readonly recorded = new LRUCache<string, true>({ max: 10_000 });
  private readonly parties = new LRUCache<'all', Map<string, string>>({
    max: 1,
    ttl: TRUST_MS,
    fetchMethod: async () => {
      const { head, asOf } = await this.ledger.moments().resolve({});
      return definedParties(this.ledger.snapshot(head), asOf);
    },
  });

  constructor(
    private readonly ledger: Ledger,
    private readonly settings: OidcSettings,
  ) {
    this.provider = new Provider(settings);
  }

  /** With the caller comes what a session keeps in the token's place. */
  async signIn(text: string): Promise<{ caller: Caller; link: string; groups: string[] }> {
    const token = await this.provider.verify(text);
    const groups = groupsIn(token, this.settings);
    const rights = await this.rightsOf(groups);
    const { principal, roster } = await this.admit(token, rights);
    const expiresAt = Math.min(Math.floor(token.exp * 1000) * MILLISECOND, FOREVER - 1);
    const link = this.linksOf(principal, roster).find(({ value }) => value.handle === token.sub);
    if (!link) throw new Error('An admitted subject has no link');
    return { caller: callerOf(principal, roster, rights, expiresAt), link: link.key, groups };
  }

  /** For a session. Null once its groups give other rights than the last that were recorded. */
  async resume(principal: Principal, groups: readonly string[], roster: Roster): Promise<Caller | null> {
    const rights = await this.rightsOf(groups);
    return isOnRecord(roster, principal, rights) ? callerOf(principal, roster, rights, null) : null;
  }

  linksOf(principal: Principal, roster: Roster): RecordedClaim<'identity'>[] {
    return roster
      .claimsOf(principal, 'identity')
      .filter(({ value }) => value.issuer === this.settings.issuer);
  }

  private async rightsOf(groups: readonly string[]): Promise<Rights> {
    const { grants, parties: handles } = rightsOfGroups(groups, this.settings);
    const defined = handles.length > 0 ? await this.parties.fetch('all') : undefined;
    return { grants, parties: handles.flatMap((handle) => defined?.get(handle) ?? []).sort() };
  }

  private async admit(token: Verified, rights: Rights): Promise<{ principal: Principal; roster: Roster }> {
    const { roster } = await liveRoster(this.ledger).present();
    const known = roster.signingInAs(this.settings.issuer, token.sub);
    const sighting = canonicalJson([token.sub, token.exp, rights]);
    if (known && (this.recorded.has(sighting) || isOnRecord(roster, known, rights))) {
      this.recorded.set(sighting, true);
      return { principal: known, roster };
    }
    // Whoever has an account at the provider gets this far, and must not be able to fill the ledger.
    const name = nameIn(token, this.settings);
    if (!known && isSame(rights, NO_RIGHTS) && !roster.members().some((member) => member.name === name)) {
      throw new VarveError(
        'FORBIDDEN',
        `The token is valid, but ${name} (subject ${token.sub}) is in no group that has rights here, and has been granted none.`,
      );
    }
    const note = { actor: this.ledger.system, reason: known ? "A token's groups changed" : 'First sign-in' };
    const change = await editAccess(
      this.ledger,
      note,
      (edit) => this.record(edit, token, rights),
      MAX_WAIT_MS,
    );
    this.recorded.set(sighting, true);
    return { principal: change.result, roster: change.roster };
  }

  private async record(edit: Edit, token: Verified, rights: Rights): Promise<Principal> {
    const principal =
      edit.roster.signingInAs(this.settings.issuer, token.sub) ?? (await this.link(edit, token));
    if (!isOnRecord(edit.roster, principal, rights)) await edit.put(principal, ['groupRights', ''], rights);
    return principal;
  }

  /** The subject is pinned to the name, so an address that is later given to someone else gives them nothing. */
  private async link(edit: Edit, token: Verified): Promise<Principal> {
    const { issuer } = this.settings;
    const { roster, draft } = edit;
    const name = nameIn(token, this.settings);
    const holder = await findPrincipal(draft.session.sql, name);
    const isTaken = (by: Principal): boolean =>
      roster.pipelines().has(by.id) ||
      roster
        .claimsOf(by, 'identity')
        .some(({ value }) => value.issuer === issuer || name.startsWith(OIDC_PREFIX));
    if (holder && isTaken(holder)) {
      throw new VarveError(
        'FORBIDDEN',
        `The name ${name} is someone else's here. An administrator can link the subject ${token.sub} to a principal.`,
      );
    }
    const principal = holder ?? (await principalNamed(draft.session.sql, name));
    await edit.put(principal, ['identity', randomUUID()], { issuer, handle: token.sub });
    return principal;
  }
}

function callerOf(principal: Principal, roster: Roster, rights: Rights, expiresAt: Instant | null): Caller {
  return {
    ...principal,
    grants: mergeGrants([...roster.grantsOf(principal), ...rights.grants]),
    parties: [...new Set([...roster.partiesOf(principal), ...rights.parties])],
    person: principal,
    credentialed: true,
    credential: { kind: 'TOKEN', expiresAt },
  };
}

function isOnRecord(roster: Roster, principal: Principal, rights: Rights): boolean {
  return isSame(roster.claimsOf(principal, 'groupRights')[0]?.value ?? NO_RIGHTS, rights);
}

function isSame(a: Rights, b: Rights): boolean {
  return canonicalJson([a.grants, a.parties]) === canonicalJson([b.grants, b.parties]);
}
