import type { Edge, GraphNode } from '#lineage';
import { isJob, mustGet, type NodeId, unique, uniqueBy, VarveError } from '#model';
import { type Calendar, formatInstant, type Instant } from '#time';

/** Every reader of the store holds all suppressions in memory, so one step makes no more than this. */
const MOST_EDGES = 1000;

/** Gives the edit, in the shape of a model file, that retires these edges of a job from the moment of its view. */
export async function retirementOfEdges(
  job: GraphNode,
  unseen: readonly { readonly edge: Edge; readonly lastSeenAt: Instant }[],
  calendar: Calendar,
): Promise<object> {
  const { snapshot, asOf } = job.view;
  const pairs = unseen.flatMap(({ edge, lastSeenAt }) =>
    uniqueBy(edge.supports, ({ source, target }) => source + target).map(({ source, target }) => ({
      source,
      target,
      lastSeenAt,
    })),
  );
  if (pairs.length === 0)
    throw new VarveError('NOT_FOUND', `${job.name} has no edge that it has long stopped showing.`);
  if (pairs.length > MOST_EDGES)
    throw new VarveError(
      'BAD_USER_INPUT',
      `${job.name} has stopped showing ${pairs.length} edges, and one step retires at most ${MOST_EDGES}. If its datasets are dated files or partitions, join them with a naming rule. Otherwise retire the datasets.`,
    );

  const ids = unique([job.id, ...pairs.flatMap(({ source, target }) => [source, target])]);
  const nodes = new Map((await snapshot.names.byIds(ids)).map((node) => [node.id, node]));
  const handles = new Map(ids.map((id, index) => [id, `node-${index}`]));
  const entryOf = (id: NodeId): object => {
    const { namespace, name } = mustGet(nodes, id);
    return { id: handles.get(id), namespace, name };
  };
  return {
    model: 'retired-edges',
    validFrom: formatInstant(asOf),
    reason: `Retire the edges that ${job.name} no longer shows`,
    datasets: ids.filter((id) => !isJob(id)).map(entryOf),
    jobs: ids.filter(isJob).map(entryOf),
    suppress: pairs.map(({ source, target, lastSeenAt }) => ({
      from: handles.get(source),
      to: handles.get(target),
      via: handles.get(job.id),
      untilSeen: true,
      reason: `Last seen on ${calendar.day(lastSeenAt)}`,
    })),
  };
}
