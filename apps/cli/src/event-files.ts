import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { decodeFileStream, LONGEST_BYTE_ORDER_MARK, VarveError } from '#model';
import { EventSplitter, type EventText } from '#openlineage';
import { unreadable } from './files.js';

export interface EventFile {
  readonly path: string;
  /** Null for standard input and pipes. */
  readonly size: number | null;
}

const EVENT_FILE = /\.(json|ndjson|jsonl)(\.gz)?$/i;
/** The most that a server can be set to take. */
const MAX_EVENT_CHARACTERS = 256 * 2 ** 20;

/** The files that the arguments stand for. A wrong path is refused before anything is loaded. */
export function findEventFiles(paths: readonly string[]): EventFile[] {
  return paths.flatMap((path): EventFile[] => {
    if (path === '-') return [{ path, size: null }];
    try {
      const stats = statSync(path);
      if (!stats.isDirectory()) return [{ path, size: stats.isFile() ? stats.size : null }];
      const files = readdirSync(path, { recursive: true, encoding: 'utf8' })
        .filter((name) => EVENT_FILE.test(name) && !/(^|[\\/])\./.test(name))
        .sort()
        .map((name) => ({ path: join(path, name), stats: statSync(join(path, name)) }))
        .filter((file) => file.stats.isFile());
      if (files.length > 0) return files.map((file) => ({ path: file.path, size: file.stats.size }));
    } catch (error) {
      throw unreadable(path, error);
    }
    throw new VarveError('BAD_USER_INPUT', `${path} holds no .json, .ndjson or .jsonl file, gzipped or not.`);
  });
}

/** Streams a file's events. Its first bytes, not its name, tell whether it is gzipped. */
export async function* eventsIn(
  path: string,
  encoding: string | undefined,
  onBytes: (count: number) => void,
): AsyncGenerator<EventText> {
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      onBytes(chunk.length);
      yield chunk;
    }
  }
  const raw = await peek(counted());
  const isZipped = raw.start[0] === 0x1f && raw.start[1] === 0x8b;
  const bytes = isZipped
    ? await peek(pipeline(Readable.from(raw.all), createGunzip(), () => undefined))
    : raw;
  const splitter = new EventSplitter(MAX_EVENT_CHARACTERS);
  for await (const text of decodeFileStream(bytes.start, bytes.all, path, { encoding }))
    yield* splitter.push(text);
  yield* splitter.end();
}

interface Peeked {
  readonly start: Buffer;
  readonly all: AsyncIterable<Buffer>;
}

async function peek(source: AsyncIterable<Buffer>): Promise<Peeked> {
  const iterator = source[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  for (let next; start.length < LONGEST_BYTE_ORDER_MARK && !(next = await iterator.next()).done;)
    start = Buffer.concat([start, next.value]);
  async function* all(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { start, all: all() };
}
