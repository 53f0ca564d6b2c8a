import type { Snapshot } from '#ledger';
import {
  canonicalName,
  closest,
  describeName,
  fold,
  idPrefixOf,
  kindOf,
  type NamedNode,
  nodeId,
  type NodeKind,
  unique,
  uniqueBy,
  VarveError,
} from '#model';
import { fieldsOf } from './details.js';
import { type GraphNode, graphNode, nodesNamed, nodesOfPlaces } from './nodes.js';
import type { View } from './view.js';

export interface NodeRef {
  readonly kind?: NodeKind | null;
  readonly namespace?: string | null;
  readonly name: string;
  readonly field?: string | null;
}

const SUGGESTED = 3;
const LISTED = 20;

/** Null for a name that no commit up to the view's knows. */
export async function findNode(view: View, ref: NodeRef): Promise<GraphNode | null> {
  const node = await findWhole(view, ref);
  if (!node || ref.field == null) return node;
  for (const name of unique([ref.field, canonicalName(ref.field)])) {
    const field = graphNode(view, node.names, name);
    if ((await view.fieldsByIds(field.ids)).length > 0) return field;
  }
  return null;
}

/** Refuses an unknown name, and offers what may have been meant. */
export async function requireNode(view: View, ref: NodeRef): Promise<GraphNode> {
  const node = await findNode(view, ref);
  if (node) return node;
  const atCommit = `at commit ${view.snapshot.commit}`;
  const dataset = ref.field == null ? null : await findWhole(view, ref);
  if (dataset && ref.field != null) {
    const fields = (await fieldsOf(view, dataset.ids)).map(({ name }) => name);
    const suggestions = closest(ref.field, fields, SUGGESTED);
    const hint = suggestions.length > 0 ? ` Did you mean ${suggestions.join(' or ')}?` : '';
    const message = `${describeName(dataset)} has no field "${ref.field}" ${atCommit}.${hint}`;
    throw new VarveError('NOT_FOUND', message, {
      suggestions: suggestions.map((field) => ({ ...refOf(dataset.names[0]), field })),
    });
  }
  if (ref.kind === 'DATASET' && (await findWhole(view, { ...ref, kind: 'JOB', field: null })))
    throw new VarveError('NOT_FOUND', `"${ref.name}" is a job, and this takes a dataset.`);
  const suggestions = await similarNames(view.snapshot, ref.name);
  const where = ref.namespace == null ? '' : ` in ${ref.namespace}`;
  const hint = suggestions.length > 0 ? ` Did you mean ${suggestions.map(describeName).join(' or ')}?` : '';
  const kind = ref.kind === 'JOB' ? 'job' : (ref.kind ?? ref.field) == null ? 'dataset or job' : 'dataset';
  throw new VarveError('NOT_FOUND', `No ${kind} named "${ref.name}"${where} is known ${atCommit}.${hint}`, {
    suggestions: suggestions.map(refOf),
  });
}

/** Known names that differ from this one by a few slips at most, in any namespace. */
export async function nearNames({ names }: Snapshot, name: string): Promise<NamedNode[]> {
  return nearIn(await names.lookalikes(name), name, (full) => full).slice(0, SUGGESTED);
}

/** What someone who typed this may have meant: a near name, one whose last part is near, or one that holds it. */
async function similarNames({ names }: Snapshot, name: string): Promise<NamedNode[]> {
  const lookalikes = await names.lookalikes(name);
  const similar = [
    ...nearIn(lookalikes, name, (full) => full),
    ...nearIn(lookalikes, name, (full) => full.split(/[./]/).at(-1) ?? full),
    ...lookalikes.filter((node) => fold(node.name).includes(fold(name))),
  ];
  return uniqueBy(similar, (node) => node.id).slice(0, SUGGESTED);
}

function nearIn(nodes: readonly NamedNode[], name: string, partOf: (full: string) => string): NamedNode[] {
  const near = closest(name, new Set(nodes.map((node) => partOf(node.name))), SUGGESTED);
  return near.flatMap((part) => nodes.filter((node) => partOf(node.name) === part));
}

export interface Search {
  readonly text: string;
  /** Datasets and jobs unless given. */
  readonly kind: NodeKind | null;
  readonly namespace: string | null;
}

