import { existsSync, readFileSync, statSync } from 'node:fs';
import { type Checkpoint, openCheckpoint, parseNote, parseVerifierKey, type VerifierKey } from '#merkle';
import { messageOf, VarveError } from '#model';
import type { Api } from './api.js';
import { unreadable } from './files.js';

const MAX_BYTES = 2 ** 20;

function readSmallFile(path: string): string {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error('it is too large to be a key or a checkpoint');
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw unreadable(path, error);
  }
}

function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `${place}: ${messageOf(error)}`);
  }
}

/** The option takes a public key, or a file that holds one. */
export function trustedKey(given: string, option = '--key'): VerifierKey {
  const text = given.includes('+') && !existsSync(given) ? given : readSmallFile(given);
  return within(option, () => parseVerifierKey(text));
}

export interface TrustedKey {
  readonly key: VerifierKey;
  /** The commit at which the store put another key in its place. */
  readonly replacedAt: number | null;
}

/** The keys that the store has had, the latest first. */
export async function keysOfStore(api: Api): Promise<TrustedKey[]> {
  type Data = { signingKeys: { publicKey: string; replacedAt: string | null }[] };
  const { signingKeys } = await api.graphql<Data>('{ signingKeys { publicKey replacedAt } }');
  return signingKeys.map(({ publicKey, replacedAt }) => ({
    key: parseVerifierKey(publicKey),
    replacedAt: replacedAt === null ? null : Number(replacedAt),
  }));
}

/** A key that has been replaced may since have been stolen, so it vouches only for the commits before that. */
export function requireInForce({ key, replacedAt }: TrustedKey, { size }: Checkpoint): void {
  if (replacedAt === null || size < replacedAt) return;
  throw new VarveError(
    'BAD_USER_INPUT',
    `It covers commit ${size}, and is signed by ${key.name}+${key.id}, which the store replaced at commit ${replacedAt}.`,
  );
}

export function keptCheckpoint(path: string, keys: readonly TrustedKey[]): Checkpoint & { key: VerifierKey } {
  // Mail and Windows editors change the ends of lines.
  const note = readSmallFile(path).replaceAll('\r\n', '\n');
  return within(path, () => {
    const { signatures } = parseNote(note);
    const signer = keys.find(({ key }) =>
      signatures.some(({ name, id }) => name === key.name && id === key.id),
    );
    const trusted = signer ?? keys[0];
    if (!trusted) throw new Error('The store has no signing key on record. Give the public key with --key.');
    const checkpoint = openCheckpoint(note, trusted.key);
    requireInForce(trusted, checkpoint);
    return { ...checkpoint, key: trusted.key };
  });
}
