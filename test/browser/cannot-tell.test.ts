import { filedReport } from '../support/filed-report.js';
import { sharedServer } from '../support/server.js';
import { picture, sharedBrowser, textOf } from './browser.js';

const varve = sharedServer({ maxEdges: 1 });
const visit = sharedBrowser();

test('past the limit of a walk, a report and its filing say that Varve cannot tell, and why', async () => {
  const { owner, namespace, ref, filing, apply, job } = await filedReport(varve);
  await owner.graphql('mutation ($of: NodeRef!) { attest(of: $of) { current } }', { of: ref('report') });
  await apply('more', { jobs: [job('more', ['B.bal > staged.amount'])] });

  const report = await visit(owner, `/report?${new URLSearchParams({ namespace, name: 'report' })}`);
  const text = await textOf(report);
  await picture(report, 'cannot-tell-report');
  expect(text).toContain('Sources owned: cannot tell');
  expect(text).toMatch(/State\s*Cannot tell\s*Its upstream has more than 1 edge/);

  const page = await visit(owner, `/filings/${filing}`);
  expect(await textOf(page)).toMatch(/Cannot tell[^]*Commit \d+ may change the rest/);
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByLabel('Reason').fill('Compared by hand');
  await page.getByRole('dialog').getByRole('button', { name: 'Resolve' }).click();
  await page.getByText('Resolved as immaterial').waitFor();
});
