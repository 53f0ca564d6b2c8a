import { hash } from 'node:crypto';
import { canonicalize } from 'json-canonicalize';
import { getOrCreate } from './collections.js';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content, 'hex');
}

/** RFC 8785 JSON: one text for one content. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value);
}

/** The first 128 bits of a hex digest, in the form that PostgreSQL stores in 16 bytes. */
export function asUuid(hex: string): string {
  // `join` gives a flat string; concatenation would keep the whole digest alive behind it.
  return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20, 32)].join(
    '-',
  );
}

/** An id that depends on these parts alone. JSON keeps the parts apart, whatever characters they hold. */
export function idOf(...parts: readonly (string | number | null)[]): string {
  return asUuid(sha256(JSON.stringify(parts)));
}

const fingerprints = new WeakMap<object, string>();

/** The same for two values exactly when they have the same content. */
export function fingerprint(value: object): string {
  return getOrCreate(fingerprints, value, () => asUuid(sha256(canonicalJson(value))));
}

/** Spares the hashing of a value whose fingerprint was stored with it. */
export function rememberFingerprint(value: object, known: string): void {
  fingerprints.set(value, known);
}
