import iconv from 'iconv-lite';
import type { Page } from 'playwright-core';
import readWorkbook from 'read-excel-file/node';
import writeWorkbook from 'write-excel-file/node';
import { administrator } from '#access';
import { Review } from '#review';
import { Calendar } from '#time';
import { signIn } from '../support/access.js';
import { sharedServer } from '../support/server.js';
import { downloaded, inspect, picture, settled, sharedBrowser, textOf } from './browser.js';

const varve = sharedServer();
const visit = sharedBrowser();

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

const HEADINGS = ['Source table', 'Source column', 'Target table', 'Lands in', 'Rule'];
const workbook = (...rows: (string | null)[][]) =>
  writeWorkbook([
    { sheet: 'Cover', data: [['Ledger mappings']] },
    { sheet: 'Balances', data: [['Version 3'], HEADINGS, ...rows] },
  ]).toBuffer();

async function drop(page: Page, name: string, bytes: Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ([own, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(content)], own));
      return transfer;
    },
    [name, [...bytes]] as const,
  );
  await page.locator('main').dispatchEvent('drop', { dataTransfer });
}

test('a modeler drops a workbook, settles a column, sees a bad row and submits; a revision needs consent', async () => {
  const dana = await signIn(varve, 'dana', { roles: ['MODELER'] });
  const page = await visit(dana, '/import');
  await page.getByText('Drop a spreadsheet here').waitFor();
  await picture(page, 'import-empty');
  await drop(page, 'old.xls', Buffer.from('d0cf11e0a1b11ae1'.padEnd(2048, '0'), 'hex'));
  await page
    .getByRole('alert')
    .getByText(/old.xls.*xlsx/)
    .waitFor();
  await button(page, 'Remove old.xls').click();

  const first = ['GL', 'BAL', '<b>mart</b>', 'amount', '=BAL*100'];
  await drop(
    page,
    'ledger.xlsx',
    await workbook(
      first,
      ['GL', 'CCY', '<b>mart</b>', 'currency', null],
      ['GL', 'ACC', '<b>mart</b>', 'account', null],
      ['GL', 'DAY', null, 'day', null],
    ),
  );
  await page.getByText('Give “Effective date”').waitFor();
  await page.getByLabel('Model', { exact: true }).fill('finance/sheets');
  await page.getByLabel('Effective date', { exact: true }).fill('2026-01-01');
  await page.getByLabel('Namespace of new names').fill('db');
  await page.getByLabel('Column D, Lands in, is read as').selectOption({ label: 'Target column' });
  await page.getByText('3 taken').waitFor();
  expect(await textOf(page, '[aria-label="Rows with a remark"]')).toMatch(
    /Balances\s+6\s+Refused\s+Cell D6 names the field "day"/,
  );
  expect(await button(page, 'Submit for review').count()).toBe(0);
  const [rows] = await readWorkbook(await downloaded(page, 'Download as a workbook: Rows'));
  expect(rows.data.slice(3).map((row) => row.slice(2, 4).join(' '))).toEqual([
    '3 Taken',
    '4 Taken',
    '5 Taken',
    '6 Refused',
  ]);

  await page.getByLabel('Go on without the refused rows').check();
  await page.getByLabel('Reason').fill('=The ledger’s mappings');
  await inspect(page, 'import');
  const profile = await downloaded(page, 'Save the profile');
  await page.getByLabel('Reason').press('Enter');
  await page.waitForURL(/review\/\d+$/);
  const { proposal } = await varve.graphql('{ proposal(id: 1) { id digest } }');
  await varve.approve(proposal);

  await page.goto(
    `/app/graph?${new URLSearchParams({ name: '<b>mart</b>', select: (await varve.node('GL', 'id')).id })}`,
  );
  await button(page, 'Edges').click();
  await page.getByRole('button', { name: /^To <b>mart/ }).click();
  await page.getByText('Read from').waitFor();
  expect(await textOf(page, '.graph-panel')).toMatch(
    /BAL → amount.*=BAL\*100\s+ledger.xlsx, tab Balances, row 3\s.*tab Balances, rows 3–5/s,
  );
  await picture(page, 'graph-citations');

  await page.getByRole('link', { name: 'Import', exact: true }).click();
  await page
    .getByLabel('Choose files')
    .setInputFiles({ name: 'ledger.xlsx', mimeType: '', buffer: await workbook(first) });
  await page
    .getByLabel('Load a profile')
    .setInputFiles({ name: 'profile.yaml', mimeType: '', buffer: profile });
  await page.getByLabel('Model', { exact: true }).fill('finance/sheets');
  await page.getByLabel('Effective date', { exact: true }).fill('2026-01-01');
  await page.getByLabel('Reason').fill('Two were wrong');
  await settled(page);
  await page.getByLabel(/I mean to remove/).check();
  expect(await textOf(page)).toMatch(/Wipes\s+ACC of GL/);
  expect(await button(page, 'Submit for review').isDisabled()).toBe(true);
  await page.getByLabel('The record was wrong').check();
  await picture(page, 'import-revised');
  await button(page, 'Submit for review').click();
  await page.waitForURL('**/review/2');

  await page.getByRole('link', { name: 'All proposals' }).click();
  const [proposals] = await readWorkbook(await downloaded(page, 'Download as a workbook: Proposals'));
  expect(proposals.data.map((row) => row[1])).toEqual(['Reason', 'Two were wrong', '=The ledger’s mappings']);
  await button(page, 'Export a model').click();
  await page.getByLabel('Format').selectOption('CSV');
  expect((await downloaded(page, 'Download')).toString()).toContain('currency');
});

