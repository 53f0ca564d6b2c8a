// Version 0.1.0 made the backup from the events and the model beside it, and then recorded four filings, 3 to 6.
// Last came the event of limited.ndjson, from a producer that was limited to the namespace `sandbox`.
import { createReadStream, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { restoreBackup } from '#backup';
import { varve as run } from '../support/cli.js';
import { verify } from '../support/integrity.js';
import { startTestServer, type TestServer, withServer } from '../support/server.js';
import { newStore } from '../support/store.js';

const FOLDER = 'test/fixtures/upgrade';
const LAST_OLD_COMMIT = 8;
const OLD = { at: { asOf: '2026-04-10', commit: LAST_OLD_COMMIT } };
const EVENTS = readFileSync(`${FOLDER}/events.ndjson`, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

async function oldStore() {
  const store = await newStore({ blank: true });
  await restoreBackup(store, 'store.backup', createReadStream(`${FOLDER}/store.backup`));
  return store;
}

async function upgraded(varve: TestServer) {
  while ((await varve.graphql('{ store { upgrading } }')).store.upgrading) await sleep(50);
}

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer({ store: await oldStore(), open: true });
  await upgraded(varve);
});
afterAll(() => varve.stop());

const states = async () =>
  Object.fromEntries(
    (await varve.graphql('{ filings { items { id state } } }')).filings.items.map(({ id, state }) => [
      id,
      state,
    ]),
  );

test('the store comes to say what a new one says of the same events', async () => {
  await withServer(async (fresh) => {
    expect((await fresh.graphql('{ store { rulesVersion upgrading } }')).store).toEqual({
      rulesVersion: 2,
      upgrading: false,
    });
    await fresh.sendBatch(EVENTS);
    for (const name of ['loans', 'stock', 'a', 'sink'])
      expect((await varve.upstream(`dw.core.${name}`)).edges).toEqual(
        (await fresh.upstream(`dw.core.${name}`)).edges,
      );
  });
  expect((await varve.upstream('dw.core.loans')).pairs).toContain('dw.raw.loans > dw.core.loans');
  // Only the event's body names this output, in its SQL.
  expect((await varve.upstream('dw.core.stock')).pairs).toEqual(['dw.raw.moves > dw.core.stock']);
  expect(await varve.graphql('mutation { rebuild { commits } }')).toEqual({ rebuild: { commits: [] } });
});

test('answers that are pinned to the old commits stay as they were', async () => {
  expect((await varve.upstream('dw.core.loans', OLD)).pairs).toEqual(['dw.core.loans > dw.core.loans']);
  const outputs = async (at: object) =>
    (
      await varve.graphql(
        'query ($at: At) { runs(of: { name: "load-stock" }, at: $at) { items { outputs { name } } } }',
        { at },
      )
    ).runs.items;
  expect(await outputs(OLD.at)).toEqual([{ outputs: [] }]);
  expect(await outputs({})).toEqual([{ outputs: [{ name: 'dw.core.stock' }] }]);
});

test('an old event is held to the namespaces that its sender was limited to', async () => {
  expect(await varve.node('dw.core.b', 'fields { name }', OLD.at)).toEqual({
    fields: [{ name: 'invented' }],
  });
  expect(await varve.node('dw.core.b', 'fields { name }')).toEqual({ fields: [] });
  expect((await varve.downstream('dw.core.b')).pairs).toEqual(['dw.core.b > scratch']);
});

test('a diff never calls what only the upgrade changed a correction', async () => {
  const diff = (from: string) =>
    run(varve.location, [
      'diff',
      '--url',
      varve.url,
      '--from',
      from,
      '--from-commit',
      `${LAST_OLD_COMMIT}`,
      '--to',
      '2026-04-10',
    ]);
  const sameDay = await diff('2026-04-10');
  expect(sameDay.stdout).toMatch(/of which 0 by a correction of the record and \d+ by an upgrade of Varve/);
  const { stdout } = await diff('2026-01-04');
  expect(stdout).toMatch(/from dw.raw.loans .*\[Varve upgraded, and world changed\]/);
  expect(stdout).not.toContain('record corrected');
});

test('a restart derives nothing again', async () => {
  const { commit } = await varve.store();
  await varve.server.close();
  varve = await startTestServer({ store: varve.location, open: true });
  expect((await varve.graphql('{ store { commit upgrading } }')).store).toEqual({ commit, upgrading: false });
});

test('a diff and a restatement tell the upgrade from a correction, and one step resolves what it alone restated', async () => {
  expect(await states()).toEqual({ 3: 'RESTATED', 4: 'RESTATED', 5: 'RESTATED', 6: 'AS_FILED' });
  await varve.apply({
    model: 'forgotten',
    validFrom: '2026-01-01',
    datasets: [
      { id: 'rates', namespace: 'files', name: 'rates' },
      { id: 'exposures', namespace: 'reports', name: 'exposures' },
    ],
    jobs: [{ namespace: 'reports', name: 'add-rates', inputs: ['rates'], outputs: ['exposures'] }],
  });
  const { diff, filing } = await varve.graphql(
    `query ($from: At!) {
      diff(of: { name: "exposures" }, from: $from, to: { asOf: "2026-04-10" }, categories: [EDGE]) { items { cause after } }
      filing(id: 5) { restatements { cause commit { kind } } }
    }`,
    { from: OLD.at },
  );
  expect(diff.items.toSorted((a, b) => a.cause.localeCompare(b.cause))).toEqual([
    { cause: 'CORRECTION', after: expect.stringContaining('rates') },
    { cause: 'UPGRADE', after: expect.stringContaining('dw.raw.loans') },
  ]);
  expect(filing.restatements).toEqual([
    { cause: 'UPGRADE', commit: { kind: 'UPGRADE' } },
    { cause: 'CORRECTION', commit: { kind: 'MODEL' } },
  ]);

  const resolve = (...args: string[]) =>
    run(varve.location, [
      'resolve-upgrade',
      '--url',
      varve.url,
      '--reason',
      'The loans did come from there',
      ...args,
    ]);
  expect((await resolve('--seen-at', `${LAST_OLD_COMMIT}`)).stderr).toContain('More has changed');
  expect((await resolve('--dry-run')).stdout).toMatch(
    /^Would resolve 2 filings.*credit.*credit.*too.*exposures/s,
  );
  expect((await states())[3]).toBe('RESTATED');
  expect((await resolve()).stdout).toMatch(/^Resolved 2 filings as immaterial in commit \d+/);
  expect(await states()).toEqual({ 3: 'IMMATERIAL', 4: 'IMMATERIAL', 5: 'RESTATED', 6: 'AS_FILED' });
});

test('the store verifies, and a reading that someone changes does not', async () => {
  expect(await verify(varve)).toMatchObject({ faults: [], jobsPassedOver: 0 });
  const { sql } = varve.server.ledger;
  await expect(sql.rows('DELETE FROM readings')).rejects.toThrow('never makes this DELETE');
  await sql.rows('ALTER TABLE readings DISABLE TRIGGER guard_changes');
  await sql.rows('UPDATE readings SET statement = (SELECT statement FROM events WHERE id = event)');
  expect((await verify(varve)).faults).toContainEqual(expect.stringContaining('read again'));
});

test('a command with no server derives the store before it answers', async () => {
  const store = await oldStore();
  const { stdout } = await run(store, ['upstream', 'credit']);
  await store.remove();
  expect(stdout).toContain('dw.raw.loans');
});