/** One page of the nodes with a name that holds the text. */
export async function searchNodes(
  view: View,
  { text, kind, namespace }: Search,
  offset: number,
  size: number,
): Promise<{ nodes: GraphNode[]; more: boolean }> {
  if (kind === 'FIELD') {
    const fields = await view.snapshot.names.searchFields({ text, namespace, offset, limit: size + 1 });
    const nodes = await nodesOfPlaces(
      view,
      fields.slice(0, size).map(({ dataset, name }) => ({ node: dataset, field: name })),
    );
    return { nodes: uniqueBy(nodes, ({ id }) => id), more: fields.length > size };
  }
  const idPrefix = kind ? idPrefixOf(kind) : '';
  const names = await view.snapshot.names.search({ text, idPrefix, namespace, offset, limit: size + 1 });
  const ids = (await asSpelled(view, names.slice(0, size))).map(({ id }) => id);
  return { nodes: await nodesNamed(view, ids), more: names.length > size };
}

async function findWhole(view: View, { kind, namespace, name, field }: NodeRef): Promise<GraphNode | null> {
  if (kind === 'FIELD' && field == null)
    throw new VarveError('BAD_USER_INPUT', 'The kind FIELD needs a field.');
  if (kind === 'JOB' && field != null) throw new VarveError('BAD_USER_INPUT', 'A job has no fields.');
  const kinds =
    field != null || kind === 'DATASET'
      ? ['DATASET' as const]
      : kind === 'JOB'
        ? [kind]
        : (['DATASET', 'JOB'] as const);
  const known = await namedSo(view.snapshot, kinds, { namespace, name });
  const spelled = await asSpelled(view, known);
  const nodes = await nodesNamed(
    view,
    spelled.map(({ id }) => id),
  );
  if (nodes.length <= 1) return nodes[0] ?? null;

  const candidates = spelled.map(refOf);
  const listed = candidates.slice(0, LISTED).map((one) => `${one.kind.toLowerCase()} in ${one.namespace}`);
  const rest = candidates.length > LISTED ? `; and ${candidates.length - LISTED} more` : '';
  const message = `"${name}" is ambiguous, so give its namespace or kind: ${listed.join('; ')}${rest}.`;
  throw new VarveError('AMBIGUOUS_NAME', message, { candidates });
}

/**
 * A name in another Unicode form, or with white space at its ends, finds the node of its canonical form. Old commits
 * hold such names as they came, and there one finds its own node for as long as a claim names that.
 */
async function namedSo(
  { names }: Snapshot,
  kinds: readonly ('DATASET' | 'JOB')[],
  given: Pick<NodeRef, 'namespace' | 'name'>,
): Promise<NamedNode[]> {
  const withName = async (name: string): Promise<NamedNode[]> =>
    (await names.named(name)).filter(({ id }) => kinds.some((wanted) => wanted === kindOf(id)));
  const lookUp = async ({ namespace, name }: typeof given): Promise<NamedNode[]> => {
    if (namespace == null) return withName(name);
    const found = await names.byIds(kinds.map((wanted) => nodeId(wanted, { namespace, name })));
    // A node keeps its id when part of its name is erased, so what is left of the name does not give the id.
    return found.length > 0 ? found : (await withName(name)).filter((node) => node.namespace === namespace);
  };
  const exact = await lookUp(given);
  const namespace = given.namespace && canonicalName(given.namespace);
  const name = canonicalName(given.name);
  if (namespace === given.namespace && name === given.name) return exact;
  if ((await names.claimed(exact.map(({ id }) => id))).length > 0) return exact;
  const canonical = await lookUp({ namespace, name });
  return canonical.length > 0 ? canonical : exact;
}

/** A spelling that a naming rule has replaced stands for its replacement, unless a model still uses it. */
export async function asSpelled(
  { rules, snapshot }: View,
  nodes: readonly NamedNode[],
): Promise<NamedNode[]> {
  const replaced = nodes.filter((node) => rules.spell(node).id !== node.id);
  if (replaced.length === 0) return [...nodes];
  const idsOf = (found: NamedNode[]): Set<string> => new Set(found.map(({ id }) => id));
  const kept = idsOf(await snapshot.names.claimed(replaced.map(({ id }) => id)));
  const known = idsOf(await snapshot.names.byIds(replaced.map((node) => rules.spell(node).id)));
  const spelled = nodes.map((node) =>
    kept.has(node.id) || !known.has(rules.spell(node).id) ? node : rules.spell(node),
  );
  return uniqueBy(spelled, (node) => node.id);
}

function refOf({ id, namespace, name }: NamedNode): { kind: NodeKind; namespace: string; name: string } {
  return { kind: kindOf(id), namespace, name };
}

/** For a report, which a job of the same name must not make ambiguous. */
export function requireDataset(view: View, ref: NodeRef): Promise<GraphNode> {
  return requireNode(view, { ...ref, kind: ref.kind ?? 'DATASET' });
}
