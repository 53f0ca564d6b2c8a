import type { Views } from '#governance';
import { type GraphNode, lineageOf, nodesWithIds } from '#lineage';
import { count, type NodeId, sortedUnique } from '#model';
import { spellingsOf } from '#runs';
import type { Instant } from '#time';
import { type Pin, reportOf } from './restatements.js';

const MOST_RUNS = 50;
const RUNS_NAMED = 3;

interface LateRun {
  /** The job, or the dataset of an event that has no job. */
  readonly node: GraphNode;
  readonly runId: string | null;
  /** The time of its first event in the commit. */
  readonly at: Instant;
  readonly sender: string;
}

/** The events by which a commit restated a filing. */
export interface LateEvents {
  readonly senders: readonly string[];
  /** The earliest of them. */
  readonly runs: readonly LateRun[];
  readonly runCount: number;
  readonly summary: string;
}

/**
 * One commit stores whatever arrived together, so only the events of the filing's upstream are named, if there are any.
 * It gives null for a commit without events.
 */
export async function lateEventsOf(filing: Pin, commit: number, views: Views): Promise<LateEvents | null> {
  const view = await views({ asOf: filing.producedAt, commit });
  const all = await view.snapshot.events.runsStoredBy(commit);
  if (all.length === 0) return null;
  const upstream = new Map<NodeId, GraphNode>();
  for (const known of [commit - 1, commit]) {
    const report = await reportOf({ ...filing, commit: known }, 'AS_FILED', views);
    const { nodes } = await lineageOf(report, { direction: 'UPSTREAM', lookback: filing.lookback });
    const spellings = await Promise.all(nodes.map(spellingsOf));
    for (const [index, node] of nodes.entries())
      for (const id of spellings[index] ?? []) upstream.set(id, node);
  }
  const bearing = all.filter(({ source }) => upstream.has(source));
  const found = bearing.length > 0 ? bearing : all;
  const first = found.slice(0, MOST_RUNS);
  const others = await view.snapshot.names.byIds(bearing.length > 0 ? [] : first.map(({ source }) => source));
  const elsewhere = await nodesWithIds(
    view,
    others.map(({ id }) => id),
  );
  const runs = first.flatMap(({ source, ...run }) => {
    const node = upstream.get(source) ?? elsewhere.get(source);
    return node ? [{ ...run, node }] : [];
  });
  const senders = sortedUnique(found.map(({ sender }) => sender));
  const named = runs
    .slice(0, RUNS_NAMED)
    .map(({ node, runId }) => (runId === null ? `an event of ${node.name}` : `run ${runId} of ${node.name}`));
  const rest = found.length > RUNS_NAMED ? ` and ${count(found.length - RUNS_NAMED, 'other')}` : '';
  return {
    senders,
    runs,
    runCount: found.length,
    summary: `Late events from ${senders.join(' and ')}: ${named.join(', ')}${rest}`,
  };
}
