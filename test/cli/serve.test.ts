import { fileWith, ndjson, serving, varve } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { newStore, type TestStore } from '../support/store.js';

let store: TestStore;
beforeEach(async () => {
  store = await newStore();
});
afterEach(() => store.remove());

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'every event answered 201 is there after %s under load',
  async (signal) => {
    const { run, ref } = freshEvents();
    const server = await serving(store);
    const client = server.client();
    const acknowledged: string[] = [];
    let stopped: ReturnType<typeof server.stop> | undefined;
    const sendUntilStopped = async (sender: number) => {
      for (let n = 0; n < 500; n++) {
        const event = run({
          job: 'job',
          at: '2026-01-01',
          inputs: [`in-${sender}-${n}`],
          outputs: [`out-${sender}-${n}`],
        });
        const response = await client
          .post('/api/v1/lineage')
          .send(event)
          .catch(() => null);
        if (response?.status !== 201) return;
        if (acknowledged.push(event.run.runId) === 100) stopped = server.stop(signal);
      }
    };
    await Promise.all(Array.from({ length: 8 }, (_, sender) => sendUntilStopped(sender)));
    expect((await (stopped ?? server.stop(signal))).status).toBe(signal === 'SIGTERM' ? 0 : null);

    const again = await serving(store);
    const restarted = again.client(client.key);
    const query = 'query ($of: NodeRef!) { events(of: $of, first: 1000) { items { runId } } }';
    const stored = (await restarted.graphql(query, { of: ref('job') })).events.items.map(
      ({ runId }) => runId,
    );
    const { edges } = await restarted.upstream(ref('job'));
    await again.stop();
    expect(acknowledged.length).toBeGreaterThanOrEqual(100);
    expect(stored).toEqual(expect.arrayContaining(acknowledged));
    expect(edges).toHaveLength(stored.length);
    expect(again.output.stdout).not.toContain(client.key);
  },
);

test('with no server a command opens the store itself, waits for another that has, and commits unreviewed', async () => {
  const { run } = freshEvents();
  const events = fileWith(ndjson([run({ job: 'job', at: '2026-01-01', inputs: ['a'], outputs: ['b'] })]));
  const model = fileWith('model: m\nvalidFrom: 2026-01-01\nparties: [{ id: p, name: P }]');
  const results = await Promise.all([varve(store, ['ingest', events]), varve(store, ['apply', model])]);
  expect(results.map(({ status }) => status)).toEqual([0, 0]);
  const { items } = JSON.parse((await varve(store, ['log', '--intake', '--json'])).stdout);
  expect(items).toHaveLength(2);
  expect(items).toContainEqual(
    expect.objectContaining({ kind: 'MODEL', actor: expect.stringMatching(/^local:/), reviewed: false }),
  );
});

test('a command does not follow the address that a killed server left', async () => {
  await (await serving(store)).stop('SIGKILL');
  expect(await varve(store, ['log'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No commits'),
  });
});

test('--new-admin-key revokes the last key', async () => {
  const first = await serving(store);
  await first.stop();
  const second = await serving(store, ['serve', '--port', '0', '--new-admin-key']);
  const outcomes = await Promise.allSettled([
    second.client(first.client().key).store(),
    second.client().store(),
  ]);
  await second.stop();
  expect(outcomes).toMatchObject([{ reason: { code: 'UNAUTHENTICATED' } }, { status: 'fulfilled' }]);
});

test('--no-auth binds loopback only', async () => {
  expect(await varve(store, ['serve', '--no-auth', '--host', '0.0.0.0', '--port', '0'])).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('binds loopback only'),
  });
});
