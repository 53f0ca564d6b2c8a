import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { varve } from '../support/cli.js';
import { newStore, type TestStore } from '../support/store.js';

let store: TestStore;
beforeAll(async () => void (store = await newStore()));
afterAll(() => store.remove());

const ask = (words: string) => varve(store, words.split(' '));

async function load(name: string) {
  const folder = `test/fixtures/cases/assurance/${name}`;
  if (existsSync(`${folder}/model.yaml`))
    expect(await ask(`apply ${folder}/model.yaml --reason Case`)).toMatchObject({ status: 0 });
  expect(await ask(`ingest ${folder}/events.ndjson`)).toMatchObject({ status: 0 });
}

test('of dated files that a rule folds, only the run that read the bad one is listed', async () => {
  await load('bad-dated-file');
  const { stdout, status } = await ask('fallout loans_20260324.dat --held-at 2026-03-24T02:10Z');
  expect(stdout.match(/\w+ +load +2026-\S+/g)).toEqual(['certain   load  2026-03-24']);
  expect(stdout).toMatch(/Filings at risk\n +None\./);
  expect(status).toBe(0);
});

test('fallout exits 1 when it cannot tell', async () => {
  const failure = {
    eventType: 'FAIL',
    eventTime: '2026-03-01T02:00:00Z',
    producer: 'https://example.com/scheduler',
    schemaURL: 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent',
    run: { runId: randomUUID() },
    job: { namespace: 'n', name: 'names-nothing' },
  };
  await varve(store, ['ingest', '-'], { input: JSON.stringify(failure) });
  expect(await ask('fallout names-nothing')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Cannot tell.'),
  });
  expect(await ask('fallout names-nothing --json')).toMatchObject({ status: 1, stderr: '' });
});

test('a job with no rhythm is not called ok', async () => {
  await load('silent-job-ok');
  expect(await ask('health quarterly --as-of 2026-12-31')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^quarterly cannot tell\n[^]*cannot tell when this job is due/),
  });
});

test('a table that was only emptied or altered is stale', async () => {
  await load('truncate-is-write');
  for (const name of ['rep.truncated', 'rep.altered', 'rep.control']) {
    const { node } = JSON.parse((await ask(`health ${name} --as-of 2026-12-03T08:00Z --json`)).stdout);
    expect(node).toMatchObject({ status: 'STALE', lastWriteAt: '2026-11-01T02:00:30.000000Z' });
  }
});

test('a skipped assertion has not failed, and a test that could not run shows', async () => {
  await load('new-facets');
  expect((await ask('health ledger --as-of 2027-01-03')).stdout).toMatch(/^ledger unknown\n/);
  const { stdout } = await ask('runs checks --as-of 2027-01-03');
  expect(stdout).toContain('1 check could not run (error); 1 check skipped');
  expect(stdout).not.toContain('FAILED');
});
