import type { Feature } from '#governance';
import { type Calendar, DAY, type Instant, type Period } from '#time';

/**
 * Words for two pictures of one instant. They take in when each edge held within the lookback, since a correction
 * that only moves a date changes what fed a period too.
 */
export function wordsWithin(
  asOf: Instant,
  lookback: number,
  calendar: Calendar,
): (feature: Feature) => string {
  const describe = ({ from, to }: Period, index: number): string[] => [
    ...(from > asOf - lookback * DAY
      ? [`${index > 0 ? 'and again ' : ''}since ${calendar.writeStart(from)}`]
      : []),
    ...(to <= asOf ? [`until ${calendar.writeEnd(to)}`] : []),
  ];
  return ({ summary, periods = [], earlier = [] }) =>
    [summary, ...periods.flatMap(describe), ...earlier.map((text) => `earlier ${text}`)].join(', ');
}
