import { type GraphNode, nodesNamed } from '#lineage';
import { count, groupBy, type Name, namedNode, outputsOf, uniqueBy, VarveError } from '#model';
import {
  datedSubset,
  hasFailed,
  jobsNaming,
  latestRuns,
  readsWarily,
  requireRun,
  type RunRecord,
  type Span,
  type Subset,
} from '#runs';
import type { Instant } from '#time';
import { badRunsOf, failedChecksOf } from './failures.js';
import { MAX_RUNS_OF_A_JOB, MAX_RUNS_SEARCHED } from './limits.js';
import { type BadData, ofSighting } from './sighting.js';
import { arrivalBy } from './stay.js';
import { keyOfRun, readOf, type Use, type Write, writeOf } from './use.js';

/** Names what is bad. With none of the first four, it is a job's latest bad runs, or what a dataset's latest failed checks saw. */
export interface Suspect {
  readonly runId?: string | null;
  readonly beganAt?: Instant | null;
  readonly dataVersion?: string | null;
  readonly heldAt?: Instant | null;
  /** The latest failures are sought up to this time. */
  readonly failedBy?: Instant | null;
  /** The name that was asked for, before naming rules. It may be that of one dated file. */
  readonly askedAs: Name;
}

/** Where the bad data starts. */
export interface Source {
  /** The runs that made the bad data or found it, the latest first. */
  readonly runs: readonly RunRecord[];
  /** Those of them that made it. */
  readonly culprits: readonly RunRecord[];
  readonly data: readonly BadData[];
  /** There were more failures in a row than an answer follows. */
  readonly isCut: boolean;
}

const refuse = (message: string): VarveError => new VarveError('BAD_USER_INPUT', message);
const missing = (message: string): VarveError => new VarveError('NOT_FOUND', message);
const SEARCHED = `the latest ${count(MAX_RUNS_SEARCHED, 'run')}`;

export const spanOfRun = ({ beganAt, endedAt, job }: RunRecord): Span => ({
  from: beganAt,
  to: endedAt ?? job.view.asOf,
});

const ofData = (data: BadData): Source => ({ runs: [], culprits: [], data: [data], isCut: false });

export async function sourceOf(node: GraphNode, suspect: Suspect, cautious: boolean): Promise<Source> {
  const { runId = null, beganAt = null, dataVersion = null, heldAt = null, failedBy = null } = suspect;
  if (node.kind === 'FIELD') throw refuse('Runs read whole datasets. Name the dataset, without a field.');
  if (beganAt !== null && runId === null) throw refuse('`beganAt` picks among the runs of one `runId`.');
  if (failedBy !== null && (runId ?? dataVersion ?? heldAt) !== null)
    throw refuse(
      '`failedBy` picks among failures, so it goes with no run id, data version or time of holding.',
    );
  if (node.kind === 'JOB') {
    if (dataVersion !== null || heldAt !== null)
      throw refuse(`${node.name} is a job. A data version or a time of holding goes with a dataset.`);
    const runs = runId === null ? await badRunsOf(node, failedBy) : [await requireRun(node, runId, beganAt)];
    if (runs.length > 0) return ofRuns(runs, cautious);
    throw missing(`None of ${SEARCHED} of ${node.name} failed or had a failed check. Name a run by its id.`);
  }
  if (runId !== null) throw refuse(`${node.name} is a dataset. A run id goes with a job.`);
  if (dataVersion !== null && heldAt !== null)
    throw refuse('Give a data version or a time of holding, not both.');
  if (dataVersion !== null) return ofData(await ofVersion(node, dataVersion, cautious));
  const subset = fileNamed(node, suspect.askedAs);
  if (heldAt === null) return ofFailedChecks(node, await failedChecksOf(node, subset, failedBy), cautious);
  if (heldAt > node.view.asOf) throw refuse('The time of holding is after the moment that is asked about.');
  return ofData(
    await ofSighting(node, { from: heldAt, to: heldAt, versions: [], subset, assertions: [] }, cautious),
  );
}

