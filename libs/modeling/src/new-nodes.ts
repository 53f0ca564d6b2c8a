import type { Snapshot } from '#ledger';
import { nearNames } from '#lineage';
import { kindOf, type NamedNode, type NodeKind } from '#model';
import type { Problem } from './problems.js';

export interface NewNode extends NamedNode {
  readonly kind: NodeKind;
  readonly nearMatches: readonly NamedNode[];
}

/** Each look for near matches reads all names, so a first load of a large model gets only this many. */
const MAX_LOOKS = 100;

/** A typo must not make a phantom, so each node that is new comes with the known names that resemble it. */
export async function findNewNodes(
  snapshot: Snapshot,
  nodes: readonly NamedNode[],
): Promise<{ newNodes: NewNode[]; warnings: Problem[] }> {
  const known = new Set((await snapshot.names.byIds(nodes.map(({ id }) => id))).map(({ id }) => id));
  const fresh = nodes.filter(({ id }) => !known.has(id));
  const newNodes: NewNode[] = [];
  for (const [index, { id, namespace, name }] of fresh.entries()) {
    const near = index < MAX_LOOKS ? await nearNames(snapshot, name) : [];
    const kind = kindOf(id);
    newNodes.push({
      id,
      kind,
      namespace,
      name,
      nearMatches: near.filter((other) => kindOf(other.id) === kind),
    });
  }
  const message = `only the first ${MAX_LOOKS} of ${fresh.length} new nodes were compared with known names`;
  return {
    newNodes,
    warnings: fresh.length > MAX_LOOKS && snapshot.commit > 0 ? [{ path: '', message }] : [],
  };
}
