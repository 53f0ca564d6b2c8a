// An address is a secret, and so may be whatever a receiver answers. A failure therefore holds only codes.
import { codeOf } from '#model';
import { HOUR, MINUTE, SECOND } from '#time';

export interface Failure {
  readonly error: string;
  /**
   * `unavailable`: the receiver would take no message now, so all of them wait.
   * `refused`: it will never take this message, though it may take the next.
   * `unclear`: it failed on this message, and only sending another can show whether it fails on all.
   */
  readonly kind: 'unavailable' | 'refused' | 'unclear';
  /** The pause that the receiver asked for. */
  readonly retryAfter?: number;
}

const RETRY = { first: 5 * SECOND, most: 10 * MINUTE, asked: HOUR };

/** The pause after so many failures in a row. */
export function pauseAfter(failures: number, asked = 0): number {
  return Math.max(Math.min(RETRY.first * 2 ** (failures - 1), RETRY.most), Math.min(asked, RETRY.asked));
}

export function noAnswer(error: unknown): string {
  return `No answer: ${/^\w{1,40}$/.exec(codeOf(error) ?? '')?.[0] ?? 'the connection failed'}`;
}
