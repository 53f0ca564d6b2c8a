import { misrecordedRuns } from '#ingest';
import { describeName, idPrefixOf } from '#model';
import { FIRST_UUID } from '../pages.js';
import { type Stage } from './stage.js';

/** The run table knows only the present, so each page holds it against all events up to the latest commit. */
export const RUNS: Stage = {
  name: 'runs',
  weight: ({ lastEvent }) => lastEvent / 2,
  // After their first digit, ids are spread evenly.
  done: ({ after: [job = FIRST_UUID] }) => parseInt(String(job).slice(1, 5), 16) / 0x10000,
  async check({ sql, snapshot, state, fault }) {
    const rows = await sql.rows<{ job: string }>(
      'SELECT id AS job FROM nodes WHERE id > $1 AND id <= $2 ORDER BY id LIMIT 100',
      [state.after[0] ?? FIRST_UUID, idPrefixOf('JOB').padEnd(32, 'f')],
    );
    const jobs = rows.map(({ job }) => job);
    const { done, passedOver, runs } = await misrecordedRuns(snapshot, jobs);
    const named = runs.length > 0 ? await snapshot.names.byIds(jobs) : [];
    const names = new Map(named.map((node) => [node.id, describeName(node)]));
    for (const { job, runId } of runs)
      fault(
        `run ${runId} of ${names.get(job) ?? job}`,
        'The run table does not have it as its events do. `varve rebuild` mends that.',
      );
    state.jobsPassedOver += passedOver;
    const last = jobs[done - 1];
    return last === undefined ? null : [last];
  },
};
