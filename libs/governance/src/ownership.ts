import { batched } from '#ledger';
import {
  byName,
  type Contact,
  contactsOf,
  everywhere,
  type GraphNode,
  nodesWithIds,
  perView,
  type View,
  wholeOf,
} from '#lineage';
import {
  byText,
  getOrCreate,
  groupBy,
  type Origin,
  OWNER,
  type RecordedClaim,
  subjectOf,
  unique,
  uniqueBy,
} from '#model';
import { partiesIn, type Party, type Successor } from './parties.js';
import { holdersOf } from './tenure.js';

export interface Ownership {
  readonly party: Party;
  readonly role: string;
  /** The container that it is set on; null where it is the node's own. */
  readonly inheritedFrom: 'DATASET' | 'NAMESPACE' | null;
  readonly origin: Origin;
  /** Null also where that party has left since. */
  readonly handedOverBy: Party | null;
  /** The claim that made it so: the assignment, or the last handover. */
  readonly claim: RecordedClaim;
  /** The sources of all the assignments that give it, also where it has been handed over since. */
  readonly assignedBy: readonly string[];
}

type Level = Ownership['inheritedFrom'];

const ROLES = [OWNER, 'steward', 'custodian'];

function inOrder(owners: Ownership[]): Ownership[] {
  if (owners.length < 2) return owners;
  const rank = ({ role }: Ownership): number => (ROLES.includes(role) ? ROLES.indexOf(role) : ROLES.length);
  const keyOf = ({ party, role }: Ownership): string => party.surrogate + role;
  const same = groupBy(owners, keyOf);
  const sourcesOf = (owner: Ownership): string[] =>
    (same.get(keyOf(owner)) ?? []).flatMap(({ assignedBy }) => assignedBy);
  return uniqueBy(owners, keyOf)
    .map((owner) => ({ ...owner, assignedBy: sourcesOf(owner) }))
    .sort((a, b) => rank(a) - rank(b) || byText(a.role, b.role) || byText(a.party.id, b.party.id));
}

function asOwners(
  holders: readonly Successor[],
  role: string,
  claim: RecordedClaim,
  inheritedFrom: Level,
): Ownership[] {
  return holders.map(({ party, handover, handedOverBy }) => ({
    party,
    role,
    inheritedFrom,
    handedOverBy,
    origin: claim.origin,
    claim: handover ?? claim,
    assignedBy: [claim.source],
  }));
}

function holdersBy(view: View, claim: RecordedClaim<'owner'>): Promise<Successor[]> {
  return holdersOf(view, claim.value.party, claim, ({ key }) => key === claim.key);
}

/** Gives a look-up for the owners that models name for any of these subjects. */
async function assignedToAll(
  view: View,
  all: readonly string[],
): Promise<(subjects: readonly string[], level: Level) => Ownership[]> {
  const [parties, claimsOn] = await Promise.all([partiesIn(view), view.holdingOfAll(all, 'owner')]);
  const handedOver = unique(claimsOn(all)).filter(({ value }) => parties.hasHandedOver(value.party));
  const holders = new Map(
    await Promise.all(handedOver.map(async (claim) => [claim, await holdersBy(view, claim)] as const)),
  );
  return (subjects, level) =>
    claimsOn(subjects).flatMap((claim) => {
      const { party, role } = claim.value;
      return asOwners(holders.get(claim) ?? parties.successorsOf(party, claim.from), role, claim, level);
    });
}

/** Producers have their own words for roles, and all of them name some kind of owner. */
function roleOf({ role }: Contact): string {
  return ROLES.findLast((known) => role?.toLowerCase().includes(known)) ?? OWNER;
}

async function observed(node: GraphNode, level: Level): Promise<Ownership[]> {
  const parties = await partiesIn(node.view);
  const owners = (await contactsOf(node)).flatMap((contact) =>
    parties.knownAs(contact.name).map(async ({ surrogate, knownAs }) => {
      const holders = await holdersOf(node.view, surrogate, contact.claim, ({ value }) =>
        value.contacts.some(({ handle }) => knownAs.includes(handle)),
      );
      return asOwners(holders, roleOf(contact), contact.claim, level);
    }),
  );
  return (await Promise.all(owners)).flat();
}

