import { flowOfStatements, type Run, runsOf } from '#consolidation';
import { batched, type StoredEvent } from '#ledger';
import {
  type Flow,
  getOrCreate,
  greatest,
  groupBy,
  least,
  type NodeId,
  type Statement,
  unique,
} from '#model';
import { BEGINNING, type Instant } from '#time';
import { type ExecutionOfRun, Executions } from './executions.js';
import { perView, type View } from './view.js';

// A repeated run adds no claim, so claims tell what a job does but not when it last did so. Where the order of two
// jobs' work settles an answer, their events are read, newest first and only as far back as the question needs.

/** A successful run, a streaming run as far as it has come, or a DatasetEvent. */
export interface Occasion {
  readonly beganAt: Instant;
  readonly at: Instant;
  readonly flow: Flow | null;
  readonly statements: readonly Statement[];
  /** A DatasetEvent has no run. */
  readonly run: Run | null;
}

/** Something that a source's occasions may do to a dataset. */
export interface Deed {
  readonly source: NodeId;
  readonly dataset: NodeId;
  /** No occasion before this instant does it. */
  readonly since: Instant;
  isDoneOn(occasion: Occasion): boolean;
}

const FIRST_PAGE = 16;

const pagesIn = perView(({ snapshot, rules }) =>
  batched<{ source: NodeId; at: Instant; size: number }, StoredEvent[][]>(async (questions) => {
    const spellings = await snapshot.spellings(
      questions.map(({ source }) => source),
      rules,
    );
    const asked = questions.flatMap((question, index) =>
      (spellings[index] ?? []).map((source) => ({ ...question, source })),
    );
    const pages = (await snapshot.events.pagesUpTo(asked)).values();
    return spellings.map((sources) => sources.map(() => pages.next().value ?? []));
  }),
);

/** One source's occasions up to the view's moment. */
class SourceHistory {
  /** All events from this instant on have been read. */
  readFrom: Instant;
  private events: StoredEvent[] = [];
  private byDataset = new Map<NodeId, Occasion[]>();
  private runs: Run[] = [];
  private executions: Executions | null = null;
  private pageSize = FIRST_PAGE;
  private reading: Promise<void> | null = null;

  constructor(
    private readonly view: View,
    private readonly source: NodeId,
  ) {
    this.readFrom = view.asOf + 1;
  }

  /** Those read so far, in order. */
  naming(dataset: NodeId): readonly Occasion[] {
    return this.byDataset.get(dataset) ?? [];
  }

  /** Gives undefined where earlier events are needed to tell. */
  executionOf(run: Run): ExecutionOfRun | undefined {
    this.executions ??= new Executions(this.runs, this.readFrom);
    return this.executions.of(run);
  }

  readEarlier(): Promise<void> {
    return (this.reading ??= this.readPage().finally(() => (this.reading = null)));
  }

  private async readPage(): Promise<void> {
    const { view, source, pageSize: size } = this;
    const pages = await pagesIn(view)({ source, at: this.readFrom - 1, size });
    const full = pages.filter((page) => page.length >= size);
    this.readFrom = greatest([BEGINNING, ...full.map((page) => page.at(-1)?.at ?? BEGINNING)]);
    this.pageSize *= 4;
    const read = pages.flat().filter(({ at }) => at >= this.readFrom);
    this.events = this.events.concat(
      read.map((event) => ({ ...event, statement: view.rules.respell(event.statement) })),
    );
    this.runs = runsAmong(this.events);
    this.executions = null;
    this.byDataset = new Map();
    for (const occasion of occasionsAmong(this.runs, this.events).sort((a, b) => a.at - b.at)) {
      for (const id of unique(occasion.statements.flatMap(({ nodes }) => nodes.map((node) => node.id))))
        getOrCreate(this.byDataset, id, () => []).push(occasion);
    }
  }
}

function runsAmong(events: readonly StoredEvent[]): Run[] {
  const ofRuns = events.flatMap(({ runId, ...event }) => (runId === null ? [] : { ...event, runId }));
  return [...groupBy(ofRuns, ({ runId }) => runId).values()].flatMap(runsOf);
}

function occasionsAmong(runs: readonly Run[], events: readonly StoredEvent[]): Occasion[] {
  return [
    ...runs.flatMap((run) => {
      const { beganAt, lastEventAt, state, continuous, flow, trace } = run;
      const completedAt =
        state === 'COMPLETE' ? trace.find(({ type }) => type === 'COMPLETE')?.at : undefined;
      const at = continuous ? lastEventAt : completedAt;
      return at === undefined
        ? []
        : { beganAt, at, flow, statements: trace.map((one) => one.statement), run };
    }),
    ...events
      .filter(({ type }) => type === 'DATASET')
      .map(({ at, statement }) => ({
        beganAt: at,
        at,
        flow: flowOfStatements([statement]),
        statements: [statement],
        run: null,
      })),
  ];
}

const historiesIn = perView<Map<NodeId, SourceHistory>>(() => new Map());

function historyOf(view: View, source: NodeId): SourceHistory {
  return getOrCreate(historiesIn(view), source, () => new SourceHistory(view, source));
}

/** The last occasion of a deed at or before an instant. */
export async function lastOccasion(view: View, deed: Deed, upTo: Instant): Promise<Occasion | null> {
  if (upTo < deed.since) return null;
  const history = historyOf(view, deed.source);
  for (;;) {
    const found = history.naming(deed.dataset).findLast((one) => one.at <= upTo && deed.isDoneOn(one));
    if (found || history.readFrom <= deed.since) return found ?? null;
    await history.readEarlier();
  }
}

/** When any of the deeds was last done, at or before an instant; -Infinity for never. */
export async function lastTime(view: View, deeds: readonly Deed[], upTo: Instant): Promise<Instant> {
  const occasions = await Promise.all(deeds.map((deed) => lastOccasion(view, deed, upTo)));
  return greatest(occasions.flatMap((occasion) => occasion?.at ?? []));
}

/** The occasions of a deed in order, from an instant up to the view's moment. */
export async function* occasionsFrom(view: View, deed: Deed, from: Instant): AsyncGenerator<Occasion> {
  const history = historyOf(view, deed.source);
  while (history.readFrom > Math.max(from, deed.since)) await history.readEarlier();
  for (const occasion of history.naming(deed.dataset)) {
    if (occasion.at >= from && deed.isDoneOn(occasion)) yield occasion;
  }
}

/** When any of the deeds was first done, at or after an instant and up to the view's moment; Infinity for never. */
export async function firstTime(view: View, deeds: readonly Deed[], from: Instant): Promise<Instant> {
  const times = deeds.map(async (deed) => {
    for await (const occasion of occasionsFrom(view, deed, from)) return occasion.at;
    return Infinity;
  });
  return least(await Promise.all(times));
}

/** The execution that a batch run of the job is part of, as far as it has come by the view's moment. */
export async function executionOf(view: View, job: NodeId, run: Run): Promise<ExecutionOfRun | null> {
  const history = historyOf(view, job);
  for (;;) {
    const execution = history.executionOf(run);
    if (execution || history.readFrom <= BEGINNING) return execution ?? null;
    await history.readEarlier();
  }
}
