// The fixture is a backup of a store into which version 0.1.0 took made-up secrets, each beginning with the telltale:
// in namespaces, one of them rotated, and in a facet, a description, a naming rule, a commit's reason and a reject.
import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { restoreBackup } from '#backup';
import { varve as run } from '../support/cli.js';
import { eventsIn } from '../support/events.js';
import { asOwner, backUp, bodiesIn, everythingStored, rowsOf, verify } from '../support/integrity.js';
import { TELLTALE } from '../support/secrets.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { newStore } from '../support/store.js';

declare const STORE: 'embedded' | 'postgres';

let varve: TestServer;
beforeAll(async () => {
  const store = await newStore({ blank: true });
  await restoreBackup(store, 'the fixture', createReadStream('test/fixtures/secrets/0.1.0.backup'));
  varve = await startTestServer({ store, open: true });
});
afterAll(() => varve.location.remove());

const command = (...args: string[]) => run(varve.location, [...args, '--url', varve.url]);
const erase = async (what: string) =>
  (
    await varve.graphql(
      `mutation { erase(${what}, reason: "Case 9") { commits found { kind count } kept { text } } }`,
    )
  ).erase;
const filesWith = (text: string) =>
  readdirSync(varve.location.dataDir, { recursive: true, encoding: 'utf8' })
    .map((file) => join(varve.location.dataDir, file))
    .filter((path) => statSync(path).isFile() && readFileSync(path).includes(text));
const sourcesOfLoans = async () =>
  (
    await varve.graphql(`{
      lineage(of: { name: "loans" }, direction: UPSTREAM, at: { commit: 2, asOf: "2026-03-02T12:00Z" }) { edges { from } }
    }`)
  ).lineage.edges;

async function expectSound() {
  expect((await verify(varve)).faults).toEqual([]);
}

test('a dry run lists the stored secrets, and neither shows nor erases them', async () => {
  const { status, stdout } = await command('erase', '--secrets');
  expect(status).toBe(0);
  expect(stdout).toContain('risk.loans (jdbc:teradata://h/USER=etl,PASSWORD=***)');
  expect(stdout).toMatch(/1 commit's reason.*8 events' secrets.*1 reject.*Nothing was erased/s);
  expect(stdout).not.toContain(TELLTALE);
  expect(await everythingStored(varve)).toContain(TELLTALE);
  if (STORE === 'embedded') expect(filesWith(TELLTALE)).not.toEqual([]);
});

test('one command erases them all, keeps the edges and the rest of each body, and the store verifies', async () => {
  const bodies = await bodiesIn(varve);
  const sources = await sourcesOfLoans();
  expect(sources).toHaveLength(1);
  expect(await command('erase', '--secrets', '--yes', '--reason', 'Case 8')).toMatchObject({ status: 0 });

  expect((await everythingStored(varve)).split('\n').filter((line) => line.includes(TELLTALE))).toEqual([]);
  expect([...(await bodiesIn(varve)).values()]).toEqual(
    [...bodies.values()].map((body) => body?.replace(/(\*\*\*&)?Zq7x\w+/g, '***')),
  );
  expect(await sourcesOfLoans()).toEqual(sources);
  await expectSound();
  expect((await varve.graphql('mutation { rebuild { commits } }')).rebuild.commits).toEqual([]);
  expect(await erase('secrets: true')).toEqual({ commits: [], found: [], kept: [] });
});

test('a node is found by what is left of its name, and its runs can still be read', async () => {
  const nodes = await rowsOf(
    varve,
    `SELECT namespace FROM nodes WHERE namespace LIKE 'jdbc:teradata%erased%'`,
  );
  expect(nodes).toHaveLength(2);
  for (const { namespace } of nodes as { namespace: string }[]) {
    expect(namespace).toMatch(/,PASSWORD=erased-\w{8}-\d$/);
    expect(await varve.node({ namespace, name: 'risk.loans' }, 'namespace', { commit: 2 })).toEqual({
      namespace,
    });
  }
  expect(await command('run', 'load', '00000000-0000-4000-8000-000000000001')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('risk.loans'),
  });
  expect((await varve.upstream({ namespace: 'postgres://dw', name: 'cards' })).pairs).toContain(
    'cards > cards',
  );
});

test('a masked body can be a dictionary, be packed again and be erased', async () => {
  await varve.send(eventsIn('etl').run({ job: 'load', at: '2026-03-09' }));
  await erase('events: [4]');
  expect([...(await bodiesIn(varve))].filter(([, body]) => body === null)).toEqual([[4, null]]);
  await expectSound();
});

test('a secret that no grammar finds goes from names when that is asked for', async () => {
  expect((await erase('texts: ["opensesame"]')).kept).toEqual([{ text: 'rates (vault://opensesame.bank)' }]);
  expect((await erase('texts: ["opensesame", "risk"], names: true')).kept).toEqual([]);
  await erase('texts: ["Key of a loan"]');
  expect(await everythingStored(varve)).not.toContain('opensesame');
  await expectSound();
});

test.each([
  [`UPDATE nodes SET namespace = namespace || 'x' WHERE namespace LIKE 'vault:%'`, /^node .*Its name/],
  [`UPDATE contents SET body = replace(body, 'vault://', 'other://')`, /does not match its digest/],
  ['UPDATE events SET salt = erased_digest WHERE id = 5', /^event 5: Its body is not the one/],
])('what an erasure left is guarded, and verified: %s', async (statement, fault) => {
  await expect(rowsOf(varve, statement)).rejects.toThrow(/never makes this UPDATE/);
  const restore = await backUp(varve);
  await asOwner(varve, statement);
  expect((await verify(varve)).faults).toContainEqual(expect.stringMatching(fault));
  await restore();
  await asOwner(varve, 'DROP SCHEMA backup CASCADE');
});

test("none of it is in the store's own files after a stop, its write-ahead log included", async () => {
  await varve.server.close();
  expect([...filesWith(TELLTALE), ...filesWith('opensesame')]).toEqual([]);
});
