import { BEGINNING, FOREVER, type Instant } from './instant.js';

/** Includes its start and not its end. */
export interface Period {
  readonly from: Instant;
  readonly to: Instant;
}

export const ALWAYS: Period = { from: BEGINNING, to: FOREVER };

export function covers(period: Period, instant: Instant): boolean {
  return period.from <= instant && instant < period.to;
}

export function isEmpty(period: Period): boolean {
  return period.from >= period.to;
}

export function intersect(a: Period, b: Period): Period {
  return { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
}

export function overlaps(a: Period, b: Period): boolean {
  return Math.max(a.from, b.from) < Math.min(a.to, b.to);
}

/** The unbroken stretches that the periods make together, in order. */
export function merge(periods: readonly Period[]): Period[] {
  const stretches: { from: Instant; to: Instant }[] = [];
  for (const { from, to } of periods.toSorted((a, b) => a.from - b.from)) {
    if (from >= to) continue;
    const last = stretches.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else stretches.push({ from, to });
  }
  return stretches;
}

/** What is left of a period once the holes are cut out. */
export function subtract(period: Period, holes: readonly Period[]): Period[] {
  const pieces: Period[] = [];
  let from = period.from;
  for (const hole of merge(holes)) {
    pieces.push({ from, to: Math.min(hole.from, period.to) });
    from = Math.max(from, hole.to);
  }
  pieces.push({ from, to: period.to });
  return pieces.filter((piece) => !isEmpty(piece));
}
