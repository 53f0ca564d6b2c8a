import type { Filing } from '#model';
import type { Calendar, Instant } from '#time';

/** The earliest time at which a filing may have been produced. 0.1.0 kept a bare date as that day's last instant. */
export function producedFromOf({ producedFrom, producedAt }: Filing, calendar: Calendar): Instant {
  if (producedFrom !== undefined) return producedFrom;
  const day = calendar.day(producedAt);
  return calendar.moment(day) === producedAt ? calendar.start(day) : producedAt;
}
