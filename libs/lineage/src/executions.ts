import { EXECUTION_SPAN, inExecutionOrder, mayBeIncomplete, placeRuns, type Run } from '#consolidation';
import { groupBy, least } from '#model';
import { BEGINNING, type Instant } from '#time';

export interface ExecutionOfRun {
  /** The time of its first COMPLETE. */
  readonly at: Instant;
  readonly mayBeIncomplete: boolean;
}

// A run's first events may not have been read yet, so it is known by its end.
const keyOf = ({ runId, countsFrom }: Run): string => `${countsFrom} ${runId}`;

/**
 * The executions among a job's latest runs. The run table has them too, but only as of the latest commit, and an
 * answer can be pinned to an earlier one.
 */
export class Executions {
  private readonly ofRun = new Map<string, ExecutionOfRun>();

  /** The runs are those of all the job's events from `readFrom` on. */
  constructor(runs: readonly Run[], readFrom: Instant) {
    const placed = placeRuns(runs).filter(({ executionAt }) => executionAt !== null);
    const families = groupBy(placed, (run) => run.parentRunId ?? run);
    const executions = [...families.values()].flatMap((family) => {
      // A sibling that has not been read could move the start of each of the parent's executions.
      const isSettled = least(family.flatMap((run) => run.executionAt ?? [])) > readFrom + EXECUTION_SPAN;
      return [...groupBy(family, (run) => run.executionAt).values()].flatMap((members) =>
        members.flatMap(({ leads }) => (leads ? { lead: leads, members, isSettled } : [])),
      );
    });
    executions.sort((a, b) => inExecutionOrder(a.lead, b.lead));
    executions.forEach(({ lead, members, isSettled }, index) => {
      const previous = executions[index - 1];
      if (readFrom > BEGINNING && !(isSettled && previous?.isSettled)) return;
      const execution = { at: lead.at, mayBeIncomplete: mayBeIncomplete(lead, previous?.lead ?? null) };
      for (const run of members) this.ofRun.set(keyOf(run), execution);
    });
  }

  /** Gives undefined where the runs that have been read do not settle it. */
  of(run: Run): ExecutionOfRun | undefined {
    return this.ofRun.get(keyOf(run));
  }
}
