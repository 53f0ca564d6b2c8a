import { freshEvents } from '../support/events.js';
import { verify } from '../support/integrity.js';
import { startTestServer } from '../support/server.js';
import { newStore } from '../support/store.js';

test('another server forgets an erased text at once, and does not take it for what is sent again', async () => {
  const store = await newStore();
  const [one, other] = [await startTestServer({ store }), await startTestServer({ store })];
  const { run, ref } = freshEvents();
  const load = (at: string) =>
    run({ job: 'job', at, jobFacets: { documentation: { description: 'By Una Finch' } } });
  const read = async (at?: object) => (await other.node(ref('job'), 'description', at)).description;
  const erase = () => one.graphql('mutation { erase(texts: ["Una Finch"], reason: "Asked") { commits } }');
  await other.send(load('2026-01-01'));
  expect(await read()).toBe('By Una Finch');
  await erase();
  expect(await read({ commit: 1 })).toMatch(/^\(erased /);

  await other.send(load('2026-01-02'));
  expect(await read()).toBe('By Una Finch');
  await erase();
  // This time a write is the first to notice.
  await other.send(load('2026-01-03'));
  expect([await read({ asOf: '2026-01-02' }), await read()]).toEqual([
    expect.stringMatching(/^\(erased /),
    'By Una Finch',
  ]);
  expect((await verify(other)).faults).toEqual([]);
  await Promise.all([one.server.close(), other.server.close()]);
  await store.remove();
});
