import { batched } from '#ledger';
import { perView, type View } from '#lineage';
import { getOrCreate, groupBy, type RecordedClaim, unique } from '#model';
import { covers, merge } from '#time';
import { partiesIn, type Successor } from './parties.js';

type Duty = 'owner' | 'control' | 'contacts';

const historiesIn = perView<Map<Duty, (subject: string) => Promise<RecordedClaim[]>>>(() => new Map());

function historyOf(view: View, { subject, aspect }: RecordedClaim<Duty>): Promise<RecordedClaim[]> {
  return getOrCreate(historiesIn(view), aspect, () =>
    batched(async (subjects) => {
      const claims = groupBy(
        await view.snapshot.claims.about(unique(subjects), [aspect]),
        (claim) => claim.subject,
      );
      return subjects.map((one) => claims.get(one) ?? []);
    }),
  )(subject);
}

/**
 * Who holds what a claim gives a party. The party has held it since the start of the unbroken run of claims that
 * `givesIt`, so that rewording one, or moving it to another model, does not undo a handover.
 */
export async function holdersOf<A extends Duty>(
  view: View,
  party: string,
  claim: RecordedClaim<A>,
  givesIt: (other: RecordedClaim<A>) => boolean,
): Promise<Successor[]> {
  const parties = await partiesIn(view);
  const history = parties.hasHandedOver(party)
    ? ((await historyOf(view, claim as RecordedClaim<Duty>)) as RecordedClaim<A>[])
    : [];
  const tenure = merge(history.filter(givesIt)).find((period) => covers(period, view.asOf)) ?? claim;
  return parties.successorsOf(party, tenure.from);
}
