import { getOrCreate, isJob, type NodeId } from '#model';
import { DAY } from '#time';
import { DatasetGraph, type Heading } from './dataset-graph.js';
import type { Edge } from './edge.js';
import { FieldGraph, type Stride } from './field-graph.js';
import { type Place, placeOf } from './place.js';
import { perView, type View } from './view.js';

export interface Arrival {
  readonly place: Place;
  /** The edge that led to a job, which settles the flows that a walk may go on with. */
  readonly by: Edge | null;
}

export interface Bearing {
  readonly heading: Heading;
  /** Days before `asOf` whose ended edges are added. */
  readonly lookback: number;
  readonly withFields: boolean;
}

const steppersIn = perView<Map<string, Stepper>>(() => new Map());

/** Tells where one step leads from a dataset, job or field. */
export class Stepper {
  readonly graph: DatasetGraph;
  private readonly fields: FieldGraph;
  private loading: Promise<unknown> = Promise.resolve();

  constructor(view: View, { heading, lookback, withFields }: Bearing) {
    this.graph = new DatasetGraph(view, heading, view.asOf - lookback * DAY, withFields);
    this.fields = new FieldGraph(this.graph);
  }

  /** The walks of one view share what they have loaded. */
  static in(view: View, bearing: Bearing): Stepper {
    const key = [bearing.heading, bearing.lookback, bearing.withFields].join();
    return getOrCreate(steppersIn(view), key, () => new Stepper(view, bearing));
  }

  /** Loads what `from` needs. One load at a time, since a half-loaded node lacks its aliases. */
  prepare(places: readonly Place[]): Promise<void> {
    const loaded = this.loading.then(async () => {
      await this.graph.prepare(places.map(({ node }) => node));
      await this.fields.prepare(places.filter(({ field }) => field !== null).map(({ node }) => node));
    });
    // A failed load stays failed: what it left half done must not be read as whole.
    this.loading = loaded;
    return loaded;
  }

  from({ place, by }: Arrival): Stride[] {
    if (place.field !== null) return this.fields.stridesFrom(place, place.field);
    const { edges } = this.graph.around(place.node);
    return edges.filter((edge) => by === null || continues(by, edge)).map((edge) => this.along(edge));
  }

  along(edge: Edge): Stride {
    return { edge, next: placeOf(this.graph.farEndOf(edge)) };
  }

  /** All the names of a node that a step has led to or from, the preferred one first. */
  namesOf(node: NodeId): readonly NodeId[] {
    return this.graph.neighbours.namesOf(node);
  }
}

export function arrivalBy({ edge, next }: Stride): Arrival {
  return { place: next, by: isJob(next.node) ? edge : null };
}

/** The same for two arrivals that lead on to the same places. */
export function visitOf({ place, by }: Arrival): string {
  return place.id + (by?.supports.map(({ claim }) => claim.id).join() ?? '');
}

/**
 * Two flows that were observed of one job are unrelated, so a walk that meets the job in one stays out of the other.
 * A scan leads an edge into a job only where the data goes no further.
 */
export function continues(arrival: Edge, edge: Edge): boolean {
  return arrival.supports.some(({ claim: a }) =>
    edge.supports.some(({ claim: b }) => {
      if (a.subject !== b.subject || a.origin !== b.origin) return true;
      return a.origin === 'OBSERVED' ? a.id === b.id : a.origin !== 'SCANNED';
    }),
  );
}
