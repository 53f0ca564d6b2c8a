// A mapping's rule is a calculation too, so its layout is no change, and nor is learning it.
import { groupBy } from '#model';
import { type Instant, merge } from '#time';
import type { Feature } from './feature.js';

/** Leaves out comments, and the spacing and letter case of all but quoted text. */
export function essenceOf(rule: string): string {
  const tokens = rule.match(/\/\*[^]*?(?:\*\/|$)|'[^']*'|"[^"]*"|[\p{L}\p{N}_.]+|\S/gu) ?? [];
  return tokens
    .flatMap((token) => (token.startsWith('/*') ? [] : /^['"]/.test(token) ? token : token.toLowerCase()))
    .join(' ');
}

const startOf = ({ periods }: Feature): Instant => periods?.[0]?.from ?? Infinity;
const isUndescribed = ({ wording }: Feature): boolean => wording?.bare === wording?.essence;

/** Joins the stretches of a field edge that differ only in layout, or in having had no rule yet. */
function foldRules(features: Map<string, Feature>): void {
  const rules = [...features.values()].filter(({ wording }) => wording);
  for (const same of groupBy(rules, ({ wording }) => wording?.of).values()) {
    if (same.length < 2) continue;
    const first = same.filter((one) => !isUndescribed(one)).sort((a, b) => startOf(a) - startOf(b))[0];
    const precedes = (one: Feature): boolean =>
      first !== undefined &&
      isUndescribed(one) &&
      one.wording?.bare === first.wording?.bare &&
      startOf(one) < startOf(first);
    for (const alike of groupBy(same, (one) => (precedes(one) ? first : one)?.wording?.essence).values()) {
      const kept = alike.find(({ key, wording }) => key === wording?.of) ?? alike[0];
      for (const { key } of alike) features.delete(key);
      if (kept)
        features.set(kept.key, { ...kept, periods: merge(alike.flatMap(({ periods = [] }) => periods)) });
    }
  }
}

/** Gives the earlier side's rules the later side's words wherever the two mean the same. */
export function alignRules(before: Map<string, Feature>, after: Map<string, Feature>, since: Instant): void {
  foldRules(before);
  foldRules(after);
  for (const [key, was] of before) {
    const is = after.get(key);
    if (!was.wording || !is?.wording) continue;
    const isLearned =
      isUndescribed(was) && was.wording.bare === is.wording.bare && is.wording.isOnlyOneSince(since);
    if (isLearned || was.wording.essence === is.wording.essence)
      before.set(key, { ...was, summary: is.summary });
  }
}
