import { type GraphNode, placeOf, Stepper, type View } from '#lineage';
import { byText, chunks, groupBy, isDataset, mustGet, type NodeId, unique, VarveError } from '#model';
import { checkSize, mapAll } from './answers.js';
import { nodeWithId } from './catalog.js';
import { datasetInGraph } from './datasets.js';
import { edgesOf, jobInGraph } from './jobs.js';
import { nodeIdOf, readNodeId } from './node-ids.js';

export const MAX_GRAPH_NODES = 10_000;
/** So that what is read for a node is garbage soon, which is cheap to collect. */
const NODES_AT_ONCE = 200;

type Arrow = readonly [from: NodeId, to: NodeId];

/** The jobs that read or write these datasets, and the datasets that declare an edge with them. */
async function ownersAround(view: View, datasets: readonly NodeId[]): Promise<NodeId[]> {
  const places = datasets.map((id) => placeOf(id));
  const owners = await mapAll(['UPSTREAM', 'DOWNSTREAM'] as const, async (heading) => {
    const stepper = Stepper.in(view, { heading, lookback: 0, withFields: false });
    await stepper.prepare(places);
    const strides = places.flatMap((place) => stepper.from({ place, by: null }));
    return strides.flatMap(({ edge }) => edge.supports.map(({ claim }) => claim.subject));
  });
  return unique(owners.flat());
}

/** Marquez's walk: from a job to every job that shares a dataset with it, whichever way the data goes. */
async function walk(
  { view, id, kind }: GraphNode,
  depth: number,
): Promise<{ nodes: Set<NodeId>; arrows: Arrow[] }> {
  const [nodes, owners, arrows] = [new Set([id]), new Set<NodeId>(), new Map<string, Arrow>()];
  let level = kind === 'JOB' ? [id] : await ownersAround(view, [id]);
  for (let steps = 0; level.length > 0; steps++) {
    for (const owner of level) owners.add(owner);
    const ends: NodeId[] = [];
    for (const { from, to, via } of (await mapAll(level, (owner) => edgesOf(view, owner))).flat()) {
      const path: Arrow[] =
        via === null
          ? [[from, to]]
          : [
              [from, via],
              [via, to],
            ];
      for (const arrow of path) arrows.set(arrow.join(), arrow);
      ends.push(...path.flat());
    }
    const met = unique(ends).filter((node) => !nodes.has(node));
    for (const node of met) nodes.add(node);
    checkSize(nodes.size, MAX_GRAPH_NODES, 'nodes', 'Lower the depth.');
    const next =
      steps < depth
        ? [...met.filter((node) => !isDataset(node)), ...(await ownersAround(view, met.filter(isDataset)))]
        : [];
    level = unique(next).filter((owner) => !owners.has(owner));
  }
  return { nodes, arrows: [...arrows.values()] };
}

export async function getLineage(view: View, nodeId: string, depth: number): Promise<object> {
  const { node: root, version } = await readNodeId(view, nodeId);
  if (root.kind === 'FIELD' || version !== undefined)
    throw new VarveError('BAD_USER_INPUT', `Node '${nodeId}' must be a dataset or a job, with no version.`);
  const { nodes: ids, arrows } = await walk(root, depth);
  const nodes = await mapAll(ids, async (id) => (id === root.id ? root : nodeWithId(view, id)));
  const labels = new Map(nodes.map((node) => [node.id, nodeIdOf(node)]));
  const [into, outOf] = [groupBy(arrows, ([, to]) => to), groupBy(arrows, ([from]) => from)];
  const edges = (some: readonly Arrow[] = []): object[] =>
    some
      .map(([from, to]) => ({ origin: mustGet(labels, from), destination: mustGet(labels, to) }))
      .sort((a, b) => byText(a.origin, b.origin) || byText(a.destination, b.destination));
  const describe = async (node: GraphNode): Promise<{ id: string } & Record<string, unknown>> => ({
    id: mustGet(labels, node.id),
    type: node.kind,
    data: await (node.kind === 'DATASET' ? datasetInGraph(node) : jobInGraph(node)),
    inEdges: edges(into.get(node.id)),
    outEdges: edges(outOf.get(node.id)),
  });
  const graph = [];
  // Datasets go first, since the runs of jobs name their versions.
  for (const kind of ['DATASET', 'JOB'])
    for (const some of chunks(
      nodes.filter((node) => node.kind === kind),
      NODES_AT_ONCE,
    ))
      graph.push(...(await mapAll(some, describe)));
  return { graph: graph.sort((a, b) => byText(a.id, b.id)) };
}
