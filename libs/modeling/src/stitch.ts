import { type Edge, edgesOwnedBy, fieldsOf, type GraphNode, isOrigin, nodesNamed, type View } from '#lineage';
import {
  byText,
  chunks,
  fold,
  getOrCreate,
  groupBy,
  isDataset,
  isJob,
  mustGet,
  type NodeId,
  type Origin,
  sortedUnique,
  unique,
  uniqueBy,
} from '#model';
import { aliasFix, fixForNames, type Side } from './fixes.js';
import { fieldKey, inEnvironments, likenessOf, type Profile, wordsOf } from './likeness.js';
import { bestFirst, isModeled, type Match, MATCHES_A_DATASET } from './match.js';
import { NearNames } from './near-names.js';
import { siblingMatches } from './siblings.js';

export interface InputDisagreement {
  readonly job: GraphNode;
  readonly sides: readonly {
    readonly origin: Origin;
    readonly source: string;
    readonly inputs: readonly GraphNode[];
  }[];
}

export interface Stitching {
  readonly matches: readonly Match[];
  /** Each `from` may feed its `to`. */
  readonly feeds: readonly Match[];
  readonly disagreements: readonly InputDisagreement[];
}

const LIKELY = 0.4;
/** A word or field that more datasets than this have picks none of them out. */
const COMMON = 200;

/** Suggests where parts of the graph should meet. It never merges anything. */
export async function stitch(view: View): Promise<Stitching> {
  const owned = new Map<NodeId, Edge[]>();
  for (const owners of chunks(await view.snapshot.links.flowOwners(view.asOf), 2000)) {
    for (const [owner, edges] of await edgesOwnedBy(view, owners)) owned.set(owner, edges);
  }
  const edges = [...owned.values()].flat();
  const ids = unique([...owned.keys(), ...edges.flatMap(({ from, to }) => [from, to])]);
  const nodes = new Map((await nodesNamed(view, ids)).map((node) => [node.id, node]));
  return {
    matches: await matchesIn(edges, nodes),
    feeds: await siblingMatches(view, owned),
    disagreements: await disagreementsIn(view, owned, nodes),
  };
}

const isFromEvents = ({ origins }: Edge): boolean =>
  origins.some((origin) => origin === 'OBSERVED' || origin === 'DECLARED');

async function matchesIn(all: readonly Edge[], nodes: ReadonlyMap<NodeId, GraphNode>): Promise<Match[]> {
  const edges = all.filter(({ from, to }) => from !== to);
  const [read, written] = [new Set(edges.map(({ from }) => from)), new Set(edges.map(({ to }) => to))];
  const datasets = (ids: NodeId[]): GraphNode[] =>
    sortedUnique(ids.filter(isDataset)).map((id) => mustGet(nodes, id));
  const deadEnds = (some: Edge[]): GraphNode[] =>
    datasets(some.map(({ to }) => to).filter((id) => !read.has(id)));
  const sources = async (some: Edge[]): Promise<GraphNode[]> => {
    const unwritten = datasets(some.map(({ from }) => from).filter((id) => !written.has(id)));
    const origins = await Promise.all(unwritten.map(isOrigin));
    return unwritten.filter((_, index) => !origins[index]);
  };
  const modeled = edges.filter(isModeled);
  const observed = edges.filter(isFromEvents);
  const inModels = new Set(modeled.flatMap(({ from, to }) => [from, to]));
  const nearNames = new NearNames(datasets([...written]), inModels);
  const alike = [
    ...(await pairUp(deadEnds(modeled), await sources(observed))),
    ...(await pairUp(deadEnds(observed), await sources(modeled))),
  ];
  const found = [
    ...caseTwinsAmong(datasets([...read, ...written]), written, inModels),
    ...(await sources(edges)).flatMap((node) => nearNames.matchesFor(node)),
    ...alike,
  ];
  // A thousand partitions that one rule would join are one suggestion.
  const pairs = uniqueBy(found.sort(bestFirst), ({ from, to }) => [from.id, to.id].sort().join());
  return uniqueBy(pairs, ({ fix }) => fix.yaml);
}

