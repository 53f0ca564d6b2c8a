import type { GraphNode } from '#lineage';
import type { Control, RecordedClaim } from '#model';
import { partiesIn, type Party } from './parties.js';

export interface AppliedControl extends Omit<Control, 'performer'> {
  readonly performer: Party;
  readonly claim: RecordedClaim;
}

/** Controls from several models add up. A performer's duties go with a handover. */
export async function controlsOf({ view, ids }: GraphNode): Promise<AppliedControl[]> {
  const [parties, claims] = await Promise.all([partiesIn(view), view.holding(ids, 'control')]);
  return claims.flatMap((claim) =>
    parties.successorsOf(claim.value.performer, claim.from).map(({ party }) => ({ ...claim.value, performer: party, claim })),
  );
}
