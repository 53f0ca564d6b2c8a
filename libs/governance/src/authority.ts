import type { Caller } from '#access';
import type { GraphNode } from '#lineage';
import { OWNER, VarveError } from '#model';
import { ownersOf } from './ownership.js';
import type { Party } from './parties.js';

/**
 * The owner of a report for which a caller acts. An owner that only a producer names does not count, or a
 * producer's key could hand out this right. `report` is read at the time of the act.
 */
export async function ownerActedFor(caller: Caller, report: GraphNode, act: string, wanted?: string | null): Promise<Party> {
  const owners = (await ownersOf(report, { modeledOnly: true })).filter(({ role }) => role === OWNER).map(({ party }) => party);
  const refuse = (why: string): VarveError => new VarveError('FORBIDDEN', `Only an owner of ${report.name} can ${act}, and ${why}.`);
  if (owners.length === 0) throw refuse('no model gives it one');
  const party = owners.find(
    ({ id, surrogate }) => (wanted ?? id) === id && (!caller.credentialed || caller.parties.includes(surrogate)),
  );
  if (party) return party;
  const ids = owners.map(({ id }) => id);
  throw refuse(
    wanted != null && !ids.includes(wanted)
      ? `${wanted} is none: it is owned by ${ids.join(' and ')}`
      : `${caller.name} does not belong to ${wanted ?? ids.join(' or ')}`,
  );
}
