import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

/** Tells from a file's first bytes whether it is UTF-16, with or without a byte order mark. */
export function utf16Of(start: Uint8Array): 'utf-16le' | 'utf-16be' | null {
  const [first, second] = start;
  if (first === undefined || second === undefined) return null;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return null;
}

/** UTF-8 where the bytes are valid as that, else Windows-1252. */
export function decodeEightBit(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString('utf8') : iconv.decode(bytes, 'windows-1252');
}

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, else Windows-1252. */
export function decodeText(bytes: Buffer): string {
  const utf16 = utf16Of(bytes);
  const text = utf16 ? iconv.decode(bytes, utf16) : decodeEightBit(bytes);
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}
