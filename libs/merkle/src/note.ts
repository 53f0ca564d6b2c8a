// Signed notes, as c2sp.org/signed-note defines them.
import { sign, verify } from 'node:crypto';
import { VarveError } from '#model';
import { fromBase64, toBase64 } from './base64.js';
import { isKeyName, type SigningKey, type VerifierKey } from './keys.js';

const MAX_SIGNATURES = 100;
const ID_BYTES = 4;

export interface Note {
  /** With its final newline. */
  readonly text: string;
  readonly signatures: readonly { readonly name: string; readonly id: string; readonly bytes: Buffer }[];
}

const isNoteText = (text: string): boolean =>
  // eslint-disable-next-line no-control-regex
  text.endsWith('\n') && text.isWellFormed() && !/[\0-\x09\x0b-\x1f]/.test(text);

/** The text must end in a newline, and hold no other control character. */
export function signNote(text: string, { secret, verifier }: SigningKey): string {
  if (!isNoteText(text)) throw new Error('A note ends in a newline, and holds no other control character');
  const signature = Buffer.concat([Buffer.from(verifier.id, 'hex'), sign(null, Buffer.from(text), secret)]);
  return `${text}\n— ${verifier.name} ${toBase64(signature)}\n`;
}

/** Checks no signature, so nothing that it gives is to be trusted yet. */
export function parseNote(note: string): Note {
  const malformed = (why: string): VarveError =>
    new VarveError('BAD_USER_INPUT', `This is not a signed note: ${why}.`);
  if (!isNoteText(note)) throw malformed('it lacks its last newline, or holds a control character');
  const blank = note.lastIndexOf('\n\n');
  if (blank < 0) throw malformed('no empty line comes before its signatures');
  const lines = note.slice(blank + 2, -1).split('\n');
  if (lines.length > MAX_SIGNATURES) throw malformed(`it has over ${MAX_SIGNATURES} signatures`);
  const signatures = lines.map((line, index) => {
    const [, name = '', encoded = ''] = /^— (\S+) (\S+)$/.exec(line) ?? [];
    const bytes = fromBase64(encoded);
    if (!isKeyName(name) || !bytes || bytes.length <= ID_BYTES)
      throw malformed(`signature ${index + 1} cannot be read`);
    return { name, id: bytes.toString('hex', 0, ID_BYTES), bytes: bytes.subarray(ID_BYTES) };
  });
  return { text: note.slice(0, blank + 1), signatures };
}

/** Gives the text of a note that this key signed, and refuses any other. Signatures of other keys are ignored. */
export function openNote(note: string, { name, id, key }: VerifierKey): string {
  const { text, signatures } = parseNote(note);
  const own = signatures.filter((signature) => signature.name === name && signature.id === id);
  if (own.length === 0) {
    const signers = signatures.map((signature) => `${signature.name}+${signature.id}`).join(', ');
    throw new VarveError('BAD_USER_INPUT', `It is signed by ${signers}, and not by ${name}+${id}.`);
  }
  if (!own.every(({ bytes }) => verify(null, Buffer.from(text), key, bytes)))
    throw new VarveError('BAD_USER_INPUT', `The signature of ${name}+${id} does not match the text.`);
  return text;
}
