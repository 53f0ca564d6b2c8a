import {
  findPrincipal,
  type Principal,
  principalsBySubject,
  type Snapshot,
  subjectOfPrincipal,
} from '#ledger';
import {
  ACCESS_SOURCE,
  type AccessValues,
  byText,
  type Claim,
  type Grant,
  groupBy,
  mustGet,
  type RecordedClaim,
  unique,
  withAspect,
} from '#model';
import { covers, FOREVER, type Instant } from '#time';
import { mergeGrants } from './grants.js';
import { type KeyRow, keyRows, sealOfKey } from './key-table.js';
import { ADMIN } from './names.js';

export interface Key {
  readonly id: string;
  readonly holder: Principal;
  readonly actsFor: Principal | null;
  /** Has no id for the administrator's first key, until that is revoked. */
  readonly claim: Claim<'key'> | RecordedClaim<'key'>;
  readonly suspension: RecordedClaim<'suspension'> | null;
}

export type KeyState = 'ACTIVE' | 'SUSPENDED' | 'EXPIRED' | 'REVOKED';

export function stateOf({ claim, suspension }: Key, at: Instant): KeyState {
  if (at < claim.to) return suspension ? 'SUSPENDED' : 'ACTIVE';
  return claim.to === claim.value.expiresAt ? 'EXPIRED' : 'REVOKED';
}

/** Who held which rights and keys at one moment. */
export class Roster {
  /** All that had been issued by then, oldest first. */
  readonly keys: readonly Key[];
  private readonly holding: ReadonlyMap<string, readonly RecordedClaim[]>;
  private readonly links: ReadonlyMap<string, readonly RecordedClaim<'identity'>[]>;
  private readonly keysByDigest: ReadonlyMap<string, Key | undefined>;
  private readonly byIdentity = new Map<string, Principal>();

  private constructor(
    readonly asOf: Instant,
    claims: readonly RecordedClaim[],
    rows: readonly KeyRow[],
    private readonly principals: ReadonlyMap<string, Principal>,
    admin: Principal | undefined,
  ) {
    const current = claims.filter((claim) => covers(claim, asOf));
    const suspensions = new Map(withAspect(current, 'suspension').map((claim) => [claim.key, claim]));
    this.holding = groupBy(
      current.filter(({ aspect }) => aspect !== 'suspension'),
      (claim) => claim.subject,
    );
    for (const { subject, value } of withAspect(current, 'identity'))
      this.byIdentity.set(JSON.stringify([value.issuer, value.handle]), mustGet(principals, subject));
    const links = withAspect(claims, 'identity').filter(({ from }) => from <= asOf);
    this.links = groupBy(
      links.toSorted((a, b) => a.from - b.from),
      ({ subject }) => subject,
    );

    const recorded = withAspect(claims, 'key');
    const unrecorded = rows.filter(({ id, founding }) => founding && !recorded.some(({ key }) => key === id));
    this.keys = [...(admin ? unrecorded.map((row) => foundingClaim(row, admin)) : []), ...recorded]
      .filter(({ from }) => from <= asOf)
      .sort((a, b) => a.from - b.from)
      .map((claim) => ({
        id: claim.key,
        holder: mustGet(principals, claim.subject),
        actsFor: claim.value.actsFor === null ? null : mustGet(principals, claim.value.actsFor),
        claim,
        suspension: suspensions.get(claim.key) ?? null,
      }));
    const keys = new Map(this.keys.map((key) => [key.id, key]));
    this.keysByDigest = new Map(rows.map(({ id, digest }) => [digest, keys.get(id)]));
  }

  static async read({ claims: reader, session }: Snapshot, asOf: Instant): Promise<Roster> {
    const claims = await reader.ofSources([ACCESS_SOURCE], ['MODELED']);
    const subjects = claims.flatMap((claim) => [
      claim.subject,
      ...(claim.aspect === 'key' && claim.value.actsFor ? [claim.value.actsFor] : []),
    ]);
    const principals = await principalsBySubject(session.sql, unique(subjects));
    const rows = await keyRows(session);
    const admin = await findPrincipal(session.sql, ADMIN);
    if (admin) principals.set(subjectOfPrincipal(admin), admin);
    return new Roster(asOf, claims, rows, principals, admin);
  }

  /** Those who had a right, a live key or a sign-in, by name. */
  members(): Principal[] {
    const keyed = new Set(this.liveKeys().map(({ holder }) => holder.id));
    return [...this.principals]
      .filter(([subject, { id }]) => this.holding.has(subject) || keyed.has(id))
      .map(([, principal]) => principal)
      .sort((a, b) => byText(a.name, b.name));
  }

  claimsOf<A extends keyof AccessValues>(principal: Principal, aspect: A): RecordedClaim<A>[] {
    const claims = this.holding.get(subjectOfPrincipal(principal)) ?? [];
    return claims.filter((claim) => claim.aspect === aspect) as RecordedClaim<A>[];
  }

  grantsOf(principal: Principal): Grant[] {
    if (principal.name === ADMIN) return [{ role: 'ADMINISTRATOR', namespaces: null }];
    return mergeGrants(this.claimsOf(principal, 'grant').map(({ value }) => value));
  }

  partiesOf(principal: Principal): string[] {
    return this.claimsOf(principal, 'membership').map(({ value }) => value.party);
  }

  /** What a principal has been given, together with what its groups gave in the latest token seen. */
  lastSeen(principal: Principal): { grants: Grant[]; parties: string[] } {
    const byGroups = this.claimsOf(principal, 'groupRights').map(({ value }) => value);
    return {
      grants: [...this.grantsOf(principal), ...byGroups.flatMap(({ grants }) => grants)],
      parties: [...this.partiesOf(principal), ...byGroups.flatMap(({ parties }) => parties)],
    };
  }

  /** Two principals may be one person where the tokens of one have carried the other's name. */
  mayBeOnePerson(a: Principal, b: Principal): boolean {
    const isKnownAs = (principal: Principal, { name }: Principal): boolean =>
      this.linksEverOf(principal).some(({ value }) => value.knownAs?.some(({ handle }) => handle === name));
    return a.id === b.id || isKnownAs(a, b) || isKnownAs(b, a);
  }

  /** Those that have not ended, which includes the suspended ones. */
  liveKeys(): Key[] {
    return this.keys.filter(({ claim }) => this.asOf < claim.to);
  }

  keyWith(digest: string): Key | undefined {
    return this.keysByDigest.get(digest);
  }

  signingInAs(issuer: string, subject: string): Principal | undefined {
    return this.byIdentity.get(JSON.stringify([issuer, subject]));
  }

  /** Its sign-ins, ended ones too, oldest first. */
  linksEverOf(principal: Principal): readonly RecordedClaim<'identity'>[] {
    return this.links.get(subjectOfPrincipal(principal)) ?? [];
  }

  /** By id. One stays a pipeline once a key of its has acted for someone, so its work never passes for a person's. */
  pipelines(): Map<number, Principal> {
    return new Map(this.keys.flatMap(({ holder, actsFor }) => (actsFor ? [[holder.id, holder]] : [])));
  }
}

function foundingClaim({ id, digest, createdAt }: KeyRow, admin: Principal): Claim<'key'> {
  return {
    origin: 'MODELED',
    source: ACCESS_SOURCE,
    subject: subjectOfPrincipal(admin),
    aspect: 'key',
    key: id,
    value: {
      description: 'first start',
      actsFor: null,
      expiresAt: null,
      seal: sealOfKey(digest),
      commit: null,
    },
    from: createdAt,
    to: FOREVER,
  };
}
