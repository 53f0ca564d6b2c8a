import type { RunState } from '#consolidation';
import { fromColumn } from '#ledger';
import type { GraphNode, View } from '#lineage';
import { byText, type NamedNode, outputsOf } from '#model';
import type { RunDataset, RunRecord } from '#runs';
import { MILLISECOND } from '#time';
import { bodyOf } from './activity.js';
import { checkSize, mapAll, nameOf, type Page, timeOf } from './answers.js';
import { namesOf, nodeWithId, requireNamespace } from './catalog.js';
import { versionOf, type Write, writeReadBy } from './dataset-versions.js';
import { jobVersionAt } from './job-versions.js';
import { countRuns, recordOf, type RunRow, runsOfJob, runsOfJobs, runWithId } from './run-table.js';

const MAX_UPSTREAM_RUNS = 5000;

export type Run = { readonly id: string } & Readonly<Record<string, unknown>>;

export const STATES: Record<RunState, string> = {
  RUNNING: 'RUNNING',
  COMPLETE: 'COMPLETED',
  FAIL: 'FAILED',
  ABORT: 'ABORTED',
};

async function readBy(view: View, row: RunRow, input: NamedNode): Promise<{ version: string; write: Write }> {
  const dataset = await nodeWithId(view, input.id);
  const write = await writeReadBy(row, dataset);
  return { version: versionOf(dataset, write), write };
}

const versionOfJob = (row: RunRow, { job }: RunRecord): Promise<string | null> =>
  jobVersionAt(
    job,
    row.continuous ? Math.min(row.lastEventAt, job.view.asOf) : (row.wroteAt ?? row.lastEventAt),
  );

export async function asRun(view: View, row: RunRow): Promise<Run> {
  const run = await recordOf(view, row);
  const { startedAt, nominal, parent } = run;
  const endedAt = run.state === 'RUNNING' ? null : run.endedAt;
  const used = (dataset: RunDataset, version: string): object => ({
    datasetVersionId: { ...nameOf(dataset), version },
    facets: dataset.facets,
  });
  const written = run.outputs.filter(
    ({ id }) => row.wroteAt !== null && run.flow && outputsOf(run.flow).has(id),
  );
  const [version, inputDatasetVersions, outputDatasetVersions] = await Promise.all([
    versionOfJob(row, run),
    mapAll(run.inputs, async (input) => used(input, (await readBy(view, row, input)).version)),
    mapAll(written, async (output) => used(output, versionOf(await nodeWithId(view, output.id), row))),
  ]);
  return {
    id: run.runId,
    createdAt: timeOf(run.beganAt),
    updatedAt: timeOf(run.lastEventAt),
    nominalStartTime: timeOf(nominal?.from),
    nominalEndTime: timeOf(nominal?.to),
    state: STATES[run.state],
    startedAt: timeOf(startedAt),
    endedAt: timeOf(endedAt),
    durationMs:
      startedAt === null || endedAt === null
        ? null
        : Math.max(0, Math.floor((endedAt - startedAt) / MILLISECOND)),
    args: {
      nominal_start_time: timeOf(nominal?.from) ?? undefined,
      nominal_end_time: timeOf(nominal?.to) ?? undefined,
      ...(parent && { run_id: parent.runId, ...nameOf(parent.job) }),
    },
    jobVersion: version && { ...nameOf(run.job), version },
    inputDatasetVersions,
    outputDatasetVersions,
    facets: run.facets,
  };
}

export const asRuns = (view: View, rows: readonly RunRow[]): Promise<Run[]> =>
  mapAll(rows, (row) => asRun(view, row));

export async function listRunsOfJob({ view, id }: GraphNode, page: Page): Promise<object> {
  const [rows, totalCount] = await Promise.all([
    runsOfJob(view, { job: id, ...page }),
    countRuns(view, [id]),
  ]);
  return { runs: await asRuns(view, rows), totalCount };
}

export async function listRunsOfNamespace(view: View, namespace: string, page: Page): Promise<object> {
  await requireNamespace(view, namespace);
  const jobs = (await namesOf(view, { kind: 'JOB', namespace })).map(({ id }) => id);
  const [rows, totalCount] = await Promise.all([runsOfJobs(view, jobs, page), countRuns(view, jobs)]);
  return { runs: await asRuns(view, rows), totalCount };
}

export async function getRun(view: View, runId: string): Promise<object> {
  return asRun(view, await runWithId(view, runId));
}

export async function getRunFacets(view: View, runId: string, type: 'RUN' | 'JOB'): Promise<object> {
  const { facets, events } = await recordOf(view, await runWithId(view, runId));
  if (type === 'RUN') return { runId, facets };
  const bodies = await mapAll(events, (event) => bodyOf(view, event));
  return {
    runId,
    facets: Object.fromEntries(bodies.flatMap((sent) => Object.entries(sent?.job?.facets ?? {}))),
  };
}

/** The run, the runs that wrote what it read, and so on, the nearest first. */
export async function getUpstreamRuns(view: View, runId: string, depth: number): Promise<object> {
  const seen = new Set<string>();
  const isNew = ({ job, runId: id, beganAt }: RunRow): boolean =>
    seen.size < seen.add([job, beganAt, id].join()).size;
  const runs: object[] = [];
  let level = [await runWithId(view, runId)].filter(isNew);
  for (let steps = 0; steps <= depth && level.length > 0; steps++) {
    checkSize(seen.size, MAX_UPSTREAM_RUNS, 'runs', 'Lower the depth.');
    const found = await mapAll(level, async (row) => {
      const run = await recordOf(view, row);
      const reads = await mapAll(run.inputs, async (input) => ({
        input,
        ...(await readBy(view, row, input)),
      }));
      return { run, reads, version: await versionOfJob(row, run) };
    });
    for (const { run, reads, version } of found.sort((a, b) => byText(a.run.job.name, b.run.job.name))) {
      runs.push({
        job: { ...nameOf(run.job), version },
        run: {
          id: run.runId,
          start: timeOf(run.startedAt),
          end: timeOf(run.endedAt),
          status: STATES[run.state],
        },
        inputs: reads.map((read) => ({
          ...nameOf(read.input),
          version: read.version,
          producedByRunId: read.write && fromColumn(read.write.runId),
        })),
      });
    }
    level = found.flatMap(({ reads }) => reads.flatMap(({ write }) => write ?? [])).filter(isNew);
  }
  return { runs };
}
