import { type Consumer, ListOffsetTimestamps } from '@platformatic/kafka';
import type { PartitionOffsets } from '#monitoring';
import { newConsumer, partitionCountOf } from './client.js';
import type { KafkaSettings } from './settings.js';
import { within } from './waiting.js';

const MEASURE_MS = 20_000;
const CLOSE_MS = 2000;

/**
 * Where the whole group stands, or null where Kafka does not say. It asks as no member, so it can tell of partitions
 * that nobody reads, and of a member that is stuck.
 */
export async function measureLag(
  settings: KafkaSettings,
  stopping: AbortSignal,
): Promise<PartitionOffsets[] | null> {
  const consumer = newConsumer(settings);
  consumer.on('error', () => undefined);
  try {
    return await within(MEASURE_MS, offsetsOf(consumer, settings.topics), stopping);
  } catch {
    return null;
  } finally {
    await within(CLOSE_MS, consumer.close()).catch(() => undefined);
  }
}

async function offsetsOf(consumer: Consumer, wanted: readonly string[]): Promise<PartitionOffsets[]> {
  const existing: { topic: string; partitions: number[] }[] = [];
  for (const topic of wanted) {
    const length = await partitionCountOf(consumer, topic);
    if (typeof length === 'number')
      existing.push({ topic, partitions: Array.from({ length }, (_, index) => index) });
  }
  if (existing.length === 0) return [];
  const topics = existing.map(({ topic }) => topic);
  const committed = await consumer.listCommittedOffsets({ topics: existing });
  const starts = await consumer.listOffsets({ topics, timestamp: ListOffsetTimestamps.EARLIEST });
  const ends = await consumer.listOffsets({ topics, timestamp: ListOffsetTimestamps.LATEST });
  return existing.flatMap(({ topic, partitions }) =>
    partitions.map((partition) => {
      const [offset = -1n, start = 0n, end = 0n] = [committed, starts, ends].map(
        (offsets) => offsets.get(topic)?.[partition],
      );
      return {
        topic,
        partition,
        next: String(offset >= start && offset <= end ? offset : start),
        end: String(end),
      };
    }),
  );
}
