import { signIn } from '../support/access.js';
import { varve as command, fileWith } from '../support/cli.js';
import { freshEstate } from '../support/estate.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const { apply, parties, id, dataset, job } = freshEstate(varve);
const run = (line: string) =>
  command(varve.location, ['impact', ...line.split(' ')], { env: { VARVE_API_KEY: varve.key } });
const datasets = [dataset('report', { type: 'report', owners: [id('Ann')] })];

beforeAll(() =>
  apply('m', { parties: parties('Ann'), datasets, jobs: [job('file', ['source.x > report.x'])] }),
);

test('it prints reports first, and fails on what it is told to', async () => {
  const { status, stdout, stderr } = await run('source --field x --rename y --fail-on report');
  expect([status, stderr]).toEqual([1, 'Failed: 1 report is affected.\n']);
  expect(stdout).toContain('It reaches 1 report (1 line), 0 other datasets and 1 job.');
  expect(stdout).toMatch(
    /Reports\n {2}report .*breaks\n {4}› x {2}breaks\n.*unless file is changed.*\n +from source › x, read by file\n\nOwners to tell\n {2}Ann\n/,
  );
  expect(await run('source --fail-on critical')).toMatchObject({ status: 0, stderr: '' });
});

test('a proposal with no name is the change', async () => {
  const modeler = await signIn(varve, 'mo', { roles: ['MODELER'] });
  const { proposal } = await modeler.submit({
    model: id('m'),
    validFrom: '2026-03-01',
    parties: parties('Ann'),
    datasets,
  });
  const { status, stdout } = await run(`--proposal ${proposal.id} --json --fail-on any`);
  expect([status, JSON.parse(stdout).reports[0].severity]).toEqual([1, 'BREAKS']);
});

test('an incomplete answer fails the check though it found nothing', async () => {
  const day = (index: number) => new Date(Date.UTC(2040, 0, 1 + index)).toISOString();
  const jobs = Array.from({ length: 51 }, (_, index) =>
    job(`j${index}`, [`a > b${index}`], { validFrom: day(index) }),
  );
  const file = fileWith(JSON.stringify({ model: 'many', validFrom: '2026-01-01', jobs }));
  expect(await run(`--model ${file} --fail-on report`)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Incomplete: the change takes effect at too many different times'),
    stderr: expect.stringContaining('the answer is incomplete'),
  });
});

test("a file's errors name their place, and wrong usage exits 2", async () => {
  const file = fileWith('model: m\nvalidFrom: soon\n');
  expect(await run(`--model ${file}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${file}:2:1: validFrom`),
  });
  expect(await run('source --drop')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--drop needs --field'),
  });
});

test('a report that takes none of the values fails the check too, if the job that feeds it breaks', async () => {
  const { apply: applyOther, dataset: other, job: joining } = freshEstate(varve);
  await applyOther('m', {
    datasets: [other('held-up', { type: 'report' })],
    jobs: [
      joining('join', ['left.a > joined.a', 'right.b > joined.b']),
      joining('print', ['joined.a > held-up.a']),
    ],
  });
  expect(await run('right --retire --fail-on report')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('The report held-up may stall'),
  });
});
