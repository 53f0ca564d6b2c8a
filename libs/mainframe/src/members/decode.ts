import { decodeFile, EncodingError } from '#model';
import { recognise } from './recognise.js';

/** Latin-1 for each byte of code page 037. The other Latin pages differ only in signs that no name holds. */
const FROM_EBCDIC = Buffer.from(
  [
    '000102039c09867f978d8e0b0c0d0e0f101112139d0a08871819928f1c1d1e1f',
    '80818283840a171b88898a8b8c050607909116939495960498999a9b14159e1a',
    '20a0e2e4e0e1e3e5e7f1a22e3c282b7c26e9eaebe8edeeefecdf21242a293bac',
    '2d2fc2c4c0c1c3c5c7d1a62c255f3e3ff8c9cacbc8cdcecfcc603a2340273d22',
    'd8616263646566676869abbbf0fdfeb1b06a6b6c6d6e6f707172aabae6b8c6a4',
    'b57e737475767778797aa1bfd0dddeae5ea3a5b7a9a7b6bcbdbe5b5dafa8b4d7',
    '7b414243444546474849adf4f6f2f3f57d4a4b4c4d4e4f505152b9fbfcf9faff',
    '5cf7535455565758595ab2d4d6d2d3d530313233343536373839b3dbdcd9da9f',
  ].join(''),
  'hex',
);

const CARD = 80;
const SAMPLE_BYTES = 8192;
const [ASCII_BLANK, EBCDIC_BLANK] = [0x20, 0x40];

type Decoded = { readonly text: string } | { readonly unreadable: string };

const NOT_TEXT: Decoded = { unreadable: 'it is not text' };

/**
 * A file's text with one line for each record. Source in a wrong encoding stops the scan, which would otherwise end
 * the lineage that it gives. Any other file, such as data or a manual, is only left out.
 */
export function decodeMember(bytes: Buffer, path: string, encoding?: string): Decoded {
  try {
    const text = isEbcdic(bytes) ? fromEbcdic(bytes) : decodeFile(bytes, path, { encoding });
    return isBinary(text) ? NOT_TEXT : { text: asLines(text) };
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    const outline = bytes.toString();
    if (isBinary(outline)) return NOT_TEXT;
    if (recognise(asLines(outline)) !== 'text') throw error;
    return { unreadable: error.reason };
  }
}

function asLines(text: string): string {
  // Old transfers end a file with Ctrl-Z.
  const lines = (text.endsWith('\x1a') ? text.slice(0, -1) : text).replace(/\r\n?/g, '\n');
  return isCardImages(lines) ? lines.replace(/.{80}/gs, '$&\n') : lines;
}

function isEbcdic(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes('\n')) return false;
  let lead = 0;
  for (const byte of sample) lead += byte === EBCDIC_BLANK ? 1 : byte === ASCII_BLANK ? -1 : 0;
  return lead > 0;
}

function fromEbcdic(bytes: Buffer): string {
  return Buffer.from(bytes.map((byte) => FROM_EBCDIC[byte] ?? 0)).toString('latin1');
}

/** Source may hold a few control bytes in literals, and data holds many. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_BYTES);
  const controls = sample.match(/[^\P{Cc}\t\n\r\f]/gu)?.length ?? 0;
  return controls > 1 + sample.length / 100;
}

/** A member that was sent as binary has fixed records and no line ends. */
function isCardImages(text: string): boolean {
  const end = text.indexOf('\n');
  const length = end === -1 ? text.length : end;
  return length > CARD && length % CARD === 0 && length >= text.length - 1;
}
