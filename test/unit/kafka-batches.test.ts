import { compressionsAlgorithms, createRecordsBatch } from '@platformatic/kafka';
import { takeMessages } from '../../apps/server/src/kafka/batches.js';
import { unzipBatch } from '../../apps/server/src/kafka/codecs.js';

const MB = 2 ** 20;
const spaces = Buffer.alloc(MB, ' ');

/** Node 20 cannot write zstd. This frame has a window of 128 KB, and eight blocks that each repeat a space. */
const ZSTD = Buffer.from(`28b52ffd0038${'02001020'.repeat(7)}03001020`, 'hex');

test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const)(
  '%s is unzipped up to the limit only',
  (name) => {
    const { bitmask, compressSync } = compressionsAlgorithms[name];
    const zipped = name === 'zstd' ? ZSTD : compressSync(spaces);
    // lz4 is judged by the most that its blocks could hold.
    expect(unzipBatch(bitmask, zipped, name === 'lz4' ? 1.1 * MB : MB)?.equals(spaces)).toBe(true);
    expect(unzipBatch(bitmask, zipped, MB - 1)).toBeNull();
  },
);

test('a fetch is taken from the position, up to 32 MB and whole batches, and the rest is left for the next', () => {
  const batch = createRecordsBatch(Array(10).fill({ topic: 't', value: spaces }), {
    compression: 'gzip',
  }).buffer;
  const from = (...offsets: bigint[]) =>
    Buffer.concat(offsets.map((offset) => Buffer.from(batch).fill(Number(offset), 7, 8)));
  const [first, second] = [0, 1].map((partition) => ({
    topic: 't',
    partition,
    offset: 3n,
    uncommitted: false,
  }));
  const messages = takeMessages(
    [
      [first, from(0n, 10n, 20n).subarray(0, -1)],
      [second, from(0n, 10n, 20n)],
    ],
    MB,
  );
  const offsets = Array.from({ length: 17 }, (_, n) => n + 3);
  expect(messages.map(({ offset }) => Number(offset))).toEqual([...offsets, ...offsets]);
  expect([first.offset, second.offset]).toEqual([20n, 20n]);
});

test.each([
  ['damaged', (batch: Buffer) => batch.fill(0xff, 70), /offsets 0 to 1 cannot be read/],
  ['in an unknown codec', (batch: Buffer) => batch.fill(7, 22, 23), /codec 7/],
  ['in an old format', (batch: Buffer) => batch.fill(1, 16, 17), /before Kafka 0.11/],
])('a batch that is %s is one bad message, and other partitions are read', (_, damage, fault) => {
  const batch = () =>
    createRecordsBatch(Array(2).fill({ topic: 't', value: Buffer.from('one') }), { compression: 'gzip' })
      .buffer;
  const [good, bad] = [0, 1].map((partition) => ({ topic: 't', partition, offset: 0n, uncommitted: false }));
  const messages = takeMessages(
    [
      [good, batch()],
      [bad, damage(batch())],
    ],
    MB,
  );
  expect(messages).toMatchObject([
    { partition: 0 },
    { partition: 0 },
    { partition: 1, fault: expect.stringMatching(fault) },
  ]);
  expect(bad.offset).toBeGreaterThan(0n);
});
