import { randomUUID } from 'node:crypto';
import { signIn } from '../../support/access.js';
import { freshEstate } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const COVERAGE = `query ($of: NodeRef!, $at: At, $lookback: Int!) { coverage(of: $of, at: $at, lookback: $lookback) {
  traced { count } attestation { current } findings { kind message blindSpot node { name } }
} }`;
const ACCEPT = `mutation ($of: NodeRef!, $id: ID!, $by: ID!, $model: ID) {
  acceptBlindSpot(of: $of, id: $id, by: $by, model: $model, reason: "Known", validFrom: "2026-01-01", bypassReview: true) { commit }
}`;

async function estateWith(jobs: (estate: ReturnType<typeof freshEstate>) => object[] = () => []) {
  const estate = freshEstate(varve);
  const { id, dataset, ref, namespace } = estate;
  await estate.apply('m', {
    parties: [{ id: id('Ann'), name: 'Ann', kind: 'person' }],
    namespaces: [{ namespace, owners: [id('Ann')] }],
    datasets: [
      ...['a', 'b', 'c'].map((name) => dataset(name, { origin: true })),
      dataset('report', { type: 'report', fields: ['x'] }),
    ],
    jobs: jobs(estate),
  });
  const coverage = async (asOf: string, lookback = 0) =>
    (await varve.graphql(COVERAGE, { of: ref('report'), at: { asOf }, lookback })).coverage;
  return {
    ...estate,
    coverage,
    kinds: async (asOf: string, lookback = 0) =>
      (await coverage(asOf, lookback)).findings.map(({ kind }) => kind),
    accept: (name: string, blindSpot: string) =>
      varve.graphql(ACCEPT, { of: ref(name), id: blindSpot, by: id('Ann'), model: id('accepted') }),
  };
}

const failure = (errorMessage: string) => ({
  extractionError: { totalTasks: 2, failedTasks: 1, errors: [{ errorMessage }] },
});

test("a producer's extraction error is a blind spot until a run does without it, and repeats disturb nothing", async () => {
  const { run, ref, id, coverage, kinds, accept } = await estateWith();
  const load = (day: string, message?: string) => {
    const spec = { job: 'load', runId: randomUUID(), inputs: ['a'], outputs: ['report'] };
    // Airflow reports the error on START alone.
    return varve.send(
      run({ ...spec, at: `${day}T01:00:00Z`, type: 'START', runFacets: message ? failure(message) : {} }),
      run({ ...spec, at: `${day}T02:00:00Z` }),
    );
  };
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Ann')] });
  const attest = (asOf: string) =>
    owner.graphql('mutation ($of: NodeRef!, $at: At) { attest(of: $of, at: $at, lookback: 0) { current } }', {
      of: ref('report'),
      at: { asOf },
    });
  await load('2026-02-01');
  await attest('2026-02-01');
  expect(await coverage('2026-02-01')).toMatchObject({ traced: { count: 1 }, findings: [] });

  await load('2026-02-02', "Cannot parse '2026-02-02' at line 7");
  const blind = await coverage('2026-02-02');
  expect(blind).toMatchObject({ traced: { count: 0 }, attestation: { current: false } });
  expect(blind.findings[0]).toMatchObject({ kind: 'BLIND_SPOT', node: { name: 'load' } });
  expect((await varve.upstream(ref('report'), { at: { asOf: '2026-02-02' } })).gaps).toEqual([
    'load: BLIND_SPOT',
  ]);

  await accept('load', blind.findings[0].blindSpot);
  await attest('2026-02-02');
  const { claims } = await varve.store();
  await load('2026-02-03', "Cannot parse '2026-02-03' at line 9");
  expect((await varve.store()).claims).toBe(claims);
  expect(await coverage('2026-02-03')).toMatchObject({
    traced: { count: 1 },
    attestation: { current: true },
    findings: [],
  });

  await load('2026-02-04', 'Unknown procedure');
  expect(await kinds('2026-02-04')).toEqual(['BLIND_SPOT', 'ATTESTATION_STALE']);
  await load('2026-02-05');
  expect(await kinds('2026-02-05')).not.toContain('BLIND_SPOT');
  expect(await kinds('2026-02-05', 10)).toContain('BLIND_SPOT');
});

test('a clean run that writes another dataset does not clear an extraction error', async () => {
  const { run, kinds } = await estateWith();
  await varve.send(
    run({ job: 'load', at: '2026-02-01', inputs: ['a'], outputs: ['report'], runFacets: failure('No plan') }),
    run({ job: 'load', at: '2026-02-02', inputs: ['b'], outputs: ['other'] }),
  );
  expect(await kinds('2026-02-03')).toEqual(['BLIND_SPOT']);
});

test('a disagreement on inputs is accepted like a blind spot, and another input opens it again', async () => {
  const { run, coverage, kinds, accept } = await estateWith(({ job }) => [job('load', ['a.x > report.x'])]);
  const load = (at: string, ...inputs: string[]) =>
    varve.send(run({ job: 'load', at, inputs, outputs: ['report'] }));
  await load('2026-02-01', 'a', 'report');
  expect(await kinds('2026-02-01')).toEqual([]);
  await load('2026-02-02', 'a', 'b');
  const { findings, traced } = await coverage('2026-02-02');
  expect([findings, traced]).toMatchObject([
    [{ kind: 'DISAGREEMENT', node: { name: 'load' } }],
    { count: 0 },
  ]);
  await accept('load', findings[0].blindSpot);
  await load('2026-02-03', 'a', 'b');
  expect(await coverage('2026-02-03')).toMatchObject({ findings: [], traced: { count: 1 } });
  await load('2026-02-04', 'a', 'b', 'c');
  expect(await kinds('2026-02-04')).toEqual(['DISAGREEMENT']);
});

test('a model that pairs inputs and outputs more finely than runs do is no disagreement', async () => {
  const { run, kinds } = await estateWith(({ job }) => [
    job('load', ['a.x > report.x']),
    job('load', ['b.x > other.x']),
  ]);
  await varve.send(run({ job: 'load', at: '2026-02-01', inputs: ['a', 'b'], outputs: ['report', 'other'] }));
  expect(await kinds('2026-02-02')).toEqual([]);
});
