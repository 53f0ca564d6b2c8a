import type { Client } from './client.js';
import { range } from './random.js';
import { type Latency, latencyOf, timed } from './timing.js';

export interface Load extends Latency {
  readonly events: number;
  readonly eventsPerSecond: number;
}

export const SINGLE_CONNECTIONS = 32;
/** Two connections, so that the server has the next batch while it commits one. */
export const BATCH = { events: 200, connections: 2 };

export function sendSingly(client: Client, events: Iterator<string>, seconds: number): Promise<Load> {
  return drive(client, events, SINGLE_CONNECTIONS, seconds, (event) => client.sendEvent(event));
}

export function sendInBatches(client: Client, events: Iterator<string>, seconds = Infinity): Promise<Load> {
  return drive(client, batchesOf(events), BATCH.connections, seconds, (batch) => client.sendBatch(batch));
}

/** A closed loop: each connection sends its next request once the last is answered. */
async function drive<Body>(
  client: Client,
  bodies: Iterator<Body>,
  connections: number,
  seconds: number,
  send: (body: Body) => Promise<void>,
): Promise<Load> {
  const sentBefore = client.eventsSent;
  const deadline = performance.now() + seconds * 1000;
  const samples: number[] = [];
  const keepSending = async (): Promise<void> => {
    while (performance.now() < deadline) {
      const next = bodies.next();
      if (next.done) return;
      samples.push((await timed(() => send(next.value))).ms);
    }
  };
  const { ms } = await timed(() => Promise.all(range(connections).map(keepSending)));
  const events = client.eventsSent - sentBefore;
  return { events, eventsPerSecond: (events * 1000) / ms, ...latencyOf(samples) };
}

function* batchesOf(events: Iterator<string>): Generator<string[], void> {
  let batch: string[] = [];
  for (let next = events.next(); !next.done; next = events.next()) {
    if (batch.push(next.value) < BATCH.events) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
