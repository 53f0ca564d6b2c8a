import type { Caller } from '#access';
import type { Snapshot } from '#ledger';
import { type Claim, count, isJob, VarveError } from '#model';
import type { ModelSource, Prepared } from '#modeling';
import type { ModelResult, Review } from '#review';
import { FOREVER } from '#time';
import { removalBy } from './difference.js';

interface ScanRequest {
  readonly confirmRemoval: boolean;
  readonly dryRun: boolean;
  readonly correct: boolean;
  readonly bypassReview: boolean;
}

/** Submits a scan, unless it would end most of the last one, as a scan of a part of the library does. */
export async function submitScan(
  review: Review,
  caller: Caller,
  source: ModelSource,
  { confirmRemoval, ...options }: ScanRequest,
): Promise<ModelResult> {
  const warnings: ModelResult['warnings'][number][] = [];
  const result = await review.apply(caller, source, {
    ...options,
    route: 'SCAN',
    guard: async (snapshot, { prepared }) => {
      const share = confirmRemoval ? null : await mostRemovedBy(snapshot, prepared);
      if (share === null) return;
      const message = [
        `This would end ${share} in ${prepared.model}${options.dryRun ? '' : ', so nothing was changed'}.`,
        'A scan replaces the last one of its name. Scan the whole library, or give this part a --name of its own.',
        'If that much is gone, use --confirm-removal (in GraphQL, confirmRemoval: true).',
      ].join('\n');
      if (!options.dryRun) throw new VarveError('BAD_USER_INPUT', message);
      warnings.push({ path: '', message });
    },
  });
  return { ...result, warnings: [...warnings.slice(-1), ...result.warnings] };
}

const namesJob = ({ aspect, subject }: Claim): boolean => aspect === 'type' && isJob(subject);

/** Jobs are counted too, because one program with a wide record can outweigh all the other jobs' facts. */
async function mostRemovedBy(snapshot: Snapshot, { model, change }: Prepared): Promise<string | null> {
  if (change.close.length === 0) return null;
  // What the scan leaves in force is compared with what was in force, whenever it takes effect.
  const last = FOREVER - 1;
  const jobs = await removalBy(snapshot, model, change, last, namesJob);
  const { removed, of, isMost } = jobs.isMost ? jobs : await removalBy(snapshot, model, change, last);
  return isMost
    ? `${removed.toLocaleString('en-US')} of the ${count(of, jobs.isMost ? 'job' : 'fact')}`
    : null;
}
