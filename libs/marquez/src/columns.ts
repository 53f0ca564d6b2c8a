import {
  edgesOwnedBy,
  type GraphNode,
  graphNode,
  knownFieldsOf,
  lineageOfAll,
  nodesNamed,
  typeOf,
  type View,
  wholeOf,
} from '#lineage';
import { byText, groupBy, isDataset, mustGet, uniqueBy, VarveError } from '#model';
import { checkSize, mapAll, nameOf, notFound } from './answers.js';
import { currentWriteOf, versionOf, writeWithVersion } from './dataset-versions.js';
import { momentOfWrite, transformationOf } from './datasets.js';
import { MAX_GRAPH_NODES } from './graph.js';
import { stretchesOf } from './job-versions.js';
import { nodeIdOf, readNodeId } from './node-ids.js';

/** The view in which the node was that version. */
async function viewOfVersion(node: GraphNode, version: string): Promise<View> {
  const { view } = node;
  if (node.kind !== 'JOB') {
    const dataset = wholeOf(node);
    return view.at(await momentOfWrite(dataset, await writeWithVersion(dataset, version)));
  }
  const stretch = (await stretchesOf(node)).findLast((one) => one.version === version);
  if (!stretch) throw notFound('Job version', version);
  return view.at(Math.min(stretch.to - 1, view.asOf));
}

/** A field itself, a dataset's fields, or those of a job's outputs. */
async function startingFields(view: View, node: GraphNode): Promise<GraphNode[]> {
  const own = node.kind === 'JOB' ? await edgesOwnedBy(view, [node.id]) : null;
  const ids = own ? (own.get(node.id) ?? []).map(({ to }) => to).filter(isDataset) : [node.names[0].id];
  const fields = await mapAll(await nodesNamed(view, ids), async (dataset) => {
    const names = node.field === null ? (await knownFieldsOf(dataset)).map(({ name }) => name) : [node.field];
    return names.map((name) => graphNode(view, dataset.names, name));
  });
  return fields.flat();
}

export async function getColumnLineage(
  present: View,
  nodeId: string,
  depth: number,
  withDownstream: boolean,
): Promise<object> {
  const { node: root, version } = await readNodeId(present, nodeId);
  if (version !== undefined && withDownstream)
    throw new VarveError('BAD_USER_INPUT', 'Node version cannot be specified when withDownstream is true');
  const view = version === undefined ? present : await viewOfVersion(root, version);
  const question = { direction: withDownstream ? 'BOTH' : 'UPSTREAM', depth: Math.max(depth, 1) } as const;
  const lineage = await lineageOfAll(view, await startingFields(view, root), question);
  checkSize(
    lineage.limits.includes('EDGES') ? Infinity : lineage.nodes.length,
    MAX_GRAPH_NODES,
    'nodes',
    'Lower the depth.',
  );

  // An edge with no field detail has no columns to name.
  const edges = uniqueBy(
    lineage.edges.filter(({ field, coarse }) => field !== null && !coarse),
    ({ from, to }) => from + to,
  );
  const [into, outOf] = [groupBy(edges, ({ to }) => to), groupBy(edges, ({ from }) => from)];
  const linked = lineage.nodes.filter(({ id }) => into.has(id) || outOf.has(id));
  const columns = new Map(
    await mapAll(linked, async (node) => {
      const dataset = wholeOf(node);
      const { namespace, name } = root.names.some(({ id }) => id === dataset.id) ? nameOf(root) : node;
      const datasetVersion = versionOf(dataset, await currentWriteOf(dataset));
      const id = nodeIdOf({ ...node, namespace, name }) + (version === undefined ? '' : `#${datasetVersion}`);
      return [
        node.id,
        { id, place: { namespace, dataset: name, datasetVersion, field: node.field } },
      ] as const;
    }),
  );
  const graph = await mapAll(linked, async (node) => {
    const { id, place } = mustGet(columns, node.id);
    const sources = into.get(node.id) ?? [];
    // Marquez gives the node itself as the origin of its inEdges too, and scripts are written against that.
    const edgeTo = (other: string): object => ({ origin: id, destination: mustGet(columns, other).id });
    return {
      id,
      type: 'DATASET_FIELD',
      data: {
        ...place,
        fieldType: await typeOf(node),
        ...transformationOf(sources[0]?.field?.how),
        inputFields: sources.map(({ from, field }) => ({
          ...mustGet(columns, from).place,
          ...transformationOf(field?.how),
        })),
      },
      inEdges: sources.map(({ from }) => edgeTo(from)),
      outEdges: (outOf.get(node.id) ?? []).map(({ to }) => edgeTo(to)),
    };
  });
  return { graph: graph.sort((a, b) => byText(a.id, b.id)) };
}
