import { type Aspect, type Claim, type ClaimChange, contentOf, groupBy } from '#model';
import { subtract } from '#time';

/** Rules, and where and by whom a model is kept, hold for all valid time. */
export const TIMELESS: readonly Aspect[] = ['model', 'maintainer', 'runs', 'naming'];

/** Ending a recorded claim is a change in the world; wiping one from its very start corrects the record. */
export type ChangeKind = 'ADDED' | 'ENDED' | 'WIPED';

/** A claim, over just the period that it gains or loses. */
export type Change = Claim & { readonly kind: ChangeKind };

export function changesIn({ close, open }: ClaimChange): Change[] {
  const [closed, opened] = [groupBy(close, contentOf), groupBy(open, contentOf)];
  const lost = close.flatMap((claim) =>
    subtract(claim, opened.get(contentOf(claim)) ?? []).map((period): Change => {
      const wiped = period.from === claim.from && !TIMELESS.includes(claim.aspect);
      return { ...claim, ...period, kind: wiped ? 'WIPED' : 'ENDED' };
    }),
  );
  const gained = open.flatMap((claim) =>
    subtract(claim, closed.get(contentOf(claim)) ?? []).map((period): Change => ({
      ...claim,
      ...period,
      kind: 'ADDED',
    })),
  );
  return [...lost, ...gained].filter(({ aspect }) => aspect !== 'model');
}
