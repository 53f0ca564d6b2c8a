import type { GraphNode } from '#lineage';
import { count, unique } from '#model';
import { BASES } from './basis.js';
import type { BadSpell, Fallout } from './fallout.js';
import type { FilingAtRisk } from './filings.js';
import type { Reading } from './spread.js';

const NAMED = 5;

function listOf(nodes: readonly GraphNode[]): string {
  const names = unique(nodes.map(({ name }) => name));
  const more = names.length > NAMED ? [`${names.length - NAMED} more`] : [];
  return new Intl.ListFormat('en-GB').format([...names.slice(0, NAMED), ...more]);
}

export function reasonFor(reading: Reading | FilingAtRisk): string {
  if (
    'filing' in reading &&
    reading.basis === 'OVERLAP' &&
    reading.filing.producedFrom < reading.filing.producedAt
  )
    return 'the time at which it was produced is not on record, and may be one at which that data was there';
  if (!('filing' in reading) || reading.basis !== 'UNDATED') return BASES[reading.basis].reason;
  return reading.afterwards
    ? 'it is the next to be produced, and a job with no runs may have kept that data for it'
    : 'it was produced while that data was upstream, and no run tells what was taken';
}

/** Why there may be more filings at risk than the answer lists. */
export function doubtsOf(fallout: Fallout): string[] {
  const { limits, leavesOutLater, spells, blindJobs } = fallout;
  return [
    ...(limits.length > 0 ? ['A limit left runs out, and so perhaps filings.'] : []),
    ...(leavesOutLater
      ? [
          'Bad data was still there at the moment that is asked about, and filings produced since are left out. Ask about a later moment.',
        ]
      : []),
    ...(spells.length === 0 && fallout.run?.flow === null
      ? ['The run names no datasets, and no lineage tells what its job writes.']
      : []),
    ...(blindJobs.length > 0
      ? [
          `A blind spot may hide what ${listOf(blindJobs)} read or wrote, so the bad data may have gone further.`,
        ]
      : []),
    ...assumptionsOf(fallout),
  ];
}

export function verdictOf(fallout: Fallout): 'AT_RISK' | 'NONE_AT_RISK' | 'CANNOT_TELL' {
  if (fallout.filings.length > 0) return 'AT_RISK';
  return doubtsOf(fallout).length > 0 ? 'CANNOT_TELL' : 'NONE_AT_RISK';
}

/** Each place where the answer would be longer if it took less for granted. */
export function assumptionsOf({ spells, steps }: Fallout): string[] {
  const about = (isMeant: (spell: BadSpell) => boolean, say: (names: string) => string): string[] => {
    const datasets = spells.filter(isMeant).map(({ dataset }) => dataset);
    return datasets.length > 0 ? [say(listOf(datasets))] : [];
  };
  const erased = steps.filter(({ run }) => run?.erased).length;
  return [
    ...about(
      ({ fromAssumed }) => fromAssumed,
      (names) =>
        `Nothing tells when the bad data first came into ${names}, so earlier runs may have read it too.`,
    ),
    ...about(
      ({ ending }) => ending === 'CHECK_PASSED',
      (names) =>
        `No run writes ${names}. The bad data is taken to have gone when the failed checks next passed.`,
    ),
    ...about(
      ({ ending }) => ending === 'NEW_VERSION',
      (names) => `No run writes ${names}. Its next data version is taken to replace the bad one.`,
    ),
    ...about(
      ({ ending }) => ending === 'WRITTEN_AGAIN',
      (names) =>
        `The runs that write ${names} do not say whether they replace or append. They are taken to replace.`,
    ),
    ...about(
      ({ ending }) => ending === 'INPUT_REPLACED',
      (names) =>
        `Jobs with no runs write ${names}. They are taken to keep step with their inputs; the first run or filing after that is listed too.`,
    ),
    ...(erased > 0
      ? [`The events of ${count(erased, 'run')} are erased, so their data versions are not known.`]
      : []),
  ];
}
