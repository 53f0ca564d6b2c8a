import type { SentFacets } from '#openlineage';
import { readSchedule, type Schedule } from '#schedule';

export interface ProducersSchedule {
  readonly rule: string;
  readonly schedule: Schedule;
  /** It is that of the workflow that the job is a task of. */
  readonly isInherited: boolean;
}

const entriesOf = (value: unknown): SentFacets =>
  typeof value === 'object' && value !== null ? (value as SentFacets) : {};

/** The schedule in the run facets of an Airflow DAG or task. Null for one that is triggered, or cannot be read. */
export function airflowSchedule(run: SentFacets): ProducersSchedule | null {
  const { expression, timezone, delta } = entriesOf(
    entriesOf(entriesOf(run.airflowDagRun ?? run.airflow).dag).timetable,
  );
  const rule =
    typeof expression === 'string' && typeof timezone === 'string'
      ? `${expression} in ${timezone}`
      : typeof delta === 'number' && delta % 60 === 0
        ? `every ${delta / 60}m`
        : 'none';
  try {
    const schedule = rule.length <= 200 ? readSchedule(rule, 'airflow') : null;
    return schedule && { rule, schedule, isInherited: run.airflowDagRun === undefined };
  } catch {
    return null;
  }
}
