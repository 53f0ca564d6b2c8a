import type { Snapshot } from '#ledger';
import { type Claim, type ClaimChange, didYouMean, groupBy, slotOf, subjectOf } from '#model';
import { isEmpty, overlaps, subtract } from '#time';
import type { Compilation } from './compilation.js';

// Each party, term and policy has one defining model, and cannot end while it is in use.

const DEFINITIONS = ['party', 'term', 'policy'] as const;
const LINKS = ['owner', 'termLink', 'policyLink'] as const;
const SECTIONS = { party: 'parties', term: 'terms', policy: 'policies' } as const;
type Definition = Claim<(typeof DEFINITIONS)[number]>;

const isDefinition = <C extends Claim>(claim: C): claim is C & Definition =>
  DEFINITIONS.some((aspect) => aspect === claim.aspect);
const isLink = (claim: Claim): claim is Claim<(typeof LINKS)[number]> =>
  LINKS.some((aspect) => aspect === claim.aspect);
const idOfDefinition = (claim: Definition): string =>
  claim.aspect === 'party' ? claim.value.handle : claim.value.id;

export async function checkDefinitions(
  snapshot: Snapshot,
  c: Compilation,
  change: ClaimChange,
  brokenIds: ReadonlySet<unknown>,
): Promise<void> {
  const closed = new Set(change.close.map(({ id }) => id));
  const recorded = await snapshot.claims.modeled(DEFINITIONS);
  const all = [...recorded.filter(({ id }) => !closed.has(id)), ...change.open.filter(isDefinition)];
  const defined = groupBy(all, (claim) => claim.subject);
  const { calendar } = c.dates;

  for (const claim of c.claims.filter(isDefinition)) {
    const other = defined.get(claim.subject)?.find(({ source }) => source !== c.model);
    if (!other) continue;
    const message = `the ${claim.aspect} "${idOfDefinition(claim)}" is defined by the model ${other.source}`;
    c.problems.error(claim.path, `${message}; use it here without defining it`);
  }

  for (const use of c.uses.filter((one) => !isEmpty(one) && !brokenIds.has(one.id))) {
    const definitions = defined.get(use.subject);
    const [hole] = subtract(use, definitions ?? []);
    if (!definitions) {
      const hint = didYouMean(use.id, all.filter(({ aspect }) => aspect === use.aspect).map(idOfDefinition));
      c.problems.error(use.path, `no model defines the ${use.aspect} "${use.id}".${hint}`);
    } else if (hole) {
      const message = `the ${use.aspect} "${use.id}" is not defined on ${calendar.writeStart(hole.from)}`;
      c.problems.error(
        use.path,
        `${message}, when this uses it; its model is ${definitions[0]?.source ?? ''}`,
      );
    }
  }

  const ending = change.close.filter(isDefinition);
  if (ending.length === 0) return;
  const links = await snapshot.claims.modeled(LINKS);
  const restated = new Set(c.claims.map(slotOf));
  const uses = groupBy(
    // The uses that this model states again were checked above, each at its line.
    [...links.filter(({ id }) => !closed.has(id)), ...change.open.filter(isLink)].filter(
      (link) => link.source !== c.model || !restated.has(slotOf(link)),
    ),
    (link) => {
      if (link.aspect === 'owner') return link.value.party;
      return link.aspect === 'termLink'
        ? subjectOf('term', link.value.term)
        : subjectOf('policy', link.value.policy);
    },
  );
  for (const definition of ending.filter((one) => !brokenIds.has(idOfDefinition(one)))) {
    for (const hole of subtract(definition, defined.get(definition.subject) ?? [])) {
      const user = uses.get(definition.subject)?.find((link) => overlaps(link, hole));
      if (!user) continue;
      const path = c.claims.find(({ subject }) => subject === definition.subject)?.path ?? [
        SECTIONS[definition.aspect],
      ];
      const what = `the ${definition.aspect} "${idOfDefinition(definition)}"`;
      c.problems.error(
        path,
        `${what} cannot end on ${calendar.writeStart(hole.from)}: the model ${user.source} still uses it`,
      );
    }
  }
}
