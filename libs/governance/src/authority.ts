import type { Caller } from '#access';
import { type GraphNode, wholeOf } from '#lineage';
import { OWNER, VarveError } from '#model';
import { ownersOf } from './ownership.js';
import type { Party } from './parties.js';
import { asModeled } from './trust.js';

/**
 * The owner of a report for which a caller acts. An owner that only a producer names does not count, or a
 * producer's key could hand out this right. `report` is read at the time of the act.
 */
export async function ownerActedFor(
  caller: Caller,
  report: GraphNode,
  act: string,
  wanted?: string | null,
): Promise<Party> {
  const owners = await accountableFor(report);
  const refuse = (why: string): VarveError =>
    new VarveError('FORBIDDEN', `Only an owner of ${report.name} can ${act}, and ${why}.`);
  if (owners.length === 0)
    throw refuse(
      report.names.length > 1 ? 'no model gives it one under all its names' : 'no model gives it one',
    );
  const party = owners.find((owner) => (wanted ?? owner.id) === owner.id && belongsTo(caller, owner));
  if (party) return party;
  const ids = owners.map(({ id }) => id);
  throw refuse(
    wanted != null && !ids.includes(wanted)
      ? `${wanted} is none: it is owned by ${ids.join(' and ')}`
      : `${caller.name} does not belong to ${wanted ?? ids.join(' or ')}`,
  );
}

/** Where an event has joined names, the owners of the one that is a report, or else those that own them all. */
export async function accountableFor(report: GraphNode): Promise<Party[]> {
  const { view, names } = report;
  const sides = await Promise.all(
    names.map(async (name) => {
      const side = await asModeled(wholeOf(report), name);
      const [owners, types] = await Promise.all([
        ownersOf(side, { modeledOnly: true }),
        view.holding(side.ids, 'type'),
      ]);
      return {
        owners: owners.filter(({ role }) => role === OWNER).map(({ party }) => party),
        isReport: types.some(({ origin, value }) => origin === 'MODELED' && value.type === 'report'),
      };
    }),
  );
  const reports = sides.filter(({ isReport }) => isReport);
  const [first, ...others] = reports.length > 0 ? reports : sides.filter(({ owners }) => owners.length > 0);
  return first?.owners.filter((party) => others.every(({ owners }) => owners.includes(party))) ?? [];
}

/** Whether the caller may attest and file a report. */
export async function answersFor(caller: Caller, report: GraphNode): Promise<boolean> {
  return (await accountableFor(report)).some((party) => belongsTo(caller, party));
}

function belongsTo({ credentialed, parties }: Caller, { surrogate }: Party): boolean {
  return !credentialed || parties.includes(surrogate);
}
