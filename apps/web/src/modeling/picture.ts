import { applied, type Changes, type Draft, draftOf, type DraftNode, isChanged } from './draft.js';
import { flowsOf } from './edit.js';
import { datasetAt, distinct, includes, keyOf, type Lists, type Place, type Properties } from './parts.js';
import type { EffectiveDay, Timed } from './periods.js';
import { type Governance, NO_GOVERNANCE, type Said, type SaidNode, saidOf } from './said.js';

// What the model would say on the effective day, with the draft's changes.

export interface Described extends Pick<Lists, 'owners' | 'terms' | 'policies'> {
  readonly properties: Properties;
  /** The properties without the draft. */
  readonly said: Properties;
}

export interface ShownField extends Described {
  readonly name: string;
  readonly isSaid: boolean;
}

export interface ShownNode extends Described, Lists {
  readonly key: string;
  readonly place: Place;
  readonly draft: DraftNode;
  readonly isChanged: boolean;
  readonly isInModel: boolean;
  readonly fields: readonly ShownField[];
  /** Not every input feeds every output. */
  readonly hasSeparateFlows: boolean;
  /** Something that the model says of it starts or ends after the day. */
  readonly changesLater: boolean;
}

export interface Link {
  readonly from: Place;
  readonly to: Place;
  readonly state: 'kept' | 'added' | 'ended' | 'elsewhere';
  readonly label?: string;
}

export interface Picture {
  readonly nodes: readonly ShownNode[];
  readonly links: readonly Link[];
}

export function pictureOf(draft: Draft, said: Said, day: EffectiveDay): Picture {
  const drafted = draft.nodes.flatMap(({ place, inputs, outputs, sameAs }) => [
    place,
    ...[inputs, outputs, sameAs].flatMap((delta) => delta?.add ?? []).map(datasetAt),
  ]);
  const places = distinct([...[...said.values()].flatMap((node) => livePlacesOf(node, day)), ...drafted]);
  const nodes = places.map((place) => shown(draftOf(draft, place), saidOf(said, place), day));
  return { nodes, links: nodes.flatMap((node) => linksOf(node, saidOf(said, node.place), day)) };
}

/** Steps that would pass nothing on, or make data from nothing. */
export function looseEnds({ nodes }: Picture): { place: Place; message: string }[] {
  return nodes
    .filter(({ place, isChanged, inputs, outputs }) => {
      return place.kind === 'JOB' && isChanged && (inputs.length === 0) !== (outputs.length === 0);
    })
    .map(({ place, inputs }) => ({
      place,
      message:
        inputs.length > 0
          ? 'In this model it writes nothing, so what it reads reaches no dataset.'
          : 'In this model it reads nothing, so what it writes cannot be traced further back.',
    }));
}

function timedIn({ properties, owners, terms, policies, sameAs, fields, flows }: SaidNode): Timed<unknown>[] {
  const ofFields = fields.flatMap(({ item }) => [...item.owners, ...item.terms, ...item.policies]);
  return [...properties, ...owners, ...terms, ...policies, ...sameAs, ...fields, ...ofFields, ...flows];
}

function livePlacesOf(node: SaidNode, day: EffectiveDay): Place[] {
  if (day.onward(timedIn(node)).length === 0) return [];
  const connected = on(day, node.flows).flatMap(({ inputs, outputs }) => [...inputs, ...outputs]);
  return [node.place, ...[...connected, ...on(day, node.sameAs)].map(datasetAt)];
}

function on<Item>(day: EffectiveDay, entries: readonly Timed<Item>[]): Item[] {
  return entries.filter((entry) => day.isIn(entry)).map(({ item }) => item);
}

function described(
  said: Properties,
  lists: Governance,
  changes: Changes | undefined,
  day: EffectiveDay,
): Described {
  return {
    said,
    properties: { ...said, ...changes?.set },
    owners: applied(on(day, lists.owners), changes?.owners),
    terms: applied(on(day, lists.terms), changes?.terms),
    policies: applied(on(day, lists.policies), changes?.policies),
  };
}

function shown(draft: DraftNode, before: SaidNode, day: EffectiveDay): ShownNode {
  const said = on(day, before.properties).reduce<Properties>((all, one) => ({ ...all, ...one }), {});
  const flows = on(day, flowsOf(draft, before, day));
  const saidFields = on(day, before.fields);
  const fields = [...new Set([...saidFields, ...draft.fields].map(({ name }) => name))].flatMap((name) => {
    const change = draft.fields.find((one) => one.name === name);
    const field = saidFields.find((one) => one.name === name);
    const properties = { type: field?.type, description: field?.description, critical: field?.critical };
    return change?.removed
      ? []
      : { name, isSaid: field !== undefined, ...described(properties, field ?? NO_GOVERNANCE, change, day) };
  });
  return {
    ...{ key: keyOf(draft.place), place: draft.place, draft, fields, ...described(said, before, draft, day) },
    isChanged: isChanged(draft),
    isInModel: timedIn(before).length > 0,
    sameAs: applied(on(day, before.sameAs), draft.sameAs),
    inputs: distinct(flows.flatMap(({ inputs }) => inputs)),
    outputs: distinct(flows.flatMap(({ outputs }) => outputs)),
    mappings: distinct(flows.flatMap(({ mappings }) => mappings)),
    hasSeparateFlows: flows.length > 1,
    changesLater: timedIn(before).some((entry) => day.changesLater(entry)),
  };
}

function linksOf(node: ShownNode, before: SaidNode, day: EffectiveDay): Link[] {
  const flows = on(day, before.flows);
  const said = {
    inputs: flows.flatMap(({ inputs }) => inputs),
    outputs: flows.flatMap(({ outputs }) => outputs),
    sameAs: on(day, before.sameAs),
  };
  return (['inputs', 'outputs', 'sameAs'] as const).flatMap((list) =>
    distinct([...said[list], ...node[list]]).map((name): Link => {
      const [from, to] = list === 'inputs' ? [datasetAt(name), node.place] : [node.place, datasetAt(name)];
      const state = !includes(node[list], name) ? 'ended' : includes(said[list], name) ? 'kept' : 'added';
      return { from, to, state, ...(list === 'sameAs' && { label: 'same as' }) };
    }),
  );
}
