import { byText, getOrCreate, groupBy, memoize, sortedUnique, uniqueBy } from './collections.js';
import { canonicalJson } from './digest.js';
import { isDataset, type NodeId } from './node.js';

/** An edge from every `from` to every `to`. A job stands on one side of what it only reads or only writes. */
export interface Link {
  readonly from: readonly NodeId[];
  readonly to: readonly NodeId[];
}

export interface Transformation {
  readonly direct: boolean;
  readonly subtype?: string;
  readonly masking?: true;
  readonly description?: string;
}

export interface Mapping {
  readonly from: string;
  /** Null where the field bears on the whole dataset, as a filter or a join key does. */
  readonly to: string | null;
  readonly how: readonly Transformation[];
  /** Worked out from SQL text rather than stated by the producer. */
  readonly inferred?: true;
  /** No schema in the event gave the letter case of one of its fields, and SQL takes a name in any. */
  readonly anyCase?: true;
  /** Its source is outside its producer's namespaces, so it does not show that the source has this field. */
  readonly foreign?: true;
}

/** The field edges between two datasets. */
export interface FieldLink {
  readonly from: NodeId;
  readonly to: NodeId;
  readonly mappings: readonly Mapping[];
  /** The target's fields that may also come from any field of the source. Null stands for all of them. */
  readonly coarse?: readonly (string | null)[];
  /** It rests on one run's SQL, which says nothing of what the job's other runs move between the two. */
  readonly oneRunOnly?: true;
}

/** A set of edges. Always built by `flowOf`, so that equal sets are equal values. */
export interface Flow {
  readonly links: readonly Link[];
  readonly fields?: readonly FieldLink[];
  /** All of its edges are provisional. */
  readonly provisional?: true;
  /**
   * Where only some of its edges are provisional, these are the others. They are listed this way round because
   * the provisional ones can be nearly every pair of a wide job.
   */
  readonly confirmed?: readonly Link[];
  /**
   * Where it joins several inputs to several outputs for want of evidence, these are the edges that do have evidence.
   * The job's child runs may rule out any other.
   */
  readonly assumed?: { readonly except: readonly Link[] };
  /** Its SQL only updates or deletes rows, so what filled its outputs before still counts. */
  readonly amends?: true;
}

interface Doubts {
  /** Further edges, which are provisional unless the flow's links or fields have them too. */
  readonly provisional?: readonly Link[];
  readonly assumed?: Flow['assumed'];
}

/** A field edge implies the edge between its datasets. */
export function flowOf(
  links: readonly Link[],
  fields: readonly FieldLink[] = [],
  { provisional = [], assumed }: Doubts = {},
): Flow {
  const merged = mergeFieldLinks(fields);
  const mapped = merged.map(({ from, to }) => ({ from: [from], to: [to] }));
  const confirmed = mergeLinks([...links, ...mapped]);
  const except = assumed && mergeLinks([...assumed.except, ...mapped]);
  const all = provisional.length > 0 ? mergeLinks([...confirmed, ...provisional]) : confirmed;
  return {
    links: all,
    ...(merged.length > 0 && { fields: merged }),
    ...(pairCount(all) > pairCount(confirmed) && { confirmed }),
    ...(except && pairCount(all) > pairCount(except) && { assumed: { except } }),
  };
}

function pairCount(links: readonly Link[]): number {
  return links.reduce((sum, { from, to }) => sum + from.length * to.length, 0);
}

/** The flow with its links changed in one way, whether they are confirmed or provisional, and with these fields. */
export function mapLinks(
  flow: Flow,
  change: (links: readonly Link[]) => readonly Link[],
  fields?: readonly FieldLink[],
): Flow {
  const provisional = flow.confirmed && change(flow.links);
  const assumed = flow.assumed && { except: change(flow.assumed.except) };
  return flowOf(change(flow.confirmed ?? flow.links), fields, { provisional, assumed });
}

