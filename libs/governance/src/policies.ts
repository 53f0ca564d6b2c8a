import { everywhere, perView, type Place, placeOf, type View } from '#lineage';
import {
  byText,
  didYouMean,
  getOrCreate,
  mustGet,
  type NodeId,
  type Policy,
  type RecordedClaim,
  subjectOf,
  unique,
  uniqueBy,
  VarveError,
} from '#model';
import { type DefinedTerm, lineOf, termsOfAll } from './glossary.js';

/** A policy as it was defined at one moment. */
export interface DefinedPolicy extends Policy {
  readonly view: View;
  readonly claim: RecordedClaim<'policy'>;
}

/** By id, in that order. */
export const policiesIn = perView(async (view): Promise<ReadonlyMap<string, DefinedPolicy>> => {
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

function linksBy(
  policies: ReadonlyMap<string, DefinedPolicy>,
  claims: readonly RecordedClaim<'policyLink'>[],
  term: DefinedTerm | null,
): Link[] {
  return claims.flatMap((claim) => {
    const policy = policies.get(claim.value.policy);
    return policy ? [{ policy, term, claim }] : [];
  });
}

const termLinksIn = perView<Map<string, Promise<Link[]>>>(() => new Map());

/** A term's own policies, and those of the broader terms. */
export function linksOfTerm(term: DefinedTerm): Promise<Link[]> {
  const { view } = term;
  return getOrCreate(termLinksIn(view), term.id, async () => {
    const [policies, line] = await Promise.all([policiesIn(view), lineOf(term)]);
    const links = await Promise.all(
      line.map(async (one) =>
        linksBy(policies, await view.holding([subjectOf('term', one.id)], 'policyLink'), one),
      ),
    );
    return uniqueBy(links.flat(), ({ policy }) => policy);
  });
}

/** The policies on datasets or jobs and on their fields. Each comes with all its ids, the preferred one first. */
export async function attachmentsOn(
  view: View,
  nodes: readonly (readonly [node: NodeId, names: readonly NodeId[]])[],
): Promise<Attachment[]> {
  // Whatever a model says of a field comes with a claim of the field itself.
  const fieldsOf = await view.holdingOfAll(
    nodes.flatMap(([, names]) => names),
    'field',
  );
  const holders = nodes.flatMap(([node, names]) => [
    { node, field: null, ids: names },
    ...fieldsOf(names).map(({ key, value }) => ({ node, field: value.name, ids: [key] })),
  ]);
  const subjects = holders.flatMap(({ ids }) => ids);
  const [policies, linked, termsOf] = await Promise.all([
    policiesIn(view),
    view.holdingOfAll(subjects, 'policyLink'),
    termsOfAll(view, subjects),
  ]);
  const terms = unique(termsOf(subjects));
  const linksOf = new Map(
    await Promise.all(terms.map(async (term) => [term, await linksOfTerm(term)] as const)),
  );
  return holders.flatMap(({ node, field, ids }) =>
    linksBy(policies, linked(ids), null)
      .concat(termsOf(ids).flatMap((term) => mustGet(linksOf, term)))
      .map(({ policy, term, claim }) => ({ policy, term, claim, place: placeOf(node, field) })),
  );
}
