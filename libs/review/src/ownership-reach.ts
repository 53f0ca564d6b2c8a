import type { Snapshot } from '#ledger';
import { type Place, placeOf } from '#lineage';
import {
  canonicalJson,
  type Claim,
  getOrCreate,
  groupBy,
  type NamedNode,
  type NodeId,
  once,
  OWNER,
  traitsOf,
  unique,
} from '#model';
import type { Change } from '#modeling';
import { ALWAYS, covers, type Instant, type Period } from '#time';
import { isWhole, turningPointsOf } from './turning-points.js';

// This file finds where and when a change might alter who answers for a node. Whether it does is then seen by asking.

const DATED = ['owner', 'alias', 'suppressedAlias', 'renamedFrom', 'handover', 'party', 'type'] as const;

/** Only a change with such a claim can alter an owner, or who may approve a change of owner. */
export function mayMoveOwners(claim: Claim): boolean {
  if (claim.aspect === 'owner') return claim.value.role === OWNER && claim.value.of?.kind !== 'term';
  if (claim.aspect === 'type') return claim.value.type === 'report';
  return traitsOf(claim.aspect).movesOwners ?? false;
}

export class OwnershipReach {
  private readonly assignments = once(async () =>
    (await this.before.claims.modeled(['owner'])).filter(mayMoveOwners),
  );
  private readonly contacts = once(() => this.before.claims.ofAspect('contacts'));
  private readonly namespaces = new Map<string, Promise<NodeId[]>>();

  constructor(
    private readonly before: Snapshot,
    private readonly after: Snapshot,
  ) {}

  /** The datasets, jobs and fields to compare at each instant. */
  async suspects(changes: readonly Change[], now: Instant): Promise<Map<Instant, Place[]>> {
    const reached = new Map<Change, NodeId[]>();
    for (const change of changes.filter(mayMoveOwners)) reached.set(change, await this.subjectsOf(change));
    const dated = (await this.after.claims.modeled(DATED)).filter(mayMoveOwners);
    const turningPoints = await turningPointsOf(this.after, dated, unique([...reached.values()].flat()), now);
    const suspects = new Map<Instant, NodeId[]>();
    for (const [change, ids] of reached) {
      // Maintainers hold for all time, so they matter from today on.
      const period: Period = change.aspect === 'maintainer' ? { from: now, to: ALWAYS.to } : change;
      for (const id of ids) {
        const instants = [period.from, now, ...turningPoints(id)].filter((at) => covers(period, at));
        for (const at of instants) getOrCreate(suspects, at, () => []).push(id);
      }
    }
    const places = new Map<Instant, Place[]>();
    for (const [at, ids] of suspects)
      places.set(at, await this.withNewNames(await this.placesOf(unique(ids)), at));
    return places;
  }

  /** The names that a change of naming rules would file under another node, before and after. */
  async respelled(changes: readonly Change[]): Promise<{ from: NamedNode; to: NamedNode }[]> {
    if (!changes.some(({ aspect }) => aspect === 'naming')) return [];
    const oldRules = await this.before.rules();
    const newRules = await this.after.rules();
    return (await this.before.names.all())
      .map((node) => ({ from: oldRules.spell(node), to: newRules.spell(node) }))
      .filter(({ from, to }) => from.id !== to.id);
  }

  /** The fields that have an owner of their own, by dataset. An alias carries such an owner to the other name's field. */
  readonly ownedFields = once(async () => {
    const subjects = (await this.after.claims.modeled(['owner'])).map(({ subject }) => subject);
    return groupBy(await this.after.names.fieldsByIds(unique(subjects)), ({ dataset }) => dataset);
  });

  private async subjectsOf(change: Change): Promise<NodeId[]> {
    switch (change.aspect) {
      case 'owner':
        return this.assignedBy([change]);
      case 'type':
        return [change.subject];
      case 'alias':
      case 'suppressedAlias':
        return [change.subject, change.value.node];
      case 'renamedFrom': {
        const fields = (await this.ownedFields()).get(change.value.node) ?? [];
        return [change.subject, change.value.node, ...fields.map(({ id }) => id)];
      }
      case 'maintainer':
        return this.assignedBy((await this.assignments()).filter(({ source }) => source === change.source));
      case 'handover':
        return this.heldBy(change.subject);
      case 'party':
        return this.movedByDefining(change.subject);
      default:
        return [];
    }
  }

  /** A party's definition moves owners by the names that producers know it under, or by its end after a handover. */
  private async movedByDefining(party: string): Promise<NodeId[]> {
    const outlineIn = async ({ claims }: Snapshot): Promise<string> =>
      canonicalJson(
        (await claims.about([party], ['party'])).map(({ from, to, value }) => [
          from,
          to,
          value.knownAs ?? [],
        ]),
      );
    return (await outlineIn(this.before)) === (await outlineIn(this.after)) ? [] : this.heldBy(party);
  }

  /** What was given to a party, or to any party whose handovers lead to it. */
  private async heldBy(party: string): Promise<NodeId[]> {
    const handovers = await this.before.claims.modeled(['handover']);
    const parties = new Set([party]);
    for (const one of parties)
      for (const { subject, value } of handovers) if (value.to === one) parties.add(subject);

    const definitions = [
      ...(await this.before.claims.about([...parties], ['party'])),
      ...(await this.after.claims.about([...parties], ['party'])),
    ];
    const handles = new Set(
      definitions.flatMap(({ value }) => value.knownAs ?? []).map(({ handle }) => handle),
    );
    const named = (handles.size > 0 ? await this.contacts() : []).filter(({ value }) =>
      value.contacts.some(({ handle }) => handles.has(handle)),
    );
    const assigned = (await this.assignments()).filter(({ value }) => parties.has(value.party));
    return [...(await this.assignedBy(assigned)), ...named.map(({ subject }) => subject)];
  }

  private async assignedBy(assignments: readonly Claim<'owner'>[]): Promise<NodeId[]> {
    const subjects: NodeId[][] = [];
    for (const { subject, value } of assignments)
      subjects.push(value.of ? await this.inNamespace(value.of.name) : [subject]);
    return unique(subjects.flat());
  }

  private inNamespace(namespace: string): Promise<NodeId[]> {
    return getOrCreate(this.namespaces, namespace, async () =>
      (await this.before.names.inNamespace(namespace)).map(({ id }) => id),
    );
  }

  /** What is said of a name before a `renamedFrom` holds of the new name. */
  private async withNewNames(places: readonly Place[], at: Instant): Promise<Place[]> {
    const renames = [
      ...(await this.before.rules()).renamesAt(at),
      ...(await this.after.rules()).renamesAt(at),
    ];
    const all = new Map(places.map((place) => [place.id, place]));
    for (const { node, field } of all.values()) {
      for (const { subject } of renames.filter(({ value }) => value.node === node)) {
        const renamed = placeOf(subject, field);
        all.set(renamed.id, renamed);
      }
    }
    return [...all.values()];
  }

  private async placesOf(ids: readonly NodeId[]): Promise<Place[]> {
    const fields = await this.after.names.fieldsByIds(ids.filter((id) => !isWhole(id)));
    return [
      ...ids.filter(isWhole).map((id) => placeOf(id)),
      ...fields.map(({ dataset, name }) => placeOf(dataset, name)),
    ];
  }
}
