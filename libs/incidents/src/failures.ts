import type { GraphNode } from '#lineage';
import {
  type Checking,
  checksBy,
  compareSubsets,
  hasFailed,
  jobsNaming,
  latestRuns,
  readsWarily,
  type RunRecord,
  type Subset,
  subsetOf,
} from '#runs';
import { FOREVER, type Instant } from '#time';
import { MAX_RUNS_OF_A_JOB, MAX_RUNS_SEARCHED } from './limits.js';
import { passes } from './use.js';

/** A job's latest failures with no recovery between them. */
interface Streak {
  /** The latest first. One more than an answer follows shows that the limit was passed. */
  readonly runs: readonly RunRecord[];
  readonly clearedAt: Instant;
}

const hasStopped = ({ state }: RunRecord): boolean => state === 'FAIL' || state === 'ABORT';

/** The job's latest bad run `by` then, and those before it back to one that was sound. The latest first. */
export async function badRunsOf(job: GraphNode, by: Instant | null): Promise<readonly RunRecord[]> {
  async function* all(): AsyncGenerator<Checking> {
    for await (const run of latestRuns(job, MAX_RUNS_SEARCHED, by)) yield { run, assertions: run.assertions };
  }
  return (await streakIn(all(), ({ run, assertions }) => hasStopped(run) || assertions.some(hasFailed))).runs;
}

/** The runs of the latest streak of failed checks of a dataset, and of other jobs' streaks that overlap it. The latest first. */
export async function failedChecksOf(
  dataset: GraphNode,
  part: Subset | null,
  by: Instant | null,
): Promise<readonly RunRecord[]> {
  const isFailure = ({ run, assertions }: Checking): boolean =>
    assertions.some(hasFailed) &&
    [...run.inputs, ...run.outputs].some(
      (one) => dataset.ids.includes(one.id) && compareSubsets(part, subsetOf(one)) !== 'APART',
    );
  const streaks: Streak[] = [];
  for (const { job } of await jobsNaming(dataset))
    streaks.push(await streakIn(checksBy(job, dataset, MAX_RUNS_SEARCHED, by), isFailure));
  const latestOf = ({ runs }: Streak): Instant => runs[0]?.lastEventAt ?? -FOREVER;
  const [latest, ...others] = streaks.sort((a, b) => latestOf(b) - latestOf(a));
  const first = latest?.runs.at(-1);
  if (!latest || !first || !readsWarily(dataset.view)) return latest?.runs ?? [];
  return [latest, ...others.filter(({ clearedAt }) => clearedAt > first.beganAt)].flatMap(({ runs }) => runs);
}

/** `checkings` come latest first. A run that skipped the failing checks, or made others, does not end a streak. */
async function streakIn(
  checkings: AsyncIterable<Checking>,
  isBad: (checking: Checking) => boolean,
): Promise<Streak> {
  const bad: Checking[] = [];
  const later: Checking[] = [];
  for await (const checking of checkings) {
    const earliest = bad.at(-1);
    if (isBad(checking)) {
      if (bad.push(checking) > MAX_RUNS_OF_A_JOB || !readsWarily(checking.run.job.view)) break;
    } else if (!earliest) later.push(checking);
    else if (isSoundBeside(checking, earliest)) break;
  }
  const [latest] = bad;
  const recovery = latest && later.findLast((one) => isSoundBeside(one, latest));
  return { runs: bad.map(({ run }) => run), clearedAt: recovery?.run.lastEventAt ?? FOREVER };
}

function isSoundBeside({ run, assertions }: Checking, failure: Checking): boolean {
  const failed = failure.assertions.filter(hasFailed);
  if (failed.length === 0) return run.state === 'COMPLETE';
  const alike = assertions.filter(({ dataset }) => failed.some((one) => one.dataset?.name === dataset?.name));
  return passes({ assertions: alike }, failed);
}
