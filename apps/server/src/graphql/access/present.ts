import { ADMIN, type Caller, type Key, type Roster, stateOf } from '#access';
import { ERASED, type Principal, type Snapshot } from '#ledger';
import type { View } from '#lineage';
import { unique } from '#model';
import type { RequestContext } from '../context.js';
import { type Page, pageAt, type Position } from '../paging.js';
import type { CallerType, KeyType, LazyCommit, PrincipalType } from './access.types.js';

const lazily = (context: RequestContext, commit: number | null): LazyCommit =>
  commit === null ? null : () => context.commits.load(commit);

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
  const groupsOf = (principal: Principal) =>
    roster.claimsOf(principal, 'groupRights').map(({ value }) => value);
  const handleOf = await handlesOf(
    (await context.view()).snapshot,
    principals.flatMap((one) => [
      ...roster.partiesOf(one),
      ...groupsOf(one).flatMap(({ parties }) => parties),
    ]),
  );
  const keyed = new Set(roster.liveKeys().map(({ holder }) => holder.id));
  const given = (commit: number | null, byGroups = false) => ({
    byGroups,
    grantedBy: lazily(context, commit),
  });
  return principals.map((principal) => ({
    name: principal.name,
    pipeline: roster.isPipeline(principal),
    grants: [
      ...(principal.name === ADMIN
        ? roster.grantsOf(principal).map((one) => ({ ...one, ...given(null) }))
        : []),
      ...roster.claimsOf(principal, 'grant').map(({ value }) => ({ ...value, ...given(value.commit) })),
      ...groupsOf(principal).flatMap(({ grants, commit }) =>
        grants.map((one) => ({ ...one, ...given(commit, true) })),
      ),
    ],
    memberships: [
      ...roster
        .claimsOf(principal, 'membership')
        .map(({ value }) => ({ party: handleOf(value.party), ...given(value.commit) })),
      ...groupsOf(principal).flatMap(({ parties, commit }) =>
        parties.map((party) => ({ party: handleOf(party), ...given(commit, true) })),
      ),
    ],
    signIns: roster
      .claimsOf(principal, 'identity')
      .map(({ value }) => ({ issuer: value.issuer, subject: value.handle })),
    hasKey: keyed.has(principal.id),
  }));
}

export function presentKey(context: RequestContext, { asOf }: Roster, key: Key): KeyType {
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
    issuedBy: lazily(context, claim.value.commit),
    revokedBy: lazily(context, state === 'REVOKED' && 'commit' in claim ? claim.commit : null),
  };
}

/** A page of a list that is read whole. */
export function sliceOf<T>(view: View, all: readonly T[], after: Position | null, size: number): Page<T> {
  const [start, end] = [after?.[1] ?? 0, (after?.[1] ?? 0) + size];
  return pageAt(view, all.slice(start, end), end < all.length ? [0, end] : null);
}
