import { type Holder, idOf, type NodeId, OWNER, subjectOf } from '#model';
import { type Compilation, each, type Use } from './compilation.js';
import type { Span } from './dates.js';
import type { DatasetEntry, Dated, Governed } from './model-schema.js';
import type { Path } from './problems.js';

/** Where an entry stands in its model, and what it is about. */
export interface Site {
  readonly subject: string;
  readonly span: Span;
  readonly path: Path;
  readonly of?: Holder;
}

/** Notes a use of a party, term or policy, and gives the span of the item that makes it. */
export function use(
  c: Compilation,
  aspect: Use['aspect'],
  id: string,
  outer: Span,
  dates: Dated,
  path: Path,
): Span {
  const span = c.dates.within(outer, dates, path);
  const subject = aspect === 'party' ? c.partyId(id) : subjectOf(aspect, id);
  c.uses.push({ aspect, id, subject, period: c.dates.periodOf(span), path });
  return span;
}

export function compileGovernance(c: Compilation, entry: Governed, site: Site): void {
  const { subject, span: outer, path, of } = site;

  c.speaksOf(subject, 'owner', entry.owners);
  each(entry.owners, [...path, 'owners'], (item, at) => {
    const owner = typeof item === 'string' ? { party: item } : item;
    const value = {
      party: c.partyId(owner.party),
      role: owner.role?.toLowerCase() ?? OWNER,
      ...(of && { of }),
    };
    const span = use(c, 'party', owner.party, outer, owner, at);
    c.say({ subject, aspect: 'owner', key: idOf(value.party, value.role), value }, span, at);
  });

  c.speaksOf(subject, 'termLink', entry.terms);
  each(entry.terms, [...path, 'terms'], (item, at) => {
    const { term, ...dates } = typeof item === 'string' ? { term: item } : item;
    c.say(
      { subject, aspect: 'termLink', key: term, value: { term } },
      use(c, 'term', term, outer, dates, at),
      at,
    );
  });

  c.speaksOf(subject, 'policyLink', entry.policies);
  each(entry.policies, [...path, 'policies'], (item, at) => {
    const { policy, ...dates } = typeof item === 'string' ? { policy: item } : item;
    const span = use(c, 'policy', policy, outer, dates, at);
    c.say({ subject, aspect: 'policyLink', key: policy, value: { policy, ...(of && { of }) } }, span, at);
  });

  c.speaksOf(subject, 'policyException', entry.exceptions);
  each(entry.exceptions, [...path, 'exceptions'], ({ policy, reason, ...dates }, at) => {
    const span = use(c, 'policy', policy, outer, dates, at);
    c.say({ subject, aspect: 'policyException', key: policy, value: { policy, reason } }, span, at);
  });

  c.speaksOf(subject, 'critical', entry.critical);
  if (entry.critical)
    c.say({ subject, aspect: 'critical', key: '', value: {} }, outer, [...path, 'critical']);
}

export function compileControl(
  c: Compilation,
  subject: NodeId,
  { control }: Pick<DatasetEntry, 'control'>,
  outer: Span,
  path: Path,
): void {
  c.speaksOf(subject, 'control', control);
  if (!control) return;
  const { performer, frequency, description, evidence } = control;
  const at = [...path, 'control'];
  const value = {
    performer: c.partyId(performer),
    frequency,
    description,
    ...(evidence != null && { evidence }),
  };
  c.say({ subject, aspect: 'control', key: '', value }, use(c, 'party', performer, outer, control, at), at);
}
