// Measures how time and disk grow for the shapes of events that are hardest to consolidate.
import { randomUUID } from 'node:crypto';
import { Command } from 'commander';
import { chunks } from '#model';
import { check } from './check.js';
import type { Client } from './client.js';
import { wholeNumber } from './options.js';
import { bytesAfterVacuum } from './scratch-database.js';
import { withTestbed } from './testbed.js';
import { timed } from './timing.js';

const namespace = 'bench://shapes';
const START = Date.UTC(2025, 0, 1);
const SECOND = 1000;
const HOUR = 3600 * SECOND;
const LATE_RUNS = 5;

interface Sent {
  readonly job: string;
  readonly at: number;
  readonly input: string;
  readonly output: string;
  readonly type?: string;
  readonly runId?: string;
  readonly parent?: string;
}

function eventOf({ job, at, input, output, type = 'COMPLETE', runId = randomUUID(), parent }: Sent): string {
  const jobType = { processingType: type === 'RUNNING' ? 'STREAMING' : 'BATCH', integration: 'SPARK' };
  return JSON.stringify({
    eventType: type,
    eventTime: new Date(START + at).toISOString(),
    run: {
      runId,
      facets: parent ? { parent: { run: { runId: parent }, job: { namespace, name: 'app' } } } : {},
    },
    job: { namespace, name: job, facets: { jobType } },
    inputs: [{ namespace, name: `${job}/${input}` }],
    outputs: [{ namespace, name: `${job}/${output}` }],
  });
}

interface Shape {
  /** These are loaded in batches before the clock starts. */
  readonly history?: (job: string, size: number) => Sent[];
  /** These are sent one at a time, and timed. */
  readonly events: (job: string, size: number) => Sent[];
}

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const partition = (job: string, hour: number): Sent => ({
  job,
  at: hour * HOUR,
  input: 'orders',
  output: `sales/hour=${hour}`,
});

const SHAPES: Readonly<Record<string, Shape>> = {
  'Runs under one parent, each on its own tables': {
    events(job, size) {
      const parent = randomUUID();
      return range(size).map((n) => ({
        job,
        at: n * SECOND,
        input: `raw-${n}`,
        output: `clean-${n}`,
        parent,
      }));
    },
  },
  'A stream that names a new file in each event': {
    events(job, size) {
      const runId = randomUUID();
      return range(size).map((n) => ({
        job,
        at: n * SECOND,
        input: `file-${n}`,
        output: 'sink',
        type: 'RUNNING',
        runId,
      }));
    },
  },
  'Runs that each write a dated partition': {
    events: (job, size) => range(size).map((hour) => partition(job, hour)),
  },
  [`${LATE_RUNS} late runs of that job`]: {
    history: (job, size) => range(size).map((hour) => partition(job, hour)),
    events: (job) => range(LATE_RUNS).map((hour) => partition(job, hour + 0.5)),
  },
};

async function send(client: Client, { history, events }: Shape, job: string, size: number): Promise<number> {
  for (const some of chunks(history?.(job, size) ?? [], 500)) await client.sendBatch(some.map(eventOf));
  const texts = events(job, size).map(eventOf);
  const { ms } = await timed(async () => {
    for (const text of texts) await client.sendEvent(text);
  });
  return ms;
}

function measure(databaseUrl: string, shape: Shape, size: number): Promise<{ ms: number; bytes: number }> {
  const options = { databaseUrl, profileDir: undefined, signal: AbortSignal.timeout(HOUR) };
  return withTestbed(options, async ({ client, database }) => {
    check(database, 'The shapes are measured on PostgreSQL.');
    // A cold server would flatter the ratio, since the small size would carry its warming up.
    await send(client, shape, 'warm-up', 200);
    const before = await bytesAfterVacuum(database.url);
    const ms = await send(client, shape, 'measured', size);
    return { ms: Math.round(ms), bytes: (await bytesAfterVacuum(database.url)) - before };
  });
}

const { size } = new Command('npm run bench:shapes --')
  .description(
    'Measures hard shapes of events at two sizes, ten times apart, on the PostgreSQL of DATABASE_URL.',
  )
  .option('--size <count>', 'events in the smaller size', wholeNumber(20, 10_000), 400)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts<{ size: number }>();

const { DATABASE_URL } = process.env;
check(DATABASE_URL, 'Set DATABASE_URL to a PostgreSQL server on this machine.');
const results: Record<string, object> = {};
for (const [title, shape] of Object.entries(SHAPES)) {
  const small = await measure(DATABASE_URL, shape, size);
  const large = await measure(DATABASE_URL, shape, 10 * size);
  const ratio = (of: 'ms' | 'bytes'): number => Number((large[of] / small[of]).toFixed(1));
  results[title] = { small, large, timeRatio: ratio('ms'), diskRatio: ratio('bytes') };
  console.error(`Measured: ${title}`);
}
console.log(JSON.stringify({ size, ...results }, null, 2));
