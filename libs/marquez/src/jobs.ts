import {
  byName,
  descriptionOf,
  type Edge,
  edgesOwnedBy,
  type GraphNode,
  parentOf,
  tagsOf,
  type View,
} from '#lineage';
import { byText, groupBy, isDataset, type Name, type NodeId, unique } from '#model';
import { textIn } from '#openlineage';
import { createdAt, facetsAt, jobUpdatedAt } from './activity.js';
import { gathered, mapAll, nameOf, notFound, type Page, pageOf, timeOf } from './answers.js';
import { namesOf, nodeNamed, nodeWithId } from './catalog.js';
import { jobVersionAt, type Stretch, stretchesOf } from './job-versions.js';
import { runsOfJob } from './run-table.js';
import { asRuns, type Run, STATES } from './runs.js';
import { tagNames } from './tags.js';

const LATEST_RUNS = 10;

/** Of a job, or of a dataset that declares its own sources. */
export const edgesOf = gathered<NodeId, Edge[]>(async (view, owners) => {
  const edges = await edgesOwnedBy(view, unique(owners), { shared: true });
  return owners.map((owner) => edges.get(owner) ?? []);
});

async function datasetNames(view: View, ids: readonly NodeId[]): Promise<Name[]> {
  const nodes = await mapAll(unique(ids).filter(isDataset), (id) => nodeWithId(view, id));
  return nodes.sort(byName).map(nameOf);
}

/** What a job has alike in a graph and by itself. */
async function describeJob(job: GraphNode): Promise<object> {
  const { view, id, name, namespace } = job;
  const [edges, parent, { facets }, created, updated, description] = await Promise.all([
    edgesOf(view, id),
    parentOf(job),
    facetsAt(job, view.asOf, ['jobType', 'sourceCodeLocation']),
    createdAt(view, job.ids),
    jobUpdatedAt(view, id),
    descriptionOf(job),
  ]);
  const [inputs, outputs] = await mapAll(['from', 'to'] as const, (end) =>
    datasetNames(
      view,
      edges.map((edge) => edge[end]),
    ),
  );
  return {
    id: nameOf(job),
    type: textIn(facets.jobType, 'processingType')?.toUpperCase() === 'STREAMING' ? 'STREAM' : 'BATCH',
    name,
    simpleName: parent && name.startsWith(`${parent.name}.`) ? name.slice(parent.name.length + 1) : name,
    parentJobName: parent?.name ?? null,
    parentJobUuid: parent?.id ?? null,
    createdAt: timeOf(created),
    updatedAt: timeOf(updated),
    namespace,
    inputs,
    outputs,
    description,
    location: textIn(facets.sourceCodeLocation, 'url'),
  };
}

async function latestRunsOf({ view, id }: GraphNode, limit: number): Promise<Run[]> {
  return asRuns(view, await runsOfJob(view, { job: id, offset: 0, limit }));
}

export async function jobInGraph(job: GraphNode): Promise<object> {
  const [data, [latestRun = null]] = await Promise.all([describeJob(job), latestRunsOf(job, 1)]);
  return Object.assign(data, { latestRun, currentRunUuid: latestRun?.id ?? null });
}

export async function getJob(job: GraphNode): Promise<object> {
  const { asOf } = job.view;
  const [data, latestRuns, { facets }, currentVersion, tags] = await Promise.all([
    describeJob(job),
    latestRunsOf(job, LATEST_RUNS),
    facetsAt(job, asOf),
    jobVersionAt(job, asOf),
    tagsOf(job),
  ]);
  return {
    ...data,
    latestRun: latestRuns[0] ?? null,
    latestRuns,
    facets,
    currentVersion,
    labels: [],
    tags: tagNames(tags),
  };
}

/** The most recently updated first. With states, only the jobs whose latest run is in one of them. */
export async function listJobs(
  view: View,
  namespace: string | undefined,
  states: readonly string[],
  page: Page,
): Promise<object> {
  const all = await mapAll(await namesOf(view, { kind: 'JOB', namespace }), async (job) => {
    const [at, [last]] = await Promise.all([
      jobUpdatedAt(view, job.id),
      states.length > 0 ? runsOfJob(view, { job: job.id, offset: 0, limit: 1 }) : [],
    ]);
    return states.length === 0 || (last && states.includes(STATES[last.state])) ? [{ job, at }] : [];
  });
  const chosen = all.flat().sort((a, b) => b.at - a.at || byText(a.job.name, b.job.name));
  const jobs = await mapAll(pageOf(chosen, page), async ({ job }) => getJob(await nodeNamed(view, job)));
  return { jobs, totalCount: chosen.length };
}

/** `stretches` are the times during which the job was that version, oldest first. */
async function asVersion(job: GraphNode, version: string, stretches: readonly Stretch[]): Promise<object> {
  const { view } = job;
  const [first, last] = [stretches[0], stretches.at(-1)];
  if (!first || !last) throw notFound('Job version', version);
  const [inputs, outputs, { facets }, rows] = await Promise.all([
    datasetNames(view, last.inputs),
    datasetNames(view, last.outputs),
    facetsAt(job, Math.min(last.to - 1, view.asOf)),
    runsOfJob(view, { job: job.id, offset: 0, limit: 1, before: last.to }),
  ]);
  const [latestRun = null] = await asRuns(
    view,
    rows.filter(({ lastEventAt }) => lastEventAt >= last.from),
  );
  return {
    id: { ...nameOf(job), version },
    ...{ ...nameOf(job), version, inputs, outputs, latestRun },
    createdAt: timeOf(first.from),
    location: textIn(facets.sourceCodeLocation, 'url'),
  };
}

export async function listJobVersions(job: GraphNode, page: Page): Promise<object> {
  const newestFirst = [...groupBy(await stretchesOf(job), ({ version }) => version)].reverse();
  return {
    versions: await mapAll(pageOf(newestFirst, page), ([version, own]) => asVersion(job, version, own)),
  };
}

export async function getJobVersion(job: GraphNode, version: string): Promise<object> {
  return asVersion(
    job,
    version,
    (await stretchesOf(job)).filter((one) => one.version === version),
  );
}
