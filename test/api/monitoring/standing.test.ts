import { readFileSync } from 'node:fs';
import { freshEstate } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const day = (number: number) => `2026-03-0${number}`;

function setUp() {
  const estate = freshEstate(varve);
  const health = async (name: string, asOf: string) => {
    const { id } = await estate.node(name, 'id');
    const query = `query ($ids: [ID!]!, $asOf: Instant) {
      nodeHealth(ids: $ids, at: { asOf: $asOf }) { status doubts problems { message } lastWriteAt }
    }`;
    return (await varve.graphql(query, { ids: [id], asOf })).nodeHealth[0];
  };
  return { ...estate, health };
}

test('a job is in order only while it has a time to keep and its last checks passed', async () => {
  const { run, apply, namespace, health } = setUp();
  const checking = (status: string, index: number) => {
    const assertions = [{ assertion: 'unique', success: status === 'pass', status }];
    const inputs = [{ name: 't', inputFacets: { dataQualityAssertions: { assertions } } }];
    return run({ job: 'check', at: day(index + 1), inputs });
  };
  await apply('times', { jobs: [{ namespace, name: 'check', schedule: '0 0 * * *' }] });
  await varve.sendBatch([
    ...['pass', 'fail', 'skip', 'error', 'pass'].map(checking),
    run({ job: 'once', at: day(1), outputs: ['u'] }),
  ]);
  const statuses = async (name: string) =>
    (await Promise.all([1, 2, 3, 4, 5].map((one) => health(name, day(one))))).map(({ status }) => status);
  expect(await statuses('check')).toEqual(['OK', 'FAILING', 'FAILING', 'UNKNOWN', 'OK']);
  expect((await statuses('t')).slice(1, 3)).toEqual(['FAILING', 'FAILING']);
  expect((await health('t', day(4))).doubts).toEqual([
    '1 check of check could not run at 2026-03-04 00:00 UTC: unique on t.',
  ]);
  expect(await health('once', day(2))).toMatchObject({
    status: 'UNKNOWN',
    doubts: [expect.stringMatching(/cannot tell when this job is due/)],
  });
});

test('emptying a table is no write, however it is told, unless the run loads it too', async () => {
  const { run, health } = setUp();
  const emptied = (name: string) => ({
    name,
    facets: { lifecycleStateChange: { lifecycleStateChange: 'TRUNCATE' } },
  });
  const names = ['by-sql', 'at-end', 'reloaded'];
  await varve.sendBatch([
    run({ job: 'load', at: day(1), inputs: ['s'], outputs: names }),
    run({
      job: 'a',
      at: day(2),
      outputs: ['by-sql'],
      jobFacets: { sql: { query: 'TRUNCATE TABLE "by-sql";' } },
    }),
    run({ job: 'b', at: day(2), runId: 'b', type: 'START', outputs: ['at-end'] }),
    run({ job: 'b', at: day(3), runId: 'b', outputs: [emptied('at-end')] }),
    run({ job: 'c', at: day(2), inputs: ['s'], outputs: [emptied('reloaded')] }),
  ]);
  const found = await Promise.all(names.map((name) => health(name, day(4))));
  expect(found.map(({ lastWriteAt }) => lastWriteAt.slice(0, 10))).toEqual([day(1), day(1), day(2)]);
});

test("the job facet `parent` names a job's parent, unless the run facet does", async () => {
  const { run, namespace, ref } = setUp();
  const sent = JSON.parse(readFileSync('test/fixtures/cases/assurance/new-facets/events.ndjson', 'utf8'));
  const jobFacets = { parent: { job: { namespace, name: 'dag' } } };
  await varve.sendBatch([sent, run({ job: 'task', at: day(1), parent: 'night', jobFacets })]);
  const parentOf = async (of: { namespace: string; name: string }) =>
    (await varve.node(of, 'parent { name }', { asOf: '2027-01-03' })).parent.name;
  expect(await parentOf({ namespace: 'n', name: 'checks' })).toBe('dag');
  expect(await parentOf(ref('task'))).toBe('scheduler');
});
