import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin, Consumer, Producer } from '@platformatic/kafka';
import { parse, stringify } from 'yaml';
import { fileWith } from '../../support/cli.js';
import type { Broker } from './broker.js';
import { RECIPE, recipePython, run } from './tools.js';

const PARTITIONS = [0, 1, 2];

async function using<Client extends { close(): Promise<void> }, T>(
  client: Client,
  work: (client: Client) => Promise<T>,
) {
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** A topic that no other test uses. Its name is also that of its group, and of the job that `emit` reports. */
export class Topic {
  readonly name = `lineage-${randomUUID().slice(0, 8)}`;

  constructor(private readonly broker: Broker) {}

  private get options() {
    return { clientId: 'tests', bootstrapBrokers: [this.broker.plain], retries: 20, retryDelay: 250 };
  }

  async create(config: Record<string, string> = {}) {
    const configs = Object.entries(config).map(([name, value]) => ({ name, value }));
    await using(new Admin(this.options), (admin) =>
      admin.createTopics({ topics: [this.name], partitions: PARTITIONS.length, replicas: 1, configs }),
    );
    return this;
  }

  /** Runs the recipe, and gives each event that it sent as `runId type`. */
  async emit(runs: number, { config = {}, flush = true } = {}) {
    const { transport } = parse(readFileSync(join(RECIPE, 'openlineage.yml'), 'utf8'));
    Object.assign(transport, { topic: this.name, flush });
    Object.assign(transport.config, { 'bootstrap.servers': this.broker.plain, ...config });
    const { stdout } = await run(await recipePython(), [join(RECIPE, 'emit.py'), this.name, String(runs)], {
      env: { OPENLINEAGE_CONFIG: fileWith(stringify({ transport }), 'openlineage.yml') },
      timeout: 150_000,
    });
    return stdout
      .trim()
      .split('\n')
      .flatMap((runId) => [`${runId} START`, `${runId} COMPLETE`]);
  }

  /** Writes the values to one partition as they are. Null is a tombstone. */
  async write(partition: number, values: (string | Buffer | null)[], compression: 'none' | 'gzip' = 'none') {
    const messages = values.map((value) => ({
      topic: this.name,
      partition,
      value: value === null ? undefined : Buffer.from(value),
    }));
    await using(new Producer(this.options), (producer) => producer.send({ messages, compression }));
  }

  /** Has the group, which must have no member, read a partition again from its start. */
  async rewind(groupId: string, partition: number) {
    const topics = [{ name: this.name, partitionOffsets: [{ partition, offset: 0n }] }];
    await using(new Admin(this.options), (admin) => admin.alterConsumerGroupOffsets({ groupId, topics }));
  }

  /** Removes a partition's messages before the offset, as retention would. */
  async trim(partition: number, offset: bigint) {
    await using(new Admin(this.options), (admin) =>
      admin.deleteRecords({ topics: [{ name: this.name, partitions: [{ partition, offset }] }] }),
    );
  }

  /** How many messages lie past the group's committed offsets. */
  lag(groupId = this.name) {
    return using(new Consumer({ ...this.options, groupId }), async (consumer) => {
      const ends = (await consumer.listOffsets({ topics: [this.name] })).get(this.name)!;
      const topics = [{ topic: this.name, partitions: PARTITIONS }];
      const committed = (await consumer.listCommittedOffsets({ topics })).get(this.name)!;
      return PARTITIONS.reduce(
        (sum, index) => sum + Number(ends[index]) - Math.max(0, Number(committed[index])),
        0,
      );
    });
  }
}
