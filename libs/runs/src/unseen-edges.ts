// An edge stays until its job writes that dataset from other inputs, so one that the job has dropped stays too. These
// functions tell which edges a job that still runs has long stopped showing. They read events, which the ledger dates.
import { flowOfStatements } from '#consolidation';
import { batched, type Sighting, sightingsOf } from '#ledger';
import { type Edge, type GraphNode, isMadeByRename, lineageOf, perView, type View } from '#lineage';
import {
  type Flow,
  getOrCreate,
  greatest,
  isJob,
  linksOutOf,
  memoize,
  type NodeId,
  sourcesIn,
  unique,
} from '#model';
import { DAY, type Instant } from '#time';

/** This is longer than a quarter, so that a quarter-end branch is never taken for a dead one. */
const LONG = 100 * DAY;
/** Nearly every edge is among a job's latest events, and then its whole history need not be read. */
const LATEST_EVENTS = 6;

type Seen = Omit<Sighting, 'statement'>;

/** When a job last sent one statement, with the edges in it. */
interface SeenFlow extends Seen {
  readonly flow: Flow;
}

/** What a job has sent, by the nodes on each side of its edges. */
interface Activity {
  readonly read: ReadonlyMap<NodeId, readonly SeenFlow[]>;
  readonly written: ReadonlyMap<NodeId, readonly SeenFlow[]>;
  /** The time of its last event with an edge. */
  readonly lastAt: Instant;
}

export interface Absence {
  readonly lastSeenAt: Instant;
  /** From this instant it has been away for over 100 days, and for twice as long as it ever was before. */
  readonly overdueAt: Instant;
  /** The time of the job's last event with an edge. */
  readonly jobRanAt: Instant;
}

export interface UnseenEdge extends Absence {
  readonly edge: Edge;
}

function activityReader(view: View, latest: number | null): (job: NodeId) => Promise<Activity> {
  const read = batched<NodeId, Activity>(async (jobs) => {
    const spellings = await view.snapshot.spellings(jobs, view.rules);
    const answers = (await sightingsOf(view.snapshot, spellings.flat(), view.asOf, latest)).values();
    return spellings.map((sources) =>
      activityFrom(
        view,
        sources.flatMap(() => answers.next().value ?? []),
      ),
    );
  });
  const known = new Map<NodeId, Promise<Activity>>();
  return (job) => getOrCreate(known, job, () => read(job));
}

const latestActivityIn = perView((view) => activityReader(view, LATEST_EVENTS));
const wholeActivityIn = perView((view) => activityReader(view, null));

function activityFrom({ rules }: View, sightings: readonly Sighting[]): Activity {
  const read = new Map<NodeId, SeenFlow[]>();
  const written = new Map<NodeId, SeenFlow[]>();
  let lastAt = -Infinity;
  for (const { statement, ...times } of sightings) {
    const seen = { ...times, flow: flowOfStatements([rules.respell(statement)]) };
    for (const node of linksOutOf(seen.flow).keys()) getOrCreate(read, node, () => []).push(seen);
    for (const node of sourcesIn(seen.flow).keys()) getOrCreate(written, node, () => []).push(seen);
    if (sourcesIn(seen.flow).size > 0) lastAt = Math.max(lastAt, seen.lastAt);
  }
  return { read, written, lastAt };
}

const together = memoize((sightings: readonly Seen[]): Seen => ({
  lastAt: greatest(sightings.map(({ lastAt }) => lastAt)),
  longestPause: greatest(sightings.map(({ longestPause }) => longestPause)),
}));

const earlierOf = (a: Seen, b: Seen): Seen => (a.lastAt <= b.lastAt ? a : b);

const NONE: readonly SeenFlow[] = [];

/**
 * A run may name its inputs in one event and its outputs in another, so an event that only reads or only writes counts
 * together with any that names the edge's other end. An event with both sides shows only its own edges.
 */
function sightingOf(edge: Edge, job: NodeId, { read, written }: Activity): Seen | undefined {
  const seen = edge.supports.flatMap(({ source, target }) => {
    const reads = read.get(source) ?? NONE;
    const writes = written.get(target) ?? NONE;
    if (source === job) return [together(writes)];
    if (target === job) return [together(reads)];
    return [
      together(showing(source, target, reads, writes)),
      earlierOf(together(showing(source, job, reads, written.get(job) ?? NONE)), together(writes)),
      earlierOf(together(reads), together(showing(job, target, read.get(job) ?? NONE, writes))),
    ];
  });
  return seen
    .filter(({ lastAt }) => lastAt > -Infinity)
    .sort((a, b) => a.lastAt - b.lastAt)
    .at(-1);
}

function showing(
  source: NodeId,
  target: NodeId,
  reads: readonly SeenFlow[],
  writes: readonly SeenFlow[],
): SeenFlow[] {
  const fewer = reads.length < writes.length ? reads : writes;
  return fewer.filter(({ flow }) => sourcesIn(flow).get(target)?.includes(source));
}

/** Gives null unless only runs show the edge, and their job has gone on for over 100 days without showing it. */
export async function absenceOf(view: View, edge: Edge): Promise<Absence | null> {
  const [job, other] = unique(edge.supports.map(({ claim }) => claim.subject));
  const isObserved = edge.origins.every((origin) => origin === 'OBSERVED');
  if (!job || other || !isJob(job) || !isObserved || edge.ended || edge.period.from > view.asOf - LONG)
    return null;

  const latest = await latestActivityIn(view)(job);
  if (sightingOf(edge, job, latest)) return null;
  const activity = await wholeActivityIn(view)(job);
  const seen = sightingOf(edge, job, activity);
  if (!seen || activity.lastAt <= seen.lastAt + LONG || (await isMadeByRename(view, edge))) return null;
  return {
    lastSeenAt: seen.lastAt,
    overdueAt: seen.lastAt + Math.max(LONG, 2 * seen.longestPause),
    jobRanAt: activity.lastAt,
  };
}

/** Gives the live edges of a job that it is overdue to show again, those that were seen longest ago first. */
export async function unseenEdgesOf(job: GraphNode): Promise<UnseenEdge[]> {
  const { edges } = await lineageOf(job, { direction: 'BOTH', depth: 1 });
  const own = edges.filter(({ supports }) => supports.some(({ claim }) => job.ids.includes(claim.subject)));
  const absences = await Promise.all(own.map((edge) => absenceOf(job.view, edge)));
  return own
    .flatMap((edge, index) => {
      const absence = absences[index];
      return absence && absence.overdueAt <= absence.jobRanAt ? [{ ...absence, edge }] : [];
    })
    .sort((a, b) => a.lastSeenAt - b.lastSeenAt);
}
