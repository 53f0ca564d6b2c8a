import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { checkBackup, restoreBackup } from '#backup';
import { MIGRATIONS } from '#ledger';
import { eventually } from '../support/access.js';
import { fileWith, varve as run } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { everythingStored, rowsOf, verify } from '../support/integrity.js';
import { type Release, RELEASES } from '../support/releases.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { newStore, scratchFolder, type TestStore } from '../support/store.js';
import { Visitor } from '../support/visitor.js';

declare const STORE: string;

const SERVER = process.env.TEST_DATABASE_URL ? 'postgres' : 'embedded';
/** Each kind of store is moved to the other. */
const OTHER = STORE === 'postgres' ? 'embedded' : SERVER;

const release = RELEASES.at(-1)!;
const events = freshEvents();
let source: TestServer;
beforeAll(async () => void (source = await release.open()));
afterAll(() => source.stop());

const restore = (store: TestStore, bytes: Buffer) => restoreBackup(store, 'It', Readable.from([bytes]));

async function download({ url, key }: TestServer) {
  const asking = request(`${url}/api/v1/backup`, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}` },
  });
  return (await once(asking.end(), 'response'))[0] as IncomingMessage;
}

/** A digest of the rows of each table that the database has, and where each sequence stands. */
async function contentOf(varve: TestServer) {
  const content = {
    sequences: await rowsOf(varve, 'SELECT sequencename, last_value FROM pg_sequences ORDER BY 1'),
  };
  const tables = `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('sessions', '_prisma_migrations')`;
  for (const { tablename } of await rowsOf(varve, tables)) {
    const rows = await rowsOf(varve, `SELECT * FROM ${tablename}`);
    content[tablename] = rows
      .map((row) => createHash('sha1').update(JSON.stringify(row)).digest('hex'))
      .sort();
  }
  return content;
}

const linesOf = (bytes: Buffer) =>
  gunzipSync(bytes)
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

const textOf = (lines: unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

/** Edits the lines of a backup, and gives it a checksum that is right. */
function resealed(bytes: Buffer, edit: (lines: ReturnType<typeof linesOf>) => unknown[]) {
  const text = textOf(edit(linesOf(bytes).slice(0, -1)));
  return gzipSync(text + textOf([{ sha256: createHash('sha256').update(text).digest('hex') }]));
}

/** Leaves out the columns that were added after the release. */
function withColumnsOf(old: Release, bytes: Buffer) {
  const sections = linesOf(readFileSync(old.path('store.backup'))).filter((line) => line.table);
  let isKept: boolean[] = [];
  const kept = (cells: unknown[]) => cells.filter((_, index) => isKept[index]);
  return resealed(bytes, (lines) =>
    lines.map((line) => {
      if (!line.table) return Array.isArray(line) ? kept(line) : line;
      const section = sections.find(({ table }) => table === line.table);
      isKept = line.columns.map((column) => section?.columns.includes(column));
      return { ...line, columns: kept(line.columns) };
    }),
  );
}

const withHeading = (bytes: Buffer, changes: object) =>
  resealed(bytes, ([heading, ...rest]) => [{ ...heading, ...changes }, ...rest]);

test('a live store moves to the other kind with every row, digest and answer, and no session', async () => {
  await new Visitor(source.url).signIn({ key: source.key });
  const file = join(scratchFolder(), 'store.backup');
  const withKey = { env: { VARVE_API_KEY: source.key } };
  const taken = await run(source.location, ['backup', file, '--json'], withKey);
  const { commits } = await source.graphql(
    '{ commits(first: 1, includeIntake: true) { items { number digest } } }',
  );
  const { number: commit, digest } = commits.items[0];
  expect(JSON.parse(taken.stdout)).toMatchObject({ file, bytes: statSync(file).size, commit, digest });
  expect([statSync(file).mode & 0o777, readdirSync(dirname(file))]).toEqual([0o600, ['store.backup']]);
  expect((await run(source.location, ['backup', file], withKey)).stderr).toMatch(/exists already.*--force/);

  // A new table belongs in DUMPED or in LEFT_OUT, and the guide to backups says which.
  const tables = linesOf(readFileSync(file)).flatMap((line) => line.table ?? []);
  const content = await contentOf(source);
  expect([...tables, 'sequences'].sort()).toEqual(Object.keys(content).sort());

  const store = await newStore({ kind: OTHER, blank: true });
  const restored = await run(store, ['restore', '-', '--last-state'], { input: readFileSync(file) });
  expect(restored).toMatchObject({ status: 0, stdout: expect.stringContaining(`: commit ${commit}, with`) });
  const copy = await release.serve(store);
  try {
    expect(await contentOf(copy)).toEqual(content);
    await release.expectAnswersOf(copy);
    expect(await verify(copy)).toMatchObject({ commit, faults: [], root: (await verify(source)).root });
    expect([
      await rowsOf(source, 'SELECT FROM sessions'),
      await rowsOf(copy, 'SELECT FROM sessions'),
    ]).toEqual([[{}], []]);
    const stored = await everythingStored(copy);
    expect(stored).toContain('Amara Okafor');
    expect(stored).not.toMatch(/una.finch/i);
    await expect(rowsOf(copy, 'DELETE FROM events')).rejects.toThrow('never makes this DELETE');
  } finally {
    await copy.server.close();
  }
  await expect(restore(store, readFileSync(file))).rejects.toThrow(
    `is not empty: it is at commit ${commit}.`,
  );
  await store.remove();
});

test('a store that a server has started on is not empty', async () => {
  const { server, location } = await startTestServer();
  await server.close();
  await expect(restoreBackup(location, 'It', createReadStream(release.path('store.backup')))).rejects.toThrow(
    'is not empty: it has been used',
  );
  await location.remove();
});

// These reach no store, so once is enough.
if (STORE === 'embedded')
  describe('a bad file', () => {
    const good = readFileSync(release.path('store.backup'));
    const plain = gunzipSync(good);
    const flipped = Buffer.from(good);
    flipped[good.length >> 1] ^= 1;

    test.each<[string, Buffer, string | RegExp]>([
      ['that is empty', Buffer.of(), 'It is empty.'],
      ['that is unzipped', plain, 'It is not a Varve backup: it is not gzipped.'],
      ['of events', gzipSync('{"eventType":"START"}\n'), 'It is not a Varve backup.'],
      ['cut in half', good.subarray(0, good.length >> 1), 'It is cut short'],
      ['less its last byte', good.subarray(0, -1), 'It is cut short'],
      ['less its last line', gzipSync(textOf(linesOf(good).slice(0, -1))), 'It is cut short'],
      ['with a bit flipped', flipped, /^It is (damaged|cut short)/],
      [
        'that was edited',
        gzipSync(plain.toString().replace('Amara', 'Omara')),
        'does not match its checksum',
      ],
      ['twice over', Buffer.concat([good, good]), /line \d+ comes after its end/],
      ['with a short row', resealed(good, (lines) => lines.with(2, ['1'])), 'line 3 is no row of store'],
      ['of a later version', withHeading(good, { version: 2 }), /newer Varve \(the file is of version 2/],
    ])('%s is refused', (_, bytes, message) =>
      expect(checkBackup('It', Readable.from([bytes]))).rejects.toThrow(message),
    );

    test('leaves no folder, nor does one of a newer store', async () => {
      const place = { dataDir: join(scratchFolder(), 'new'), databaseUrl: '' };
      const newer = withHeading(good, { migrations: [...MIGRATIONS, '9999_later'] });
      for (const [bytes, message] of [
        [good.subarray(0, -20), 'is cut short'],
        [newer, 'with the migration 9999_later). Upgrade Varve'],
      ] as const) {
        const result = await run(place, ['restore', fileWith(bytes)]);
        expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(message) });
      }
      expect(existsSync(place.dataDir)).toBe(false);
    });

    test('from a server does not take the place of the last backup', async () => {
      const proxy = createServer((_, response) => {
        response.writeHead(200, { 'content-type': 'application/gzip' }).end(good.subarray(0, -20));
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      const [file, url] = [fileWith('the last'), `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`];
      const result = await run(source.location, ['backup', file, '--force', '--url', url]);
      proxy.close();
      expect(result).toMatchObject({
        status: 1,
        stderr: 'What the server sent is cut short: its end is missing.\n',
      });
      expect([readFileSync(file, 'utf8'), readdirSync(dirname(file))]).toEqual(['the last', ['file']]);
    });
  });

test('a restore that fails late leaves no row, and an older format then goes through the migrations', async () => {
  const varve = await startTestServer();
  await varve.send(events.run({ job: 'load', at: '2026-01-01', inputs: ['a'], outputs: ['b'] }));
  const [current, answer] = [
    await buffer(await download(varve)),
    await varve.upstream('b', { at: { asOf: '2026-02-01' } }),
  ];
  await varve.stop();
  // As format 6 had it: before erasure, the guards, sessions, monitoring and spans.
  const tables =
    'store principals api_keys parties commits contents events claims links nodes fields mentions runs subtrees proposals rejects';
  const older = resealed(withColumnsOf(RELEASES[0], current), ([heading, ...lines]) => {
    let [table, seals] = ['', -1];
    const kept = lines.flatMap((line) => {
      if (line.table) [table, seals] = [line.table, line.columns.indexOf('seals')];
      if (!tables.split(' ').includes(table)) return [];
      if (seals < 0) return [line];
      return [
        line.table ? { table, columns: line.columns.with(seals, 'erased_digest') } : line.with(seals, null),
      ];
    });
    const spellings = { table: 'spellings', columns: ['node', 'spelling'] };
    return [{ ...heading, migrations: MIGRATIONS.slice(0, 6) }, ...kept, spellings];
  });

  const store = await newStore({ blank: true });
  const withLast = (...last: unknown[]) => resealed(older, (lines) => [...lines.slice(0, -1), ...last]);
  for (const [bytes, message] of [
    [gzipSync(textOf(linesOf(older).slice(0, -1))), 'It is cut short'],
    [withLast(), 'it lacks the table spellings'],
    [withLast({ table: 'pg_authid', columns: [] }), 'there is no table pg_authid'],
    [
      withLast({ table: 'spellings', columns: ['node', 'node'] }),
      'the columns of spellings are node, spelling',
    ],
    [
      withLast({ table: 'spellings', columns: ['node', 'spelling'] }, ['x', null]),
      'in the table spellings, invalid',
    ],
  ] as const)
    await expect(restore(store, bytes)).rejects.toThrow(message);

  await restore(store, older);
  const copy = Object.assign(await startTestServer({ store }), { key: varve.key });
  try {
    expect(await copy.upstream('b', { at: { asOf: '2026-02-01' } })).toEqual(answer);
    await copy.send(events.run({ job: 'load', at: '2026-03-01', inputs: ['c'], outputs: ['b'] }));
    expect(await verify(copy)).toMatchObject({ commit: '2', faults: [] });
  } finally {
    await copy.stop();
  }
});

test('a client that stalls holds up no one, and still gets the moment at which it asked', async () => {
  // More than the sockets between server and client can hold, in rows that are read one at a time.
  const runFacets = () => ({ noise: { text: randomBytes(2 ** 20).toString('base64') } });
  await source.sendBatch(
    Array.from({ length: 10 }, () => events.run({ job: 'big', at: '2026-01-01', runFacets: runFacets() })),
  );
  // More than a page of small ones.
  await source.sendBatch(Array.from({ length: 1001 }, () => events.run({ job: 'small', at: '2026-01-01' })));
  const content = await contentOf(source);
  const [slow, leaving] = [await download(source), await download(source)];
  expect(JSON.parse((await buffer(await download(source))).toString())).toMatchObject({
    code: 'UNAVAILABLE',
  });

  await source.send(events.run({ job: 'small', at: '2026-02-01', inputs: ['later'] }));
  await source.graphql(
    'mutation { erase(party: "jonas-lindqvist", events: ["5"], reason: "Request 115") { commits } }',
  );
  leaving.destroy();
  const store = await newStore({ kind: SERVER, blank: true });
  await restoreBackup(store, 'It', slow);
  const copy = await release.serve(store);
  try {
    expect(await contentOf(copy)).toEqual(content);
  } finally {
    await copy.stop();
  }
  const held = `SELECT FROM pg_cursors WHERE is_holdable UNION ALL
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`;
  await eventually(async () => expect(await rowsOf(source, held)).toEqual([]));
});
