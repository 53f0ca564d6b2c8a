import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileWith, ndjson, varve as command } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { sharedServer } from '../support/server.js';
import { describeWithPublicFiles } from '../support/shared.js';
import { specValidator } from '../support/spec.js';
import { scratchFolder } from '../support/store.js';

const [varve, elsewhere] = [sharedServer(), sharedServer()];
const { run, datasetEvent, namespace, ref } = freshEvents();
const MODELS = 'examples/bank/models';
const nowhere = () => ({ dataDir: join(scratchFolder(), 'none'), databaseUrl: '' });

const exported = async (...args: string[]) =>
  (await command(varve.location, ['export', '--format', 'openlineage', ...args])).stdout;
const eventsIn = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

beforeAll(async () => {
  for (const folder of ['examples/checks', MODELS])
    for (const file of readdirSync(folder).sort())
      await varve.apply(readFileSync(join(folder, file), 'utf8'));
  const symlinks = { identifiers: [{ namespace, name: 'db.b', type: 'TABLE' }] };
  await varve.send(
    run({
      job: 'two-flows',
      at: '2026-01-01',
      inputs: ['a'],
      outputs: [{ name: '/b', facets: { symlinks } }],
    }),
    run({ job: 'two-flows', at: '2026-01-02', inputs: ['c'], outputs: ['d'] }),
    run({
      job: 'sql',
      at: '2026-01-02',
      inputs: ['s'],
      outputs: ['t'],
      jobFacets: { sql: { query: 'select guessed from s' } },
    }),
    run({ job: 'only-reads', at: '2026-01-02', inputs: ['d'] }),
    run({ job: 'never-succeeded', at: '2026-01-02', type: 'FAIL', inputs: ['d'], outputs: ['e'] }),
    datasetEvent('2026-01-01', {
      name: 'view',
      facets: { lineage: { inputs: [{ ...ref('db.b'), type: 'DATASET' }] } },
    }),
  );
});

test('the export of a moment passes the strict check, and gives another store the same graph, down to fields', async () => {
  const input = await exported('--as-of', '2026-03-31');
  expect(await command(nowhere(), ['ingest', '-', '--dry-run', '--strict'], { input })).toMatchObject({
    status: 0,
    stderr: '',
  });
  await elsewhere.sendBatch(eventsIn(input));
  const roots = [
    'liquidity-coverage',
    { name: 'liquidity-coverage', field: 'coverage-ratio' },
    { name: 'gl/balances', field: 'amount' },
    'vendor/prices',
    ref('view'),
    ref('c'),
  ];
  for (const root of roots) {
    const edges = async (server) =>
      (await server.lineage(root, 'BOTH', { at: { asOf: '2026-03-31' } })).edges
        .filter(({ provisional }) => !provisional)
        .map(({ from, to, via, transformations }) => JSON.stringify([from, to, via, transformations]))
        .sort();
    expect(await edges(varve)).not.toEqual([]);
    expect(await edges(elsewhere)).toEqual(await edges(varve));
  }
  expect((await varve.upstream(ref('t', 'guessed'))).edges).toMatchObject([{ inferred: true }]);
  expect(input).not.toMatch(/never-succeeded|guessed/);
  expect(await elsewhere.node('PROD.GL.MASTER', 'observedOwners { name } tags { key value }')).toEqual({
    observedOwners: [{ name: 'team:finance-control' }],
    tags: [{ key: 'policy', value: 'Confidential' }],
  });
});

test('one model can be exported alone, as it was known', async () => {
  const names = async (...args: string[]) =>
    eventsIn(await exported('--model', 'markets/prices', '--as-of', '2026-03-31', ...args))
      .map(
        (event) => (event.job ?? event.dataset).name + (event.inputs?.map(({ name }) => ` < ${name}`) ?? ''),
      )
      .sort();
  expect(await names('--commit', '7')).toEqual([
    'eod/bond-prices.csv',
    'price-transfer < eod/bond-prices.csv',
    'vendor/prices',
  ]);
  expect(await names()).toContain('price-transfer < daily/evaluated-prices.psv');
});

describeWithPublicFiles('with the spec at hand', () => {
  test("the export passes the spec's own schemas", async () => {
    const events = eventsIn(await exported());
    expect(events.length).toBeGreaterThan(20);
    expect(events.flatMap(specValidator())).toEqual([]);
  });
});

test('a strict dry run names each departure by file and line, needs no store, and exits 1', async () => {
  const good = run({ job: 'job', at: '2026-01-01' });
  const file = fileWith(ndjson([good, { ...good, run: { runId: 'seven' } }]));
  expect(await command(nowhere(), ['ingest', file, '--dry-run'])).toMatchObject({
    status: 0,
    stdout: 'Dry run: 2 events would be taken.\n',
  });
  const before = await varve.store();
  expect(await command(varve.location, ['ingest', file, '--dry-run', '--strict'])).toEqual({
    status: 1,
    stdout: 'Dry run: 1 event would be taken, 1 refused.\n',
    stderr: `${file}:2: refused: run.runId must be a UUID\n`,
  });
  expect(await varve.store()).toEqual(before);
});

test('stitch and runs print for people', async () => {
  await varve.send(
    run({
      job: 'shouting',
      at: '2026-01-03',
      runId: 'r1',
      inputs: ['D'],
      outputs: ['f'],
      jobFacets: { sourceCodeLocation: { type: 'git', url: 'u', version: 'abc' } },
    }),
  );
  expect((await command(varve.location, ['stitch'])).stdout).toMatch(
    /1.00 {2}written as d .*\n +read as {4}D .*\n +the names differ in letter case only/,
  );
  expect((await command(varve.location, ['runs', 'shouting'])).stdout).toBe(
    '2026-01-03 00:00  complete  r1  code abc  f\n',
  );
});
