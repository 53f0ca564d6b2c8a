import { freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

/** The contract's example, with ids and namespaces of its own. */
function ledgerModel(namespace: string, changes: Record<string, string> = {}) {
  const own = namespace.slice(-8);
  const text = `model: finance/${own}
validFrom: 2026-01-01
reason: First model of the ledger feed
parties:
  - { id: control-${own}, kind: team, name: Finance Control }
terms:
  - { id: closing-${own}, name: Closing balance, definition: The balance after the day's last posting. }
policies:
  - { id: confidential-${own}, name: Confidential, propagates: downstream }
datasets:
  - id: balances
    namespace: ${namespace}
    name: PROD.GL.BALANCES
    type: mainframe-dataset
    system: General ledger
    origin: true
    owners: [control-${own}]
    fields:
      - { name: BAL-AMT, type: S9(13)V99, terms: [closing-${own}], policies: [confidential-${own}] }
  - { id: landing, namespace: ${namespace}, name: gl/balances }
jobs:
  - namespace: ${namespace}
    name: ledger-transfer
    type: file-transfer
    inputs: [balances]
    outputs: [landing]
    mappings:
      - { from: [balances.BAL-AMT], to: landing.amount, rule: unpack COMP-3 }
`;
  return Object.entries(changes).reduce((changed, [from, to]) => changed.replace(from, to), text);
}

test('a model file gives nodes with their owners, terms and policies, and meets observed jobs by name', async () => {
  const { run, namespace, ref } = freshEvents();
  await varve.apply(ledgerModel(namespace));
  await varve.send(run({ job: 'spark', at: '2026-01-02', inputs: ['gl/balances'], outputs: ['table'] }));
  expect(await varve.upstream(ref('table'))).toMatchObject({
    edges: [
      { from: 'gl/balances', via: 'spark', origins: ['OBSERVED'] },
      { from: 'PROD.GL.BALANCES', via: 'ledger-transfer', origins: ['MODELED'] },
    ],
    gaps: [],
  });
  expect(
    await varve.node(ref('PROD.GL.BALANCES'), 'kind type system owners { party { id name } role }'),
  ).toEqual({
    kind: 'DATASET',
    type: 'mainframe-dataset',
    system: 'General ledger',
    owners: [{ party: { id: `control-${namespace.slice(-8)}`, name: 'Finance Control' }, role: 'owner' }],
  });
  const field = 'kind name type terms { name definition } policies { policy { name } inherited }';
  expect(await varve.node(ref('PROD.GL.BALANCES', 'BAL-AMT'), field)).toEqual({
    kind: 'FIELD',
    name: 'PROD.GL.BALANCES',
    type: 'S9(13)V99',
    terms: [{ name: 'Closing balance', definition: "The balance after the day's last posting." }],
    policies: [{ policy: { name: 'Confidential' }, inherited: false }],
  });
});

test('a dry run shows what applying would do, and writes nothing; applying again writes nothing', async () => {
  const { namespace } = freshEvents();
  const before = await varve.store();
  const preview = await varve.apply(ledgerModel(namespace), { dryRun: true });
  expect(await varve.store()).toEqual(before);
  const applied = await varve.apply(ledgerModel(namespace));
  expect(preview).toEqual({ ...applied, dryRun: true, commit: null });
  expect(applied.changes.map(({ summary }) => summary)).toContain(
    'PROD.GL.BALANCES → gl/balances (1 field edge)',
  );
  expect(await varve.apply(ledgerModel(namespace))).toMatchObject({
    commit: null,
    changes: [],
    newNodes: [],
  });
});

test('a later validFrom replaces the model from then on, and touches nothing earlier', async () => {
  const { namespace, ref } = freshEvents();
  await varve.apply(ledgerModel(namespace));
  const { changes } = await varve.apply(
    ledgerModel(namespace, { '2026-01-01': '2026-06-01', 'name: Finance Control': 'name: Group Finance' }),
  );
  expect(changes.map(({ kind, aspect, validFrom }) => [kind, aspect, validFrom.slice(0, 10)])).toEqual([
    ['ENDED', 'party', '2026-06-01'],
    ['ADDED', 'party', '2026-06-01'],
  ]);
  const ownerOn = async (asOf: string) =>
    (await varve.node(ref('PROD.GL.BALANCES'), 'owners { party { name } }', { asOf })).owners;
  expect(await ownerOn('2025-12-31')).toEqual([]);
  expect(await ownerOn('2026-05-31')).toEqual([{ party: { name: 'Finance Control' } }]);
  expect(await ownerOn('2026-06-01')).toEqual([{ party: { name: 'Group Finance' } }]);
});

test('wiping a claim from its start is refused with both ways out, and on the record with `correct`', async () => {
  const { namespace, ref } = freshEvents();
  const { commit } = await varve.apply(ledgerModel(namespace));
  const wrong = ledgerModel(namespace, { 'system: General ledger': 'system: Sub-ledger' });
  for (const dryRun of [true, false]) {
    await expect(varve.apply(wrong, { dryRun })).rejects.toMatchObject({
      code: 'CORRECTION_REQUIRED',
      message: expect.stringMatching(
        /system General ledger, from 2026-01-01\n.*later validFrom.*\n.*--correct/,
      ),
    });
  }
  expect((await varve.store()).commit).toBe(commit);
  await varve.apply(wrong, { correct: true });
  expect((await varve.graphql('{ commits(first: 1) { items { correction } } }')).commits.items).toEqual([
    { correction: true },
  ]);
  expect(await varve.node(ref('PROD.GL.BALANCES'), 'system', { asOf: '2026-01-01' })).toEqual({
    system: 'Sub-ledger',
  });
  expect(await varve.node(ref('PROD.GL.BALANCES'), 'system', { commit })).toEqual({
    system: 'General ledger',
  });
});

test("the model's validTo ends all of it, with that day included", async () => {
  const { namespace, ref } = freshEvents();
  await varve.apply(ledgerModel(namespace));
  await varve.apply(ledgerModel(namespace, { reason: 'validTo: 2026-03-31\nreason' }));
  expect((await varve.upstream(ref('gl/balances'), { at: { asOf: '2026-03-31' } })).pairs).toHaveLength(1);
  expect(await varve.upstream(ref('gl/balances'), { at: { asOf: '2026-04-01' } })).toMatchObject({
    pairs: [],
    gaps: ['gl/balances: WRITER_ENDED'],
  });
});

test("a date before the file's own is not applied in silence, unless it is on record already", async () => {
  const { namespace } = freshEvents();
  const dated = { 'inputs: [balances]': 'inputs: [{ dataset: balances, validFrom: 2026-02-01 }]' };
  await varve.apply(ledgerModel(namespace, dated));
  expect(
    (await varve.apply(ledgerModel(namespace, { ...dated, '2026-01-01': '2026-06-01' }))).warnings,
  ).toEqual([]);
  const backdated = ledgerModel(namespace, {
    ...dated,
    '2026-01-01': '2026-06-01',
    '2026-02-01': '2026-01-15',
  });
  expect(await varve.apply(backdated)).toMatchObject({
    commit: null,
    warnings: [
      {
        line: 25,
        path: 'jobs[0].inputs[0].validFrom',
        message: expect.stringContaining('counts from 2026-06-01'),
      },
    ],
  });
});

test('an event never erases a model, nor one model another; owners add up and differences show', async () => {
  const { run, namespace, ref } = freshEvents();
  await varve.apply(ledgerModel(namespace));
  await varve.send(
    run({ job: 'ledger-transfer', at: '2026-02-01', inputs: ['other'], outputs: ['gl/balances'] }),
  );
  const party = `control-${namespace.slice(-8)}`;
  const datasets = [
    { namespace, name: 'PROD.GL.BALANCES', type: 'file-feed', owners: [party, { party, role: 'steward' }] },
  ];
  await varve.apply({ model: namespace, validFrom: '2026-03-01', datasets });
  expect((await varve.upstream(ref('gl/balances'))).pairs).toEqual([
    'PROD.GL.BALANCES > gl/balances',
    'other > gl/balances',
  ]);
  expect(
    await varve.node(ref('PROD.GL.BALANCES'), 'owners { role } disagreements { aspect sides { value } }'),
  ).toEqual({
    owners: [{ role: 'owner' }, { role: 'steward' }],
    disagreements: [{ aspect: 'type', sides: [{ value: 'mainframe-dataset' }, { value: 'file-feed' }] }],
  });
});

test("a model's word on a field goes before a producer's, and hides no field", async () => {
  const { run, namespace, ref } = freshEvents();
  await varve.send(
    run({ job: 'job', at: '2026-01-01', outputs: [{ name: 't', facets: schema('id int', 'amount float') }] }),
  );
  const fields = [{ name: 'amount', type: 'money', description: 'In euros' }, 'planned'];
  await varve.apply({
    model: namespace,
    validFrom: '2026-01-01',
    datasets: [{ namespace, name: 't', fields }],
  });
  expect((await varve.node(ref('t'), 'fields { name type description origins }')).fields).toEqual([
    { name: 'id', type: 'int', description: null, origins: ['OBSERVED'] },
    { name: 'amount', type: 'money', description: 'In euros', origins: ['OBSERVED', 'MODELED'] },
    { name: 'planned', type: null, description: null, origins: ['MODELED'] },
  ]);
});

test('a preview marks new nodes, with near matches; a name alone makes none', async () => {
  const { run, namespace } = freshEvents();
  await varve.send(run({ job: 'job', at: '2026-01-01', outputs: ['finance.postings', 'known'] }));
  const datasets = [
    ...['finance.positngs', 'known', 'unheard-of'].map((name) => ({ namespace, name, type: 'table' })),
    { namespace, name: 'mentioned' },
  ];
  expect(
    (await varve.apply({ model: namespace, validFrom: '2026-01-01', datasets }, { dryRun: true })).newNodes,
  ).toEqual([
    { kind: 'DATASET', name: 'finance.positngs', nearMatches: [{ namespace, name: 'finance.postings' }] },
    { kind: 'DATASET', name: 'unheard-of', nearMatches: [] },
  ]);
});

test.each(['jobs', 'datasets'])(
  'retiring one of the %s ends its edges from every source, and earlier dates keep them',
  async (section) => {
    const { run, jobEvent, namespace, ref } = freshEvents();
    const flow = {
      job: 'ledger-transfer',
      at: '2026-01-01',
      inputs: ['PROD.GL.BALANCES'],
      outputs: ['gl/balances'],
    };
    await varve.apply(ledgerModel(namespace));
    await varve.send(run(flow), jobEvent(flow));
    const name = section === 'jobs' ? 'ledger-transfer' : 'PROD.GL.BALANCES';
    await varve.apply({
      model: namespace,
      validFrom: '2026-01-01',
      [section]: [{ namespace, name, retired: '2026-05-01' }],
    });
    expect((await varve.upstream(ref('gl/balances'), { at: { asOf: '2026-04-30' } })).edges).toMatchObject([
      { origins: ['OBSERVED', 'DECLARED', 'MODELED'], validTo: '2026-05-01T00:00:00.000000Z' },
    ]);
    expect(
      await varve.upstream(ref('gl/balances'), { at: { asOf: '2026-05-01' }, lookback: 30 }),
    ).toMatchObject({
      edges: [],
      gaps: ['gl/balances: WRITER_ENDED'],
    });
    expect(await varve.node(ref(name), 'retiredAt')).toEqual({ retiredAt: '2026-05-01T00:00:00.000000Z' });
  },
);

test('names that YAML would take for numbers, dates or truths stay as written', async () => {
  const { namespace, ref } = freshEvents();
  await varve.apply(
    `model: ${namespace}\nvalidFrom: 2026-01-01\ndatasets:\n  - { namespace: "${namespace}", name: 0012, fields: [1.10, no, 2026-01-01, 1e3] }`,
  );
  expect((await varve.node(ref('0012'), 'fields { name }')).fields.map(({ name }) => name)).toEqual([
    '1.10',
    'no',
    '2026-01-01',
    '1e3',
  ]);
});

describe('a model kept in the app', () => {
  const EDIT =
    'mutation ($edit: ModelEdit!) { editModel(edit: $edit, bypassReview: true) { commit changes { kind summary } } }';
  const edit = async (one: object) => (await varve.graphql(EDIT, { edit: one })).editModel;

  async function started() {
    const events = freshEvents();
    const { namespace, ref } = events;
    const party = `team-${namespace.slice(-8)}`;
    await edit({
      model: namespace,
      validFrom: '2026-01-01',
      parties: [{ id: party, name: 'Team' }],
      datasets: [
        {
          ...ref('report'),
          type: 'report',
          owners: [{ party }],
          fields: [{ name: 'total', owners: [{ party }] }],
        },
      ],
      jobs: [
        {
          ...ref('reconcile'),
          type: 'manual-process',
          inputs: [ref('feed')],
          outputs: [ref('report')],
          mappings: [{ from: [ref('feed', 'amount')], to: ref('report', 'total'), rule: 'sum' }],
        },
      ],
    });
    return events;
  }

  test('is changed only where an edit speaks: what it leaves out stays, and null or [] clears', async () => {
    const { namespace, ref } = await started();
    await edit({
      model: namespace,
      validFrom: '2026-03-01',
      datasets: [{ ...ref('report'), type: null, system: 'Reports' }],
    });
    await edit({
      model: namespace,
      validFrom: '2026-05-01',
      validTo: '2026-05-31',
      datasets: [{ ...ref('report'), owners: [], fields: [] }],
    });
    const report = (asOf: string) =>
      varve.node(ref('report'), 'type system owners { role } fields { node { owners { role } } }', { asOf });
    const owners = [{ role: 'owner' }];
    expect(await report('2026-02-01')).toEqual({
      type: 'report',
      system: namespace,
      owners,
      fields: [{ node: { owners } }],
    });
    // The mapping still names the field, but what the list said of it is gone.
    expect(await report('2026-05-15')).toEqual({
      type: null,
      system: 'Reports',
      owners: [],
      fields: [{ node: { owners: [] } }],
    });
    expect(await report('2026-06-01')).toEqual({
      type: null,
      system: 'Reports',
      owners,
      fields: [{ node: { owners } }],
    });
    expect((await varve.upstream(ref('report', 'total'))).pairs).toEqual(['feed.amount > report.total']);
  });

  test('refuses half a flow, which would drop the rest in silence', async () => {
    const { namespace, ref } = await started();
    const half = edit({
      model: namespace,
      validFrom: '2026-03-01',
      jobs: [{ ...ref('reconcile'), inputs: [ref('other')] }],
    });
    await expect(half).rejects.toMatchObject({
      problems: [{ path: 'jobs[0].outputs' }, { path: 'jobs[0].mappings' }],
    });
  });

  test('cannot be written by a file, nor a file’s model by the app', async () => {
    const { namespace } = await started();
    await expect(varve.apply({ model: namespace, validFrom: '2026-02-01' })).rejects.toThrow(
      'is kept in the app',
    );
    await varve.apply(ledgerModel(namespace));
    await expect(edit({ model: `finance/${namespace.slice(-8)}`, validFrom: '2026-02-01' })).rejects.toThrow(
      'is kept in files',
    );
  });
});
