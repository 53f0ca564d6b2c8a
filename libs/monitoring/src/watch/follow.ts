// Follows the ledger by the numbers of its events and claims, which have no gaps and become visible in order.
import { fromNullableColumn, type Sql, toColumn, withRows } from '#ledger';
import {
  type EventType,
  getOrCreate,
  isJob,
  mustGet,
  type NamedNode,
  type NodeId,
  subjectOf,
  unique,
} from '#model';
import type { Instant } from '#time';
import { NEWS } from '../reading/jobs.js';
import { bucketOf, KEPT_COUNTS, TOLERATED_SKEW } from '../rules/intake.js';
import { recordQuality } from './quality.js';
import type { Round } from './round.js';
import type { MonitorState } from './state.js';

const EVENTS_A_PAGE = 2000;
const CLAIMS_A_PAGE = 20_000;

interface EventRow {
  readonly id: number;
  readonly at: Instant;
  readonly receivedAt: Instant;
  readonly source: NodeId;
  readonly type: EventType;
  readonly runId: string | null;
  /** The subject of its sender. */
  readonly producer: string;
  readonly packedBytes: number;
}

/** With its job or dataset under the name that the rules give. */
export type Followed = EventRow & { readonly node: NamedNode };

/** Tells whether it has caught up with the round's commit. */
export async function follow(round: Round, state: MonitorState): Promise<boolean> {
  const { sql, view } = round;
  const { head } = view.moment;
  for (let after = state.lastEvent; after < head.lastEvent; after += EVENTS_A_PAGE) {
    const upTo = Math.min(after + EVENTS_A_PAGE, head.lastEvent);
    const events = await eventsBetween(round, after, upTo);
    // These two can be done twice; the counts move with the cursor.
    await watchJobs(sql, events);
    await checkSoon(sql, await recordQuality(round, events), view.asOf);
    await count(round, events, after, upTo);
    if (!(await round.mayGoOn())) return false;
  }
  for (let after = state.lastClaim; after < head.lastClaim; after += CLAIMS_A_PAGE) {
    const upTo = Math.min(after + CLAIMS_A_PAGE, head.lastClaim);
    await checkSoon(sql, await subjectsOfClaims(round, after, upTo), view.asOf);
    await sql.rows('UPDATE monitor_state SET last_claim = $1', [upTo]);
    if (!(await round.mayGoOn())) return false;
  }
  // A model or a setting can clear any finding, and a holiday put off one that is waiting.
  await sql.rows(
    `WITH moved AS (UPDATE monitor_state SET last_commit = $2)
     UPDATE watched_nodes SET check_at = $3 WHERE node = ANY(ARRAY(
       SELECT subject FROM health_findings WHERE cleared_at IS NULL AND EXISTS (
         SELECT FROM commits WHERE kind <> 'INTAKE' AND number > $1 AND number <= $2)))`,
    [state.lastCommit, head.number, view.asOf],
  );
  return true;
}

async function eventsBetween({ sql, view }: Round, after: number, upTo: number): Promise<Followed[]> {
  const rows = await sql.rows<EventRow>(
    `SELECT id, at, source, type, run_id AS "runId", coalesce(octet_length(body), 0) AS "packedBytes",
       (SELECT at FROM commits WHERE number = e.commit) AS "receivedAt",
       (SELECT encode(substring(digest FOR 16), 'hex')::uuid FROM principals WHERE id = e.sender) AS producer
     FROM events e WHERE id > $1 AND id <= $2 ORDER BY id`,
    [after, upTo],
  );
  const given = await view.snapshot.names.byIds(unique(rows.map(({ source }) => source)));
  const names = new Map(given.map((node) => [node.id, view.rules.spell(node)]));
  return rows.map((row) => ({
    ...row,
    runId: fromNullableColumn(row.runId),
    node: mustGet(names, row.source),
  }));
}

