import { chunks, inputsOf, isJob, type NodeId, outputsOf, unique } from '#model';
import type { DatasetGraph } from './dataset-graph.js';
import { type Edge, edgeKey } from './edge.js';
import type { Stride } from './field-graph.js';
import { type Place, placeOf } from './place.js';
import { type Arrival, arrivalBy, continues, type Stepper, visitOf } from './stepper.js';

export type GapReason = 'NO_WRITER' | 'WRITER_ENDED' | 'UNKNOWN_INPUTS' | 'BLIND_SPOT';
export type Limit = 'DEPTH' | 'EDGES';

/** What the walks of one answer have found. */
export interface Findings {
  readonly places: Map<NodeId, Place>;
  readonly edges: Map<string, Edge>;
  /** Before origins are taken out. */
  readonly gaps: Map<NodeId, GapReason>;
  /** The edges into each dataset or job that an upstream walk has left, at the level of datasets. */
  readonly inflows: Map<NodeId, readonly Edge[]>;
  readonly limits: Set<Limit>;
  /** The nodes that have edges which a limit left out. */
  readonly frontier: Set<NodeId>;
}

export interface WalkOptions {
  readonly depth: number;
  readonly maxEdges: number;
  readonly directOnly: boolean;
}

const PLACES_A_STEP = 2000;

/** A breadth-first walk in one direction, from nodes that are either all fields or none. */
export class Walk {
  private readonly graph: DatasetGraph;
  private readonly rootIds: ReadonlySet<NodeId>;
  private readonly visited: Set<string>;

  constructor(
    private readonly stepper: Stepper,
    private readonly roots: readonly Place[],
    private readonly options: WalkOptions,
    private readonly found: Findings,
  ) {
    this.graph = stepper.graph;
    this.rootIds = new Set(roots.map(({ id }) => id));
    this.visited = new Set(this.rootIds);
  }

  async run(): Promise<void> {
    const through = new Map<NodeId, Stride[]>();
    for (const root of this.roots) if (isJob(root.node)) through.set(root.id, await this.edgesThrough(root));
    let level: Arrival[] = this.roots.map((place) => ({ place, by: null }));
    for (let depth = 0; level.length > 0; depth++) {
      const next: Arrival[] = [];
      for (const arrivals of chunks(level, PLACES_A_STEP)) {
        if (this.found.limits.has('EDGES')) {
          for (const { place } of arrivals) this.found.frontier.add(place.id);
          continue;
        }
        await this.stepper.prepare(arrivals.map(({ place }) => place));
        for (const arrival of arrivals) this.leave(arrival, through.get(arrival.place.id) ?? [], depth, next);
      }
      level = next;
    }
  }

  private leave(arrival: Arrival, more: readonly Stride[], depth: number, next: Arrival[]): void {
    const { found, options } = this;
    if (found.limits.has('EDGES')) {
      found.frontier.add(arrival.place.id);
      return;
    }
    const strides = this.stridesFrom(arrival);
    if (this.graph.heading === 'UPSTREAM') {
      this.noteGap(arrival, strides);
      const { edges } = this.graph.around(arrival.place.node);
      found.inflows.set(arrival.place.node, more.length > 0 ? more.map(({ edge }) => edge) : edges);
    }
    for (const stride of [...more, ...strides]) {
      const { edge } = stride;
      if (options.directOnly && edge.field?.how.every((how) => !how.direct)) continue;
      if (!found.edges.has(edgeKey(edge))) {
        const limit =
          depth >= options.depth ? 'DEPTH' : found.edges.size >= options.maxEdges ? 'EDGES' : null;
        if (limit) {
          found.limits.add(limit);
          found.frontier.add(arrival.place.id);
          return;
        }
        this.keep(stride);
      }
      const onward = arrivalBy(stride);
      const visit = this.rootIds.has(stride.next.id) ? stride.next.id : visitOf(onward);
      if (depth < options.depth && !this.visited.has(visit)) {
        this.visited.add(visit);
        next.push(onward);
      }
    }
  }

  private keep({ edge, next }: Stride): void {
    const { edges, places } = this.found;
    edges.set(edgeKey(edge), edge);
    places.set(next.id, next);
    for (const id of [edge.from, edge.to, edge.via])
      if (id !== null && !places.has(id)) places.set(id, placeOf(id));
  }

  private stridesFrom(arrival: Arrival): Stride[] {
    const strides = this.stepper.from(arrival);
    if (arrival.place.field !== null || this.roots[0]?.field == null) return strides;
    // Past its first coarse edge, a field's trace can only guess.
    return strides.map(({ edge, next }) => ({ edge: { ...edge, coarse: true }, next }));
  }

  private noteGap({ place, by }: Arrival, strides: readonly Stride[]): void {
    // A table that is only ever rewritten from itself has no known source either.
    const leadsElsewhere = ({ next }: Stride): boolean =>
      next.id !== place.id && (next.field !== null || next.node !== place.node);
    if (strides.some((stride) => leadsElsewhere(stride) && explainsValue(stride.edge))) return;
    if (isJob(place.node)) {
      if (by) this.found.gaps.set(place.id, 'UNKNOWN_INPUTS');
      return;
    }
    const { edges, hadWriter } = this.graph.around(place.node);
    const isWritten = edges.some((edge) => edge.from !== edge.to);
    this.found.gaps.set(place.id, isWritten ? 'UNKNOWN_INPUTS' : hadWriter ? 'WRITER_ENDED' : 'NO_WRITER');
  }

  /** A job is mostly the `via` of its edges, not their end, so a walk from one starts at the datasets it touches. */
  private async edgesThrough(root: Place): Promise<Stride[]> {
    const { graph, stepper } = this;
    const flows = await graph.view.snapshot.claims.about([root.node], ['flow']);
    const nearSide = graph.heading === 'UPSTREAM' ? outputsOf : inputsOf;
    const datasets = unique(
      flows.filter((flow) => graph.mayShow(flow)).flatMap(({ value }) => [...nearSide(value)]),
    );
    await stepper.prepare([root, ...datasets.map((id) => placeOf(id))]);
    const edges = unique(datasets.sort().map((id) => graph.neighbours.preferred(id))).flatMap(
      (id) => graph.around(id).edges,
    );
    const own = graph.around(root.node).edges;
    const fromNothing = (edge: Edge): boolean =>
      edge.from === root.id && !own.some((other) => continues(edge, other));
    if (graph.heading === 'UPSTREAM' && edges.some(fromNothing))
      this.found.gaps.set(root.id, 'UNKNOWN_INPUTS');
    return edges.filter((edge) => edge.via === root.id).map((edge) => stepper.along(edge));
  }
}

/** A filter or a join key picks rows, and does not say where a field's value comes from. */
export function explainsValue({ field }: Edge): boolean {
  return (
    field?.how.some(({ direct, subtype }) => direct || subtype === 'CONDITIONAL' || subtype === 'WINDOW') ??
    true
  );
}
