import { fileWith, serving, varve } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { newStore, type TestStore } from '../support/store.js';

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

const rejects = (...args: string[]) => varve(store, ['rejects', ...args]);

test('a reject is listed, shown, mended and replayed', async () => {
  await server.client().post('/api/v1/lineage').send('{"job":\n\u001b[2J').expect(400);
  expect((await rejects()).stdout).toMatch(/^1 .* admin +\/api\/v1\/lineage +malformed JSON/);
  expect((await rejects('show', '1')).stdout).toMatch(/\n\n\{"job":\n\\u001b\[2J\n$/);
  expect(await rejects('replay', '--all')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('0 rejects accepted, 1 still refused.'),
  });
  const mended = fileWith(JSON.stringify(freshEvents().run({ job: 'load', at: '2026-01-01' })));
  expect(await rejects('replay', '1', '--body', mended)).toMatchObject({
    status: 0,
    stdout: '1 reject accepted, 0 still refused.\n',
  });
  expect((await rejects()).stdout).toBe('No rejects.\n');
  expect((await server.client().store()).events).toBe(1);
});

test('a long list is given as JSON, and discarded', async () => {
  await server.client().post('/api/v1/lineage/batch').send(Array(130).fill(7)).expect(200);
  const { items, total } = JSON.parse((await rejects('--json', '--limit', '120')).stdout);
  expect([new Set(items.map(({ id }) => id)).size, total]).toEqual([120, 130]);
  expect((await rejects('discard', items[0].id)).stdout).toBe('1 reject discarded.\n');
  expect(JSON.parse((await rejects('discard', '--all', '--json')).stdout)).toEqual({ discarded: 129 });
});

test.each([
  [['discard'], 2, 'give either ids or --all'],
  [['replay', '1', '--all'], 2, 'give either ids or --all'],
  [['replay', '--all', '--body', '-'], 2, '--body needs exactly one id'],
  [['show', '999'], 1, 'There is no reject 999.'],
])('%j is refused', async (args, status, message) => {
  expect(await rejects(...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
