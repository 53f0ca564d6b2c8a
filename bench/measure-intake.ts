import { check } from './check.js';
import type { Client } from './client.js';
import type { Estate } from './estate.js';
import { eventsOfRounds } from './events.js';
import { type Load, sendInBatches, sendSingly } from './load-driver.js';
import type { Testbed } from './testbed.js';

export interface FirstLoad {
  readonly events: number;
  readonly eventsPerSecond: number;
  readonly meanEventBytes: number;
  /** The recorded times between which every job was known and its later history was still arriving. */
  readonly recorded: { readonly from: number; readonly to: number };
}

export interface RepeatedRuns {
  readonly single: Load;
  readonly batch: Load;
  readonly diskBytesPerEvent: number | null;
}

export async function measureFirstLoad(client: Client, estate: Estate): Promise<FirstLoad> {
  const firstRound = await sendInBatches(client, eventsOfRounds(estate, 0, 1));
  const from = (await checkedStore(client)).lastReceived;
  const laterRounds = await sendInBatches(client, eventsOfRounds(estate, 1, estate.size.runs));
  const to = (await checkedStore(client)).lastReceived;
  const events = firstRound.events + laterRounds.events;
  return {
    events,
    eventsPerSecond: events / (secondsOf(firstRound) + secondsOf(laterRounds)),
    meanEventBytes: client.eventBytesSent / events,
    // Rounded up, since a Date drops the microseconds.
    recorded: { from: from + 1, to },
  };
}

export async function measureRepeatedRuns(
  { client, database }: Testbed,
  estate: Estate,
  seconds: number,
): Promise<RepeatedRuns> {
  const events = eventsOfRounds(estate, estate.size.runs, Infinity);
  const claimsBefore = (await checkedStore(client)).claims;
  const bytesBefore = (await database?.bytesAfterVacuum()) ?? 0;
  const single = await sendSingly(client, events, seconds);
  const batch = await sendInBatches(client, events, seconds);
  check((await checkedStore(client)).claims === claimsBefore, 'Repeated runs wrote claims.');
  const growth = database && (await database.bytesAfterVacuum()) - bytesBefore;
  return { single, batch, diskBytesPerEvent: growth && growth / (single.events + batch.events) };
}

/** The store's state, once it is seen to hold every event that was acknowledged. */
export async function checkedStore(client: Client): Promise<{ claims: number; lastReceived: number }> {
  const { store } = await client.query<{
    store: { events: number; claims: number; lastEventReceived: string };
  }>('{ store { events claims lastEventReceived } }');
  check(store.events === client.eventsSent, `The store has ${store.events} of ${client.eventsSent} events.`);
  return { claims: store.claims, lastReceived: Date.parse(store.lastEventReceived) };
}

const secondsOf = ({ events, eventsPerSecond }: Load): number => events / eventsPerSecond;
