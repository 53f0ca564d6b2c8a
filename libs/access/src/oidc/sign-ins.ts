import { LRUCache } from 'lru-cache';
import type { Ledger, Principal } from '#ledger';
import { type AccessValues, canonicalJson, type RecordedClaim, VarveError } from '#model';
import { FOREVER, type Instant, MILLISECOND } from '#time';
import type { Caller } from '../caller.js';
import { type Edit, editAccess } from '../edit.js';
import { mergeGrants, PERSONAL_ROLES } from '../grants.js';
import { liveRoster, TRUST_MS } from '../live-roster.js';
import { definedParties } from '../parties.js';
import type { Roster } from '../roster.js';
import { firstNameOf, isUpToDate, linkOf, recordLink } from './links.js';
import { Provider } from './provider.js';
import type { OidcSettings } from './settings.js';
import { type Bearer, bearerOf, rightsOfGroups } from './token-claims.js';

type Rights = Omit<AccessValues['groupRights'], 'commit'>;

const NO_RIGHTS: Rights = { grants: [], parties: [] };
/** A producer that signs in gives up after 5 s. */
const MAX_WAIT_MS = 3000;

const APP_ONLY =
  "The token is an application's own, and only a person can approve, administer or act for a party.";
const OVERAGE =
  'The provider left the groups out of the token because there are too many, so they give no rights. ' +
  'Have it send app roles, or only the groups that are assigned to Varve.';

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
    const bearer = bearerOf(token, this.settings);
    const given = bearer.groups && (await this.rightsOf(bearer.groups));
    const rights = given && bearer.isApp ? withoutPersonal(given) : given;
    const { principal, roster } = await this.admit(bearer, rights, token.exp);
    const link = linkOf(roster, this.settings.issuer, bearer);
    if (!link) throw new Error('An admitted subject has no link');

    const expiresAt = Math.min(Math.floor(token.exp * 1000) * MILLISECOND, FOREVER - 1);
    const whole = callerOf(principal, roster, rights ?? NO_RIGHTS, expiresAt);
    const caller = { ...whole, ...(bearer.isApp && withoutPersonal(whole)), caveat: caveatFor(bearer) };
    if (rights === null && caller.grants.length === 0) throw new VarveError('FORBIDDEN', OVERAGE);
    return { caller, link: link.claim.key, groups: [...(bearer.groups ?? [])] };
  }

  /** For a session. Null once its groups give other rights than the last that were recorded. */
  async resume(principal: Principal, groups: readonly string[], roster: Roster): Promise<Caller | null> {
    const rights = await this.rightsOf(groups);
    const stands = groups.length === 0 || isOnRecord(roster, principal, rights);
    return stands ? callerOf(principal, roster, rights, null) : null;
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

  /** `rights` is null where the token does not tell its groups, and then the record of them stays as it is. */
  private async admit(
    bearer: Bearer,
    rights: Rights | null,
    expiry: number,
  ): Promise<{ principal: Principal; roster: Roster }> {
    const { roster } = await liveRoster(this.ledger).present();
    const link = linkOf(roster, this.settings.issuer, bearer);
    const sighting = canonicalJson([bearer.subject, expiry, rights]);
    const isRegrouped =
      link && rights && !this.recorded.has(sighting) && !isOnRecord(roster, link.principal, rights);
    if (link && !isRegrouped && isUpToDate(link, bearer)) {
      this.recorded.set(sighting, true);
      return { principal: link.principal, roster };
    }
    if (!link) refuseStranger(roster, bearer, rights);
    const reason = !link
      ? 'First sign-in'
      : isRegrouped
        ? "A token's groups changed"
        : "A token's names changed";
    const change = await editAccess(
      this.ledger,
      { actor: this.ledger.system, reason },
      (edit) => this.record(edit, bearer, rights),
      MAX_WAIT_MS,
    );
    this.recorded.set(sighting, true);
    return { principal: change.result, roster: change.roster };
  }

  private async record(edit: Edit, bearer: Bearer, rights: Rights | null): Promise<Principal> {
    const principal = await recordLink(edit, this.settings.issuer, bearer);
    if (rights && !isOnRecord(edit.roster, principal, rights))
      await edit.put(principal, ['groupRights', ''], rights);
    return principal;
  }
}

/** Whoever has an account at the provider gets this far, and must not be able to fill the ledger. */
function refuseStranger(roster: Roster, bearer: Bearer, rights: Rights | null): void {
  const name = firstNameOf(roster, bearer);
  if (!isSame(rights ?? NO_RIGHTS, NO_RIGHTS) || roster.members().some((member) => member.name === name))
    return;
  const lack =
    rights === null
      ? 'has been granted no rights'
      : 'is in no group that has rights here, and has been granted none';
  const message = `The token is valid, but ${name} (subject ${bearer.subject}) ${lack}.`;
  throw new VarveError('FORBIDDEN', [message, caveatFor(bearer) ?? []].flat().join(' '));
}

function caveatFor({ isApp, groups }: Bearer): string | undefined {
  if (groups === null) return OVERAGE;
  return isApp ? APP_ONLY : undefined;
}

function withoutPersonal({ grants }: Rights): Rights {
  return { grants: grants.filter(({ role }) => !PERSONAL_ROLES.includes(role)), parties: [] };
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
