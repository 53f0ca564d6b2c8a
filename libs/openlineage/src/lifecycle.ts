import { sortedUnique, type Statement } from '#model';
import type { SentDataset } from './facets.js';
import type { Names } from './names.js';

type Lifecycle = Pick<Statement, 'dropped' | 'rebuilt' | 'renames' | 'created'>;

const changeOf = ({ facets }: SentDataset): string | undefined =>
  facets.lifecycleStateChange?.lifecycleStateChange.toUpperCase();

export const isDropped = (dataset: SentDataset): boolean => changeOf(dataset) === 'DROP';

/** What the `lifecycleStateChange` facets of an event's outputs say. */
export function lifecycleOf(outputs: readonly SentDataset[], names: Names): Lifecycle {
  const ids = (datasets: readonly SentDataset[]): string[] =>
    sortedUnique(datasets.map((dataset) => names.dataset(dataset)));
  const changed = outputs.filter((output) => changeOf(output) !== undefined);
  const created = changed.filter(
    (output) => changeOf(output) === 'CREATE' && output.facets.symlinks?.identifiers?.length,
  );
  return {
    dropped: ids(changed.filter(isDropped)),
    rebuilt: ids(changed.filter((output) => !isDropped(output))),
    renames: changed.flatMap((output) => {
      const previous =
        changeOf(output) === 'RENAME' && output.facets.lifecycleStateChange?.previousIdentifier;
      return previous ? [{ from: [names.dataset(previous)], to: [names.dataset(output)] }] : [];
    }),
    ...(created.length > 0 && { created: ids(created) }),
  };
}
