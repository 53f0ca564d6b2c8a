import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fileWith, ndjson, serving, varve } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { newStore, scratchFolder, type TestStore } from '../support/store.js';

let store: TestStore;
let server: Awaited<ReturnType<typeof serving>>;
beforeAll(async () => {
  store = await newStore();
  server = await serving(store);
});
afterAll(async () => {
  await server.stop();
  await store.remove();
});

const run = (...args: string[]) => varve(store, args);
const chain = ({ run: event } = freshEvents(), output = 'Größe') => [
  event({ job: 'one', at: '2026-01-01', inputs: ['a'], outputs: ['b'] }),
  event({ job: 'two', at: '2026-01-02', inputs: ['b'], outputs: [output] }),
];

describe('ingest', () => {
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  test.each<[string, (events: object[]) => string | Buffer]>([
    [
      'NDJSON with a byte order mark, CRLF and blank lines',
      (events) => `\uFEFF${ndjson(events).replaceAll('\n', '\r\n\r\n')}`,
    ],
    ['an indented JSON array', (events) => JSON.stringify(events, null, 2)],
    ['gzip, whatever the name', (events) => gzipSync(ndjson(events))],
    ['UTF-16', (events) => utf16(ndjson(events))],
    ['big-endian UTF-16, gzipped', (events) => gzipSync(utf16(JSON.stringify(events)).swap16())],
  ])('reads %s', async (_form, save) => {
    const events = freshEvents();
    expect(await run('ingest', fileWith(save(chain(events))))).toEqual({
      status: 0,
      stdout: '2 events stored.\n',
      stderr: '',
    });
    expect((await server.client().upstream(events.ref('Größe'))).pairs).toEqual(['a > b', 'b > Größe']);
  });

  test('reads a folder and standard input, and counts what was stored already', async () => {
    const [first, second] = chain();
    const folder = scratchFolder();
    mkdirSync(join(folder, 'deeper'));
    writeFileSync(join(folder, 'first.JSON'), JSON.stringify(first, null, 2));
    writeFileSync(join(folder, 'deeper', 'second.ndjson.gz'), gzipSync(ndjson([second])));
    writeFileSync(join(folder, 'README.md'), 'No events here.');
    const { status, stdout } = await varve(store, ['ingest', folder, '-', '--json'], {
      input: ndjson([first]),
    });
    expect([status, JSON.parse(stdout)]).toEqual([
      0,
      { stored: 2, duplicates: 1, refused: [], warnings: [] },
    ]);
  });

  test('keeps the good events, names each bad one by file and line, and exits 1', async () => {
    const [first, second] = chain();
    const file = fileWith(
      `${ndjson([first])}{"eventTime": "2026\n${ndjson([{ ...second, run: {} }, second])}`,
    );
    const { status, stdout, stderr } = await run('ingest', file);
    expect([status, stdout]).toEqual([1, '2 events stored, 2 refused.\n']);
    expect(stderr.split('\n')).toEqual([
      expect.stringContaining(`${file}:2: refused: malformed JSON`),
      `${file}:3: refused: run.runId is missing`,
      '',
    ]);
  });

  test('reports a gzip file that is cut short', async () => {
    const { status, stderr } = await run('ingest', fileWith(gzipSync(ndjson(chain())).subarray(0, -20)));
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('Cannot read the rest of the file: unexpected end'),
    ]);
  });

  test('a dry run of nothing fails', async () => {
    expect(await run('ingest', fileWith('\n'), '--dry-run')).toMatchObject({
      status: 1,
      stderr: 'There are no events to check.\n',
    });
  });

  test('loads nothing when one path is wrong', async () => {
    const before = await server.client().store();
    expect(await run('ingest', fileWith(ndjson(chain())), 'absent.json')).toEqual({
      status: 1,
      stdout: '',
      stderr: 'Cannot read absent.json: there is no such file\n',
    });
    expect(await server.client().store()).toEqual(before);
  });
});

describe('apply', () => {
  const apply = (...args: string[]) => run('apply', ...args, '--bypass-review');
  const model = (type: string, name = 'feed') =>
    `model: ${name}\r\nvalidFrom: 2026-01-01\r\ndatasets:\r\n  - { namespace: sftp://vendor, name: ${name}, type: ${type} }\r\n`;

  test('prints what changed, from a file saved as UTF-16, and needs --correct to wipe', async () => {
    const file = fileWith(Buffer.from(`\uFEFF${model('file-feed')}`, 'utf16le'));
    expect((await apply(file, '--dry-run')).stdout).toMatch(
      /Dry run: 1 change to feed; nothing was written.\n$/,
    );
    expect((await apply(file)).stdout).toMatch(
      /^feed\n {2}\+ type file-feed {2}since 2026-01-01\n\nNew to the store\n {2}dataset feed \(sftp:\/\/vendor\)\n\nCommit \d+: 1 change to feed.\n$/,
    );
    expect((await apply(file)).stdout).toBe('feed is unchanged; nothing was written.\n');
    const wrong = fileWith(model('table'));
    expect(await apply(wrong)).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('--correct'),
    });
    const { changes } = JSON.parse((await apply(wrong, '--correct', '--json')).stdout);
    expect(changes.map(({ kind }) => kind)).toEqual(['WIPED', 'ADDED']);
  });

  test('gives errors as file, line and column', async () => {
    const file = fileWith(model('[a, b]'));
    expect(await apply(file)).toEqual({
      status: 1,
      stdout: '',
      stderr: `${file}:4:45: datasets[0].type: must be text\n1 error. Nothing was changed.\n`,
    });
  });

  test('takes back what export prints, with no change', async () => {
    await apply(fileWith(model('report', 'exported')));
    const { stdout: input } = await run('export', '--model', 'exported');
    expect((await varve(store, ['apply', '-'], { input })).stdout).toBe(
      'exported is unchanged; nothing was written.\n',
    );
  });
});

