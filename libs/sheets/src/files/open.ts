import { decodeFile, VarveError } from '#model';
import type { Grid } from '../grid.js';
import type { Budget } from '../limits.js';
import { readDelimited } from './delimited.js';
import { readWorkbook } from './workbook.js';

export interface SheetFile {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Of a text file with no byte order mark. It overrides the profile's. */
  readonly encoding?: string | null;
}

const [ZIP, COMPOUND_FILE] = ['504b', 'd0cf11e0'];
const SAVE_AS = 'Open it in Excel or LibreOffice, and save it as .xlsx or CSV.';
const NAME_THE_ENCODING =
  'Save the file as UTF-8, or name its encoding, as in --encoding windows-1252 (encoding in a profile)';

export const isLockFile = (path: string): boolean => /(^|[/\\])(~\$|\.~lock\.)[^/\\]*$/.test(path);

/** Goes by what a file holds, since a name's ending is often wrong. `headingsIn` counts a row's known headings. */
export async function openFile(
  { name, bytes: given, encoding }: SheetFile,
  budget: Budget,
  headingsIn: (cells: readonly string[]) => number,
): Promise<Grid[]> {
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  const refuse = (cause: string): VarveError => new VarveError('BAD_USER_INPUT', `${name} ${cause}`);
  budget.admit(name, bytes.length);
  if (isLockFile(name)) throw refuse('is the lock file of an open workbook. Import the workbook beside it.');

  const start = bytes.toString('hex', 0, 4);
  if (start.startsWith(ZIP) && (bytes[2] ?? 0) < 9) return readWorkbook(name, bytes, budget);
  if (start === COMPOUND_FILE) {
    throw refuse(
      bytes.includes(Buffer.from('EncryptedPackage', 'utf16le'))
        ? 'is protected by a password or a sensitivity label. Open it, remove that under File, Info, and save a copy.'
        : `is in the old .xls format, which Varve does not read. ${SAVE_AS}`,
    );
  }
  if (bytes.toString('latin1', 0, 4) === '%PDF') throw refuse('is a PDF. Varve reads .xlsx, CSV and TSV.');
  const text = decodeFile(bytes, name, { encoding, cure: NAME_THE_ENCODING });
  if (text.trim() === '') throw refuse('is empty.');
  if (/^\s*<(\?xml|!doctype|html|table)/i.test(text)) throw refuse(`is a web page or XML. ${SAVE_AS}`);
  // NUL at the very end is only padding.
  const nul = text.search(/\0[^\0]/);
  if (nul >= 0) {
    const line = text.slice(0, nul).split('\n').length;
    throw refuse(
      `holds a NUL byte in line ${line}, so it is damaged or no spreadsheet. Varve reads .xlsx, CSV and TSV. For UTF-16 with no byte order mark, give --encoding utf-16le.`,
    );
  }
  return [readDelimited(name, text, budget, headingsIn)];
}
