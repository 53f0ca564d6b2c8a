import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Estate, EstateSize } from './estate.js';
import {
  checkedStore,
  type FirstLoad,
  measureFirstLoad,
  measureRepeatedRuns,
  type RepeatedRuns,
} from './measure-intake.js';
import { type Lateness, measureLateness } from './measure-lateness.js';
import { applyModels, type LineageFigures, measureLineage } from './measure-lineage.js';
import type { Testbed } from './testbed.js';

export interface Plan extends EstateSize {
  readonly seconds: number;
  readonly queries: number;
  readonly longRuns: number;
}

export interface Results {
  readonly machine: string;
  readonly store: string;
  readonly plan: Plan;
  readonly firstLoad: Omit<FirstLoad, 'recorded'>;
  readonly repeated: RepeatedRuns;
  readonly lineage: LineageFigures;
  readonly lateness: Lateness;
  readonly peakRssBytes: number | null;
  readonly retries: number;
}

/** Takes every measure in turn, on one store. */
export async function runBenchmark(testbed: Testbed, estate: Estate, plan: Plan): Promise<Results> {
  const { client, server, database } = testbed;
  const { recorded, ...firstLoad } = await step('Loading the estate', () => measureFirstLoad(client, estate));
  await step('Applying the models', () => applyModels(client, estate));
  const repeated = await step('Sending repeated runs', () =>
    measureRepeatedRuns(testbed, estate, plan.seconds),
  );
  const lineage = await step('Asking for lineage', () =>
    measureLineage(client, estate, recorded, plan.queries),
  );
  const lateness = await step('Sending late events', () => measureLateness(client, plan.longRuns));
  await checkedStore(client);
  return {
    machine: describeMachine(),
    store: (await database?.describe()) ?? 'embedded (PGlite)',
    plan,
    firstLoad,
    repeated,
    lineage,
    lateness,
    peakRssBytes: server.peakRssBytes(),
    retries: client.retries,
  };
}

function step<T>(title: string, work: () => Promise<T>): Promise<T> {
  console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${title}…`);
  return work();
}

function describeMachine(): string {
  return [
    `${availableParallelism()} × ${cpus()[0]?.model ?? 'unknown processor'}`,
    `${(totalmem() / 2 ** 30).toFixed(1)} GiB`,
    `${process.platform} ${process.arch}`,
    `Node ${process.version}`,
  ].join(', ');
}
