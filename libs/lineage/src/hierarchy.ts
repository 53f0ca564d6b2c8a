import { batched } from '#ledger';
import { byText, groupBy, mustGet, type NodeId, unique } from '#model';
import { best } from './details.js';
import { type GraphNode, nodesNamed } from './nodes.js';
import { perView } from './view.js';

const jobsIn = perView((view) =>
  batched<NodeId, GraphNode>(async (ids) => {
    const jobs = new Map((await nodesNamed(view, unique(ids))).map((job) => [job.id, job]));
    return ids.map((id) => mustGet(jobs, id));
  }),
);

const childrenIn = perView((view) =>
  batched<NodeId, NodeId[]>(async (ids) => {
    const children = groupBy(await view.snapshot.links.childrenOf(ids, view.asOf), ({ parent }) => parent);
    return ids.map((id) => (children.get(id) ?? []).map(({ child }) => child));
  }),
);

/** The job that its latest run with a parent ran under, whether or not that job ever sent an event. */
export async function parentOf({ view, ids }: GraphNode): Promise<GraphNode | null> {
  const parent = best(await view.holding(ids, 'parent'))?.value.job;
  return parent === undefined ? null : jobsIn(view)(parent);
}

/** From its parent up. Producers can make a circle, which ends where it would repeat. */
export async function ancestorsOf(job: GraphNode): Promise<GraphNode[]> {
  const line = new Map([[job.id, job]]);
  for (let parent = await parentOf(job); parent && !line.has(parent.id); parent = await parentOf(parent)) {
    line.set(parent.id, parent);
  }
  return [...line.values()].slice(1);
}

export async function childrenOf({ view, id }: GraphNode): Promise<GraphNode[]> {
  const children = await Promise.all((await childrenIn(view)(id)).map(jobsIn(view)));
  return children.sort((a, b) => byText(a.name, b.name) || byText(a.namespace, b.namespace));
}
