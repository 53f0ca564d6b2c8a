import { tablesOf } from '../../../libs/evidence/src/render/tables.js';
import { signIn } from '../../support/access.js';
import { freshEstate } from '../../support/estate.js';
import { packOf, pagesOf } from '../../support/evidence.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const FILE = `mutation ($of: NodeRef!, $periodFrom: Instant! = "2026-01-01", $producedAt: Instant, $filedAt: Instant, $reference: String) {
  recordFiling(of: $of, periodFrom: $periodFrom, periodTo: "2026-03-31", producedAt: $producedAt, filedAt: $filedAt, reference: $reference) { id repeated }
}`;
const VOID = `mutation ($filing: ID!, $reason: String! = "Wrong quarter") {
  voidFiling(filing: $filing, reason: $reason) { state voidedBy { number actor reason } }
}`;
const Q1 = { producedAt: '2026-04-08', filedAt: '2026-04-10' };

/** A report that runs of `build` write from `staged`, which a modeled job fills from A. */
async function estate(report: object = {}) {
  const e = freshEstate(varve);
  const { apply, parties, id, dataset, job, ref, run } = e;
  await apply('people', {
    parties: parties('Risk'),
    datasets: [dataset('report', { type: 'report', owners: [id('Risk')], ...report })],
  });
  const feed = (flows: string[], validFrom = '2026-01-01') =>
    apply('feed', { validFrom, jobs: [job('fetch', flows)] }, { correct: true });
  await feed(['A > staged', 'B > staged']);
  const build = (at: string, inputs = ['staged']) => run({ job: 'build', at, inputs, outputs: ['report'] });
  await varve.send(build('2026-01-01'));
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const of = ref('report');
  return {
    ...e,
    owner,
    feed,
    build,
    monthEnd: (day: string) =>
      varve.send(build(`${day}T20:00:00Z`, ['staged', 'accruals']), build(`${day}T23:00:00Z`)),
    file: async (variables: object = {}) => (await owner.graphql(FILE, { of, ...variables })).recordFiling,
    attest: async (asOf: string) =>
      owner.graphql('mutation ($of: NodeRef!, $at: At) { attest(of: $of, at: $at) { current } }', {
        of,
        at: { asOf },
      }),
    read: async (filing: string, fields: string) =>
      (await varve.graphql(`{ filing(id: "${filing}") { ${fields} } }`)).filing,
    coverage: async (asOf: string, fields: string, more = '') =>
      (
        await varve.graphql(
          `query ($of: NodeRef!) { coverage(of: $of, at: { asOf: "${asOf}" } ${more}) { ${fields} } }`,
          { of },
        )
      ).coverage,
  };
}

describe('recording a filing twice', () => {
  test.each([{}, { producedAt: '2026-04-08', reference: 'R-1' }, Q1])(
    'gives the first one, for %j',
    async (given) => {
      const { file } = await estate();
      const first = await file(given);
      const before = await varve.store();
      expect([first.repeated, await file(given)]).toEqual([false, { id: first.id, repeated: true }]);
      expect(await varve.store()).toEqual(before);
    },
  );

  test('makes one filing even while the first request is under way', async () => {
    const { file } = await estate();
    expect(new Set((await Promise.all([file(), file(), file()])).map(({ id }) => id)).size).toBe(1);
  });

  test('is told from filing again, with another receipt or after a change upstream', async () => {
    const { file, feed } = await estate();
    const filings = [await file(), await file({ reference: 'R-2' })];
    await feed(['C > staged'], '2026-02-01');
    filings.push(await file());
    expect(filings.map(({ repeated }) => repeated)).toEqual([false, false, false]);
  });
});

describe('a void filing', () => {
  test('stays on the record with who said so and why, and can be recorded afresh', async () => {
    const { file, owner, id, ref } = await estate();
    const { id: filing } = await file({ ...Q1, reference: 'typo' });
    await expect(file({ ...Q1, reference: 'R-1' })).rejects.toThrow('with another reference');
    await expect(varve.graphql(VOID, { filing })).rejects.toThrow('Only an owner of report can void');
    await expect(owner.graphql(VOID, { filing, reason: ' ' })).rejects.toThrow('must say why');
    const voided = await owner.graphql(VOID, { filing });
    expect(voided.voidFiling).toMatchObject({
      state: 'VOID',
      voidedBy: { actor: id('ann'), reason: 'Wrong quarter' },
    });
    expect(await owner.graphql(VOID, { filing })).toEqual(voided);
    expect(await file({ ...Q1, reference: 'R-1' })).toMatchObject({ repeated: false });
    expect(
      await varve.graphql(
        `query ($of: NodeRef) { standing: filings(of: $of) { total } all: filings(of: $of, includeVoid: true) { total }
          before: filing(id: "${filing}", at: { commit: "${filing}" }) { state } }`,
        { of: ref('report') },
      ),
    ).toEqual({ standing: { total: 1 }, all: { total: 2 }, before: { state: 'AS_FILED' } });
    const [cover] = await pagesOf((await packOf(owner, { filing })).files['evidence.pdf']);
    expect(cover).toMatch(/This filing is void, said ann-\w+ on .*: Wrong quarter/);
  });

  test('is not at risk from bad data', async () => {
    const { file, owner, build, ref } = await estate();
    const bad = build('2026-04-07');
    await varve.send(bad);
    const { id: filing } = await file(Q1);
    const atRisk = async () =>
      (
        await varve.graphql(
          'query ($of: NodeRef!, $runId: String) { fallout(of: $of, runId: $runId) { filings { filing { id } } } }',
          { of: ref('build'), runId: bad.run.runId },
        )
      ).fallout.filings;
    expect(await atRisk()).toEqual([{ filing: { id: filing } }]);
    await owner.graphql(VOID, { filing });
    expect(await atRisk()).toEqual([]);
  });

  test('no longer answers the restatement of the filing that it replaced', async () => {
    const { file, owner, feed, read } = await estate();
    const first = await file(Q1);
    await feed(['C > staged']);
    const second = await file({ ...Q1, filedAt: '2026-05-01' });
    const resolve = (outcome: string) =>
      owner.graphql(
        `mutation { resolveRestatement(filing: "${first.id}", outcome: ${outcome}, reason: "Seen") { state } }`,
      );
    await resolve(`REFILED, refiledAs: "${second.id}"`);
    await owner.graphql(VOID, { filing: second.id });
    expect(await read(first.id, 'state')).toEqual({ state: 'RESTATED' });
    await expect(resolve(`REFILED, refiledAs: "${second.id}"`)).rejects.toThrow('is void');
    expect(await resolve('IMMATERIAL')).toEqual({ resolveRestatement: { state: 'IMMATERIAL' } });
  });
});

test('a pack has the attestation made before filing, the failed checks and the late runs, in one zone', async () => {
  const { file, attest, owner, read, run, build, id, namespace } = await estate();
  const assertions = [{ assertion: 'not_null', column: 'amount', success: false }];
  const facets = { dataQualityAssertions: { _producer: 'test://p', _schemaURL: 'test://s', assertions } };
  await varve.send({
    ...run({ job: 'checks', at: '2026-04-07' }),
    inputs: [{ namespace, name: 'staged', facets }],
  });
  await attest('2026-04-09');
  const { id: filing } = await file(Q1);
  const late = build('2026-02-10', ['staged', 'adjustments']);
  const sender = await signIn(varve, id('airflow'), { roles: ['PRODUCER'], namespaces: [namespace] });
  await sender.send(late, run({ job: 'unrelated', at: '2026-02-10', outputs: ['elsewhere'] }));

  const summary = `Late events from ${id('airflow')}: run ${late.run.runId} of build`;
  expect(
    await read(filing, 'attestation { current } restatements { lateEvents { summary runCount } }'),
  ).toEqual({
    attestation: { current: true },
    restatements: [{ lateEvents: { summary, runCount: 1 } }],
  });
  const { dossier, files, manifest } = await packOf(owner, { filing });
  expect(dossier.asKnownThen.attestation).toMatchObject({ current: true, party: { name: 'Risk' } });
  expect(dossier.asKnownNow.attestation).toMatchObject({ current: false });
  const text = (await pagesOf(files['evidence.pdf'])).join(' ');
  for (const words of ['Check failed', 'not_null on amount', `Late events from ${id('airflow')}`])
    expect(text).toContain(words);
  expect(text).not.toContain('No owner had attested');

  const inTokyo = tablesOf({ ...dossier, question: { ...dossier.question, timeZone: 'Asia/Tokyo' } });
  expect(inTokyo.find(({ name }) => name === 'Attestation').rows[0]).toContain('2026-04-10 08:59');
  expect(JSON.stringify(inTokyo)).not.toMatch(/\d\dT\d\d:\d\d:\d\d\.\d+Z/);

  await varve.send(run({ job: 'checks', at: '2026-04-08', type: 'FAIL', outputs: ['staged'] }));
  const { body } = await owner
    .post('/api/v1/evidence/recheck')
    .send({ question: manifest.question, size: manifest.question.nowCommit })
    .expect(200);
  expect(body.dossier).toEqual(dossier);
});

test('an attestation of another upstream, or made after filing, does not vouch for the filing', async () => {
  const { file, attest, feed, read } = await estate();
  await feed(['C > staged'], '2026-04-09');
  await attest('2026-04-09');
  const standing = async (filedAt: string) =>
    (await read((await file({ ...Q1, filedAt })).id, 'attestation { current }')).attestation;
  expect([await standing('2026-04-08'), await standing('2026-04-10')]).toEqual([null, { current: false }]);
});

describe("a report's own period", () => {
  test('is that of its filing or its deadline, and else a month', async () => {
    const lookbackOf = async ({ coverage }) => (await coverage('2026-05-01', 'lookback')).lookback;
    const plain = await estate();
    const yearly = await estate({ deadline: '20 days after year end' });
    expect([await lookbackOf(plain), await lookbackOf(yearly)]).toEqual([38, 373]);
    await plain.file(Q1);
    expect(await lookbackOf(plain)).toBe(97);
  });

  test('brings month-end sources into coverage and evidence', async () => {
    const { monthEnd, coverage, owner, namespace } = await estate();
    await monthEnd('2026-01-31');
    const names = async (more?: string) =>
      (await coverage('2026-02-15', 'findings { node { name } }', more)).findings.map(
        ({ node }) => node.name,
      );
    expect(await names()).toContain('accruals');
    expect(await names(', lookback: 0')).not.toContain('accruals');
    const { dossier } = await packOf(owner, {
      report: { namespace, name: 'report' },
      at: { asOf: '2026-02-15' },
    });
    expect(dossier.asKnownThen.nodes.map(({ name }) => name)).toContain('accruals');
  });

  test('lets month-end runs leave an attestation current, until they stop', async () => {
    const { monthEnd, coverage, attest } = await estate();
    await monthEnd('2026-01-31');
    await attest('2026-02-15');
    await monthEnd('2026-02-28');
    await monthEnd('2026-03-31');
    const current = [];
    for (const asOf of ['2026-02-28T21:00:00Z', '2026-03-30', '2026-03-31T21:00:00Z', '2026-05-15'])
      current.push((await coverage(asOf, 'attestation { current }')).attestation.current);
    expect(current).toEqual([true, true, true, false]);
  });

  test.each(['model', 'runs'])('does not hide a source that the %s dropped', async (by) => {
    const { coverage, attest, feed, build } = await estate();
    await varve.send(build('2026-01-02', ['staged', 'rates']));
    await attest('2026-02-15');
    await (by === 'model' ? feed(['A > staged'], '2026-02-20') : varve.send(build('2026-02-20')));
    const { attestation } = await coverage('2026-02-21', 'attestation { current changes { after } }');
    expect(attestation).toEqual({
      current: false,
      changes: [{ after: expect.stringMatching(/^from (B|rates) .*, ended$/) }],
    });
  });
});

test('the owners to tell of a change include those of a report that may stall', async () => {
  const { apply, parties, id, dataset, job, ref } = freshEstate(varve);
  await apply('m', {
    parties: parties('Risk'),
    datasets: [
      dataset('owned', { type: 'report', owners: [id('Risk')] }),
      dataset('orphan', { type: 'report' }),
    ],
    jobs: [
      job('load', ['src.a > mart.a', 'src.b > mart.b']),
      job('one', ['mart.b > owned.b']),
      job('two', ['mart.b > orphan.b']),
    ],
  });
  const { whatIf } = await varve.graphql(
    `query ($drop: NodeRef) { whatIf(change: { drop: $drop }) {
      stalledReports { name } unowned { name } owners { party { name } stakes { node { name } } } } }`,
    { drop: ref('src', 'a') },
  );
  expect(whatIf.stalledReports).toEqual([{ name: 'orphan' }, { name: 'owned' }]);
  expect(whatIf.owners).toEqual([{ party: { name: 'Risk' }, stakes: [{ node: { name: 'owned' } }] }]);
  expect(whatIf.unowned).toContainEqual({ name: 'orphan' });
});
