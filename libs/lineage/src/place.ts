import { fieldId, type NodeId } from '#model';

/** Where a walk stands: at a dataset or job, or at one of a dataset's fields. */
export interface Place {
  readonly id: NodeId;
  readonly node: NodeId;
  readonly field: string | null;
}

export const placeOf = (node: NodeId, field: string | null = null): Place => ({
  id: field === null ? node : fieldId(node, field),
  node,
  field,
});

/** A struct carries the fields nested in it, and is made of them. */
export function areRelated(a: string, b: string): boolean {
  return a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);
}

/** As `areRelated`, for names of which one may be in another letter case than its dataset has it. */
export function areRelatedInAnyCase(a: string, b: string): boolean {
  return areRelated(a.toLowerCase(), b.toLowerCase());
}
