import { InvalidArgumentError } from 'commander';

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/** Aborts on a signal or at the time limit. Later signals are ignored, so that cleaning up can finish. */
export function stopSignal(maxMinutes: number): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => controller.abort(new Error(`Stopped by ${name}.`)));
  const overdue = new Error(`Stopped at the limit of ${maxMinutes} min (--max-minutes).`);
  setTimeout(() => controller.abort(overdue), maxMinutes * 60_000).unref();
  return controller.signal;
}
