import {
  datasetAt,
  identityOf,
  includes,
  type Items,
  keyOf,
  type Name,
  nameOf,
  type Place,
  type Properties,
} from './parts.js';

// A draft holds only what its author changed. So it stays right when the day or the model is picked afterwards,
// or the record moves on, and it cannot carry another source's claims.

export interface Delta<Item> {
  readonly add: readonly Item[];
  readonly remove: readonly Item[];
}

type Deltas = { readonly [List in keyof Items]?: Delta<Items[List]> };

/** An empty text clears a property. */
export interface Changes extends Deltas {
  readonly set: Properties;
}

export interface DraftField extends Changes {
  readonly name: string;
  readonly removed?: boolean;
}

export interface DraftNode extends Changes {
  readonly place: Place;
  /** Its name was typed and not picked, so it may be mended. */
  readonly isTyped?: boolean;
  readonly fields: readonly DraftField[];
}

export interface Draft {
  readonly model: string;
  readonly validFrom: string;
  readonly reason: string;
  readonly nodes: readonly DraftNode[];
  readonly parties: readonly { readonly id: string; readonly name: string; readonly kind: string }[];
  readonly terms: readonly { readonly id: string; readonly name: string; readonly definition: string }[];
}

export const EMPTY_DRAFT: Draft = { model: '', validFrom: '', reason: '', nodes: [], parties: [], terms: [] };

export function draftOf(draft: Draft, place: Place): DraftNode {
  return draft.nodes.find((node) => keyOf(node.place) === keyOf(place)) ?? { place, set: {}, fields: [] };
}

export function isUsed(delta: Delta<unknown> | undefined): boolean {
  return delta !== undefined && delta.add.length + delta.remove.length > 0;
}

export function isChanged(node: DraftNode): boolean {
  const { set, fields, owners, terms, policies, sameAs, inputs, outputs, mappings } = node;
  const deltas = [owners, terms, policies, sameAs, inputs, outputs, mappings];
  return Object.keys(set).length + fields.length > 0 || deltas.some(isUsed);
}

export function applied<Item>(items: readonly Item[], delta: Delta<Item> | undefined): Item[] {
  const touched = new Set([...(delta?.add ?? []), ...(delta?.remove ?? [])].map(identityOf));
  return [...items.filter((item) => !touched.has(identityOf(item))), ...(delta?.add ?? [])];
}

/** Adding what was removed, or removing what was added, leaves no trace. */
export function withItem<Target extends Changes, List extends keyof Items>(
  target: Target,
  list: List,
  way: keyof Delta<unknown>,
  item: Items[List],
): Target {
  const deltas: Deltas = target;
  const delta: Delta<Items[List]> = deltas[list] ?? { add: [], remove: [] };
  const other = way === 'add' ? 'remove' : 'add';
  if (includes(delta[way], item)) return target;
  const rest = delta[other].filter((one) => identityOf(one) !== identityOf(item));
  const changed = rest.length < delta[other].length ? { [other]: rest } : { [way]: [...delta[way], item] };
  return { ...target, [list]: { ...delta, ...changed } };
}

/** A property that is put back to what the model says is no change. */
export function withProperties<Target extends Changes>(
  target: Target,
  set: Properties,
  said: Properties,
): Target {
  const asSaid = (key: string, value: unknown): boolean =>
    key in set && identityOf(value || null) === identityOf(said[key as keyof Properties] || null);
  const entries = Object.entries({ ...target.set, ...set }).filter(([key, value]) => !asSaid(key, value));
  return { ...target, set: Object.fromEntries(entries) };
}

/** Brings the node into the draft, if it is not there. */
export function withNode(draft: Draft, place: Place, change = (node: DraftNode): DraftNode => node): Draft {
  const node = draftOf(draft, place);
  const nodes = draft.nodes.includes(node) ? draft.nodes : [...draft.nodes, node];
  return { ...draft, nodes: nodes.map((one) => (one === node ? change(node) : one)) };
}

/** A change to null forgets what the draft said of the field. */
export function withField(
  node: DraftNode,
  name: string,
  change: (field: DraftField) => DraftField | null,
): DraftNode {
  const field = node.fields.find((one) => one.name === name) ?? { name, set: {} };
  const fields = node.fields.includes(field) ? node.fields : [...node.fields, field];
  return { ...node, fields: fields.flatMap((one) => (one === field ? (change(field) ?? []) : one)) };
}

/** One end is a job, and the other a dataset. */
export function withLink(draft: Draft, way: keyof Delta<unknown>, from: Place, to: Place): Draft {
  const [job, side, dataset] =
    to.kind === 'JOB' ? [to, 'inputs' as const, from] : [from, 'outputs' as const, to];
  return withNode(withNode(draft, dataset), job, (node) => withItem(node, side, way, nameOf(dataset)));
}

/** Forgets the draft's changes to a node, and the connections to it that the draft added. */
export function withoutNode(draft: Draft, place: Place): Draft {
  const nodes = draft.nodes.filter((node) => keyOf(node.place) !== keyOf(place));
  return { ...draft, nodes: nodes.map((node) => redirected(node, place, null)) };
}

export function renamed(draft: Draft, place: Place, name: Name): Draft {
  const next = { ...place, ...nameOf(name) };
  if (keyOf(next) === keyOf(place)) return draft;
  const nodes = draft.nodes
    .filter((node) => keyOf(node.place) !== keyOf(next))
    .map((node) => (keyOf(node.place) === keyOf(place) ? { ...node, place: next } : node));
  return { ...draft, nodes: nodes.map((node) => redirected(node, place, nameOf(name))) };
}

function redirected(node: DraftNode, from: Place, to: Name | null): DraftNode {
  if (from.kind === 'JOB') return node;
  const moved = <Named extends Name>(one: Named): Named[] =>
    one.namespace !== from.namespace || one.name !== from.name ? [one] : to ? [{ ...one, ...to }] : [];
  const each = <Item>(
    delta: Delta<Item> | undefined,
    move: (item: Item) => Item[],
  ): Delta<Item> | undefined => delta && { ...delta, add: delta.add.flatMap(move) };
  return {
    ...node,
    sameAs: each(node.sameAs, moved),
    inputs: each(node.inputs, moved),
    outputs: each(node.outputs, moved),
    mappings: each(node.mappings, (mapping) =>
      moved(mapping.from).flatMap((source) =>
        moved(mapping.to).map((end) => ({ ...mapping, from: source, to: end })),
      ),
    ),
  };
}

export function withSameAs(draft: Draft, dataset: Name, other: Name): Draft {
  return withNode(draft, datasetAt(dataset), (node) => withItem(node, 'sameAs', 'add', nameOf(other)));
}
