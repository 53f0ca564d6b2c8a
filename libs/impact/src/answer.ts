import type { DefinedPolicy, Party, PathStep } from '#governance';
import { batched } from '#ledger';
import { type GraphNode, nodesOfPlaces, perView, type Place, type View } from '#lineage';
import { byText, groupBy, isDataset, OWNER, uniqueBy } from '#model';
import type { Affected, Effect } from './affected.js';
import type { Hit } from './hit.js';

export type Limit = 'EDGES' | 'TIMES';

export interface Heading {
  readonly view: View;
  readonly lookback: number;
  /** The question in words. */
  readonly title: string;
  readonly notes?: readonly string[];
  readonly limits?: readonly Limit[];
}

export interface Impact extends Required<Heading> {
  readonly truncated: boolean;
  readonly reports: readonly Affected[];
  readonly stalledReports: readonly GraphNode[];
  readonly datasets: readonly Affected[];
  readonly jobs: readonly Affected[];
  readonly owners: readonly { party: Party; stakes: readonly { node: GraphNode; role: string }[] }[];
  readonly unowned: readonly GraphNode[];
  readonly policies: readonly { policy: DefinedPolicy; nodes: readonly GraphNode[] }[];
}

/** `affected` is in rank order, and parties and their stakes follow that. */
export function answerOf(
  { notes = [], limits = [], ...heading }: Heading,
  affected: readonly Affected[],
): Impact {
  const reports = affected.filter(({ isReport }) => isReport);
  const datasets = affected.filter(({ isReport, node }) => !isReport && node.kind === 'DATASET');
  const jobs = affected.filter(({ node }) => node.kind === 'JOB');
  const all = [...reports, ...datasets, ...jobs];
  const stakes = all.flatMap(({ node, owners, fields }) => [
    ...owners.map(({ party, role }) => ({ party, role, node })),
    ...fields.flatMap((field) =>
      field.owners
        .filter(({ inheritedFrom }) => inheritedFrom === null)
        .map(({ party, role }) => ({ party, role, node: field.node })),
    ),
  ]);
  const touches = all.flatMap(({ node, policies }) => policies.map((policy) => ({ policy, node })));
  const byPolicy = groupBy(touches, ({ policy }) => policy.id);
  const isRegulation = ({ kind }: DefinedPolicy): number => Number(kind === 'regulation');
  return {
    ...{ ...heading, notes, limits, reports, datasets, jobs },
    truncated: limits.length > 0,
    stalledReports: [],
    owners: byParty(stakes),
    unowned: all.filter(({ owners }) => !owners.some(({ role }) => role === OWNER)).map(({ node }) => node),
    policies: uniqueBy(touches, ({ policy }) => policy.id)
      .map(({ policy }) => ({ policy, nodes: byPolicy.get(policy.id)?.map(({ node }) => node) ?? [] }))
      .sort((a, b) => isRegulation(b.policy) - isRegulation(a.policy) || byText(a.policy.id, b.policy.id)),
  };
}

export function byParty(
  stakes: readonly { party: Party; node: GraphNode; role: string }[],
): Impact['owners'] {
  const groups = groupBy(stakes, ({ party }) => party.id);
  return uniqueBy(stakes, ({ party }) => party.id).map(({ party }) => ({
    party,
    stakes: groups.get(party.id) ?? [],
  }));
}

const nodeLoaderIn = perView((view) =>
  batched<Pick<Place, 'node' | 'field'>, GraphNode>((places) => nodesOfPlaces(view, places)),
);

/** From where the change begins to the node, both included. */
export function pathOf({ node: last, hit }: Effect): Promise<PathStep[]> {
  const nodeAt = nodeLoaderIn(hit.scene.after);
  const stepOf = async ({ node, link, previous }: Hit, field: string | null): Promise<PathStep> => {
    const via = link?.edge.via ?? null;
    const [here, job] = await Promise.all([
      nodeAt({ node, field }),
      via === null || via === node || via === previous?.node ? null : nodeAt({ node: via, field: null }),
    ]);
    return { node: here, via: job, coarse: link?.coarse ?? false };
  };
  const steps = [stepOf(hit, last.field ?? hit.field)];
  // Where a whole dataset is hit, the path names the field that it leaves by.
  for (let at: Hit = hit; at.previous; at = at.previous)
    steps.push(
      stepOf(
        at.previous,
        at.previous.field ?? (isDataset(at.previous.node) ? (at.link?.fromField ?? null) : null),
      ),
    );
  return Promise.all(steps.reverse());
}
