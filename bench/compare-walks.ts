// Marquez's lineage call goes both ways, so it gives just an upstream only where nothing else touches that upstream.
import { check } from './check.js';
import type { Backend, Client } from './client.js';
import { type Dataset, type Estate, HISTORY, HOUR, type JobVersion, LAYERS } from './estate.js';
import { runEvents } from './events.js';
import { sendInBatches } from './load-driver.js';
import { summaryOf, upstreamOf, type Walks } from './measure-lineage.js';
import type { Plan } from './plan.js';
import { medianOfEach, repeated, timed } from './timing.js';

export interface ComparedWalks {
  /** Both ways from roots of the estate, by Marquez's call. */
  readonly around: Record<'peer' | 'varve', Walks>;
  readonly alone: Record<'peer' | 'varve' | 'varveByMarquezCall', Walks>;
}

interface Node {
  readonly kind: string;
  readonly name: string;
}

/** A copy of one root's upstream, under names of its own. */
interface Island {
  readonly root: Dataset;
  readonly jobs: readonly JobVersion[];
}

/** In jobs. Marquez's time grows with the depth, so an island gets the least that reaches its first layer. */
const DEPTH = { around: 6, alone: LAYERS - 1 };
const WARM_UPS = 5;

/** Asks both for the same nodes. Null if the peer does not serve Marquez's call. */
export async function compareWalks(
  peer: Backend,
  varve: Client,
  estate: Estate,
  plan: Plan,
): Promise<ComparedWalks | null> {
  const roots = estate.roots();
  check(roots[0], 'The estate has no root.');
  if (!(await graphAround(peer, roots[0], 1).catch((error: unknown) => console.error(String(error)))))
    return null;
  const aroundOn = (backend: Backend): Promise<Walks> =>
    measure(plan, roots, (root) => graphAround(backend, root, DEPTH.around));
  const around = { peer: await aroundOn(peer), varve: await aroundOn(varve) };
  check(around.peer.nodes === around.varve.nodes, `The graphs differ in size: ${JSON.stringify(around)}`);
  return { around, alone: await compareIslands(peer, varve, estate, plan) };
}

async function compareIslands(
  peer: Backend,
  varve: Client,
  estate: Estate,
  plan: Plan,
): Promise<ComparedWalks['alone']> {
  const lastJobs = estate.lastJobs().slice(0, 1 + plan.repeats * plan.queries);
  const copies = (label: string): Island[] =>
    lastJobs.map((job) => islandOf(estate.upstreamOf(job), `${label}${job}`));
  // Varve is asked in two ways, and gets fresh roots for each.
  const [shared, own] = [copies('a'), copies('b')];
  await sendInBatches(varve, eventsOf([...shared, ...own]));
  // Each island in order, since Marquez fails one of two events that name a new dataset at once.
  await Promise.all(
    shared.map(async (island) => {
      for (const event of eventsOf([island])) await peer.sendEvent(event);
    }),
  );
  const byMarquezCall = (backend: Backend): Promise<Walks> =>
    measure(plan, shared, ({ root }) => graphAround(backend, root, DEPTH.alone), checkIsland);
  return {
    peer: await byMarquezCall(peer),
    varveByMarquezCall: await byMarquezCall(varve),
    varve: await measure(
      plan,
      own,
      async ({ root }) => (await upstreamOf(varve, root, {})).nodes,
      checkIsland,
    ),
  };
}

/** Warms up on the first question, and times each of the others once. */
async function measure<Question>(
  { repeats, queries }: Plan,
  questions: readonly Question[],
  ask: (question: Question) => Promise<readonly Node[]>,
  checkAnswer?: (question: Question, nodes: readonly Node[]) => void,
): Promise<Walks> {
  const walk = async (index: number): Promise<{ ms: number; nodes: number }> => {
    const question = questions[index];
    check(question, 'The estate has run out of roots.');
    const { result: nodes, ms } = await timed(() => ask(question));
    checkAnswer?.(question, nodes);
    return { ms, nodes: nodes.length };
  };
  await repeated(WARM_UPS, () => walk(0));
  const rounds = await repeated(repeats, (round) =>
    repeated(queries, (query) => walk(1 + round * queries + query)),
  );
  return medianOfEach(rounds.map(summaryOf));
}

function islandOf(upstream: readonly JobVersion[], label: string): Island {
  const copy = ({ namespace, name }: Dataset): Dataset => ({ namespace, name: `${name}_${label}` });
  const jobs = upstream.map(({ name, feed, tables, output, addedColumns }) => ({
    name: `${name}_${label}`,
    feed: copy(feed),
    tables: tables.map(copy),
    output: copy(output),
    addedColumns,
  }));
  check(jobs[0], 'An upstream has no job.');
  return { root: jobs[0].output, jobs };
}

/** Only each run's COMPLETE, which halves the peer's load. */
function* eventsOf(islands: readonly Island[]): Generator<string, void> {
  for (const { jobs } of islands)
    for (const job of jobs.toReversed()) yield runEvents(job, HISTORY.to - HOUR)[1];
}

function checkIsland({ root, jobs }: Island, nodes: readonly Node[]): void {
  const expected = jobs.flatMap(({ feed, output }) => [feed.name, output.name]).sort();
  const datasets = nodes.filter(({ kind }) => kind === 'DATASET').map(({ name }) => name);
  check(
    datasets.sort().join() === expected.join() && nodes.length === expected.length + jobs.length,
    `The lineage of ${root.name} is not its upstream: ${nodes.length} nodes, for ${expected.length + jobs.length}.`,
  );
}

async function graphAround(backend: Backend, { namespace, name }: Dataset, depth: number): Promise<Node[]> {
  const nodeId = encodeURIComponent(`dataset:${namespace}:${name}`);
  const answer = await backend.ask(`/api/v1/lineage?nodeId=${nodeId}&depth=${depth}`);
  const { graph } = JSON.parse(answer) as { graph?: { type: string; data: { name: string } }[] };
  check(graph && graph.length > 1, `The lineage of ${name} is empty.`);
  return graph.map(({ type, data }) => ({ kind: type, name: data.name }));
}
