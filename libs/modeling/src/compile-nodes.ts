import { canonicalName, fieldId, type NodeId } from '#model';
import { ALWAYS } from '#time';
import { type Compilation, each } from './compilation.js';
import { compileBlindSpots } from './compile-blind-spots.js';
import { compileControl, compileGovernance } from './compile-governance.js';
import type { Span } from './dates.js';
import { compileExpectations } from './compile-expectations.js';
import type { DatasetEntry, DatasetUse, JobEntry } from './model-schema.js';
import type { Path } from './problems.js';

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
  compileGovernance(c, entry, { subject, span, path });
  compileControl(c, subject, entry, span, path);
  compileBlindSpots(c, subject, entry, span, path);
  compileExpectations(c, subject, entry, span, path);
  return span;
}

export function compileDataset(c: Compilation, subject: NodeId, entry: DatasetEntry, path: Path): void {
  const span = compileNode(c, subject, entry, path);
  c.speaksOf(subject, 'field', entry.fields);
  if (entry.fields !== undefined) c.fieldLists.add(subject);
  each(entry.fields, [...path, 'fields'], (item, at) => {
    const field: Exclude<typeof item, string> = typeof item === 'string' ? { name: item } : item;
    const { type, description, offset, length } = field;
    const name = canonicalName(field.name);
    const key = fieldId(subject, name);
    const value = {
      name,
      ...(type != null && { type }),
      ...(description != null && { description }),
      ...(offset != null && { offset: Number(offset) }),
      ...(length != null && { length: Number(length) }),
    };
    const fieldSpan = c.dates.within(span, field, at);
    c.say({ subject, aspect: 'field', key, value }, fieldSpan, at);
    compileGovernance(c, field, { subject: key, span: fieldSpan, path: at });
  });

  c.speaksOf(subject, 'alias', entry.sameAs);
  each(entry.sameAs, [...path, 'sameAs'], (use, at) => {
    const other = compileUse(c, use, span, at);
    if (other?.dataset === subject) c.problems.error(at, 'a dataset cannot be an alias of itself');
    else if (other) {
      // A scan knows which name holds the records, and lists the others under it.
      const value = { node: other.dataset, ...(c.origin === 'SCANNED' && { secondary: true as const }) };
      c.say({ subject, aspect: 'alias', key: other.dataset, value }, other.span, at);
    }
  });

  c.speaksOf(subject, 'renamedFrom', entry.renamedFrom);
  each(entry.renamedFrom, [...path, 'renamedFrom'], (use, at) => {
    const old = compileUse(c, use, span, at);
    if (old?.dataset === subject) c.problems.error(at, 'a dataset cannot be renamed from itself');
    else if (old)
      c.say({ subject, aspect: 'renamedFrom', key: old.dataset, value: { node: old.dataset } }, old.span, at);
  });
}

export function compileRunMode(c: Compilation, subject: NodeId, { runs }: JobEntry, path: Path): void {
  c.speaksOf(subject, 'runs', runs);
  if (runs) {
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
