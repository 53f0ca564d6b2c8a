import type { Backend, Client } from './client.js';
import { type ComparedWalks, compareWalks } from './compare-walks.js';
import type { Estate } from './estate.js';
import { eventsOfRounds } from './events.js';
import { sendSingly } from './load-driver.js';
import type { Plan } from './plan.js';
import { bytesAfterVacuum } from './scratch-database.js';
import { medianOfEach, repeated } from './timing.js';

/** Another OpenLineage backend, with an empty store. */
export interface Peer {
  readonly backend: Backend;
  readonly databaseUrl: string | undefined;
}

export interface PeerFigures {
  readonly singlePerSecond: number;
  readonly diskBytesPerEvent: number | null;
  /** Null for a peer that does not serve Marquez's lineage call. */
  readonly walks: ComparedWalks | null;
}

/** Gives the peer the estate that Varve has, one event at a time, since few backends take a batch. */
export async function measurePeer(
  { backend, databaseUrl }: Peer,
  varve: Client,
  estate: Estate,
  plan: Plan,
): Promise<PeerFigures> {
  await sendSingly(backend, eventsOfRounds(estate, 0, estate.size.runs));
  const events = eventsOfRounds(estate, estate.size.runs, Infinity);
  const [sentBefore, bytesBefore] = [
    backend.eventsSent,
    databaseUrl ? await bytesAfterVacuum(databaseUrl) : 0,
  ];
  const loads = await repeated(plan.repeats, () => sendSingly(backend, events, plan.seconds));
  const growth = databaseUrl ? (await bytesAfterVacuum(databaseUrl)) - bytesBefore : null;
  const diskBytesPerEvent = growth && growth / (backend.eventsSent - sentBefore);
  return {
    singlePerSecond: medianOfEach(loads).eventsPerSecond,
    diskBytesPerEvent,
    walks: await compareWalks(backend, varve, estate, plan),
  };
}
