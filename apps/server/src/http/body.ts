import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { z } from 'zod';
import { decodeUtf8, messageOf, VarveError } from '#model';
import { parseJson } from '#openlineage';
import { Share } from './body-budget.js';

/** So that a sender that has hung does not keep its share. */
const STALL_MS = 30_000;

/** Express adds the response. */
type Incoming = IncomingMessage & { readonly res?: ServerResponse };

export async function readJson(request: Incoming, limit: number): Promise<unknown> {
  return parseJson(await readBody(request, limit));
}

/** A request's body as text, unzipped if need be. Never holds more than the limit. */
export async function readBody(request: Incoming, limit: number, share?: Share): Promise<string> {
  return decodeUtf8(await readBytes(request, limit, share), 'the body');
}

export async function readBytes(
  request: Incoming,
  limit: number,
  share = untilAnswered(request),
): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.trim().toLowerCase() || 'identity';
  if (!['identity', 'gzip', 'x-gzip', 'deflate'].includes(encoding)) {
    throw new VarveError(
      'UNSUPPORTED_ENCODING',
      `the Content-Encoding must be gzip or none, not ${encoding.slice(0, 40)}`,
    );
  }
  if (Number(request.headers['content-length']) > limit) throw tooLarge(limit);
  // After a refusal the rest is read and dropped, since a client that is cut off never sees the answer.
  const bytes = await collect(request, limit, share, () => 'the request ended before its body did');
  const looksZipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (encoding === 'identity' && !looksZipped) return bytes;
  const unzip = createUnzip().end(bytes);
  try {
    return await collect(unzip, limit, share, (error) => `the body is not valid gzip: ${messageOf(error)}`);
  } finally {
    unzip.destroy();
  }
}

function untilAnswered({ res }: Incoming): Share {
  const share = new Share();
  if (!res || res.closed) share.release();
  else res.once('close', () => share.release());
  return share;
}

function collect(
  stream: Readable,
  limit: number,
  share: Share,
  faultOf: (error?: Error) => string,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] | null = [];
    let size = 0;
    let stall: NodeJS.Timeout | undefined;
    const refuse = (error: VarveError): void => {
      chunks = null;
      clearTimeout(stall);
      share.release();
      reject(error);
    };
    const stalled = (): void => refuse(unavailable(`The body stopped coming for ${STALL_MS / 1000} s.`));
    stream.on('data', (chunk: Buffer) => {
      if (!chunks) return;
      size += chunk.length;
      if (size > limit) refuse(tooLarge(limit));
      else if (!share.grow(chunk.length)) refuse(unavailable('Too many large requests are under way.'));
      else {
        chunks.push(chunk);
        if (share.isCounted) stall = stall?.refresh() ?? setTimeout(stalled, STALL_MS).unref();
      }
    });
    stream.on('end', () => {
      clearTimeout(stall);
      // The listeners live as long as the request, and would keep a second copy.
      if (chunks) resolve(Buffer.concat(chunks.splice(0)));
    });
    const broken = (error?: Error): void => refuse(new VarveError('BAD_USER_INPUT', faultOf(error)));
    stream.on('error', broken);
    if (stream.destroyed) broken();
  });
}

const unavailable = (reason: string): VarveError => new VarveError('UNAVAILABLE', `${reason} Send it again.`);

export function tooLarge(limit: number): VarveError {
  const megabytes = Number((limit / 2 ** 20).toPrecision(3));
  return new VarveError(
    'TOO_LARGE',
    `the body is past the limit of ${megabytes} MB after unzipping (VARVE_MAX_BODY_MB)`,
  );
}

/** As a number, or as the text that GraphQL gives for an ID. */
export const idInBody = z.preprocess(
  (given) => (typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : given),
  z.int().min(0),
);

export function checked<T>(shape: z.ZodType<T>, body: unknown): T {
  const { data, error } = shape.safeParse(body);
  if (!error) return data;
  const problems = error.issues
    .slice(0, 10)
    .map(({ path, message }) => `${path.join('.') || 'The body'}: ${message.slice(0, 200)}`);
  throw new VarveError('BAD_USER_INPUT', problems.join('\n'));
}
