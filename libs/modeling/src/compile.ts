import {
  fingerprint,
  getOrCreate,
  groupBy,
  idOf,
  type NodeId,
  namedNode,
  type Origin,
  slotOf,
  unique,
} from '#model';
import { type Calendar, overlaps } from '#time';
import type { Shaped } from './check-shape.js';
import { Compilation, each, type FlowEntry } from './compilation.js';
import { compileCalculations, readFormulas, type StatedFormula } from './compile-calculations.js';
import { compileDefinitions } from './compile-definitions.js';
import { compileFlow, readFlowEntry } from './compile-flows.js';
import { compileNaming } from './compile-naming.js';
import { compileDataset, compileNode, compileRunMode } from './compile-nodes.js';
import { Dates } from './dates.js';
import { Handles } from './handles.js';
import type { ModelDocument } from './model-schema.js';
import type { Problems } from './problems.js';

/** The claims that a model makes from its `validFrom` on. */
export function compile(
  { document, brokenIds }: Shaped,
  origin: Origin,
  calendar: Calendar,
  partyId: (handle: string) => string,
  problems: Problems,
): Compilation {
  const handles = new Handles(problems, brokenIds);
  const c = new Compilation(
    document.model,
    origin,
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
  each(document.datasets, ['datasets'], (entry, path) =>
    compileDataset(c, namedNode('DATASET', entry).id, entry, path),
  );
  const flows = new Map<NodeId, FlowEntry[]>();
  const formulas: StatedFormula[][] = [];
  each(document.jobs, ['jobs'], (entry, path) => {
    const job = namedNode('JOB', entry).id;
    const span = compileNode(c, job, entry, path);
    compileRunMode(c, job, entry, path);
    for (const part of [entry.inputs, entry.outputs, entry.mappings, entry.coarse])
      c.speaksOf(job, 'flow', part);
    getOrCreate(flows, job, () => []).push(readFlowEntry(c, entry, span, path));
    formulas.push(readFormulas(c, job, entry, span, path));
  });
  for (const [job, entries] of flows) compileFlow(c, job, entries);
  compileCalculations(c, formulas.flat());
  compileSuppressions(c, document);
  compileNaming(c, document);
  checkForContradictions(c);
  return c;
}

/** The handles of the parties that a model defines or names. */
export function partiesIn(document: ModelDocument): string[] {
  const { maintainers, parties, terms, namespaces, handovers, datasets, jobs } = document;
  const nodes = [...(datasets ?? []), ...(jobs ?? [])];
  const fields = (datasets ?? [])
    .flatMap((dataset) => dataset?.fields ?? [])
    .filter((field) => typeof field !== 'string');
  const owners = [...nodes, ...fields, ...(terms ?? []), ...(namespaces ?? [])].flatMap(
    (entry) => entry?.owners ?? [],
  );
  const handles = [
    ...(maintainers ?? []),
    ...(parties ?? []).map((party) => party?.id),
    ...(handovers ?? []).flatMap((handover) => [handover?.from, handover?.to]),
    ...nodes.map((node) => node?.control?.performer),
    ...nodes.flatMap((node) => node?.accepts ?? []).map((acceptance) => acceptance?.by),
    ...owners.map((owner) => (typeof owner === 'string' ? owner : owner?.party)),
  ];
  return unique(handles.filter((handle) => handle != null));
}

function compileSuppressions(c: Compilation, { suppress }: ModelDocument): void {
  each(suppress, ['suppress'], (entry, path) => {
    const span = c.dates.within(c.dates.whole, entry, path);
    const { alias, reason } = entry;
    if (alias && entry.from == null && entry.to == null && entry.via == null && !entry.untilSeen) {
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
      c.say(
        {
          ...slot,
          value: { from, ...(via && { via }), ...(entry.untilSeen && { untilSeen: true }), reason },
        },
        span,
        path,
      );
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
