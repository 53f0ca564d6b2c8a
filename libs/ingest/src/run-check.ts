import { type PlacedRun, runsFrom } from '#consolidation';
import { askEach, type Snapshot } from '#ledger';
import { fingerprint, type NodeId } from '#model';
import { derivationOf, isDerived } from './derivation.js';
import { RunRepository } from './run-repository.js';
import { acrossSpellings } from './source-events.js';

/** A job with more events than this is passed over, since all of them would have to be in memory. */
const MAX_EVENTS = 20_000;
const EVENTS_A_CALL = 3000;

export interface Misrecorded {
  /** How many of the jobs were dealt with, from the first on. */
  readonly done: number;
  readonly passedOver: number;
  readonly runs: readonly { readonly job: NodeId; readonly runId: string }[];
}

/** Compares the first few of these jobs' rows in the run table with the runs that their events make. */
export async function misrecordedRuns(snapshot: Snapshot, jobs: readonly NodeId[]): Promise<Misrecorded> {
  const rules = await snapshot.rules();
  const spellings = await snapshot.spellings(jobs, rules);
  const sizes = await sizesOf(snapshot, spellings);
  // The rows of a job that an upgrade has yet to reach were made by other rules.
  const derivation = await derivationOf(snapshot.session.sql);
  const some = jobs.filter(
    (_, index) =>
      (sizes[index] ?? Infinity) <= MAX_EVENTS &&
      spellings[index]?.every((source) => isDerived(source, derivation)),
  );
  const questions = some.map((source) => ({ source }));
  const events = await acrossSpellings(snapshot, rules, questions, (asked) =>
    snapshot.events.ofSources(asked),
  );
  const stored = await new RunRepository(snapshot.session).allOf(some);
  const runs = some.flatMap((job, index) => {
    const [due = [], found = []] = [runsFrom(events[index] ?? []), stored[index] ?? []].map((list) =>
      list.map((run) => ({ runId: run.runId, summary: summaryOf(run) })),
    );
    const [dueSet, foundSet] = [due, found].map((list) => new Set(list.map(({ summary }) => summary)));
    const wrong = [...due, ...found].filter(
      ({ summary }) => !dueSet?.has(summary) || !foundSet?.has(summary),
    );
    return [...new Set(wrong.map(({ runId }) => runId))].map((runId) => ({ job, runId }));
  });
  return { done: sizes.length, passedOver: sizes.length - some.length, runs };
}

/** How many events each job has, for as many jobs as make one call's work. */
async function sizesOf({ session }: Snapshot, spellings: readonly NodeId[][]): Promise<number[]> {
  const sizes: number[] = [];
  for (let total = 0; total < EVENTS_A_CALL && sizes.length < spellings.length;) {
    const answers = await askEach<{ source: NodeId }, { size: number }>(
      session.sql,
      { source: 'uuid' },
      (spellings[sizes.length] ?? []).map((source) => ({ source })),
      `SELECT count(*) AS size FROM (SELECT FROM events WHERE source = q.source LIMIT ${MAX_EVENTS + 1}) AS some_events`,
    );
    const size = answers.flat().reduce((sum, row) => sum + row.size, 0);
    sizes.push(size);
    total += size;
  }
  return sizes;
}

/** Which heartbeats a trace keeps depends on the order of arrival, so only its other events count. */
function summaryOf({ trace, flow, leads, ...run }: PlacedRun): string {
  return JSON.stringify([
    [run.runId, run.parentRunId, run.beganAt, run.lastEventAt, run.state, run.continuous],
    [run.countsFrom, run.executionAt, flow && fingerprint(flow)],
    leads && [leads.runCount, leads.extractionFailed],
    [
      ...new Set(
        trace.map(({ at, type, statement }) =>
          [type === 'RUNNING' || type === 'OTHER' ? '' : [at, type], fingerprint(statement)].join(),
        ),
      ),
    ].sort(),
  ]);
}
