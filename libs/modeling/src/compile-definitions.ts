import { type Check, type Fact, type Policy, sortedUnique, subjectOf, type Term, unique } from '#model';
import { ALWAYS } from '#time';
import { type Compilation, each } from './compilation.js';
import { compileGovernance, use } from './compile-governance.js';
import type { Span } from './dates.js';
import type { Dated, Entries, ModelDocument } from './model-schema.js';
import type { Path } from './problems.js';

type Given<T> = { [K in keyof T]?: Exclude<T[K], null | undefined | false> };
type CheckEntry = NonNullable<NonNullable<Entries<'policies'>['checks']>[number]>;

/** Without what says nothing, so that one meaning is one value. */
function given<const T extends object>(values: T): Given<T> {
  const says = (value: unknown): boolean =>
    value != null && value !== false && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(values).filter(([, value]) => says(value))) as Given<T>;
}

const filled = <T>(items: readonly (T | null)[] | null | undefined): T[] =>
  unique((items ?? []).filter((item) => item !== null));

/** The sections of a model that are about no single node. */
export function compileDefinitions(c: Compilation, document: ModelDocument): void {
  each(document.parties, ['parties'], (party, path) => {
    const { id: handle, kind, name: fullName, email } = party;
    const knownAs = sortedUnique(filled(party.knownAs)).map((one) => ({ handle: one }));
    const value = { handle, kind: kind ?? 'team', fullName, ...given({ email, knownAs }) };
    define(c, { subject: c.partyId(handle), aspect: 'party', key: '', value }, party, path);
  });
  each(document.terms, ['terms'], (term, path) => compileTerm(c, term, path));
  each(document.policies, ['policies'], (policy, path) => compilePolicy(c, policy, path));
  each(document.namespaces, ['namespaces'], ({ namespace, owners, ...dates }, path) => {
    const span = c.dates.within(c.dates.whole, dates, path);
    const of = { kind: 'namespace', name: namespace } as const;
    compileGovernance(c, { owners }, { subject: subjectOf('namespace', namespace), span, path, of });
  });
  each(document.handovers, ['handovers'], (handover, path) => compileHandover(c, handover, path));

  const self = subjectOf('model', c.model);
  c.speaksOf(self, 'maintainer', document.maintainers);
  each(document.maintainers, ['maintainers'], (handle, path) => {
    const party = knownParty(c, handle, path);
    c.sayDuring({ subject: self, aspect: 'maintainer', key: party, value: { party } }, ALWAYS, path);
  });
}

function define(c: Compilation, fact: Fact, dates: Dated, path: Path): Span {
  const span = c.dates.within(c.dates.whole, dates, path);
  c.speaksOf(fact.subject, fact.aspect, fact.value);
  c.say(fact, span, path);
  return span;
}

/** The surrogate id of a party that some model must define, at whatever time. */
function knownParty(c: Compilation, id: string, path: Path): string {
  const subject = c.partyId(id);
  c.uses.push({ aspect: 'party', id, subject, period: null, path });
  return subject;
}

function compileTerm(c: Compilation, entry: Entries<'terms'>, path: Path): void {
  const { id, name, definition, parent, critical, owners, policies } = entry;
  const status = entry.status === 'approved' ? null : entry.status;
  const value: Term = {
    id,
    name,
    definition,
    ...given({ synonyms: filled(entry.synonyms), parent, status, critical }),
  };
  const subject = subjectOf('term', id);
  const span = define(c, { subject, aspect: 'term', key: '', value }, entry, path);
  if (parent != null) use(c, 'term', parent, span, {}, [...path, 'parent']);
  compileGovernance(c, { owners, policies }, { subject, span, path, of: { kind: 'term', name: id } });
}

function compilePolicy(c: Compilation, entry: Entries<'policies'>, path: Path): void {
  const { id, name, description, kind, retention, reference } = entry;
  const propagates = entry.propagates === 'none' ? null : entry.propagates;
  const checks: Check[] = [];
  each(entry.checks, [...path, 'checks'], (check, at) => checks.push(compileCheck(c, check, at)));
  const value: Policy = {
    id,
    name,
    ...given({ description, kind, retention, reference, propagates, checks }),
  };
  define(c, { subject: subjectOf('policy', id), aspect: 'policy', key: '', value }, entry, path);
}

/** A check that could never fail is refused, since it would look like one that passes. */
function compileCheck(c: Compilation, entry: CheckEntry, path: Path): Check {
  const check: Check = given({
    ...entry,
    of: entry.of === 'node' ? null : entry.of,
    forbid: filled([entry.forbid ?? null].flat()),
    types: filled(entry.types),
    role: entry.role?.toLowerCase(),
    days: entry.days == null ? null : Number(entry.days),
  });
  const refuse = (key: keyof Check, message: string): void => {
    if (check[key] !== undefined) c.problems.error([...path, key], message);
  };
  if ((check.require === undefined) === (check.forbid === undefined))
    c.problems.error(path, 'needs either "require" or "forbid"');
  if (check.forbid)
    for (const key of ['of', 'kind', 'types', 'critical'] as const) refuse(key, 'goes with "require" only');
  for (const [key, requirement] of [
    ['role', 'owner'],
    ['facet', 'facet'],
    ['days', 'attestation'],
  ] as const)
    if (check.require !== requirement) refuse(key, `goes with "require: ${requirement}" only`);
  if (check.require === 'facet' && check.facet === undefined)
    c.problems.error([...path, 'facet'], 'is required');
  if (check.of === 'fields') {
    for (const key of ['kind', 'types'] as const) refuse(key, 'does not go with "of: fields"');
    if (check.require !== 'owner' && check.require !== 'term')
      refuse('require', 'must be owner or term with "of: fields"');
  }
  return check;
}

function compileHandover(
  c: Compilation,
  { from, to, on: day, ...dates }: Entries<'handovers'>,
  path: Path,
): void {
  if (from === to) c.problems.error([...path, 'to'], 'a party cannot hand over to itself');
  const subject = knownParty(c, from, [...path, 'from']);
  const on = c.dates.startOf(day, [...path, 'on']);
  if (on === null) return;
  const span = use(c, 'party', to, { from: on, to: c.dates.whole.to }, dates, path);
  const slot = { subject, aspect: 'handover', key: String(on) } as const;
  c.speaksOfSlot(slot);
  c.say({ ...slot, value: { to: c.partyId(to), on } }, span, path);
}
