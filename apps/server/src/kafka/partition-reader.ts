import { type ClusterMetadata, ListOffsetTimestamps } from '@platformatic/kafka';
import type { Logger } from 'pino';
import { groupBy, unique } from '#model';
import { type Message, type Position, takeMessages } from './batches.js';
import { causeOf } from './client.js';
import type { RawConsumer } from './raw-consumer.js';
import { pause, pauseAfter, within } from './waiting.js';

const IDLE_MS = 500;
/** The answers of the other brokers are taken after this long, and that of a slow one when it comes. */
const PATIENCE_MS = 2000;

interface Partition extends Position {
  /** The offset is one that the broker has, as far as is known. */
  isPlaced: boolean;
  /** A request is under way, or its answer has not been taken yet. */
  isAsked: boolean;
  failures: number;
  retryAt: number;
}

/** Reads the partitions of one assignment. One that fails pauses by itself, and the others go on. */
export class PartitionReader {
  private readonly partitions: Partition[];
  private readonly arrived: [Partition, Buffer][] = [];
  private isIdle = false;

  /** A negative offset stands for a partition that the group has never read. */
  constructor(
    private readonly consumer: RawConsumer,
    committed: readonly Omit<Position, 'uncommitted'>[],
    private readonly log: Logger,
    private readonly stopping: AbortSignal,
  ) {
    this.partitions = committed.map((position) => ({
      ...position,
      uncommitted: false,
      isPlaced: position.offset >= 0n,
      isAsked: false,
      failures: 0,
      retryAt: 0,
    }));
  }

  get uncommitted(): Position[] {
    return this.partitions.filter(({ uncommitted }) => uncommitted);
  }

  get topics(): string[] {
    return unique(this.partitions.map(({ topic }) => topic));
  }

  /** The next messages of these topics, which may be none. */
  async read(topics: ClusterMetadata['topics'], maxMessageBytes: number): Promise<Message[]> {
    // A broker fills its answer in the order asked, so each partition takes its turn at the front.
    this.partitions.push(...this.partitions.splice(0, 1));
    const due = this.partitions.filter(
      ({ topic, isAsked, retryAt }) => topics.has(topic) && !isAsked && retryAt <= performance.now(),
    );
    const byLeader = groupBy(
      due,
      ({ topic, partition }) => topics.get(topic)?.partitions[partition]?.leader ?? -1,
    );
    const awaited = [...byLeader].flatMap(([leader, partitions]) => {
      const asking = this.ask(leader, partitions, topics);
      return partitions.some(({ failures }) => failures === 0) ? [asking] : [];
    });
    if (awaited.length === 0) await pause(IDLE_MS, this.stopping);
    else await within(PATIENCE_MS, Promise.all(awaited), this.stopping).catch(() => undefined);

    const arrived = this.arrived.splice(0);
    for (const [partition] of arrived) partition.isAsked = false;
    const messages = takeMessages(
      arrived.filter(([{ topic }]) => topics.has(topic)),
      maxMessageBytes,
    );
    this.isIdle = messages.length === 0;
    return messages;
  }

  private async ask(
    leader: number,
    partitions: readonly Partition[],
    topics: ClusterMetadata['topics'],
  ): Promise<void> {
    for (const partition of partitions) partition.isAsked = true;
    if (leader < 0) {
      this.fail(partitions, 'The partition has no leader.');
      return;
    }
    await Promise.all(
      partitions.filter(({ isPlaced }) => !isPlaced).map((partition) => this.place(partition)),
    );
    const placed = partitions.filter(({ isPlaced }) => isPlaced);
    if (placed.length === 0) return;
    try {
      // A quiet broker must not hold up a busy one.
      const answers = await this.consumer.fetchRaw(leader, placed, topics, this.isIdle ? IDLE_MS : 0);
      for (const [partition, { error, batches }] of answers) {
        if (error === 'OFFSET_OUT_OF_RANGE') {
          partition.isPlaced = false;
          partition.isAsked = false;
        } else if (error) this.fail([partition], error);
        else this.receive(partition, batches);
      }
    } catch (error) {
      this.fail(placed, causeOf(error));
    }
  }

  /** Moves a partition to its earliest offset. */
  private async place(position: Partition): Promise<void> {
    const { topic, partition, offset } = position;
    try {
      const starts = await this.consumer.listOffsets({
        topics: [topic],
        partitions: { [topic]: [partition] },
        timestamp: ListOffsetTimestamps.EARLIEST,
      });
      position.offset = starts.get(topic)?.[partition] ?? 0n;
      position.isPlaced = true;
      if (offset >= 0n)
        this.log.warn(
          `Kafka no longer has offset ${offset} of ${topic}[${partition}]; going on from ${position.offset}`,
        );
    } catch (error) {
      this.fail([position], causeOf(error));
    }
  }

  private receive(partition: Partition, batches: Buffer): void {
    if (partition.failures > 0) this.log.info(`The Kafka partition ${nameOf(partition)} is read again`);
    partition.failures = 0;
    this.arrived.push([partition, batches]);
  }

  private fail(partitions: readonly Partition[], cause: string): void {
    for (const partition of partitions) {
      partition.isAsked = false;
      partition.retryAt = performance.now() + pauseAfter(partition.failures++);
    }
    if (!this.stopping.aborted)
      this.log.warn(
        { partitions: partitions.map(nameOf), cause },
        'Kafka partitions cannot be read; trying them again',
      );
  }
}

const nameOf = ({ topic, partition }: Position): string => `${topic}[${partition}]`;
