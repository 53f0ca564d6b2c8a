import { check } from './check.js';
import type { Client } from './client.js';
import { type Dataset, type Estate, HISTORY, HOUR } from './estate.js';
import { sendSingly } from './load-driver.js';
import type { FirstLoad } from './measure-intake.js';
import { modelFiles } from './model-files.js';
import type { Plan } from './plan.js';
import { between, type Random, range, seeded, shuffled } from './random.js';
import { type Latency, latencyOf, median, medianOfEach, repeated, timed } from './timing.js';

const KINDS = ['today', 'past', 'governed'] as const;
type Kind = (typeof KINDS)[number];

export type Walks = Latency & { readonly nodes: number };
export type BusyWalks = Walks & { readonly eventsPerSecond: number };
export type LineageFigures = Record<Kind, Walks>;

interface Sample {
  readonly kind: Kind;
  readonly ms: number;
  readonly nodes: number;
}

interface Moment {
  readonly asOf: string;
  readonly knownAt: string;
}

interface Lineage {
  readonly at: Moment;
  readonly truncated: boolean;
  readonly nodes: readonly {
    readonly kind: string;
    readonly name: string;
    readonly owners?: readonly unknown[];
    readonly terms?: readonly unknown[];
    readonly policies?: readonly unknown[];
  }[];
  readonly edges: readonly unknown[];
}

const WARM_UPS = 5;
/** Well under the smallest upstream of a root, and well over a walk that stopped early. */
const LEAST_NODES = 400;
const GOVERNANCE =
  'owners { role party { id name } } terms { id name } policies { inherited policy { id name } }';

export const rootsNeeded = ({ repeats, queries }: Plan): number =>
  WARM_UPS * KINDS.length + repeats * queries * (KINDS.length + 1);

export async function applyModels(client: Client, estate: Estate): Promise<void> {
  for (const source of modelFiles(estate)) {
    const { applyModel } = await client.query<{ applyModel: { commit: string | null } }>(
      'mutation ($source: String!) { applyModel(source: $source, bypassReview: true) { commit } }',
      { source },
    );
    check(applyModel.commit, 'A model file changed nothing.');
  }
}

export async function upstreamOf(
  client: Client,
  root: Dataset,
  at: Partial<Moment>,
  more = '',
): Promise<Lineage> {
  const { lineage } = await client.query<{ lineage: Lineage }>(
    `query ($root: NodeRef!, $at: At) {
      lineage(of: $root, direction: UPSTREAM, at: $at) {
        at { asOf knownAt } truncated nodes { id kind namespace name ${more} } edges { from to via }
      }
    }`,
    { root, at },
  );
  return lineage;
}

/** Asks for upstreams, each from a root that no other question has used. */
export class Walker {
  private readonly roots: Dataset[];
  private readonly random: Random;

  constructor(
    private readonly client: Client,
    estate: Estate,
    private readonly recorded: FirstLoad['recorded'],
  ) {
    this.roots = estate.roots();
    this.random = seeded(estate.size.seed, estate.size.jobs);
  }

  async measure({ repeats, queries }: Plan): Promise<LineageFigures> {
    // The kinds take turns in a random order, so that none always inherits the garbage of the heaviest.
    const turns = (count: number): Promise<Sample[]> =>
      this.walkEach(range(count).flatMap(() => shuffled(this.random, KINDS)));
    await turns(WARM_UPS);
    const rounds = await repeated(repeats, () => turns(queries));
    const figuresOf = (kind: Kind): Walks =>
      medianOfEach(rounds.map((samples) => summaryOf(samples.filter((sample) => sample.kind === kind))));
    return { today: figuresOf('today'), past: figuresOf('past'), governed: figuresOf('governed') };
  }

  async duringIntake(events: Iterator<string>, queries: number): Promise<BusyWalks> {
    const done = new AbortController();
    const [{ eventsPerSecond }, samples] = await Promise.all([
      sendSingly(this.client, events, done.signal),
      this.walkEach(range(queries).map(() => 'today')).finally(() => done.abort()),
    ]);
    return { ...summaryOf(samples), eventsPerSecond };
  }

  private async walkEach(kinds: readonly Kind[]): Promise<Sample[]> {
    const samples: Sample[] = [];
    for (const kind of kinds) {
      const root = this.roots.pop();
      check(root, 'The estate has run out of roots.');
      const at = kind === 'past' ? this.pastMoment() : {};
      const { result, ms } = await timed(() =>
        upstreamOf(this.client, root, at, kind === 'governed' ? GOVERNANCE : ''),
      );
      checkWalk(result, root, at);
      if (kind === 'governed') checkGovernance(result);
      samples.push({ kind, ms, nodes: result.nodes.length });
    }
    return samples;
  }

  private pastMoment(): Moment {
    const { random, recorded } = this;
    return {
      asOf: new Date(between(random, HISTORY.from + HOUR, HISTORY.to)).toISOString(),
      knownAt: new Date(between(random, recorded.from, recorded.to)).toISOString(),
    };
  }
}

export function summaryOf(samples: readonly { ms: number; nodes: number }[]): Walks {
  return { ...latencyOf(samples.map(({ ms }) => ms)), nodes: median(samples.map(({ nodes }) => nodes)) };
}

function checkWalk({ at, nodes, edges, truncated }: Lineage, root: Dataset, asked: Partial<Moment>): void {
  check(
    nodes[0]?.name === root.name && nodes.length >= LEAST_NODES && edges.length >= nodes.length && !truncated,
    `The upstream of ${root.name} is incomplete: ${nodes.length} nodes and ${edges.length} edges.`,
  );
  if (!asked.asOf || !asked.knownAt) return;
  check(
    Date.parse(at.asOf) === Date.parse(asked.asOf) && Date.parse(at.knownAt) <= Date.parse(asked.knownAt),
    `Asked at ${JSON.stringify(asked)} and answered at ${JSON.stringify(at)}.`,
  );
}

function checkGovernance({ nodes }: Lineage): void {
  for (const { kind, name, owners, terms, policies } of nodes) {
    if (kind !== 'DATASET') continue;
    check(owners?.length && terms?.length && policies?.length, `${name} lacks its owner, term or policy.`);
  }
}
