import { withRows } from '#ledger';
import type { GraphNode } from '#lineage';
import { type EventType, idOf, mustGet, type NamedNode, type NodeId } from '#model';
import { hasFailed } from '#runs';
import { covers, type Instant } from '#time';
import { inLots } from '../reading/bodies.js';
import { bySubject, checksOfEvents } from '../reading/checks.js';
import { NEWS } from '../reading/jobs.js';
import type { Problem } from '../reading/standing.js';
import type { Round } from './round.js';

interface Sent {
  readonly id: number;
  readonly at: Instant;
  readonly type: EventType;
  readonly runId: string | null;
  readonly node: NamedNode;
  readonly packedBytes: number;
}

interface Result {
  readonly subject: NodeId;
  readonly job: NodeId;
  readonly at: Instant;
  readonly event: number;
  readonly run: string;
  readonly failed: boolean;
}

/** Within one run a failure stands; otherwise the later word does. */
const REPLACES = `CASE WHEN r.run = excluded.run THEN excluded.failed AND NOT r.failed
  ELSE (excluded.at, excluded.failed) > (r.at, r.failed) END`;

/** Keeps how each job's latest checks of each dataset came out. Gives the subjects for which that is news. */
export async function recordQuality({ sql, view }: Round, events: readonly Sent[]): Promise<NodeId[]> {
  const results: Result[] = [];
  // No check has run at a start, which halves the bodies to unpack.
  const ended = events.filter(({ type }) => type !== 'START');
  for (const lot of inLots(ended.filter(({ at, packedBytes }) => at > view.asOf - NEWS && packedBytes > 0))) {
    const sent = new Map(lot.map((event) => [event.id, event]));
    for (const [event, all] of await checksOfEvents(view, [...sent.keys()])) {
      const { at, node, runId } = mustGet(sent, event);
      for (const [subject, checks] of bySubject(all, node.id, view.rules)) {
        // An event from the future must not outrank every check until then.
        const when = Math.min(at, view.asOf);
        results.push({
          subject,
          job: node.id,
          at: when,
          event,
          run: idOf(runId ?? event),
          failed: checks.some(hasFailed),
        });
      }
    }
  }
  const changed = await withRows<Result, { subject: NodeId }>(
    sql,
    { subject: 'uuid', job: 'uuid', at: 'bigint', event: 'bigint', run: 'uuid', failed: 'boolean' },
    results,
    (q) => `INSERT INTO quality_results AS r
      SELECT DISTINCT ON (subject, job) subject, job, at, event, run, failed FROM ${q}
      ORDER BY subject, job, max(at) OVER (PARTITION BY subject, job, run) DESC, failed DESC, at DESC
      ON CONFLICT (subject, job) DO UPDATE
      SET at = excluded.at, event = excluded.event, run = excluded.run, failed = excluded.failed WHERE ${REPLACES}
      RETURNING subject`,
  );
  return changed.map(({ subject }) => subject);
}

export async function failedQuality({ sql, view }: Round, nodes: readonly GraphNode[]): Promise<Problem[]> {
  const preferred = new Map(nodes.flatMap(({ id, ids }) => ids.map((name) => [name, id] as const)));
  const failed = await sql.rows<Result>(
    'SELECT subject, job, at, event FROM quality_results WHERE subject = ANY($1::uuid[]) AND failed',
    [[...preferred.keys()]],
  );
  return failed
    .filter(({ job }) => !view.rules.retirementsOf(job).some((period) => covers(period, view.asOf)))
    .map(({ subject, job, at, event }) => ({
      ...{ subject: mustGet(preferred, subject), key: job, since: at },
      facts: { kind: 'QUALITY_FAILED', event, job },
    }));
}