const sourceSetsOf = memoize(
  (links: readonly Link[]): ReadonlyMap<NodeId, ReadonlySet<NodeId>> =>
    new Map(
      links.flatMap(({ from, to }) => {
        const sources = new Set(from);
        return to.map((target) => [target, sources] as const);
      }),
    ),
);

/** Whether an edge that the flow has may not exist. */
export function isProvisionalIn({ provisional, confirmed }: Flow, source: NodeId, target: NodeId): boolean {
  if (provisional) return true;
  return confirmed !== undefined && !sourceSetsOf(confirmed).get(target)?.has(source);
}

/** Whether the flow has an edge only because its run read the one and wrote the other. */
export function isAssumedIn({ assumed }: Flow, source: NodeId, target: NodeId): boolean {
  return assumed !== undefined && !sourceSetsOf(assumed.except).get(target)?.has(source);
}

/** Groups targets by their set of sources, without ever listing the pairs. */
function mergeLinks(links: readonly Link[]): Link[] {
  const linksInto = new Map<NodeId, number[]>();
  for (const [index, link] of links.entries()) {
    if (link.from.length === 0) continue;
    for (const target of link.to) getOrCreate(linksInto, target, () => []).push(index);
  }
  const bySources = new Map<string, { from: NodeId[]; to: NodeId[] }>();
  const byLinks = new Map<string, { from: NodeId[]; to: NodeId[] }>();
  for (const target of [...linksInto.keys()].sort()) {
    const indexes = linksInto.get(target) ?? [];
    const group = getOrCreate(byLinks, indexes.join(), () => {
      const from = sortedUnique(indexes.flatMap((index) => links[index]?.from ?? []));
      return getOrCreate(bySources, from.join(), () => ({ from, to: [] }));
    });
    group.to.push(target);
  }
  return [...bySources.values()];
}

export function mergeFieldLinks(links: readonly FieldLink[]): FieldLink[] {
  return inKeyOrder(groupBy(links, (link) => link.to + link.from)).flatMap((pair) => {
    const [{ from, to }] = pair;
    const mappings = mergeMappings(pair.flatMap((link) => link.mappings));
    // A pair with no mapping is coarse as a whole.
    if (mappings.length === 0) return [];
    const vague = pair.flatMap((link) => link.coarse ?? []);
    const coarse = vague.includes(null) ? [null] : sortedUnique(vague.filter((field) => field !== null));
    const oneRunOnly = pair.every((link) => link.oneRunOnly);
    return { from, to, mappings, ...(coarse.length > 0 && { coarse }), ...(oneRunOnly && { oneRunOnly }) };
  });
}

function mergeMappings(mappings: readonly Mapping[]): Mapping[] {
  return inKeyOrder(groupBy(mappings, mappingKey)).map((same) => {
    const [first] = same;
    if (same.length === 1 && first.how.length < 2) return first;
    const how = groupBy(
      same.flatMap((mapping) => mapping.how),
      canonicalJson,
    );
    return {
      from: first.from,
      to: first.to,
      how: inKeyOrder(how).map(([transformation]) => transformation),
      ...(same.every((mapping) => mapping.inferred) && { inferred: true }),
      ...(same.some((mapping) => mapping.anyCase) && { anyCase: true }),
      ...(same.every((mapping) => mapping.foreign) && { foreign: true }),
    };
  });
}

function inKeyOrder<T>(groups: Map<string, T[]>): [T, ...T[]][] {
  return [...groups].sort(([a], [b]) => byText(a, b)).map(([, group]) => group as [T, ...T[]]);
}

function mappingKey(mapping: Mapping): string {
  return JSON.stringify([mapping.to, mapping.from]);
}

