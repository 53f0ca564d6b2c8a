import type { Page } from 'playwright-core';
import { signIn } from '../support/access.js';
import { startProvider } from '../support/oidc.js';
import { withServer } from '../support/server.js';
import { inspect, sharedBrowser, sharedDemo, textOf } from './browser.js';

const demo = sharedDemo();
const visit = sharedBrowser();

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const signedInAs = (page: Page, name: string) =>
  page.getByRole('region', { name: 'Account' }).getByText(name, { exact: true }).waitFor();

async function enter(page: Page, key: string) {
  await page.getByLabel('Your key').fill(key);
  await page.keyboard.press('Enter');
}

test("a visitor to the demo switches person with one click, and sees none of the last one's answers", async () => {
  const { commit } = await demo.store();
  const page = await visit({ url: demo.url }, '/');
  await inspect(page, 'sign-in-demo');
  await button(page, /^Report owner/).click();
  await page.getByRole('link', { name: 'Attest liquidity-coverage' }).waitFor();
  await inspect(page, 'account');
  await button(page, 'Auditor').click();
  await signedInAs(page, 'priya.nair');
  expect(await textOf(page)).not.toContain('Attest liquidity-coverage');

  const other = await page.context().newPage();
  await other.goto('/app/');
  await button(other, 'Approver').click();
  await signedInAs(other, 'mei.tanaka');
  await other.close();
  await page.keyboard.press('/');
  await page.keyboard.type('outflows');
  await signedInAs(page, 'mei.tanaka');

  await button(page, 'Sign out').click();
  await page.getByRole('heading', { name: 'Try the demo' }).waitFor();
  expect([await page.context().cookies(), (await demo.store()).commit]).toEqual([[], commit]);
});

test('a key signs in, and after its session has ended the page goes on as it was', () =>
  withServer(async (varve) => {
    await varve.apply({
      model: 'm',
      validFrom: '2020-01-01',
      datasets: [{ namespace: 'x', name: 'balances', type: 'table' }],
    });
    const ann = await signIn(varve, 'ann', { roles: ['VIEWER'] });
    const page = await visit({ url: varve.url }, '/?asOf=2026-03-31');
    await enter(page, (await signIn(varve, 'spark', { roles: ['PRODUCER'] })).key);
    await page.getByText('spark is only producer').waitFor();
    await inspect(page, 'sign-in');
    await enter(page, ann.key);
    await signedInAs(page, 'ann');
    expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual([
      '',
      0,
      0,
    ]);

    const beside = await page.context().newPage();
    await beside.goto(`${demo.url}/app/`);
    await button(beside, /^Modeler/).click();
    await signedInAs(beside, 'ines.duarte');
    await beside.goto('/graphiql/');
    await beside.getByText('Sign in to the web app').waitFor();
    const answer = beside.waitForResponse((response) => !!response.request().postData()?.includes('search'));
    await beside.getByRole('button', { name: /Execute query/ }).click();
    expect(await (await answer).text()).toContain('balances');
    await beside.close();

    await textOf(page);
    await varve.graphql(`mutation { revokeKey(id: "${ann.keyId}") { id } }`);
    await page.keyboard.press('/');
    await page.keyboard.insertText('balan');
    await page.getByText('because its key was revoked').waitFor();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog', { name: 'Sign in again' }).waitFor();
    await page.screenshot(
      process.env.SCREENSHOTS ? { path: `${process.env.SCREENSHOTS}/sign-in-again.png` } : {},
    );
    await enter(page, (await signIn(varve, 'ann')).key);
    await page.getByRole('option', { name: /balances/ }).waitFor();
    expect(page.url()).toBe(`${varve.url}/app/?asOf=2026-03-31`);

    await varve.graphql('mutation { revokeRoles(principal: "ann", roles: [VIEWER]) { commit } }');
    await page.reload();
    await page.getByText('ann, who may not read here').waitFor();
    await inspect(page, 'no-access');
  }));

test('the provider signs a user in at their link, and its troubles are told in words', async () => {
  const provider = await startProvider();
  provider.users.set('eve', { email: 'eve@bank.example', email_verified: true, groups: ['auditors'] });
  const env = { ...provider.env, VARVE_OIDC_GROUPS: 'auditors: { roles: [viewer] }' };
  await withServer(
    async ({ url }) => {
      const page = await visit({ url }, '/?asOf=2026-03-31');
      const logIn = async (user: string) => {
        await button(page, /^Continue with/).click();
        await page.getByLabel('User').fill(user);
        await page.keyboard.press('Enter');
      };
      provider.state.down = true;
      await button(page, /^Continue with/).click();
      await page.getByText('cannot begin').waitFor();
      provider.state.down = false;
      await logIn('<b>mallory</b>');
      await page.getByText('access was denied (<b>mallory</b> does not work here)').waitFor();
      await inspect(page, 'sign-in-provider');
      await logIn('eve');
      await signedInAs(page, 'eve@bank.example');
      expect(page.url()).toBe(`${url}/app/?asOf=2026-03-31`);
    },
    { env },
  ).finally(() => provider.stop());
});

test('with --no-auth there is nothing to sign in to or out of', () =>
  withServer(
    async ({ url }) => {
      const page = await visit({ url }, '/');
      expect(await textOf(page, '.account')).toMatch(/^local:\S+\s+administrator$/);
    },
    { open: true },
  ));
