import { messageOf } from '#model';
import type { Services } from '../services.js';
import { causeOf } from './client.js';
import { GroupMember } from './group-member.js';
import { measureLag } from './lag.js';
import type { KafkaSettings } from './settings.js';
import { storeMessages } from './store-messages.js';
import { TopicSenders } from './topic-senders.js';
import { pause, pauseAfter } from './waiting.js';

const LAG_MS = 15_000;

/** Fetches, stores and only then commits, one fetch at a time, and outlasts any failure of Kafka or the store. */
export class KafkaIntake {
  private readonly stopping = new AbortController();
  private running: Promise<unknown> = Promise.resolve();
  private failuresInARow = 0;
  private readonly senders: TopicSenders;

  constructor(
    private readonly services: Services,
    private readonly settings: KafkaSettings,
  ) {
    this.senders = new TopicSenders(services.ledger, settings.topics, services.log);
  }

  start(): void {
    this.running = Promise.all([this.run(), this.watchLag()]);
  }

  /** Stores and commits what it has fetched, and leaves the group. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  private async run(): Promise<void> {
    while (!this.stopped()) {
      try {
        await this.consume();
      } catch (error) {
        if (this.stopped()) return;
        this.services.log.warn({ cause: causeOf(error) }, 'Kafka is not available; trying again');
        await pause(pauseAfter(this.failuresInARow++), this.stopping.signal);
      }
    }
  }

  private async watchLag(): Promise<void> {
    const { signal } = this.stopping;
    while (!this.stopped()) {
      const offsets = await measureLag(this.settings, signal);
      // A database that is away is logged by all else that needs it.
      if (!this.stopped()) await this.services.monitor.noteKafka(offsets).catch(() => undefined);
      await pause(LAG_MS, signal);
    }
  }

  private async consume(): Promise<void> {
    const member = new GroupMember(this.settings, this.services.log, this.stopping.signal);
    try {
      while (!this.stopped()) {
        const senders = await this.withDatabase(() => this.senders.today());
        if (!senders) return;
        const messages = await member.poll(this.services.settings.maxBodyBytes, [...senders.keys()]);
        if ((await this.withDatabase(() => storeMessages(this.services, messages, senders))) === null) return;
        await member.commit();
        this.failuresInARow = 0;
      }
    } finally {
      await member.leave();
    }
  }

  /** Tries until the work is done. Null if the server stops first. */
  private async withDatabase<T>(work: () => Promise<T>): Promise<T | null> {
    for (let failures = 0; ; failures++) {
      try {
        return await work();
      } catch (error) {
        // Prisma's message ends with the cause, and may quote a body before it.
        const cause = messageOf(error).trim().split('\n').at(-1);
        this.services.log.warn({ cause }, 'Kafka messages are waiting for the database');
        await pause(pauseAfter(failures), this.stopping.signal);
        if (this.stopped()) return null;
      }
    }
  }
}
