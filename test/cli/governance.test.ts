import { signIn } from '../support/access.js';
import { varve as command } from '../support/cli.js';
import { freshEstate } from '../support/estate.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const { apply, parties, id, term, policy, dataset, job, namespace } = freshEstate(varve);
const run = (line: string, key = varve.key) =>
  command(varve.location, line.split(' '), { env: { VARVE_API_KEY: key } });

beforeAll(() =>
  apply('m', {
    parties: parties('Ann', 'Bob'),
    terms: [term('Balance', { critical: true })],
    policies: [policy('Secret', { propagates: 'downstream' })],
    namespaces: [{ namespace, owners: [id('Ann')] }],
    datasets: [
      dataset('source', { policies: [id('Secret')] }),
      dataset('source', { origin: true, validFrom: '2026-03-01' }),
      dataset('report', { type: 'report', fields: [{ name: 'x', terms: [id('Balance')] }] }),
    ],
    jobs: [job('file', ['source.x > report.x'])],
  }),
);

test('check exits 1 on findings and 0 on none, or on those that it is told to ignore', async () => {
  expect(await run('check --as-of 2026-02-28')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Gaps\n {2}source .*\n.*not declared an origin.\n\n1 finding.\n$/),
  });
  expect(await run('check report --as-of 2026-02-28 --ignore gap')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 finding ignored.'),
  });
  expect(await run('check report')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No findings.'),
  });
});

test('a term, a policy and the critical elements each list their places', async () => {
  expect((await run(`term ${id('Balance')}`)).stdout).toMatch(/Used by\n {2}report › x/);
  expect((await run(`policy ${id('Secret')}`)).stdout).toMatch(
    /report › x +\S+ +from upstream\n {2}source +\S+ +attached/,
  );
  expect(JSON.parse((await run('critical --json')).stdout).items).toEqual([
    { kind: 'FIELD', namespace, name: 'report', field: 'x' },
  ]);
});

test('an attestation goes stale with a handover, which is reviewed like any change', async () => {
  const ann = await signIn(varve, 'ann', { roles: ['MODELER'], parties: [id('Ann')] });
  expect((await run('attest report --as-of 2026-03-31 --review-by 2200-01-01', ann.key)).stdout).toMatch(
    /Attested as of 2026-03-31, .* by ann for Ann on [\d-]{10}. Review by 2200-01-01./,
  );
  const { proposal } = JSON.parse(
    (await run(`handover ${id('Ann')} ${id('Bob')} --on 2026-06-01 --json`, ann.key)).stdout,
  );
  expect((await run(`party ${id('Bob')}`)).stdout).toMatch(/Holds\n {2}nothing/);
  await varve.graphql(
    'mutation ($id: ID!, $digest: String!) { approveProposal(id: $id, digest: $digest) { id } }',
    proposal,
  );
  expect((await run('coverage report')).stdout).toMatch(
    /attested +0 of 1.*- report: owner Ann\n {2}\+ report: owner Bob/s,
  );
  expect(await run('attest report', ann.key)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`ann does not belong to ${id('Bob')}`),
  });
});
