import { isSafeNumber, splitNumber } from 'lossless-json';
import { asUuid, sha256 } from '#model';
import { longNumbersIn } from './json-text.js';

/** The digits of the numbers that `JSON.parse` rounds, such as snapshot ids, however each is written. */
function exactNumbersIn(text: string): string[] {
  return longNumbersIn(text)
    .filter((number) => !isSafeNumber(number))
    .map((number) => {
      const { sign, digits, exponent } = splitNumber(number);
      return `${sign}${digits}e${exponent}`;
    });
}

/** Tells a duplicate from an event's stored text, however that is laid out. */
export function eventFingerprint(text: string, parsed: unknown = JSON.parse(text)): string {
  return asUuid(sha256(JSON.stringify(parsed) + exactNumbersIn(text).join()));
}

/**
 * The fingerprint under which version 0.1.0 stored this event, which left out the last digits of long numbers.
 * Null where it is the same as today's.
 */
export function roundedFingerprint(text: string): string | null {
  return exactNumbersIn(text).length === 0 ? null : asUuid(sha256(JSON.stringify(JSON.parse(text))));
}
