import { jest } from '@jest/globals';
import { signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { eventsIn, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const [own, other] = [eventsIn('pg://risk/prod'), eventsIn('pg://hr')];
const at = '2026-01-01';
const foreign = (facets?: Record<string, object>) => ({ namespace: 'pg://hr', name: 'salaries', facets });
const [ours, theirs] = [own, other].map(({ namespace }) => ({ namespace, name: 'table' }));
const run = (spec: object) => own.run({ job: 'job', at, ...spec });
const lineage = (entry: object) => run({ jobFacets: { lineage: { entries: [entry] } } });

let producer: Client;
beforeAll(async () => {
  producer = await signIn(varve, 'spark', { roles: ['PRODUCER'], namespaces: ['pg://risk/*'] });
});

test.each<[string, object]>([
  ['is of the job', other.run({ job: 'job', at })],
  ['is of the job', other.jobEvent({ job: 'job', at })],
  ['is of the dataset', other.datasetEvent(at, 'table')],
  ['writes', run({ outputs: [foreign()] })],
  ['drops', run({ outputs: [foreign({ lifecycleStateChange: { lifecycleStateChange: 'DROP' } })] })],
  [
    'renames',
    run({
      outputs: [
        {
          name: 'a',
          facets: { lifecycleStateChange: { lifecycleStateChange: 'RENAME', previousIdentifier: theirs } },
        },
      ],
    }),
  ],
  [
    'gives an alias to',
    run({ outputs: [{ name: 'a', facets: { symlinks: { identifiers: [{ ...theirs, type: 'TABLE' }] } } }] }),
  ],
  [
    'gives an alias to',
    own.datasetEvent(at, {
      name: 'a',
      facets: { symlinks: { identifiers: [{ ...theirs, type: 'TABLE' }] } },
    }),
  ],
  ['gives sources to', lineage({ ...theirs, type: 'DATASET', inputs: [{ ...ours, type: 'DATASET' }] })],
  ['gives outputs to', lineage({ ...ours, type: 'DATASET', inputs: [{ ...theirs, type: 'JOB' }] })],
])('an event that %s something in another namespace is refused (%#)', async (deed, event) => {
  const before = await varve.store();
  const { body } = await producer.post('/api/v1/lineage').send(event).expect(403);
  expect(body.message).toMatch(new RegExp(`^the event ${deed} .* not in the namespace pg://hr$`));
  expect(await varve.store()).toEqual(before);
});

test("an event is refused though another sender's run has said the very same", async () => {
  const event = () => run({ job: 'repeated', outputs: [{ ...foreign(), name: 'bonuses' }] });
  await varve.send(event(), event());
  await producer.post('/api/v1/lineage').send(event()).expect(403);
});

test('a job may read from anywhere, with the schema that it found, under a parent from anywhere', async () => {
  const parent = { run: { runId: 'scheduled' }, job: { namespace: 'airflow', name: 'dag' } };
  const columnLineage = {
    fields: { total: { inputFields: [{ namespace: 'pg://hr', name: 'salaries', field: 'pay' }] } },
  };
  await producer.send(
    run({
      inputs: [foreign(schema('pay int'))],
      outputs: [{ name: 'costs', facets: { columnLineage } }],
      runFacets: { parent },
    }),
  );
  expect((await varve.upstream(own.ref('costs', 'total'))).pairs).toEqual(['salaries.pay > costs.total']);
});

test('a batch keeps the events that are allowed, and a replay holds to the limits of the sender', async () => {
  const ann = await signIn(varve, 'ann', { roles: ['PRODUCER'], namespaces: ['pg://risk/*'] });
  const events = [run({ job: 'good' }), other.run({ job: 'stray', at })];
  const { body } = await ann.post('/api/v1/lineage/batch').send(events).expect(200);
  expect(body).toMatchObject({
    summary: { successful: 1 },
    failed_events: [{ index: 1, retriable: false, reason: expect.stringContaining('namespace pg://hr') }],
  });

  const [{ id }] = (await varve.graphql('{ rejects(first: 1) { items { id } } }')).rejects.items;
  const replay = async () =>
    (await varve.graphql(`mutation { replayRejects(ids: [${id}]) { accepted refused { reason } } }`))
      .replayRejects;
  expect(await replay()).toEqual({
    accepted: [],
    refused: [{ reason: expect.stringContaining('namespace pg://hr') }],
  });
  expect(await varve.node(other.ref('stray'), 'name')).toBeNull();

  await varve.graphql(
    'mutation { grantRoles(principal: "ann", roles: [PRODUCER], namespaces: ["pg://*"]) { commit } }',
  );
  expect(await replay()).toEqual({ accepted: [id], refused: [] });
  const { events: stored } = await varve.graphql('{ events(of: { name: "stray" }) { items { sender } } }');
  expect(stored.items).toEqual([{ sender: 'ann' }]);
});

test('what a caller who is no producer sends is not kept, even as a reject', async () => {
  const viewer = await signIn(varve, 'viewer', { roles: ['VIEWER'] });
  const state = () => varve.graphql('{ rejects { total } store { events } }');
  const before = await state();
  await viewer
    .post('/api/v1/lineage')
    .send(run({}))
    .expect(403, /needs the role producer, and viewer is only viewer/);
  expect(await state()).toEqual(before);
});

test('a key is not looked up for each event', async () => {
  const checks = jest.spyOn(varve.server.ledger, 'moments');
  await Promise.all(Array.from({ length: 30 }, () => producer.send(run({}))));
  expect(checks.mock.calls.length).toBeLessThan(5);
  checks.mockRestore();
});
