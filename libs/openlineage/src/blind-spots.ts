import { blindSpotId, type Fact, type NodeId, sortedUnique, type Withdrawal } from '#model';
import type { JobFacets, StatedRunFacets } from './facets.js';
import { isObject } from './issues.js';
import type { Names } from './names.js';

const MOST_ERRORS = 20;
const LONGEST_MESSAGE = 200;

/** A scan's event lists all that it found on its job and datasets, so it ends what an earlier one listed. */
export function scannedBlindSpotFacts(
  job: NodeId,
  scan: JobFacets['varve_scan'],
  names: Names,
): (Fact | Withdrawal)[] {
  if (!scan?.blindSpots) return [];
  const ends = scan.edges
    .flatMap(({ from, to }) => [from, to])
    .flatMap((end) => (end ? names.dataset(end) : []));
  return [
    ...[job, ...ends].map((subject): Withdrawal => ({ subject, aspect: 'blindSpot', value: null })),
    ...scan.blindSpots.map(({ dataset, id, kind, description }): Fact => ({
      subject: dataset ? names.dataset(dataset) : job,
      aspect: 'blindSpot',
      key: id,
      value: { kind, description },
    })),
  ];
}

/** Gives a blind spot for each distinct error that kept the producer from working out a run's lineage. */
export function extractionErrorFacts(job: NodeId, failures: StatedRunFacets['extractionError']): Fact[] {
  const messages = (failures?.errors ?? []).map(lastingPartOf);
  if (messages.length === 0 && (failures?.failedTasks ?? 0) > 0) messages.push('');
  return sortedUnique(messages)
    .slice(0, MOST_ERRORS)
    .map((message) => ({
      subject: job,
      aspect: 'blindSpot',
      key: blindSpotId('extraction-error', message),
      value: {
        kind: 'extraction-error',
        description: `Its producer could not work out all that it reads and writes${message && `: "${message}"`}.`,
      },
    }));
}

/** Literals and words with digits are left out, since dates, ids and positions change from run to run. */
function lastingPartOf(error: unknown): string {
  const message = isObject(error) && typeof error.errorMessage === 'string' ? error.errorMessage : '';
  const [line = ''] = message
    .trimStart()
    .slice(0, 10 * LONGEST_MESSAGE)
    .split('\n');
  const words = line.replace(/'[^']*'/g, '…').split(/\s+/);
  const lasting = words.map((word) => (/\d/.test(word) ? '…' : word)).join(' ');
  return Array.from(lasting.trim()).slice(0, LONGEST_MESSAGE).join('');
}
