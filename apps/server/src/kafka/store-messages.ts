import { type Refused, type Sender, sift } from '#ingest';
import { decodeUtf8, groupBy, mustGet, messageOf } from '#model';
import type { Services } from '../services.js';
import type { Message } from './batches.js';

/** Resolves once each message is durable, as an event or as a reject. Doing it twice changes nothing. */
export async function storeMessages(
  services: Services,
  messages: readonly Message[],
  senders: ReadonlyMap<string, Sender>,
): Promise<void> {
  const { intake, rejects, log, metrics } = services;
  const report = (error: unknown): void => log.error({ err: error }, 'A Kafka message could not be stored');
  for (const [topic, ofTopic] of groupBy(messages, (message) => message.topic)) {
    const sender = mustGet(senders, topic);
    const refusal = ({ partition, offset }: Message, reason: string, body: string | null): Refused => ({
      place: { transport: 'KAFKA', topic, partition, offset },
      sender,
      reason,
      body,
    });
    const refused: Refused[] = [];
    const readable: { message: Message; text: string }[] = [];
    for (const message of ofTopic) {
      if ('fault' in message) refused.push(refusal(message, message.fault, null));
      else {
        try {
          readable.push({ message, text: decodeUtf8(message.value, 'the message') });
        } catch (error) {
          // No body is kept, since replaying it with its letters replaced would record false names.
          refused.push(refusal(message, messageOf(error), null));
        }
      }
    }
    for (const [{ message, text }, reason] of await sift(readable, { intake, sender, report })) {
      refused.push(refusal(message, reason, text));
    }
    await rejects.record(refused);
    metrics.noteEvents('kafka', { accepted: ofTopic.length - refused.length, refused: refused.length });
    if (refused.length > 0) log.warn({ topic, count: refused.length }, 'Kafka messages went to the rejects');
  }
}
