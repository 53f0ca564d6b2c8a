import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { signIn } from '../support/access.js';
import { withServer } from '../support/server.js';
import { inspect, sharedBrowser, sharedDemo, textOf } from './browser.js';

const demo = sharedDemo();
const visit = sharedBrowser();

test('home shows each report with its coverage and filings, and what waits for its owner', async () => {
  const page = await visit(await signIn(demo, 'jonas.lindqvist'), '/');
  await inspect(page, 'home');
  expect(await textOf(page, 'article:has-text("liquidity-coverage")')).toMatch(
    /Traced\s+1 of 3.*Last filed on 10 Jul 2026.*1 filing restated/s,
  );
  const tasks = await page.getByRole('region', { name: 'Waiting for you' }).getByRole('link').allInnerTexts();
  expect(tasks).toEqual(['Resolve a restatement of liquidity-coverage', 'Attest liquidity-coverage']);
});

test('one box finds datasets, jobs, fields and terms, by keyboard alone', async () => {
  const page = await visit(demo, '/');
  await textOf(page);
  await page.keyboard.press('/');
  await page.keyboard.type('OUTFLOWS');
  await page.getByRole('option', { name: /Net cash outflows/ }).waitFor();
  await inspect(page, 'search');
  const kinds = await page.locator('[role=option] > small').allInnerTexts();
  expect(kinds).toEqual(expect.arrayContaining(['table', 'job', 'field', 'term']));
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await page.waitForURL('**/glossary?id=net-outflows');
});

test('a past moment is obvious, goes along with links, and a copied link keeps its answer', async () => {
  const page = await visit(demo, '/');
  await page.getByLabel('True on').fill('2026-03-31');
  await page.getByLabel('As known on').fill('2026-04-10');
  await page.getByText(/true on 31 Mar 2026, as known on 10 Apr 2026 \(commit \d+\)/).waitFor();
  await inspect(page, 'home-past');
  expect(await textOf(page, 'article:has-text("liquidity-coverage")')).toMatch(/Attested\s+3 of 3/);
  expect(await page.getByRole('link', { name: 'Glossary' }).getAttribute('href')).toBe(
    '/app/glossary?asOf=2026-03-31&knownAt=2026-04-10',
  );

  await page.getByRole('button', { name: 'Back to today' }).click();
  await page.getByRole('button', { name: 'Copy link' }).click();
  await page.getByText('Copied').waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(new URL(link).searchParams.get('commit')).toBe((await demo.store()).commit);
  await demo.apply({
    model: 'new',
    validFrom: '2026-01-01',
    datasets: [{ namespace: 'x', name: '<img src=x onerror=alert(1)>', type: 'report' }],
  });
  await page.goto(link);
  expect(await textOf(page)).not.toContain('<img');
  await page.goto('/app/');
  expect(await textOf(page)).toContain('<img src=x onerror=alert(1)>');
  expect(await page.locator('main img').count()).toBe(0);
});

test('a wrong moment, a lost server and an unknown page each say so, with a way on', async () => {
  const page = await visit(demo, '/?asOf=March');
  expect(await textOf(page)).toContain('"March" is not a date');
  await page.route('**/graphql', (route) => route.abort());
  await page.getByRole('button', { name: 'Back to today' }).click();
  await page.getByText('The server cannot be reached.').first().waitFor();
  await inspect(page, 'home-error');
  await page.unroute('**/graphql');
  await page.getByRole('button', { name: 'Try again' }).first().click();
  await page.getByRole('link', { name: 'large-depositors', exact: true }).waitFor();
  await page.goto('/app/nowhere');
  expect(await textOf(page)).toContain('No such page');
});

test('an empty store shows a first event that works as it is', () =>
  withServer(async (varve) => {
    const page = await visit(varve, '/');
    await inspect(page, 'home-empty');
    await promisify(exec)(await page.locator('pre').innerText(), {
      env: { PATH: process.env.PATH, VARVE_API_KEY: varve.key },
    });
    expect((await varve.upstream('core.balances')).pairs).toEqual(['balances > core.balances']);
  }));