/** These are suggested even where both are written. */
function caseTwinsAmong(
  datasets: readonly GraphNode[],
  written: ReadonlySet<NodeId>,
  inModels: ReadonlySet<NodeId>,
): Match[] {
  const sideOf = ({ id, namespace, name }: GraphNode): Side => ({
    namespace,
    name,
    isModeled: inModels.has(id),
  });
  const byFoldedName = groupBy(datasets, (node) => JSON.stringify([fold(node.namespace), fold(node.name)]));
  const likeness = { score: 1, reasons: ['the names differ in letter case only'] };
  return [...byFoldedName.values()].flatMap((same) => {
    const [from, ...others] = same.sort((a, b) => Number(written.has(b.id)) - Number(written.has(a.id)));
    if (!from) return [];
    return others.map((to) => ({
      from,
      to,
      ...inEnvironments(likeness, from, to),
      fix: fixForNames(sideOf(from), sideOf(to)),
    }));
  });
}

/** Compares only datasets that share a word or a field, so that the work does not grow with every pair. */
async function pairUp(ends: readonly GraphNode[], starts: readonly GraphNode[]): Promise<Match[]> {
  if (ends.length === 0 || starts.length === 0) return [];
  const profile = async (node: GraphNode): Promise<Profile & { node: GraphNode; keys: string[] }> => {
    const fields = (await fieldsOf(node.view, node.ids)).map(({ name }) => name);
    const keys = [fold(node.name), ...wordsOf(node.name), ...fields.map((field) => `.${fieldKey(field)}`)];
    return { node, namespace: node.namespace, name: node.name, fields, keys };
  };
  const index = new Map<string, Awaited<ReturnType<typeof profile>>[]>();
  for (const start of await Promise.all(starts.map(profile)))
    for (const key of start.keys) getOrCreate(index, key, () => []).push(start);
  return (await Promise.all(ends.map(profile))).flatMap((end) =>
    unique(
      end.keys
        .map((key) => index.get(key) ?? [])
        .filter((having) => having.length <= COMMON)
        .flat(),
    )
      .map((start) => ({ from: end.node, to: start.node, ...likenessOf(end, start) }))
      .filter(({ score }) => score >= LIKELY)
      .map((match) => ({ ...match, ...inEnvironments(match, match.from, match.to) }))
      .sort(bestFirst)
      .slice(0, MATCHES_A_DATASET)
      .map((match) => ({ ...match, fix: aliasFix(match.from, match.to) })),
  );
}

async function disagreementsIn(
  view: View,
  owned: ReadonlyMap<NodeId, Edge[]>,
  nodes: ReadonlyMap<NodeId, GraphNode>,
): Promise<InputDisagreement[]> {
  const found = [...owned]
    .filter(([owner]) => isJob(owner))
    .map(async ([owner, edges]) => {
      const supports = edges.flatMap(({ from, supports: own }) => own.map(({ claim }) => ({ from, claim })));
      if (new Set(supports.map(({ claim }) => claim.id)).size < 2) return [];
      const claims = new Map((await view.holding([owner], 'flow')).map((claim) => [claim.id, claim]));
      const job = mustGet(nodes, owner);
      const sides = [
        ...groupBy(supports, ({ claim }) => `${claim.origin} ${mustGet(claims, claim.id).source}`),
      ]
        .sort(([a], [b]) => byText(a, b))
        .flatMap(([, own]) => {
          const inputs = sortedUnique(own.map(({ from }) => from).filter(isDataset)).map((id) =>
            mustGet(nodes, id),
          );
          const { origin, source } = mustGet(claims, own[0]?.claim.id ?? 0);
          // A source that names no input says nothing of them.
          return inputs.length > 0 ? [{ origin, source: source === owner ? job.name : source, inputs }] : [];
        });
      return uniqueBy(sides, ({ inputs }) => inputs.map(({ id }) => id).join()).length > 1
        ? [{ job, sides }]
        : [];
    });
  return (await Promise.all(found)).flat().sort((a, b) => byText(a.job.name, b.job.name));
}