interface Question {
  readonly node: GraphNode;
  readonly modeledOnly: boolean;
}

async function ownersOfAll(view: View, questions: readonly Question[]): Promise<Ownership[][]> {
  // A few namespaces serve thousands of nodes.
  const namespaces = new Map<string, string>();
  const asked = questions.map(({ node, modeledOnly }) => {
    const whole = wholeOf(node);
    const around = unique(
      node.names.map(({ namespace }) =>
        getOrCreate(namespaces, namespace, () => subjectOf('namespace', namespace)),
      ),
    );
    const level: Level = whole === node ? null : 'DATASET';
    return { own: level ? node.ids : [], whole, level, around, modeledOnly };
  });
  const assigned = await assignedToAll(
    view,
    asked.flatMap(({ own, whole, around }) => own.concat(whole.ids, around)),
  );
  const named = (await partiesIn(view)).anyKnownToProducers
    ? await Promise.all(
        asked.map(async ({ whole, level, modeledOnly }) => (modeledOnly ? [] : observed(whole, level))),
      )
    : [];
  return asked.map(({ own, whole, level, around }, index) => {
    const levels = [
      assigned(own, null),
      assigned(whole.ids, level),
      named[index] ?? [],
      assigned(around, 'NAMESPACE'),
    ];
    const owners: Ownership[] = [];
    for (const candidates of levels)
      owners.push(...candidates.filter(({ role }) => !owners.some((nearer) => nearer.role === role)));
    return inOrder(owners);
  });
}

const ownersIn = perView((view) =>
  batched<Question, Ownership[]>((questions) => ownersOfAll(view, questions)),
);

/**
 * Each role is filled by the nearest level that names anyone for it: the node, a field's dataset, the namespace.
 * At one level a modeler's word goes before a producer's, which `modeledOnly` leaves out.
 */
export function ownersOf(node: GraphNode, { modeledOnly = false } = {}): Promise<Ownership[]> {
  return ownersIn(node.view)({ node, modeledOnly });
}

export async function hasOwner(node: GraphNode, role = OWNER): Promise<boolean> {
  return (await ownersOf(node)).some((owner) => owner.role === role);
}

export async function ownersOfTerm(view: View, term: string): Promise<Ownership[]> {
  const subjects = [subjectOf('term', term)];
  return inOrder((await assignedToAll(view, subjects))(subjects, null));
}

export async function observedOwnersOf(node: GraphNode): Promise<(Contact & { parties: Party[] })[]> {
  const [parties, contacts] = await Promise.all([partiesIn(node.view), contactsOf(node)]);
  return contacts.map((contact) => ({ ...contact, parties: parties.knownAs(contact.name) }));
}

/** One of `node`, `namespace` and `term` is set. */
export interface Holding extends Ownership {
  readonly node: GraphNode | null;
  readonly namespace: string | null;
  readonly term: string | null;
}

/** What models have given a party, or handed over to it. What inherits from these is not listed. */
export async function holdingsOf({ view, surrogate }: Party): Promise<Holding[]> {
  const all = (await everywhere(view, 'owner')).map(async (claim) =>
    asOwners(await holdersBy(view, claim), claim.value.role, claim, null).map((ownership) => ({
      ownership,
      subject: claim.subject,
      of: claim.value.of,
    })),
  );
  const own = (await Promise.all(all))
    .flat()
    .filter(({ ownership }) => ownership.party.surrogate === surrogate);
  const nodes = await nodesWithIds(
    view,
    own.filter(({ of }) => !of).map(({ subject }) => subject),
  );
  const holdings = own.map(({ ownership, subject, of }): Holding => ({
    ...ownership,
    node: nodes.get(subject) ?? null,
    namespace: of?.kind === 'namespace' ? of.name : null,
    term: of?.kind === 'term' ? of.name : null,
  }));
  const keyOf = ({ node, namespace, term, role }: Holding): string =>
    JSON.stringify([namespace, term, node?.id, role]);
  return uniqueBy(holdings, keyOf).sort(
    (a, b) =>
      (a.node && b.node ? byName(a.node, b.node) : Number(!!a.node) - Number(!!b.node)) ||
      byText(keyOf(a), keyOf(b)),
  );
}
