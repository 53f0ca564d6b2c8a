import type { GraphNode, View } from '#lineage';
import { type AspectValues, byText, sortedUnique, subjectOf, uniqueBy } from '#model';

export interface Party {
  readonly id: string;
  readonly name: string;
  readonly kind: string;
  readonly email: string | null;
}

export interface Ownership {
  readonly party: Party;
  readonly role: string;
}

export interface AppliedPolicy {
  readonly policy: AspectValues['policy'];
  readonly inherited: boolean;
}

// Owners, terms and policies from several models add up. Each is read at the view's two times, as is its
// definition, which the modeling rules keep alive for as long as it is in use.

export async function ownersOf({ view, ids }: GraphNode): Promise<Ownership[]> {
  const claims = uniqueBy(await view.holding(ids, 'owner'), (claim) => claim.key);
  const owners = await Promise.all(
    claims.map(async ({ value: { party, role } }) =>
      (await view.holding([party], 'party')).map(({ value }) => ({
        party: { id: value.handle, name: value.fullName, kind: value.kind, email: value.email ?? null },
        role,
      })),
    ),
  );
  return owners.flat().sort((a, b) => byText(a.role, b.role) || byText(a.party.id, b.party.id));
}

export async function termsOf({ view, ids }: GraphNode): Promise<AspectValues['term'][]> {
  const links = await view.holding(ids, 'termLink');
  return definitions(
    view,
    'term',
    links.map(({ value }) => value.term),
  );
}

export async function policiesOf({ view, ids }: GraphNode): Promise<AppliedPolicy[]> {
  const links = await view.holding(ids, 'policyLink');
  const policies = await definitions(
    view,
    'policy',
    links.map(({ value }) => value.policy),
  );
  return policies.map((policy) => ({ policy, inherited: false }));
}

async function definitions<A extends 'term' | 'policy'>(
  view: View,
  aspect: A,
  ids: string[],
): Promise<AspectValues[A][]> {
  const claims = await view.holding(
    sortedUnique(ids).map((id) => subjectOf(aspect, id)),
    aspect,
  );
  return claims.map(({ value }) => value);
}
