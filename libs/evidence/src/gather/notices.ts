import { count } from '#model';
import type { CommitRecord, Dossier, Notice } from '../dossier.js';

const LISTED = 12;

/** `reliedOn` leaves out a commit that only marks a moment. */
export function noticesOf(
  { filing, asKnownThen, asKnownNow }: Pick<Dossier, 'filing' | 'asKnownThen' | 'asKnownNow'>,
  reliedOn: readonly CommitRecord[],
  simulated: boolean,
): Notice[] {
  const withReview = (review: CommitRecord['review'], ending: string): string | false => {
    const numbers = reliedOn.filter((commit) => commit.review === review).map(({ number }) => number);
    const more = numbers.length > LISTED ? ` and ${numbers.length - LISTED} more` : '';
    return (
      numbers.length > 0 &&
      `This pack rests on ${count(numbers.length, 'commit')} ${ending}: ${numbers.slice(0, LISTED).join(', ')}${more}.`
    );
  };
  const messages: Record<Notice['kind'], string | false | undefined> = {
    VOID:
      filing?.voidedBy !== undefined &&
      `Its owner voided this filing in commit ${filing.voidedBy}, as recorded by mistake. It is no evidence that the report was filed.`,
    SIMULATED:
      simulated &&
      'This store is a demonstration. Its commits were dated by a simulated clock, so it is evidence of nothing.',
    RECONSTRUCTED:
      filing?.reconstructed &&
      `This filing is pinned to commit ${asKnownThen.commit}, which was made after it was filed. It does not show what was known when it was filed.`,
    TRUNCATED:
      (asKnownThen.truncated || asKnownNow.truncated) &&
      'The walk upstream hit its limit. Sources, findings and corrections beyond that point are missing.',
    BYPASSED_REVIEW: withReview('BYPASSED', 'for which an administrator bypassed review'),
    UNREVIEWED: withReview('UNREVIEWED', 'that no second person approved'),
  };
  return Object.entries(messages).flatMap(([kind, message]) =>
    message ? [{ kind: kind as Notice['kind'], message }] : [],
  );
}
