import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

/** The wait before another try, which is longer after each failure in a row. */
export function pauseAfter(failures: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
}

/** The signal cuts it short. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, null, { signal }).catch(() => undefined);
}

/** The client's calls cannot be cancelled, so this stops waiting for one: after a time, or at the signal. */
export async function within<T>(ms: number, call: Promise<T>, signal?: AbortSignal): Promise<T> {
  let giveUp = (): void => undefined;
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = () =>
      reject(signal?.aborted ? (signal.reason as Error) : new Error(`No answer in ${ms / 1000} s.`));
  });
  const timer = setTimeout(giveUp, signal?.aborted ? 0 : ms);
  signal?.addEventListener('abort', giveUp);
  try {
    return await Promise.race([call, givenUp]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}
