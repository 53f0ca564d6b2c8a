import { readFileSync } from 'node:fs';
import { freshEstate } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const day = (number: number) => `2026-03-0${number}`;

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `n${index}`);

/** The table `t`, with the status of each of its checks. */
function checked(statuses: Record<string, string>) {
  const assertions = Object.entries(statuses).map(([assertion, status]) => ({
    assertion,
    status,
    success: status === 'pass',
  }));
  return { name: 't', inputFacets: { dataQualityAssertions: { assertions } } };
}

function setUp() {
  const estate = freshEstate(varve);
  const health = async (name: string, asOf: string) => {
    const { id } = await estate.node(name, 'id');
    const query = `query ($ids: [ID!]!, $asOf: Instant) {
      nodeHealth(ids: $ids, at: { asOf: $asOf }) { status doubts problems { message } lastWriteAt }
    }`;
    return (await varve.graphql(query, { ids: [id], asOf })).nodeHealth[0];
  };
  const healthOfAll = async (names: string[], asOf: string) => {
    const ids: string[] = [];
    for (const name of names) ids.push((await estate.node(name, 'id')).id);
    const query = `query ($ids: [ID!]!, $asOf: Instant) {
      nodeHealth(ids: $ids, at: { asOf: $asOf }) { status doubts }
    }`;
    return (await varve.graphql(query, { ids, asOf })).nodeHealth;
  };
  return { ...estate, health, healthOfAll };
}

test('a job is in order only while it has a time to keep and its last checks passed', async () => {
  const { run, apply, namespace, health } = setUp();
  const checking = (status: string, index: number) => {
    return run({ job: 'check', at: day(index + 1), inputs: [checked({ unique: status })] });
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

test('a failed check stands while it is skipped, although others pass', async () => {
  const { run, ref, health } = setUp();
  await varve.sendBatch(
    ['fail', 'skip', 'skip', 'pass', 'skip'].map((unique, index) =>
      run({ job: 'check', at: day(index + 1), inputs: [checked({ unique, not_null: 'pass' })] }),
    ),
  );
  const verdicts = async (asOf: string) => {
    const query = `query ($of: NodeRef!, $asOf: Instant) {
      diagnosis(of: $of, at: { asOf: $asOf }) { troubles { assertions { name } } }
    }`;
    const { diagnosis } = await varve.graphql(query, { of: ref('t'), asOf });
    const statuses = [(await health('t', asOf)).status, (await health('check', asOf)).status];
    return { failing: statuses.filter((one) => one === 'FAILING').length, ...diagnosis };
  };
  expect(await verdicts(day(3))).toEqual({ failing: 2, troubles: [{ assertions: [{ name: 'unique' }] }] });
  expect(await verdicts(day(5))).toEqual({ failing: 0, troubles: [] });
});

test('a diagnosis tells of a check upstream that could not run, until it does', async () => {
  const { run, ref } = setUp();
  await varve.sendBatch([
    run({ job: 'publish', at: day(1), inputs: ['t'], outputs: ['report'] }),
    run({ job: 'check', at: day(1), inputs: [checked({ unique: 'error' })] }),
    run({ job: 'check', at: day(2), inputs: [checked({ unique: 'pass' })] }),
  ]);
  const query =
    'query ($of: NodeRef!, $asOf: Instant) { diagnosis(of: $of, at: { asOf: $asOf }) { doubts } }';
  const doubts = async (asOf: string) =>
    (await varve.graphql(query, { of: ref('report'), asOf })).diagnosis.doubts;
  expect(await doubts(day(1))).toEqual([
    '1 check of check could not run at 2026-03-01 00:00 UTC: unique on t.',
  ]);
  expect(await doubts(day(2))).toEqual([]);
});

test('among many nodes, none is in order that would not be so alone', async () => {
  const { run, apply, namespace, healthOfAll } = setUp();
  const daily = (name: string) => ({ namespace, name, schedule: '0 0 * * *' });
  await apply('times', {
    jobs: ['sound', 'fails', 'breaks'].map(daily),
    datasets: [{ namespace, name: 't', freshness: '7d' }],
  });
  await varve.sendBatch([
    run({ job: 'once', at: `${day(1)}T23:58:00Z`, inputs: numbered(20), outputs: ['t'] }),
    run({ job: 'sound', at: day(1) }),
    run({ job: 'fails', at: day(1), inputs: [checked({ unique: 'fail' })] }),
    run({ job: 'breaks', at: day(1), inputs: [checked({ unique: 'error' })] }),
  ]);
  const found = await healthOfAll([...numbered(20), 'once', 'sound', 'fails', 'breaks', 't'], day(1));
  expect(found.slice(20).map(({ status }) => status)).toEqual([
    'UNKNOWN',
    'OK',
    'FAILING',
    'UNKNOWN',
    'FAILING',
  ]);
  expect(found[20].doubts).toEqual([expect.stringMatching(/cannot tell when this job is due/)]);
});

test('past the hundredth node that seems in order, Varve says that it has not looked', async () => {
  const { run, apply, namespace, healthOfAll } = setUp();
  const jobs = numbered(101);
  await apply('times', { jobs: jobs.map((name) => ({ namespace, name, schedule: '0 0 * * *' })) });
  await varve.sendBatch(jobs.map((job) => run({ job, at: day(1) })));
  expect((await healthOfAll(jobs, day(1))).slice(99)).toEqual([
    { status: 'OK', doubts: [] },
    { status: 'UNKNOWN', doubts: [expect.stringMatching(/Ask about at most 100/)] },
  ]);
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
