import { everywhere, type GraphNode, nodesWithIds, perView, type Place } from '#lineage';
import { groupBy, mustGet, type RecordedClaim } from '#model';
import { type DefinedPolicy, policiesIn } from './policies.js';
import { wasApprovedForAllNames } from './trust.js';

export interface PolicyException {
  readonly policy: DefinedPolicy;
  readonly reason: string;
  /** False once an event has given the node another name, which its approver did not see. */
  readonly inForce: boolean;
  readonly claim: RecordedClaim;
}

export async function exceptionsOf(node: GraphNode): Promise<PolicyException[]> {
  const [policies, claims] = await Promise.all([
    policiesIn(node.view),
    node.view.holding(node.ids, 'policyException'),
  ]);
  const exceptions = claims.map(async (claim) => {
    const policy = policies.get(claim.value.policy);
    return policy
      ? [{ policy, reason: claim.value.reason, inForce: await wasApprovedForAllNames(node, claim), claim }]
      : [];
  });
  return (await Promise.all(exceptions)).flat();
}

/** Whether an exception covers a place: its own, its dataset's, or that of a struct that it is in. */
export type Excepts = (policy: string, place: Pick<Place, 'node' | 'field'>) => boolean;

export const exceptionsIn = perView(async (view): Promise<Excepts> => {
  const claims = await everywhere(view, 'policyException');
  const nodes = await nodesWithIds(
    view,
    claims.map(({ subject }) => subject),
  );
  const inForce = claims.map(async (claim) => {
    const node = mustGet(nodes, claim.subject);
    return (await wasApprovedForAllNames(node, claim)) ? [{ node, policy: claim.value.policy }] : [];
  });
  const byNode = groupBy((await Promise.all(inForce)).flat(), ({ node }) => node.names[0].id);
  return (policy, { node, field }) =>
    byNode
      .get(node)
      ?.some(
        ({ node: { field: own }, ...one }) =>
          one.policy === policy && (own === null || own === field || field?.startsWith(`${own}.`)),
      ) ?? false;
});
