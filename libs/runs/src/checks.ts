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
