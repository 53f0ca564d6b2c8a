import type { useDates } from '../time/dates.js';

interface Produced {
  readonly producedFrom: string;
  readonly producedAt: string;
}

/** When a filing was produced, no more exactly than is on record. */
export function whenProduced(
  { producedFrom, producedAt }: Produced,
  dates: ReturnType<typeof useDates>,
): string {
  if (producedFrom === producedAt) return dates.minute(producedAt);
  const first = dates.day(producedFrom);
  const last = dates.day(producedAt);
  return first === last ? `${last}, time not given` : `Between ${first} and ${last}`;
}
