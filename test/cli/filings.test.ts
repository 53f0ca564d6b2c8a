import { period } from '../../apps/cli/src/periods.js';
import { signIn } from '../support/access.js';
import { varve as command } from '../support/cli.js';
import { freshEstate } from '../support/estate.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

test('a period is a year, a quarter, a month, a day or two days', () => {
  const read = (text: string) => Object.values(period(text)).join(' ');
  expect(['2026', '2026-Q1', '2026q4', '2028-02', '2026-03-31', '2026-01-05..2026-02-04'].map(read)).toEqual([
    '2026-01-01 2026-12-31',
    '2026-01-01 2026-03-31',
    '2026-10-01 2026-12-31',
    '2028-02-01 2028-02-29',
    '2026-03-31 2026-03-31',
    '2026-01-05 2026-02-04',
  ]);
  for (const text of ['2026-Q5', '2026-13', 'March', '2026-01-01..', '2026-02-30'])
    expect(() => period(text)).toThrow();
});

test('an owner files, sees the restatement, and resolves it', async () => {
  const { apply, parties, id, dataset, job } = freshEstate(varve);
  const model = (input: string, rest = {}) => ({
    parties: parties('Risk'),
    datasets: [dataset('report', { owners: [id('Risk')] })],
    jobs: [job('j', [`${input} > report`])],
    ...rest,
  });
  await apply('m', model('a'));
  const { key } = await signIn(varve, 'ann', { roles: ['VIEWER'], parties: [id('Risk')] });
  const run = async (line: string) =>
    (await command(varve.location, line.split(' '), { env: { VARVE_API_KEY: key } })).stdout;

  expect(await run('file report --period 2026-Q1 --filed 2026-04-10')).toMatch(
    /^Filing 3: report, 2026-01-01 to 2026-03-31\nstate +as filed, reconstructed\n/,
  );
  expect(await run('file report --period 2026-Q1 --filed 2026-04-10')).toMatch(
    /^This filing is on record already.*\nFiling 3:/,
  );
  await apply('m', model('b', { validFrom: '2026-02-01', reason: 'It was b' }));
  expect(await run('filings --restated')).toBe(
    '3  report  2026-01-01 to 2026-03-31  filed 2026-04-10  RESTATED, reconstructed\n',
  );
  expect(await run('diff report --from-commit 3 --only edge')).toMatch(
    /- report: from a .*\[record corrected\]\n.*\+ report: from b /,
  );
  expect(await run('resolve 3 --as immaterial --reason Small')).toMatch(
    /state +immaterial.*Restated on .*commit 4 by admin.*It was b.*\+ report: from b .*Resolved on .* as immaterial \(commit 5 by ann\)\n {2}Small/s,
  );
  expect(await run('void 3 --reason Mistaken')).toMatch(
    /state +void.*Voided on .* by ann in commit 6: Mistaken/s,
  );
  expect(await run('filings')).toMatch(/^3 .* void/);
});
