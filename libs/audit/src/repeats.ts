// A client that never heard the answer sends its filing again. That must not make a second one, and yet a report that
// is really filed again must.
import { differencesBetween, filedPictureOf, type Picture, type Views } from '#governance';
import type { Draft } from '#ledger';
import type { GraphNode } from '#lineage';
import { type Filing, VarveError } from '#model';
import { Calendar, DAY, type Instant } from '#time';
import { sameNodeIn } from './upstream.js';
import { wordsWithin } from './wording.js';

/** The parts of a filing that its request gave. The others have defaults, which a retry may work out differently. */
type Given = { readonly [Part in 'producedAt' | 'filedAt' | 'commit' | 'lookback']?: number | null };

/**
 * Gives a search for the filing that `wanted` repeats, which is to be run while the ledger is held. The upstreams are
 * compared beforehand, so that no other writer waits for that. `report` is read at the time of the act.
 */
export async function repeatFinder(
  report: GraphNode,
  given: Given,
  wanted: Filing,
  views: Views,
): Promise<(draft: Draft) => Promise<number | null>> {
  const now = report.view.asOf;
  const isFixed = (time: Instant | null | undefined): boolean => time != null && time !== now;
  const isAlike = (other: Filing): boolean =>
    other.period.from === wanted.period.from &&
    other.period.to === wanted.period.to &&
    (given.commit == null || other.commit === wanted.commit) &&
    (isFixed(given.producedAt)
      ? other.producedAt === wanted.producedAt
      : other.producedAt > other.filedAt - DAY) &&
    (isFixed(given.filedAt)
      ? other.filedAt === wanted.filedAt
      : other.reference === wanted.reference && other.party === wanted.party && other.filedAt > now - DAY);
  const pictureOf = async ({ producedAt, commit }: Filing): Promise<Picture> => {
    const node = await sameNodeIn(await views({ asOf: producedAt, commit }), report);
    return filedPictureOf(node ?? report, wanted.lookback);
  };

  // Dates count, since a correction may only have moved one. Nobody reads these words, so any zone will do.
  const words = wordsWithin(wanted.producedAt, wanted.lookback, new Calendar());
  const superseded = new Set<string>();
  for (const { key, value } of await report.view.holding(report.ids, 'filing')) {
    if (isFixed(given.filedAt) || !isAlike(value)) continue;
    const [was, is] = await Promise.all([pictureOf(value), pictureOf(wanted)]);
    if (differencesBetween(was, is, words).length > 0) superseded.add(key);
  }

  return async ({ claims }) => {
    const voided = new Set((await claims.about(report.ids, ['voiding'])).map(({ value }) => value.filing));
    const twin = (await claims.about(report.ids, ['filing'])).findLast(
      ({ key, value }) => isAlike(value) && !superseded.has(key) && !voided.has(Number(key)),
    );
    if (!twin) return null;
    const { reference, party, lookback } = twin.value;
    const others = [
      reference === wanted.reference ? [] : 'reference',
      party === wanted.party ? [] : 'owner',
      lookback === (given.lookback ?? lookback) ? [] : 'lookback',
    ].flat();
    if (others.length === 0) return Number(twin.key);
    throw new VarveError(
      'CONFLICT',
      `That filing of ${report.name} is on record already, as filing ${twin.key}, with another ${others.join(' and ')}. If that is wrong, void it first.`,
    );
  };
}
