import { existsSync, readFileSync, statSync } from 'node:fs';
import { type Checkpoint, openCheckpoint, parseVerifierKey, type VerifierKey } from '#merkle';
import { messageOf, VarveError } from '#model';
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

/** `--key` takes a public key, or a file that holds one. */
export function trustedKey(given: string): VerifierKey {
  const text = given.includes('+') && !existsSync(given) ? given : readSmallFile(given);
  return within('--key', () => parseVerifierKey(text));
}

export function keptCheckpoint(path: string, key: VerifierKey): Checkpoint {
  // Mail and Windows editors change the ends of lines.
  const note = readSmallFile(path).replaceAll('\r\n', '\n');
  return within(path, () => openCheckpoint(note, key));
}
