import { compareSubsets } from '#runs';
import type { Stay } from './stay.js';
import { isSameRun, type Use } from './use.js';

/** From the weakest to the strongest. */
const CERTAINTIES = ['POSSIBLE', 'LIKELY', 'CERTAIN'] as const;
export type Certainty = (typeof CERTAINTIES)[number];

export const isSurer = (a: Certainty, b: Certainty): boolean =>
  CERTAINTIES.indexOf(a) > CERTAINTIES.indexOf(b);
export const weakerOf = (a: Certainty, b: Certainty): Certainty => (isSurer(a, b) ? b : a);

export function surestOf(items: readonly { readonly certainty: Certainty }[]): Certainty {
  return CERTAINTIES.findLast((one) => items.some(({ certainty }) => certainty === one)) ?? 'POSSIBLE';
}

/** What the claim that a run read the bad data can rest on. */
export const BASES = {
  CHECK: { certainty: 'CERTAIN', reason: 'its check failed on that data' },
  VERSION: { certainty: 'CERTAIN', reason: 'it names that data version' },
  FILE: { certainty: 'CERTAIN', reason: 'it names that dated file' },
  TIME: { certainty: 'LIKELY', reason: 'it came after that data was written, and before the next write' },
  APPENDED: { certainty: 'LIKELY', reason: 'the writes since then only added to that data' },
  OVERLAP: { certainty: 'POSSIBLE', reason: 'it ran while that data was being written or replaced' },
  MAY_REMAIN: { certainty: 'POSSIBLE', reason: 'a write since then may or may not have left that data' },
  SUBSET: { certainty: 'POSSIBLE', reason: 'it read a part of the dataset, which may not hold that data' },
  OTHER_VERSION: { certainty: 'POSSIBLE', reason: 'it names a version that may be built on that data' },
  UNDATED: { certainty: 'POSSIBLE', reason: 'no run tells just when that data came or went' },
  LINEAGE: { certainty: 'POSSIBLE', reason: 'the lineage has this edge, and no run tells of it' },
} as const satisfies Record<string, { certainty: Certainty; reason: string }>;

export type Basis = keyof typeof BASES;

/** A run's reading, or a filing, which has no run. */
export type Read = Pick<Use, 'from' | 'to' | 'versions' | 'subset'> & Partial<Pick<Use, 'run'>>;

/** Why a read is taken to have met the bad data. Null if it did not. */
export function basisOf(stay: Stay, read: Read): Basis | null {
  const { arrival } = stay;
  if (isSameRun(read.run, arrival.write?.run)) return null;
  const lie = arrival.whole ? 'COVERS' : compareSubsets(read.subset, arrival.subset);
  if (lie === 'APART') return null;
  const inTime = basisInTime(stay, read);
  const namesFile = arrival.isFile === true && read.subset !== null && lie === 'COVERS';
  const byTime = namesFile && isUndisturbed(stay, read, inTime) ? 'FILE' : inTime;
  const [first = byTime, ...others] = read.versions.map((version) => {
    const known = stay.versions.get(version);
    if (known !== undefined) return known;
    return byTime && stay.isVersioned ? 'OTHER_VERSION' : byTime;
  });
  // Some producers name the version that is current at each event, whichever they read.
  const basis = others.every((other) => other === first) ? first : 'OVERLAP';
  return basis && lie === 'UNKNOWN' ? 'SUBSET' : basis;
}

/** No run wrote the file, and nothing is taken to have replaced it, between the read and when it was seen to be bad. */
function isUndisturbed({ arrival, end, doubtedAt }: Stay, { to }: Read, basis: Basis | null): boolean {
  if (basis === 'TIME' || basis === 'APPENDED') return true;
  return basis === 'UNDATED' && arrival.write === null && to <= Math.min(doubtedAt, end?.from ?? Infinity);
}

function basisInTime({ arrival, appendedAt, doubtedAt, end }: Stay, { from, to, run }: Read): Basis | null {
  if (to < arrival.earliest || (to === arrival.earliest && from < to)) return null;
  const isEndedByWrite = end?.kind === 'REPLACED' || end?.kind === 'WRITTEN_AGAIN';
  // A run that replaces a table with what it made from it has read it first.
  const isRewriting = isEndedByWrite && isSameRun(run, end.run);
  if (end && from >= end.to && !isRewriting) return null;
  if (from < arrival.surely)
    return from < (arrival.write?.from ?? Infinity) && arrival.vague ? 'UNDATED' : 'OVERLAP';
  if (end && to > end.from) return isEndedByWrite ? 'OVERLAP' : 'UNDATED';
  if (to > doubtedAt) return 'MAY_REMAIN';
  return to > appendedAt ? 'APPENDED' : 'TIME';
}
