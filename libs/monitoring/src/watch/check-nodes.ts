// Only the nodes that have news, or whose time has come, are looked at. A quiet store costs one probe of an index.
import { withRows } from '#ledger';
import { type GraphNode, nodesOfPlaces, retiredAt } from '#lineage';
import { codeOf, least, mustGet, type NodeId, unique, uniqueBy } from '#model';
import { DAY, HOUR, type Instant, MINUTE } from '#time';
import { FindingTable, type NewFinding } from '../finding-table.js';
import { standingOf } from '../reading/health.js';
import type { Problem } from '../reading/standing.js';
import { excused } from '../rules/waits.js';
import { flowProblems } from './flows.js';
import { failedQuality } from './quality.js';
import { reconcile } from './reconcile.js';
import { reportsFedBy } from './reports.js';
import type { Round } from './round.js';
import { schemaChanges } from './schemas.js';

const NODES_A_PAGE = 100;
/** A write may be named by any event of any job, so a dataset that is waiting for one asks again. */
const RECHECK = { write: MINUTE, other: HOUR };

interface Watched {
  readonly node: NodeId;
  readonly surveyedAt: Instant | null;
  readonly viaKafka: boolean;
}

/** Checks one page of the nodes that are due. Tells whether there may be more. */
export async function checkDueNodes(round: Round, isKafkaBehind: boolean): Promise<boolean> {
  const due = await round.sql.rows<Watched>(
    `SELECT node, surveyed_at AS "surveyedAt", CASE WHEN $2 THEN producer IN (
       SELECT encode(substring(digest FOR 16), 'hex')::uuid FROM principals WHERE starts_with(name, 'kafka:')) END AS "viaKafka"
     FROM watched_nodes WHERE check_at <= $1 ORDER BY check_at LIMIT ${NODES_A_PAGE}`,
    [round.view.asOf, isKafkaBehind],
  );
  if (due.length > 0) await checkApart(round, due);
  return due.length === NODES_A_PAGE;
}

/** A fault over one node must not blind Varve to all that are due after it. */
async function checkApart(round: Round, due: readonly Watched[]): Promise<void> {
  try {
    await check(round, due);
  } catch (error) {
    if (codeOf(error) === 'UNAVAILABLE') throw error;
    if (due.length > 1) for (const one of due) await checkApart(round, [one]);
    else {
      round.report(new Error(`The node ${due[0]?.node ?? ''} could not be checked`, { cause: error }));
      await scheduleChecks(
        round,
        due.map((one) => ({ ...one, checkAt: round.view.asOf + RECHECK.other })),
      );
    }
  }
}

async function check(round: Round, due: readonly Watched[]): Promise<void> {
  const { sql, view, gauge } = round;
  const now = view.asOf;
  const placed = await nodesOfPlaces(
    view,
    due.map(({ node }) => ({ node, field: null })),
  );
  const nodes = uniqueBy(placed, ({ id }) => id);
  // A naming rule may have given a job's events to another name.
  const live = nodes.filter(
    (node) => retiredAt(node) === null && (node.kind !== 'JOB' || view.rules.spell(node).id === node.id),
  );
  const open = await new FindingTable(sql).openAbout(unique(nodes.flatMap(({ ids }) => ids)));
  const surveyed = new Set([
    ...due.filter(({ surveyedAt }) => surveyedAt === null || surveyedAt <= now - DAY).map(({ node }) => node),
    ...open.filter(({ facts }) => facts.kind === 'FLOW_UNSEEN').map(({ subject }) => subject),
  ]);
  const standings = await standingOf(view, live, gauge);
  const problems = [
    ...standings.flatMap((standing) => standing.problems),
    ...(await failedQuality(round, live)),
    ...(await schemaChanges(
      round,
      live.filter(({ kind }) => kind === 'DATASET'),
    )),
    ...(await flowProblems(
      round,
      live.filter(({ kind }) => kind === 'JOB'),
      (job) => surveyed.has(job),
    )),
  ];

  const checks = new Map(standings.map(({ node, checkAt }) => [node.id, checkAt ?? Infinity]));
  const checkBy = (node: NodeId, at: Instant): void =>
    void checks.set(node, least([checks.get(node) ?? Infinity, at]));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const queued = new Set(due.filter(({ viaKafka }) => viaKafka).map(({ node }) => node));
  const admitted: NewFinding[] = [];
  await reconcile(round, open, problems, async (problem) => {
    if (problem.isOld) return null;
    const node = mustGet(byId, problem.subject);
    const { until, outage } = problem.wait
      ? excused(problem.wait, round.outages)
      : { until: now, outage: null };
    // Its event may be among those that Kafka still holds.
    const heldUntil = problem.wait && queued.has(node.id) ? Math.max(until, now + RECHECK.write) : until;
    if (heldUntil > now) {
      checkBy(node.id, heldUntil);
      return null;
    }
    const finding = await findingOf(
      round,
      node,
      outage ? { ...problem, facts: { ...problem.facts, outage } } : problem,
    );
    if (finding) admitted.push(finding);
    return finding;
  });
  for (const { subject, facts } of [...open, ...admitted])
    checkBy(
      subject,
      now + (['DATASET_STALE', 'DEADLINE_MISSED'].includes(facts.kind) ? RECHECK.write : RECHECK.other),
    );

  await scheduleChecks(
    round,
    due.map(({ node, surveyedAt }, index) => ({
      node,
      checkAt: checks.get(placed[index]?.id ?? node) ?? Infinity,
      surveyedAt: surveyed.has(node) ? now : surveyedAt,
    })),
  );
}

async function findingOf(
  { view }: Round,
  node: GraphNode,
  { subject, key, since, facts }: Problem,
): Promise<NewFinding | null> {
  const reach = await reportsFedBy(view, [node]);
  if (facts.kind === 'SCHEMA_CHANGED' && reach.reports.length === 0) return null;
  return { subject, key, since, facts, scope: 'NODE', namespace: node.namespace, ...reach };
}

/** An event or a claim that is dated ahead counts from its time, so that is a time to look again too. */
async function scheduleChecks(
  { sql, view: { asOf: now } }: Round,
  nodes: readonly { node: NodeId; checkAt: number; surveyedAt: Instant | null }[],
): Promise<void> {
  await withRows(
    sql,
    { node: 'uuid', checkAt: 'bigint', surveyedAt: 'bigint', now: 'bigint' },
    nodes.map((one) => ({
      ...one,
      now,
      checkAt: one.checkAt === Infinity ? null : Math.max(one.checkAt, now + 1),
    })),
    (q) => `UPDATE watched_nodes w SET surveyed_at = q."surveyedAt", check_at = least(q."checkAt",
              (SELECT at FROM events e WHERE e.source = q.node AND e.at > q.now ORDER BY e.at LIMIT 1),
              (SELECT min(CASE WHEN valid_from > q.now THEN valid_from ELSE nullif(valid_to, 9e15::bigint) END) FROM claims c
               WHERE c.subject = q.node AND c.aspect IN ('expectation', 'retired', 'schema') AND c.valid_to > q.now
                 AND c.recorded_to = 9e15::bigint))
            FROM ${q} WHERE w.node = q.node AND w.node = ANY($1)`,
  );
}
