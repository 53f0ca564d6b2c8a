import { partiesIn } from '#governance';
import type { FoundBlindSpot } from '#lineage';
import type { BlindSpotRecord } from '../dossier.js';
import { partyRecord } from './records.js';

export async function blindSpotRecord(spot: FoundBlindSpot): Promise<BlindSpotRecord> {
  const { id, node, kind, description, ended, claim, acceptance } = spot;
  const by = acceptance && (await partiesIn(node.view)).withSurrogate(acceptance.value.party);
  return {
    id,
    kind,
    description,
    ended,
    commit: claim?.commit ?? null,
    accepted: acceptance && {
      by: by && partyRecord(by),
      reason: acceptance.value.reason,
      commit: acceptance.commit,
    },
  };
}