test('a download holds the rows of every page', async () => {
  const datasets = Array.from({ length: 620 }, (_, index) => ({
    namespace: 'n',
    name: `t${index}`,
    type: 'table',
  }));
  const { commit } = await varve.apply({ model: 'many', validFrom: '2026-01-01', datasets });
  const page = await visit(varve, `/log/${commit}`);
  await button(page, 'Show more').waitFor();
  const [claims, about] = await readWorkbook(await downloaded(page, 'Download as a workbook: Claims'));
  expect(new Set(claims.data.filter((row) => row[2] === 'type table').map((row) => row[1])).size).toBe(620);
  expect(about.data).toContainEqual(['Address', page.url()]);
});

test('a scan cites member and line, and is not offered for editing', async () => {
  const { ledger } = varve.server;
  const data = {
    model: 'estate',
    validFrom: '2026-01-01',
    datasets: [{ namespace: 'zos', name: 'MASTER', type: 'mainframe-dataset' }],
  };
  const citing = {
    files: [{ fileName: 'GLEXTR.jcl', digest: 'ab'.repeat(32) }],
    lines: { 'datasets[0]': [[0, 12]] },
  };
  await new Review(ledger, new Calendar('UTC')).apply(
    administrator(await ledger.principal('admin'), false),
    { data, citing },
    { route: 'SCAN' },
  );
  const page = await visit(varve, '/graph?name=MASTER');
  await button(page, 'Details').click();
  await button(page, 'History').click();
  await page.getByText('GLEXTR.jcl, line 12').waitFor();
  await page.goto('/app/model?model=estate');
  await page.getByText('The model estate comes from a scan, so it cannot be changed here').waitFor();
  expect(
    await page
      .locator('.editor-head option')
      .evaluateAll((all) => all.map((one) => one.getAttribute('value'))),
  ).not.toContain('estate');
});

test('a file that is not UTF-8 waits for its encoding, which a preview helps to choose and the profile keeps', async () => {
  const page = await visit(await signIn(varve, 'ola', { roles: ['MODELER'] }), '/import');
  await page.getByText('Drop a spreadsheet here').waitFor();
  const sheet =
    'Source table;Source column;Target table;Target column\ngl;id;mart;id\nksięga;kwota;Łódź;wartość\n';
  await drop(page, 'mapa.csv', iconv.encode(sheet, 'windows-1250'));
  await page.getByText(/line 3 is not valid UTF-8.*choose its encoding above/).waitFor();
  const shown = () => textOf(page, '[aria-label="Text of mapa.csv"]');
  await page.getByLabel('Encoding of mapa.csv').selectOption('windows-1252');
  expect(await shown()).toContain('ksiêga;kwota;£ódŸ');
  await page.getByLabel('Encoding of mapa.csv').selectOption('windows-1250');
  expect(await shown()).toContain('księga;kwota;Łódź;wartość');
  await page.getByLabel('Model', { exact: true }).fill('finance/pl');
  await page.getByLabel('Effective date', { exact: true }).fill('2026-01-01');
  await page.getByLabel('Namespace of new names').fill('pl');
  await page.getByText('2 taken').waitFor();
  expect(await textOf(page, '[aria-label="The first rows"]')).toContain('Łódź');
  await inspect(page, 'import-encoding');
  const profile = await downloaded(page, 'Save the profile');
  expect(profile.toString()).toContain('encoding: windows-1250');

  await drop(page, 'mapa.csv', iconv.encode(`${sheet}gl;dt;mart;dzień\n`, 'windows-1250'));
  await page.getByText(/line 3 is not valid UTF-8/).waitFor();
  const load = (buffer: Buffer) =>
    page.getByLabel('Load a profile').setInputFiles({ name: 'profile.yaml', mimeType: 'text/yaml', buffer });
  await load(Buffer.from('\nnone: [ungültig]', 'latin1'));
  await page.getByText('profile.yaml: line 2 is not valid UTF-8').waitFor();
  await load(profile);
  await page.getByText('3 taken').waitFor();
  expect(await page.getByLabel('Encoding of mapa.csv').inputValue()).toBe('windows-1250');
});
