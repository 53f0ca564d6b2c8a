import {
  blindSpotsAmong,
  byName,
  type GraphNode,
  nodesNamed,
  placeOfNode,
  Stepper,
  type View,
} from '#lineage';
import { getOrCreate, isJob, least, linksOutOf, type NodeId, unique } from '#model';
import type { RunLog, RunRecord, Span } from '#runs';
import { DAY, FOREVER } from '#time';
import { BASES, type Basis, basisOf, type Certainty, isSurer, weakerOf } from './basis.js';
import { type FalloutLimit, MAX_RUNS_OF_A_JOB, MAX_STEPS } from './limits.js';
import { hasNoRuns, outputsByLineage } from './runless.js';
import { Logs } from './logs.js';
import { type Source, spanOfRun } from './source.js';
import { arrivalBy, spanOfStay, type Stay, undatedStay } from './stay.js';
import { isSameRun, keyOfRun, readOf, type Use, writeOf } from './use.js';

/** Bad data in one dataset, for one stretch of time. On a job, it stands for what that job passes on with no run. */
export interface Holding {
  stay: Stay;
  certainty: Certainty;
  /** The step that wrote it. Null where the bad data starts. */
  readonly by: Step | null;
  readonly unbounded?: boolean;
  readonly foundBy?: readonly RunRecord[];
}

export interface Reading {
  readonly holding: Holding;
  readonly basis: Basis;
  /** The weakest link of the whole chain from the source. */
  readonly certainty: Certainty;
}

/** A run that read bad data, or a job that may have and tells of no run. */
export interface Step {
  /** Null for an edge that has none, as a view's does. */
  readonly job: GraphNode | null;
  readonly run: RunRecord | null;
  /** The surest for each node that it read. */
  readonly readings: Map<NodeId, Reading>;
  readonly writes: Map<NodeId, Holding>;
}

/** Follows bad data from its source, through each run that read it, into what that run wrote. */
export class Spread {
  readonly steps = new Map<string, Step>();
  readonly holdings: Holding[] = [];
  readonly limits = new Set<FalloutLimit>();
  private readonly waiting = new Set<Holding>();
  private readonly runsOfJobs = new Map<NodeId, number>();
  private readonly nodes = new Map<NodeId, Promise<GraphNode[]>>();
  /** The jobs that the lineage shows to read a node with bad data, whether or not a run says so. */
  private readonly readers = new Set<NodeId>();
  private readonly lookback: number;
  private readonly logs: Logs;
  private readonly stepper: Stepper;

  constructor(
    private readonly view: View,
    private readonly source: Source,
    private readonly cautious: boolean,
  ) {
    const since = least([
      view.asOf,
      ...source.runs.map(({ beganAt }) => beganAt),
      ...source.data.map(({ arrival }) => arrival.earliest),
    ]);
    this.lookback = Math.ceil((view.asOf - since) / DAY) + 1;
    this.logs = new Logs(since, this.limits);
    this.stepper = Stepper.in(view, { heading: 'DOWNSTREAM', lookback: this.lookback, withFields: false });
  }

  async run(): Promise<void> {
    const { culprits, data, isCut } = this.source;
    if (isCut) this.limits.add('RUNS_OF_A_JOB');
    for (const { arrival, ...known } of data)
      this.hold({ stay: await this.logs.stayOf(arrival, this.cautious), by: null, ...known });
    for (const run of culprits) await this.leaveCulprit(run);
    // A set is walked in the order of insertion, also of what joins it meanwhile: nearest first.
    for (const holding of this.waiting) {
      this.waiting.delete(holding);
      const { node } = holding.stay.arrival;
      if (node.kind === 'DATASET') {
        for (const { log, reads, sendsVersions } of await this.logs.naming(node))
          if (reads) await this.followRuns(holding, log, sendsVersions);
      }
      await this.followEdges(holding);
    }
  }

