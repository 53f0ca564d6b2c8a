import { readFileSync } from 'node:fs';
import { signIn } from '../support/access.js';
import { varve } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { freshEstate } from '../support/estate.js';
import { packOf, pagesOf } from '../support/evidence.js';
import { sharedServer, withServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const server = sharedServer({ maxEdges: 6 });

const cli = (args: string[], { url, key }: Client = server) =>
  varve({ dataDir: scratchFolder() }, args, { env: { VARVE_URL: url, VARVE_API_KEY: key } });
const LIMIT = 'Its upstream has more than 6 edges, so Varve has not seen all of it.';
const COVERAGE = `query ($of: NodeRef!) { coverage(of: $of) {
  traced { count total cannotTell } attested { count cannotTell } upstreamOwned { cannotTell }
  fields { tracing cannotTell } attestation { current cannotTell } findings { kind message node { name field } }
} }`;
const FILE = `mutation ($of: NodeRef!) {
  recordFiling(of: $of, periodFrom: "2026-01-01", periodTo: "2026-03-31", producedAt: "2026-04-08") { id state }
}`;
const RESOLVE = `mutation ($id: ID!, $seenAt: ID) {
  resolveRestatement(filing: $id, outcome: IMMATERIAL, reason: "Compared by hand", seenAt: $seenAt) { state }
}`;

/** A filed report at the end of a chain of ten tables, whose far end is fed by A until `feed` names another. */
async function longChain() {
  const estate = freshEstate(server);
  const { namespace, id, parties, dataset, job, apply, ref } = estate;
  await apply('chain', {
    parties: parties('Risk'),
    namespaces: [{ namespace, owners: [id('Risk')] }],
    datasets: [dataset('t0', { type: 'report', fields: [{ name: 'x' }] }), dataset('A', { origin: true })],
    jobs: Array.from({ length: 9 }, (_, at) => job(`j${at}`, [`t${at + 1}.x > t${at}.x`])),
  });
  const feed = (from: string, to = 't9') =>
    apply('feed', { jobs: [job('fetch', [`${from}.x > ${to}.x`])] }, { correct: true });
  await feed('A');
  const owner = await signIn(server, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const filing = (await owner.graphql(FILE, { of: ref('t0') })).recordFiling;
  const read = async (fields: string, at?: object) =>
    (await server.graphql(`query ($at: At) { filing(id: ${filing.id}, at: $at) { ${fields} } }`, { at }))
      .filing;
  return { ...estate, owner, filing, feed, read, named: ['t0', '--namespace', namespace] };
}

test('a correction beyond the limit leaves a filing waiting for its owner, who can answer it', async () => {
  const { filing, feed, read, owner, named } = await longChain();
  expect(filing.state).toBe('AS_FILED');
  const { commit } = await feed('B');
  const reason = `${LIMIT} Commit ${commit} may change the rest.`;
  expect(await read('state cannotTell')).toEqual({ state: 'CANNOT_TELL', cannotTell: reason });
  const listed = await cli(['filings', ...named, '--restated']);
  expect([listed.status, listed.stdout]).toEqual([1, expect.stringContaining(reason)]);
  expect(listed.stdout).toContain('CANNOT TELL');

  const stale = owner.graphql(RESOLVE, { id: filing.id, seenAt: filing.id });
  await expect(stale).rejects.toMatchObject({ code: 'CONFLICT' });
  await owner.graphql(RESOLVE, { id: filing.id, seenAt: commit });
  expect(await read('state cannotTell')).toEqual({ state: 'IMMATERIAL', cannotTell: null });
  await feed('C');
  expect(await read('state')).toEqual({ state: 'CANNOT_TELL' });
});

test('a change within the limit restates, and what it pushes past the limit is not called removed', async () => {
  const { feed, read } = await longChain();
  await feed('B', 't0');
  const { state, cannotTell, differences } = await read('state cannotTell differences { change category }');
  expect([state, cannotTell]).toEqual(['RESTATED', expect.stringContaining(LIMIT)]);
  expect(differences).toContainEqual({ change: 'ADDED', category: 'EDGE' });
  expect(differences.filter(({ change }) => change === 'REMOVED')).toEqual([]);
});

test('a proposal cannot be shown to leave such a filing alone', async () => {
  const { id, job, read } = await longChain();
  const modeler = await signIn(server, id('bob'), { roles: ['MODELER'] });
  const model = { model: id('more'), validFrom: '2026-01-01', jobs: [job('more', ['B.x > t9.x'])] };
  const { proposal } = await modeler.submit(model);
  expect(await read('state cannotTell', { proposal: proposal.id })).toEqual({
    state: 'CANNOT_TELL',
    cannotTell: `${LIMIT} The proposal may change the rest.`,
  });
});

test('past the limit, attestation, coverage, check, diff and the pack all say that they cannot tell', async () => {
  const { owner, ref, feed, filing, named } = await longChain();
  const attest = 'mutation ($of: NodeRef!) { attest(of: $of) { current cannotTell } }';
  const standing = { current: false, cannotTell: LIMIT };
  expect((await owner.graphql(attest, { of: ref('t0') })).attest).toEqual(standing);
  await feed('B');
  expect((await server.graphql(COVERAGE, { of: ref('t0') })).coverage).toMatchObject({
    traced: { count: 0, total: 1, cannotTell: LIMIT },
    attested: { count: 0, cannotTell: LIMIT },
    upstreamOwned: { cannotTell: LIMIT },
    fields: [{ tracing: 'CANNOT_TELL', cannotTell: LIMIT }],
    attestation: standing,
  });
  const [coverage, check, diff] = await Promise.all([
    cli(['coverage', ...named]),
    cli(['check', ...named]),
    cli(['diff', ...named, '--from-commit', filing.id]),
  ]);
  expect(coverage.stdout).toMatch(/datasets and jobs owned +12 of 12 +cannot tell/);
  expect([check.status, check.stdout]).toEqual([1, expect.stringContaining(`may be stale. ${LIMIT}`)]);
  expect([diff.status, diff.stdout]).toEqual([
    1,
    expect.stringContaining('Cannot tell whether anything differs.'),
  ]);
  const { dossier, files } = await packOf(server, { filing: Number(filing.id) });
  const pdf = Object.keys(files).find((name) => name.endsWith('.pdf'))!;
  expect((await pagesOf(files[pdf]))[0]).toContain('Varve cannot tell whether the record upstream');
  expect(dossier.filing).toMatchObject({ state: 'CANNOT_TELL', cannotTell: expect.stringContaining(LIMIT) });
  expect(dossier.asKnownNow.lines).toMatchObject([{ tracing: 'CANNOT_TELL', cannotTell: LIMIT }]);
});

test('one job of 230 inputs and 230 outputs passes the standard limit', () =>
  withServer(async (own) => {
    const { id, parties, dataset, apply, run, ref } = freshEstate(own);
    const names = (prefix: string) => Array.from({ length: 230 }, (_, index) => `${prefix}${index}`);
    await apply('m', { parties: parties('Risk'), datasets: [dataset('rep', { owners: [id('Risk')] })] });
    await own.send(
      run({ job: 'wide', at: '2026-01-02', inputs: names('in'), outputs: names('out') }),
      run({ job: 'sum', at: '2026-01-03', inputs: names('out'), outputs: ['rep'] }),
    );
    const owner = await signIn(own, 'ann', { roles: ['VIEWER'], parties: [id('Risk')] });
    const { recordFiling } = await owner.graphql(FILE.replace('id state', 'id'), { of: ref('rep') });
    await own.send(run({ job: 'late', at: '2026-02-01', inputs: ['vendor'], outputs: ['in7'] }));
    expect((await own.graphql(`{ filing(id: ${recordFiling.id}) { state } }`)).filing.state).toBe(
      'CANNOT_TELL',
    );
  }));

test('a line whose only path is provisional is not traced', async () => {
  await server.apply(readFileSync('test/fixtures/cases/assurance/guess-counts-as-traced/model.yaml', 'utf8'));
  const [coverage, check] = await Promise.all([cli(['coverage', 'rep']), cli(['check', 'rep'])]);
  expect(coverage.stdout).toMatch(/traced to a declared origin +0 of 1 +cannot tell/);
  expect(coverage.stdout).toContain('Its trace rests on a provisional edge, which may not exist.');
  expect([check.status, check.stdout]).toEqual([
    1,
    expect.stringContaining('Only provisional edges feed it'),
  ]);
});

test('a guess far upstream counts, and so does one beside a mere filter, but not one beside a sure path', async () => {
  const { dataset, job, apply, ref } = freshEstate(server);
  const fields = ['far', 'filtered', 'sure'].map((name) => ({ name }));
  await apply('m', {
    datasets: [dataset('r', { fields }), dataset('a', { origin: true })],
    jobs: [
      job('known', ['m.x > r.far', 'a.x > r.sure', 'a.k > r.filtered indirect']),
      job('guess', ['a.x > m.x'], { provisional: true }),
      job('other guess', ['a.y > r.sure', 'a.y > r.filtered'], { provisional: true }),
    ],
  });
  const { coverage } = await server.graphql(COVERAGE, { of: ref('r') });
  expect(coverage.fields.map(({ tracing }) => tracing)).toEqual(['CANNOT_TELL', 'CANNOT_TELL', 'EXACT']);
  expect(coverage.findings.filter(({ kind }) => kind === 'GAP').map(({ node }) => node)).toEqual([
    { name: 'm', field: null },
    { name: 'r', field: 'filtered' },
  ]);
});
