// Spark's streaming reports a query's read and its write as two jobs under one application, with no edge between them.
import {
  childrenOf,
  type Edge,
  edgesOwnedBy,
  type GraphNode,
  nodesNamed,
  parentOf,
  type View,
} from '#lineage';
import { count, groupBy, isDataset, isJob, mustGet, type NodeId, unique } from '#model';
import { flowFix } from './fixes.js';
import { bestFirst, type Match } from './match.js';

/** With more readers than this, nothing says which of them feeds a writer. */
const MAX_READERS = 3;
/** A job with more datasets than this is no single query that was split. */
const MAX_DATASETS = 20;

export interface SiblingMatch extends Match {
  readonly writer: GraphNode;
}

/** A job with inputs and no outputs, or the other way round. */
interface Half {
  readonly job: GraphNode;
  readonly reads: boolean;
  readonly datasets: readonly GraphNode[];
  readonly parent: GraphNode | null;
}

/** Pairs the jobs that only read with their siblings that only write. `owned` holds the edges of each job. */
export async function siblingMatches(
  view: View,
  owned: ReadonlyMap<NodeId, readonly Edge[]>,
): Promise<SiblingMatch[]> {
  const families = groupBy(await halvesIn(view, owned), ({ parent }) => parent?.id);
  return [...families.values()].flatMap(matchesAmong).sort(bestFirst);
}

/** As `siblingMatches`, for only the applications that these jobs run under. */
export async function siblingMatchesAround(view: View, jobs: readonly GraphNode[]): Promise<SiblingMatch[]> {
  const parents = new Map(
    (await Promise.all(jobs.map(parentOf))).flatMap((one) => (one ? [[one.id, one]] : [])),
  );
  const children = (await Promise.all([...parents.values()].map(childrenOf))).flat();
  return children.length === 0
    ? []
    : siblingMatches(
        view,
        await edgesOwnedBy(
          view,
          children.map(({ id }) => id),
        ),
      );
}

async function halvesIn(view: View, owned: ReadonlyMap<NodeId, readonly Edge[]>): Promise<Half[]> {
  const halves = [...owned].flatMap(([job, edges]) => {
    const reads = edges.every(({ from, to }) => to === job && isDataset(from));
    const writes = edges.every(({ from, to }) => from === job && isDataset(to));
    return isJob(job) && reads !== writes && edges.length <= MAX_DATASETS
      ? [{ job, reads, datasets: edges.map(({ from, to }) => (reads ? from : to)) }]
      : [];
  });
  const named = await nodesNamed(view, unique(halves.flatMap(({ job, datasets }) => [job, ...datasets])));
  const nodes = new Map(named.flatMap((node) => node.ids.map((id) => [id, node] as const)));
  return Promise.all(
    halves.map(async ({ job, reads, datasets }) => ({
      job: mustGet(nodes, job),
      reads,
      datasets: unique(datasets).map((id) => mustGet(nodes, id)),
      parent: await parentOf(mustGet(nodes, job)),
    })),
  );
}

function matchesAmong(family: readonly Half[]): SiblingMatch[] {
  const parent = family[0]?.parent;
  const readers = family.filter(({ reads }) => reads);
  const writers = family.filter(({ reads }) => !reads);
  if (!parent || readers.length > MAX_READERS) return [];
  const score = (writers.length === 1 ? 0.8 : 0.6) / readers.length;
  const only = `${count(readers.length, 'job')} that only read${readers.length === 1 ? 's' : ''}`;
  const whole = `${parent.name} has ${only}, and ${writers.length} that only write${writers.length === 1 ? 's' : ''}`;
  return readers.flatMap((reader) =>
    writers.flatMap((writer) => {
      const fix = flowFix(writer.job, reader.datasets, writer.datasets);
      const reasons = [`${reader.job.name} reads the one and ${writer.job.name} writes the other`, whole];
      return writer.datasets.flatMap((to) =>
        reader.datasets
          .filter(({ id }) => id !== to.id)
          .map((from) => ({ from, to, score, reasons, fix, writer: writer.job })),
      );
    }),
  );
}
