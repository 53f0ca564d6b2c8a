import type { Page } from 'playwright-core';
import { signIn } from '../support/access.js';
import { sharedServer } from '../support/server.js';
import { inspect, sharedBrowser, textOf } from './browser.js';

const varve = sharedServer();
const visit = sharedBrowser();

let dana, lee;
beforeAll(async () => {
  dana = await signIn(varve, 'dana', { roles: ['MODELER'] });
  lee = await signIn(varve, 'lee', { roles: ['APPROVER'] });
});

const model = (name: string, type: string, rest = {}) => ({
  model: name,
  validFrom: '2026-01-01',
  datasets: [{ namespace: 'n', name: `${name}-feed`, type }],
  ...rest,
});

async function decide(page: Page, name: string, reason?: string) {
  await page.getByRole('button', { name, exact: true }).click();
  if (reason) await page.getByRole('dialog').getByRole('textbox').fill(reason);
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
}

const stateOf = async (id: string) =>
  (await varve.graphql(`{ proposal(id: ${id}) { state } }`)).proposal.state;

test('an edit made while it is read is not approved, and a rejection keeps its reason', async () => {
  const { proposal } = await dana.submit(model('edited', 'table'));
  const page = await visit(lee, `/review/${proposal.id}`);
  expect(await textOf(page)).toContain('type table');
  await dana.submit(model('edited', 'spreadsheet'));
  await decide(page, 'Approve and merge');
  await page.getByText('dana edited this proposal while you were reading it').waitFor();
  expect(await stateOf(proposal.id)).toBe('OPEN');
  await page.getByRole('button', { name: 'Read it again' }).click();
  expect(await textOf(page)).toContain('type spreadsheet');
  await decide(page, 'Reject', '<i>No</i> spreadsheets');
  await page.getByText('“<i>No</i> spreadsheets”').waitFor();
  await inspect(page, 'review-rejected');
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.goto('/app/review?state=rejected');
  expect(await textOf(page)).toMatch(/No proposal waits for you.*Update edited/s);
});

test('a team that has approved is told so, and can still reject while another team is awaited', async () => {
  const teams = ['risk', 'treasury'];
  const ownedBy = (owner: (team: string) => string) =>
    teams.map((team) => ({ namespace: 'n', name: `${team}-report`, owners: [owner(team)] }));
  const parties = [...teams, 'lending'].map((id) => ({ id, name: id }));
  await varve.apply(model('owned', 'table', { parties, datasets: ownedBy((team) => team) }));
  const { proposal } = await dana.submit(model('shared', 'table', { datasets: ownedBy(() => 'lending') }));
  const rita = await signIn(varve, 'rita', { roles: ['APPROVER'], parties: ['risk'] });
  const page = await visit(rita, `/review/${proposal.id}`);
  await decide(page, 'Approve');
  await page.getByText('You have approved it for risk.').waitFor();
  await decide(page, 'Reject', 'On second thoughts');
  await page.getByText('“On second thoughts”').waitFor();
  expect(await stateOf(proposal.id)).toBe('REJECTED');
});

test('a conflict is shown, and its author refreshes and withdraws', async () => {
  const { proposal } = await dana.submit(model('raced', 'table', { validFrom: '2026-03-01' }));
  await varve.apply(model('raced', 'view'));
  const page = await visit(dana, `/review/${proposal.id}`);
  expect(await textOf(page, '[aria-label=Conflicts]')).toContain('type view');
  await inspect(page, 'review-conflict');
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(await page.getByRole('link', { name: 'Edit', exact: true }).count()).toBe(0);
  await decide(page, 'Refresh');
  await page.getByText('this is revision 2').waitFor();
  expect(await page.getByLabel('Conflicts').count()).toBe(0);
  await decide(page, 'Withdraw');
  await page.getByText(/Withdrawn by dana/).waitFor();
});

test('a change in the future is drawn on its day, and an administrator can bypass review', async () => {
  const { proposal } = await varve.submit(model('later', 'table', { validFrom: '2100-05-01' }));
  const page = await visit(varve, `/review/${proposal.id}`);
  expect(await textOf(page, '.proposal-graph')).toContain('later-feed');
  expect(await textOf(page)).toContain('is your own, so someone else must review it');
  await page.getByLabel('True on').selectOption('today');
  await page.getByText('0 of the 1 changes hold on this day').waitFor();
  await decide(page, 'Merge without review');
  await page.getByText(/Merged by .*, without review/).waitFor();
  await page.goto('/app/review/999');
  expect(await textOf(page)).toContain('There is no such proposal');
});
