import type { GraphNode, View } from '#lineage';
import { type AspectValues, byText, getOrCreate, memoize, sortedUnique, subjectOf, uniqueBy } from '#model';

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

type Defined = 'party' | 'term' | 'policy';

/** A few definitions serve thousands of nodes, so each is looked up once a view. */
const definitionsIn = memoize<View, Map<string, Promise<object | undefined>>>(() => new Map());

function definitionOf<A extends Defined>(
  view: View,
  aspect: A,
  id: string,
): Promise<AspectValues[A] | undefined> {
  return getOrCreate(definitionsIn(view), `${aspect} ${id}`, async () => {
    const [claim] = await view.holding<Defined>([aspect === 'party' ? id : subjectOf(aspect, id)], aspect);
    return claim?.value;
  }) as Promise<AspectValues[A] | undefined>;
}

export async function ownersOf({ view, ids }: GraphNode): Promise<Ownership[]> {
  const claims = uniqueBy(await view.holding(ids, 'owner'), (claim) => claim.key);
  if (claims.length === 0) return [];
  const parties = await Promise.all(claims.map(({ value }) => definitionOf(view, 'party', value.party)));
  const owners = claims.flatMap(({ value: { role } }, index) => {
    const party = parties[index];
    return party
      ? [
          {
            party: { id: party.handle, name: party.fullName, kind: party.kind, email: party.email ?? null },
            role,
          },
        ]
      : [];
  });
  return owners.sort((a, b) => byText(a.role, b.role) || byText(a.party.id, b.party.id));
}

export async function termsOf({ view, ids }: GraphNode): Promise<AspectValues['term'][]> {
  const links = await view.holding(ids, 'termLink');
  return links.length === 0
    ? []
    : definitionsOf(
        view,
        'term',
        links.map(({ value }) => value.term),
      );
}

export async function policiesOf({ view, ids }: GraphNode): Promise<AppliedPolicy[]> {
  const links = await view.holding(ids, 'policyLink');
  if (links.length === 0) return [];
  const policies = await definitionsOf(
    view,
    'policy',
    links.map(({ value }) => value.policy),
  );
  return policies.map((policy) => ({ policy, inherited: false }));
}

async function definitionsOf<A extends Defined>(
  view: View,
  aspect: A,
  ids: string[],
): Promise<AspectValues[A][]> {
  const found = await Promise.all(sortedUnique(ids).map((id) => definitionOf(view, aspect, id)));
  return found.filter((definition) => definition !== undefined);
}
