import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { serving, varve } from '../support/cli.js';
import { packOf, pagesOf } from '../support/evidence.js';
import { freshEvents } from '../support/events.js';
import { startTestServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

// The demo must ignore a database that the environment names.
const store = { dataDir: scratchFolder(), databaseUrl: 'postgres://127.0.0.1:1/not-the-demos' };
let demo: Awaited<ReturnType<typeof serving>>;
const blocker = createServer();

beforeAll(async () => {
  // If something else has the port, that serves as well.
  await new Promise((done) => blocker.once('error', done).listen(5100, '127.0.0.1', () => done(null)));
  demo = await serving(store, ['demo', '--data', store.dataDir]);
});
afterAll(async () => {
  blocker.close();
  await demo.stop();
});

const ask = async (command: string) => (await varve(store, command.split(' '))).stdout;

test('it loads thousands of runs, and takes the next port when 5100 is taken', async () => {
  expect(Number(new URL(demo.url).port)).toBeGreaterThan(5100);
  expect((await demo.client().store()).events).toBeGreaterThan(5000);
});

test('every question that it prints has an answer', async () => {
  const commands = [...demo.output.stdout.matchAll(/^ +varve (.*)$/gm)].map(([, command]) => command);
  expect(commands.length).toBeGreaterThanOrEqual(5);
  for (const command of commands) {
    expect(await varve(store, command.split(' '))).toEqual({
      status: 0,
      stdout: expect.stringMatching(/\S/),
      stderr: '',
    });
  }
});

test('what fed the report, as filed and as corrected, and who owned each part', async () => {
  const filed = await ask('upstream liquidity-coverage --as-of 2026-03-31 --known-at 2026-04-10');
  const corrected = await ask('upstream liquidity-coverage --as-of 2026-03-31');
  expect([/northgate/.test(filed), /harbour/.test(filed)]).toEqual([true, false]);
  expect([/northgate/.test(corrected), /harbour/.test(corrected)]).toEqual([false, true]);
  expect(corrected).toContain('via quarter-end-reconciliation (manual-process · owner Amara Okafor)');
  expect(await ask('upstream liquidity-coverage --as-of 2026-06-01')).toContain(
    'manual-process · owner Jonas Lindqvist',
  );
});

test('over GraphQL, one path runs from the mainframe through Spark and dbt to the report', async () => {
  const { edges } = await demo
    .client()
    .upstream('liquidity-coverage', { at: { asOf: '2026-03-31', knownAt: '2026-04-10' } });
  const path = [];
  for (let at = 'PROD.GL.MASTER'; at !== 'liquidity-coverage'; at = path.at(-1).to) {
    path.push(edges.find(({ from, via }) => from === at && via !== 'dbt.liquid_assets'));
  }
  expect(path.map(({ via, origins }) => `${via} ${origins}`)).toEqual([
    'GLEXTR01 SCANNED',
    'ledger-transfer MODELED',
    'spark.load_balances OBSERVED',
    'dbt.net_outflows OBSERVED',
    'dbt.liquidity_position OBSERVED',
    'quarter-end-reconciliation MODELED',
    'file-liquidity-report MODELED',
  ]);
});

test('a line of the report traces to another mainframe field after the schema change', async () => {
  const sources = async (asOf: string) => {
    const { nodes } = await demo
      .client()
      .upstream({ name: 'liquidity-coverage', field: 'net-outflows' }, { at: { asOf }, directOnly: true });
    return nodes.filter((name) => name.startsWith('PROD.GL.MASTER'));
  };
  expect(await sources('2026-05-03')).toEqual(['PROD.GL.MASTER.GL-BAL-AMT']);
  expect(await sources('2026-05-04')).toEqual(['PROD.GL.MASTER.GL-BAL-EUR']);
});

test('a what-if on a copybook field names the report lines that it reaches', async () => {
  const answer = await ask('impact PROD.GL.MASTER --field GL-BAL-EUR --drop');
  expect(answer).toMatch(
    /liquidity-coverage .*› liquid-assets +critical +breaks.*› net-outflows +critical +breaks/s,
  );
  // Nothing reads this field any more, but the one that is read lies after it.
  expect(await ask('impact PROD.GL.MASTER --field GL-BAL-AMT')).toContain('Nothing is affected');
  expect(await ask('impact PROD.GL.MASTER --field GL-BAL-AMT --drop')).toContain(
    'GL-BAL-EUR, which moves by 8 bytes',
  );
});

test('personal data shows on the report line that it reaches, with its path, and not on the hash', async () => {
  expect(await ask('show large-depositors --field depositor')).toMatch(
    /Personal data\n +attached to PROD.GL.MASTER › GL-HOLDER-ID .*approved by mei.tanaka.*\n +→ PROD.GL.BALANCES › HOLDER-ID +via GLEXTR01\n/,
  );
  const { policies } = await demo
    .client()
    .node({ name: 'large-depositors', field: 'depositor-key' }, 'policies { policy { id } }');
  expect(policies.map(({ policy }) => policy.id)).toEqual(['dora', 'keep-ten-years']);
});

test('its term, owner and policy each change on their day', async () => {
  const line = { name: 'liquidity-coverage', field: 'liquid-assets' };
  const at = async (asOf: string, knownAt?: string) =>
    JSON.stringify(
      await demo
        .client()
        .node(line, 'terms { definition } owners { party { name } } policies { policy { id } }', {
          asOf,
          knownAt,
        }),
    );
  const shows = async (text: string, ...moments: [string, string?][]) =>
    Promise.all(moments.map(async (moment) => (await at(...moment)).includes(text)));
  expect(
    await shows(
      'pledged',
      ['2026-04-30'],
      ['2026-05-01'],
      ['2026-05-17', '2026-07-31'],
      ['2026-05-18', '2026-07-31'],
    ),
  ).toEqual([false, true, false, true]);
  expect(await shows('Jonas', ['2026-05-31'], ['2026-06-01'])).toEqual([false, true]);
  expect(await shows('licensed', ['2026-06-30'], ['2026-07-01'], ['2026-07-01', '2026-06-01'])).toEqual([
    true,
    false,
    true,
  ]);
});

test("the pack of the first quarter's filing shows both vendors, and says that the store is simulated", async () => {
  const { filings } = await demo.client().graphql('{ filings(state: RESTATED) { items { id } } }');
  const { dossier, files } = await packOf(demo.client(), { filing: filings.items[0].id });
  const vendorsIn = ({ nodes }) =>
    nodes.map(({ system }) => system).filter((system) => /Northgate|Harbour/.test(system));
  expect(vendorsIn(dossier.asKnownThen)).toEqual(['Northgate Pricing']);
  expect(vendorsIn(dossier.asKnownNow)).toEqual(['Harbour Evaluations', 'Northgate Pricing']);
  const [first] = await pagesOf(files['evidence.pdf']);
  expect(first).toMatch(/1 correction since it was filed.*Simulated\..*Harbour had replaced Northgate/);
});

test("a haircut that changed between two filings is on the line's trace and in the pack, before and after", async () => {
  const both = /\(1 - 0\.15\)[^]*\(1 - 0\.07\)/;
  expect(await ask('upstream liquidity-coverage --field liquid-assets --as-of 2026-06-30')).toMatch(both);
  const { filings } = await demo.client().graphql('{ filings(state: IMMATERIAL) { items { id } } }');
  const { dossier, files } = await packOf(demo.client(), { filing: filings.items[0].id });
  expect(dossier.asKnownThen.calculations.find(({ field }) => field === 'market_value')).toMatchObject({
    expression: 'balances.balance_eur * prices.price * (1 - 0.15)',
    previous: 'balances.balance_eur * prices.price * (1 - 0.07)',
    changedAt: expect.stringMatching(/^2026-06-15/),
  });
  expect((await pagesOf(files['evidence.pdf'])).join(' ')).toMatch(/0\.15\)[^]*Before that[^]*0\.07\)/);
});