  /** Gives the jobs on the bad data's way that have an open blind spot, and so may read or write more than they tell. */
  async blindJobs(): Promise<GraphNode[]> {
    const jobs = await this.nodesOf([
      ...this.source.culprits.map(({ job }) => job.id),
      ...[...this.steps.values()].flatMap(({ job }) => job?.id ?? []),
      ...this.readers,
    ]);
    const spots = await blindSpotsAmong(this.view, jobs, [], this.lookback);
    return unique(spots.filter(({ acceptance }) => !acceptance).map(({ node }) => node)).sort(byName);
  }

  /** What its job writes by the lineage alone may be bad too: a task that fails often names no dataset. */
  private async leaveCulprit(run: RunRecord): Promise<void> {
    const { job } = run;
    const { from, to } = spanOfRun(run);
    const named = new Set(
      this.source.data
        .filter(({ arrival, foundBy }) =>
          [arrival.write?.run, ...(foundBy ?? [])].some((one) => isSameRun(one, run)),
        )
        .map(({ arrival }) => arrival.node.id),
    );
    for (const node of await outputsByLineage(job, from, run.flow === null)) {
      if (named.has(node.id)) continue;
      const write = { run, from, to, versions: [], subset: null, assertions: [], mode: 'UNSTATED' } as const;
      const stay = await this.logs.stayOf(arrivalBy(node, write), this.cautious);
      this.hold({ stay, certainty: 'POSSIBLE', by: null });
    }
  }

  private async followRuns(holding: Holding, log: RunLog, sendsVersions: boolean): Promise<void> {
    const { stay } = holding;
    // An old version can be read long after it was replaced.
    const horizon = stay.isVersioned && sendsVersions ? FOREVER : spanOfStay(stay).to;
    const judged = new Set<RunRecord>();
    let wantsOneMore = stay.end?.kind === 'INPUT_REPLACED';
    do {
      for (const run of log.runs.filter((one) => one.beganAt <= log.knownTo && !judged.has(one))) {
        judged.add(run);
        const read = readOf(run, log.spanOf(run), stay.arrival.node);
        if (!read) continue;
        const isOneMore = wantsOneMore && read.from >= horizon;
        if (isOneMore) wantsOneMore = false;
        const basis = isOneMore ? 'UNDATED' : this.isFinder(holding, run) ? 'CHECK' : basisOf(stay, read);
        if (basis && !(await this.enterRun(holding, read, basis, log))) return;
      }
    } while ((log.knownTo < horizon || wantsOneMore) && (await this.logs.extend(log)));
  }

  private isFinder({ foundBy = [] }: Holding, run: RunRecord): boolean {
    return foundBy.some((one) => isSameRun(run, one));
  }

  /** False if a limit leaves the run out. */
  private async enterRun(holding: Holding, { run }: Use, basis: Basis, log: RunLog): Promise<boolean> {
    const step = this.stepFor(keyOfRun(run), run.job, run);
    if (!step) return false;
    const certainty = this.note(step, holding, basis);
    const { node: input, earliest } = holding.stay.arrival;
    const links = input.ids.flatMap((id) => (run.flow && linksOutOf(run.flow).get(id)) ?? []);
    const doubts = await this.doubtsOn(input, run);
    const outputs = links.flatMap(({ to }) => to).filter((id) => doubts.get(id) !== 'RULED_OUT');
    for (const node of await this.nodesOf(outputs)) {
      const isSure = run.state === 'COMPLETE' && !node.ids.some((id) => doubts.get(id) === 'PROVISIONAL');
      const outputCertainty = isSure ? certainty : 'POSSIBLE';
      const known = step.writes.get(node.id);
      if (known) {
        if (!isSurer(outputCertainty, known.certainty)) continue;
        known.certainty = outputCertainty;
        this.waiting.add(known);
        continue;
      }
      const write = writeOf(run, log.spanOf(run), node);
      // A stream cannot pass data on before it has come.
      const arrival = write && {
        ...arrivalBy(node, write),
        earliest: Math.min(Math.max(write.from, earliest), write.to),
      };
      const stay = arrival
        ? await this.logs.stayOf(arrival, this.cautious)
        : this.undated(node, spanOfStay(holding.stay));
      step.writes.set(node.id, this.hold({ stay, certainty: outputCertainty, by: step }));
    }
    return true;
  }

