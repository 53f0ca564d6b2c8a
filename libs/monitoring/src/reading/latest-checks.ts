import { type GraphNode, retiredAt } from '#lineage';
import { count, getOrCreate, groupBy, unique } from '#model';
import {
  type Assertion,
  type Checking,
  checksBy,
  hasFailed,
  jobsNaming,
  lastResultsIn,
  latestRuns,
} from '#runs';
import type { Calendar } from '#time';
import type { NodeHealth } from './health.js';

/** How many of a job's latest runs are read for its last checks. */
const RUNS_READ = 20;
const NAMED = 5;

const wasTried = ({ outcome }: Assertion): boolean => outcome !== 'SKIPPED';

/** What the last checks that a job made, or that any job made of a dataset, say against it. */
export async function latestChecksOf(
  node: GraphNode,
  calendar: Calendar,
): Promise<Pick<NodeHealth, 'problems' | 'doubts'>> {
  const latest = node.kind === 'JOB' ? await madeBy(node) : node.kind === 'DATASET' ? await madeOf(node) : [];
  const say = ({ run }: Checking, checks: readonly Assertion[], what: string): string => {
    const names = unique(checks.map(({ name, dataset }) => (dataset ? `${name} on ${dataset.name}` : name)));
    const when = `${calendar.minute(run.lastEventAt)} ${calendar.zone}`;
    const listed = names.slice(0, NAMED).join(', ') + (names.length > NAMED ? ' and others' : '');
    return `${count(checks.length, 'check')} of ${run.job.name} ${what} at ${when}: ${listed}.`;
  };
  return {
    problems: latest.flatMap((one) => {
      const failed = one.assertions.filter(hasFailed);
      if (failed.length === 0) return [];
      return [{ kind: 'QUALITY_FAILED', since: one.run.lastEventAt, message: say(one, failed, 'failed') }];
    }),
    doubts: latest.flatMap((one) => {
      const broken = one.assertions.filter(({ outcome }) => outcome === 'ERROR');
      return broken.length > 0 ? [say(one, broken, 'could not run')] : [];
    }),
  };
}

/** One job can check a different dataset in each run. */
async function madeBy(job: GraphNode): Promise<Checking[]> {
  const subjectOf = ({ dataset }: Assertion): string => JSON.stringify([dataset?.namespace, dataset?.name]);
  const bySubject = new Map<string, Checking[]>();
  for await (const run of latestRuns(job, RUNS_READ)) {
    for (const [subject, assertions] of groupBy(run.assertions, subjectOf))
      getOrCreate(bySubject, subject, () => []).push({ run, assertions });
  }
  const results = [...bySubject.values()].map((checkings) => lastResultsIn(checkings, wasTried));
  return (await Promise.all(results)).flat();
}

async function madeOf(dataset: GraphNode): Promise<Checking[]> {
  const latest: Checking[] = [];
  for (const { job } of await jobsNaming(dataset)) {
    if (retiredAt(job) !== null) continue;
    latest.push(...(await lastResultsIn(checksBy(job, dataset, RUNS_READ), wasTried)));
  }
  return latest;
}