describe('upstream and downstream', () => {
  const events = freshEvents();
  const { namespace } = events;
  beforeAll(async () => {
    await server
      .client()
      .sendBatch([
        ...chain(events, 'quarterly'),
        events.run({ job: 'three', at: '2026-01-03', inputs: ['a'], outputs: ['quarterly'] }),
        events.run({ job: 'three', at: '2026-03-01', inputs: ['x\x1b[2J\nforged'], outputs: ['quarterly'] }),
      ]);
    const datasets = [{ namespace, name: 'quarterly', type: 'report', owners: ['treasury'] }];
    await server.client().apply({
      model: 'tree',
      validFrom: '2026-01-01',
      parties: [{ id: 'treasury', name: 'Treasury' }],
      datasets,
    });
  });

  test('print a tree with origin, owner, dates and gaps', async () => {
    const { stdout } = await run('upstream', 'quarterly', '--as-of', '2026-02-01');
    expect(stdout.replaceAll(namespace, 'ns').split('\n')).toEqual([
      expect.stringMatching(/^Upstream of quarterly as of 2026-02-01 23:59 UTC, as known at commit \d+ of /),
      '',
      'quarterly  ns',
      '│ report · owner Treasury',
      '├─ a  ns',
      '│    no owner',
      '│    via three (no owner) · observed · 2026-01-03 to 2026-02-28',
      '│    gap: nothing known writes it, and it is not declared an origin',
      '└─ b  ns',
      '   │ no owner',
      '   │ via two (no owner) · observed · since 2026-01-02',
      '   └─ a  ns  (see above)',
      '        via one (no owner) · observed · since 2026-01-01',
      '',
      '6 nodes, 3 edges, 1 system, 1 gap.',
      '',
    ]);
  });

  test('say when they are cut short, and print JSON', async () => {
    const args = ['downstream', 'a', '--namespace', namespace, '--depth', '1'];
    expect((await run(...args)).stdout).toContain('Truncated: there is more beyond the depth');
    expect(JSON.parse((await run(...args, '--json')).stdout)).toMatchObject({
      truncated: true,
      edges: [{ origins: ['OBSERVED'] }],
    });
  });

  test('print control characters in a name as text', async () => {
    expect((await run('upstream', 'quarterly')).stdout).toContain('└─ x\\u001b[2J\\u000aforged  ');
  });

  test('suggest a close match for a mistyped name', async () => {
    expect(await run('upstream', 'quaterly')).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(`Did you mean quarterly (${namespace})?`),
    });
  });

  test('have company in search, show, history and log', async () => {
    expect((await run('search', 'QUARTER')).stdout).toBe(`quarterly  ${namespace}  report\n`);
    expect((await run('show', 'quarterly')).stdout).toMatch(
      /^owner +Treasury \(commit \d+ by admin, who bypassed review\)$/m,
    );
    expect((await run('history', 'quarterly')).stdout).toMatch(
      /^2026-01-03 to 2026-02-28 +three: a → quarterly$/m,
    );
    expect((await run('log', '--limit', '1')).stdout).toMatch(
      /admin +tree +\[bypassed review\] Update tree\nThere are more/,
    );
  });
});

test('--url needs the key in VARVE_API_KEY, unless the data folder is that very server’s', async () => {
  const elsewhere = { dataDir: scratchFolder(), databaseUrl: '' };
  const env = { VARVE_URL: server.url };
  expect(await varve(elsewhere, ['log'], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Set VARVE_API_KEY'),
  });
  expect(
    (await varve(elsewhere, ['log'], { env: { ...env, VARVE_API_KEY: server.client().key } })).status,
  ).toBe(0);
  expect((await run('log', '--url', server.url)).status).toBe(0);
});

test('an empty VARVE_API_KEY does not make its user the administrator', async () => {
  expect(await varve(store, ['whoami'], { env: { VARVE_API_KEY: '' } })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('VARVE_API_KEY is empty'),
  });
});

test.each([
  [['frobnicate']],
  [['upstream']],
  [['upstream', 'a', '--as-of', '31.03.2026']],
  [['upstream', 'a', '--known-at', '2026-01-01', '--commit', '1']],
  [['serve', '--port', 'eighty']],
  [['export']],
  [['upstream', 'a', '--direct']],
  [['import', 'mappings.csv']],
])('%j is wrong usage', async (args) => {
  expect(await run(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('error:') });
});

test('every command has help', async () => {
  const commands = [...(await run('--help')).stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(
    ([, name]) => name,
  );
  expect(commands).toEqual(
    expect.arrayContaining(['serve', 'demo', 'ingest', 'apply', 'upstream', 'downstream']),
  );
  for (const name of commands) {
    expect(await run(name, '--help')).toEqual({
      status: 0,
      stdout: expect.stringContaining('--json'),
      stderr: '',
    });
  }
});
