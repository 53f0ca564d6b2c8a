import { ERASED, principalsBySubject, type Snapshot } from '#ledger';
import {
  type Claim,
  describeFact,
  describeName,
  groupBy,
  idsShownBy,
  type NamedField,
  type NamedNode,
  subjectNameOf,
  unique,
  uniqueBy,
} from '#model';

/** A claim in words. */
export interface Described {
  /** The name of the node that it is about; null for a party, term, policy or model. */
  readonly subjectName: string | null;
  /** The job or dataset whose events say it, or the model. */
  readonly sourceName: string;
  readonly summary: string;
}

/** Names that a preview brings along, since no commit knows them yet. */
export interface Unrecorded {
  readonly nodes: readonly NamedNode[];
  readonly fields: readonly (NamedField & { readonly id: string })[];
  readonly parties: ReadonlyMap<string, string>;
}

const NONE: Unrecorded = { nodes: [], fields: [], parties: new Map() };

export async function describeClaims<C extends Claim>(
  { names, session }: Snapshot,
  claims: readonly C[],
  unrecorded = NONE,
): Promise<(C & Described)[]> {
  const fromEvents = (claim: Claim): boolean => claim.origin === 'OBSERVED' || claim.origin === 'DECLARED';
  const ids = unique(
    claims.flatMap((claim) => [...idsShownBy(claim), ...(fromEvents(claim) ? [claim.source] : [])]),
  );
  const fields = [...(await names.fieldsByIds(ids)), ...unrecorded.fields];
  const nodes = [
    ...(await names.byIds([...ids, ...fields.map(({ dataset }) => dataset)])),
    ...unrecorded.nodes,
  ];

  const namesakes = groupBy(
    uniqueBy(nodes, ({ id }) => id),
    ({ name }) => name,
  );
  const differs = (node: NamedNode): boolean =>
    (namesakes.get(node.name) ?? []).some(({ namespace }) => namespace !== node.namespace);
  const labels = new Map(nodes.map((node) => [node.id, differs(node) ? describeName(node) : node.name]));
  for (const { id, dataset, name } of fields) labels.set(id, `${labels.get(dataset) ?? ''}.${name}`);
  for (const [handle, id] of unrecorded.parties) labels.set(id, handle);
  const unnamed = ids.filter((id) => !labels.has(id));
  for (const { id, handle } of await names.partiesByIds(unnamed)) labels.set(id, handle);
  for (const [id, { name }] of await principalsBySubject(session.sql, unnamed)) labels.set(id, name);

  const label = (id: string): string => labels.get(id) ?? ERASED;
  return claims.map((claim) => ({
    ...claim,
    subjectName: subjectNameOf(claim, label),
    sourceName: fromEvents(claim) ? label(claim.source) : claim.source,
    summary: describeFact(claim, label),
  }));
}
