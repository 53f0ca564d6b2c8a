import {
  type Claim,
  type ClaimChange,
  contentOf,
  linksOutOf,
  type NamedField,
  type NodeId,
  outlineOf,
  sourcesIn,
} from '#model';

// What a claim puts in the edge index and among the known fields, whether it is written or only overlaid.

/** The side of an edge that a node stands on. */
export type Side = 'FROM' | 'TO';
export type LinkRole = Side | 'ALIAS' | 'PARENT' | 'LIFECYCLE';

/** The rows of the edge index that a claim has: one a node and side, not one an edge. */
export function linksOf(claim: Claim): { node: NodeId; role: LinkRole }[] {
  const rows = (nodes: Iterable<NodeId>, role: LinkRole): { node: NodeId; role: LinkRole }[] =>
    [...nodes].map((node) => ({ node, role }));
  if (claim.aspect === 'alias') return rows([claim.subject, claim.value.node], 'ALIAS');
  if (claim.aspect === 'parent') return rows([claim.value.job], 'PARENT');
  if (claim.aspect === 'lifecycle') {
    const { subject, value } = claim;
    return rows(new Set([subject, value.change === 'RENAME' ? value.to : subject]), 'LIFECYCLE');
  }
  if (claim.aspect !== 'flow') return [];
  return [...rows(linksOutOf(claim.value).keys(), 'FROM'), ...rows(sourcesIn(claim.value).keys(), 'TO')];
}

/** What a walk over datasets loads of a claim's value. */
export function outlineValueOf(claim: Claim): object {
  return claim.aspect === 'flow' && claim.value.fields ? outlineOf(claim.value) : claim.value;
}

/** The fields that a change may be the first to name. A claim that merely moves in time names none. */
export function fieldsNamedIn({ close, open }: ClaimChange): NamedField[] {
  const merelyMoved = new Set(close.map(contentOf));
  return open.filter((claim) => !merelyMoved.has(contentOf(claim))).flatMap(fieldsOf);
}

function fieldsOf(claim: Claim): NamedField[] {
  switch (claim.aspect) {
    case 'field':
      return [{ dataset: claim.subject, name: claim.value.name }];
    case 'schema':
      return claim.value.fields.map(({ name }) => ({ dataset: claim.subject, name }));
    case 'flow':
      return (claim.value.fields ?? []).flatMap((link) =>
        link.mappings.flatMap(({ from, to }) => [
          { dataset: link.from, name: from },
          ...(to === null ? [] : [{ dataset: link.to, name: to }]),
        ]),
      );
    default:
      return [];
  }
}
