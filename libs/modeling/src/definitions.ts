import type { Snapshot } from '#ledger';
import {
  aspectsWhere,
  type Claim,
  type ClaimChange,
  definitionUsedBy,
  didYouMean,
  groupBy,
  slotOf,
  subjectOf,
  withAspect,
} from '#model';
import { FOREVER, intersect, isEmpty, overlaps, type Period, subtract } from '#time';
import type { Compilation } from './compilation.js';

// Each party, term and policy has one defining model, and cannot end while it is in use.

const DEFINITIONS = ['party', 'term', 'policy'] as const;
const LINKS = aspectsWhere((traits) => 'uses' in traits);
const SECTIONS = { party: 'parties', term: 'terms', policy: 'policies' } as const;

type Definition = Claim<(typeof DEFINITIONS)[number]>;
/** By subject, as they would stand after the change. */
type Defined = ReadonlyMap<string, readonly Definition[]>;

/** By subject, when each may be used. */
type Usable = ReadonlyMap<string, readonly Period[]>;

const isDefinition = <C extends Claim>(claim: C): claim is C & Definition =>
  DEFINITIONS.some((aspect) => aspect === claim.aspect);
const isLink = ({ aspect }: Claim): boolean => LINKS.includes(aspect);
const idOf = (claim: Definition): string => (claim.aspect === 'party' ? claim.value.handle : claim.value.id);

/** All that can be checked of a model whose own name or dates are broken. */
export async function checkIdsExist(snapshot: Snapshot, c: Compilation): Promise<void> {
  const all = [...(await snapshot.claims.modeled(DEFINITIONS)), ...c.claims.filter(isDefinition)];
  checkKnown(
    c,
    groupBy(all, (claim) => claim.subject),
  );
}

export async function checkDefinitions(
  snapshot: Snapshot,
  c: Compilation,
  change: ClaimChange,
): Promise<void> {
  const closed = new Set(change.close.map(({ id }) => id));
  const staying = <C extends { id: number }>(claims: C[]): C[] => claims.filter(({ id }) => !closed.has(id));
  const all = [...staying(await snapshot.claims.modeled(DEFINITIONS)), ...change.open.filter(isDefinition)];
  const defined: Defined = groupBy(all, (claim) => claim.subject);
  checkOneDefiningModel(c, defined);
  checkKnown(c, defined);
  checkTermsHaveNoCircle(c, defined);
  checkAcceptedByPeople(c, defined);
  // A party that has handed everything over may leave, since what names it is read as its successor's.
  const handovers = [
    ...staying(await snapshot.claims.modeled(['handover'])),
    ...withAspect(change.open, 'handover'),
  ];
  const usable: Usable = groupBy([...all, ...handovers], (claim) => claim.subject);
  checkDefinedWhenUsed(c, defined, usable);

  const ending = [
    ...change.close.filter(isDefinition),
    ...withAspect(change.close, 'handover').flatMap(({ subject, from, to }) =>
      (defined.get(subject) ?? []).slice(0, 1).map((party) => ({ ...party, from, to })),
    ),
  ].filter((definition) => !c.brokenIds.has(idOf(definition)));
  if (ending.length === 0) return;
  const links = [...staying(await snapshot.claims.modeled(LINKS)), ...change.open.filter(isLink)];
  const maintainers = withAspect(links, 'maintainer');
  const restated = new Set(c.claims.map(slotOf));
  // The uses that this model states again are reported each at its own line.
  checkNotEndedInUse(
    c,
    usable,
    ending,
    links.filter((link) => link.aspect !== 'maintainer' && !restated.has(slotOf(link))),
  );
  // No handover moves a maintainer, or any approver could replace one.
  checkNotEndedInUse(
    c,
    defined,
    ending,
    maintainers.map((claim) => ({ ...claim, from: FOREVER - 1 })),
  );
}

function checkOneDefiningModel(c: Compilation, defined: Defined): void {
  for (const claim of c.claims.filter(isDefinition)) {
    const other = defined.get(claim.subject)?.find(({ source }) => source !== c.model);
    if (!other) continue;
    const message = `the ${claim.aspect} "${idOf(claim)}" is defined by the model ${other.source}`;
    c.problems.error(claim.path, `${message}; use it here without defining it`);
  }
}

function checkKnown(c: Compilation, defined: Defined): void {
  const byAspect = groupBy([...defined.values()].flat(), ({ aspect }) => aspect);
  for (const use of c.uses.filter(
    ({ period, subject, id }) =>
      !(period && isEmpty(period)) && !defined.has(subject) && !c.brokenIds.has(id),
  )) {
    const hint = didYouMean(use.id, (byAspect.get(use.aspect) ?? []).map(idOf));
    c.problems.error(use.path, `no model defines the ${use.aspect} "${use.id}".${hint}`);
  }
}

function checkAcceptedByPeople(c: Compilation, defined: Defined): void {
  for (const claim of withAspect(c.claims, 'acceptance')) {
    const team = withAspect(defined.get(claim.value.party) ?? [], 'party').find(
      (party) => party.value.kind !== 'person' && overlaps(party, claim),
    );
    if (team)
      c.problems.error([...claim.path, 'by'], `must be a person, and "${team.value.handle}" is a team`);
  }
}

function checkTermsHaveNoCircle(c: Compilation, defined: Defined): void {
  for (const claim of withAspect(c.claims, 'term')) {
    const climb = (
      id: string | undefined,
      period: Period,
      seen: readonly string[],
    ): readonly string[] | null => {
      if (id === undefined || seen.slice(1).includes(id)) return null;
      if (id === seen[0]) return [...seen, id];
      const versions = withAspect(defined.get(subjectOf('term', id)) ?? [], 'term').filter((one) =>
        overlaps(one, period),
      );
      return (
        versions.map((one) => climb(one.value.parent, intersect(one, period), [...seen, id])).find(Boolean) ??
        null
      );
    };
    const circle = climb(claim.value.parent, claim, [claim.value.id]);
    if (circle) c.problems.error([...claim.path, 'parent'], `makes a circle: ${circle.join(' under ')}`);
  }
}

function checkDefinedWhenUsed(c: Compilation, defined: Defined, usable: Usable): void {
  for (const use of c.uses.filter(({ id }) => !c.brokenIds.has(id))) {
    const [first] = defined.get(use.subject) ?? [];
    const [hole] = use.period ? subtract(use.period, usable.get(use.subject) ?? []) : [];
    if (!first || !hole) continue;
    const message = `the ${use.aspect} "${use.id}" is not defined on ${c.dates.calendar.writeStart(hole.from)}`;
    c.problems.error(use.path, `${message}, when this uses it; its model is ${first.source}`);
  }
}

function checkNotEndedInUse(
  c: Compilation,
  usable: Usable,
  ending: readonly Definition[],
  links: readonly Claim[],
): void {
  const uses = groupBy(links, definitionUsedBy);
  for (const definition of ending) {
    for (const hole of subtract(definition, usable.get(definition.subject) ?? [])) {
      const user = uses.get(definition.subject)?.find((link) => overlaps(link, hole));
      if (!user) continue;
      const path = c.claims.find(({ subject }) => subject === definition.subject)?.path ?? [
        SECTIONS[definition.aspect],
      ];
      const what = `the ${definition.aspect} "${idOf(definition)}" cannot end on ${c.dates.calendar.writeStart(hole.from)}`;
      c.problems.error(path, `${what}: the model ${user.source} still uses it`);
    }
  }
}
