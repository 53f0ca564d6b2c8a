import type { Snapshot } from '#ledger';
import { type Claim, getOrCreate, isDataset, isJob, type NodeId, unique, withAspect } from '#model';
import type { Instant } from '#time';

const edgesOf = ({ from, to }: Claim): Instant[] => [from, to];

/**
 * A change can be harmless on its first day and bite on a later one, when one of these claims begins or ends. Rights are
 * used today, so every future date counts for every node. A past date counts only for the nodes that its claim bears on,
 * since a long history has many.
 */
export async function turningPointsOf(
  { names }: Snapshot,
  claims: readonly Claim[],
  ids: readonly NodeId[],
  now: Instant,
): Promise<(id: NodeId) => Instant[]> {
  const future = unique(claims.flatMap(edgesOf)).filter((at) => at > now);
  const renames = withAspect(claims, 'renamedFrom').map(({ from }) => from);
  const byNode = new Map<NodeId, Instant[]>();
  const byNamespace = new Map<string, Instant[]>();
  const otherNames = new Map<NodeId, NodeId[]>();

  for (const claim of withAspect(claims, 'owner')) {
    const { subject, value } = claim;
    const instants = value.of
      ? getOrCreate(byNamespace, value.of.name, () => [])
      : getOrCreate(byNode, subject, () => []);
    instants.push(...edgesOf(claim));
  }
  const joins = [
    ...withAspect(claims, 'alias'),
    ...withAspect(claims, 'suppressedAlias'),
    ...withAspect(claims, 'renamedFrom'),
  ];
  for (const claim of joins) {
    const pair = [claim.subject, claim.value.node];
    for (const id of pair) {
      getOrCreate(byNode, id, () => []).push(...edgesOf(claim));
      getOrCreate(otherNames, id, () => []).push(...pair);
    }
  }

  const fields = await names.fieldsByIds(ids.filter((id) => !isWhole(id)));
  const datasets = new Map(fields.map(({ id, dataset }) => [id, dataset]));
  const nodes = await names.byIds(
    unique([...ids.filter(isWhole), ...datasets.values(), ...otherNames.keys()]),
  );
  const namespaces = new Map(nodes.map(({ id, namespace }) => [id, namespace]));

  return (id) => {
    const related = new Set([id, datasets.get(id) ?? id]);
    for (const one of related) for (const other of otherNames.get(one) ?? []) related.add(other);
    const own = [...related].flatMap((one) => [
      ...(byNode.get(one) ?? []),
      ...(byNamespace.get(namespaces.get(one) ?? '') ?? []),
    ]);
    return unique([...future, ...renames, ...own]);
  };
}

export function isWhole(id: NodeId): boolean {
  return isDataset(id) || isJob(id);
}
