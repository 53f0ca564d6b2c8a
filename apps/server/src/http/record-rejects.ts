import { setTimeout as sleep } from 'node:timers/promises';
import type { Refused } from '#ingest';
import type { Services } from '../services.js';

/** Producers give up after 5 s, and must hear of their refusal before that. */
const MAX_WAIT_MS = 1000;

/** Lists what a request had refused. The answer is the same whether or not that works. */
export async function recordRejects({ rejects, log }: Services, refused: readonly Refused[]): Promise<void> {
  if (refused.length === 0) return;
  const recorded = rejects.record(refused).catch((error: unknown) => {
    log.error({ err: error }, 'A reject could not be recorded');
  });
  await Promise.race([recorded, sleep(MAX_WAIT_MS, null, { ref: false })]);
}
