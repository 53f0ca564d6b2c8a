import { fieldId, idOf, type NodeId, subjectOf } from '#model';
import { ALWAYS } from '#time';
import { type Compilation, each, type Use } from './compilation.js';
import type { Span } from './dates.js';
import type { DatasetEntry, DatasetUse, Dated, Governed, JobEntry } from './model-schema.js';
import type { Path } from './problems.js';

export const DEFAULT_ROLE = 'owner';

/** What datasets and jobs have in common. Gives the span of the entry. */
export function compileNode(
  c: Compilation,
  subject: NodeId,
  entry: DatasetEntry | JobEntry,
  path: Path,
): Span {
  const span = c.dates.within(c.dates.whole, entry, path);
  const { type, system, description, origin, retired } = entry;
  const slot = { subject, key: '' };
  for (const aspect of ['type', 'system', 'description', 'origin', 'retired'] as const) {
    c.speaksOf(subject, aspect, entry[aspect]);
  }
  if (type != null) c.say({ ...slot, aspect: 'type', value: { type } }, span, [...path, 'type']);
  if (system != null) c.say({ ...slot, aspect: 'system', value: { system } }, span, [...path, 'system']);
  if (description != null) {
    c.say({ ...slot, aspect: 'description', value: { description } }, span, [...path, 'description']);
  }
  if (origin) c.say({ ...slot, aspect: 'origin', value: {} }, span, [...path, 'origin']);
  if (retired != null) {
    // A retirement outlasts the entry that it ends.
    const dates = typeof retired === 'string' ? { validFrom: retired } : retired;
    const at = [...path, 'retired'];
    c.say({ ...slot, aspect: 'retired', value: {} }, c.dates.within(c.dates.whole, dates, at), at);
  }
  compileGovernance(c, subject, entry, span, path);
  return span;
}

export function compileDataset(c: Compilation, subject: NodeId, entry: DatasetEntry, path: Path): void {
  const span = compileNode(c, subject, entry, path);
  c.speaksOf(subject, 'field', entry.fields);
  if (entry.fields !== undefined) c.fieldLists.add(subject);
  each(entry.fields, [...path, 'fields'], (item, at) => {
    const field = typeof item === 'string' ? { name: item } : item;
    const { name, type, description } = field;
    const key = fieldId(subject, name);
    const value = { name, ...(type != null && { type }), ...(description != null && { description }) };
    const fieldSpan = c.dates.within(span, field, at);
    c.say({ subject, aspect: 'field', key, value }, fieldSpan, at);
    compileGovernance(c, key, field, fieldSpan, at);
  });

  c.speaksOf(subject, 'alias', entry.sameAs);
  each(entry.sameAs, [...path, 'sameAs'], (use, at) => {
    const other = compileUse(c, use, span, at);
    if (other?.dataset === subject) c.problems.error(at, 'a dataset cannot be an alias of itself');
    else if (other)
      c.say({ subject, aspect: 'alias', key: other.dataset, value: { node: other.dataset } }, other.span, at);
  });
}

export function compileRunMode(c: Compilation, subject: NodeId, { runs }: JobEntry, path: Path): void {
  c.speaksOf(subject, 'runs', runs);
  if (runs === 'accumulate') {
    c.sayDuring({ subject, aspect: 'runs', key: '', value: { mode: runs } }, ALWAYS, [...path, 'runs']);
  }
}

export function compileUse(
  c: Compilation,
  use: DatasetUse,
  outer: Span,
  path: Path,
): { dataset: NodeId; span: Span } | null {
  const item = typeof use === 'string' ? { dataset: use } : use;
  const span = c.dates.within(outer, item, path);
  const dataset = c.handles.resolve(item.dataset, path, 'DATASET');
  return dataset === null ? null : { dataset, span };
}

function compileGovernance(c: Compilation, subject: NodeId, entry: Governed, outer: Span, path: Path): void {
  const use = (used: Pick<Use, 'aspect' | 'id' | 'subject'>, dates: Dated, at: Path): Span => {
    const span = c.dates.within(outer, dates, at);
    c.uses.push({ ...used, ...c.dates.periodOf(span), path: at });
    return span;
  };
  c.speaksOf(subject, 'owner', entry.owners);
  each(entry.owners, [...path, 'owners'], (item, at) => {
    const owner = typeof item === 'string' ? { party: item } : item;
    const value = { party: c.partyId(owner.party), role: owner.role ?? DEFAULT_ROLE };
    const span = use({ aspect: 'party', id: owner.party, subject: value.party }, owner, at);
    c.say({ subject, aspect: 'owner', key: idOf(value.party, value.role), value }, span, at);
  });
  c.speaksOf(subject, 'termLink', entry.terms);
  each(entry.terms, [...path, 'terms'], (item, at) => {
    const { term, ...dates } = typeof item === 'string' ? { term: item } : item;
    const span = use({ aspect: 'term', id: term, subject: subjectOf('term', term) }, dates, at);
    c.say({ subject, aspect: 'termLink', key: term, value: { term } }, span, at);
  });
  c.speaksOf(subject, 'policyLink', entry.policies);
  each(entry.policies, [...path, 'policies'], (item, at) => {
    const { policy, ...dates } = typeof item === 'string' ? { policy: item } : item;
    const span = use({ aspect: 'policy', id: policy, subject: subjectOf('policy', policy) }, dates, at);
    c.say({ subject, aspect: 'policyLink', key: policy, value: { policy } }, span, at);
  });
}
