import type { Ledger, Moment, Snapshot } from '#ledger';
import {
  type Aspect,
  chunks,
  getOrCreate,
  type NamedField,
  type NodeId,
  type RecordedClaim,
  type Rules,
  uniqueBy,
} from '#model';
import type { Instant } from '#time';
import { MOVED_ASPECTS, MovedGovernance } from './moved-governance.js';

const BATCH = 5000;
export const MAX_EDGES = 50_000;

/** Gives the claims that hold of any of these subjects, which must be among those that were asked for. */
export type Held<A extends Aspect> = (subjects: readonly NodeId[]) => RecordedClaim<A>[];

/** The model at one moment. Questions about single subjects are gathered into one query an aspect. */
export class View {
  readonly asOf: Instant;
  /** What `perView` has worked out. */
  readonly memos = new Map<unknown, unknown>();
  private readonly holdings = new Map<Aspect, Holdings>();

  private constructor(
    readonly moment: Moment,
    readonly snapshot: Snapshot,
    readonly rules: Rules,
    /** The most edges that one walk takes in. */
    readonly maxEdges: number,
  ) {
    this.asOf = moment.asOf;
  }

  static async open(ledger: Ledger, moment: Moment): Promise<View> {
    const snapshot = ledger.snapshot(moment.head, moment.overlay);
    return new View(moment, snapshot, await snapshot.rules(), ledger.maxEdges ?? MAX_EDGES);
  }

  /** What the same commit says of another instant. */
  at(asOf: Instant): View {
    return asOf === this.asOf
      ? this
      : new View({ ...this.moment, asOf }, this.snapshot, this.rules, this.maxEdges);
  }

  /** The claims that hold of any of these subjects. */
  holding<A extends Aspect>(subjects: readonly NodeId[], aspect: A): Promise<RecordedClaim<A>[]> {
    return this.holdingOfAll(subjects, aspect).then((held) => held(subjects));
  }

  /** For thousands of subjects, where a promise for each would cost more than the query. */
  holdingOfAll<A extends Aspect>(subjects: readonly NodeId[], aspect: A): Promise<Held<A>> {
    const create = (): Holdings =>
      new Holdings(async (some) =>
        this.afterRenames(await this.snapshot.claims.holding<Aspect>(some, aspect, this.asOf), aspect, some),
      );
    return getOrCreate(this.holdings, aspect, create).load(subjects) as Promise<Held<A>>;
  }

  /** Lets modelers' `renamedFrom` move the claims that name some subjects, or with null, any. */
  async afterRenames(
    claims: RecordedClaim[],
    aspect: Aspect,
    subjects: readonly NodeId[] | null,
  ): Promise<RecordedClaim[]> {
    const moved = MOVED_ASPECTS.includes(aspect) ? await movedIn(this) : null;
    return moved?.applyTo(claims, aspect, subjects) ?? claims;
  }

  /** The fields with these ids that the view's commit knows. */
  async fieldsByIds(ids: readonly NodeId[]): Promise<(NamedField & { id: NodeId })[]> {
    const [named, moved] = await Promise.all([this.snapshot.names.fieldsByIds(ids), movedIn(this)]);
    const arrived = ids.flatMap((id) => {
      const field = moved?.fields.get(id);
      return field ? { id, ...field } : [];
    });
    return uniqueBy([...named, ...arrived], ({ id }) => id);
  }
}

/**
 * Works it out once for each view. The view itself keeps the result: from a `WeakMap` it would outlive every minor
 * collection, and with it all that the request has read.
 */
export function perView<R>(compute: (view: View) => R): (view: View) => R {
  return (view) => getOrCreate(view.memos, compute, () => compute(view)) as R;
}

const movedIn = perView(async ({ snapshot, rules, asOf }) =>
  rules.renamesAt(asOf).length > 0 ? MovedGovernance.at(snapshot, rules, asOf) : null,
);

/** The claims of one aspect, each subject's read once. */
class Holdings {
  private readonly claims = new Map<string, RecordedClaim[]>();
  private readonly asked = new Set<string>();
  private wanted: string[] = [];
  /** Settles once all that has been asked for is read. */
  private ready: Promise<Held<Aspect>>;

  constructor(private readonly read: (subjects: readonly string[]) => Promise<RecordedClaim[]>) {
    this.ready = Promise.resolve((subjects) =>
      subjects.length === 1
        ? (this.claims.get(subjects[0] ?? '') ?? [])
        : subjects.flatMap((subject) => this.claims.get(subject) ?? []),
    );
  }

  load(subjects: readonly string[]): Promise<Held<Aspect>> {
    for (const subject of subjects) {
      if (this.asked.has(subject)) continue;
      this.asked.add(subject);
      if (this.wanted.push(subject) === 1) this.ready = this.readWanted(this.ready);
    }
    return this.ready;
  }

  private async readWanted(earlier: Promise<Held<Aspect>>): Promise<Held<Aspect>> {
    const held = await earlier;
    // After every promise that is due has run, as a DataLoader waits.
    await new Promise((resolve) => process.nextTick(resolve));
    const subjects = this.wanted;
    this.wanted = [];
    for (const some of chunks(subjects, BATCH))
      for (const claim of await this.read(some))
        getOrCreate(this.claims, claim.subject, () => []).push(claim);
    return held;
  }
}