async function watchJobs(sql: Sql, events: readonly Followed[]): Promise<void> {
  const jobs = new Map<NodeId, { node: NodeId; at: Instant; producer: string; namespace: string }>();
  for (const { node, at, producer, runId } of events) {
    if (runId === null || !isJob(node.id)) continue;
    const job = getOrCreate(jobs, node.id, () => ({
      ...{ node: node.id, at, producer },
      namespace: subjectOf('namespace', node.namespace),
    }));
    Object.assign(job, { at: Math.min(job.at, at), producer });
  }
  await withRows(
    sql,
    { node: 'uuid', at: 'bigint', producer: 'uuid', namespace: 'uuid' },
    [...jobs.values()],
    (
      q,
    ) => `INSERT INTO watched_nodes AS w (node, check_at, producer, namespace) SELECT node, at, producer, namespace FROM ${q}
            ON CONFLICT (node) DO UPDATE
            SET check_at = least(w.check_at, excluded.check_at), producer = excluded.producer, namespace = excluded.namespace`,
  );
}

async function checkSoon(sql: Sql, nodes: readonly NodeId[], now: Instant): Promise<void> {
  if (nodes.length === 0) return;
  await sql.rows(
    `INSERT INTO watched_nodes AS w (node, check_at) SELECT unnest($1::uuid[]), $2
     ON CONFLICT (node) DO UPDATE SET check_at = least(w.check_at, excluded.check_at)`,
    [unique(nodes), now],
  );
}

/** Those that are newly expected to do something, filed, or given another schema. */
async function subjectsOfClaims({ sql, view }: Round, after: number, upTo: number): Promise<NodeId[]> {
  const rows = await sql.rows<{ subject: NodeId }>(
    `SELECT subject FROM claims c WHERE id > $1 AND id <= $2 AND (
       aspect IN ('expectation', 'filing', 'voiding') OR aspect = 'schema' AND valid_from > $3 AND EXISTS (
         SELECT FROM claims b WHERE b.subject = c.subject AND b.aspect = 'schema' AND b.source = c.source
           AND b.valid_to = c.valid_from OFFSET 0))`,
    [after, upTo, view.asOf - NEWS],
  );
  return rows.map(({ subject }) => subject);
}

async function count(
  { sql, view }: Round,
  events: readonly Followed[],
  after: number,
  upTo: number,
): Promise<void> {
  type Tally = Record<
    'bucket' | 'events' | 'future_events' | 'most_ahead' | 'least_lag' | 'total_lag',
    number
  >;
  const tallies = new Map<string, Tally & { subject: string; namespace: string | null }>();
  const subjects = new Map<string, string>();
  for (const { at, receivedAt, producer, node } of events) {
    if (receivedAt < view.asOf - KEPT_COUNTS) continue;
    const [bucket, lag] = [bucketOf(receivedAt), Math.max(0, receivedAt - at)];
    const ofNamespace = getOrCreate(subjects, node.namespace, () => subjectOf('namespace', node.namespace));
    for (const subject of [producer, ofNamespace]) {
      const tally = getOrCreate(tallies, `${subject} ${bucket}`, () => ({
        ...{ subject, bucket, namespace: subject === producer ? null : toColumn(node.namespace) },
        ...{ events: 0, future_events: 0, most_ahead: 0, least_lag: lag, total_lag: 0 },
      }));
      tally.events++;
      tally.total_lag += lag;
      tally.least_lag = Math.min(tally.least_lag, lag);
      tally.most_ahead = Math.max(tally.most_ahead, at - receivedAt);
      if (at > receivedAt + TOLERATED_SKEW) tally.future_events++;
    }
  }
  await sql.rows(
    `WITH moved AS (UPDATE monitor_state SET last_event = $2 WHERE last_event = $1 RETURNING id)
     INSERT INTO event_counts AS c
     SELECT * FROM json_populate_recordset(NULL::event_counts, $3::json) WHERE EXISTS (SELECT FROM moved)
     ON CONFLICT (subject, bucket) DO UPDATE SET events = c.events + excluded.events,
       future_events = c.future_events + excluded.future_events, total_lag = c.total_lag + excluded.total_lag,
       most_ahead = greatest(c.most_ahead, excluded.most_ahead), least_lag = least(c.least_lag, excluded.least_lag)`,
    [after, upTo, JSON.stringify([...tallies.values()])],
  );
}
