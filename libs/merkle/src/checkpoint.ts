// Checkpoints, as c2sp.org/tlog-checkpoint defines them.
import { VarveError } from '#model';
import { fromBase64, toBase64 } from './base64.js';
import type { SigningKey, VerifierKey } from './keys.js';
import { openNote, signNote } from './note.js';
import type { TreeHead } from './proofs.js';
import { HASH_BYTES } from './tree.js';

export interface Checkpoint extends TreeHead {
  /** The name of the log. */
  readonly origin: string;
}

/** The log has the name of its key. */
export function signCheckpoint({ size, root }: TreeHead, key: SigningKey): string {
  return signNote(`${key.verifier.name}\n${size}\n${toBase64(root)}\n`, key);
}

/** Refuses a note that this key did not sign, or that is no checkpoint of its log. */
export function openCheckpoint(note: string, key: VerifierKey): Checkpoint {
  const checkpoint = parseCheckpoint(openNote(note, key));
  if (checkpoint.origin === key.name) return checkpoint;
  throw new VarveError('BAD_USER_INPUT', `It is a checkpoint of ${checkpoint.origin}, not of ${key.name}.`);
}

/** Reads the text of a note. Extension lines are ignored. */
export function parseCheckpoint(text: string): Checkpoint {
  const lines = text.slice(0, -1).split('\n');
  const [origin = '', digits = '', encoded = ''] = lines;
  const [size, root] = [Number(digits), fromBase64(encoded)];
  const isSize = /^(0|[1-9]\d*)$/.test(digits) && Number.isSafeInteger(size);
  if (isSize && root?.length === HASH_BYTES && !lines.includes('')) return { origin, size, root };
  throw new VarveError(
    'BAD_USER_INPUT',
    'This is not a checkpoint, whose lines are an origin, a size and a root hash.',
  );
}
