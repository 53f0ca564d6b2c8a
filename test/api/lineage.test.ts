import { freshEvents } from '../support/events.js';
import { startTestServer, type TestServer } from '../support/server.js';

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer();
});
afterAll(() => varve.stop());

test('a walk follows edges to the end', async () => {
  const { run, ref } = freshEvents();
  await varve.send(run({ job: 'one', at: '2026-01-01', inputs: ['a'], outputs: ['b'] }));
  await varve.send(run({ job: 'two', at: '2026-01-01', inputs: ['b'], outputs: ['c'] }));
  expect(await varve.upstream(ref('c'))).toMatchObject({ pairs: ['a > b', 'b > c'], gaps: ['a: NO_WRITER'] });
});
