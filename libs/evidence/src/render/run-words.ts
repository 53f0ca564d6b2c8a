import { count } from '#model';
import type { RunsRecord } from '../dossier.js';

export function checkTexts({ checks }: RunsRecord['failures'][number]): string[] {
  return checks.map(({ name, column, expected, actual }) => {
    const result = [
      expected === null ? [] : `expected ${expected}`,
      actual === null ? [] : `found ${actual}`,
    ].flat();
    return `${name}${column === null ? '' : ` on ${column}`}${result.length > 0 ? `: ${result.join(', ')}` : ''}`;
  });
}

/** Says how much was looked at, so that an empty list is not taken for more than it shows. */
export function reachText({ jobsWithRuns, jobsWithoutRuns, truncated }: RunsRecord): string {
  return [
    `Runs were read for ${count(jobsWithRuns, 'job')} upstream.`,
    jobsWithoutRuns > 0
      ? `Varve cannot tell of ${count(jobsWithoutRuns, 'job')} with no runs on record.`
      : [],
    truncated ? 'The search hit its limit, so Varve cannot tell of the rest.' : [],
  ]
    .flat()
    .join(' ');
}
