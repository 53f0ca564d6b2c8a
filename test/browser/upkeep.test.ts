import { createReadStream } from 'node:fs';
import { restoreBackup } from '#backup';
import { freshEvents } from '../support/events.js';
import { withServer } from '../support/server.js';
import { newStore } from '../support/store.js';
import { inspect, sharedBrowser, textOf } from './browser.js';

const visit = sharedBrowser();
const WEEK = 7 * 86_400_000;

test('a modeler retires the edges that a job has long stopped showing, from their finding', () =>
  withServer(async (varve) => {
    const { run } = freshEvents();
    await varve.sendBatch(
      Array.from({ length: 30 }, (_, weeks) =>
        run({
          job: 'marts',
          at: new Date(Date.now() - weeks * WEEK - 60_000).toISOString(),
          inputs: ['sales'],
          outputs: weeks >= 20 ? ['kept', 'dropped'] : ['kept'],
        }),
      ),
    );
    while (await varve.server.monitor.evaluate());
    const page = await visit(varve, '/health');
    await page.getByRole('button', { name: 'Retire these edges of marts' }).click();
    await page.getByLabel('Reason').fill('That mart is closed');
    await inspect(page, 'retire-edges');
    await page.getByRole('button', { name: 'Submit' }).click();
    await page.waitForURL(/review\/\d+/);
    expect(await textOf(page)).toMatch(/That mart is closed.*sales.*dropped.*Last seen on/s);
    await inspect(page, 'retire-edges-proposal');
  }));

test('an owner resolves all the filings that an upgrade restated', async () => {
  const store = await newStore({ blank: true });
  await restoreBackup(store, 'store.backup', createReadStream('test/fixtures/upgrade/store.backup'));
  await withServer(
    async (varve) => {
      await varve.graphql('mutation { rebuild { commits } }');
      const page = await visit(varve, '/filings/3');
      expect(await textOf(page)).toMatch(/Varve upgraded.*dw\.raw\.loans/s);
      await inspect(page, 'filing-upgraded');
      await page.getByRole('button', { name: 'Resolve all that the upgrade restated' }).click();
      await page
        .getByRole('dialog')
        .getByRole('link', { name: /^exposures/ })
        .waitFor();
      await page.getByLabel('Reason').fill('The loans did come from there');
      await inspect(page, 'resolve-upgrade');
      await page.getByRole('button', { name: 'Resolve as immaterial' }).click();
      await page.getByText('Resolved as immaterial').waitFor();
      expect((await varve.graphql('{ filings(state: RESTATED) { items { id } } }')).filings.items).toEqual(
        [],
      );
    },
    { store, open: true },
  );
});
