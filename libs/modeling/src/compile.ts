import {
  type Fact,
  fingerprint,
  getOrCreate,
  groupBy,
  idOf,
  type NodeId,
  nodeId,
  slotOf,
  subjectOf,
  unique,
} from '#model';
import { ALWAYS, type Calendar, overlaps } from '#time';
import type { Shaped } from './check-shape.js';
import { Compilation, each } from './compilation.js';
import { compileFlow, type FlowEntry, readFlowEntry } from './compile-flows.js';
import { compileNaming } from './compile-naming.js';
import { compileDataset, compileNode, compileRunMode } from './compile-nodes.js';
import { Dates } from './dates.js';
import { Handles } from './handles.js';
import type { Dated, ModelDocument } from './model-schema.js';
import type { Path, Problems } from './problems.js';

/** The claims that a model makes from its `validFrom` on. */
export function compile(
  { document, brokenIds }: Shaped,
  calendar: Calendar,
  partyId: (handle: string) => string,
  problems: Problems,
): Compilation {
  const handles = new Handles(problems, brokenIds);
  const c = new Compilation(
    document.model,
    new Dates(document, calendar, problems),
    handles,
    problems,
    brokenIds,
    partyId,
  );
  // Handles first, so that an entry can refer to a later one.
  each(document.datasets, ['datasets'], (entry, path) => handles.declare('DATASET', entry, path));
  each(document.jobs, ['jobs'], (entry, path) => handles.declare('JOB', entry, path));

  compileDefinitions(c, document);
  const self = subjectOf('model', c.model);
  c.speaksOf(self, 'maintainer', document.maintainers);
  each(document.maintainers, ['maintainers'], (handle, path) => {
    const party = c.partyId(handle);
    c.sayDuring({ subject: self, aspect: 'maintainer', key: party, value: { party } }, ALWAYS, path);
  });
  each(document.datasets, ['datasets'], (entry, path) =>
    compileDataset(c, nodeId('DATASET', entry), entry, path),
  );
  const flows = new Map<NodeId, FlowEntry[]>();
  each(document.jobs, ['jobs'], (entry, path) => {
    const job = nodeId('JOB', entry);
    const span = compileNode(c, job, entry, path);
    compileRunMode(c, job, entry, path);
    for (const part of [entry.inputs, entry.outputs, entry.mappings]) c.speaksOf(job, 'flow', part);
    getOrCreate(flows, job, () => []).push(readFlowEntry(c, entry, span, path));
  });
  for (const [job, entries] of flows) compileFlow(c, job, entries);
  compileSuppressions(c, document);
  compileNaming(c, document);
  checkForContradictions(c);
  return c;
}

/** The handles of the parties that a model defines or names. */
export function partiesIn({ maintainers, parties, datasets, jobs }: ModelDocument): string[] {
  const fields = (datasets ?? [])
    .flatMap((dataset) => dataset?.fields ?? [])
    .filter((field) => typeof field !== 'string');
  const owners = [...(datasets ?? []), ...(jobs ?? []), ...fields].flatMap((entry) => entry?.owners ?? []);
  const named = owners.map((owner) => (typeof owner === 'string' ? owner : owner?.party));
  return unique(
    [...(maintainers ?? []), ...(parties ?? []).map((party) => party?.id), ...named].filter(
      (handle) => handle != null,
    ),
  );
}

function compileDefinitions(c: Compilation, { parties, terms, policies }: ModelDocument): void {
  const define = (fact: Fact, dates: Dated, path: Path): void => {
    c.speaksOf(fact.subject, fact.aspect, fact.value);
    c.say(fact, c.dates.within(c.dates.whole, dates, path), path);
  };
  each(parties, ['parties'], (party, path) => {
    const { id: handle, kind, name: fullName, email } = party;
    const value = { handle, kind: kind ?? 'team', fullName, ...(email != null && { email }) };
    define({ subject: c.partyId(handle), aspect: 'party', key: '', value }, party, path);
  });
  each(terms, ['terms'], (term, path) => {
    const { id, name, definition } = term;
    define(
      { subject: subjectOf('term', id), aspect: 'term', key: '', value: { id, name, definition } },
      term,
      path,
    );
  });
  each(policies, ['policies'], (policy, path) => {
    const { id, name, description, propagates } = policy;
    const value = {
      id,
      name,
      ...(description != null && { description }),
      ...(propagates === 'downstream' && { propagates }),
    };
    define({ subject: subjectOf('policy', id), aspect: 'policy', key: '', value }, policy, path);
  });
}

function compileSuppressions(c: Compilation, { suppress }: ModelDocument): void {
  each(suppress, ['suppress'], (entry, path) => {
    const span = c.dates.within(c.dates.whole, entry, path);
    const { alias, reason } = entry;
    if (alias && entry.from == null && entry.to == null && entry.via == null) {
      const [subject, node] = alias.map((one, index) =>
        c.handles.resolve(one, [...path, 'alias', index], 'DATASET'),
      );
      if (subject == null || node == null) return;
      c.speaksOfSlot({ subject, aspect: 'suppressedAlias', key: node });
      c.say({ subject, aspect: 'suppressedAlias', key: node, value: { node, reason } }, span, path);
    } else if (!alias && entry.from != null && entry.to != null) {
      const from = c.handles.resolve(entry.from, [...path, 'from']);
      const subject = c.handles.resolve(entry.to, [...path, 'to']);
      const via = entry.via == null ? undefined : c.handles.resolve(entry.via, [...path, 'via'], 'JOB');
      if (from === null || subject === null || via === null) return;
      const slot = { subject, aspect: 'suppressedEdge' as const, key: idOf(from, via ?? null) };
      c.speaksOfSlot(slot);
      c.say({ ...slot, value: { from, ...(via && { via }), reason } }, span, path);
    } else c.problems.error(path, 'needs either "from" and "to" for an edge, or "alias" with two datasets');
  });
}

function checkForContradictions(c: Compilation): void {
  for (const claims of groupBy(c.claims, slotOf).values()) {
    for (const [index, claim] of claims.entries()) {
      const other = claims.find(
        (earlier, position) =>
          position < index &&
          overlaps(earlier, claim) &&
          fingerprint(earlier.value) !== fingerprint(claim.value),
      );
      if (!other) continue;
      const day = c.dates.calendar.writeStart(Math.max(claim.from, other.from));
      const advice = 'give one a validTo and the other a validFrom';
      c.problems.error(claim.path, `contradicts ${c.problems.placeOf(other.path)} from ${day}; ${advice}`);
    }
  }
}
