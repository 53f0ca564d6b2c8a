import type { Execution, FirstSeen, Lead, Overview, PlacedRun } from '#consolidation';
import { askEach, type Columns, type Session, withRows } from '#ledger';
import type { Flow, NodeId } from '#model';
import type { Instant, Period } from '#time';
import { type ExecutionRow, fromRows, leadOf, RUN_COLUMNS, runKey, type RunRow, toRows } from './run-rows.js';

export interface JobAt {
  readonly job: NodeId;
  readonly at: Instant;
}

/** What the table holds of a run id, and of what an execution of it would join or come before. */
export interface Surroundings {
  /** Up to two. */
  readonly runs: readonly Pick<RunRow, 'began_at' | 'last_event_at' | 'parent_run_id' | 'flow' | 'trace'>[];
  readonly isLastExecution: boolean;
  readonly hasSiblings: boolean;
}

interface RunAt extends JobAt {
  readonly key: string;
  readonly family: string | null;
  readonly siblingsFrom: Instant;
}

const JOB_AT = { job: 'uuid', at: 'bigint' };
const NAMES = Object.keys(RUN_COLUMNS).filter((name) => name !== 'trace');
const RUNS = `SELECT ${NAMES.map((name) => `r.${name}`).join(', ')}, r.trace::text AS trace FROM runs r`;
const OF_JOB_WITH_EDGE = `${RUNS} WHERE r.job = q.job AND r.flow IS NOT NULL`;
const LEADING = 'FROM runs r WHERE r.job = q.job AND r.execution_flow IS NOT NULL';
const LEAD = 'run_id, execution_at, execution_flow, execution_runs, extraction_failed';
/** These are the ids of the distinct flows of the execution that the run `r` leads. */
const FLOWS = `CASE WHEN r.execution_runs = 1 THEN r.flow::text ELSE array_to_string(ARRAY(
  SELECT DISTINCT flow FROM runs WHERE family = r.family AND execution_at = r.execution_at ORDER BY flow), ',') END`;

const idsIn = (flows: string | null): number[] => flows?.split(',').map(Number) ?? [];

const insertFrom = (q: string): string =>
  `INSERT INTO runs (${NAMES.join(', ')}, trace) SELECT ${NAMES.join(', ')}, trace::bigint[] FROM ${q}`;
const OR_REPLACE = `ON CONFLICT (key, began_at) DO UPDATE SET ${Object.keys(RUN_COLUMNS)
  .filter((name) => name !== 'key' && name !== 'began_at')
  .map((name) => `${name} = excluded.${name}`)
  .join(', ')}`;

/** The run table. Each reading method answers a list of questions in one round trip. */
export class RunRepository {
  constructor(private readonly session: Session) {}

  withId(questions: readonly (JobAt & { runId: string })[]): Promise<PlacedRun[][]> {
    return this.runs(
      { key: 'uuid', at: 'bigint' },
      questions.map(({ job, runId, at }) => ({ key: runKey(job, runId), at })),
      `${RUNS} WHERE r.key = q.key
       AND r.began_at >= coalesce((SELECT max(began_at) FROM runs WHERE key = q.key AND began_at <= q.at), q.at)`,
    );
  }

  allOf(jobs: readonly NodeId[]): Promise<PlacedRun[][]> {
    return this.runs(
      { job: 'uuid' },
      jobs.map((job) => ({ job })),
      `${RUNS} WHERE r.job = q.job`,
    );
  }

  under(questions: readonly (JobAt & { parentRunId: string })[]): Promise<PlacedRun[][]> {
    return this.runs(
      { family: 'uuid', at: 'bigint' },
      questions.map(({ job, parentRunId, at }) => ({ family: runKey(job, parentRunId), at })),
      `${RUNS} WHERE r.family = q.family AND r.execution_at >= q.at`,
    );
  }

