import {
  type Edges,
  type Fact,
  type FieldLink,
  isWithin,
  type NodeId,
  type Statement,
  type Withdrawal,
} from '#model';

/**
 * The statement as a producer that is limited to these namespaces may make it: of any other node it says only that it
 * read. The result records the limit in `limitedTo`, so that a later reading of the event can be given the same one.
 */
export function limitStatement(
  statement: Statement,
  namespaces: readonly string[] | null | undefined,
): Statement {
  if (!namespaces) return statement;
  const outside = new Set(statement.nodes.filter((node) => !isWithin(namespaces, node)).map(({ id }) => id));
  if (outside.size === 0) return { ...statement, limitedTo: namespaces };

  const isInside = (id: NodeId): boolean => !outside.has(id);
  const fieldLinks = (links: readonly FieldLink[]): FieldLink[] =>
    links.filter(({ to }) => isInside(to)).map((link) => (isInside(link.from) ? link : asForeign(link)));
  const edges = ({ links, fields }: Edges): Edges => ({ links, fields: fieldLinks(fields) });
  const { nodes, exact, guessed, inferred, unlisted, feeds, facets } = statement;
  const limited: Statement = {
    ...statement,
    limitedTo: namespaces,
    nodes: [],
    // Intake refuses such an output, but a later reading of a stored event's SQL can still find one.
    outputs: statement.outputs.filter(isInside),
    columns: fieldLinks(statement.columns),
    facts: statement.facts.flatMap((fact) => limitFact(fact, isInside)),
    ...(inferred && { inferred: fieldLinks(inferred) }),
    ...(unlisted && { unlisted: unlisted.filter(isInside) }),
    ...(feeds && { feeds: feeds.filter(({ to }) => to.every(isInside)) }),
    ...(exact && { exact: edges(exact) }),
    ...(guessed && { guessed: edges(guessed) }),
    ...(facets && { facets: Object.fromEntries(Object.entries(facets).filter(([id]) => isInside(id))) }),
  };
  const mentioned = textsIn(limited);
  return { ...limited, nodes: nodes.filter(({ id }) => mentioned.has(id)) };
}

function limitFact(fact: Fact | Withdrawal, isInside: (id: NodeId) => boolean): (Fact | Withdrawal)[] {
  if (!isInside(fact.subject)) return [];
  if (fact.value === null) return [fact];
  if (fact.aspect === 'alias') return isInside(fact.value.node) ? [fact] : [];
  if (fact.aspect === 'parent' && !isInside(fact.value.job))
    return [{ ...fact, value: { ...fact.value, foreign: true } }];
  return [fact];
}

function asForeign(link: FieldLink): FieldLink {
  return { ...link, mappings: link.mappings.map((mapping) => ({ ...mapping, foreign: true })) };
}

/** Every text in a value, which takes in the ids of all the nodes that any part of a statement names. */
function textsIn(value: unknown, texts = new Set<string>()): Set<string> {
  if (typeof value === 'string') texts.add(value);
  else if (typeof value === 'object' && value !== null)
    for (const part of Object.values(value)) textsIn(part, texts);
  return texts;
}
