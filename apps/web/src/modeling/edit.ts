import type { DatasetInput, FieldInput, JobInput, ModelEdit } from '../generated/graphql.js';
import { applied, type Changes, type Delta, type Draft, type DraftNode, isChanged, isUsed } from './draft.js';
import { includes, type Mapping, nameOf, type Place, type Properties } from './parts.js';
import type { Dated, EffectiveDay, Timed } from './periods.js';
import { type Flow, type Governance, NO_GOVERNANCE, type Said, type SaidNode, saidOf } from './said.js';

// The server replaces each list, a dataset's fields and a job's flow whole, for all time from the edit's day. So
// where a draft touches one, the edit repeats the rest of it, with the dates that the model has for each item.

export function editOf(draft: Draft, said: Said, day: EffectiveDay): ModelEdit {
  const changed = (kind: Place['kind']): [DraftNode, SaidNode][] =>
    draft.nodes
      .filter((node) => node.place.kind === kind && isChanged(node))
      .map((node) => [node, saidOf(said, node.place)]);
  return {
    model: draft.model.trim(),
    validFrom: day.day,
    reason: draft.reason.trim() || null,
    parties: [...draft.parties],
    terms: [...draft.terms],
    datasets: changed('DATASET').flatMap(([node, before]) => datasetEntries(node, before, day)),
    jobs: changed('JOB').flatMap(([node, before]) => jobEntries(node, before, day)),
  };
}

/** A job's flows from the day on, with the draft's changes. */
export function flowsOf(node: DraftNode, before: SaidNode, day: EffectiveDay): Timed<Flow>[] {
  const flows = day.covered(before.flows, { inputs: [], outputs: [], mappings: [] }).map((flow) => ({
    ...flow,
    item: {
      inputs: applied(flow.item.inputs, node.inputs),
      outputs: applied(flow.item.outputs, node.outputs),
      mappings: applied(flow.item.mappings, node.mappings),
    },
  }));
  return flows.map((flow) => {
    // A mapping would bring back the edge of a dataset that is no longer connected.
    const read = flows
      .filter(({ validFrom, validTo }) => validFrom === flow.validFrom && validTo === flow.validTo)
      .flatMap(({ item }) => item.inputs);
    const holds = ({ from, to }: Mapping): boolean =>
      includes(read, nameOf(from)) && includes(flow.item.outputs, nameOf(to));
    return { ...flow, item: { ...flow.item, mappings: flow.item.mappings.filter(holds) } };
  });
}

function datasetEntries(node: DraftNode, before: SaidNode, day: EffectiveDay): DatasetInput[] {
  const { own, others } = nodeEntries(node, before, day);
  const sameAs = isUsed(node.sameAs) ? timedList(before.sameAs, node.sameAs, day).map(flat) : undefined;
  const fields = node.fields.length > 0 ? fieldsOf(node, before, day) : undefined;
  return [{ ...own, sameAs, fields }, ...others];
}

function jobEntries(node: DraftNode, before: SaidNode, day: EffectiveDay): JobInput[] {
  const { own, others } = nodeEntries(node, before, day);
  if (![node.inputs, node.outputs, node.mappings].some(isUsed)) return [own, ...others];
  const flowEntries = flowsOf(node, before, day).map(({ item: { inputs, outputs, mappings }, ...dates }) => ({
    ...{ ...nameOf(node.place), ...dates, inputs: [...inputs], outputs: [...outputs] },
    mappings: mappings.map(({ from, rule, ...rest }) => ({
      ...rest,
      from: [from],
      rule: rule.trim() ? rule : null,
    })),
  }));
  // Once one entry gives a flow, the server asks each of the job's entries for all three lists.
  return [
    ...[own, ...others].map((entry) => ({ ...entry, inputs: [], outputs: [], mappings: [] })),
    ...flowEntries,
  ];
}

/** An edit's terms and policies take no dates of their own, so each dated one has an entry in `others`. */
function nodeEntries(
  node: DraftNode,
  before: SaidNode,
  day: EffectiveDay,
): { own: JobInput; others: JobInput[] } {
  const name = nameOf(node.place);
  const lists = (['terms', 'policies'] as const).filter((list) => isUsed(node[list]));
  const { retired, control, ...plain } = node.set;
  return {
    own: {
      ...name,
      ...cleared(plain),
      ...(retired !== undefined && { retired: retired ? day.day : null }),
      ...(control !== undefined && {
        control: control && { ...control, evidence: control.evidence || null },
      }),
      ...(isUsed(node.owners) && { owners: timedList(before.owners, node.owners, day).map(flat) }),
      ...Object.fromEntries(lists.map((list) => [list, []])),
    },
    others: lists.flatMap((list) =>
      timedList(before[list], node[list], day).map(({ item, ...dates }) => ({
        ...name,
        ...dates,
        [list]: [item],
      })),
    ),
  };
}

function fieldsOf(node: DraftNode, before: SaidNode, day: EffectiveDay): FieldInput[] {
  const names = new Set([
    ...before.fields.map(({ item }) => item.name),
    ...node.fields.map(({ name }) => name),
  ]);
  return [...names].flatMap((name) => {
    const change = node.fields.find((field) => field.name === name);
    if (change?.removed) return [];
    const said = before.fields.filter(({ item }) => item.name === name);
    const versions = change
      ? day.covered(said, { name, ...NO_GOVERNANCE, exceptions: [] })
      : day.onward(said);
    return versions.flatMap(({ item: { type, description, critical, exceptions, ...lists }, ...dates }) => {
      const field = { name, ...cleared({ type, description, ...change?.set, critical: undefined }) };
      const own = { ...field, ...dates, critical: change?.set.critical ?? critical };
      return governed(own, field, { ...lists, exceptions: day.onward(exceptions) }, change, day);
    });
  });
}

/** As for a node, a field is repeated for each term and policy that has dates of its own. */
function governed(
  own: FieldInput & Dated,
  field: FieldInput,
  before: Governance & Pick<FieldInput, 'exceptions'>,
  change: Changes | undefined,
  day: EffectiveDay,
): FieldInput[] {
  const links = (['terms', 'policies'] as const).flatMap((list) =>
    timedList(before[list], change?.[list], day).map(
      ({ item, validFrom = own.validFrom, validTo = own.validTo }) => ({
        ...{ ...field, validFrom, validTo },
        [list]: [item],
      }),
    ),
  );
  const owners = timedList(before.owners, change?.owners, day).map(flat);
  return [{ ...own, owners, exceptions: before.exceptions }, ...links];
}

function timedList<Item>(
  said: readonly Timed<Item>[],
  delta: Delta<Item> | undefined,
  day: EffectiveDay,
): Timed<Item>[] {
  const touched = [...(delta?.add ?? []), ...(delta?.remove ?? [])];
  const kept = day.onward(said).filter(({ item }) => !includes(touched, item));
  return [...kept, ...(delta?.add ?? []).map((item) => ({ item }))];
}

function flat<Item extends object>({ item, ...dates }: Timed<Item>): Item & Dated {
  return { ...item, ...dates };
}

/** The server clears a property for null, and refuses an empty text. */
function cleared(properties: Properties): object {
  return Object.fromEntries(
    Object.entries(properties).map(([key, value]) => [
      key,
      typeof value === 'string' && !value.trim() ? null : value,
    ]),
  );
}
