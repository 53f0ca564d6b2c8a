import type { GraphNode } from '#lineage';
import type { Instant } from '#time';
import type { Assertion } from './quality.js';
import type { RunRecord } from './run-record.js';
import { latestRuns } from './runs.js';

/** A job is taken not to check a dataset once this many of its successful runs in a row have used it unchecked. */
const UNCHECKED_RUNS = 4;

export interface Checking {
  readonly run: RunRecord;
  readonly assertions: readonly Assertion[];
}

/** Among a job's latest `most` runs, those that checked a dataset, the latest first. */
export async function* checksBy(
  job: GraphNode,
  dataset: GraphNode,
  most: number,
  by: Instant | null = null,
): AsyncGenerator<Checking> {
  let unchecked = 0;
  let hasChecked = false;
  for await (const run of latestRuns(job, most, by)) {
    const uses = [...run.inputs, ...run.outputs].filter(({ id }) => dataset.ids.includes(id));
    const assertions = uses.flatMap((use) => use.assertions);
    if (assertions.length > 0) {
      hasChecked = true;
      yield { run, assertions };
    } else if (!hasChecked && uses.length > 0 && run.state === 'COMPLETE' && ++unchecked >= UNCHECKED_RUNS)
      return;
  }
}

const keyOfCheck = ({ name, column }: Assertion): string => JSON.stringify([name, column]);

/**
 * Gives the latest checking with a result that `counts`. A check that it names without such a result keeps its last
 * one, so that skipping a check does not end its failure. Both lists have the latest first.
 */
export async function lastResultsIn(
  checkings: AsyncIterable<Checking> | Iterable<Checking>,
  counts: (check: Assertion) => boolean,
): Promise<Checking[]> {
  const results: Checking[] = [];
  const awaited = new Set<string>();
  for await (const { run, assertions } of checkings) {
    const isFirst = results.length === 0;
    const heard = assertions.filter((one) => counts(one) && (isFirst || awaited.has(keyOfCheck(one))));
    if (heard.length === 0) continue;
    results.push({ run, assertions: heard });
    if (isFirst) for (const one of assertions) awaited.add(keyOfCheck(one));
    for (const one of heard) awaited.delete(keyOfCheck(one));
    if (awaited.size === 0) break;
  }
  return results;
}
