// Signs that a job's flows on record are not what it does.
import { askEach } from '#ledger';
import type { GraphNode, View } from '#lineage';
import { groupBy, least, type NodeId, unique } from '#model';
import { unseenEdgesOf } from '#runs';
import type { Instant } from '#time';
import { NEWS } from '../reading/jobs.js';
import type { Problem } from '../reading/standing.js';
import type { Round } from './round.js';

const EXECUTIONS = 20;
/** Flows that ended within those executions: so many open a finding, and fewer than the second clear it. */
const ALTERNATING = { opens: 6, stays: 2 };
const DATASETS_NAMED = 20;

const LEADING = 'runs r WHERE r.job = q.job AND r.execution_flow IS NOT NULL AND r.execution_at <= q.at';
const QUESTION = { job: 'uuid', at: 'bigint', commit: 'bigint' };
type Question = Readonly<{ job: NodeId; at: Instant; commit: number }>;

interface FlowRow {
  readonly content: number;
  readonly to: Instant;
  readonly executions: number;
  readonly lastAt: Instant;
}

/** `isSurveyed` says for which jobs unseen edges are sought, which can read all of their events. */
export async function flowProblems(
  round: Round,
  nodes: readonly GraphNode[],
  isSurveyed: (job: NodeId) => boolean,
): Promise<Problem[]> {
  const { view, sql } = round;
  const {
    asOf: at,
    snapshot: { commit },
  } = view;
  const problems: Problem[] = [];
  for (const job of nodes) if (isSurveyed(job.id)) problems.push(...(await unseen(job)));
  // By default only the sources of one output can alternate, and that is the job's nature.
  const jobs = nodes.map(({ id }) => id).filter((job) => view.rules.replacesWholeFlows(job));
  if (jobs.length === 0) return problems;
  const answers = await askEach<Question, FlowRow>(
    sql,
    QUESTION,
    jobs.map((job) => ({ job, at, commit })),
    `SELECT content, valid_to AS "to", executions, last AS "lastAt" FROM (
       SELECT count(*) AS executions, min(execution_at) AS first, max(execution_at) AS last
       FROM (SELECT execution_at FROM ${LEADING} ORDER BY execution_at DESC LIMIT ${EXECUTIONS}) AS latest
     ) AS seen, LATERAL (
       SELECT * FROM claims c WHERE c.subject = q.job AND c.aspect = 'flow' AND c.source = q.job::text AND c.valid_to > first
         AND c.origin = 'OBSERVED' AND c.valid_from <= q.at AND c.recorded_from <= q.commit AND c.recorded_to > q.commit
       LIMIT 1000
     ) AS c`,
  );
  return [...problems, ...jobs.flatMap((job, index) => alternation(job, answers[index] ?? [], view))];
}

function alternation(job: NodeId, flows: readonly FlowRow[], { asOf }: View): Problem[] {
  const returning = [...groupBy(flows, ({ content }) => content).values()].filter((same) => same.length > 1);
  const ended = returning.flat().filter(({ to }) => to <= asOf);
  const [first] = ended.toSorted((a, b) => a.to - b.to);
  if (!first || ended.length < ALTERNATING.stays) return [];
  const { executions, lastAt } = first;
  const isOld = ended.length < ALTERNATING.opens || lastAt < asOf - NEWS;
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

async function unseen(job: GraphNode): Promise<Problem[]> {
  const edges = await unseenEdgesOf(job);
  const latest = edges.at(-1);
  if (!latest) return [];
  const ends = unique(edges.flatMap(({ edge }) => [edge.from, edge.to])).filter((id) => id !== job.id);
  return [
    {
      subject: job.id,
      key: '',
      since: least(edges.map(({ overdueAt }) => overdueAt)),
      facts: { kind: 'FLOW_UNSEEN', lastShownAt: latest.lastSeenAt, datasets: ends.slice(0, DATASETS_NAMED) },
      isOld: latest.jobRanAt < job.view.asOf - NEWS,
    },
  ];
}
