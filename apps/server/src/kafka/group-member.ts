import type { Logger } from 'pino';
import type { Message } from './batches.js';
import { newConsumer, partitionCountOf } from './client.js';
import { PartitionReader } from './partition-reader.js';
import type { RawConsumer } from './raw-consumer.js';
import type { KafkaSettings } from './settings.js';
import { pause, within } from './waiting.js';

const CALL_MS = 60_000;
const COMMIT_MS = 5000;
const LEAVE_MS = 2000;
const IDLE_MS = 500;
const TOPIC_CHECK_MS = 5000;

/**
 * One spell in the consumer group, which a failure of the group or the cluster ends. It fetches only when asked,
 * where the client's own stream reads ahead across rebalances and cannot get past an offset that retention has removed.
 */
export class GroupMember {
  private readonly consumer: RawConsumer;
  private reader: PartitionReader | null = null;
  private rebalanced = false;
  private failure: Error | null = null;
  /** The topics and their partition counts, when it last joined. */
  private subscription: string | null = null;
  private topicsCheckedAt = -Infinity;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly log: Logger,
    private readonly stopping: AbortSignal,
  ) {
    this.consumer = newConsumer(settings);
    this.consumer.on('consumer:group:join', () => (this.rebalanced = true));
    this.consumer.on('error', (error) => (this.failure = error));
    // The client sends no more heartbeats after one has failed.
    this.consumer.on('consumer:heartbeat:error', ({ error }) => (this.failure = error));
  }

  /** The next messages of its partitions of these topics, which may be none. */
  async poll(maxMessageBytes: number, wanted = this.settings.topics): Promise<Message[]> {
    if (this.failure) throw this.failure;
    if (performance.now() - this.topicsCheckedAt > TOPIC_CHECK_MS) await this.followTopics();
    if (this.rebalanced) {
      this.rebalanced = false;
      this.reader = await this.readerOfAssignment();
    }
    const { reader } = this;
    const names = reader?.topics.filter((topic) => wanted.includes(topic)) ?? [];
    if (!reader || names.length === 0) return pause(IDLE_MS, this.stopping).then(() => []);
    const { topics } = await this.call(this.consumer.metadata({ topics: names }));
    return reader.read(topics, maxMessageBytes);
  }

  /** Tells the group that all that `poll` has given is dealt with. */
  async commit(): Promise<void> {
    const moved = this.reader?.uncommitted ?? [];
    if (moved.length === 0) return;
    const offsets = moved.map(({ topic, partition, offset }) => ({
      topic,
      partition,
      offset,
      leaderEpoch: -1,
    }));
    await within(COMMIT_MS, this.consumer.commit({ offsets }));
    for (const position of moved) position.uncommitted = false;
  }

  /** Hands its partitions on at once if the broker can be told, and otherwise when its session times out. */
  async leave(): Promise<void> {
    const left = new Promise((done) => this.consumer.leaveGroup(false, done));
    await within(LEAVE_MS, left).catch(() => undefined);
    // Or `close` would try to leave again, and keep its sockets open on failing.
    this.consumer.memberId = null;
    await within(LEAVE_MS, this.consumer.close()).catch(() => undefined);
  }

  /** Joins for the topics that exist, and again whenever a topic or a partition appears. It also learns of new leaders. */
  private async followTopics(): Promise<void> {
    const partitionCounts = new Map<string, number>();
    const problems: string[] = [];
    for (const topic of this.settings.topics) {
      const partitions = await this.call(partitionCountOf(this.consumer, topic));
      if (typeof partitions === 'number') partitionCounts.set(topic, partitions);
      else problems.push(`The Kafka topic ${topic} ${partitions}; waiting for it`);
    }
    this.topicsCheckedAt = performance.now();
    const subscription = [...partitionCounts].join();
    if (subscription === this.subscription) return;
    this.subscription = subscription;
    for (const problem of problems) this.log.warn(problem);
    this.reader = null;
    this.consumer.topics.clear();
    this.consumer.topics.trackAll(...partitionCounts.keys());
    if (partitionCounts.size > 0) await this.call(this.consumer.joinGroup());
  }

  /** Each partition starts where the group left off. */
  private async readerOfAssignment(): Promise<PartitionReader | null> {
    const assignments = this.consumer.assignments ?? [];
    this.log.info({ assignments }, 'Joined the Kafka group');
    if (assignments.length === 0) return null;
    const committed = await this.call(this.consumer.listCommittedOffsets({ topics: assignments }));
    const positions = assignments.flatMap(({ topic, partitions }) =>
      partitions.map((partition) => ({ topic, partition, offset: committed.get(topic)?.[partition] ?? -1n })),
    );
    return new PartitionReader(this.consumer, positions, this.log, this.stopping);
  }

  private call<T>(call: Promise<T>): Promise<T> {
    return within(CALL_MS, call, this.stopping);
  }
}
