import { signIn } from '../../support/access.js';
import type { Client } from '../../support/client.js';
import { freshEstate } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const FILE = `mutation ($of: NodeRef!, $periodFrom: Instant! = "2026-01-01", $periodTo: Instant! = "2026-03-31",
  $producedAt: Instant = "2026-04-08", $filedAt: Instant, $commit: ID, $lookback: Int) {
  recordFiling(of: $of, periodFrom: $periodFrom, periodTo: $periodTo, producedAt: $producedAt, filedAt: $filedAt, commit: $commit, lookback: $lookback) {
    id state lookback reconstructed pinned { asOf commit } party { name }
  }
}`;
const RESOLVE = `mutation ($filing: ID!, $outcome: RestatementOutcome! = IMMATERIAL, $refiledAs: ID, $seenAt: ID) {
  resolveRestatement(filing: $filing, outcome: $outcome, refiledAs: $refiledAs, seenAt: $seenAt, reason: "Looked into") { state }
}`;

/** A report that a run writes from `staged`, which feed A fills. */
async function filed() {
  const e = freshEstate(varve);
  const { namespace, apply, parties, id, dataset, job, ref } = e;
  await apply('people', {
    parties: parties('Risk', 'Other'),
    datasets: [dataset('report', { type: 'report', owners: [id('Risk')] })],
  });
  const use = (name: string, dates: object) => ({ dataset: { namespace, name }, ...dates });
  const feed = (inputs: object[], rest = {}) =>
    apply(
      'feed',
      { jobs: [job('fetch', [], { inputs, outputs: [use('staged', {})] })], ...rest },
      { correct: true },
    );
  await feed([use('A', {})]);
  const nightly = (at: string, inputs = ['staged']) =>
    e.run({ job: 'build', at, inputs, outputs: ['report'] });
  await varve.send(nightly('2025-12-01'));
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const file = async (variables: object = {}, client: Client = owner) =>
    (await client.graphql(FILE, { of: ref('report'), ...variables })).recordFiling;
  const filing = await file();
  const read = async (fields: string, at?: object, which = filing.id) =>
    (
      await varve.graphql(`query ($id: ID!, $at: At) { filing(id: $id, at: $at) { ${fields} } }`, {
        id: which,
        at,
      })
    ).filing;
  return {
    ...{ ...e, owner, filing, file, read, nightly },
    switchOn: (last: string, first: string, reason = 'B had replaced A') =>
      feed([use('A', { validTo: last }), use('B', { validFrom: first })], { reason }),
    switchBack: () => feed([use('A', {})]),
    state: async (at?: object) => (await read('state', at)).state,
    resolve: async (variables: object = {}, client: Client = owner) =>
      (await client.graphql(RESOLVE, { filing: filing.id, ...variables })).resolveRestatement.state,
  };
}

test('a filing is pinned with a lookback that covers its period, and reads as filed or as now known', async () => {
  const { filing, read, switchOn } = await filed();
  expect(filing).toMatchObject({
    state: 'AS_FILED',
    lookback: 98,
    reconstructed: false,
    party: { name: 'Risk' },
  });
  expect(filing.pinned).toEqual({
    asOf: '2026-04-08T23:59:59.999999Z',
    commit: String(Number(filing.id) - 1),
  });
  await switchOn('2026-01-31', '2026-02-01');
  const { then, now } = await read(
    'then: lineage { nodes { name } } now: lineage(known: NOW) { nodes { name } edges { ended } }',
  );
  const feeds = ({ nodes }) =>
    nodes
      .map(({ name }) => name)
      .filter((name) => name.length === 1)
      .sort();
  expect([feeds(then), feeds(now), now.edges.filter(({ ended }) => ended).length]).toEqual([
    ['A'],
    ['A', 'B'],
    1,
  ]);
});

test('a correction of its past restates it, with what changed, who changed it and why', async () => {
  const { read, switchOn, state, filing, nightly, apply, job } = await filed();
  await apply('elsewhere', { jobs: [job('other', ['x > y'])] });
  const { commit } = await switchOn('2026-01-31', '2026-02-01');
  await varve.send(nightly('2026-09-01', ['staged', 'later']));
  expect([await state(), await state({ commit: filing.id })]).toEqual(['RESTATED', 'AS_FILED']);
  const { restatements } = await read(
    'restatements { commit { number actor reason } differences { category change after } }',
  );
  expect(restatements.map((one) => one.commit)).toEqual([
    { number: commit, actor: 'admin', reason: 'B had replaced A' },
  ]);
  expect(restatements[0].differences.filter(({ category }) => category === 'EDGE')).toEqual([
    {
      category: 'EDGE',
      change: 'CHANGED',
      after: expect.stringMatching(/^from A .* via fetch, since 2026-01-01, until 2026-01-31$/),
    },
    {
      category: 'EDGE',
      change: 'ADDED',
      after: expect.stringMatching(/^from B .* via fetch, since 2026-02-01$/),
    },
  ]);
});

test('what happens after it was produced, a repeated run, and a change that is undone leave it as filed', async () => {
  const { switchOn, switchBack, state, nightly, read } = await filed();
  await varve.send(nightly('2026-02-15'), nightly('2025-11-01'));
  await switchOn('2026-04-08', '2026-04-09');
  expect(await state()).toBe('AS_FILED');
  await switchOn('2026-04-07', '2026-04-08');
  expect(await state()).toBe('RESTATED');
  await switchBack();
  expect(await state()).toBe('AS_FILED');
  expect((await read('restatements { commit { number } }')).restatements).toHaveLength(2);
});