test('the correction of July marks exactly the filings that it touches', async () => {
  const marked = async (knownAt?: string) => {
    const query = 'query ($at: At) { filings(at: $at) { items { reference state } } }';
    const { items } = (await demo.client().graphql(query, { at: { knownAt } })).filings;
    return [
      items.length,
      ...items
        .filter(({ state }) => state !== 'AS_FILED')
        .map(({ reference, state }) => `${reference} ${state}`),
    ];
  };
  expect(await marked('2026-07-13')).toEqual([8]);
  expect(await marked('2026-07-14')).toEqual([
    8,
    'liquidity-coverage/2026-06-30 RESTATED',
    'liquidity-coverage/2026-03-31 RESTATED',
  ]);
  expect(await marked()).toEqual([
    8,
    'liquidity-coverage/2026-06-30 IMMATERIAL',
    'liquidity-coverage/2026-03-31 RESTATED',
  ]);
});

test('a failed check on the vendor feed leads to the runs that read it, and to the filing at risk', async () => {
  const { fallout, cleared, diagnosis } = await demo.client().graphql(`{
    diagnosis(of: { name: "liquidity-coverage" }, at: { asOf: "2026-04-09T10:00:00Z" }) {
      troubles { kind node { name } assertions { column actual } }
    }
    cleared: fallout(of: { name: "vendor/prices" }, failedBy: "2026-04-10T02:00:00Z") {
      filings { filing { reference } }
    }
    fallout(of: { name: "vendor/prices" }, cautious: false, at: { asOf: "2026-04-30" }) {
      truncated
      steps { job { name } run { beganAt } readings { basis } certainty }
      filings { filing { reference } certainty }
      rebuild { job { name } }
    }
  }`);
  expect(diagnosis.troubles).toEqual([
    {
      kind: 'CHECK_FAILED',
      node: { name: 'vendor/prices' },
      assertions: [{ column: 'price', actual: '212 nulls' }],
    },
  ]);
  expect(
    fallout.steps.map(({ job, run, readings, certainty }) => [
      job.name,
      run?.beganAt.slice(0, 10),
      readings[0].basis,
      certainty,
    ]),
  ).toEqual([
    ['gx.check_prices', '2026-04-09', 'CHECK', 'CERTAIN'],
    ['spark.load_prices', '2026-04-09', 'VERSION', 'CERTAIN'],
    ['dbt.liquid_assets', '2026-04-09', 'TIME', 'LIKELY'],
    ['dbt.liquidity_position', '2026-04-09', 'TIME', 'LIKELY'],
    ['quarter-end-reconciliation', undefined, 'LINEAGE', 'POSSIBLE'],
    ['file-liquidity-report', undefined, 'LINEAGE', 'POSSIBLE'],
  ]);
  expect(fallout.filings).toEqual([
    { filing: { reference: 'liquidity-coverage/2026-03-31' }, certainty: 'POSSIBLE' },
  ]);
  expect(fallout.rebuild.map(({ job }) => job.name)).toEqual(
    fallout.steps.slice(1).map(({ job }) => job.name),
  );
  expect(cleared.filings).toContainEqual({ filing: { reference: 'liquidity-coverage/2026-03-31' } });
  expect(fallout.truncated).toBe(false);
  expect(await ask('fallout vendor/prices --as-of 2026-04-30')).toMatch(
    /FAILED expect_column_values_to_not_be_null[^]*certain +spark.load_prices[^]*Filings at risk\n +possible +filing \d+ of liquidity-coverage for 2026-01-01 to 2026-03-31/,
  );
});

