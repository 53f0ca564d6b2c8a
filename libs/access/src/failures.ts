import { LRUCache } from 'lru-cache';
import { VarveError } from '#model';

const MAX_FAILURES = 20;
const WINDOW_MS = 60_000;

/** Counts the failed sign-ins of each address, for a minute from its first. */
export class Failures {
  private readonly counts = new LRUCache<string, number>({ max: 10_000, ttl: WINDOW_MS, noUpdateTTL: true });

  /** Tells the attempt whether the address is past the limit. */
  async counting<T>(address: string, attempt: (isPastLimit: boolean) => Promise<T>): Promise<T> {
    try {
      return await attempt(this.areTooMany(address));
    } catch (error) {
      const failed = error instanceof VarveError && error.code === 'UNAUTHENTICATED';
      throw failed ? this.add(address, error) : error;
    }
  }

  /** Gives what to throw: the cause, or past the limit a refusal that still names it. */
  private add(address: string, cause: VarveError): VarveError {
    const wasPast = this.areTooMany(address);
    this.counts.set(address, (this.counts.get(address) ?? 0) + 1);
    if (!wasPast) return cause;
    return new VarveError(
      'TOO_MANY_FAILURES',
      `${cause.message} This address has had over ${MAX_FAILURES} failed sign-ins in a minute.`,
    );
  }

  private areTooMany(address: string): boolean {
    return (this.counts.get(address) ?? 0) >= MAX_FAILURES;
  }
}
