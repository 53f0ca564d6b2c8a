// Each suggestion is accepted as it is given, and must then join what it names.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { varve as run } from '../support/cli.js';
import { type Dataset, eventsIn, freshEvents } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-03-01';
const MATCH = 'from { namespace name } to { namespace name } reasons fix { kind yaml }';

const command = async (...args: string[]) => (await run(varve.location, args)).stdout;
const ingest = (folder: string) =>
  varve.sendBatch(
    readFileSync(`test/fixtures/cases/events/${folder}/events.ndjson`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
const accept = ({ fix }: { fix: { yaml: string } }) =>
  varve.apply(`model: fix-${randomUUID()}\nvalidFrom: 2026-01-01\n${fix.yaml}`);

async function stitched(namespace: string) {
  const { matches, feeds } = (await varve.graphql(`{ stitch { matches { ${MATCH} } feeds { ${MATCH} } } }`))
    .stitch;
  return [...matches, ...feeds].filter(({ to }) => to.namespace === namespace);
}

async function upstreamOf(of: { namespace: string; name: string }) {
  const { lineage } = await varve.graphql(
    `query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { nodes { name } gaps { suggestions { ${MATCH} } } } }`,
    { of },
  );
  return {
    names: lineage.nodes.map(({ name }) => name),
    suggestions: lineage.gaps.flatMap(({ suggestions }) => suggestions),
  };
}

test('a partition is matched with its folder, by a rule that covers the next day too', async () => {
  await ingest('near-name-no-hint');
  const rule = '- { kind: "dataset", namespace: "s3://lake", name: "web/clicks/*", strip: [ "partitions" ] }';
  expect(await command('stitch')).toMatch(
    /written as .*web\/clicks.*\n.*read as .*day=2026-03-01.*\n.*partition/,
  );
  for (const output of [await command('stitch'), await command('upstream', 'web/rollup')])
    expect(output).toContain(rule);
  expect(await command('upstream', 'web/rollup')).toMatch(
    /gap: nothing known.*\n.*it may be the same as .*web\/clicks/,
  );

  const [match] = await stitched('s3://lake');
  await accept(match);
  const lake = eventsIn('s3://lake');
  await varve.send(
    lake.run({ job: 'tomorrow', at, inputs: ['web/clicks/day=2026-03-02'], outputs: ['next'] }),
  );
  for (const name of ['web/rollup', 'next'])
    expect((await upstreamOf(lake.ref(name))).names).toContain('in/logs');
  expect(await stitched('s3://lake')).toEqual([]);
});

test("an application's reader is said to feed its writer", async () => {
  await ingest('split-read-write');
  const folder = { namespace: 'file', name: '/data/signup_batches' };
  expect(await command('stitch')).toMatch(/missing edge\n.*from .*signups.*\n.*to .*\/data\/signup_batches/);
  expect(await command('upstream', folder.name)).toMatch(/signup_batches may be fed by .*signups/);
  const before = await upstreamOf(folder);
  expect(before.names).not.toContain('signups');
  expect(before.suggestions).toMatchObject([
    { from: { name: 'signups' }, to: folder, fix: { kind: 'FLOW' } },
  ]);

  await accept(before.suggestions[0]);
  expect(await upstreamOf(folder)).toEqual({ names: expect.arrayContaining(['signups']), suggestions: [] });
  expect(await stitched('file')).toEqual([]);
});

test('siblings are paired only under one parent, and only where each lacks the other half', async () => {
  const { run: event, ref, namespace } = freshEvents();
  const parent = randomUUID();
  await varve.send(
    event({ job: 'join', at, parent, inputs: ['trades', 'rates'] }),
    event({ job: 'sink', at, parent, outputs: ['priced'] }),
    event({ job: 'whole', at, parent, inputs: ['a'], outputs: ['b'] }),
    event({ job: 'stranger', at, inputs: ['weather'] }),
    event({ job: 'generator', at, outputs: ['calendar'] }),
  );
  const found = await stitched(namespace);
  expect(found.map(({ from, to }) => `${from.name} > ${to.name}`).sort()).toEqual([
    'rates > priced',
    'trades > priced',
  ]);
  await accept(found[0]);
  expect((await upstreamOf(ref('priced'))).names.sort()).toEqual(['priced', 'rates', 'sink', 'trades']);
});

/** `source` feeds the written name, and the read name feeds `report`. An `@` in a namespace stands for the test's own. */
async function split(written: Dataset[], read: Dataset[]) {
  const { run: event, ref, namespace } = freshEvents();
  const placed = (one: Dataset) =>
    typeof one === 'string' ? one : { ...one, namespace: one.namespace!.replace('@', namespace) };
  await varve.send(
    event({ job: 'write', at, inputs: ['source'], outputs: written.map(placed) }),
    event({ job: 'read', at, inputs: read.map(placed), outputs: ['report'] }),
  );
  return { namespace, report: ref('report') };
}

test.each([
  ['branch_100001', 'branch_100002'],
  ['batch_202613', 'batch_202614'],
  ['order_2026031', 'order_2026032'],
])('%s and %s hold no month, and are not matched', async (written, read) => {
  const { report } = await split([written], [read]);
  expect((await upstreamOf(report)).suggestions).toEqual([]);
});

test.each<[Dataset, string, string]>([
  ['risk/var', 'risk/var/desk=fx/day=1', 'partition'],
  ['risk/pnl/day=1', 'risk/pnl', 'partition'],
  ['risk/es/day=1', 'risk/es/day=2', 'partition'],
  ['loans_20260301.dat', 'loans_20260302.dat', 'date'],
  ['out/fees', 'out/fees/2026/03/01', 'date'],
  ['20260301_cards', 'cards', 'date'],
  ['visits$20260301', 'visits', 'date'],
  ['sales_202603', 'sales_202604', 'month'],
  ['costs', 'costs_202603', 'month'],
  ['close-2026-03.csv', 'close-2026-04.csv', 'month'],
  ['out/vat/2026/03', 'out/vat', 'month'],
  ['trips_y2026m03', 'trips', 'month'],
  ['COREP_2026Q1', 'COREP_2026Q2', 'quarter'],
  ['2026-W09_rota', 'rota', 'week'],
  ['/data/gl', 'data/gl/', 'slashes'],
  ['data/fx', '/data/fx/day=1', 'partition.*slashes'],
  ['dw.fees', '"dw"."fees"', 'quotes'],
  ['[dbo].[Tax]', 'dbo.tax', 'quotes.*letter case'],
  ['`p`.`d`.`limits`', 'p.d.limits', 'quotes'],
  ['ex/deals', 'ex/deals/part-00000.parquet', 'file'],
  ['ex/swaps', 'ex/swaps/*.csv', 'file'],
  ['in/quotes/eur.csv', 'in/quotes', 'file'],
  ['in/bonds', 'in/bonds/eur.csv', 'file'],
  [{ namespace: '@/ref', name: 'curves' }, 'ref/curves', 'one place in two ways'],
  [{ namespace: '@/', name: 'books' }, 'books', 'one place in two ways'],
  [{ namespace: '@:5432', name: 'dw.party' }, 'dw.party', 'another namespace'],
])('written as %j and read as %s', async (written, read, reason) => {
  const { namespace, report } = await split([written], [read]);
  const before = await upstreamOf(report);
  expect(before.names).not.toContain('source');
  const [match] = before.suggestions;
  expect([match.reasons.join('; '), match.to.name]).toEqual([expect.stringMatching(reason), read]);
  expect(await stitched(namespace)).toEqual([match]);
  expect(match.fix.kind).toBe(match.from.name === read ? 'ALIAS' : 'NAMING_RULE');
  await accept(match);
  expect((await upstreamOf(report)).names).toContain('source');
});

test('a name that a model uses is joined by an alias, since no rule changes it', async () => {
  const { namespace, report } = await split([], ['gl/postings']);
  await varve.apply({
    model: namespace,
    validFrom: at,
    jobs: [
      {
        namespace,
        name: 'extract',
        inputs: [{ dataset: { namespace, name: 'ledger' } }],
        outputs: [{ dataset: { namespace, name: 'gl/postings/day=1' } }],
      },
    ],
  });
  const [match] = (await upstreamOf(report)).suggestions;
  expect(match.fix.kind).toBe('ALIAS');
  await accept(match);
  expect((await upstreamOf(report)).names).toContain('ledger');
});

test('a test namespace ranks below its production twin', async () => {
  const twins = ['pg://a-uat', 'pg://b-prod', 'pg://c.test:5432'].map((namespace) => ({
    namespace,
    name: 'dw.accruals',
  }));
  const { run: event } = eventsIn('pg://replica');
  await varve.send(
    event({ job: 'write', at, inputs: ['source'], outputs: twins }),
    event({ job: 'read', at, inputs: ['dw.accruals'], outputs: ['report'] }),
  );
  const { suggestions } = await upstreamOf({ namespace: 'pg://replica', name: 'report' });
  for (const ranked of [suggestions, await stitched('pg://replica')]) {
    expect(ranked.map(({ from }) => from.namespace === 'pg://b-prod')).toEqual([true, false, false]);
    expect(ranked[1].reasons.join()).toContain('looks like a test system');
  }
});

test('names that are merely similar are not matched', async () => {
  const { namespace, report } = await split(
    ['mart/orders', 'drop/a.csv', 'years/2024', 'tpch/part_supplier'],
    ['mart/orders_eu', 'drop/b.csv', 'years/2025', 'tpch'],
  );
  expect([(await upstreamOf(report)).suggestions, await stitched(namespace)]).toEqual([[], []]);
});

test('hundreds of partitions on both sides are one suggestion', async () => {
  const days = (from: number) => Array.from({ length: 300 }, (_, index) => `big/ticks/n=${from + index}`);
  const { namespace, report } = await split(days(0), days(300));
  expect(await stitched(namespace)).toHaveLength(1);
  expect((await upstreamOf(report)).suggestions).toHaveLength(300);
});