  async leadersUnder(questions: readonly (JobAt & { parentRunId: string })[]): Promise<(PlacedRun | null)[]> {
    const answers = await this.runs(
      { ...JOB_AT, family: 'uuid' },
      questions.map(({ job, parentRunId, at }) => ({ job, family: runKey(job, parentRunId), at })),
      `SELECT * FROM (
         ${RUNS} WHERE r.job = q.job AND r.execution_flow IS NOT NULL
         AND r.execution_at = (SELECT max(execution_at) FROM runs WHERE family = q.family AND execution_at <= q.at)
         OFFSET 0
       ) AS leaders WHERE family = q.family`,
    );
    return answers.map(([leader = null]) => leader);
  }

  around(questions: readonly (Period & { job: NodeId })[]): Promise<PlacedRun[][]> {
    return this.runs(
      { job: 'uuid', from: 'bigint', to: 'bigint' },
      questions,
      `(${OF_JOB_WITH_EDGE} AND r.began_at < q."from" ORDER BY r.began_at DESC FETCH FIRST ROW WITH TIES)
       UNION (${OF_JOB_WITH_EDGE} AND r.continuous AND r.last_event_at >= q."from" AND r.began_at + 0 < q."from")
       UNION (${OF_JOB_WITH_EDGE} AND r.began_at >= q."from" AND r.began_at < q."to")
       UNION (${OF_JOB_WITH_EDGE} AND r.began_at >= q."to" ORDER BY r.began_at LIMIT 1)`,
    );
  }

  async overviews(jobs: readonly NodeId[]): Promise<Overview[]> {
    const answers = await askEach<{ job: NodeId }, Overview>(
      this.session.sql,
      { job: 'uuid' },
      jobs.map((job) => ({ job })),
      `SELECT (SELECT execution_at ${LEADING} ORDER BY execution_at LIMIT 1) AS "firstExecutionAt",
              (SELECT last_event_at FROM runs r WHERE r.job = q.job AND r.continuous ORDER BY last_event_at LIMIT 1)
                IS NOT NULL AS "hasContinuousRuns"`,
    );
    return answers.flat();
  }

  /**
   * The first `size` executions from an instant on, and the last before it, each with those of the same time. The
   * flows of the earlier ones are not read.
   */
  async executions(questions: readonly (JobAt & { size: number })[]): Promise<Execution[][]> {
    const answers = await askEach<JobAt & { size: number }, ExecutionRow & { flows: string | null }>(
      this.session.sql,
      { ...JOB_AT, size: 'integer' },
      questions,
      `(SELECT ${LEAD}, NULL AS flows ${LEADING} AND execution_at < q.at
        ORDER BY execution_at DESC FETCH FIRST ROW WITH TIES)
       UNION ALL (SELECT ${LEAD}, ${FLOWS} ${LEADING} AND execution_at >= q.at
        ORDER BY execution_at FETCH FIRST (q.size) ROWS WITH TIES)`,
    );
    const flowsOf = await this.flowsIn(answers.flat());
    return answers.map((rows) =>
      rows.flatMap((row) => {
        const lead = leadOf(row);
        return lead ? [{ ...lead, flows: flowsOf(row) }] : [];
      }),
    );
  }

  async leadsAround(questions: readonly (Period & { job: NodeId })[]): Promise<Lead[][]> {
    const leads = `SELECT ${LEAD} ${LEADING}`;
    const answers = await askEach<Period & { job: NodeId }, ExecutionRow>(
      this.session.sql,
      { job: 'uuid', from: 'bigint', to: 'bigint' },
      questions,
      `(${leads} AND execution_at < q."from" ORDER BY execution_at DESC FETCH FIRST ROW WITH TIES)
       UNION ALL (${leads} AND execution_at >= q."from" AND execution_at < q."to")
       UNION ALL (${leads} AND execution_at >= q."to" ORDER BY execution_at FETCH FIRST ROW WITH TIES)`,
    );
    return answers.map((rows) => rows.flatMap((row) => leadOf(row) ?? []));
  }

