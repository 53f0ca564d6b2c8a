import { everywhere, type Place, placeOf, type View } from '#lineage';
import {
  byText,
  didYouMean,
  getOrCreate,
  memoize,
  type NodeId,
  type Policy,
  type RecordedClaim,
  subjectOf,
  uniqueBy,
  VarveError,
} from '#model';
import { type DefinedTerm, lineOf, termsOf } from './glossary.js';

/** A policy as it was defined at one moment. */
export interface DefinedPolicy extends Policy {
  readonly view: View;
  readonly claim: RecordedClaim<'policy'>;
}

/** By id, in that order. */
export const policiesIn = memoize(async (view: View): Promise<ReadonlyMap<string, DefinedPolicy>> => {
  const claims = (await everywhere(view, 'policy')).toSorted((a, b) => byText(a.value.id, b.value.id));
  return new Map(claims.map((claim) => [claim.value.id, { ...claim.value, view, claim }]));
});

export async function requirePolicy(view: View, id: string): Promise<DefinedPolicy> {
  const policies = await policiesIn(view);
  const policy = policies.get(id);
  if (policy) return policy;
  throw new VarveError(
    'NOT_FOUND',
    `No policy "${id}" is defined at that moment.${didYouMean(id, policies.keys())}`,
  );
}

interface Link {
  readonly policy: DefinedPolicy;
  /** The term that brings it, where it is not attached to the node itself. */
  readonly term: DefinedTerm | null;
  readonly claim: RecordedClaim;
}

/** A policy at a place where a modeler put it. */
export interface Attachment extends Link {
  readonly place: Place;
}

async function linksOn(view: View, subjects: readonly string[], term: DefinedTerm | null): Promise<Link[]> {
  const [policies, claims] = await Promise.all([policiesIn(view), view.holding(subjects, 'policyLink')]);
  return claims.flatMap((claim) => {
    const policy = policies.get(claim.value.policy);
    return policy ? [{ policy, term, claim }] : [];
  });
}

const termLinksIn = memoize<View, Map<string, Promise<Link[]>>>(() => new Map());

/** A term's own policies, and those of the broader terms. */
export function linksOfTerm(term: DefinedTerm): Promise<Link[]> {
  const { view } = term;
  return getOrCreate(termLinksIn(view), term.id, async () => {
    const line = await lineOf(term);
    const links = await Promise.all(line.map((one) => linksOn(view, [subjectOf('term', one.id)], one)));
    return uniqueBy(links.flat(), ({ policy }) => policy);
  });
}

async function attachmentsAt(view: View, place: () => Place, ids: readonly NodeId[]): Promise<Attachment[]> {
  const [own, terms] = await Promise.all([linksOn(view, ids, null), termsOf({ view, ids })]);
  const links = terms.length === 0 ? own : [...own, ...(await Promise.all(terms.map(linksOfTerm))).flat()];
  return links.map((link) => ({ ...link, place: place() }));
}

/** The policies on a dataset or job and on its fields. `names` are all its ids, the preferred one first. */
export async function attachmentsOn(
  view: View,
  node: NodeId,
  names: readonly NodeId[],
): Promise<Attachment[]> {
  // Whatever a model says of a field comes with a claim of the field itself.
  const fields = await view.holding(names, 'field');
  const all = await Promise.all([
    attachmentsAt(view, () => placeOf(node), names),
    ...fields.map(({ key, value }) => attachmentsAt(view, () => placeOf(node, value.name), [key])),
  ]);
  return all.flat();
}
