import { RulesUpgrade } from '#ingest';
import { signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { eventsIn, schema } from '../support/events.js';
import { filedReport } from '../support/filed-report.js';
import { sharedBank } from '../support/monitoring.js';

const bank = sharedBank('2026-06-01T12:00:00Z');
const sandbox = eventsIn('sandbox');
let limited: Client;
beforeAll(async () => {
  limited = await signIn(bank.varve, 'sandbox', { roles: ['PRODUCER'], namespaces: ['sandbox'] });
});

/** A run that says all that it can of the dataset that it reads. */
function talkative({ namespace, name }: { namespace: string; name: string }, at: string, type = 'text') {
  const failed = { dataQualityAssertions: { assertions: [{ assertion: 'unique', success: false }] } };
  const facets = {
    ...schema(`amount ${type}`, `bal ${type}`, 'planted int'),
    ...failed,
    symlinks: { identifiers: [{ namespace: 'hive://metastore', name: `alias.${name}`, type: 'TABLE' }] },
    documentation: { description: 'Planted' },
    ownership: { owners: [{ name: 'planted' }] },
    tags: { tags: [{ key: 'planted', value: 'yes' }] },
    datasetType: { datasetType: 'VIEW' },
    version: { datasetVersion: '7' },
    custom: { by: 'sandbox' },
  };
  const columnLineage = { fields: { copy: { inputFields: [{ namespace, name, field: 'ghost' }] } } };
  return sandbox.run({
    job: `reads ${namespace} ${name}`,
    at,
    inputs: [{ namespace, name, facets, inputFacets: { ...failed, inputStatistics: { rowCount: 3 } } }],
    outputs: [{ name: `copy of ${namespace} ${name}`, facets: { columnLineage } }],
  });
}

test('what a limited producer says of a dataset that it reads changes nothing about it', async () => {
  const { load, ref } = await bank.estate();
  const facets = { ...schema('amount decimal'), custom: { by: 'writer' } };
  await bank.varve.send(load('load', bank.ago(5), { outputs: [{ name: 'feed', facets }] }));
  const NODE = `query ($of: NodeRef!) {
    node(of: $of) { type description aliases { name } tags { key } observedOwners { name } fields { name type } }
    facets(of: $of) { name value }
  }`;
  const state = async () => {
    await bank.evaluate();
    const nodes = await Promise.all(
      ['feed', 'source'].map((name) => bank.varve.graphql(NODE, { of: ref(name) })),
    );
    return [nodes, await bank.findings({ of: ref('report') }), (await bank.health(ref('feed'))).status];
  };
  const before = await state();
  for (const name of ['feed', 'source']) {
    // The second repeats the first, which takes another way through intake.
    await limited.send(...[4, 3].map((hours) => talkative(ref(name), bank.ago(hours))));
    await limited.send(talkative(ref(name), bank.ago(2), 'blob'));
  }
  expect(await state()).toEqual(before);
  expect(await bank.varve.node({ namespace: 'hive://metastore', name: 'alias.feed' }, 'name')).toBeNull();

  const copy = `copy of ${ref('feed').namespace} feed`;
  expect((await bank.varve.upstream(sandbox.ref(copy, 'copy'), { depth: 1 })).pairs).toEqual([
    `feed.ghost > ${copy}.copy`,
  ]);
  const { runs } = await bank.varve.graphql(
    'query ($of: NodeRef!) { runs(of: $of, first: 1) { items { assertions { name } inputs { rowCount dataVersion } } } }',
    { of: sandbox.ref(`reads ${ref('feed').namespace} feed`) },
  );
  expect(runs.items).toEqual([{ assertions: [], inputs: [{ rowCount: 3, dataVersion: '7' }] }]);

  await bank.varve.send(talkative(ref('feed'), bank.ago(1)));
  await bank.evaluate();
  expect(await bank.findings({ of: ref('report'), kinds: ['QUALITY_FAILED'] })).toHaveLength(1);
});

test("it cannot restate another team's filing, or fail its checks", async () => {
  const { filing, ref, id, apply, policy, dataset } = await filedReport(bank.varve);
  const stateOf = async () => (await bank.varve.graphql(`{ filing(id: ${filing}) { state } }`)).filing.state;
  const before = await stateOf();
  await limited.send(...['A', 'staged', 'report'].map((name) => talkative(ref(name), '2026-02-01')));
  expect(await stateOf()).toBe(before);
  await bank.varve.send(talkative(ref('staged'), '2026-02-02'));
  expect(await stateOf()).toBe('RESTATED');

  await apply('checked', {
    policies: [policy('Documented', { checks: [{ require: 'facet', facet: 'storage' }] })],
    datasets: [dataset('report', { policies: [id('Documented')] })],
  });
  const { coverage } = await bank.varve.graphql(
    'query ($of: NodeRef!) { coverage(of: $of) { findings { kind } } }',
    {
      of: ref('report'),
    },
  );
  expect(coverage.findings).not.toContainEqual({ kind: 'CHECK_VIOLATED' });
});

test('a symlink from its own input to a foreign name is accepted, and joins nothing', async () => {
  const symlinks = { identifiers: [{ namespace: 'warehouse', name: 'ledger', type: 'TABLE' }] };
  await limited.send(
    sandbox.run({ job: 'joins', at: '2026-01-01', inputs: [{ name: 'own', facets: { symlinks } }] }),
  );
  expect(await bank.varve.node(sandbox.ref('own'), 'aliases { name }')).toEqual({ aliases: [] });
});

test('an event with SQL is held to the same limit', async () => {
  const { ref, namespace } = await bank.estate();
  const sql = { query: 'INSERT INTO totals (total) SELECT ghost FROM feed', dialect: 'postgres' };
  const inputs = [{ namespace, name: 'feed', facets: schema('ghost int') }];
  await limited.send(
    sandbox.run({ job: 'sql', at: '2026-01-01', inputs, outputs: ['totals'], jobFacets: { sql } }),
  );
  expect((await bank.varve.upstream(sandbox.ref('totals', 'total'))).pairs).toEqual([
    'feed.ghost > totals.total',
  ]);
  expect(await bank.varve.node(ref('feed'), 'fields { name }')).toEqual({ fields: [] });
});

test("by naming another team's job as its parent, it removes none of that job's edges", async () => {
  const { run, ref, namespace } = await bank.estate();
  const at = '2026-01-01';
  const runFacets = { parent: { run: { runId: 'task' }, job: { namespace, name: 'task' } } };
  await bank.varve.send(
    run({ job: 'task', at, runId: 'task', inputs: ['a', 'b'], outputs: ['x', 'y'] }),
    run({ job: 'step', at, runFacets, inputs: ['a'], outputs: ['x'] }),
  );
  const child = (job: string) =>
    sandbox.run({ job, at, runFacets, inputs: [{ namespace, name: 'b' }], outputs: ['scratch'] });
  await limited.send(child('stranger'));
  expect((await bank.varve.upstream(ref('x'))).pairs).toContain('b > x');
  await bank.varve.send(child('trusted'));
  expect((await bank.varve.upstream(ref('x'))).pairs).not.toContain('b > x');
});

test('its events keep their limit when an upgrade reads them again', async () => {
  const { ref } = await bank.estate();
  await limited.send(talkative(ref('feed'), bank.ago(1)));
  const { ledger } = bank.varve.server;
  const before = await bank.varve.store();
  await ledger.sql.rows('DELETE FROM derivations');
  await new RulesUpgrade(ledger).run();
  expect(await bank.varve.store()).toEqual(before);
});

test("its rejects push no other sender's off the list", async () => {
  await bank.varve.post('/api/v1/lineage').send({ job: 'no event' }).expect(400);
  const [{ id }] = (await bank.varve.graphql('{ rejects(first: 1) { items { id } } }')).rejects.items;
  for (const size of [900, 300])
    await limited.post('/api/v1/lineage/batch').send(Array(size).fill(0)).expect(200);
  expect(await bank.varve.graphql(`{ reject(id: ${id}) { sender } rejects { total } }`)).toEqual({
    reject: { sender: 'admin' },
    rejects: { total: 1001 },
  });
});
