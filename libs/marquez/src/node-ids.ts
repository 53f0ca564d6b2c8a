// Marquez joins the parts of a name with colons, which the parts may hold too.
import { findNode, type GraphNode, type View } from '#lineage';
import { type Name, idsOfName, type NodeKind, VarveError } from '#model';
import { mapAll, notFound } from './answers.js';

const PREFIXES = { DATASET: 'dataset', JOB: 'job', FIELD: 'datasetField' } as const;
const NODE_ID = /^(dataset|job|datasetField):(.*?)(?:#([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))?$/s;
const MAX_COLONS = 50;

export function nodeIdOf({
  kind,
  namespace,
  name,
  field,
}: Name & { kind: NodeKind; field?: string | null }): string {
  return [PREFIXES[kind], namespace, name, ...(field == null ? [] : [field])].join(':');
}

function splits(text: string): [string, string][] {
  return [...text.matchAll(/:/g)].map(({ index }) => [text.slice(0, index), text.slice(index + 1)]);
}

/** Tries every way to split the id, and takes the one that names something. */
export async function readNodeId(
  view: View,
  id: string,
): Promise<{ node: GraphNode; version: string | undefined }> {
  const [, prefix, rest = '', version] = NODE_ID.exec(id) ?? [];
  if (prefix === undefined || splits(rest).length > MAX_COLONS) {
    const form = `must start with 'dataset:', 'datasetField:' or 'job:', and hold ${MAX_COLONS} colons at most`;
    throw new VarveError('BAD_USER_INPUT', `query param nodeId ${form}`);
  }
  const kind = prefix === 'job' ? ('JOB' as const) : ('DATASET' as const);
  const readings = splits(rest).flatMap(([namespace, name]): (Name & { field: string | null })[] =>
    prefix === PREFIXES.FIELD
      ? splits(name).map(([dataset, field]) => ({ namespace, name: dataset, field }))
      : [{ namespace, name, field: null }],
  );
  const known = await view.snapshot.names.byIds(readings.flatMap((reading) => idsOfName(kind, reading)));
  const named = readings.filter((reading) => known.some((one) => idsOfName(kind, reading).includes(one.id)));
  const found = await mapAll(named, async (reading) => {
    const node = await findNode(view, { kind, ...reading });
    return node ? [{ ...node, ...reading }] : [];
  });
  const [node, other] = found.flat();
  if (!node) throw notFound('Node', id);
  if (!other) return { node, version };
  throw new VarveError(
    'AMBIGUOUS_NAME',
    `Node '${id}' could be '${node.name}' in '${node.namespace}' or '${other.name}' in '${other.namespace}'.`,
  );
}
