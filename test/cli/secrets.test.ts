import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { fileWith, ndjson, serving, varve as run } from '../support/cli.js';
import { freshEvents } from '../support/events.js';
import { everythingStored } from '../support/integrity.js';
import { FORMS, planted, secretFor, TELLTALE } from '../support/secrets.js';
import { startTestServer } from '../support/server.js';
import { newStore, scratchFolder } from '../support/store.js';

test('planted secrets are not in the database, the rejects, the log or a backup', async () => {
  const store = await newStore();
  const server = await serving(store, undefined, { env: { VARVE_LOG_LEVEL: 'debug' } });
  const varve = server.client();
  const command = (...args: string[]) =>
    run(store, [...args, '--url', varve.url], { env: { VARVE_API_KEY: varve.key } });
  const { run: runOf } = freshEvents();
  const [posted = [], filed = [], refused = []] = fc
    .sample(fc.tuple(...FORMS.map(secretFor)), { seed: 16, numRuns: 3 })
    .map((secrets) =>
      FORMS.map((form, index) =>
        runOf({ job: `job${index}`, at: '2026-01-01', ...planted(form, secrets[index]!) }),
      ),
    );
  const backup = join(scratchFolder(), 'store.backup');
  let said = '';
  try {
    await varve.sendBatch(posted);
    expect(await command('ingest', fileWith(ndjson(filed)))).toMatchObject({ status: 0 });
    for (const [index, event] of refused.entries()) {
      const body = JSON.stringify(index % 2 ? event : { ...event, eventTime: `password=${TELLTALE}` });
      said += (
        await varve
          .post('/api/v1/lineage')
          .send(index % 2 ? body.slice(0, -1) : body)
          .expect(400)
      ).text;
    }
    const namespace = `Server=h;Pwd=${TELLTALE};Database=risk`;
    const model = {
      model: 'm',
      validFrom: '2026-01-01',
      datasets: [{ namespace, name: 'a', type: 'table' }],
    };
    expect((await varve.submit(model)).proposal).not.toBeNull();
    await varve.apply({ ...model, model: 'n' });
    expect((await command('erase', '--secrets')).stdout).toBe('Nothing to erase was found.\n');
    expect(await command('backup', backup)).toMatchObject({ status: 0 });
  } finally {
    await server.stop();
  }

  const reopened = await startTestServer({ store });
  const stored = await everythingStored(reopened);
  await reopened.stop();
  expect(stored.match(/^rejects /gm)).toHaveLength(FORMS.length);
  expect(stored.match(/^events /gm)).toHaveLength(2 * FORMS.length);
  expect(server.output.stderr).toContain('"status":400');
  const all = [stored, said, server.output.stderr, gunzipSync(readFileSync(backup)).toString()];
  expect(all.flatMap((text) => text.split('\n')).filter((line) => line.includes(TELLTALE))).toEqual([]);
});
