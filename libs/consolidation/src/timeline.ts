import { type Claim, type Fact, fingerprint, getOrCreate, slotOf, type Source } from '#model';
import { FOREVER, type Instant } from '#time';

export type Held = Fact & Source;

/** What one step does: these end, and those take their slots. */
export interface Effect {
  readonly end: readonly Held[];
  readonly hold: readonly Held[];
}

export interface Step {
  readonly at: Instant;
}

/** Turns a sequence of effects into claims with periods. */
export class Timeline {
  private readonly live = new Map<string, { held: Held; since: Instant }>();
  private readonly ended: Claim[] = [];
  private readonly labelled = new Map<string, Map<string, Held>>();

  /** `labelsOf` gives the labels by which `heldUnder` finds what is held. */
  constructor(
    start: Instant,
    held: readonly Held[],
    private readonly labelsOf: (held: Held) => readonly string[] = () => [],
  ) {
    this.advance(start, { end: [], hold: held });
  }

  held(): Held[] {
    return [...this.live.values()].map(({ held }) => held);
  }

  heldUnder(label: string): Held[] {
    return [...(this.labelled.get(label)?.values() ?? [])];
  }

  /** Gives what is in the slot that this would take. */
  rivalOf(held: Held): Held | undefined {
    return this.live.get(slotOf(held))?.held;
  }

  holds(held: Held): boolean {
    const current = this.live.get(slotOf(held));
    return current !== undefined && fingerprint(current.held.value) === fingerprint(held.value);
  }

  holdsExactly(all: readonly Held[]): boolean {
    return all.length === this.live.size && all.every((held) => this.holds(held));
  }

  isChangedBy(effect: Effect): boolean {
    return effect.end.length > 0 || !effect.hold.every((held) => this.holds(held));
  }

  advance(at: Instant, effect: Effect): void {
    for (const held of effect.end) this.end(held, at);
    for (const held of effect.hold) {
      if (this.holds(held)) continue;
      this.end(held, at);
      const slot = slotOf(held);
      this.live.set(slot, { held, since: at });
      for (const label of this.labelsOf(held))
        getOrCreate(this.labelled, label, () => new Map()).set(slot, held);
    }
  }

  claims(): Claim[] {
    return [
      ...this.ended,
      ...[...this.live.values()].map(({ held, since }) => claimOf(held, since, FOREVER)),
    ];
  }

  private end(held: Held, at: Instant): void {
    const slot = slotOf(held);
    const current = this.live.get(slot);
    if (!current) return;
    if (current.since < at) this.ended.push(claimOf(current.held, current.since, at));
    this.live.delete(slot);
    for (const label of this.labelsOf(current.held)) this.labelled.get(label)?.delete(slot);
  }
}

function claimOf({ origin, source, subject, aspect, key, value }: Held, from: Instant, to: Instant): Claim {
  return { origin, source, subject, aspect, key, value, from, to } as Claim;
}
