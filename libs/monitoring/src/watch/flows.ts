// Signs that a job's flows on record are not what it does. They come from the run table, which knows only the present.
import { askEach } from '#ledger';
import type { View } from '#lineage';
import {
  datasetsOf,
  edgesNotIn,
  type Flow,
  greatest,
  groupBy,
  hasEdges,
  type NodeId,
  outlineOf,
} from '#model';
import { covers, DAY, type Instant } from '#time';
import { NEWS } from '../reading/jobs.js';
import type { Problem } from '../reading/standing.js';
import type { Round } from './round.js';

const EXECUTIONS = 20;
/** Flows that ended within those executions: so many open a finding, and fewer than the second clear it. */
const ALTERNATING = { opens: 6, stays: 2 };
/** Longer than a quarter, so that a quarter-end branch is never taken for a dead one. */
const UNSEEN = 100 * DAY;
const MIN_EXECUTIONS_SINCE = 3;

const LEADING = 'runs r WHERE r.job = q.job AND r.execution_flow IS NOT NULL AND r.execution_at <= q.at';
const QUESTION = { job: 'uuid', at: 'bigint', commit: 'bigint' };
type Question = Readonly<{ job: NodeId; at: Instant; commit: number }>;

interface FlowRow {
  readonly key: string;
  readonly content: number;
  readonly from: Instant;
  readonly to: Instant;
  readonly executions: number;
  readonly lastAt: Instant;
}

/** `isSurveyed` says for which jobs unseen flows are sought, which reads an index of all their executions. */
export async function flowProblems(
  round: Round,
  jobs: readonly NodeId[],
  isSurveyed: (job: NodeId) => boolean,
): Promise<Problem[]> {
  const { view, sql } = round;
  const {
    asOf: at,
    snapshot: { commit },
  } = view;
  if (jobs.length === 0) return [];
  const answers = await askEach<Question, FlowRow>(
    sql,
    QUESTION,
    jobs.map((job) => ({ job, at, commit })),
    `SELECT key, content, valid_from AS "from", valid_to AS "to", executions, last AS "lastAt" FROM (
       SELECT count(*) AS executions, min(execution_at) AS first, max(execution_at) AS last
       FROM (SELECT execution_at FROM ${LEADING} ORDER BY execution_at DESC LIMIT ${EXECUTIONS}) AS latest
     ) AS seen, LATERAL (
       SELECT * FROM claims c WHERE c.subject = q.job AND c.aspect = 'flow' AND c.source = q.job::text AND c.valid_to > first
         AND c.origin = 'OBSERVED' AND c.valid_from <= q.at AND c.recorded_from <= q.commit AND c.recorded_to > q.commit
       LIMIT 1000
     ) AS c`,
  );
  const problems: Problem[] = [];
  for (const [index, job] of jobs.entries()) {
    const flows = answers[index] ?? [];
    problems.push(...alternation(job, flows, view));
    const live = flows.filter(({ to }) => to > at);
    const old = live.filter(({ from, lastAt }) => from < lastAt - UNSEEN);
    if (old.length > 0 && isSurveyed(job) && live.length > 1)
      problems.push(...(await unseen(round, job, old)));
  }
  return problems;
}

function alternation(job: NodeId, flows: readonly FlowRow[], { asOf, rules }: View): Problem[] {
  const returning = [...groupBy(flows, ({ content }) => content).values()].filter((same) => same.length > 1);
  const ended = returning.flat().filter(({ to }) => to <= asOf);
  const [first] = ended.toSorted((a, b) => a.to - b.to);
  if (!first || ended.length < ALTERNATING.stays) return [];
  const { executions, lastAt } = first;
  const isOld = ended.length < ALTERNATING.opens || lastAt < asOf - NEWS;
  // By default only the sources of one output can alternate, and that is the job's nature.
  if (!rules.replacesWholeFlows(job)) return [];
  return [
    {
      subject: job,
      key: '',
      since: first.to,
      isOld,
      facts: { kind: 'FLOW_ALTERNATING', changes: ended.length, executions },
    },
  ];
}

async function unseen({ sql, view }: Round, job: NodeId, flows: readonly FlowRow[]): Promise<Problem[]> {
  const question = { job, at: view.asOf, commit: view.snapshot.commit };
  const [shown = []] = await askEach<
    Question,
    { flow: number; last: Instant; longest: number; since: number }
  >(
    sql,
    QUESTION,
    [question],
    `SELECT flow, max(at) AS last, coalesce(max(gap), 0) AS longest, min(later) AS since FROM (
       SELECT execution_flow AS flow, execution_at AS at, row_number() OVER (ORDER BY execution_at DESC) - 1 AS later,
         execution_at - lag(execution_at) OVER (PARTITION BY execution_flow ORDER BY execution_at) AS gap
       FROM ${LEADING}) AS executions GROUP BY flow ORDER BY last DESC LIMIT 1000`,
  );
  const valueOf = await view.snapshot.session.contents.load([
    ...shown.map(({ flow }) => flow),
    ...flows.map(({ content }) => content),
  ]);
  const flowOf = (id: number): Flow => outlineOf(valueOf(id) as Flow);
  return flows.flatMap(({ key, content, lastAt }): Problem[] => {
    const flow = flowOf(content);
    const showing = shown.filter((one) => !hasEdges(edgesNotIn(flow, [flowOf(one.flow)])));
    const [latest] = showing;
    if (!latest || latest.since < MIN_EXECUTIONS_SINCE || !stillShows(job, flow, view)) return [];
    const since = latest.last + Math.max(UNSEEN, 2 * greatest(showing.map(({ longest }) => longest)));
    if (lastAt < since) return [];
    const facts = {
      kind: 'FLOW_UNSEEN',
      lastShownAt: latest.last,
      datasets: [...datasetsOf(flow)].slice(0, 20),
    } as const;
    return [{ subject: job, key, since, facts, isOld: lastAt < view.asOf - NEWS }];
  });
}

/** Whether any of its edges is neither retired nor suppressed. */
function stillShows(job: NodeId, { links }: Flow, { rules, asOf }: View): boolean {
  const isLive = (node: NodeId): boolean => !rules.retirementsOf(node).some((period) => covers(period, asOf));
  const isSuppressed = (from: NodeId, to: NodeId): boolean =>
    rules
      .suppressedEdgesInto(to)
      .some((claim) => covers(claim, asOf) && claim.value.from === from && (claim.value.via ?? job) === job);
  return links.some(({ from, to }) =>
    to
      .filter(isLive)
      .some((target) => from.some((source) => isLive(source) && !isSuppressed(source, target))),
  );
}
