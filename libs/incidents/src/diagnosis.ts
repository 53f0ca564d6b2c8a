import { byName, type Edge, type GraphNode, lineageOf, retiredAt, type View } from '#lineage';
import { chunks, count, groupBy, isJob, type NodeId, outputsOf, unique, VarveError } from '#model';
import { latestChecksOf } from '#monitoring';
import {
  type Assertion,
  checksBy,
  hasFailed,
  isDecided,
  jobsNaming,
  lastResultsIn,
  latestRuns,
  readsWarily,
  type RunRecord,
} from '#runs';
import type { Calendar } from '#time';
import { latenessOf } from './lateness.js';
import { MAX_DIAGNOSED } from './limits.js';
import type { Trouble } from './trouble.js';
import { isSameRun } from './use.js';

export interface Diagnosis {
  readonly view: View;
  /** The farthest upstream first, since the others may only follow from it. */
  readonly troubles: readonly (Trouble & { readonly distance: number })[];
  /** The datasets and jobs that were looked at. */
  readonly nodes: readonly GraphNode[];
  readonly jobsWithRuns: number;
  /** Nothing can be told of these. */
  readonly jobsWithoutRuns: readonly GraphNode[];
  readonly truncated: boolean;
}

/** How many of a job's latest runs are read for its last success, or its last check of a dataset. */
const RUNS_READ = 84;
const NODES_AT_ONCE = 8;

/** What is failing, failing its checks or late upstream of a dataset, at the view's moment. */
export async function diagnose(of: GraphNode, lookback: number, calendar: Calendar): Promise<Diagnosis> {
  if (of.kind !== 'DATASET') throw new VarveError('BAD_USER_INPUT', 'Name a report or another dataset.');
  const lineage = await lineageOf(of, { direction: 'UPSTREAM', lookback });
  const distances = distancesFrom(of.id, lineage.edges);
  const distanceOf = ({ id }: GraphNode): number => distances.get(id) ?? 0;
  const nodes = lineage.nodes.toSorted((a, b) => distanceOf(a) - distanceOf(b)).slice(0, MAX_DIAGNOSED);
  const byId = new Map(lineage.nodes.map((node) => [node.id, node]));
  const edgesOfJobs = groupBy(lineage.edges, ({ from, via }) => via ?? from);
  const outputsOfJob = ({ id }: GraphNode): GraphNode[] =>
    (edgesOfJobs.get(id) ?? []).flatMap(({ to }) => (isJob(to) ? [] : (byId.get(to) ?? [])));

  const found = new Map<GraphNode, Trouble[] | null>();
  for (const some of chunks(nodes, NODES_AT_ONCE)) {
    const troubles = await Promise.all(
      some.map((node) => (node.kind === 'JOB' ? failuresOf(node, outputsOfJob(node)) : failedChecksOf(node))),
    );
    for (const [index, node] of some.entries()) found.set(node, troubles[index] ?? null);
  }
  const jobs = nodes.filter(({ kind }) => kind === 'JOB');
  const jobsWithoutRuns = jobs.filter((job) => found.get(job) === null).sort(byName);
  return {
    view: of.view,
    troubles: [
      ...[...found.values()].flatMap((some) => some ?? []),
      ...(await latenessOf(of.view, nodes, calendar)),
    ]
      .map((trouble) => ({ ...trouble, distance: distanceOf(trouble.node) }))
      .sort((a, b) => b.distance - a.distance || a.since - b.since || byName(a.node, b.node)),
    nodes,
    jobsWithRuns: jobs.length - jobsWithoutRuns.length,
    jobsWithoutRuns,
    truncated: lineage.truncated || nodes.length < lineage.nodes.length,
  };
}

/** Tells of the latest checks upstream that could not run, since they leave open whether the data is sound. */
export async function brokenChecksIn({ view, nodes }: Diagnosis, calendar: Calendar): Promise<string[]> {
  if (!readsWarily(view)) return [];
  const doubts: string[] = [];
  for (const some of chunks(nodes, NODES_AT_ONCE)) {
    const checks = await Promise.all(some.map((node) => latestChecksOf(node, calendar)));
    doubts.push(...checks.flatMap((one) => one.doubts));
  }
  return unique(doubts);
}

