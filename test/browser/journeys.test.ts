import { signIn } from '../support/access.js';
import { varve } from '../support/cli.js';
import { scratchFolder } from '../support/store.js';
import { inspect, isInView, sharedBrowser, sharedDemo, textOf } from './browser.js';

const demo = sharedDemo();
const visit = sharedBrowser();

test("an auditor opens a past filing, compares it with today's knowledge and downloads the pack", async () => {
  const page = await visit(await signIn(demo, 'priya.nair'), '/');
  await page.getByRole('link', { name: 'liquidity-coverage', exact: true }).click();
  await inspect(page, 'report');
  expect(await page.getByRole('button', { name: /Attest|Record a filing/ }).count()).toBe(0);
  await page.getByRole('link', { name: '1 Jan 2026 to 31 Mar 2026' }).click();

  const comparison = page.getByRole('region', { name: /compared with today/ });
  await comparison.locator('.box[aria-label^="daily/evaluated-prices.psv,"]').waitFor();
  await inspect(page, 'filing', async () =>
    expect(await isInView(comparison.locator('.box[aria-label^="liquidity-coverage,"]'))).toBe(true),
  );
  expect(await textOf(page)).toMatch(
    /Restated.*An audit found that Harbour had replaced Northgate.*by tomas.havel, approved by mei.tanaka/s,
  );

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download evidence' }).click(),
  ]);
  const pack = `${scratchFolder()}/${download.suggestedFilename()}`;
  await download.saveAs(pack);
  const { signingKey } = await demo.graphql('{ signingKey }');
  expect(
    await varve({ dataDir: scratchFolder(), databaseUrl: '' }, ['verify', pack, '--key', signingKey]),
  ).toMatchObject({ status: 0 });

  await page.getByRole('link', { name: 'Open as filed' }).click();
  await page.getByText(/true on 9 Apr 2026 at 10:00, as known on 10 Apr 2026/).waitFor();

  await page.goto('/app/graph?name=liquidity-coverage&fromAsOf=2026-01-15');
  await page.getByRole('button', { name: /to 31 Mar 2026, as filed/ }).click();
  await page.getByText(/true on 9 Apr 2026 at 10:00, as known now/).waitFor();
  await page.getByRole('button', { name: 'List differences' }).click();
  await page.getByText('Record corrected').first().waitFor();
});

test('a report owner asks what dropping a field would break', async () => {
  const owner = await signIn(demo, 'jonas.lindqvist');
  const before = await demo.store();
  const page = await visit(owner, '/impact');
  await inspect(page, 'impact-empty');
  await page.getByRole('combobox', { name: 'Pick a dataset, job or field' }).fill('evaluated_bid');
  await page.getByRole('option', { name: /evaluated_bid/ }).click();
  await page.getByLabel('What if').selectOption('it were dropped');
  await page.getByText('1 report would break').waitFor();

  const report = page.getByRole('article', { name: 'liquidity-coverage' });
  expect(await report.locator('li > .card-head a').allInnerTexts()).toEqual([
    'liquidity-coverage › liquid-assets',
    'liquidity-coverage › coverage-ratio',
  ]);
  await report.getByText(/^Path/).first().click();
  await inspect(page, 'impact');
  expect(await report.innerText()).toContain('via spark.load_prices');
  expect(await page.getByRole('region', { name: 'Owners to tell' }).innerText()).toMatch(
    /Group Treasury.*Market Data/s,
  );

  await page.reload();
  await page.getByText('1 report would break').waitFor();
  const source = '{ model: markets/prices, validFrom: 2027-01-01 }';
  await page.getByLabel('Try a model file').setInputFiles({
    name: 'gone.yaml',
    mimeType: 'text/yaml',
    buffer: Buffer.from(`\ufeff${source}`, 'utf16le'),
  });
  await page.getByText('If the model file gone.yaml were applied').waitFor();
  expect(await textOf(page)).toMatch(/1 report would break/);
  expect(await demo.store()).toEqual(before);
});

test('a report owner refiles, resolves the restatement and attests', async () => {
  const page = await visit(await signIn(demo, 'jonas.lindqvist'), '/report?name=liquidity-coverage');
  await page.getByRole('button', { name: 'Record a filing' }).click();
  for (const [label, day] of Object.entries({
    'Period from': '2026-01-01',
    'Period to': '2026-03-31',
    'Produced on': '2026-02-01',
  }))
    await page.getByLabel(label).fill(day);
  await page.keyboard.press('Enter');
  await page
    .getByRole('alert')
    .getByText(/before the period's last day/)
    .waitFor();
  await inspect(page, 'record-filing');
  await page.getByLabel('Produced on').fill('2026-04-09');
  await page.keyboard.press('Enter');
  await page.getByText('No later commit has changed what fed it.').waitFor();

  await page.getByRole('link', { name: 'Home', exact: true }).click();
  await page.getByRole('link', { name: /Resolve a restatement/ }).click();
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByLabel('Outcome').selectOption('Refiled');
  await page.getByRole('option', { name: /^Filing \d+/ }).waitFor({ state: 'attached' });
  await page.getByLabel('takes its place').selectOption({ index: 0 });
  await page.getByLabel('Reason').fill('Filed again with the right vendor');
  await page.getByRole('dialog').getByRole('button', { name: 'Resolve' }).click();
  await page.getByText(/Resolved as refiled.*, in filing \d+/).waitFor();

  await page.getByRole('link', { name: 'liquidity-coverage', exact: true }).first().click();
  await page.getByRole('button', { name: 'Attest' }).click();
  await page.getByLabel('Your statement').fill('Checked with Market Data');
  await page.getByRole('dialog').getByRole('button', { name: 'Attest' }).click();
  await page.getByRole('region', { name: 'Attestation' }).getByText('Current').waitFor();
  await page.getByRole('link', { name: 'Home', exact: true }).click();
  await page.getByText('Nothing waits for you.').waitFor();

  const { filings } = await demo.graphql(
    '{ filings(of: { name: "liquidity-coverage" }, first: 1) { items { id } } }',
  );
  await page.goto(`/app/filings/${filings.items[0].id}`);
  await page.getByRole('button', { name: 'Void' }).click();
  await page.getByLabel('Reason').fill('It was only a draft');
  await page.getByRole('dialog').getByRole('button', { name: 'Void' }).click();
  await page.getByText('This filing is void: It was only a draft').waitFor();
});
