import { inEventOrder, type Run, runsOf } from '#consolidation';
import type { StoredEvent } from '#ledger';
import type { GraphNode } from '#lineage';
import { greatest, groupBy, type Name, namedNode } from '#model';
import type { SentEvent, SentFacets } from '#openlineage';
import { type Instant, parseInstant, type Period, TimeError } from '#time';
import { readsWarily } from './caution.js';
import { facetsOfEvents } from './events.js';
import { type Assertion, testsOf } from './quality.js';
import { datasetsOf, merged, type RunDataset } from './run-datasets.js';
import { entriesOf, textOf } from './sent.js';

/** Spark sends a write's row count in one RUNNING event, and does not repeat it in the events that follow. */
const BATCH_HEARTBEATS = 20;

/** The time and id of a run's last event, by which runs are ordered. */
export type Position = readonly [number, number];

/** A run, before the bodies of its events are read. */
export interface FoundRun {
  readonly run: Run;
  /** In order, less the heartbeats that tell nothing new. */
  readonly events: readonly StoredEvent[];
  readonly position: Position;
}

export interface RunError {
  readonly message: string;
  readonly language: string | null;
  readonly stackTrace: string | null;
}

export interface RunRecord
  extends Omit<Run, 'job' | 'trace' | 'countsFrom'>, Pick<FoundRun, 'events' | 'position'> {
  readonly job: GraphNode;
  /** Null if it sent no START. */
  readonly startedAt: Instant | null;
  /** Its last terminal event. */
  readonly endedAt: Instant | null;
  readonly error: RunError | null;
  readonly parent: { readonly job: Name; readonly runId: string } | null;
  /** The period that it was scheduled for. */
  readonly nominal: { readonly from: Period['from']; readonly to: Period['to'] | null } | null;
  /** The revision of the job's source code that the run names. */
  readonly codeVersion: string | null;
  readonly facets: SentFacets;
  readonly inputs: readonly RunDataset[];
  readonly outputs: readonly RunDataset[];
  /** Those of its datasets, then the tests that name none. */
  readonly assertions: readonly Assertion[];
  /** The body of one of its events is gone, and with it whatever its facets said. */
  readonly erased: boolean;
}

/** The runs that these events of one job make. */
export function runsAmong({ view }: GraphNode, events: readonly StoredEvent[]): FoundRun[] {
  return [...groupBy(events, (event) => event.runId ?? '')].flatMap(([runId, own]) =>
    runsOf(own.map((event) => ({ ...event, runId, statement: view.rules.respell(event.statement) }))).map(
      (run) => {
        const within = own.filter(({ at }) => run.beganAt <= at && at <= run.lastEventAt).sort(inEventOrder);
        const last = greatest(within.filter(({ at }) => at === run.lastEventAt).map(({ id }) => id));
        return { run, events: tellingAmong(within, run), position: [run.lastEventAt, last] as const };
      },
    ),
  );
}

/** Heartbeats can be many, so of those that name the same datasets only the first and the latest are read. */
function tellingAmong(events: readonly StoredEvent[], { continuous }: Run): StoredEvent[] {
  const latest = continuous ? 1 : BATCH_HEARTBEATS;
  const heartbeats = events.filter(({ type }) => type === 'RUNNING');
  const skipped = new Set(
    [...groupBy(heartbeats, ({ statement }) => statement).values()].flatMap((same) => same.slice(1, -latest)),
  );
  return events.filter((event) => !skipped.has(event));
}

export async function recordsOf(job: GraphNode, found: readonly FoundRun[]): Promise<RunRecord[]> {
  if (found.length === 0) return [];
  const sent = await facetsOfEvents(
    job.view,
    found.flatMap(({ events }) => events),
  );
  return found.map((one) => recordOf(job, one, sent));
}

function recordOf(
  job: GraphNode,
  { run, events, position }: FoundRun,
  bodies: ReadonlyMap<number, SentEvent>,
): RunRecord {
  const { rules } = job.view;
  const { runId, parentRunId, state, beganAt, lastEventAt, flow, continuous } = run;
  const told = events.map((event) => ({ event, sent: bodies.get(event.id) }));
  const facets = merged(told.map(({ sent }) => sent?.run ?? {}));
  const jobFacets = merged(told.map(({ sent }) => sent?.job?.facets ?? {}));
  const writer = { job: jobFacets, run: facets, continuous, wary: readsWarily(job.view) };
  const inputs = datasetsOf('inputs', told, rules, writer);
  const outputs = datasetsOf('outputs', told, rules, writer);
  const parent = parentIn(facets);
  return {
    job,
    runId,
    parentRunId,
    state,
    beganAt,
    lastEventAt,
    flow,
    continuous,
    events,
    position,
    facets,
    inputs,
    outputs,
    startedAt: events.find(({ type }) => type === 'START')?.at ?? null,
    endedAt: events.findLast(({ type }) => ['COMPLETE', 'FAIL', 'ABORT'].includes(type))?.at ?? null,
    error: errorIn(facets),
    parent: parent && { ...parent, job: rules.spell(namedNode('JOB', parent.job)) },
    nominal: nominalIn(facets),
    codeVersion: textOf(entriesOf(jobFacets.sourceCodeLocation).version),
    assertions: [
      ...[...inputs, ...outputs].flatMap(({ assertions }) => assertions),
      ...testsOf(facets, writer.wary),
    ],
    erased: told.some(({ sent }) => !sent),
  };
}

function errorIn(facets: SentFacets): RunError | null {
  const { message, programmingLanguage, stackTrace } = entriesOf(facets.errorMessage);
  const text = textOf(message) ?? textOf(stackTrace)?.split('\n', 1)[0];
  if (text === undefined) return null;
  return { message: text, language: textOf(programmingLanguage), stackTrace: textOf(stackTrace) };
}

/** Older Airflow and Spark integrations call the facet `parentRun`. */
function parentIn(facets: SentFacets): RunRecord['parent'] {
  const { run, job } = entriesOf(facets.parent ?? facets.parentRun);
  const [runId, namespace, name] = [entriesOf(run).runId, entriesOf(job).namespace, entriesOf(job).name].map(
    textOf,
  );
  return runId && namespace && name ? { runId, job: { namespace, name } } : null;
}

function nominalIn(facets: SentFacets): RunRecord['nominal'] {
  const { nominalStartTime, nominalEndTime } = entriesOf(facets.nominalTime);
  const from = instantOf(nominalStartTime);
  return from === null ? null : { from, to: instantOf(nominalEndTime) };
}

function instantOf(sent: unknown): Instant | null {
  try {
    return typeof sent === 'string' ? parseInstant(sent) : null;
  } catch (error) {
    if (error instanceof TimeError) return null;
    throw error;
  }
}
