import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serving, varve } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { newStore, scratchFolder } from '../support/store.js';

test('a second server on one folder is refused', async () => {
  const store = await newStore();
  const first = await serving(store);
  const second = await varve(store, ['serve', '--port', '0']);
  await first.stop();
  expect(second).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('is in use by process') });
});

test('a store of a newer format is refused with not a byte touched', async () => {
  const store = await newStore();
  writeFileSync(join(store.dataDir, 'format'), '999\n');
  const listing = () =>
    readdirSync(store.dataDir, { recursive: true }).map((name) => [
      name,
      statSync(join(store.dataDir, name)).mtimeMs,
    ]);
  const before = listing();
  for (const args of [['serve', '--port', '0'], ['log']]) {
    expect(await varve(store, args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('written by a newer Varve'),
    });
  }
  expect(listing()).toEqual(before);
});

test('a question makes no store where there is none', async () => {
  const dataDir = join(scratchFolder(), 'mistyped');
  expect(await varve({ dataDir, databaseUrl: '' }, ['upstream', 'a'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`There is no store in ${dataDir}`),
  });
  expect(existsSync(dataDir)).toBe(false);
});

const canTrace = spawnSync('strace', ['-o', '/dev/null', 'true']).status === 0;

(canTrace ? test : test.skip)('the log is flushed to disk before each 201 is sent', async () => {
  const store = await newStore();
  const trace = join(scratchFolder(), 'trace');
  const under = ['strace', '-f', '-y', '--seccomp-bpf', '-e', 'trace=fsync,write,writev', '-o', trace];
  const server = await serving(store, undefined, { under });
  const { run } = freshEvents();
  await server.client().send(...[1, 2, 3, 4].map((day) => run({ job: 'job', at: `2026-01-0${day}` })));
  // A signal to strace would not reach the server, which ends strace by ending.
  process.kill(JSON.parse(readFileSync(join(store.dataDir, 'server.json'), 'utf8')).pid);
  await server.stop('SIGCONT');
  const steps = readFileSync(trace, 'utf8')
    .split('\n')
    .flatMap((line) =>
      /fsync\(.*pg_wal\//.test(line) ? 'flush ' : line.includes('HTTP/1.1 201') ? 'answer ' : [],
    );
  expect(steps.join('')).toMatch(/^((flush )+answer ){4}(flush )*$/);
});
