import { compressionsAlgorithms, type CompressionAlgorithmSpecification } from '@platformatic/kafka';
import { decompress } from 'fzstd';

const { snappy, zstd } = compressionsAlgorithms as Record<
  'snappy' | 'zstd',
  CompressionAlgorithmSpecification
>;
const unzipSnappyBlock = snappy.decompressSync;

const SNAPPY_JAVA_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_JAVA_HEADER_BYTES = 16;

/** Teaches the client the batches that it cannot unzip, any one of which would block its partition. */
export function completeCodecs(): void {
  snappy.decompressSync = (data) => unzipSnappy(bytesOf(data));
  // Node has zstd from 22.15.
  if (!zstd.available) zstd.decompressSync = (data) => Buffer.from(decompress(bytesOf(data)));
}

function bytesOf(data: Buffer | { buffer: Buffer }): Buffer {
  return Buffer.isBuffer(data) ? data : data.buffer;
}

/** librdkafka writes one bare block. Java writes a header, then blocks that each follow their length. */
function unzipSnappy(bytes: Buffer): Buffer {
  if (!bytes.subarray(0, SNAPPY_JAVA_MAGIC.length).equals(SNAPPY_JAVA_MAGIC)) return unzipSnappyBlock(bytes);
  const blocks: Buffer[] = [];
  for (let at = SNAPPY_JAVA_HEADER_BYTES; at < bytes.length;) {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    blocks.push(unzipSnappyBlock(bytes.subarray(start, at)));
  }
  return Buffer.concat(blocks);
}