function fileNamed({ view }: GraphNode, askedAs: Name): Subset | null {
  const folded = view.rules.spell(namedNode('DATASET', askedAs));
  return readsWarily(view) ? datedSubset([askedAs.name], folded.name) : null;
}

/** A failed check blames the data that it looked at, and anything else the run's own outputs. */
async function ofRuns(all: readonly RunRecord[], cautious: boolean): Promise<Source> {
  const runs = all.slice(0, MAX_RUNS_OF_A_JOB);
  const culprits: RunRecord[] = [];
  const data: BadData[] = [];
  for (const run of runs.toReversed()) {
    const { view } = run.job;
    const faulty = run.inputs.filter(({ assertions }) => assertions.some(hasFailed)).map(({ id }) => id);
    const checked = await nodesNamed(view, faulty);
    for (const node of checked) {
      const read = readOf(run, spanOfRun(run), node);
      if (read) data.push({ ...(await ofSighting(node, read, cautious)), foundBy: [run] });
    }
    if (checked.length > 0 && !run.outputs.some(({ assertions }) => assertions.some(hasFailed))) continue;
    culprits.push(run);
    const outputs = run.flow ? await nodesNamed(view, [...outputsOf(run.flow)]) : [];
    data.push(...outputs.flatMap((node) => ofWrite(node, writeOf(run, spanOfRun(run), node)) ?? []));
  }
  return { runs, culprits, data: merged(data), isCut: runs.length < all.length };
}

/** Checks that fail day after day may all be looking at the same data. */
function merged(data: readonly BadData[]): BadData[] {
  const keyOf = ({ arrival: { node, write, earliest, version, subset } }: BadData): string =>
    JSON.stringify([node.id, write && keyOfRun(write.run), earliest, version, subset]);
  return [...groupBy(data, keyOf).values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    const failed = uniqueBy(
      same.flatMap(({ arrival }) => arrival.failed),
      ({ name, column }) => JSON.stringify([name, column]),
    );
    return [
      {
        ...first,
        arrival: { ...first.arrival, failed },
        foundBy: same.flatMap(({ foundBy }) => foundBy ?? []),
      },
    ];
  });
}

/** A run that did not succeed may have written nothing. */
function ofWrite(node: GraphNode, write: Write | null): BadData | null {
  return (
    write && {
      arrival: arrivalBy(node, write),
      certainty: write.run.state === 'COMPLETE' ? 'CERTAIN' : 'POSSIBLE',
    }
  );
}

async function ofFailedChecks(
  node: GraphNode,
  runs: readonly RunRecord[],
  cautious: boolean,
): Promise<Source> {
  if (runs.length === 0)
    throw missing(
      `No check of ${node.name} failed in ${SEARCHED} of any job. Name a data version, or a time at which it held bad data.`,
    );
  const source = await ofRuns(runs, cautious);
  return { ...source, data: source.data.filter(({ arrival }) => arrival.node.id === node.id) };
}

async function ofVersion(node: GraphNode, version: string, cautious: boolean): Promise<BadData> {
  const { made, firstRead } = await searchForVersion(node, version);
  const data =
    ofWrite(node, made) ??
    (firstRead &&
      (await ofSighting(
        node,
        { ...firstRead, versions: [version], subset: null, assertions: [] },
        cautious,
      )));
  if (data) return data;
  throw missing(`None of ${SEARCHED} of any job names version ${version} of ${node.name}.`);
}

async function searchForVersion(
  node: GraphNode,
  version: string,
): Promise<{ made: Write | null; firstRead: Use | null }> {
  const namers = (await jobsNaming(node)).filter(({ sendsVersions }) => sendsVersions);
  let firstRead: Use | null = null;
  for (const { job } of namers.toSorted((a, b) => Number(b.writes) - Number(a.writes))) {
    for await (const run of latestRuns(job, MAX_RUNS_SEARCHED)) {
      const [write, read] = [writeOf(run, spanOfRun(run), node), readOf(run, spanOfRun(run), node)];
      if (write?.versions.includes(version)) return { made: write, firstRead: null };
      if (read?.versions.includes(version) && read.from < (firstRead?.from ?? Infinity)) firstRead = read;
    }
  }
  return { made: null, firstRead };
}
