import { sortedUnique, type Statement } from '#model';
import type { SentDataset } from './facets.js';
import type { Names } from './names.js';

type Lifecycle = Pick<Statement, 'dropped' | 'rebuilt' | 'renames' | 'created'>;

const changeOf = ({ facets }: SentDataset): string | undefined =>
  facets.lifecycleStateChange?.lifecycleStateChange.toUpperCase();

export const isDropped = (dataset: SentDataset): boolean => changeOf(dataset) === 'DROP';

const UPKEEP_SQL = /^(truncate|alter\s+table)\s[^;]*;?$/i;
/** These put another table's rows in place. */
const SWAP_SQL = /\b(rename\s+to|exchange|switch|swap|attach)\b/i;

/** The outputs that an event only empties or alters. A job that empties a table and reads another has loaded it. */
export function unfilledOf(
  outputs: readonly SentDataset[],
  inputs: readonly SentDataset[],
  query: string,
  names: Names,
): Pick<Statement, 'unfilled'> {
  const isUpkeep = UPKEEP_SQL.test(query.trim()) && !SWAP_SQL.test(query);
  const unfilled = outputs.filter(
    (output) =>
      isUpkeep ||
      changeOf(output) === 'ALTER' ||
      (changeOf(output) === 'TRUNCATE' &&
        inputs.every((input) => names.dataset(input) === names.dataset(output))),
  );
  return unfilled.length > 0
    ? { unfilled: sortedUnique(unfilled.map((output) => names.dataset(output))) }
    : {};
}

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
