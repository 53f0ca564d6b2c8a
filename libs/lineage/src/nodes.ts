import {
  fieldId,
  kindOf,
  mustGet,
  type NamedNode,
  type NodeId,
  type NodeKind,
  unique,
  uniqueBy,
} from '#model';
import { Neighbours } from './neighbours.js';
import type { View } from './view.js';

/** A dataset, job or field at one moment. */
export interface GraphNode {
  readonly view: View;
  readonly id: NodeId;
  readonly kind: NodeKind;
  readonly namespace: string;
  readonly name: string;
  readonly field: string | null;
  /** All the names of the dataset or job, the preferred one first. */
  readonly names: readonly [NamedNode, ...NamedNode[]];
  /** The node's id under each of those names: the subjects of the claims about it. */
  readonly ids: readonly NodeId[];
}

export function graphNode(view: View, names: GraphNode['names'], field: string | null): GraphNode {
  const [{ id: own, namespace, name }] = names;
  const ids = names.map(({ id }) => (field === null ? id : fieldId(id, field)));
  const id = ids[0] ?? own;
  return { view, id, kind: kindOf(id), namespace, name, field, names, ids };
}

/** The nodes at these places, whose aliases are already known. */
export async function nodesAt(
  view: View,
  places: readonly { readonly node: NodeId; readonly field: string | null }[],
  namesOf: (id: NodeId) => readonly NodeId[],
): Promise<GraphNode[]> {
  const found = await view.snapshot.names.byIds(unique(places.flatMap(({ node }) => namesOf(node))));
  const names = new Map(found.map((name) => [name.id, name]));
  return places.map(({ node, field }) =>
    graphNode(view, namesOf(node).map((id) => mustGet(names, id)) as [NamedNode, ...NamedNode[]], field),
  );
}

/** The distinct nodes that these known names stand for, in their order. */
export async function nodesNamed(view: View, ids: readonly NodeId[]): Promise<GraphNode[]> {
  if (ids.length === 0) return [];
  const neighbours = new Neighbours(view, null);
  await neighbours.load(ids);
  const places = ids.map((node) => ({ node, field: null }));
  return uniqueBy(await nodesAt(view, places, (id) => neighbours.namesOf(id)), (node) => node.id);
}
