import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signIn } from '../support/access.js';
import { varve as command } from '../support/cli.js';
import { packOf, pagesOf, sheetsOf } from '../support/evidence.js';
import { sharedServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const varve = sharedServer();
const CASES = 'test/fixtures/cases/assurance';
const run = (args: string[], key = varve.key) =>
  command({ dataDir: scratchFolder() }, args, { env: { VARVE_URL: varve.url, VARVE_API_KEY: key } });
const report = { namespace: 'zos://p', name: 'PROD.LN.EXTRACT' };

const standing = async () =>
  (
    await varve.graphql(
      `query ($of: NodeRef!) { coverage(of: $of) {
        traced { count total } attestation { current changes { category change } } findings { kind message blindSpot node { name } }
      } }`,
      { of: report },
    )
  ).coverage;

test("a scan's blind spots are findings and evidence until a person accepts them, and new evidence opens them again", async () => {
  const source = join(scratchFolder(), 'src');
  cpSync(`${CASES}/scan-blind-spots-lost/src`, source, { recursive: true });
  const rewrite = (file: string, from: string, to: string) =>
    writeFileSync(join(source, file), readFileSync(join(source, file), 'utf8').replace(from, to));
  const scan = async (validFrom: string) => {
    const args = ['--namespace', 'zos://p', '--valid-from', validFrom, '--bypass-review', '--json'];
    return JSON.parse((await run(['scan', source, ...args])).stdout);
  };
  await scan('2026-01-01');
  await varve.apply(readFileSync(`${CASES}/scan-blind-spots-lost/model.yaml`, 'utf8'));
  await varve.apply({
    model: 'people',
    validFrom: '2026-01-01',
    parties: [{ id: 'ann', kind: 'person', name: 'Ann' }],
  });

  const check = await run(['check', report.name]);
  expect(check.status).toBe(1);
  expect(check.stdout).toMatch(/Blind spots\n {2}PROD.LN.MASTER.*\n.*under CICS, by LNONL01/);
  expect(check.stdout).toContain('Step S1 of job LNFIX uses the program FILEAID, which is unresolved');
  expect((await varve.upstream(report)).gaps).toEqual(['PROD.LN.MASTER: BLIND_SPOT']);
  const open = await standing();
  expect(open.traced.count).toBeLessThan(open.traced.total);
  const { dossier, files } = await packOf(varve, { report });
  for (const text of [
    dossier.asKnownThen.findings,
    await pagesOf(files['evidence.pdf']),
    await sheetsOf(files['evidence.xlsx']),
  ])
    expect(JSON.stringify(text)).toMatch(/LNONL01.*FILEAID|FILEAID.*LNONL01/);

  const modeler = await signIn(varve, 'max', { roles: ['MODELER'] });
  const [first, second] = open.findings.map(({ blindSpot }) => blindSpot);
  const accept = (id: string, by = 'ann') =>
    run(
      [
        'accept',
        'PROD.LN.MASTER',
        id,
        '--by',
        by,
        '--reason',
        'Reconciled daily',
        '--valid-from',
        '2026-01-01',
        '--json',
      ],
      modeler.key,
    );
  expect((await accept(first, 't')).stderr).toContain('must be a person');
  expect((await accept('bs-000000000000')).stderr).toContain(
    'PROD.LN.MASTER has no blind spot bs-000000000000',
  );
  await accept(first);
  const { proposal } = JSON.parse((await accept(second)).stdout);
  expect((await standing()).findings).toHaveLength(2);
  const outsider = await signIn(varve, 'oz', { roles: ['APPROVER'] });
  await expect(outsider.approve(proposal)).rejects.toMatchObject({
    message: expect.stringContaining(
      'Only members of t review the acceptance of a blind spot of PROD.LN.MASTER',
    ),
  });
  const owner = await signIn(varve, 'tess', { roles: ['APPROVER'], parties: ['t'] });
  await owner.approve(proposal);
  expect(await standing()).toMatchObject({ findings: [], traced: { count: open.traced.total } });
  expect((await run(['upstream', report.name])).stdout).toContain('Accepted by Ann: Reconciled daily');
  const accepted = await packOf(varve, { report });
  expect(JSON.stringify(await sheetsOf(accepted.files['evidence.xlsx']))).toMatch(
    /Accepted by Ann in commit \d+: Reconciled daily/,
  );

  await owner.graphql('mutation ($of: NodeRef!) { attest(of: $of) { current } }', { of: report });
  const { recordFiling } = await owner.graphql(
    'mutation ($of: NodeRef!) { recordFiling(of: $of, periodFrom: "2026-01-01", periodTo: "2026-03-31", producedAt: "2026-04-08") { id } }',
    { of: report },
  );
  const state = async () =>
    (await varve.graphql(`{ filing(id: ${recordFiling.id}) { state } }`)).filing.state;
  rewrite('LNFIX.jcl', '//S1 ', '//* A comment moves the lines.\n//S1 ');
  expect((await scan('2026-02-01')).commit).toBeNull();
  expect([(await standing()).attestation.current, await state()]).toEqual([true, 'AS_FILED']);

  rewrite('LNFIX.jcl', '0000000042', '0000000043');
  await scan('2026-03-01');
  const reopened = await standing();
  expect(reopened.findings.map(({ kind }) => kind)).toEqual(['BLIND_SPOT', 'ATTESTATION_STALE']);
  expect(reopened.attestation.changes).toContainEqual({ category: 'BLIND_SPOT', change: 'ADDED' });
  expect(await state()).toBe('RESTATED');
}, 120_000);

test('a model and events that give a job different inputs fail the check', async () => {
  const folder = `${CASES}/conflict-passes-check`;
  await varve.apply(
    readFileSync(`${folder}/model.yaml`, 'utf8').replace('model: m', 'model: c').replace(/\bt\b/g, 'u'),
  );
  await varve.send(
    ...readFileSync(`${folder}/events.ndjson`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
  expect(await run(['check', 'rep'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(
      'Its sources disagree on its inputs: a model gives audited_ledger; its runs read shadow_copy.',
    ),
  });
});
