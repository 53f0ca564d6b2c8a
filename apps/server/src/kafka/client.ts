import { isIP } from 'node:net';
import { type Consumer, FetchIsolationLevels, MultipleErrors, type ProtocolError } from '@platformatic/kafka';
import { messageOf, unique } from '#model';
import { RawConsumer } from './raw-consumer.js';
import type { KafkaSettings } from './settings.js';

const TIMING = {
  rebalanceTimeout: 20_000,
  /** Longer than a rebalance, which a request to join waits out. */
  requestTimeout: 30_000,
  retries: 2,
  retryDelay: 300,
};

export function newConsumer(settings: KafkaSettings): RawConsumer {
  const { brokers, group, sessionMs, tls, sasl } = settings;
  const consumer = new RawConsumer({
    ...TIMING,
    sessionTimeout: sessionMs,
    heartbeatInterval: sessionMs / 5,
    clientId: 'varve',
    groupId: group,
    bootstrapBrokers: [...brokers],
    tls,
    // Hosted clusters route by the server's name, which an address may not stand for.
    tlsServerName: brokers.every(({ host }) => isIP(host) === 0),
    sasl,
    // Kafka's own default. The client's filter for aborted transactions throws outside any handler.
    isolationLevel: FetchIsolationLevels.READ_UNCOMMITTED,
  });
  // A connection that breaks while it logs in reports that twice, and the client listens only once.
  consumer.connections.on('connecting', ({ connection }) => connection.on('error', () => undefined));
  return consumer;
}

/** The number of a topic's partitions, or why the topic cannot be read while others can. */
export async function partitionCountOf(consumer: Consumer, topic: string): Promise<number | string> {
  try {
    const { topics } = await consumer.metadata({ topics: [topic], forceUpdate: true });
    return topics.get(topic)?.partitionsCount ?? 0;
  } catch (error) {
    // The client gives this case no code of its own.
    if (messageOf(error).startsWith('Unknown topic')) return 'does not exist yet';
    const refusal = error instanceof MultipleErrors ? error.findBy<ProtocolError>('path', '/topics/0') : null;
    if (refusal) return `is refused with ${String(refusal.apiId)}`;
    throw error;
  }
}

/** The client wraps the telling message in several others. */
export function causeOf(error: unknown): string {
  return messagesIn(error).join(' ');
}

function messagesIn(error: unknown): string[] {
  const { errors = [], cause } = error as { errors?: unknown[]; cause?: unknown };
  return unique([messageOf(error), ...[...errors, cause].filter(Boolean).flatMap(messagesIn)]);
}
