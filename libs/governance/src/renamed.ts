import { everywhere, type GraphNode, lastingRenamesOf, nodesWithIds, type View, wholeOf } from '#lineage';
import { aspectsWhere, mustGet, uniqueBy } from '#model';
import type { Instant } from '#time';
import type { Finding, Inspection } from './finding.js';

const GOVERNING = aspectsWhere(({ governs }) => governs);

/** An event never moves governance, so a rename of one of these datasets, or to one, may have left some behind. */
export async function renamesAmong(
  nodes: readonly GraphNode[],
  { calendar }: Inspection,
): Promise<Finding[]> {
  const datasets = nodes.filter(({ kind }) => kind === 'DATASET');
  const [first] = datasets;
  if (!first) return [];
  const renames = uniqueBy((await Promise.all(datasets.map(lastingRenamesOf))).flat(), ({ from }) => from);
  const ends = await nodesWithIds(
    first.view,
    renames.flatMap(({ from, to }) => [from, to]),
  );
  const findings = renames.map(async ({ from, to, at }): Promise<Finding[]> => {
    const node = mustGet(ends, from);
    if (!(await wasGovernedBefore(node, at))) return [];
    const { name } = mustGet(ends, to);
    const message = `It was renamed to ${name} on ${calendar.day(at)}, and its owners, terms and policies have stayed with the old name. To move them, give ${name} a renamedFrom in a model.`;
    return [{ kind: 'RENAMED', node, message }];
  });
  return (await Promise.all(findings)).flat();
}

export async function renamesEverywhere(view: View, inspection: Inspection): Promise<Finding[]> {
  const claims = (await Promise.all(GOVERNING.map((aspect) => everywhere(view, aspect)))).flat();
  const governed = await nodesWithIds(
    view,
    claims.filter(({ value }) => !('of' in value)).map(({ subject }) => subject),
  );
  return renamesAmong(
    uniqueBy([...governed.values()].map(wholeOf), ({ id }) => id),
    inspection,
  );
}

async function wasGovernedBefore({ view, ids }: GraphNode, at: Instant): Promise<boolean> {
  const fields = (await view.holding(ids, 'field')).map(({ key }) => key);
  const claims = await Promise.all(GOVERNING.map((aspect) => view.holding([...ids, ...fields], aspect)));
  return claims.flat().some(({ from }) => from < at);
}