test('a late event, an owner, an alias, a suppression and a rule that held only within the period each restate it', async () => {
  const { read, nightly, apply, dataset, id, ref, job } = await filed();
  await varve.send(nightly('2026-02-10', ['staged', 'adjustments']), nightly('2026-02-11'));
  await apply('owner', { datasets: [dataset('A', { owners: [id('Other')] })] });
  await apply('alias', { datasets: [dataset('A', { sameAs: [{ dataset: ref('AA') }] })] });
  await apply('rule', { jobs: [job('fetch', ['A.x > staged.x'], { validTo: '2026-01-20' })] });
  await apply('cut', { suppress: [{ from: ref('A'), to: ref('staged'), reason: 'Never fed it' }] });
  const { restatements } = await read('restatements { commit { model } }');
  expect(restatements.map(({ commit }) => commit.model)).toEqual([
    null,
    null,
    ...['owner', 'alias', 'rule', 'cut'].map(id),
  ]);
});

test('its owner resolves it, and a further correction restates it again', async () => {
  const { switchOn, state, resolve, read, file, id, ref } = await filed();
  await expect(resolve()).rejects.toThrow('is not restated');
  const first = await switchOn('2026-01-31', '2026-02-01');
  await expect(
    resolve({}, await signIn(varve, id('bob'), { roles: ['APPROVER'], parties: [id('Other')] })),
  ).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await resolve({ seenAt: first.commit })).toBe('IMMATERIAL');

  await switchOn('2026-02-28', '2026-03-01', 'It was a month later');
  expect(await state()).toBe('RESTATED');
  const restated = await varve.graphql(
    'query ($of: NodeRef) { filings(of: $of, state: RESTATED) { total } }',
    { of: ref('report') },
  );
  expect(restated.filings.total).toBe(1);
  await expect(resolve({ seenAt: first.commit })).rejects.toThrow('More has changed');
  const [again, other] = [await file(), await file({ periodFrom: '2026-02-01' })];
  await expect(resolve({ outcome: 'REFILED', refiledAs: other.id })).rejects.toThrow(
    'not a later filing of the same report and period',
  );
  expect([again.state, await resolve({ outcome: 'REFILED', refiledAs: again.id })]).toEqual([
    'AS_FILED',
    'REFILED',
  ]);
  expect(
    (await read('restatements { resolution { outcome refiledAs recordedBy { actor reason } } }'))
      .restatements,
  ).toEqual([
    {
      resolution: {
        outcome: 'IMMATERIAL',
        refiledAs: null,
        recordedBy: { actor: id('ann'), reason: 'Looked into' },
      },
    },
    {
      resolution: {
        outcome: 'REFILED',
        refiledAs: again.id,
        recordedBy: { actor: id('ann'), reason: 'Looked into' },
      },
    },
  ]);
});

test('one entered late keeps what was known when it was filed, or else is labelled reconstructed', async () => {
  const { file, read, switchOn } = await filed();
  const filedAt = (await read('recordedBy { at }')).recordedBy.at;
  const { commit } = await switchOn('2026-01-31', '2026-02-01');
  expect(await file({ filedAt })).toMatchObject({ reconstructed: false, state: 'RESTATED' });
  expect(await file({ filedAt, commit })).toMatchObject({ reconstructed: true, state: 'AS_FILED' });
  expect(await file({ filedAt: '2026-04-10' })).toMatchObject({ reconstructed: true });
  await expect(file({ filedAt, lookback: 200 })).rejects.toThrow('is on record already');
});

test('a filing that makes no sense is refused, and so is anyone but an owner', async () => {
  const { file } = await filed();
  const before = await varve.store();
  for (const [variables, message] of [
    [{ periodTo: '2025-12-01' }, 'ends before it starts'],
    [{ filedAt: '2200-01-01' }, 'has not come yet'],
    [{ filedAt: '2026-04-01' }, 'produced after it is filed'],
    [{ producedAt: '2026-03-01' }, "before the period's last day"],
    [{ lookback: 30 }, 'does not cover the period, which takes 98'],
    [{ periodFrom: 'Q1' }, 'periodFrom: "Q1" is not a date'],
    [
      { periodFrom: '2020-01-01', periodTo: '2020-03-31', producedAt: '2020-04-01' },
      'Nothing is known to have fed report',
    ],
  ] as const)
    await expect(file(variables)).rejects.toThrow(message);
  await expect(file({}, varve)).rejects.toThrow('Only an owner of report can file it');
  expect(await varve.store()).toEqual(before);
});

test('a proposal shows the filings that it would restate', async () => {
  const { read, id, dataset } = await filed();
  const modeler = await signIn(varve, id('mo'), { roles: ['MODELER'] });
  const source = JSON.stringify({
    model: id('new'),
    validFrom: '2026-01-01',
    datasets: [dataset('A', { origin: true })],
  });
  const { applyModel } = await modeler.graphql(
    'mutation ($source: String!) { applyModel(source: $source) { proposal { id } } }',
    { source },
  );
  expect(
    await read('state restatements { commit { number } }', { proposal: applyModel.proposal.id }),
  ).toEqual({ state: 'RESTATED', restatements: [{ commit: null }] });
});
