import DataLoader from 'dataloader';
import type { Ledger, Moment, Snapshot } from '#ledger';
import { type Aspect, getOrCreate, groupBy, type NodeId, type RecordedClaim, type Rules } from '#model';
import type { Instant } from '#time';

const BATCH = 5000;

/** The model at one moment. Questions about single subjects are gathered into one query an aspect. */
export class View {
  readonly asOf: Instant;
  private readonly loaders = new Map<Aspect, DataLoader<string, RecordedClaim[]>>();

  private constructor(
    readonly moment: Moment,
    readonly snapshot: Snapshot,
    readonly rules: Rules,
  ) {
    this.asOf = moment.asOf;
  }

  static async open(ledger: Ledger, moment: Moment): Promise<View> {
    const snapshot = ledger.snapshot(moment.head, moment.overlay);
    return new View(moment, snapshot, await snapshot.rules());
  }

  /** What the same commit says of another instant. */
  at(asOf: Instant): View {
    return asOf === this.asOf ? this : new View({ ...this.moment, asOf }, this.snapshot, this.rules);
  }

  /** The claims that hold of any of these subjects. */
  holding<A extends Aspect>(subjects: readonly NodeId[], aspect: A): Promise<RecordedClaim<A>[]> {
    const loader = getOrCreate(this.loaders, aspect, () => this.loaderOf(aspect));
    const [only] = subjects;
    const claims =
      only !== undefined && subjects.length === 1
        ? loader.load(only)
        : Promise.all(subjects.map((subject) => loader.load(subject))).then((lists) => lists.flat());
    return claims as Promise<RecordedClaim<A>[]>;
  }

  private loaderOf(aspect: Aspect): DataLoader<string, RecordedClaim[]> {
    return new DataLoader(
      async (subjects) => {
        const claims = await this.snapshot.claims.holding(subjects, aspect, this.asOf);
        const bySubject = groupBy(claims, (claim) => claim.subject);
        return subjects.map((subject) => bySubject.get(subject) ?? []);
      },
      { maxBatchSize: BATCH },
    );
  }
}
