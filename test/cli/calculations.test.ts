import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signIn } from '../support/access.js';
import { varve } from '../support/cli.js';
import { sharedServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const CASE = 'test/fixtures/cases/assurance/logic-change-invisible';
const server = sharedServer();

async function run(...args: string[]) {
  const env = { VARVE_URL: server.url, VARVE_API_KEY: server.key };
  const { stdout, stderr } = await varve({ dataDir: scratchFolder() }, args, { env });
  return stdout + stderr;
}
const scan = (folder: string, from: string) =>
  run(
    'scan',
    folder,
    '--namespace',
    'zos://p',
    '--valid-from',
    from,
    '--bypass-review',
    '--reason',
    'A release',
  );
const ingest = (file: string) =>
  server.sendBatch(
    readFileSync(join(CASE, file), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );

test('a changed operator in COBOL and a changed threshold in SQL are differences, and make attestations stale', async () => {
  await scan(join(CASE, 'src'), '2026-01-01');
  await server.apply(readFileSync(join(CASE, 'model.yaml'), 'utf8'));
  await ingest('before.ndjson');
  const owner = await signIn(server, 'ann', { roles: ['VIEWER'], parties: ['t'] });
  const reports = ['PROD.LN.EXTRACT', 'rep'];
  for (const name of reports)
    await owner.graphql(
      'mutation ($of: NodeRef!) { attest(of: $of, at: { asOf: "2026-03-01" }, reviewBy: "2036-01-01") { current } }',
      { of: { name } },
    );
  const standings = () =>
    Promise.all(
      reports.map(
        async (name) =>
          (await server.node(name, 'attestation { changes { category before after } }')).attestation.changes,
      ),
    );
  expect(await standings()).toEqual([[], []]);

  const source = join(scratchFolder(), 'src');
  cpSync(join(CASE, 'src'), source, { recursive: true });
  const program = join(source, 'LNEXT01.cbl');
  writeFileSync(program, readFileSync(program, 'utf8').replace('LN-BAL + LN-ACCR', 'LN-BAL - LN-ACCR'));
  await scan(source, '2026-05-01');
  await ingest('after.ndjson');

  const category = 'CALCULATION';
  expect(await standings()).toEqual([
    [{ category, before: 'LN-BAL + LN-ACCR via LNEXTR', after: 'LN-BAL - LN-ACCR via LNEXTR' }],
    [
      {
        category,
        before: 'CASE WHEN dpd > 90 THEN gross ELSE 0 END via npe',
        after: 'CASE WHEN dpd > 180 THEN gross * 0.5 ELSE 0 END via npe',
      },
    ],
  ]);
  const [diff, trace] = await Promise.all([
    run('diff', '--from', '2026-03-01', '--to', '2026-06-01'),
    run('upstream', 'PROD.LN.EXTRACT', '--field', 'EX-GROSS', '--as-of', '2026-06-01'),
  ]);
  expect(diff).toMatch(
    /Calculations[^]*LN-BAL - LN-ACCR.*\n +was LN-BAL \+ LN-ACCR[^]*dpd > 180.*\n +was .*dpd > 90/,
  );
  expect(trace).toMatch(
    /= LN-BAL - LN-ACCR .*\n.*since 2026-05-01; before that LN-BAL \+ LN-ACCR\n.*rows: .*LN-STATUS = 'A'/,
  );
}, 60_000);

test('a scan cites the git commit of its source, and flags a job with an odd load library', async () => {
  const source = join(scratchFolder(), 'src');
  cpSync(join(CASE, 'src'), source, { recursive: true });
  const jcl = readFileSync(join(source, 'LNEXTR.jcl'), 'utf8');
  for (const name of ['DAILY1', 'DAILY2'])
    writeFileSync(
      join(source, `${name}.jcl`),
      jcl.replace('LNEXTR', name).replace('PROD.EMERG.LOADLIB', 'CEE.SCEERUN'),
    );
  const git = (...args: string[]) =>
    execFileSync(
      'git',
      ['-C', source, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args],
      { encoding: 'utf8' },
    ).trim();
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'A release');
  const commit = git('rev-parse', 'HEAD');
  const scanIt = () =>
    run(
      'scan',
      source,
      '--namespace',
      'zos://git',
      '--valid-from',
      '2026-01-01',
      '--bypass-review',
      '--reason',
      'A release',
    );

  expect((await scanIt()).match(/\w+ looks for .*LOADLIB\./g)).toEqual([
    'LNEXTR looks for LNEXT01 in PROD.EMERG.LOADLIB first, where 2 jobs beside it use PROD.LOADLIB.',
  ]);
  const ref = (name: string) => ({ namespace: 'zos://git', name });
  const { edgeEvidence } = await server.graphql(
    'query ($from: NodeRef!, $to: NodeRef!, $via: NodeRef) { edgeEvidence(from: $from, to: $to, via: $via) { citations { sourceCommit } } }',
    { from: ref('PROD.LN.MASTER'), to: ref('PROD.LN.EXTRACT'), via: ref('LNEXTR') },
  );
  expect(new Set(edgeEvidence.citations.map(({ sourceCommit }) => sourceCommit))).toEqual(new Set([commit]));

  writeFileSync(join(source, 'NOTES.txt'), 'Not committed.');
  const before = await server.store();
  expect(await scanIt()).toContain(`git commit ${commit}-dirty.`);
  expect(await server.store()).toEqual(before);
}, 60_000);
