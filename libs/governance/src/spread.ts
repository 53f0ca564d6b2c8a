import {
  areRelated,
  areRelatedInAnyCase,
  type Arrival,
  arrivalBy,
  type Edge,
  indexKeyOf,
  isCoarseOn,
  mappingsOn,
  meets,
  type Place,
  placeOf,
  Stepper,
  type Stride,
  type View,
  visitOf,
} from '#lineage';
import { getOrCreate, groupBy, isJob, type Mapping, memoize, type NodeId } from '#model';
import { type Excepts, exceptionsIn } from './exceptions.js';
import type { Attachment } from './policies.js';

/** A policy at a place, with the way that it came. */
export interface Reach extends Arrival {
  readonly source: Attachment;
  /** Null at the place where it is attached. */
  readonly step: {
    readonly previous: Reach;
    readonly via: NodeId | null;
    readonly from: Place;
    readonly coarse: boolean;
  } | null;
  /** It crossed an edge that may not carry it. */
  readonly uncertain: boolean;
  /** It is on some part of the dataset or struct, and it is not known on which. */
  readonly partial: boolean;
  /** SQL named its field, perhaps in another letter case than the dataset has it. */
  readonly anyCase?: boolean;
}

/** Whether the policy is on this field, on a part of it, or on what holds it. */
export function isOn({ place, anyCase }: Reach, field: string): boolean {
  return place.field === null || (anyCase ? areRelatedInAnyCase : areRelated)(place.field, field);
}

/** The mappings that carry a value, by the `indexKeyOf` their source. */
const carriersOf = memoize((edge: Edge) => {
  const all = mappingsOn({ ...edge, supports: edge.recent });
  const carrying = all.filter(({ how }) => how.some(({ direct, masking }) => direct && !masking));
  return {
    all: carrying,
    byField: groupBy(carrying, ({ from }) => indexKeyOf(from)),
    coarse: isCoarseOn(edge),
  };
});

/** Where policies are at one moment: where they are attached, and downstream of that for those that propagate. */
export class Spread {
  /** By dataset or job: the certain first, and of those the nearest to its source. */
  private readonly reaches = new Map<NodeId, Reach[]>();
  private readonly visited = new Set<string>();

  private constructor(
    private readonly stepper: Stepper,
    readonly excepts: Excepts,
    private readonly within: ReadonlySet<NodeId> | null,
  ) {}

  /** `within` must hold all that is upstream of its members. Null for the whole estate. */
  static async of(
    view: View,
    lookback: number,
    sources: readonly Attachment[],
    within: ReadonlySet<NodeId> | null,
  ): Promise<Spread> {
    const stepper = Stepper.in(view, { heading: 'DOWNSTREAM', lookback, withFields: true });
    const spread = new Spread(stepper, await exceptionsIn(view), within);
    const starts = sources.map((source): Reach => ({
      place: source.place,
      by: null,
      source,
      step: null,
      uncertain: false,
      partial: false,
    }));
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

  /** Breadth first. What is less certain than asked for is set aside and given back, so that a certain path wins. */
  private async run(starts: readonly Reach[], uncertain: boolean): Promise<Reach[]> {
    const aside: Reach[] = [];
    for (let level = starts.filter((reach) => this.enter(reach)); level.length > 0;) {
      const moving = level.filter(
        ({ source, place }) =>
          source.policy.propagates && !isJob(source.place.node) && !this.excepts(source.policy.id, place),
      );
      await this.stepper.prepare(moving.map(({ place }) => placeOf(place.node)));
      level = [];
      for (const reach of moving.flatMap((one) => this.onwardFrom(one))) {
        if (reach.uncertain !== uncertain) aside.push(reach);
        else if (this.enter(reach)) level.push(reach);
      }
    }
    return aside;
  }

  private enter(reach: Reach): boolean {
    const whole = `${reach.source.policy.id} ${visitOf(reach)}`;
    const visit = reach.partial ? `${whole} in part` : whole;
    if (this.visited.has(visit) || this.visited.has(whole)) return false;
    this.visited.add(visit);
    getOrCreate(this.reaches, reach.place.node, () => []).push(reach);
    return true;
  }

  private onwardFrom(reach: Reach): Reach[] {
    const { place, by, source } = reach;
    return this.stepper
      .from({ place: placeOf(place.node), by })
      .filter(({ next }) => this.within?.has(next.node) ?? true)
      .flatMap((stride) => {
        const { all, byField, coarse } = carriersOf(stride.edge);
        const { field } = place;
        const mappings =
          field === null
            ? all
            : (byField.get(indexKeyOf(field)) ?? []).filter(
                (one) => meets(one, one.from, field) || isOn(reach, one.from),
              );
        return [
          ...(coarse ? [acrossWhole(reach, stride)] : []),
          ...mappings.map((one) => acrossField(reach, stride, one)),
        ];
      })
      .filter((next) =>
        [next.place, next.step?.from ?? place].every((one) => !this.excepts(source.policy.id, one)),
      );
  }
}

/** That one dataset feeds another is a fact. That one of its fields does is a guess. */
function acrossWhole(previous: Reach, stride: Stride): Reach {
  const { place, source, uncertain } = previous;
  return {
    ...arrivalBy(stride),
    source,
    step: { previous, via: stride.edge.via, from: place, coarse: true },
    uncertain: uncertain || place.field !== null || stride.edge.provisional,
    partial: true,
  };
}

function acrossField(previous: Reach, { edge, next }: Stride, mapping: Mapping): Reach {
  const { place, source, uncertain, partial } = previous;
  const takesPart = place.field === null || mapping.from.length > place.field.length;
  const takesMore = place.field !== null && mapping.from.length < place.field.length;
  return {
    place: placeOf(next.node, mapping.to),
    by: null,
    source,
    step: {
      previous,
      via: edge.via,
      from: takesPart ? placeOf(place.node, mapping.from) : place,
      coarse: false,
    },
    uncertain: uncertain || (partial && takesPart) || edge.provisional || mapping.inferred === true,
    partial: takesMore || (partial && !takesPart) || mapping.to === null,
    anyCase: mapping.anyCase,
  };
}