/** In edges. A job is as far as its nearest edge. */
function distancesFrom(root: NodeId, edges: readonly Edge[]): Map<NodeId, number> {
  const into = groupBy(edges, ({ to }) => to);
  const distances = new Map([[root, 0]]);
  for (const [id, distance] of distances) {
    for (const { from, via } of into.get(id) ?? [])
      for (const next of [via, from])
        if (next !== null && !distances.has(next)) distances.set(next, distance + 1);
  }
  return distances;
}

/**
 * The failures that no later run has made good; null for a job with no runs. One job name often serves unrelated
 * tables, so only runs that write these outputs, or name none, count.
 */
async function failuresOf(job: GraphNode, outputs: readonly GraphNode[]): Promise<Trouble[] | null> {
  const unwritten = new Set(outputs);
  const failures: RunRecord[] = [];
  let [hasRuns, hasSucceeded] = [false, false];
  let latest: RunRecord | undefined;
  for await (const run of latestRuns(job, RUNS_READ)) {
    hasRuns = true;
    const written = run.flow ? outputsOf(run.flow) : new Set<NodeId>();
    const own = outputs.filter(({ ids }) => ids.some((id) => written.has(id)));
    if (run.state === 'RUNNING' && !run.continuous) continue;
    if (own.length === 0 && written.size > 0 && outputs.length > 0) continue;
    latest ??= run;
    if (run.state === 'FAIL' || run.state === 'ABORT') {
      if (own.length > 0 ? own.some((one) => unwritten.has(one)) : !hasSucceeded) failures.push(run);
      continue;
    }
    hasSucceeded = true;
    for (const output of own.length > 0 ? own : outputs) unwritten.delete(output);
    if (unwritten.size === 0) break;
  }
  const tests = latest?.assertions.filter((one) => one.dataset === null && hasFailed(one)) ?? [];
  return hasRuns
    ? [...runFailure(job, failures), ...(latest ? checkFailure(job, [latest], tests) : [])]
    : null;
}

/** `failures` come latest first. */
function runFailure(node: GraphNode, failures: readonly RunRecord[]): Trouble[] {
  const [run, first] = [failures[0], failures.at(-1)];
  if (!run || !first) return [];
  const what = run.state === 'ABORT' ? 'Its last run was aborted' : 'Its last run failed';
  const before =
    failures.length > 1 ? `, after ${count(failures.length - 1, 'other')} that did not succeed` : '';
  const message = `${what}${before}${run.error ? `: ${run.error.message}` : '.'}`;
  return [
    { kind: 'RUN_FAILED', node, run, message, since: first.endedAt ?? first.lastEventAt, assertions: [] },
  ];
}

/** A job that only checks a dataset is upstream of nothing, so it is found by the dataset. */
async function failedChecksOf(dataset: GraphNode): Promise<Trouble[]> {
  const troubles: Trouble[] = [];
  for (const { job } of await jobsNaming(dataset)) {
    if (retiredAt(job) !== null) continue;
    const results = await lastResultsIn(checksBy(job, dataset, RUNS_READ), isDecided);
    const failure = results.find(({ assertions }) => assertions.some(hasFailed));
    if (!failure) continue;
    const runs = await failuresUpTo(failure.run, dataset);
    troubles.push(...checkFailure(dataset, runs, failure.assertions.filter(hasFailed)));
  }
  return troubles;
}

/** Gives a run whose checks of a dataset failed, and those in a row before it. */
async function failuresUpTo(last: RunRecord, dataset: GraphNode): Promise<RunRecord[]> {
  const runs: RunRecord[] = [];
  for await (const { run, assertions } of checksBy(last.job, dataset, RUNS_READ)) {
    if (runs.length === 0 && !isSameRun(run, last)) continue;
    if (assertions.some(hasFailed)) runs.push(run);
    else if (assertions.some(isDecided)) break;
  }
  return runs;
}

/** `runs` come latest first. */
function checkFailure(
  node: GraphNode,
  runs: readonly RunRecord[],
  assertions: readonly Assertion[],
): Trouble[] {
  const [run, first] = [runs[0], runs.at(-1)];
  if (!run || !first || assertions.length === 0) return [];
  const message = `${count(assertions.length, 'check')} failed in the last run of ${run.job.name}.`;
  return [
    { kind: 'CHECK_FAILED', node, run, message, assertions, since: first.endedAt ?? first.lastEventAt },
  ];
}
