// Varve never guesses an encoding, since a wrong guess writes false names into a ledger that keeps them.
import { isUtf8 } from 'node:buffer';
import { VarveError } from './errors.js';

const BYTE_ORDER_MARKS: Readonly<Record<string, readonly number[]>> = {
  'utf-8': [0xef, 0xbb, 0xbf],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
};
export const LONGEST_BYTE_ORDER_MARK = 3;

/** Outside a stream, Node 20 and 22 read Windows-1252 as Latin-1, which has no € or Š. */
const STREAM = { stream: true };
const NEWLINE = 0x0a;

const NAME_THE_ENCODING = 'Save the file as UTF-8, or name its encoding, as in --encoding windows-1252';

export interface FileEncoding {
  /** It holds for a file that has no byte order mark. UTF-8 is the default. */
  readonly encoding?: string | null;
  /** What to do about a file that is not in that encoding. */
  readonly cure?: string;
}

export class EncodingError extends VarveError {
  /** The message without the file's name. */
  readonly reason: string;

  constructor(
    file: string,
    readonly line: number,
    encoding: string,
    cure = NAME_THE_ENCODING,
  ) {
    const reason = `line ${line} is not valid ${encoding.toUpperCase()}. ${cure}`;
    super('BAD_USER_INPUT', `${file}: ${reason}.`);
    this.reason = reason;
  }
}

/** The standard name of an encoding, such as `windows-1250` for `CP1250`. */
export function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new VarveError(
      'BAD_USER_INPUT',
      `${JSON.stringify(label.slice(0, 40))} is no known encoding. Use a name such as windows-1252, windows-1250, iso-8859-15, shift_jis or utf-16le.`,
    );
  }
}

export function markedEncodingOf(bytes: Uint8Array): string | undefined {
  return Object.entries(BYTE_ORDER_MARKS).find(([, mark]) =>
    mark.every((byte, index) => bytes[index] === byte),
  )?.[0];
}

const encodingOf = (start: Uint8Array, given: string | null | undefined): string =>
  markedEncodingOf(start) ?? encodingNamed(given ?? 'utf-8');

const strictDecoder = (encoding: string): InstanceType<typeof TextDecoder> =>
  new TextDecoder(encoding, { fatal: true });

/** Reads what came over the network. `what` names it in a refusal. */
export function decodeUtf8(bytes: Buffer, what: string): string {
  if (!isUtf8(bytes)) {
    const at = validLengthOf(bytes, 'utf-8');
    throw new VarveError('BAD_USER_INPUT', `${what} is not valid UTF-8, at byte ${at}. Send it as UTF-8`);
  }
  return bytes.toString('utf8', markedEncodingOf(bytes) ? LONGEST_BYTE_ORDER_MARK : 0);
}

export function decodeFile(bytes: Uint8Array, file: string, options: FileEncoding = {}): string {
  const encoding = encodingOf(bytes, options.encoding);
  try {
    const decoder = strictDecoder(encoding);
    return decoder.decode(bytes, STREAM) + decoder.decode();
  } catch {
    const before = new TextDecoder(encoding).decode(bytes.subarray(0, validLengthOf(bytes, encoding)));
    throw new EncodingError(file, 1 + lineEndsIn(before), encoding, options.cure);
  }
}

/** Reads a file that may be too large to hold. Every line before a fault is given out. */
export async function* decodeFileStream(
  start: Uint8Array,
  chunks: AsyncIterable<Buffer>,
  file: string,
  options: FileEncoding = {},
): AsyncGenerator<string> {
  const encoding = encodingOf(start, options.encoding);
  const decoder = strictDecoder(encoding);
  const newlineBytes = encoding === 'utf-16le' ? 2 : 1;
  let line = 1;
  const decode = (piece?: Buffer): string => {
    try {
      return decoder.decode(piece, { stream: piece !== undefined });
    } catch {
      throw new EncodingError(file, line, encoding, options.cure);
    }
  };
  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, from);
      const to = newline < 0 ? chunk.length : newline + newlineBytes;
      const text = decode(chunk.subarray(from, to));
      line += text.split('\n').length - 1;
      from = to;
      yield text;
    }
  }
  yield decode();
}

/** A decoder does not say where it failed, so the place is closed in on with ever smaller steps. */
function validLengthOf(bytes: Uint8Array, encoding: string): number {
  let valid = 0;
  for (const step of [65_536, 256, 1]) {
    const decoder = strictDecoder(encoding);
    decoder.decode(bytes.subarray(0, valid), STREAM);
    try {
      for (; valid < bytes.length; valid += step) decoder.decode(bytes.subarray(valid, valid + step), STREAM);
      return bytes.length;
    } catch {
      continue;
    }
  }
  return valid;
}

function lineEndsIn(text: string): number {
  let ends = 0;
  for (const lineEnd = /\r\n?|\n/g; lineEnd.test(text);) ends++;
  return ends;
}
