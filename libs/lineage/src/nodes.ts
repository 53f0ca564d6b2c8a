import {
  byText,
  fieldId,
  kindOf,
  mustGet,
  type NamedNode,
  type NodeId,
  type NodeKind,
  unique,
  uniqueBy,
} from '#model';
import { foldersIn, Neighbours } from './neighbours.js';
import type { Place } from './place.js';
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
  const places = ids.map((node) => ({ node, field: null }));
  return uniqueBy(await nodesOfPlaces(view, places), (node) => node.id);
}

/** Its other names, less the folders that it has left, which still find it until something else uses them. */
export function aliasesOf({ view, names }: GraphNode): NamedNode[] {
  return names.slice(1).filter(({ id }) => !foldersIn(view).former.has(id));
}

/** Whether one of a node's names is only where events say that its table is stored. */
export function isFolderOf({ view }: GraphNode, name: NodeId): boolean {
  return foldersIn(view).all.has(name);
}

export function placeOfNode({ id, names, field }: GraphNode): Place {
  return { id, node: names[0].id, field };
}

/** The dataset of a field; any other node is its own. */
export function wholeOf(node: GraphNode): GraphNode {
  return node.field === null ? node : graphNode(node.view, node.names, null);
}

/** For messages only: the parts cannot be told apart again. */
export function titleOf({ name, field }: Pick<GraphNode, 'name' | 'field'>): string {
  return field === null ? name : `${name} › ${field}`;
}

export function byName(a: GraphNode, b: GraphNode): number {
  return (
    byText(a.name, b.name) ||
    byText(a.namespace, b.namespace) ||
    byText(a.field ?? '', b.field ?? '') ||
    byText(a.id, b.id)
  );
}

/** The node at each of these known places, under whichever of its names. */
export async function nodesOfPlaces(
  view: View,
  places: readonly Pick<Place, 'node' | 'field'>[],
): Promise<GraphNode[]> {
  if (places.length === 0) return [];
  const neighbours = new Neighbours(view, null);
  await neighbours.load(places.map(({ node }) => node));
  return nodesAt(view, places, (id) => neighbours.namesOf(id));
}

/** The datasets, jobs and fields that claims have as their subjects, by those ids. */
export async function nodesWithIds(view: View, ids: readonly NodeId[]): Promise<Map<NodeId, GraphNode>> {
  const fields = await view.fieldsByIds(unique(ids).filter((id) => kindOf(id) === 'FIELD'));
  const places = [
    ...unique(ids)
      .filter((id) => kindOf(id) !== 'FIELD')
      .map((id) => ({ id, node: id, field: null })),
    ...fields.map(({ id, dataset, name }) => ({ id, node: dataset, field: name })),
  ];
  const nodes = await nodesOfPlaces(view, places);
  return new Map(places.flatMap(({ id }, index) => (nodes[index] ? [[id, nodes[index]] as const] : [])));
}
