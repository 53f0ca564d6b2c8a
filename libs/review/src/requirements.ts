import { type Caller, hasRole, type Roster } from '#access';
import { ERASED, type Principal, type Snapshot } from '#ledger';
import { byText, groupBy, sortedUnique, subjectOf, unique } from '#model';
import type { Guardians } from './ownership-changes.js';
import type { Proposal } from './proposal.js';

/** An approval that a proposal needs: that of a member of any one of these parties. */
export interface Requirement {
  /** Surrogate ids. */
  readonly parties: readonly string[];
  readonly handles: readonly string[];
  /** Completes "review …", as in "changes to finance/ledger". */
  readonly subject: string;
  /** A member whose approval counts already. */
  readonly approvedBy: string | null;
}

const NAMES_SHOWN = 3;

/** The maintainers on record decide, whatever the proposal says of them. A provider's groups count as last seen. */
export async function requirementsOf(
  { claims, names }: Snapshot,
  roster: Roster,
  { model, author, approvers }: Proposal,
  guardians: readonly Guardians[],
): Promise<Requirement[]> {
  const maintainers = (await claims.about([subjectOf('model', model)], ['maintainer'])).map(
    ({ value }) => value.party,
  );
  const belongs = (principal: Principal, parties: readonly string[]): boolean =>
    roster.lastSeen(principal).parties.some((party) => parties.includes(party));
  // Where no maintainers ask for more, an owner who proposes a change has agreed to it.
  const unasked = guardians.filter((one) => one.maintainers.length > 0 || !belongs(author, one.owners));
  const groups = groupBy(unasked, (one) => sortedUnique([...one.owners, ...one.maintainers]).join());
  const wanted = [
    ...(maintainers.length > 0 ? [{ parties: maintainers, subject: `changes to ${model}` }] : []),
    ...[...groups]
      .map(([key, same]) => ({ parties: key.split(','), subject: subjectFor(same) }))
      .filter(({ parties }) => maintainers.length === 0 || maintainers.some((one) => !parties.includes(one))),
  ];

  const found = await names.partiesByIds(unique(wanted.flatMap(({ parties }) => parties)));
  const handles = new Map(found.map(({ id, handle }) => [id, handle]));
  const standing = approvers.filter((one) => hasRole(roster.lastSeen(one), 'APPROVER'));
  return wanted.map(({ parties, subject }) => ({
    parties,
    handles: parties.map((id) => handles.get(id) ?? ERASED).sort(byText),
    subject,
    approvedBy: standing.find((one) => belongs(one, parties))?.name ?? null,
  }));
}

export function isMetBy(caller: Caller, { parties }: Requirement): boolean {
  return parties.some((party) => caller.parties.includes(party));
}

export function outstanding(requirements: readonly Requirement[]): Requirement[] {
  return requirements.filter(({ approvedBy }) => approvedBy === null);
}

function subjectFor(guardians: readonly Guardians[]): string {
  const titles = sortedUnique(guardians.map(({ title }) => title));
  const more = titles.length > NAMES_SHOWN ? ` and ${titles.length - NAMES_SHOWN} more` : '';
  const what = guardians.every(({ accepts }) => accepts)
    ? 'the acceptance of a blind spot of'
    : 'a change to who answers for';
  return `${what} ${titles.slice(0, NAMES_SHOWN).join(', ')}${more}`;
}
