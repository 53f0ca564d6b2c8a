import type { Run } from '#consolidation';
import type { GraphNode } from '#lineage';
import { formatInstant, type Instant } from '#time';
import { unique, VarveError } from '#model';
import { spellingsOf } from './events.js';
import { type FoundRun, type Position, recordsOf, type RunRecord, runsAmong } from './run-record.js';

/** How many events one page looks through for runs that match. */
const MAX_SEARCHED_EVENTS = 20_000;

export interface RunQuestion {
  readonly runId: string | null;
  readonly after: Position | null;
  readonly size: number;
  readonly only?: (run: Run) => boolean;
}

export interface RunPage {
  readonly runs: RunRecord[];
  readonly more: boolean;
  /** Where the next page starts. Where few runs match, a page can be short or empty and still have one. */
  readonly next: Position | null;
}

const newestFirst = (a: Position, b: Position): number => b[0] - a[0] || b[1] - a[1];

/**
 * A page of a job's runs, the latest to send an event first. They are worked out from the events, which the ledger
 * dates; the run table knows only the present.
 */
export async function runsOfJob(job: GraphNode, question: RunQuestion): Promise<RunPage> {
  const { found, searchedTo } = await search(job, question);
  const page = found.slice(0, question.size);
  const next = found.length > page.length ? (page.at(-1)?.position ?? null) : searchedTo;
  return { runs: await recordsOf(job, page), more: next !== null, next };
}

/** Up to `most` of a job's runs that had sent their last event `by` then, the latest first, read only as needed. */
export async function* latestRuns(
  job: GraphNode,
  most: number,
  by: Instant | null = null,
): AsyncGenerator<RunRecord> {
  let after: Position | null = by === null ? null : [by + 1, 0];
  for (let size = 4, left = most; left > 0; left -= size, size *= 4) {
    const page: RunPage = await runsOfJob(job, { runId: null, after, size: Math.min(size, left) });
    yield* page.runs;
    if (page.next === null) return;
    after = page.next;
  }
}

/** Of several runs with one id, the one that was under way at `during`, or else the latest. */
export async function requireRun(job: GraphNode, runId: string, during?: Instant | null): Promise<RunRecord> {
  const { found } = await search(job, { runId, after: null, size: 1 });
  const chosen = found.find(
    ({ run }) => during == null || (run.beganAt <= during && during <= run.lastEventAt),
  );
  const [run] = await recordsOf(job, chosen ? [chosen] : []);
  if (run) return run;
  const when = during != null && found.length > 0 ? ` that was under way at ${formatInstant(during)}` : '';
  throw new VarveError('NOT_FOUND', `${job.name} has no run ${runId}${when} at that moment.`);
}

async function search(
  job: GraphNode,
  { size, runId, after, only }: RunQuestion,
): Promise<{ found: FoundRun[]; searchedTo: Position | null }> {
  const { snapshot, asOf } = job.view;
  const sources = await spellingsOf(job);
  for (let limit = 4 * (size + 1); ; limit = Math.min(4 * limit, MAX_SEARCHED_EVENTS)) {
    const recent = runId === null ? await snapshot.events.latest(sources, asOf, after, limit) : [];
    const ids = runId === null ? unique(recent.flatMap((event) => event.runId ?? [])) : [runId];
    const oldest = recent.length === limit ? recent.at(-1) : undefined;
    const searchedTo = oldest ? ([oldest.at, oldest.id] as const) : null;
    const found = runsAmong(job, await snapshot.events.withRunIds(sources, ids, asOf))
      .filter(({ position }) => after === null || newestFirst(after, position) < 0)
      .filter(({ position }) => searchedTo === null || newestFirst(position, searchedTo) <= 0)
      .filter(({ run }) => only?.(run) ?? true)
      .sort((a, b) => newestFirst(a.position, b.position));
    if (!searchedTo || found.length > size || limit >= MAX_SEARCHED_EVENTS) return { found, searchedTo };
  }
}
