import type { Inspection } from '#governance';
import { diagnose } from '#incidents';
import type { GraphNode } from '#lineage';
import { formatInstant } from '#time';
import type { RunsRecord } from '../dossier.js';
import { placeRecord } from './records.js';

/** Lateness is left out: it is Varve's own estimate, and no run stands behind it that could be asked for again. */
export async function runsRecord(report: GraphNode, { lookback, calendar }: Inspection): Promise<RunsRecord> {
  const { troubles, jobsWithRuns, jobsWithoutRuns, truncated } = await diagnose(report, lookback, calendar);
  const failures = troubles.flatMap(({ kind, node, since, message, run, assertions }) =>
    run
      ? {
          kind,
          node: placeRecord(node),
          since: formatInstant(since),
          message,
          job: run.job.name,
          runId: run.runId,
          checks: assertions.map(({ name, column, expected, actual }) => ({
            name,
            column,
            expected,
            actual,
          })),
        }
      : [],
  );
  return { failures, jobsWithRuns, jobsWithoutRuns: jobsWithoutRuns.length, truncated };
}
