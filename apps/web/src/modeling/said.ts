import {
  type FieldName,
  keyOf,
  type Lists,
  type Name,
  nameOf,
  type Owner,
  type Place,
  type Properties,
} from './parts.js';
import { type Dated, type Timed, within } from './periods.js';

// What one model says already, over all time, read from the file that the server exports.

export interface Governance {
  readonly owners: readonly Timed<Owner>[];
  readonly terms: readonly Timed<string>[];
  readonly policies: readonly Timed<string>[];
}

export interface SaidField extends Governance, Pick<Properties, 'type' | 'description' | 'critical'> {
  readonly name: string;
  readonly exceptions: readonly (Dated & { readonly policy: string; readonly reason: string })[];
}

/** Each of its inputs feeds each of its outputs. */
export type Flow = Pick<Lists, 'inputs' | 'outputs' | 'mappings'>;

export interface SaidNode extends Governance {
  readonly place: Place;
  readonly properties: readonly Timed<Properties>[];
  readonly sameAs: readonly Timed<Name>[];
  readonly fields: readonly Timed<SaidField>[];
  readonly flows: readonly Timed<Flow>[];
}

/** By the key of each node. */
export type Said = ReadonlyMap<string, SaidNode>;

type Listed<Key extends string> = readonly (string | (Dated & Record<Key, string>))[];

interface GovernedEntry extends Dated, Pick<Properties, 'type' | 'description' | 'critical'> {
  readonly name: string;
  readonly owners?: readonly (string | (Dated & { party: string; role?: string }))[];
  readonly terms?: Listed<'term'>;
  readonly policies?: Listed<'policy'>;
  readonly exceptions?: SaidField['exceptions'];
}

interface Entry extends GovernedEntry, Pick<Properties, 'system' | 'origin' | 'control'> {
  readonly id: string;
  readonly namespace: string;
  readonly retired?: string | Dated;
  readonly fields?: readonly GovernedEntry[];
  readonly sameAs?: Listed<'dataset'>;
  readonly inputs?: readonly string[];
  readonly outputs?: readonly string[];
  readonly mappings?: readonly {
    from: string[];
    to: string;
    rule?: string;
    direct?: false;
    masking?: true;
  }[];
}

interface ModelFile extends Dated {
  readonly datasets?: readonly Entry[];
  readonly jobs?: readonly Entry[];
}

export const NO_GOVERNANCE: Governance = { owners: [], terms: [], policies: [] };

export function saidOf(said: Said, place: Place): SaidNode {
  return (
    said.get(keyOf(place)) ?? { place, ...NO_GOVERNANCE, properties: [], sameAs: [], fields: [], flows: [] }
  );
}

export function readSaid(json: string): Said {
  const { datasets = [], jobs = [], ...whole } = JSON.parse(json) as ModelFile;
  const names = new Map(datasets.map((entry) => [entry.id, nameOf(entry)]));
  const named = (handle: string): Name => {
    const name = names.get(handle);
    if (!name) throw new Error(`The model's file has no dataset "${handle}".`);
    return name;
  };
  const said = new Map<string, SaidNode>();
  for (const [kind, entries] of [['DATASET', datasets] as const, ['JOB', jobs] as const]) {
    for (const entry of entries) {
      const place = { kind, ...nameOf(entry) };
      const [earlier, period] = [saidOf(said, place), within(whole, entry)];
      const { owners, terms, policies } = governanceIn(entry, period);
      const aliases = listed(entry.sameAs, 'dataset', period).map((one) => ({
        ...one,
        item: named(one.item),
      }));
      said.set(keyOf(place), {
        place,
        properties: [...earlier.properties, ...propertiesIn(entry, period)],
        owners: [...earlier.owners, ...owners],
        terms: [...earlier.terms, ...terms],
        policies: [...earlier.policies, ...policies],
        sameAs: [...earlier.sameAs, ...aliases],
        fields: [...earlier.fields, ...(entry.fields ?? []).map((one) => fieldIn(one, within(period, one)))],
        flows: [...earlier.flows, ...flowsIn(entry, named).map((item) => ({ item, ...period }))],
      });
    }
  }
  return said;
}

function propertiesIn(entry: Entry, period: Dated): Timed<Properties>[] {
  const { type, system, description, origin, critical, control, retired } = entry;
  const given = Object.entries({ type, system, description, origin, critical, control })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ item: { [key]: value }, ...period }));
  if (retired === undefined) return given;
  return [
    ...given,
    { item: { retired: true }, ...(typeof retired === 'string' ? { validFrom: retired } : retired) },
  ];
}

function listed<Key extends string>(items: Listed<Key> | undefined, key: Key, outer: Dated): Timed<string>[] {
  return (items ?? []).map((one) =>
    typeof one === 'string' ? { item: one, ...outer } : { item: one[key], ...within(outer, one) },
  );
}

function governanceIn({ owners = [], terms, policies }: GovernedEntry, outer: Dated): Governance {
  return {
    owners: owners.map((one) => {
      const { party, role = 'owner', ...dates } = typeof one === 'string' ? { party: one } : one;
      return { item: { party, role }, ...within(outer, dates) };
    }),
    terms: listed(terms, 'term', outer),
    policies: listed(policies, 'policy', outer),
  };
}

function fieldIn(entry: GovernedEntry, period: Dated): Timed<SaidField> {
  const { name, type, description, critical } = entry;
  const exceptions = (entry.exceptions ?? []).map((one) => ({ ...one, ...within(period, one) }));
  return {
    item: { name, type, description, critical, exceptions, ...governanceIn(entry, period) },
    ...period,
  };
}

function flowsIn(
  { inputs = [], outputs = [], mappings = [] }: Entry,
  named: (handle: string) => Name,
): Flow[] {
  if (inputs.length + outputs.length === 0) return [];
  const fieldAt = (reference: string): FieldName => {
    const dot = reference.indexOf('.');
    return { ...named(reference.slice(0, dot)), field: reference.slice(dot + 1) };
  };
  const pairs = mappings.flatMap(({ from, to, rule = '', direct = true, masking = false }) =>
    from.map((source) => ({ from: fieldAt(source), to: fieldAt(to), rule, direct, masking })),
  );
  return [{ inputs: inputs.map(named), outputs: outputs.map(named), mappings: pairs }];
}