  async firstExecutionOfEachKind(questions: readonly JobAt[]): Promise<Pick<Execution, 'at' | 'flows'>[][]> {
    const answers = await askEach<JobAt, { flows: string; at: Instant }>(
      this.session.sql,
      JOB_AT,
      questions,
      `SELECT ${FLOWS} AS flows, min(execution_at) AS at ${LEADING} AND execution_at >= q.at GROUP BY 1`,
    );
    const flowsOf = await this.flowsIn(answers.flat());
    return answers.map((rows) => rows.map((row) => ({ at: row.at, flows: flowsOf(row) })));
  }

  async firstRunOfEachFlow(questions: readonly JobAt[]): Promise<FirstSeen[][]> {
    const answers = await askEach<JobAt, { flows: string; at: Instant }>(
      this.session.sql,
      JOB_AT,
      questions,
      `SELECT flow::text AS flows, min(began_at) AS at FROM runs r
       WHERE r.job = q.job AND r.began_at < q.at AND r.flow IS NOT NULL AND NOT r.continuous GROUP BY flow`,
    );
    const flowsOf = await this.flowsIn(answers.flat());
    return answers.map((rows) => rows.flatMap((row) => flowsOf(row).map((flow) => ({ at: row.at, flow }))));
  }

  async surroundings(questions: readonly RunAt[]): Promise<Surroundings[]> {
    const answers = await askEach<RunAt, Omit<Surroundings, 'runs'> & (RunRow | { trace: null })>(
      this.session.sql,
      { ...JOB_AT, key: 'uuid', family: 'uuid', siblingsFrom: 'bigint' },
      questions,
      `SELECT own.*, NOT EXISTS (SELECT ${LEADING} AND execution_at >= q.at) AS "isLastExecution",
         EXISTS (SELECT FROM runs r WHERE r.family = q.family AND r.execution_at >= q."siblingsFrom") AS "hasSiblings"
       FROM (SELECT) AS one LEFT JOIN (
         SELECT began_at, last_event_at, parent_run_id, flow, trace::text FROM runs r WHERE r.key = q.key LIMIT 2
       ) AS own ON true`,
    );
    return answers.map((rows) => ({
      runs: rows.filter((row) => row.trace !== null),
      isLastExecution: rows[0]?.isLastExecution ?? false,
      hasSiblings: rows[0]?.hasSiblings ?? true,
    }));
  }

  /** Adds these rows, each in place of any that has its key and beginning. */
  async save(rows: readonly RunRow[]): Promise<void> {
    await withRows(this.session.sql, RUN_COLUMNS, rows, (q) => `${insertFrom(q)} ${OR_REPLACE}`);
  }

  async replace(removed: readonly PlacedRun[], added: readonly PlacedRun[]): Promise<void> {
    await withRows(
      this.session.sql,
      { key: 'uuid', began_at: 'bigint' },
      removed.map(({ job, runId, beganAt }) => ({ key: runKey(job, runId), began_at: beganAt })),
      (q) => `DELETE FROM runs WHERE ctid = ANY(ARRAY(
                SELECT (SELECT ctid FROM runs r WHERE r.key = q.key AND r.began_at = q.began_at) FROM ${q}))`,
    );
    await this.add(added);
  }

  async replaceAllOf(jobs: readonly NodeId[], runs: readonly PlacedRun[]): Promise<void> {
    await this.session.sql.rows('DELETE FROM runs WHERE job = ANY($1::uuid[])', [jobs]);
    await this.add(runs);
  }

  private async add(runs: readonly PlacedRun[]): Promise<void> {
    await withRows(this.session.sql, RUN_COLUMNS, await toRows(this.session, runs), insertFrom);
  }

  private async runs<Q>(columns: Columns<Q>, questions: readonly Q[], query: string): Promise<PlacedRun[][]> {
    return fromRows(this.session, await askEach<Q, RunRow>(this.session.sql, columns, questions, query));
  }

  /** Gives a look-up for the flows whose ids these rows list. */
  private async flowsIn<Row extends { flows: string | null }>(
    rows: readonly Row[],
  ): Promise<(row: Row) => Flow[]> {
    const valueOf = await this.session.contents.load(rows.flatMap(({ flows }) => idsIn(flows)));
    return ({ flows }) => idsIn(flows).map((id) => valueOf(id) as Flow);
  }
}
