import { idOf } from './digest.js';

export type NodeKind = 'DATASET' | 'JOB' | 'FIELD';

/** Derived from the node's identity, so the same in every store. Its first digit tells the kind. */
export type NodeId = string;

export interface Name {
  readonly namespace: string;
  readonly name: string;
}

export interface NamedNode extends Name {
  readonly id: NodeId;
}

export interface NamedField {
  readonly dataset: NodeId;
  readonly name: string;
}

/** The most characters in a namespace, a name or a run id. */
export const MAX_NAME_LENGTH = 4096;

const KIND_DIGITS = { DATASET: 'd', JOB: 'b', FIELD: 'f' } as const;

/** Two Unicode forms of a name are one name, and white space at its ends is no part of it. */
export function canonicalName(text: string): string {
  return text.normalize('NFC').trim() || text;
}

/** The id of exactly this name. A name that comes from outside goes through `namedNode`. */
export function nodeId(kind: 'DATASET' | 'JOB', { namespace, name }: Name): NodeId {
  return KIND_DIGITS[kind] + idOf(kind, namespace, name).slice(1);
}

export function namedNode(kind: 'DATASET' | 'JOB', given: Name): NamedNode {
  const namespace = canonicalName(given.namespace);
  const name = canonicalName(given.name);
  return { id: nodeId(kind, { namespace, name }), namespace, name };
}

/** The ids that a name may be stored under: as it is, which only old commits hold, and in its canonical form. */
export function idsOfName(kind: 'DATASET' | 'JOB', given: Name): NodeId[] {
  const { id, namespace, name } = namedNode(kind, given);
  return namespace === given.namespace && name === given.name ? [id] : [nodeId(kind, given), id];
}

export function fieldId(dataset: NodeId, field: string): NodeId {
  return KIND_DIGITS.FIELD + idOf('FIELD', dataset, field).slice(1);
}

export function isJob(id: NodeId): boolean {
  return id.startsWith(KIND_DIGITS.JOB);
}

export function isDataset(id: NodeId): boolean {
  return id.startsWith(KIND_DIGITS.DATASET);
}

export function kindOf(id: NodeId): NodeKind {
  return isDataset(id) ? 'DATASET' : isJob(id) ? 'JOB' : 'FIELD';
}

/** For messages only: the parts cannot be told apart again. */
export function describeName({ namespace, name }: Name): string {
  return `${name} (${namespace})`;
}

/** What the ids of all nodes of a kind begin with. */
export function idPrefixOf(kind: NodeKind): string {
  return KIND_DIGITS[kind];
}
