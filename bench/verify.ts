import { Command } from 'commander';
import { messageOf } from '#model';
import { check } from './check.js';
import { Estate } from './estate.js';
import { eventsOfRounds } from './events.js';
import { sendInBatches } from './load-driver.js';
import { stopSignal, wholeNumber } from './options.js';
import { type Testbed, withTestbed } from './testbed.js';
import { timed } from './timing.js';

const RUNS_OF_HISTORY = 5;
const STEP = `query ($after: String) {
  verify(after: $after) { nextCursor stage faultCount faults { place message } checked { commits events claims values indexRows } }
}`;

interface Step {
  readonly nextCursor: string | null;
  readonly stage: string | null;
  readonly faultCount: number;
  readonly faults: readonly object[];
  readonly checked: Readonly<Record<string, number>>;
}

const { events, jobs, loadMinutes, maxMinutes } = new Command('npm run bench:verify --')
  .description(
    'Loads a generated estate through intake, then measures verifying it. DATABASE_URL selects PostgreSQL.',
  )
  .option('--events <count>', 'at least this many events', wholeNumber(1000, 20_000_000), 1_000_000)
  .option('--jobs <count>', 'jobs in the estate', wholeNumber(1000, 1_000_000), 2000)
  .option('--load-minutes <count>', 'verify what is loaded by then', wholeNumber(1, 1440), 45)
  .option('--max-minutes <count>', 'give up after this long', wholeNumber(1, 1440), 60)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts<Record<'events' | 'jobs' | 'loadMinutes' | 'maxMinutes', number>>();

async function measure({ client: loader, database, restart }: Testbed): Promise<object> {
  const estate = new Estate({ seed: 1, jobs, runs: RUNS_OF_HISTORY });
  const ticker = setInterval(() => console.error(`${loader.eventsSent} events loaded`), 30_000).unref();
  const all = eventsOfRounds(estate, 0, Math.ceil(events / (2 * jobs)));
  const load = await sendInBatches(loader, all, loadMinutes * 60);
  clearInterval(ticker);

  // A new process, so that its peak of memory is that of verifying.
  const { client, server } = await restart();
  const seconds: Record<string, number> = {};
  let step: Step = { nextCursor: null, stage: 'commits', faultCount: 0, faults: [], checked: {} };
  let longestStepMs = 0;
  do {
    const [after, stage] = [step.nextCursor, step.stage ?? ''];
    const { result, ms } = await timed(() => client.query<{ verify: Step }>(STEP, { after }));
    step = result.verify;
    check(step.faultCount === 0, `Verification failed: ${JSON.stringify(step.faults)}`);
    seconds[stage] = (seconds[stage] ?? 0) + ms / 1000;
    longestStepMs = Math.max(longestStepMs, ms);
  } while (step.nextCursor !== null);
  check(step.checked.events === load.events, 'Not every event was checked.');

  const checkpoint = async (): Promise<number> =>
    (await timed(() => client.query('{ checkpoint { note } }'))).ms;
  return {
    store: (await database?.describe()) ?? 'embedded',
    loadedEventsPerSecond: load.eventsPerSecond,
    meanEventBytes: loader.eventBytesSent / load.events,
    checked: step.checked,
    verifySeconds: Object.values(seconds).reduce((a, b) => a + b),
    secondsByStage: seconds,
    longestStepMs,
    checkpointMs: { first: await checkpoint(), second: await checkpoint() },
    serverPeakMegabytes: (server.peakRssBytes() ?? NaN) / 1e6,
  };
}

const signal = stopSignal(maxMinutes);
try {
  const results = await withTestbed(
    { databaseUrl: process.env.DATABASE_URL, profileDir: undefined, signal },
    measure,
  );
  console.log(
    JSON.stringify(
      results,
      (_, value: unknown) => (typeof value === 'number' ? Math.round(value) : value),
      2,
    ),
  );
} catch (error) {
  console.error(messageOf(signal.aborted ? signal.reason : error));
  process.exitCode = 1;
}
