import type { GraphNode } from '#lineage';
import type { Control, RecordedClaim } from '#model';
import type { Party } from './parties.js';
import { holdersOf } from './tenure.js';

export interface AppliedControl extends Omit<Control, 'performer'> {
  readonly performer: Party;
  readonly claim: RecordedClaim;
}

/** Controls from several models add up. A performer's duties go with a handover. */
export async function controlsOf({ view, ids }: GraphNode): Promise<AppliedControl[]> {
  const controls = (await view.holding(ids, 'control')).map(async (claim) => {
    const { performer } = claim.value;
    const holders = await holdersOf(view, performer, claim, ({ value }) => value.performer === performer);
    return holders.map(({ party }) => ({ ...claim.value, performer: party, claim }));
  });
  return (await Promise.all(controls)).flat();
}
