import type { GraphNode } from '#lineage';
import { type NamedNode, OWNER, unique } from '#model';
import { accountableFor } from './authority.js';
import { type Ownership, ownersOf } from './ownership.js';
import { asModeled } from './trust.js';

/** Who answers for a node under one of its names. Parties are given by their surrogate ids. */
export interface Answerability {
  /** The owners that models give this name. One that only an event's alias brings counts where the name has none. */
  readonly owners: readonly Ownership[];
  /** Everyone who shows as an owner of the node, under whichever name. */
  readonly shown: readonly string[];
  /** Those who may attest and file it. */
  readonly accountable: readonly string[];
}

const asOwner = (all: readonly Ownership[]): Ownership[] => all.filter(({ role }) => role === OWNER);
const partiesOf = (all: readonly Ownership[]): string[] => unique(all.map(({ party }) => party.surrogate));

export async function answerabilityOf(node: GraphNode, name: NamedNode): Promise<Answerability> {
  const [shown, modeled] = await Promise.all([
    ownersOf(node).then(asOwner),
    ownersOf(node, { modeledOnly: true }).then(asOwner),
  ]);
  if (node.names.length === 1)
    return { owners: modeled, shown: partiesOf(shown), accountable: partiesOf(modeled) };

  const accountable =
    node.field === null ? (await accountableFor(node)).map(({ surrogate }) => surrogate) : partiesOf(modeled);
  const inForce = new Set([...partiesOf(modeled), ...accountable]);
  const own = asOwner(await ownersOf(await asModeled(node, name), { modeledOnly: true })).filter(
    ({ party }) => inForce.has(party.surrogate),
  );
  return { owners: own.length > 0 ? own : modeled, shown: partiesOf(shown), accountable };
}
