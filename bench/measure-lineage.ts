import { check } from './check.js';
import type { Client } from './client.js';
import { type Dataset, type Estate, HISTORY, HOUR } from './estate.js';
import type { FirstLoad } from './measure-intake.js';
import { modelFiles } from './model-files.js';
import { between, seeded, shuffled } from './random.js';
import { type Latency, latencyOf, percentile, timed } from './timing.js';

const KINDS = ['today', 'past', 'governed'] as const;
type Kind = (typeof KINDS)[number];

export type LineageFigures = Record<Kind, Latency & { readonly medianNodes: number }>;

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

export const rootsNeeded = (queries: number): number => (WARM_UPS + queries) * KINDS.length;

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

export async function measureLineage(
  client: Client,
  estate: Estate,
  recorded: FirstLoad['recorded'],
  queries: number,
): Promise<LineageFigures> {
  const random = seeded(estate.size.seed, queries);
  const pastMoment = (): Moment => ({
    asOf: new Date(between(random, HISTORY.from + HOUR, HISTORY.to)).toISOString(),
    knownAt: new Date(between(random, recorded.from, recorded.to)).toISOString(),
  });
  const roots = estate.roots();
  const samples: { kind: Kind; ms: number; nodes: number }[] = [];
  for (let turn = -WARM_UPS; turn < queries; turn++) {
    // The kinds take turns in a random order, so that none always inherits the garbage of the heaviest.
    for (const kind of shuffled(random, KINDS)) {
      const root = roots.pop();
      check(root, 'The estate has run out of roots.');
      const at = kind === 'past' ? pastMoment() : {};
      const { result, ms } = await timed(() =>
        upstreamOf(client, root, at, kind === 'governed' ? GOVERNANCE : ''),
      );
      checkWalk(result, root, at);
      if (kind === 'governed') checkGovernance(result);
      if (turn >= 0) samples.push({ kind, ms, nodes: result.nodes.length });
    }
  }
  const figuresOf = (kind: Kind): LineageFigures[Kind] => {
    const own = samples.filter((sample) => sample.kind === kind);
    const sizes = own.map(({ nodes }) => nodes);
    return { ...latencyOf(own.map(({ ms }) => ms)), medianNodes: percentile(sizes, 50) };
  };
  return { today: figuresOf('today'), past: figuresOf('past'), governed: figuresOf('governed') };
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
