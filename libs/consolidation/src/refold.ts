import { type Claim, type ClaimChange, least, type RecordedClaim, spliceClaims, uniqueBy } from '#model';
import { covers, FOREVER, type Instant, intersect, type Period } from '#time';
import { type Effect, type Held, type Step, Timeline } from './timeline.js';

export interface Page<S> {
  /** In order. A page never ends between two steps of one instant. */
  readonly steps: readonly S[];
  readonly more: boolean;
}

/** A history whose claims are the result of applying its steps in order. */
export interface Fold<S extends Step> {
  page(from: Instant, size: number): Promise<Page<S>>;
  /** The earliest step of each distinct kind. Where it has no effect, no other of its kind has one. */
  firstOfEachKind(from: Instant): Promise<readonly S[]>;
  /** Whether two steps of one kind may differ in their effect on this timeline, so that none can be skipped. */
  readonly needsEveryStep?: (timeline: Timeline) => boolean;
  effectOf(step: S, timeline: Timeline): Effect;
  /** The claims on record that overlap the period. */
  recorded(period: Period): Promise<readonly RecordedClaim[]>;
  /** Gives the labels by which `effectOf` looks things up in the timeline. */
  readonly labelsOf?: (held: Held) => readonly string[];
}

const FIRST_PAGE = 4;

/**
 * Brings a fold's claims up to date after its steps changed at the given instants. Each repair starts from the
 * claims on record just before it and stops as soon as it agrees with them again, so a late event costs work
 * near its own time.
 */
export async function refold<S extends Step>(
  fold: Fold<S>,
  changedAt: readonly Instant[],
): Promise<ClaimChange> {
  const repairs: Repair[] = [];
  let pending = changedAt;
  while (pending.length > 0) {
    const repair = await repairFrom(fold, pending);
    repairs.push(repair);
    pending = pending.filter((at) => at >= repair.window.to);
  }
  return spliceClaims(
    uniqueBy(
      repairs.flatMap((repair) => repair.recorded),
      (claim) => claim.id,
    ),
    repairs.flatMap(({ wanted, window }) =>
      wanted.map((claim) => ({ ...claim, ...intersect(claim, window) })),
    ),
    repairs.map((repair) => repair.window),
  );
}

interface Repair {
  readonly window: Period;
  readonly wanted: readonly Claim[];
  readonly recorded: readonly RecordedClaim[];
}

async function repairFrom<S extends Step>(fold: Fold<S>, changedAt: readonly Instant[]): Promise<Repair> {
  const from = least(changedAt);
  const recorded: (readonly RecordedClaim[])[] = [];
  let timeline: Timeline | undefined;
  let cursor = from;
  let to = from;
  for (let size = FIRST_PAGE + changedAt.length; ; size *= 4) {
    const { steps, more } = cursor === FOREVER ? { steps: [], more: false } : await fold.page(cursor, size);
    const lastAt = (more ? steps.at(-1)?.at : undefined) ?? FOREVER - 1;
    // One instant more on each side takes in the claims that only touch the window, to be joined with it.
    const claims = await fold.recorded({ from: to - 1, to: lastAt + 2 });
    const recordedAt = (at: Instant): RecordedClaim[] => claims.filter((claim) => covers(claim, at));
    recorded.push(claims);
    timeline ??= new Timeline(from, recordedAt(from - 1), fold.labelsOf);
    for (const step of steps) timeline.advance(step.at, fold.effectOf(step, timeline));
    cursor = to = lastAt + 1;

    // A step's effect can depend on the step before it, so agreement counts only one step past a change.
    const settled = !changedAt.includes(lastAt);
    if (!more || (settled && timeline.holdsExactly(recordedAt(lastAt)))) {
      return { window: { from, to }, wanted: timeline.claims(), recorded: recorded.flat() };
    }
    if (settled && !fold.needsEveryStep?.(timeline)) cursor = await nextEffect(fold, timeline, to);
  }
}

/** Skips the steps that leave the timeline as it is, of which a job that repeats has thousands. */
async function nextEffect<S extends Step>(
  fold: Fold<S>,
  timeline: Timeline,
  from: Instant,
): Promise<Instant> {
  const kinds = await fold.firstOfEachKind(from);
  const effective = kinds.filter((step) => timeline.isChangedBy(fold.effectOf(step, timeline)));
  return least([FOREVER, ...effective.map((step) => step.at)]);
}
