import type { At, Ledger, Moments } from '#ledger';
import type { Instant } from '#time';
import { readInstant } from './scalars.js';

interface WrittenAt {
  readonly asOf?: string | null;
  readonly knownAt?: string | null;
  readonly commit?: number | null;
}

/** Reads a moment's dates in the time zone that the store had at that moment. `prefix` goes before a wrong one's name. */
export async function readDates(
  { zones }: Ledger,
  moments: Moments,
  { asOf, knownAt, commit }: WrittenAt,
  prefix = '',
): Promise<At> {
  const { head: latest } = await moments.resolve({});
  let calendar = zones.at(commit ?? latest.number);
  const known = readInstant(`${prefix}knownAt`, knownAt, (text): Instant => {
    calendar = zones.during(text);
    return calendar.moment(text);
  });
  return {
    asOf: readInstant(`${prefix}asOf`, asOf, (text) => calendar.moment(text)),
    knownAt: known,
    commit,
  };
}
