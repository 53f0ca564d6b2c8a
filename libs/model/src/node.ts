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

export function nodeId(kind: 'DATASET' | 'JOB', { namespace, name }: Name): NodeId {
  return KIND_DIGITS[kind] + idOf(kind, namespace, name).slice(1);
}

export function namedNode(kind: 'DATASET' | 'JOB', { namespace, name }: Name): NamedNode {
  return { id: nodeId(kind, { namespace, name }), namespace, name };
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