export function unionOf(flows: readonly Flow[]): Flow {
  const distinct = uniqueBy(flows, (flow) => flow);
  if (distinct.length === 1 && distinct[0]) return distinct[0];
  return flowOf(
    distinct.flatMap((flow) => flow.confirmed ?? flow.links),
    distinct.flatMap((flow) => flow.fields ?? []),
    {
      provisional: distinct.flatMap((flow) => (flow.confirmed ? flow.links : [])),
      assumed: distinct.some((flow) => flow.assumed)
        ? { except: distinct.flatMap((flow) => flow.assumed?.except ?? flow.links) }
        : undefined,
    },
  );
}

export function hasEdges(flow: Flow): boolean {
  return flow.links.length > 0;
}

/** The flow without its field edges: all that a walk over datasets needs. */
export const outlineOf = memoize(({ fields, ...outline }: Flow): Flow => outline);

/** The datasets that a flow reads. */
export const inputsOf = memoize(
  (flow: Flow): ReadonlySet<NodeId> => new Set(flow.links.flatMap((link) => link.from).filter(isDataset)),
);

/** The datasets that a flow writes. */
export const outputsOf = memoize(
  (flow: Flow): ReadonlySet<NodeId> => new Set(flow.links.flatMap((link) => link.to).filter(isDataset)),
);

export const datasetsOf = memoize(
  (flow: Flow): ReadonlySet<NodeId> => new Set([...inputsOf(flow), ...outputsOf(flow)]),
);

/** For each node that an edge enters, the nodes that its edges come from. */
export const sourcesIn = memoize(
  (flow: Flow): ReadonlyMap<NodeId, readonly NodeId[]> =>
    new Map(flow.links.flatMap(({ from, to }) => to.map((target) => [target, from] as const))),
);

/** For each node that an edge leaves, the links that it feeds. */
export const linksOutOf = memoize((flow: Flow): ReadonlyMap<NodeId, readonly Link[]> => {
  const links = new Map<NodeId, Link[]>();
  for (const link of flow.links)
    for (const source of link.from) getOrCreate(links, source, () => []).push(link);
  return links;
});

/** The edges of a flow that none of the others has. A confirmed edge is new beside a provisional one. */
export function edgesNotIn(flow: Flow, others: readonly Flow[]): Flow {
  const known = unionOf(others);
  const sure = known.confirmed ? { links: known.confirmed } : known;
  const links = linksNotIn(flow.confirmed ?? flow.links, sure);
  const provisional = flow.confirmed && linksNotIn(flow.links, known);
  const knownFields = new Map(known.fields?.map((link) => [link.to + link.from, link.mappings]));
  const fields = flow.fields?.map((link) => {
    const present = new Set(knownFields.get(link.to + link.from)?.map(mappingKey));
    return { ...link, mappings: link.mappings.filter((mapping) => !present.has(mappingKey(mapping))) };
  });
  const assumed = flow.assumed && { except: linksNotIn(flow.assumed.except, sure) };
  return flowOf(links, fields, { provisional, assumed });
}

function linksNotIn(links: readonly Link[], known: Flow): Link[] {
  return links.flatMap((link) =>
    [...groupBy(link.to, (target) => sourcesIn(known).get(target))].map(([sources, to]) => {
      const present = new Set(sources);
      return { from: link.from.filter((source) => !present.has(source)), to };
    }),
  );
}

export function withoutEdgesInto(flow: Flow, targets: ReadonlySet<NodeId>): Flow {
  return mapLinks(
    flow,
    (links) => links.map(({ from, to }) => ({ from, to: to.filter((target) => !targets.has(target)) })),
    flow.fields?.filter((link) => !targets.has(link.to)),
  );
}

/** Every input to every output; a job that lacks one side takes its place. */
export function allToAll(job: NodeId, inputs: readonly NodeId[], outputs: readonly NodeId[]): Link[] {
  if (inputs.length + outputs.length === 0) return [];
  return [{ from: inputs.length > 0 ? inputs : [job], to: outputs.length > 0 ? outputs : [job] }];
}
