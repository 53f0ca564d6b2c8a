import { intersect, isEmpty, merge, type Period, subtract } from './period.js';

export interface Splice<Recorded, Wanted> {
  /** Recorded entries that no longer stand as they are. */
  readonly close: Recorded[];
  /** What takes their place, and what is new. */
  readonly open: Wanted[];
}

export interface SpliceInput<Recorded extends Wanted, Wanted extends Period> {
  /** Every recorded entry that overlaps or touches a window. */
  readonly recorded: readonly Recorded[];
  readonly wanted: readonly Wanted[];
  readonly windows: readonly Period[];
  /** The same for two entries exactly when they say the same thing, whatever their periods. */
  readonly identify: (entry: Wanted) => string;
}

/**
 * Makes the record say `wanted` inside the windows and what it said before outside them, with the fewest
 * changes. Touching entries that say the same become one, so repeating a statement changes nothing.
 */
export function splice<Recorded extends Wanted, Wanted extends Period>(
  input: SpliceInput<Recorded, Wanted>,
): Splice<Recorded, Wanted> {
  const windows = merge(input.windows);
  const statements = new Map<string, { sample: Wanted; recorded: Recorded[]; periods: Period[] }>();
  const statementOf = (entry: Wanted): { recorded: Recorded[]; periods: Period[] } => {
    const identity = input.identify(entry);
    const statement = statements.get(identity) ?? { sample: entry, recorded: [], periods: [] };
    statements.set(identity, statement);
    return statement;
  };
  for (const entry of input.wanted) {
    const inside = windows.map((window) => intersect(entry, window)).filter((part) => !isEmpty(part));
    statementOf(entry).periods.push(...inside);
  }
  for (const entry of input.recorded) {
    const statement = statementOf(entry);
    statement.recorded.push(entry);
    statement.periods.push(...subtract(entry, windows));
  }

  const result: Splice<Recorded, Wanted> = { close: [], open: [] };
  for (const { sample, recorded, periods } of statements.values()) {
    const ends = new Map(merge(periods).map(({ from, to }) => [from, to]));
    for (const entry of recorded) {
      if (ends.get(entry.from) === entry.to) ends.delete(entry.from);
      else result.close.push(entry);
    }
    for (const [from, to] of ends) result.open.push({ ...sample, from, to });
  }
  return result;
}
