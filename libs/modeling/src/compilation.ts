import type { Aspect, Claim, Fact, FieldLink, NodeId, RecordedClaim, Source } from '#model';
import { isEmpty, type Period } from '#time';
import type { Dates, Span } from './dates.js';
import type { Handles } from './handles.js';
import type { Path, Problems } from './problems.js';

export type Timed<T> = Period & { readonly item: T; readonly path: Path };

/** What one entry says that its job does. */
export interface FlowEntry {
  readonly path: Path;
  readonly provisional: boolean;
  readonly inputs: readonly Timed<NodeId>[];
  readonly outputs: readonly Timed<NodeId>[];
  readonly mappings: readonly Timed<FieldLink>[];
}

/** A claim with the place in the model that makes it and, for a flow, all the entries that do. */
export type Stated = Claim & {
  readonly path: Path;
  readonly entries?: readonly FlowEntry[];
  /** The recorded claim that it takes in, where its source only adds. */
  readonly over?: RecordedClaim;
};

/** A use of a party, term or policy, which some model must define. */
export interface Use {
  readonly aspect: 'party' | 'term' | 'policy';
  readonly id: string;
  readonly subject: string;
  /** When it must be defined; null for at whatever time. */
  readonly period: Period | null;
  readonly path: Path;
}

type Slot = Pick<Fact, 'subject' | 'aspect' | 'key'>;

/** What a model's entries have said so far. */
export class Compilation {
  readonly claims: Stated[] = [];
  readonly uses: Use[] = [];
  /** The subjects and aspects that the model speaks of, if only to say that there is nothing. */
  private readonly topics = new Set<string>();
  /** The datasets whose fields it lists. */
  readonly fieldLists = new Set<NodeId>();

  constructor(
    readonly model: string,
    readonly origin: Source['origin'],
    readonly dates: Dates,
    readonly handles: Handles,
    readonly problems: Problems,
    /** Of entries that were left out as malformed, so that references to them raise no second error. */
    readonly brokenIds: ReadonlySet<unknown>,
    readonly partyId: (handle: string) => string,
  ) {}

  /** Notes that the model speaks of this, where a value was given at all: null and an empty list do. */
  speaksOf(subject: string, aspect: Aspect, given: unknown): void {
    if (given !== undefined) this.topics.add(`${subject} ${aspect}`);
  }

  speaksOfSlot({ subject, aspect, key }: Slot): void {
    this.topics.add(`${subject} ${aspect} ${key}`);
  }

  hasSpokenOf({ subject, aspect, key }: Slot): boolean {
    // A job's entry lists the calculations of all its outputs.
    if (aspect === 'calculation') return this.topics.has(`${key} ${aspect}`);
    return this.topics.has(`${subject} ${aspect}`) || this.topics.has(`${subject} ${aspect} ${key}`);
  }

  say(fact: Fact, span: Span, path: Path): void {
    this.sayDuring(fact, this.dates.periodOf(span), path);
  }

  sayDuring(fact: Fact, period: Period, path: Path, entries?: readonly FlowEntry[]): void {
    if (!isEmpty(period))
      this.claims.push({ ...fact, origin: this.origin, source: this.model, ...period, path, entries });
  }
}

/** Visits the items of a list that say something, each with its path. */
export function each<T>(
  items: readonly (T | null)[] | null | undefined,
  path: Path,
  visit: (item: T, path: Path) => void,
): void {
  for (const [index, item] of (items ?? []).entries()) if (item !== null) visit(item, path.concat(index));
}
