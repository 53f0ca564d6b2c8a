import type { View } from '#lineage';
import { mustGet, type NodeId, unique } from '#model';

export type Namer = (node: NodeId, field?: string | null) => string;

export async function namerOf({ snapshot }: View, ids: readonly NodeId[]): Promise<Namer> {
  const names = new Map((await snapshot.names.byIds(unique(ids))).map(({ id, name }) => [id, name]));
  return (node, field = null) => mustGet(names, node) + (field === null ? '' : ` › ${field}`);
}

const LISTED = 4;

export function listOf(items: readonly string[]): string {
  const all = unique(items).sort();
  const shown = all.length > LISTED ? [...all.slice(0, LISTED - 1), `${all.length - LISTED + 1} more`] : all;
  return [shown.slice(0, -1).join(', '), ...shown.slice(-1)].filter(Boolean).join(' and ');
}

/** Letter case and spacing make no other type. */
export function isSameType(a: string, b: string): boolean {
  const plain = (type: string): string => type.replace(/\s+/g, '').toLowerCase();
  return plain(a) === plain(b);
}
