// The names that Marquez's API lists, and the nodes that they stand for.
import { fromColumn, toColumn } from '#ledger';
import { asSpelled, findNode, type GraphNode, nodesOfPlaces, perView, type View } from '#lineage';
import { fold, idPrefixOf, type Name, type NamedNode, type NodeId } from '#model';
import { gathered, nameOf, notFound, type Page } from './answers.js';

export type Kind = 'DATASET' | 'JOB';

export interface Selection {
  readonly kind?: Kind | undefined;
  readonly namespace?: string | undefined;
  /** Held by the name, in any letter case. */
  readonly text?: string;
}

const decoded = ({ id, namespace, name }: NamedNode): NamedNode => ({
  id,
  namespace: fromColumn(namespace),
  name: fromColumn(name),
});

/** SQL. The index holds a hash, since a namespace can be longer than an entry. */
export const inNamespace = (text: string): string =>
  `hashtextextended(namespace, 0) = hashtextextended(${text}, 0) AND namespace = ${text}`;

/** The spellings that a naming rule has replaced, which are no nodes of their own. */
export const replacedIn = perView(async (view): Promise<NodeId[]> => {
  if (!view.rules.renameAnything) return [];
  const rows = await view.snapshot.session.sql.rows<NamedNode>(
    'SELECT id, namespace, name FROM nodes WHERE id = ANY(ARRAY(SELECT spelling FROM spellings))',
  );
  const kept = new Set((await asSpelled(view, rows.map(decoded))).map(({ id }) => id));
  return rows.map(({ id }) => id).filter((id) => !kept.has(id));
});

async function select<Row>(
  view: View,
  { kind, namespace, text = '' }: Selection,
  columns: string,
  rest = '',
  ...more: unknown[]
): Promise<Row[]> {
  return view.snapshot.session.sql.rows<Row>(
    `SELECT ${columns} FROM nodes WHERE ${namespace === undefined ? '$1::text IS NULL' : inNamespace('$1::text')}
       AND first_commit + 0 <= $2 AND starts_with(id::text, $3) AND strpos(folded, $4) > 0
       AND id NOT IN (SELECT unnest($5::uuid[])) ${rest}`,
    [
      ...[namespace === undefined ? null : toColumn(namespace), view.snapshot.commit],
      ...[kind ? idPrefixOf(kind) : '', toColumn(fold(text)), await replacedIn(view), ...more],
    ],
  );
}

/** By name; all of them where no page is given. */
export async function namesOf(view: View, selection: Selection, page?: Page): Promise<NamedNode[]> {
  const order = 'ORDER BY name, namespace, id OFFSET $6 LIMIT $7';
  const rows = await select<NamedNode>(
    view,
    selection,
    'id, namespace, name',
    order,
    page?.offset ?? 0,
    page?.limit ?? null,
  );
  return rows.map(decoded);
}

export async function countOf(view: View, selection: Selection): Promise<number> {
  const [row] = await select<{ count: number }>(view, selection, 'count(*)');
  return row?.count ?? 0;
}

/** Under its preferred name. */
export const nodeWithId = gathered<NodeId, GraphNode>((view, ids) =>
  nodesOfPlaces(
    view,
    ids.map((node) => ({ node, field: null })),
  ),
);

/** Under this very name, though it be an alias: a script looks for the name that it asked about. */
export async function nodeNamed(view: View, name: NamedNode): Promise<GraphNode> {
  return { ...(await nodeWithId(view, name.id)), ...nameOf(name) };
}

export async function requireNamespace(view: View, namespace: string): Promise<void> {
  const found = await view.snapshot.session.sql.rows(
    `SELECT FROM nodes WHERE ${inNamespace('$1::text')} LIMIT 1`,
    [toColumn(namespace)],
  );
  if (found.length === 0) throw notFound('Namespace', namespace);
}

export async function requireNamed(view: View, kind: Kind, name: Name): Promise<GraphNode> {
  const node = await findNode(view, { kind, ...name });
  if (node) return { ...node, ...nameOf(name) };
  await requireNamespace(view, name.namespace);
  throw notFound(kind === 'JOB' ? 'Job' : 'Dataset', name.name);
}
