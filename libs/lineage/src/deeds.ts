import type { Linked } from '#ledger';
import { groupBy, least, type Lifecycle, memoize, type NodeId, sourcesIn } from '#model';
import { BEGINNING } from '#time';
import type { Support } from './edge.js';
import type { Deed, Occasion } from './run-history.js';

export type Change = Linked<Lifecycle>;
export type Rename = Linked<Extract<Lifecycle, { change: 'RENAME' }>>;

export const isRename = (change: Change): change is Rename => change.value.change === 'RENAME';
export const isDrop = ({ value }: Change): boolean => value.change === 'DROP';
export const isCreation = ({ value }: Change): boolean => value.change === 'CREATE';

/** A run that drops a dataset and also creates it again has not dropped it. */
function drops({ statements }: Occasion, dataset: NodeId): boolean {
  return (
    statements.some(({ dropped }) => dropped.includes(dataset)) &&
    !statements.some(({ rebuilt }) => rebuilt.includes(dataset))
  );
}

export function writes(occasion: Occasion, dataset: NodeId): boolean {
  const { statements, flow } = occasion;
  const isOutput =
    statements.some(({ outputs, rebuilt }) => outputs.includes(dataset) || rebuilt.includes(dataset)) ||
    (flow !== null && sourcesIn(flow).has(dataset) && statements.some(({ subject }) => subject !== dataset));
  return isOutput && !drops(occasion, dataset);
}

/** What the claims say that their sources do. The renames of one dataset by one source are one deed. */
export const deedsOf = memoize((changes: readonly Change[]): Deed[] => {
  const groups = groupBy(changes, ({ subject, value }) => `${subject} ${value.by} ${value.change}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const { subject: dataset, value } = first;
    const targets = new Set(group.filter(isRename).map((rename) => rename.value.to));
    const isDoneOn = (occasion: Occasion): boolean =>
      value.change === 'DROP'
        ? drops(occasion, dataset)
        : occasion.statements.some(({ created, renames }) =>
            value.change === 'CREATE'
              ? created?.includes(dataset)
              : renames.some(({ from, to }) => from.includes(dataset) && to.some((id) => targets.has(id))),
          );
    return { source: value.by, dataset, since: least(group.map(({ from }) => from)), isDoneOn };
  });
});

/** Making the edge that a support speaks for. Its claim can be younger than the run that last made it. */
export function showing({ claim, source, target }: Support): Deed {
  return {
    source: claim.subject,
    dataset: target,
    since: BEGINNING,
    isDoneOn: ({ flow }) => flow !== null && (sourcesIn(flow).get(target)?.includes(source) ?? false),
  };
}

/** Whether the occasion gives one of the two names as a symlink of the other. */
export function links({ statements }: Occasion, a: NodeId, b: NodeId): boolean {
  return statements.some(({ facts }) =>
    facts.some(
      (fact) =>
        fact.value !== null &&
        fact.aspect === 'alias' &&
        ((fact.subject === a && fact.value.node === b) || (fact.subject === b && fact.value.node === a)),
    ),
  );
}
