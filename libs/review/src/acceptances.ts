import { ownersOf } from '#governance';
import type { Ledger, Moment } from '#ledger';
import { nodesNamed, View } from '#lineage';
import { OWNER, sortedUnique, unique } from '#model';
import type { Prepared } from '#modeling';
import type { Guardians } from './ownership-changes.js';

/** An acceptance takes a finding away, so whichever model holds it, one of the node's present owners must agree. */
export async function guardiansOfAccepted(
  ledger: Ledger,
  now: Moment,
  { changes }: Prepared,
): Promise<Guardians[]> {
  const accepted = changes.filter(({ aspect, kind }) => aspect === 'acceptance' && kind === 'ADDED');
  if (accepted.length === 0) return [];
  const view = await View.open(ledger, now);
  const known = await view.snapshot.names.byIds(unique(accepted.map(({ subject }) => subject)));
  const nodes = await nodesNamed(
    view,
    known.map(({ id }) => id),
  );
  const guardians = nodes.map(async (node): Promise<Guardians[]> => {
    const owners = (await ownersOf(node)).filter(({ role }) => role === OWNER);
    const parties = sortedUnique(owners.map(({ party }) => party.surrogate));
    return parties.length > 0 ? [{ title: node.name, owners: parties, maintainers: [], accepts: true }] : [];
  });
  return (await Promise.all(guardians)).flat();
}
