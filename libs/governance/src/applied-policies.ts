import { batched } from '#ledger';
import {
  type Arrival,
  arrivalBy,
  byName,
  everywhere,
  type GraphNode,
  nodesOfPlaces,
  nodesWithIds,
  perView,
  type Place,
  placeOf,
  placeOfNode,
  Stepper,
  type View,
  visitOf,
  wholeOf,
} from '#lineage';
import { byText, getOrCreate, groupBy, type NodeId, type RecordedClaim, uniqueBy } from '#model';
import type { DefinedTerm } from './glossary.js';
import { type Attachment, attachmentsOn, type DefinedPolicy, policiesIn } from './policies.js';
import { isOn, type Reach, Spread } from './spread.js';

/** How a policy comes to apply to a node, from the plainest way to the least. */
const WAYS = ['ATTACHED', 'TERM', 'DATASET', 'FIELD', 'UPSTREAM'] as const;

export interface AppliedPolicy {
  readonly policy: DefinedPolicy;
  readonly inherited: boolean;
  readonly through: (typeof WAYS)[number];
  readonly uncertain: boolean;
  /** The term that brings it to the start of its path. */
  readonly term: DefinedTerm | null;
  /** The claim that attaches it there. */
  readonly claim: RecordedClaim;
  readonly node: GraphNode;
  readonly reach: Reach;
}

/** The spread of policies over these nodes and all that can pass one on to them. */
export async function spreadAround(
  view: View,
  nodes: readonly GraphNode[],
  lookback: number,
): Promise<Spread> {
  const names = new Map<NodeId, readonly NodeId[]>(
    nodes.map((node) => [node.names[0].id, wholeOf(node).ids]),
  );
  if ([...(await policiesIn(view)).values()].some(({ propagates }) => propagates)) {
    const stepper = Stepper.in(view, { heading: 'UPSTREAM', lookback, withFields: false });
    let level = [...names.keys()].map((node): Arrival => ({ place: placeOf(node), by: null }));
    const visited = new Set(level.map(visitOf));
    while (level.length > 0) {
      await stepper.prepare(level.map(({ place }) => place));
      const arrivals = level.flatMap((arrival) => stepper.from(arrival).map(arrivalBy));
      level = arrivals.filter((arrival) => !visited.has(visitOf(arrival)) && visited.add(visitOf(arrival)));
      for (const { place } of level) names.set(place.node, stepper.namesOf(place.node));
    }
  }
  return Spread.of(view, lookback, await sourcesOn(view, names), new Set(names.keys()));
}

export async function spreadEverywhere(view: View, lookback: number): Promise<Spread> {
  const links = [
    ...(await everywhere(view, 'policyLink')).filter(({ value }) => !value.of),
    ...(await everywhere(view, 'termLink')),
  ];
  const nodes = [
    ...(
      await nodesWithIds(
        view,
        links.map(({ subject }) => subject),
      )
    ).values(),
  ];
  const names = new Map(nodes.map((node) => [node.names[0].id, wholeOf(node).ids]));
  return Spread.of(view, lookback, await sourcesOn(view, names), null);
}

/** In the order of ids, so that of two equal paths the same one is shown, whatever else a request asks about. */
function sourcesOn(view: View, names: ReadonlyMap<NodeId, readonly NodeId[]>): Promise<Attachment[]> {
  return attachmentsOn(
    view,
    [...names].sort(([a], [b]) => byText(a, b)),
  );
}

/** By lookback. The nodes that one turn of a request asks about share one spread, which later turns use again. */
const spreadsIn = perView<Map<number, (node: GraphNode) => Promise<Spread>>>(() => new Map());

function spreadOver(node: GraphNode, lookback: number): Promise<Spread> {
  const { view } = node;
  return getOrCreate(spreadsIn(view), lookback, () => {
    const known = new Map<NodeId, Promise<Spread>>();
    const load = batched<GraphNode, Spread>(async (nodes) => {
      const spread = await spreadAround(view, nodes, lookback);
      return nodes.map(() => spread);
    });
    return (asked) => getOrCreate(known, asked.names[0].id, () => load(asked));
  })(node);
}

export async function policiesOf(node: GraphNode, lookback = 0): Promise<AppliedPolicy[]> {
  if ((await policiesIn(node.view)).size === 0) return [];
  const spread = await spreadOver(node, lookback);
  const applied = spread.at(node.names[0].id).flatMap((reach) => appliedBy(reach, node, spread) ?? []);
  const rank = ({ uncertain, through }: AppliedPolicy): number =>
    Number(uncertain) * WAYS.length + WAYS.indexOf(through);
  return uniqueBy(
    applied.sort((a, b) => rank(a) - rank(b)),
    ({ policy }) => policy,
  ).sort((a, b) => byText(a.policy.id, b.policy.id));
}

function appliedBy(reach: Reach, node: GraphNode, spread: Spread): AppliedPolicy | null {
  const {
    place,
    step,
    source: { policy, term, claim },
  } = reach;
  if (node.kind === 'JOB' && step) return null;
  if (node.field !== null && !isOn(reach, node.field)) return null;
  const here = term ? 'TERM' : 'ATTACHED';
  const beside = place.field === null ? 'DATASET' : 'FIELD';
  const through = step ? 'UPSTREAM' : place.field === node.field ? here : beside;
  if (through !== here && node.field !== null && spread.excepts(policy.id, placeOfNode(node))) return null;
  const isPart = node.field !== null && node.field.length > (place.field?.length ?? -1);
  const uncertain = reach.uncertain || (reach.partial && isPart);
  return { policy, inherited: through !== 'ATTACHED', through, uncertain, term, claim, node, reach };
}

export interface PathStep {
  readonly node: GraphNode;
  /** The job that carried it here. */
  readonly via: GraphNode | null;
  readonly coarse: boolean;
}

const nodeLoaderIn = perView((view) => batched<Place, GraphNode>((places) => nodesOfPlaces(view, places)));

/** From where the policy is attached to the node, both included. */
export async function pathOf({ node, reach }: Pick<AppliedPolicy, 'node' | 'reach'>): Promise<PathStep[]> {
  const steps: { place: Place; via: NodeId | null; coarse: boolean }[] = [];
  for (let at: Reach | undefined = reach; at; at = at.step?.previous) {
    const { place, step } = at;
    steps.unshift({ place, via: step?.via ?? null, coarse: step?.coarse ?? false });
    if (step && step.from.id !== step.previous.place.id)
      steps.unshift({ place: step.from, via: null, coarse: false });
  }
  const nodeAt = nodeLoaderIn(node.view);
  const path = await Promise.all(
    steps.map(async ({ place, via, coarse }) => {
      const [here, job] = await Promise.all([nodeAt(place), via === null ? null : nodeAt(placeOf(via))]);
      return { node: here, via: job, coarse };
    }),
  );
  return reach.place.id === node.id ? path : [...path, { node, via: null, coarse: false }];
}

/** Every dataset, job and field that a policy is attached to or has reached. */
export async function reachOf(policy: DefinedPolicy): Promise<AppliedPolicy[]> {
  const spread = await spreadEverywhere(policy.view, 0);
  const reaches = uniqueBy(
    spread.all().filter(({ source }) => source.policy === policy),
    ({ place }) => place.id,
  );
  const nodes = await nodesOfPlaces(
    policy.view,
    reaches.map(({ place }) => place),
  );
  const byPlace = groupBy(reaches, ({ place }) => place.id);
  return nodes
    .sort(byName)
    .flatMap((node) => (byPlace.get(node.id) ?? []).flatMap((reach) => appliedBy(reach, node, spread) ?? []));
}