test('its jobs have run up to today, and some are in trouble', async () => {
  const { health, healthFindings } = await demo.client().graphql(`{
    health { lastEventReceived }
    healthFindings(state: OPEN, kinds: [JOB_FAILING, JOB_OVERDUE, QUALITY_FAILED]) { items { kind subject reports { name } } }
  }`);
  expect(Date.now() - Date.parse(health.lastEventReceived)).toBeLessThan(2 * 3_600_000);
  expect(healthFindings.items.toSorted((a, b) => a.kind.localeCompare(b.kind))).toEqual([
    { kind: 'JOB_FAILING', subject: 'dbt.deposit_concentration', reports: [{ name: 'large-depositors' }] },
    { kind: 'JOB_OVERDUE', subject: 'dbt.intraday_flows', reports: [] },
    { kind: 'QUALITY_FAILED', subject: 'vendor/prices', reports: [{ name: 'liquidity-coverage' }] },
  ]);
});

test('its open proposal would close the gap', async () => {
  const [{ id }] = (await demo.client().graphql('{ proposals(state: OPEN) { items { id } } }')).proposals
    .items;
  expect(await ask('coverage liquidity-coverage')).toMatch(/traced to a declared origin +1 of 3/);
  expect(await ask(`coverage liquidity-coverage --proposal ${id}`)).toMatch(
    /traced to a declared origin +3 of 3/,
  );
});

test('it leaves a store that is not its own alone', async () => {
  const other = await startTestServer();
  await other.send(freshEvents().run({ job: 'job', at: '2026-01-01' }));
  await other.server.close();
  expect(await varve(store, ['demo', '--data', other.location.dataDir, '--port', '0'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('holds a store that is not the demo'),
  });
});

const browser = process.env
  .PATH!.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

(browser ? test : test.skip)('GraphiQL runs a query with nothing loaded from outside', async () => {
  const running = await chromium.launch({
    executablePath: browser,
    args: ['--disable-background-networking', '--disable-quic'],
  });
  try {
    const page = await running.newPage();
    const [origins, errors] = [new Set<string>(), [] as string[]];
    page.on(
      'request',
      (request) => request.url().startsWith('http') && origins.add(new URL(request.url()).origin),
    );
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()),
    );
    await page.goto(`${demo.url}/graphiql/`);
    await page.getByLabel('API key').fill(demo.client().key);
    await page.getByRole('button', { name: /Execute query/ }).click();
    await page.getByText('GLEXTR01').waitFor();
    expect([[...origins], errors]).toEqual([[demo.url], []]);
  } finally {
    await running.close();
  }
});
