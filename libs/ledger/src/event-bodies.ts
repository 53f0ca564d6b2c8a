// An event is deflated with an earlier one of the same job and type as its dictionary, which leaves little
// more than its ids and times. That earlier event, the base, is deflated by itself.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { getOrCreate } from '#model';

/** Deflate looks back this far, so a longer dictionary would be of no use. */
const WINDOW = 32 * 1024;
/** A body that packs worse than this against its base has drifted from it, and becomes the next base. */
const DRIFTED = { bytes: 600, share: 0.2 };

/** The longest string that Node can make. */
const MAX_TEXT_BYTES = 2 ** 29 - 24;

export interface Base {
  readonly id: number;
  readonly text: Buffer;
}

export function pack(text: Buffer, base: Base | undefined): { body: Buffer; base: number | null } {
  if (base && text.length <= WINDOW) {
    const body = deflate(text, base.text);
    if (body.length <= Math.max(DRIFTED.bytes, text.length * DRIFTED.share)) return { body, base: base.id };
  }
  return { body: deflate(text), base: null };
}

export function unpack(body: Buffer, dictionary?: Buffer): Buffer {
  return inflateRawSync(body, { dictionary, maxOutputLength: MAX_TEXT_BYTES });
}

/** Bases are sought among bodies of at most this size. */
export const MAX_BASE_BYTES = WINDOW;

function deflate(text: Buffer, dictionary?: Buffer): Buffer {
  // Setting up deflate's tables costs more than filling them, so they are sized to the work.
  const reach = text.length + (dictionary?.length ?? 0) + 262;
  const windowBits = Math.min(15, Math.max(9, Math.ceil(Math.log2(reach))));
  const chunkSize = Math.max(1024, text.length >> 3);
  return deflateRawSync(text, { dictionary, windowBits, memLevel: windowBits - 7, chunkSize });
}

export interface PackedBody {
  readonly base: number | null;
  readonly body: Buffer;
  readonly baseBody: Buffer | null;
}

/** The columns of `PackedBody`, for a query that knows the events as `e`. */
export const WITH_BASE_BODY = 'e.base, e.body, (SELECT body FROM events WHERE id = e.base) AS "baseBody"';

/** Gives a function that unpacks bodies, and each of their bases only once. */
export function textReader(): (packed: PackedBody) => Buffer {
  const dictionaries = new Map<number | null, Buffer>();
  return ({ base, body, baseBody }) =>
    unpack(
      body,
      baseBody
        ? getOrCreate(dictionaries, base, () => Buffer.from(unpack(baseBody).subarray(-WINDOW)))
        : undefined,
    );
}
