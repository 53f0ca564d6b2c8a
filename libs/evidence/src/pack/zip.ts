// A pack is a zip in exactly one encoding: nothing compressed, no dates, no extra fields, no gaps. So its bytes follow
// from its files alone, a signature on the files covers every byte, and it cannot unpack to more than its own size.
import { crc32 } from 'node:zlib';

export type Entry = readonly [name: string, content: Buffer];

const [LOCAL, CENTRAL, END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [VERSION, FIRST_OF_1980, LOCAL_BYTES] = [10, 0x21, 30];

/** Little-endian numbers, each as its size in bytes and its value. */
function fields(...values: readonly (readonly [number, number])[]): Buffer {
  const bytes = Buffer.alloc(values.reduce((sum, [size]) => sum + size, 0));
  values.reduce((at, [size, value]) => bytes.writeUIntLE(value, at, size), 0);
  return bytes;
}

export function zipOf(entries: readonly Entry[]): Buffer {
  const [bodies, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [text, content] of entries) {
    const name = Buffer.from(text, 'latin1');
    const common = fields(
      [2, VERSION],
      [6, 0],
      [2, FIRST_OF_1980],
      [4, crc32(content)],
      [4, content.length],
      [4, content.length],
      [2, name.length],
      [2, 0],
    );
    bodies.push(fields([4, LOCAL]), common, name, content);
    directory.push(fields([4, CENTRAL], [2, VERSION]), common, fields([6, 0], [4, 0], [4, offset]), name);
    offset += LOCAL_BYTES + name.length + content.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, END],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, end]);
}

/** The entries at the start of a zip, up to `most`, or why they cannot be read. Only `zipOf` tells whether the rest is right. */
export function entriesOf(zip: Buffer, most: number): Entry[] | string {
  const entries: Entry[] = [];
  for (
    let at = 0;
    entries.length < most && at + LOCAL_BYTES <= zip.length && zip.readUInt32LE(at) === LOCAL;
  ) {
    const nameEnd = at + LOCAL_BYTES + zip.readUInt16LE(at + 26);
    const name = zip.toString('latin1', at + LOCAL_BYTES, nameEnd);
    const start = nameEnd + zip.readUInt16LE(at + 28);
    const end = start + zip.readUInt32LE(at + 18);
    const shown = JSON.stringify(name.slice(0, 80));
    if (zip.readUInt16LE(at + 8) !== 0)
      return `Its entry ${shown} is compressed, which no entry of a pack is. A pack that was unzipped and zipped again does not verify.`;
    if (end > zip.length) return `It ends in the middle of its entry ${shown}.`;
    entries.push([name, zip.subarray(start, end)]);
    at = end;
  }
  return entries.length > 0 ? entries : 'It is not a zip file.';
}
