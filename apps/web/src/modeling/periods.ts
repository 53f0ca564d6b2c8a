import { DateTime } from 'luxon';

/** As a model file has them: days, of which `validTo` is the last, or instants. */
export interface Dated {
  readonly validFrom?: string;
  readonly validTo?: string;
}

export type Timed<Item> = Dated & { readonly item: Item };

/** An entry holds for the dates of what it stands in, unless it has its own. */
export function within(outer: Dated, { validFrom = outer.validFrom, validTo = outer.validTo }: Dated): Dated {
  return { validFrom, validTo };
}

/** The day on which a draft takes effect, and how periods lie to it. */
export class EffectiveDay {
  private readonly instant: number;

  constructor(
    readonly day: string,
    private readonly zone: string,
  ) {
    this.instant = this.start({ validFrom: day });
  }

  isIn(period: Dated): boolean {
    return this.start(period) <= this.instant && this.instant < this.end(period);
  }

  /** Whether it starts or ends after the day. */
  changesLater(period: Dated): boolean {
    return this.start(period) > this.instant || (period.validTo != null && this.end(period) > this.instant);
  }

  /** What is left of these from the day on. */
  onward<Entry extends Dated>(entries: readonly Entry[]): Entry[] {
    return entries
      .filter((entry) => this.end(entry) > this.instant)
      .map((entry) => (this.start(entry) > this.instant ? entry : { ...entry, validFrom: undefined }));
  }

  /** As `onward`, with `blank` from the day until the first of them starts. */
  covered<Item>(entries: readonly Timed<Item>[], blank: Item): Timed<Item>[] {
    const onward = this.onward(entries);
    if (onward.some((entry) => this.isIn(entry))) return onward;
    const next = Math.min(...onward.map((entry) => this.start(entry)));
    return [
      { item: blank, validTo: next === Infinity ? undefined : new Date(next).toISOString() },
      ...onward,
    ];
  }

  private start({ validFrom }: Dated): number {
    return validFrom == null ? -Infinity : DateTime.fromISO(validFrom, { zone: this.zone }).toMillis();
  }

  private end({ validTo }: Dated): number {
    if (validTo == null) return Infinity;
    return DateTime.fromISO(validTo, { zone: this.zone })
      .plus({ days: validTo.includes('T') ? 0 : 1 })
      .toMillis();
  }
}
