import { ADMIN, type Caller, type Changed, type Key, type Note, type Roster, stateOf } from '#access';
import { ERASED, type Principal, type Snapshot } from '#ledger';
import type { View } from '#lineage';
import { type AccessValues, unique } from '#model';
import type { RequestContext } from '../context.js';
import { type Page, pageAt, type Position } from '../paging.js';
import type { AccessChangeType, CallerType, KeyType, PrincipalType } from './access.types.js';

async function handlesOf({ names }: Snapshot, ids: readonly string[]): Promise<(id: string) => string> {
  const handles = new Map((await names.partiesByIds(unique(ids))).map(({ id, handle }) => [id, handle]));
  return (id) => handles.get(id) ?? ERASED;
}

export async function presentCaller(context: RequestContext, caller: Caller): Promise<CallerType> {
  const handleOf = await handlesOf((await context.view()).snapshot, caller.parties);
  return {
    name: caller.name,
    actsFor: caller.person.id === caller.id ? null : caller.person.name,
    roles: caller.grants,
    parties: caller.parties.map(handleOf).sort(),
    credential: caller.credential?.kind ?? null,
    expiresAt: caller.credential?.expiresAt ?? null,
  };
}

export async function presentPrincipals(
  context: RequestContext,
  roster: Roster,
  principals: readonly Principal[],
): Promise<PrincipalType[]> {
  const ids = principals.flatMap((one) => [
    ...roster.partiesOf(one),
    ...roster.claimsOf(one, 'groupRights').flatMap(({ value }) => value.parties),
  ]);
  const handleOf = await handlesOf((await context.view()).snapshot, ids);
  const keyed = new Set(roster.liveKeys().map(({ holder }) => holder.id));
  const pipelines = roster.pipelines();
  return principals.map((principal) => {
    const valuesOf = <A extends keyof AccessValues>(aspect: A): AccessValues[A][] =>
      roster.claimsOf(principal, aspect).map(({ value }) => value as AccessValues[A]);
    const builtIn = principal.name === ADMIN ? roster.grantsOf(principal) : [];
    return {
      name: principal.name,
      pipeline: pipelines.has(principal.id),
      grants: [
        ...builtIn.map((grant) => ({ ...grant, commit: null, byGroups: false })),
        ...valuesOf('grant').map((grant) => ({ ...grant, byGroups: false })),
        ...valuesOf('groupRights').flatMap(({ grants, commit }) =>
          grants.map((grant) => ({ ...grant, commit, byGroups: true })),
        ),
      ],
      memberships: [
        ...valuesOf('membership').map(({ party, commit }) => ({
          party: handleOf(party),
          commit,
          byGroups: false,
        })),
        ...valuesOf('groupRights').flatMap(({ parties, commit }) =>
          parties.map((party) => ({ party: handleOf(party), commit, byGroups: true })),
        ),
      ],
      signIns: valuesOf('identity').map(({ issuer, handle }) => ({ issuer, subject: handle })),
      hasKey: keyed.has(principal.id),
    };
  });
}

export function presentKey({ asOf }: Roster, key: Key): KeyType {
  const { id, holder, actsFor, claim } = key;
  const state = stateOf(key, asOf);
  return {
    id,
    principal: holder.name,
    label: claim.value.description,
    actsFor: actsFor?.name ?? null,
    state,
    issuedAt: claim.from,
    expiresAt: claim.value.expiresAt,
    issuingCommit: claim.value.commit,
    revokingCommit: state === 'REVOKED' && 'commit' in claim ? claim.commit : null,
  };
}

/** A page of a list that is read whole. */
export function sliceOf<T>(view: View, all: readonly T[], after: Position | null, size: number): Page<T> {
  const [start, end] = [after?.[1] ?? 0, (after?.[1] ?? 0) + size];
  return pageAt(view, all.slice(start, end), end < all.length ? [0, end] : null);
}

/** The usual reasons name nobody, so that erasing a name leaves none behind. */
export function noteOf(
  { principal }: RequestContext,
  { reason }: { reason?: string | null },
  usual: string,
): Note {
  return { actor: principal, reason: reason ?? usual };
}

export async function presentChange(
  context: RequestContext,
  change: Promise<Changed<Principal>>,
): Promise<AccessChangeType> {
  const { commit, roster, result } = await change;
  const [principal] = (await presentPrincipals(context, roster, [result])) as [PrincipalType];
  return { commit, principal };
}
