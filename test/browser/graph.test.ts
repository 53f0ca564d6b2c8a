import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { freshEvents, schema } from '../support/events.js';
import { downloaded, inspect, isInView, settled, sharedBrowser, sharedDemo, textOf } from './browser.js';

const demo = sharedDemo();
const visit = sharedBrowser();

const REPORT = '/graph?name=liquidity-coverage';
const PANEL = '.graph-panel';
const box = (page: Page, name: string) => page.locator(`.box[aria-label^=${JSON.stringify(`${name},`)}]`);

async function labels(page: Page, selector = '.box.card') {
  await page.locator('.box').first().waitFor();
  await settled(page);
  return page.locator(selector).evaluateAll((all) => all.map((one) => one.getAttribute('aria-label')!));
}
const names = async (page: Page, selector?: string) =>
  (await labels(page, selector)).map((label) => label.split(',')[0]).sort();

async function exported(page: Page, format: string) {
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: `Export as ${format}` }).click();
  const file = await download;
  if (process.env.SCREENSHOTS)
    await file.saveAs(join(process.env.SCREENSHOTS, `graph-export.${format.toLowerCase()}`));
  return readFileSync(await file.path());
}

test('a report’s upstream is drawn legibly with its gap, and folds by keyboard into the address', async () => {
  const page = await visit(demo, '/graph');
  await inspect(page, 'graph-start');
  await page.getByRole('link', { name: 'liquidity-coverage' }).click();
  const { nodes } = (await demo.upstream('liquidity-coverage')).raw;
  expect(await names(page)).toEqual(
    nodes
      .filter(({ kind }) => kind === 'DATASET')
      .map(({ name }) => name)
      .sort(),
  );
  expect(await box(page, 'central-bank-statements').getAttribute('aria-label')).toContain('No known source');
  await inspect(page, 'graph');
  expect(await page.locator('.graph-frame').evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);

  await box(page, 'liquidity-coverage').focus();
  for (const key of ['ArrowLeft', 'ArrowLeft', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByText(/^2 of \d+ datasets shown/).waitFor();
  await page.reload();
  expect(await names(page)).toEqual(['Liquidity reconciliation.xlsx', 'liquidity-coverage']);
  await page.getByRole('button', { name: /^Expand upstream/ }).click();
  await box(page, 'bank.core.prices').waitFor();

  await page.getByRole('button', { name: 'By system' }).click();
  await box(page, 'Landing zone').click();
  expect(await textOf(page, PANEL)).toMatch(/gl\/balances\s+vendor\/prices/);
  await inspect(page, 'graph-systems');
});

test('a field of another date is not taken for missing lineage', async () => {
  const page = await visit(demo, '/graph?name=PROD.GL.BALANCES&field=BAL-EUR&asOf=2026-03-31');
  await page.getByText('The dataset has no such field on this date').waitFor();
  expect(await textOf(page, '.graph-bar')).toContain('BAL-EUR');
});

test("a traced line's panel shows how it is calculated, and how it was before", async () => {
  const page = await visit(demo, '/graph?name=liquidity-coverage&asOf=2026-06-30');
  await box(page, 'liquidity-coverage').click();
  await page.getByRole('button', { name: 'liquid-assets', exact: true }).click();
  await page.getByText('(1 - 0.15)').waitFor();
  expect(await textOf(page, PANEL)).toMatch(
    /market_value.*\(1 - 0\.15\).*dbt.liquid_assets.*before that.*\(1 - 0\.07\)/s,
  );
  await inspect(page, 'graph-calculations');
});

test('a field lights its own trace only, and the panel gives governance and evidence', async () => {
  const page = await visit(demo, REPORT);
  await box(page, 'liquidity-coverage').click();
  await page.getByLabel('Find a field').fill('outfl');
  await page.getByRole('button', { name: 'net-outflows', exact: true }).click();
  await page.locator('.box.dim').first().waitFor();
  const lit = await labels(page, '.box.card:not(.dim)');
  expect(lit).toContainEqual(expect.stringMatching(/^bank.core.balances,.*balance_eur/));
  expect(await names(page, '.box.card.dim')).toEqual(
    expect.arrayContaining(['bank.core.prices', 'bank.marts.liquid_assets']),
  );
  await inspect(page, 'graph-trace');
  await page.getByRole('button', { name: 'Governance' }).click();
  await page.getByRole('link', { name: 'Net cash outflows' }).waitFor();

  await page.getByRole('button', { name: 'Edges', exact: true }).click();
  await page.getByRole('button', { name: /^From Liquidity reconciliation/ }).press('Enter');
  await page.getByText('Field mappings').waitFor();
  expect(await textOf(page, PANEL)).toMatch(
    /liquid assets \/ net outflows.*Modeled in treasury\/liquidity-report.*approved by mei.tanaka/s,
  );

  await box(page, 'bank.core.balances').click();
  await page.getByRole('button', { name: /^From gl\/balances/ }).click();
  await page.getByText('Latest runs').waitFor();
  const { runs } = await demo.graphql(
    '{ runs(of: { name: "spark.load_balances" }, first: 1) { items { runId } } }',
  );
  expect(await textOf(page, PANEL)).toMatch(
    new RegExp(`holder → holder_hash.*masked.*Observed by spark.load_balances.*${runs.items[0].runId}`, 's'),
  );
  await inspect(page, 'graph-edge');
});

test('the timeline steps through changes and filings, and a comparison shows the corrected feed', async () => {
  const page = await visit(demo, `${REPORT}&asOf=2026-01-15`);
  await box(page, 'eod/bond-prices.csv').waitFor();
  await page.getByRole('button', { name: 'Next change' }).click();
  await box(page, 'daily/evaluated-prices.psv').waitFor();
  expect(await textOf(page, '.timeline')).toMatch(/Last changed 1 Feb 2026\s+1 edge added, 1 edge removed/);
  await page.getByRole('button', { name: /as filed on 10 Apr 2026/ }).click();
  await box(page, 'eod/bond-prices.csv').waitFor();
  expect(await names(page)).not.toContain('daily/evaluated-prices.psv');

  await page.goto(`/app${REPORT}&asOf=2026-03-31&fromAsOf=2026-03-31&fromKnownAt=2026-04-10`);
  const marked = (await labels(page)).filter((label) => /(Added|Removed)$/.test(label)).sort();
  expect(marked).toEqual([expect.stringMatching(/^daily.*Added$/), expect.stringMatching(/^eod.*Removed$/)]);
  expect(await textOf(page, PANEL)).toContain('Record corrected');
  await inspect(page, 'graph-compare', async () =>
    expect(await isInView(box(page, 'liquidity-coverage'))).toBe(true),
  );
  await page.getByRole('button', { name: 'Go to a difference' }).click();
  expect(await page.locator('.box.visited').getAttribute('aria-label')).toMatch(/(Added|Removed)$/);
  expect(await isInView(page.locator('.box.visited'))).toBe(true);
  expect((await exported(page, 'SVG')).toString()).toMatch(
    /true on 31 Mar 2026.*Compared with.*Observed.*Removed/s,
  );
  expect((await exported(page, 'PNG')).subarray(1, 4).toString()).toBe('PNG');
});

test('the panel of a gap names the near match, with the rule that would join it', async () => {
  const { run, namespace } = freshEvents();
  await demo.send(
    run({ job: 'write', at: '2026-01-01', inputs: ['logs'], outputs: ['<b>/clicks'] }),
    run({ job: 'read', at: '2026-01-01', inputs: ['<b>/clicks/day=1'], outputs: ['rollup'] }),
  );
  const page = await visit(demo, `/graph?${new URLSearchParams({ namespace, name: 'rollup' })}`);
  await box(page, '<b>/clicks/day=1').click();
  await page.getByText('What may close the gap').waitFor();
  expect(await textOf(page, PANEL)).toMatch(/same as <b>\/clicks in .*partition.*strip: \[ "partitions" \]/s);
  await inspect(page, 'graph-suggestion');
});

test('a wide fan-in is summarised, unrelated flows of a job stay apart, and markup stays text', async () => {
  const { run, namespace } = freshEvents();
  const name = '<script>alert(1)</script>%20';
  const feeds = Array.from({ length: 40 }, (_, index) => `feed ${index}`);
  await demo.send(
    run({ job: 'gather', at: '2026-01-01', inputs: feeds, outputs: [name] }),
    run({ job: 'copy', at: '2026-01-01', inputs: ['a'], outputs: ['feed 0'] }),
    run({ job: 'copy', at: '2026-01-02', inputs: ['b'], outputs: ['feed 1'] }),
    run({ job: 'try', at: '2026-01-02', inputs: [name], outputs: ['out'], type: 'START' }),
  );
  const page = await visit(demo, `/graph?${new URLSearchParams({ namespace, name, jobs: 'named' })}`);
  expect(await names(page, '.box.job')).toEqual(['copy', 'copy', 'gather', 'try']);
  expect(await textOf(page, '.graph-foot')).toMatch(/Provisional.*10 of 44 datasets shown · 40 gaps/s);
  await inspect(page, 'graph-wide');
  await box(page, '34 more').click();
  await box(page, '22 more').waitFor();
  await settled(page);

  const parsed = await page.evaluate(
    (svg) => {
      const file = new DOMParser().parseFromString(svg, 'image/svg+xml');
      return [file.querySelectorAll('script, parsererror').length, file.querySelector('title')!.textContent];
    },
    (await exported(page, 'SVG')).toString(),
  );
  expect(parsed).toEqual([0, `Lineage of ${name}`]);

  await page.goto('/app/graph?name=nowhere');
  await page.getByRole('link', { name: 'Pick another dataset or job' }).waitFor();
  await inspect(page, 'graph-unknown');
});

test('ended and coarse edges are marked, a circle is drawn, and a job can be the centre', async () => {
  const { run, namespace } = freshEvents();
  const out = { name: 'out', facets: schema('total int') };
  await demo.send(
    run({ job: 'make', at: '2026-01-01', inputs: ['old'], outputs: [out] }),
    run({ job: 'make', at: '2026-02-01', inputs: ['new', 'out'], outputs: [out] }),
    run({ job: 'back', at: '2026-02-01T12:00:00Z', inputs: ['out'], outputs: ['new'] }),
  );
  const address = (more: object) =>
    `/graph?${new URLSearchParams({ namespace, asOf: '2026-02-10', ...more })}`;
  const page = await visit(demo, address({ name: 'out', field: 'total', jobs: 'hidden' }));
  expect(await names(page, '.box')).toEqual(['new', 'out']);
  await page.getByLabel('Lookback').selectOption('31');
  await box(page, 'old').waitFor();
  await settled(page);
  expect((await page.locator('.line > title').allTextContents()).sort()).toEqual([
    ...Array(3).fill('Observed, Coarse'),
    'Observed, Ended, Coarse',
  ]);
  await inspect(page, 'graph-marks');
  await page.getByRole('button', { name: 'Other formats' }).click();
  expect((await downloaded(page, 'Download')).toString()).toMatch(
    /out › total.*as of 2026-02-10.*coarse, ended/s,
  );

  await page.goto(`/app${address({ name: 'make' })}`);
  await page.getByText('Last changed 1 Feb 2026').waitFor();
  const thatDay = (await textOf(page, '.timeline-steps')).split('\n').at(-1);
  expect(thatDay).toBe('3 edges added, 1 edge removed');
  expect(await page.locator('.change[aria-current=true]').getAttribute('title')).toBe(
    `1 Feb 2026: ${thatDay}`,
  );
  await page.getByRole('button', { name: 'Compare' }).click();
  await box(page, 'old').waitFor();
  expect(await box(page, 'old').getAttribute('aria-label')).toMatch(/Removed$/);
  await inspect(page, 'graph-job');
});

test('a link to a graph asks for its lineage once, and for the rest only when that is drawn', async () => {
  const page = await visit(demo, '/graph');
  const asked: string[] = [];
  await page.route('**/graphql', async (route) => {
    const name = /query Graph(\w+)/.exec(route.request().postData()!)?.[1];
    if (name && name !== 'Starts')
      asked.push(`${name} ${(await page.locator('.box').count()) > 0 ? 'after' : 'before'}`);
    await route.continue();
  });
  await page.goto(`/app${REPORT}&direction=UPSTREAM&asOf=2100-01-01`);
  await labels(page);
  expect(asked.sort()).toEqual(['Lineage before', 'Timeline after', 'Troubles after']);
});

test('the panel says that a dataset is dropped', async () => {
  const { run, namespace } = freshEvents();
  const facets = { lifecycleStateChange: { lifecycleStateChange: 'DROP' } };
  await demo.send(
    run({ job: 'make', at: '2026-03-01', inputs: ['clients'], outputs: ['extract'] }),
    run({ job: 'tidy', at: '2026-03-05T12:00:00Z', outputs: [{ name: 'extract', facets }] }),
  );
  const page = await visit(demo, `/graph?${new URLSearchParams({ namespace, name: 'extract' })}`);
  await box(page, 'extract').click();
  expect(await textOf(page, PANEL)).toMatch(/Dropped\s+Since .*2026/i);
});
