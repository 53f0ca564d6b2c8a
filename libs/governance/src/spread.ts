import { type Arrival, arrivalBy, type Edge, everywhere, mappingsOn, type Place, placeOf, Stepper, type Stride, type View, visitOf } from '#lineage';
import { fieldId, getOrCreate, groupBy, isJob, type NodeId, unique } from '#model';
import type { Attachment } from './policies.js';

/** A policy at a place, with the way that it came. */
export interface Reach extends Arrival {
  readonly source: Attachment;
  /** Null at the place where it is attached. */
  readonly step: { readonly previous: Reach; readonly edge: Edge; readonly from: Place } | null;
  /** It crossed an edge that may not carry it. */
  readonly uncertain: boolean;
}

/** Where policies are at one moment: where they are attached, and downstream of that for those that propagate. */
export class Spread {
  /** By dataset or job: the certain first, and of those the nearest to its source. */
  private readonly reaches = new Map<NodeId, Reach[]>();
  private readonly visited = new Set<string>();

  private constructor(
    private readonly stepper: Stepper,
    /** The subjects of each policy's exceptions. */
    private readonly exceptions: ReadonlyMap<string, ReadonlySet<string>>,
    private readonly within: ReadonlySet<NodeId> | null,
  ) {}

  /** `within` must hold all that is upstream of its members. Null for the whole estate. */
  static async of(view: View, lookback: number, sources: readonly Attachment[], within: ReadonlySet<NodeId> | null): Promise<Spread> {
    const exceptions = [...groupBy(await everywhere(view, 'policyException'), ({ value }) => value.policy)];
    const spread = new Spread(
      Stepper.in(view, { heading: 'DOWNSTREAM', lookback, withFields: true }),
      new Map(exceptions.map(([policy, claims]) => [policy, new Set(claims.map(({ subject }) => subject))])),
      within,
    );
    const starts = sources.map((source): Reach => ({ place: source.place, by: null, source, step: null, uncertain: false }));
    const doubtful = await spread.run(starts, false);
    await spread.run(doubtful, true);
    return spread;
  }

  at(node: NodeId): readonly Reach[] {
    return this.reaches.get(node) ?? [];
  }

  all(): Reach[] {
    return [...this.reaches.values()].flat();
  }

  /** `ids` are a node's under all its names. */
  excepts(policy: string, ids: readonly NodeId[]): boolean {
    const subjects = this.exceptions.get(policy);
    return subjects !== undefined && ids.some((id) => subjects.has(id));
  }

  /** Breadth first. What is less certain than asked for is set aside and given back, so that a certain path wins. */
  private async run(starts: readonly Reach[], uncertain: boolean): Promise<Reach[]> {
    const aside: Reach[] = [];
    for (let level = starts.filter((reach) => this.enter(reach)); level.length > 0; ) {
      const moving = level.filter(({ source }) => source.policy.propagates && !isJob(source.place.node));
      await this.stepper.prepare(moving.map(({ place }) => place));
      level = [];
      for (const reach of moving.flatMap((one) => this.onwardFrom(one))) {
        if (reach.uncertain !== uncertain) aside.push(reach);
        else if (this.enter(reach)) level.push(reach);
      }
    }
    return aside;
  }

  private enter(reach: Reach): boolean {
    const visit = `${reach.source.policy.id} ${visitOf(reach)}`;
    if (this.visited.has(visit)) return false;
    this.visited.add(visit);
    getOrCreate(this.reaches, reach.place.node, () => []).push(reach);
    return true;
  }

  private onwardFrom(previous: Reach): Reach[] {
    const { source, place } = previous;
    const follow = (from: Place, strides: readonly Stride[], doubt: boolean): Reach[] =>
      strides
        .filter(({ edge, next }) => carriesValue(edge) && (this.within?.has(next.node) ?? true) && !this.stops(source, next))
        .map((stride) => ({
          ...arrivalBy(stride),
          source,
          step: { previous, edge: stride.edge, from },
          uncertain: previous.uncertain || doubt || isGuess(stride.edge),
        }));
    const strides = this.stepper.from(previous);
    if (place.field !== null) return follow(place, strides, false);

    // A policy attached to a dataset is on each of its fields. One that came without field detail may be on any.
    const mapped = strides.map((stride) => ({ stride, fields: mappingsOn(stride.edge).map(({ from }) => from) }));
    const fields = unique(mapped.flatMap((one) => one.fields)).map((field) => placeOf(place.node, field));
    return [
      ...follow(place, mapped.filter((one) => one.fields.length === 0).map(({ stride }) => stride), false),
      ...fields
        .filter((field) => !this.stops(source, field))
        .flatMap((field) => {
          const detailed = this.stepper.from({ place: field, by: null }).filter(({ edge }) => !edge.coarse);
          return follow(field, detailed, previous.step !== null);
        }),
    ];
  }

  private stops({ policy }: Attachment, { node, field }: Place): boolean {
    if (!this.exceptions.has(policy.id)) return false;
    const names = this.stepper.namesOf(node);
    return this.excepts(policy.id, field === null ? names : [...names, ...names.map((id) => fieldId(id, field))]);
  }
}

function carriesValue({ field }: Edge): boolean {
  return field?.how.some(({ direct, masking }) => direct && !masking) ?? true;
}

function isGuess({ coarse, provisional, field }: Edge): boolean {
  return coarse || provisional || (field?.inferred ?? false);
}
