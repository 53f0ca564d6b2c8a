import { IS_COMPRESSED, IS_CONTROL, type KafkaRecord, Reader, readRecord } from '@platformatic/kafka';
import { count, messageOf } from '#model';
import { MAX_BATCH_EVENTS } from '#openlineage';
import { tooLarge } from '../http/body.js';
import { unzipBatch } from './codecs.js';

export type Message = {
  readonly topic: string;
  readonly partition: number;
  readonly offset: bigint;
} & ({ readonly value: Buffer } | { readonly fault: string });

export interface Position {
  readonly topic: string;
  readonly partition: number;
  /** The next to read. */
  offset: bigint;
  uncommitted: boolean;
}

/** No further batch is unzipped past this. The rest are fetched again. */
const ENOUGH_BYTES = 32 * 2 ** 20;
const LEAST_BATCH_LIMIT = 64 * 2 ** 20;

/** Older formats, which Kafka wrote until 0.11, wrap one message and have no header of a batch. */
const FORMAT = 2;

/** Where a batch's header has each of its parts. The length counts from `counted`. */
const AT = { length: 8, counted: 12, format: 16, attributes: 21, lastOffsetDelta: 23, records: 57, body: 61 };

/** Gives the messages of each partition's batches, as far as memory allows, and moves its position past them. */
export function takeMessages(fetched: readonly [Position, Buffer][], maxMessageBytes: number): Message[] {
  const limit = Math.max(LEAST_BATCH_LIMIT, 2 * maxMessageBytes);
  const messages: Message[] = [];
  let bytes = 0;
  for (const [position, batches] of fetched) {
    for (const batch of wholeBatchesIn(batches)) {
      if (bytes >= ENOUGH_BYTES || messages.length >= MAX_BATCH_EVENTS) return messages;
      // The first batch may begin before the position.
      const { topic, partition, offset: from } = position;
      const first = batch.readBigInt64BE(0);
      const isKnown = batch.readInt8(AT.format) === FORMAT;
      const last = isKnown ? first + BigInt(batch.readInt32BE(AT.lastOffsetDelta)) : first;
      Object.assign(position, { offset: last + 1n, uncommitted: true });
      if (isKnown && batch.readInt16BE(AT.attributes) & IS_CONTROL) continue;

      const opened = isKnown ? recordsOf(batch, limit) : 'is in a format from before Kafka 0.11';
      if (typeof opened === 'string') {
        bytes += limit;
        messages.push({
          topic,
          partition,
          offset: first,
          fault: `the batch of offsets ${first} to ${last} ${opened}`,
        });
        continue;
      }
      bytes += opened.bytes;
      for (const { offsetDelta, value } of opened.records) {
        const offset = first + BigInt(offsetDelta);
        if (offset >= from) messages.push({ topic, partition, offset, ...contentOf(value, maxMessageBytes) });
      }
    }
  }
  return messages;
}

/** Gives what is wrong with a batch that cannot be read, since to fetch it again would change nothing. */
function recordsOf(batch: Buffer, limit: number): { records: KafkaRecord[]; bytes: number } | string {
  try {
    const length = batch.readInt32BE(AT.records);
    const codec = batch.readInt16BE(AT.attributes) & IS_COMPRESSED;
    const body = length > MAX_BATCH_EVENTS ? null : unzipBatch(codec, batch.subarray(AT.body), limit);
    if (!body)
      return `is past the limit of ${Math.round(limit / 2 ** 20)} MB after unzipping, or ${count(MAX_BATCH_EVENTS, 'message')}`;
    const reader = Reader.from(body);
    return { records: Array.from({ length }, () => readRecord(reader)), bytes: body.length };
  } catch (error) {
    return `cannot be read: ${messageOf(error)}`;
  }
}

function* wholeBatchesIn(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at + AT.format < bytes.length;) {
    const end = at + AT.counted + bytes.readUInt32BE(at + AT.length);
    if (end > bytes.length) return;
    yield bytes.subarray(at, end);
    at = end;
  }
}

function contentOf(value: Buffer | null, limit: number): { value: Buffer } | { fault: string } {
  if (value === null) return { fault: 'the message is a tombstone, with no value' };
  return value.length > limit ? { fault: tooLarge(limit).message } : { value };
}
