import { type GraphNode, graphNode, wholeOf } from '#lineage';
import type { NamedNode, NodeId, RecordedClaim } from '#model';

// Any producer can make two names one node, and nobody reviews that. So what grants a right or lifts a policy does
// not pass along such an alias unseen.

/** The names of a node's dataset that the trusted aliases join to one of them. */
export async function namesJoinedTo(
  node: GraphNode,
  name: NodeId,
  trusts: (alias: RecordedClaim<'alias'>) => boolean,
): Promise<Set<NodeId>> {
  const { view, ids } = wholeOf(node);
  const joined = new Set([name]);
  const aliases = ids.length > 1 ? (await view.holding(ids, 'alias')).filter(trusts) : [];
  for (const id of joined) {
    for (const { subject, value } of aliases) {
      if (view.rules.suppressesAlias(subject, value.node, view.asOf)) continue;
      if (subject === id) joined.add(value.node);
      if (value.node === id) joined.add(subject);
    }
  }
  return joined;
}

/** The node under one of its names, with only those of the others that models have joined to it. */
export async function asModeled(node: GraphNode, name: NamedNode): Promise<GraphNode> {
  const joined = await namesJoinedTo(node, name.id, ({ origin }) => origin === 'MODELED');
  const others = node.names.filter(({ id }) => id !== name.id && joined.has(id));
  return graphNode(node.view, [name, ...others], node.field);
}

/** Whether the node has only the names that it had when a claim about it was approved, or that modelers gave it. */
export async function wasApprovedForAllNames(
  node: GraphNode,
  { subject, commit }: RecordedClaim,
): Promise<boolean> {
  const name = node.names[node.ids.indexOf(subject)] ?? node.names[0];
  const joined = await namesJoinedTo(
    node,
    name.id,
    (alias) => alias.origin === 'MODELED' || alias.commit <= commit,
  );
  return node.names.every(({ id }) => joined.has(id));
}
