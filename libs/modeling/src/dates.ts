import { messageOf } from '#model';
import { type Calendar, FOREVER, type Instant, type Period } from '#time';
import type { Dated } from './model-schema.js';
import type { Path, Problems } from './problems.js';

/** When an entry holds. `from` is null until some entry states one, and then the file's own stands in. */
export interface Span {
  readonly from: Instant | null;
  readonly to: Instant;
}

export interface StatedDate {
  readonly at: Instant;
  readonly path: Path;
}

/** Reads a model's dates. An entry holds within the dates of whatever it stands in. */
export class Dates {
  readonly window: Period;
  readonly whole: Span;
  /** Whether the file's own dates could be read; without them nothing can be compared with the record. */
  readonly areSound: boolean;
  /** Dates before the file's own start, which applying it cannot reach. */
  readonly early: StatedDate[] = [];

  constructor(
    head: { readonly validFrom: string } & Dated,
    readonly calendar: Calendar,
    private readonly problems: Problems,
  ) {
    const start = this.read(head.validFrom, ['validFrom'], 'start');
    const from = start ?? 0;
    const to = this.read(head.validTo, ['validTo'], 'end') ?? FOREVER;
    if (to <= from) problems.error(['validTo'], 'is before validFrom');
    this.areSound = start !== null && from < to;
    this.window = { from, to };
    this.whole = { from: null, to };
  }

  within(outer: Span, { validFrom, validTo }: Dated, path: Path): Span {
    const from = this.startOf(validFrom, [...path, 'validFrom']);
    const to = this.read(validTo, [...path, 'validTo'], 'end');
    const span = {
      from: from === null ? outer.from : Math.max(from, outer.from ?? from),
      to: Math.min(to ?? FOREVER, outer.to),
    };
    if (from !== null && to !== null && to <= from)
      this.problems.error([...path, 'validTo'], 'is before validFrom');
    else if (
      (from ?? to) !== null &&
      span.from !== null &&
      span.to <= span.from &&
      outer.to > (outer.from ?? -FOREVER)
    ) {
      this.problems.warn(path, 'never holds: its dates lie outside those of what it stands in');
    }
    if (to !== null && to < this.window.from) this.early.push({ at: to, path: [...path, 'validTo'] });
    return span;
  }

  startOf(text: string | null | undefined, path: Path): Instant | null {
    const at = this.read(text, path, 'start');
    if (at !== null && at < this.window.from) this.early.push({ at, path });
    return at;
  }

  /** The part of a span that this file speaks for. */
  periodOf({ from, to }: Span): Period {
    return { from: Math.max(from ?? this.window.from, this.window.from), to };
  }

  private read(text: string | null | undefined, path: Path, end: 'start' | 'end'): Instant | null {
    if (text == null) return null;
    try {
      return this.calendar[end](text);
    } catch (error) {
      this.problems.error(path, messageOf(error));
      return null;
    }
  }
}
