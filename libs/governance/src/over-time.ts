import { covers, type Instant } from '#time';
import type { Feature } from './feature.js';
import { type Difference, differencesBetween, type Picture } from './picture.js';

/**
 * Compares the pictures of two instants. A lookback keeps an ended edge in the picture, which suits a flow that comes
 * and goes with its job's cycle. Any other edge that has stopped or started again is a difference all the same.
 */
export function differencesOverTime(
  before: Picture,
  then: Instant,
  after: Picture,
  now: Instant,
): Difference[] {
  if (Math.max(before.queryRules, after.queryRules) < 2) return differencesBetween(before, after);
  const ended = new Set<Feature>();
  for (const [key, was] of before.features) {
    const is = after.features.get(key);
    if (!is || !was.periods?.length || !is.periods?.length) continue;
    const held = was.periods.some((period) => covers(period, then));
    if (held === is.periods.some((period) => covers(period, now))) continue;
    const recurs = !held || was.periods.length > 1 || is.periods.length > 1;
    if (!(recurs && was.observed && is.observed)) ended.add(held ? is : was);
  }
  return differencesBetween(before, after, (feature) =>
    ended.has(feature) ? `${feature.summary}, ended` : feature.summary,
  );
}