  /** A run with several outputs need not have written each of them from this input. */
  private async doubtsOn(
    input: GraphNode,
    { job, flow, lastEventAt }: RunRecord,
  ): Promise<ReadonlyMap<NodeId, 'RULED_OUT' | 'PROVISIONAL'>> {
    if (!flow?.assumed && !flow?.confirmed) return new Map();
    await this.stepper.prepare([placeOfNode(input)]);
    return this.stepper.graph.doubtsOn(input.id, job.ids, lastEventAt);
  }

  private async followEdges(holding: Holding): Promise<void> {
    const { node } = holding.stay.arrival;
    const span = spanOfStay(holding.stay);
    await this.stepper.prepare([placeOfNode(node)]);
    for (const edge of this.stepper.graph.connectionsOf(node.id)) {
      const jobId = edge.via ?? [edge.to, edge.from].find(isJob);
      if (jobId) this.readers.add(jobId);
      if (!hasNoRuns(edge, span, this.view)) continue;
      const [[job = null], [target]] = [
        await this.nodesOf(jobId ? [jobId] : []),
        await this.nodesOf([edge.to]),
      ];
      const step = this.stepFor(jobId ?? edge.to, job, null);
      if (!step || !target) return;
      if (holding.by !== step) this.note(step, holding, 'LINEAGE');
      const known = step.writes.get(target.id);
      if (known) this.widen(known, span);
      else
        step.writes.set(
          target.id,
          this.hold({ stay: this.undated(target, span), certainty: 'POSSIBLE', by: step }),
        );
    }
  }

  private widen(holding: Holding, { from, to }: Span): void {
    const known = spanOfStay(holding.stay);
    if (known.from <= from && to <= known.to) return;
    const wider = { from: Math.min(from, known.from), to: Math.max(to, known.to) };
    holding.stay = this.undated(holding.stay.arrival.node, wider);
    this.waiting.add(holding);
  }

  private undated(node: GraphNode, { from, to }: Span): Stay {
    return undatedStay(node, { from, to: this.cautious ? FOREVER : to });
  }

  private note(step: Step, holding: Holding, basis: Basis): Certainty {
    const { id } = holding.stay.arrival.node;
    const certainty = basis === 'CHECK' ? 'CERTAIN' : weakerOf(holding.certainty, BASES[basis].certainty);
    const known = step.readings.get(id);
    if (!known || isSurer(certainty, known.certainty)) step.readings.set(id, { holding, basis, certainty });
    return certainty;
  }

  private stepFor(key: string, job: GraphNode | null, run: RunRecord | null): Step | null {
    const known = this.steps.get(key);
    if (known) return known;
    const runs = run ? (this.runsOfJobs.get(run.job.id) ?? 0) : 0;
    const limit = this.steps.size >= MAX_STEPS ? 'STEPS' : runs >= MAX_RUNS_OF_A_JOB ? 'RUNS_OF_A_JOB' : null;
    if (limit) {
      this.limits.add(limit);
      return null;
    }
    if (run) this.runsOfJobs.set(run.job.id, runs + 1);
    return getOrCreate(this.steps, key, () => ({ job, run, readings: new Map(), writes: new Map() }));
  }

  private hold(holding: Holding): Holding {
    this.holdings.push(holding);
    this.waiting.add(holding);
    return holding;
  }

  private async nodesOf(ids: readonly NodeId[]): Promise<GraphNode[]> {
    const nodes = unique(ids).map((id) => getOrCreate(this.nodes, id, () => nodesNamed(this.view, [id])));
    return (await Promise.all(nodes)).flat();
  }
}
