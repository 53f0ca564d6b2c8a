import type { Logger } from 'pino';
import { producerNamespaces, TOPIC_PREFIX } from '#access';
import type { Sender } from '#ingest';
import type { Ledger, Principal } from '#ledger';

/** A message carries no credential, so its topic is its sender, and has the rights that were granted to the topic. */
export class TopicSenders {
  private readonly principals = new Map<string, Principal>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly ledger: Ledger,
    private readonly topics: readonly string[],
    private readonly log: Logger,
  ) {}

  /** By topic. One that is no producer is left out, so that its messages wait in Kafka and are not refused. */
  async today(): Promise<Map<string, Sender>> {
    const senders = new Map<string, Sender>();
    for (const topic of this.topics) {
      const principal = this.principals.get(topic) ?? (await this.ledger.principal(TOPIC_PREFIX + topic));
      this.principals.set(topic, principal);
      const namespaces = await producerNamespaces(this.ledger, principal);
      if (namespaces?.length === 0) this.warnOf(topic);
      else {
        senders.set(topic, { ...principal, namespaces });
        this.warned.delete(topic);
      }
    }
    return senders;
  }

  private warnOf(topic: string): void {
    if (this.warned.has(topic)) return;
    this.warned.add(topic);
    this.log.warn(
      `The Kafka topic ${topic} is not read until it is a producer. Its messages wait for: ` +
        `varve access grant ${TOPIC_PREFIX}${topic} producer --namespace PATTERN`,
    );
  }
}
