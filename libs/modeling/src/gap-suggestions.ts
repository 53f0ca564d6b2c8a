import { batched } from '#ledger';
import { asSpelled, type GraphNode, lineageOfAll, nodesNamed, perView, type View, wholeOf } from '#lineage';
import { groupBy, isDataset, type NodeId, unique, uniqueBy } from '#model';
import { isModeled, type Match } from './match.js';
import { folderOfAnyFile, stemOf } from './name-forms.js';
import { keysOf, NearNames } from './near-names.js';
import { siblingMatchesAround } from './siblings.js';

/** The database tries each word on each name. Past this many it is cheaper to read all the names once. */
const MAX_WORDS = 32;

const suggestionsIn = perView((view) =>
  batched<GraphNode, Match[]>(async (nodes) => {
    const distinct = uniqueBy(nodes, ({ id }) => id);
    const near = await nearMatches(
      view,
      distinct.filter(({ kind }) => kind === 'DATASET'),
    );
    const siblings = await siblingMatchesAround(
      view,
      distinct.filter(({ kind }) => kind === 'JOB'),
    );
    const byWriter = groupBy(siblings, ({ writer }) => writer.id);
    return nodes.map(({ id }) => near.get(id) ?? byWriter.get(id) ?? []);
  }),
);

/** What may close a gap: a near name for a dataset that nothing writes, or a sibling for a job that reads nothing. */
export function suggestionsFor(node: GraphNode, reason: string): Promise<Match[]> {
  if (reason === 'BLIND_SPOT' || (node.kind !== 'JOB' && reason === 'UNKNOWN_INPUTS'))
    return Promise.resolve([]);
  return suggestionsIn(node.view)(wholeOf(node));
}

async function nearMatches(view: View, unwritten: readonly GraphNode[]): Promise<Map<NodeId, Match[]>> {
  const candidates = await candidatesFor(view, unwritten);
  if (candidates.length === 0) return new Map();
  const writes = await lineageOfAll(view, candidates, { direction: 'UPSTREAM', depth: 1 });
  const reads = await lineageOfAll(view, unwritten, { direction: 'DOWNSTREAM', depth: 1 });
  const written = new Set(writes.edges.filter(({ from, to }) => from !== to).map(({ to }) => to));
  const modeled = new Set(
    [...writes.edges, ...reads.edges].filter(isModeled).flatMap(({ from, to }) => [from, to]),
  );
  const index = new NearNames(
    candidates.filter(({ id }) => written.has(id)),
    modeled,
  );
  return new Map(unwritten.map((node) => [node.id, index.matchesFor(node)]));
}

/** The other datasets with a near name, found without reading the graph. */
async function candidatesFor(view: View, unwritten: readonly GraphNode[]): Promise<GraphNode[]> {
  const own = unwritten.flatMap(({ names }) => names);
  if (own.length === 0) return [];
  const words = unique(
    own
      .flatMap(({ name }) => [name, folderOfAnyFile(name) ?? name])
      .map((name) => longestWordOf(stemOf(name))),
  );
  const { names } = view.snapshot;
  const alike = await (words.length > MAX_WORDS ? names.all() : names.holdingAny(words));
  const keys = new Set(own.flatMap((name) => keysOf(name, 'read')));
  const ownIds = new Set(own.map(({ id }) => id));
  const near = alike.filter(
    (one) => isDataset(one.id) && !ownIds.has(one.id) && keysOf(one, 'written').some((key) => keys.has(key)),
  );
  return nodesNamed(
    view,
    (await asSpelled(view, near)).map(({ id }) => id),
  );
}

/** It is taken from the last part of a path, since another spelling may have the rest in its namespace. */
function longestWordOf(stem: string): string {
  const words = stem.slice(stem.lastIndexOf('/') + 1).split(/[^\p{L}\p{N}]+/u);
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest));
}
