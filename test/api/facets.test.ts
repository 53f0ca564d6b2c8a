import { facet, freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-01-01';

const facetsOf = async (of: object, asOf?: string) => {
  const { facets } = await varve.graphql(
    'query ($of: NodeRef!, $at: At) { facets(of: $of, at: $at) { name value } }',
    { of, at: { asOf } },
  );
  return Object.fromEntries(facets.map(({ name, value }) => [name, value]));
};
const RUNS = `query ($of: NodeRef!, $at: At, $after: String, $first: Int! = 50, $runId: String) {
  runs(of: $of, at: $at, after: $after, first: $first, runId: $runId) {
    nextCursor
    items { runId state codeVersion facets inputs { name dataVersion } outputs { name schemaVersion facets } }
  }
}`;
const runsOf = async (of: object, variables = {}) => (await varve.graphql(RUNS, { of, ...variables })).runs;

test('any facet is readable; a newer one replaces it whole, silence keeps it, and _deleted removes it', async () => {
  const { run, datasetEvent, ref } = freshEvents();
  const writing = (day: string, facets: Record<string, object>) =>
    run({ job: 'job', at: day, outputs: [{ name: 't', facets }], jobFacets: facets });
  await varve.send(
    {
      ...datasetEvent('2026-04-01', 't'),
      dataset: { ...ref('t'), facets: { 'acme.tier-x': { _deleted: true } } },
    },
    writing('2026-02-01', { 'acme.tier-x': { tier: 2 } }),
    writing('2026-01-01', { 'acme.tier-x': { tier: 1, note: 'old' }, storage: { storageLayer: 'iceberg' } }),
    writing('2026-03-01', {}),
  );
  const storage = facet({ storageLayer: 'iceberg' });
  expect(await facetsOf(ref('t'), '2026-01-31')).toEqual({
    'acme.tier-x': facet({ tier: 1, note: 'old' }),
    storage,
  });
  expect(await facetsOf(ref('t'), '2026-03-31')).toEqual({ 'acme.tier-x': facet({ tier: 2 }), storage });
  expect(await facetsOf(ref('t'))).toEqual({ storage });
  expect(await facetsOf(ref('job'))).toEqual({ 'acme.tier-x': facet({ tier: 2 }), storage });
});

test('modeled facets show on the node, and _deleted ends each of them from its time', async () => {
  const { run, namespace, ref } = freshEvents();
  const facets = {
    ...schema('id'),
    documentation: { description: 'Text' },
    ownership: { owners: [{ name: 'team:a', type: 'MAINTAINER' }] },
    tags: {
      tags: [
        { key: 'tier', value: 'gold' },
        { key: 'pii', value: 'yes', field: 'id' },
      ],
    },
    datasetType: { datasetType: 'VIEW' },
    symlinks: { identifiers: [{ namespace, name: 'u', type: 'LOCATION' }] },
  };
  const deleted = Object.fromEntries(Object.keys(facets).map((key) => [key, { _deleted: true }]));
  await varve.send(
    run({ job: 'job', at, outputs: [{ name: 't', facets }] }),
    run({ job: 'job', at: '2026-02-01', outputs: [{ name: 't', facets: deleted }] }),
  );
  const fields =
    'type description observedOwners { name role } tags { key } aliases { name } fields { node { tags { key } } }';
  expect(await varve.node(ref('t'), fields, { asOf: at })).toEqual({
    type: 'view',
    description: 'Text',
    observedOwners: [{ name: 'team:a', role: 'MAINTAINER' }],
    tags: [{ key: 'tier' }],
    aliases: [{ name: 'u' }],
    fields: [{ node: { tags: [{ key: 'pii' }] } }],
  });
  expect(await varve.node(ref('t'), fields)).toEqual({
    type: null,
    description: null,
    observedOwners: [],
    tags: [],
    aliases: [],
    fields: [],
  });
});

test('parents give a hierarchy, though one is missing, one late and one circular', async () => {
  const { run, namespace, ref } = freshEvents();
  const under = (job: string, parent: string) =>
    run({ job, at, runFacets: { parent: { run: { runId: 'p' }, job: { namespace, name: parent } } } });
  const family = (name: string) =>
    varve.node(ref(name), 'parent { name } ancestors { name } children { name }');
  const named = (...names: string[]) => names.map((name) => ({ name }));
  await varve.send(run({ job: 'task', at: '2025-12-01' }), under('task', 'dag'), under('other', 'dag'));
  expect(await family('dag')).toEqual({ parent: null, ancestors: [], children: named('other', 'task') });
  await varve.send(under('dag', 'trigger'), under('trigger', 'task'), under('loner', 'loner'));
  expect(await family('other')).toEqual({
    parent: { name: 'dag' },
    ancestors: named('dag', 'trigger', 'task'),
    children: [],
  });
  expect(await varve.history(ref('dag'))).toMatchObject([{ summary: 'runs under trigger' }]);
  expect(await family('loner')).toEqual({ parent: null, ancestors: [], children: [] });
});

test('a run gives its code commit, and the schema and data versions that it saw, at both times', async () => {
  const { run, ref } = freshEvents();
  const night = (day: string, version: string, field: string) => {
    const jobFacets = { sourceCodeLocation: { type: 'git', url: 'https://example.com/repo', version } };
    const inputs = [{ name: 'in', facets: { version: { datasetVersion: `snapshot-${day}` } } }];
    const end = run({
      job: 'job',
      at: `${day}T01:00:00Z`,
      runId: day,
      outputs: [{ name: 'out', facets: schema(field) }],
      runFacets: { custom: { n: 1 } },
    });
    Object.assign(end.outputs[0], { outputFacets: { outputStatistics: { rowCount: 7 } } });
    return [run({ job: 'job', at: day, runId: day, type: 'START', inputs, jobFacets }), end];
  };
  await varve.sendBatch([
    ...night('2026-01-01', 'abc', 'id int'),
    ...night('2026-01-02', 'def', 'id bigint'),
  ]);
  const versionOn = async (asOf: string) =>
    (await varve.node(ref('out'), 'schemaVersion', { asOf })).schemaVersion;
  const [second, first] = (await runsOf(ref('job'))).items;
  expect(first).toEqual({
    runId: '2026-01-01',
    state: 'COMPLETE',
    codeVersion: 'abc',
    facets: { custom: facet({ n: 1 }) },
    inputs: [{ name: 'in', dataVersion: 'snapshot-2026-01-01' }],
    outputs: [
      {
        name: 'out',
        schemaVersion: await versionOn('2026-01-01'),
        facets: { outputStatistics: { rowCount: 7 } },
      },
    ],
  });
  expect([second.codeVersion, second.outputs[0].schemaVersion]).toEqual([
    'def',
    await versionOn('2026-01-02'),
  ]);
  expect(second.outputs[0].schemaVersion).not.toBe(first.outputs[0].schemaVersion);
  const midway = await runsOf(ref('job'), { runId: '2026-01-02', at: { asOf: '2026-01-02T00:30:00Z' } });
  expect(midway.items).toMatchObject([{ state: 'RUNNING', outputs: [] }]);
});

test('runs are paged each once, however their events interleave', async () => {
  const { run, ref } = freshEvents();
  const minute = (n: number) => `2026-01-01T00:${String(n).padStart(2, '0')}:00Z`;
  const heartbeats = Array.from({ length: 40 }, (_, n) =>
    run({ job: 'job', at: minute(n + 10), runId: 'long', type: 'RUNNING' }),
  );
  await varve.sendBatch([
    ...heartbeats,
    ...[1, 2, 20, 55].map((n) => run({ job: 'job', at: minute(n), runId: `r${n}` })),
  ]);
  const ids = [];
  for (
    let page = { nextCursor: undefined, items: [] };
    page.nextCursor !== null;
    ids.push(...page.items.map(({ runId }) => runId))
  ) {
    page = await runsOf(ref('job'), { first: 1, after: page.nextCursor });
  }
  expect(ids).toEqual(['r55', 'long', 'r20', 'r2', 'r1']);
});

test('secrets are masked before anything is stored, and the rest is left as it came', async () => {
  const { run, ref } = freshEvents();
  const variables = Object.entries({
    DB_PASSWORD: 'hush1',
    AWS_SECRET_ACCESS_KEY: 'hush2',
    PWD: '/home/etl',
    REGION: 'eu',
  });
  const event = run({
    job: 'job',
    at,
    inputs: [{ namespace: 'postgres://etl:hush3@db:5432', name: 'secret_in' }],
    outputs: [
      {
        name: 'out',
        facets: {
          ...schema('password text'),
          dataSource: { uri: 'jdbc:sqlserver://db;user=etl;password=hush4;ssl=1' },
        },
      },
    ],
    runFacets: {
      environmentVariables: { environmentVariables: variables.map(([name, value]) => ({ name, value })) },
      executionParameters: {
        parameters: [
          { key: 'apiToken', value: 'hush5' },
          { key: 'url', value: 'https://a.example/x?sig=hush6&v=1' },
        ],
      },
      spark_properties: {
        properties: {
          'spark.hadoop.fs.s3a.secret.key': 'hush7',
          'fs.azure.account.key.a.dfs.core.windows.net': 'hush8',
          args: 'load --db-password hush9 --day 1',
          failed: 'at postgres://u:hush0/x@h/db, not http://h:80/a@b',
        },
        snapshot: 0,
      },
    },
  });
  const text = JSON.stringify(event).replace('"snapshot":0', '"snapshot":9007199254740993123');
  await varve.post('/api/v1/lineage').send(text).expect(201);
  const { events } = await varve.graphql('query ($of: NodeRef!) { events(of: $of) { items { body } } }', {
    of: ref('job'),
  });
  expect(events.items[0].body).toBe(text.replace(/hush\d(\/x)?/g, '***'));
  expect(await varve.node('secret_in', 'namespace')).toEqual({ namespace: 'postgres://etl:***@db:5432' });
  expect(await varve.server.ledger.prisma.content.count({ where: { body: { contains: 'hush' } } })).toBe(0);
});
