import { type Answerability, answerabilityOf } from '#governance';
import type { Ledger, Moment, Snapshot } from '#ledger';
import { type GraphNode, nodesOfPlaces, type Place, placeOf, titleOf, View } from '#lineage';
import { groupBy, joinChanges, type NodeId, sortedUnique, unique, uniqueBy } from '#model';
import type { Prepared } from '#modeling';
import { OwnershipReach } from './ownership-reach.js';

/** Those who answer for a node now, one of whom must agree to a change of its owners. Parties go by surrogate id. */
export interface Guardians {
  /** The node's name, for messages. */
  readonly title: string;
  readonly owners: readonly string[];
  /** The maintainers of the models that name those owners or, where it has none, of one model that defines it. */
  readonly maintainers: readonly string[];
  /** They are asked because the change accepts a blind spot of the node. */
  readonly accepts?: true;
}

/** A name as it is answered for without the change, and the name that stands in its place with it. */
interface Comparison {
  readonly from: Place;
  readonly to: Place;
}

/** The store without or with the change. */
interface Side {
  readonly view: View;
  /** By model. */
  readonly maintainers: ReadonlyMap<string, readonly { readonly value: { readonly party: string } }[]>;
}

interface Standing extends Omit<Answerability, 'owners'>, Guardians {}

const DEFINING = ['type', 'field', 'flow'] as const;

/**
 * The guardians of each node whose owners a change would alter, on any date. Owners are worked out without and with the
 * change and compared, so it does not matter by which route they move.
 */
export async function guardiansOfMoved(
  ledger: Ledger,
  now: Moment,
  prepared: Prepared,
): Promise<Guardians[]> {
  const recorded = ledger.snapshot(now.head);
  const reach = new OwnershipReach(recorded, await recorded.with(prepared));
  const respelled = await reach.respelled(prepared.changes);
  // Both sides must know every name that is compared.
  const nodes = [...prepared.nodes, ...respelled.flatMap(({ from, to }) => [from, to])];
  const before = await sideOf(ledger, now, await recorded.with({ change: joinChanges([]), nodes }));
  const after = await sideOf(ledger, now, await recorded.with({ ...prepared, nodes }));

  const guardians = [
    await guardiansWhereDifferent(
      before,
      after,
      before,
      respelled.map(({ from, to }) => ({ from: placeOf(from.id), to: placeOf(to.id) })),
    ),
  ];
  for (const [at, suspects] of await reach.suspects(prepared.changes, now.asOf)) {
    const beforeThen = { ...before, view: before.view.at(at) };
    const afterThen = { ...after, view: after.view.at(at) };
    const places = await underAllNames(suspects, [beforeThen.view, afterThen.view], reach);
    const comparisons = places.map((place) => ({ from: place, to: place }));
    guardians.push(await guardiansWhereDifferent(beforeThen, afterThen, before, comparisons));
  }
  return guardians.flat();
}

async function sideOf(ledger: Ledger, now: Moment, { overlay, claims }: Snapshot): Promise<Side> {
  return {
    view: await View.open(ledger, { ...now, overlay }),
    maintainers: groupBy(await claims.modeled(['maintainer']), ({ source }) => source),
  };
}

async function underAllNames(
  suspects: readonly Place[],
  views: readonly View[],
  reach: OwnershipReach,
): Promise<Place[]> {
  const places: Place[] = [];
  for (const view of views) {
    for (const { names, field } of uniqueBy(await nodesOfPlaces(view, suspects), ({ id }) => id)) {
      const owned = field === null && names.length > 1 ? await reach.ownedFields() : null;
      const fields = names.flatMap(({ id }) => owned?.get(id) ?? []).map(({ name }) => name);
      for (const one of [field, ...fields]) places.push(...names.map(({ id }) => placeOf(id, one)));
    }
  }
  return uniqueBy(places, ({ id }) => id);
}

async function guardiansWhereDifferent(
  before: Side,
  after: Side,
  today: Side,
  all: readonly Comparison[],
): Promise<Guardians[]> {
  // Nobody answers yet for a name that the change is the first to mention.
  const known = await before.view.snapshot.names.byIds(unique(all.map(({ from }) => from.node)));
  const existing = new Set(
    known.map(({ id }) => id).filter((id) => !before.view.snapshot.overlay?.nodes.has(id)),
  );
  const comparisons = all.filter(({ from }) => existing.has(from.node));

  const olds = await standingsOf(
    before,
    comparisons.map(({ from }) => from),
  );
  const news = await standingsOf(
    after,
    comparisons.map(({ to }) => to),
  );
  const moved = comparisons.flatMap(({ from }, index) => {
    const old = olds[index];
    const next = news[index];
    return old && next && differs(old, next) ? [{ place: from, old }] : [];
  });
  const todays = await standingsOf(
    today,
    moved.map(({ place }) => place),
  );
  const definers = await definersOf(
    today,
    moved.map(({ place }) => place.node),
  );
  return moved.flatMap(({ place, old }, index): Guardians[] => {
    const owned = [todays[index], old].find((standing) => standing && standing.owners.length > 0);
    if (owned) return [owned];
    return definers(place.node).map((maintainers) => ({ title: old.title, owners: [], maintainers }));
  });
}

/** A party that only an event's alias brought may drop out unasked, so that a false alias can be suppressed. */
function differs(old: Standing, next: Standing): boolean {
  const had = new Set([...old.owners, ...old.shown]);
  return (
    old.owners.join() !== next.owners.join() ||
    old.maintainers.join() !== next.maintainers.join() ||
    next.shown.some((party) => !had.has(party)) ||
    next.accountable.some((party) => !old.accountable.includes(party) && !old.owners.includes(party)) ||
    old.accountable.some((party) => old.owners.includes(party) && !next.accountable.includes(party))
  );
}

async function standingsOf(side: Side, places: readonly Place[]): Promise<Standing[]> {
  const nodes = await nodesOfPlaces(side.view, places);
  return Promise.all(nodes.map((node, index) => standingOf(side, node, places[index]?.node)));
}

async function standingOf(side: Side, node: GraphNode, nameId: NodeId | undefined): Promise<Standing> {
  const name = node.names.find(({ id }) => id === nameId) ?? node.names[0];
  const { owners, shown, accountable } = await answerabilityOf(node, name);
  return {
    title: titleOf({ name: name.name, field: node.field }),
    owners: sortedUnique(owners.map(({ party }) => party.surrogate)),
    maintainers: sortedUnique(
      owners.flatMap(({ assignedBy }) => assignedBy.flatMap((model) => maintainersIn(side, model))),
    ),
    shown,
    accountable,
  };
}

/** Gives, for each maintained model that says what a node is, its maintainers. */
async function definersOf(side: Side, ids: readonly NodeId[]): Promise<(id: NodeId) => string[][]> {
  const claims =
    side.maintainers.size > 0 ? await side.view.snapshot.claims.about(unique(ids), DEFINING) : [];
  const bySubject = groupBy(
    claims.filter(({ source, to }) => side.maintainers.has(source) && to > side.view.asOf),
    ({ subject }) => subject,
  );
  return (id) =>
    unique((bySubject.get(id) ?? []).map(({ source }) => source)).map((model) => maintainersIn(side, model));
}

function maintainersIn({ maintainers }: Side, model: string): string[] {
  return (maintainers.get(model) ?? []).map(({ value }) => value.party);
}
