import { batched } from '#ledger';
import { byName, everywhere, type GraphNode, nodesWithIds, perView, type View } from '#lineage';
import {
  byText,
  didYouMean,
  fold,
  getOrCreate,
  type NodeId,
  type RecordedClaim,
  sortedUnique,
  subjectOf,
  type Term,
  uniqueBy,
  VarveError,
} from '#model';

/** A term as it was defined at one moment. */
export interface DefinedTerm extends Omit<Term, 'status' | 'critical' | 'synonyms'> {
  readonly view: View;
  readonly status: NonNullable<Term['status']>;
  readonly critical: boolean;
  readonly synonyms: readonly string[];
  readonly claim: RecordedClaim<'term'>;
}

function defined(view: View, claim: RecordedClaim<'term'>): DefinedTerm {
  const { status = 'approved', critical = false, synonyms = [] } = claim.value;
  return { ...claim.value, view, status, critical, synonyms, claim };
}

/** A few terms serve thousands of nodes, so each is looked up once a view. */
const termsIn = perView<Map<string, Promise<DefinedTerm | null>>>(() => new Map());

export function termWithId(view: View, id: string): Promise<DefinedTerm | null> {
  return getOrCreate(termsIn(view), id, async () => {
    const [claim] = await view.holding([subjectOf('term', id)], 'term');
    return claim ? defined(view, claim) : null;
  });
}

export async function requireTerm(view: View, id: string): Promise<DefinedTerm> {
  const term = await termWithId(view, id);
  if (term) return term;
  const hint = didYouMean(
    id,
    (await everywhere(view, 'term')).map(({ value }) => value.id),
  );
  throw new VarveError('NOT_FOUND', `No term "${id}" is defined at that moment.${hint}`);
}

/** Gives a look-up for the terms on any of these subjects. */
export async function termsOfAll(
  view: View,
  subjects: readonly NodeId[],
): Promise<(ids: readonly NodeId[]) => DefinedTerm[]> {
  const linked = await view.holdingOfAll(subjects, 'termLink');
  const idsOn = (ids: readonly NodeId[]): string[] =>
    sortedUnique(linked(ids).map(({ value }) => value.term));
  const found = await Promise.all(idsOn(subjects).map((id) => termWithId(view, id)));
  const terms = new Map(found.map((term) => [term?.id, term]));
  return (ids) => idsOn(ids).flatMap((id) => terms.get(id) ?? []);
}

const termsOnNodesIn = perView((view) =>
  batched<readonly NodeId[], DefinedTerm[]>(async (nodes) => nodes.map(await termsOfAll(view, nodes.flat()))),
);

export function termsOf({ view, ids }: Pick<GraphNode, 'view' | 'ids'>): Promise<DefinedTerm[]> {
  return termsOnNodesIn(view)(ids);
}

/** A draft or a deprecated term defines nothing. */
export async function isDefined(node: GraphNode): Promise<boolean> {
  return (await termsOf(node)).some(({ status }) => status === 'approved');
}

export async function isCritical(node: GraphNode): Promise<boolean> {
  const [marks, terms] = await Promise.all([node.view.holding(node.ids, 'critical'), termsOf(node)]);
  return marks.length > 0 || terms.some(({ critical }) => critical);
}

/** The term, then each broader one. */
export async function lineOf(term: DefinedTerm): Promise<DefinedTerm[]> {
  const line = new Set([term]);
  for (const { parent } of line) {
    const broader = parent === undefined ? null : await termWithId(term.view, parent);
    if (broader) line.add(broader);
  }
  return [...line];
}

export interface TermSearch {
  readonly text?: string | null;
  readonly status?: string | null;
  readonly critical?: boolean | null;
  readonly parent?: string;
}

/** Terms that hold every word of the text: those that have them in a name first, then the rest. */
export async function searchTerms(
  view: View,
  { text, status, critical, parent }: TermSearch,
): Promise<DefinedTerm[]> {
  const wanted = fold(text ?? '').trim();
  const words = wanted.split(/\s+/);
  const rankOf = ({ id, name, synonyms, definition }: DefinedTerm): number => {
    const names = [id, name, ...synonyms].map(fold);
    const holdsAll = (texts: string[]): boolean =>
      words.every((word) => texts.some((one) => one.includes(word)));
    return [names.includes(wanted), holdsAll(names), holdsAll([...names, fold(definition)])].indexOf(true);
  };
  return (await everywhere(view, 'term'))
    .map((claim) => defined(view, claim))
    .filter(
      (term) => (status ?? term.status) === term.status && (critical ?? term.critical) === term.critical,
    )
    .filter((term) => parent === undefined || term.parent === parent)
    .map((term) => ({ term, rank: rankOf(term) }))
    .filter(({ rank }) => rank >= 0)
    .sort(
      (a, b) =>
        a.rank - b.rank || byText(fold(a.term.name), fold(b.term.name)) || byText(a.term.id, b.term.id),
    )
    .map(({ term }) => term);
}

export async function subjectsAsNodes(view: View, claims: readonly RecordedClaim[]): Promise<GraphNode[]> {
  const nodes = await nodesWithIds(
    view,
    claims.map(({ subject }) => subject),
  );
  return uniqueBy(nodes.values(), ({ id }) => id).sort(byName);
}

export async function usesOf({ view, id }: DefinedTerm): Promise<GraphNode[]> {
  return subjectsAsNodes(
    view,
    (await everywhere(view, 'termLink')).filter(({ value }) => value.term === id),
  );
}

export async function criticalElements(view: View): Promise<GraphNode[]> {
  const terms = new Set((await searchTerms(view, { critical: true })).map(({ id }) => id));
  const links = (await everywhere(view, 'termLink')).filter(({ value }) => terms.has(value.term));
  return subjectsAsNodes(view, [...(await everywhere(view, 'critical')), ...links]);
}
