import { readFileSync } from 'node:fs';
import { freshEvents, schema } from '../support/events.js';
import { bodiesIn } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

test("Debezium's list of settings keeps all but its password", async () => {
  const line = readFileSync('test/fixtures/cases/events/secret-in-settings/events.ndjson', 'utf8').trim();
  await varve.post('/api/v1/lineage').send(line).expect(201);
  expect([...(await bodiesIn(varve)).values()]).toContain(line.replace('MADE-UP-ONE', '***'));
});

test('two databases stay two nodes, and a new password or a model makes no third', async () => {
  const { run, ref } = freshEvents();
  const table = (database: string, password: string) => ({
    namespace: `sqlserver://sql1:1433;password=${password};databaseName=${database};user=etl@bank`,
    name: 'dbo.loans',
  });
  const load = (job: string, input: ReturnType<typeof table>) =>
    run({ job, at: '2026-01-01', inputs: [input], outputs: ['out'] });
  await varve.send(
    load('a', table('RISK', 'a&1')),
    load('b', table('RISK', 'b@2')),
    load('c', table('HR', 'c')),
  );
  await varve.apply({
    model: 'loans',
    validFrom: '2026-01-01',
    datasets: [{ ...table('RISK', 'd,4'), description: 'Loans' }],
  });
  const { lineage } = await varve.graphql(
    'query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { edges { from } } }',
    { of: ref('out') },
  );
  expect(new Set(lineage.edges.map(({ from }) => from)).size).toBe(2);
  expect(await varve.node(table('RISK', '***'), 'description')).toEqual({ description: 'Loans' });
  expect(await varve.node(table('HR', '***'), 'description')).toEqual({ description: null });
});

test('a sheet that is imported again with a new password changes nothing', async () => {
  const content = Buffer.from('Source table,Target table\nledger,balances').toString('base64');
  const load = async (password: string) => {
    const { importSheets } = await varve.graphql(
      `mutation ($content: String!, $to: String, $from: String) {
        importSheets(files: [{ name: "map.csv", content: $content }], model: "map", validFrom: "2026-01-01",
          namespace: $to, sourceNamespace: $from, bypassReview: true) { refusals { message } result { changeCount } }
      }`,
      { content, to: `host=dw password=${password}`, from: `host=gl password=${password}` },
    );
    return [importSheets.refusals, importSheets.result?.changeCount > 0];
  };
  expect([await load('first'), await load('second')]).toEqual([
    [[], true],
    [[], false],
  ]);
  expect(await varve.node('ledger', 'namespace')).toEqual({ namespace: 'host=gl password=***' });
  expect(await varve.node('balances', 'namespace')).toEqual({ namespace: 'host=dw password=***' });
});

test.each([
  "INSERT INTO dest (a) SELECT token AS a FROM users WHERE password = 'it''s' AND token = other",
  "INSERT INTO dest (a) SELECT pgp_sym_encrypt(token, 'hunter2') AS a FROM users -- password=hunter2",
  'SET db.password = hunter2; INSERT INTO dest (a) SELECT token AS a FROM users',
])('masked SQL keeps its lineage: %s', async (query) => {
  const { run, ref } = freshEvents();
  const inputs = [{ name: 'users', facets: schema('token', 'password', 'other') }];
  await varve.send(
    run({ job: 'j', at: '2026-01-01', inputs, outputs: ['dest'], jobFacets: { sql: { query } } }),
  );
  expect([...(await bodiesIn(varve)).values()].at(-1)).toContain('***');
  expect((await varve.upstream(ref('dest', 'a'), { directOnly: true })).pairs).toEqual([
    'users.token > dest.a',
  ]);
});
