import { SaxesParser } from 'saxes';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { markedEncodingOf } from '#model';
import type { Budget } from '../limits.js';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements come by their names without a prefix, which some writers add. */
export interface XmlVisitor {
  open?(element: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(element: string): void;
}

const MAX_PARTS = 20_000;
const MAX_DEPTH = 100;
const withoutPrefix = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The XML parts of a workbook, which are read as they unpack and never held whole. */
export class Archive {
  private constructor(
    private readonly zip: ZipFile,
    private readonly parts: ReadonlyMap<string, Entry>,
    private readonly budget: Budget,
  ) {}

  static async open(bytes: Buffer, budget: Budget): Promise<Archive> {
    const zip = await fromBufferPromise(bytes);
    if (zip.entryCount > MAX_PARTS) throw new Error(`it has over ${MAX_PARTS} parts`);
    const parts = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) parts.set(entry.fileName.toLowerCase(), entry);
    return new Archive(zip, parts, budget);
  }

  get isEncrypted(): boolean {
    return [...this.parts.values()].some((entry) => entry.isEncrypted());
  }

  has(path: string): boolean {
    return this.parts.has(path.toLowerCase());
  }

  async read(path: string, visitor: XmlVisitor): Promise<void> {
    const entry = this.parts.get(path.toLowerCase());
    if (!entry) throw new Error(`its part ${path} is missing`);
    // The stream fails at the first byte past the size that the zip states, so that size can be trusted.
    this.budget.spend('unpackedBytes', entry.uncompressedSize);
    const parser = new SaxesParser<{ xmlns: false; position: false }>({ xmlns: false, position: false });
    let depth = 0;
    parser.on('opentag', ({ name, attributes }) => {
      if (++depth > MAX_DEPTH) throw new Error(`its part ${path} is nested too deeply`);
      visitor.open?.(withoutPrefix(name), attributes);
    });
    parser.on('closetag', ({ name }) => {
      depth--;
      visitor.close?.(withoutPrefix(name));
    });
    parser.on('text', (text) => visitor.text?.(text));
    parser.on('cdata', (text) => visitor.text?.(text));
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for await (const chunk of (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(markedEncodingOf(chunk) ?? 'utf-8', { fatal: true });
      parser.write(decoder.decode(chunk, { stream: true }));
    }
    parser.close();
  }
}

/** An XML boolean. */
export const isOn = (value: string | undefined): boolean => value === '1' || value === 'true';
