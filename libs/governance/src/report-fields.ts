import {
  type Edge,
  explainsValue,
  fieldsOf,
  type GraphNode,
  graphNode,
  isOrigin,
  type Lineage,
  lineageOf,
  lineageOfAll,
  mappingsOn,
} from '#lineage';
import { groupBy, type NodeId, unique } from '#model';
import { mayNotTell, pastTheLimit } from './verdicts.js';

/** A dataset's fields: those of its schema and models, then those that only a mapping into it names. */
export async function allFieldsOf(dataset: GraphNode, lookback: number): Promise<GraphNode[]> {
  if (dataset.kind !== 'DATASET') return [];
  const [known, { edges }] = await Promise.all([
    fieldsOf(dataset.view, dataset.ids),
    // A field that the limit left out would go unchecked, and one step has been read whole in any case.
    lineageOf(dataset, { direction: 'UPSTREAM', depth: 1, lookback, withFields: true, maxEdges: Infinity }),
  ]);
  const mapped = edges
    .flatMap(mappingsOn)
    .flatMap(({ to }) => to ?? [])
    .sort();
  return unique([...known.map(({ name }) => name), ...mapped]).map((name) =>
    graphNode(dataset.view, dataset.names, name),
  );
}

/** How far back a field can be followed. */
export type Tracing = 'EXACT' | 'COARSE' | 'UNTRACED' | 'CANNOT_TELL';

export const isTraced = (tracing: Tracing): boolean => tracing === 'EXACT' || tracing === 'COARSE';

export interface Traces {
  readonly lineage: Lineage;
  readonly tracingOf: (field: GraphNode) => Tracing;
  /** Gives the reason for `CANNOT_TELL`, and null for any other tracing. */
  readonly reasonOf: (field: GraphNode) => string | null;
  /** The nodes that only provisional edges feed. */
  readonly guessed: readonly NodeId[];
}

const BLIND = 'Its trace passes a blind spot that nobody has accepted.';
const PROVISIONAL = 'Its trace rests on a provisional edge, which may not exist.';

/** Gives a function that finds all that these edges lead to from some nodes, which are included. */
function follower(edges: readonly Edge[]): (starts: readonly NodeId[]) => Set<NodeId> {
  const leaving = groupBy(edges, ({ from }) => from);
  return (starts) => {
    const reached = new Set(starts);
    for (const id of reached) for (const { to } of leaving.get(id) ?? []) reached.add(to);
    return reached;
  };
}

async function originsIn({ nodes }: Lineage): Promise<NodeId[]> {
  return (await Promise.all(nodes.map(async (node) => ((await isOrigin(node)) ? [node.id] : [])))).flat();
}

/** Gives the gaps at which the upstream stops, which it does not at a blind spot. */
function endsIn({ gaps }: Lineage): NodeId[] {
  return gaps.flatMap(({ node, reason }) => (reason === 'BLIND_SPOT' ? [] : node));
}

/** A job stands beside its edges and not on them, so its blind spot is counted on what they lead to. */
function blindIn({ edges, gaps, blindSpots }: Lineage): NodeId[] {
  const open = new Set(blindSpots.flatMap(({ node, acceptance }) => (acceptance ? [] : node.id)));
  return [
    ...gaps.flatMap(({ node, reason }) => (reason === 'BLIND_SPOT' ? node : [])),
    ...edges.flatMap(({ via, to }) => (via !== null && open.has(via) ? to : [])),
  ];
}

/** The nodes of an upstream that would have no source if its provisional edges turned out not to exist. */
export async function guessedIn(lineage: Lineage): Promise<NodeId[]> {
  const { view, edges, frontier } = lineage;
  const guesses = edges.filter(({ provisional }) => provisional);
  if (guesses.length === 0 || !mayNotTell(view)) return [];
  const ends = [...(await originsIn(lineage)), ...endsIn(lineage), ...frontier];
  const fed = follower(edges.filter((edge) => !edge.provisional && explainsValue(edge)))(ends);
  return unique(guesses.map(({ to }) => to)).filter((id) => !fed.has(id));
}

/** A field is traced when every branch of its trace ends at a declared origin. One walk serves all the fields. */
export async function tracesOf(
  { view }: GraphNode,
  fields: readonly GraphNode[],
  lookback: number,
): Promise<Traces> {
  const lineage = await lineageOfAll(view, fields, { direction: 'UPSTREAM', lookback });
  const { edges, frontier } = lineage;
  const downstreamOf = follower(edges);
  const rooted = downstreamOf([...(await originsIn(lineage)), ...frontier]);
  // A circle that nothing feeds has no gap and no origin, and leaves all that it feeds unexplained.
  const adrift = edges.flatMap(({ from }) => (rooted.has(from) ? [] : [from]));
  const broken = downstreamOf([...endsIn(lineage), ...adrift]);
  const blind = downstreamOf(blindIn(lineage));
  const vague = downstreamOf(edges.filter(({ coarse }) => coarse).map(({ to }) => to));
  const guessed = await guessedIn(lineage);
  const cut = downstreamOf(frontier);
  const unsure = downstreamOf(guessed);
  const tracingOf = ({ id }: GraphNode): Tracing => {
    if (broken.has(id) || !rooted.has(id)) return 'UNTRACED';
    if (blind.has(id)) return 'CANNOT_TELL';
    if (cut.has(id) || unsure.has(id)) return mayNotTell(view) ? 'CANNOT_TELL' : 'UNTRACED';
    return vague.has(id) ? 'COARSE' : 'EXACT';
  };
  const reasonOf = (field: GraphNode): string | null => {
    if (tracingOf(field) !== 'CANNOT_TELL') return null;
    if (blind.has(field.id)) return BLIND;
    return cut.has(field.id) ? pastTheLimit(view) : PROVISIONAL;
  };
  return { lineage, tracingOf, reasonOf, guessed };
}
