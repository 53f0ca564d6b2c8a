import {
  blindSpotId,
  byText,
  getOrCreate,
  groupBy,
  isDataset,
  mustGet,
  type NodeId,
  type Origin,
  sortedUnique,
  unique,
} from '#model';
import { type Edge, isConfirmed, type Support } from './edge.js';
import { edgesOwnedBy } from './estate.js';
import { type GraphNode, nodesWithIds } from './nodes.js';
import type { View } from './view.js';

/** A job to which its sources give different inputs for the same output. */
interface InputConflict {
  readonly id: string;
  readonly node: GraphNode;
  readonly description: string;
}

/** What one source says of a job. */
interface Side {
  readonly origin: Origin;
  /** It gives the confirmed inputs of each output. */
  readonly feeds: Map<NodeId, NodeId[]>;
  /** It holds every input that the source knows of, also as a guess or within the lookback. */
  readonly known: Set<NodeId>;
}

const SPEAKERS: Readonly<Record<Origin, string>> = {
  OBSERVED: 'its runs read',
  DECLARED: 'its job event gives',
  SCANNED: 'its source code reads',
  MODELED: 'a model gives',
};

const NAMES_SHOWN = 8;

/** A job's events may have several flows at once, and a model has one at a time. */
const sideOf = ({ claim }: Support): string =>
  claim.origin === 'MODELED' || claim.origin === 'SCANNED' ? `${claim.origin} ${claim.id}` : claim.origin;

export async function inputConflictsOf(
  view: View,
  nodes: readonly GraphNode[],
  edges: readonly Edge[],
  lookback: number,
): Promise<InputConflict[]> {
  const sources = new Map<NodeId, Set<string>>();
  for (const { supports } of edges)
    for (const support of supports)
      getOrCreate(sources, support.claim.subject, () => new Set()).add(sideOf(support));
  const jobs = nodes.filter(({ id, kind }) => kind === 'JOB' && (sources.get(id)?.size ?? 0) > 1);
  if (jobs.length === 0) return [];

  const ids = jobs.map(({ id }) => id);
  const owned = await edgesOwnedBy(view, ids, { shared: true, lookback });
  const conflicts = jobs.flatMap((node) => {
    const sides = sidesOf(node.id, owned.get(node.id) ?? []);
    const involved = sides.filter((a) =>
      sides.some((b) => disputed(a, b).length + disputed(b, a).length > 0),
    );
    const evidence = involved.flatMap((a) =>
      involved.flatMap((b) => disputed(a, b).map((input) => `${a.origin} ${input} ${b.origin}`)),
    );
    return involved.length > 0 ? [{ node, involved, id: blindSpotId(...sortedUnique(evidence)) }] : [];
  });
  const named = await nodesWithIds(
    view,
    unique(conflicts.flatMap(({ involved }) => involved.flatMap(inputsIn))),
  );
  return conflicts.map(({ node, involved, id }) => {
    const words = involved.map((side) => {
      const own = new Set(involved.flatMap((other) => disputed(side, other)));
      const names = (isOwn: boolean): string[] =>
        inputsIn(side)
          .filter((input) => own.has(input) === isOwn)
          .map((input) => mustGet(named, input).name)
          .sort(byText);
      return `${SPEAKERS[side.origin]} ${listed([...names(true), ...names(false)])}`;
    });
    return { id, node, description: `Its sources disagree on its inputs: ${words.sort(byText).join('; ')}.` };
  });
}

function sidesOf(job: NodeId, edges: readonly Edge[]): Side[] {
  // A table that is merged into is listed as an input by some sources and not by others.
  const crossing = edges.filter(({ from, to }) => isDataset(from) && from !== to);
  const said = crossing.flatMap((edge) =>
    edge.ended
      ? []
      : edge.supports.filter(({ claim }) => claim.subject === job).map((support) => ({ edge, support })),
  );
  const recent = groupBy(
    crossing.flatMap(({ from, recent: supports }) => supports.map((support) => ({ from, support }))),
    ({ support }) => support.claim.origin,
  );
  const confirmed = said.filter(({ support }) => isConfirmed(support) && !support.claim.value.provisional);
  return [...groupBy(confirmed, ({ support }) => sideOf(support)).values()].flatMap((own) => {
    const origin = own[0]?.support.claim.origin;
    if (!origin) return [];
    const feeds = new Map<NodeId, NodeId[]>();
    for (const { edge } of own) getOrCreate(feeds, edge.to, () => []).push(edge.from);
    const besides = (recent.get(origin) ?? []).filter(
      ({ support }) => support.claim.subject === job && (origin === 'OBSERVED' || !isConfirmed(support)),
    );
    const known = new Set([...own.map(({ edge }) => edge.from), ...besides.map(({ from }) => from)]);
    return [{ origin, feeds, known }];
  });
}

/**
 * Gives the inputs that one source gives an output of both, and that the other does not know the job to read at all.
 * Runs often link every input to every output, so a finer pairing by another source is no conflict.
 */
function disputed(side: Side, other: Side): NodeId[] {
  return [...side.feeds].flatMap(([output, inputs]) =>
    other.feeds.has(output) ? inputs.filter((input) => !other.known.has(input)) : [],
  );
}

const inputsIn = ({ feeds }: Side): NodeId[] => unique([...feeds.values()].flat());

function listed(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return names.slice(0, NAMES_SHOWN).join(', ') + more;
}
