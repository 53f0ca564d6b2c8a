import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newSigningKey, parseSigningKey, signCheckpoint } from '#merkle';
import { refusal, signIn } from '../support/access.js';
import { fileWith, varve as run } from '../support/cli.js';
import { Client } from '../support/client.js';
import { packOf } from '../support/evidence.js';
import { freshEvents } from '../support/events.js';
import { filedReport } from '../support/filed-report.js';
import { verify } from '../support/integrity.js';
import { RELEASES } from '../support/releases.js';
import { startTestServer, type TestServer, withServer } from '../support/server.js';
import { newStore, scratchFolder, type TestStore } from '../support/store.js';

const zoneOf = async (varve: Client) => (await varve.graphql('{ store { timeZone } }')).store.timeZone;
const inZone = (zone: string) => ({ VARVE_TIME_ZONE: zone });
const keyFileOf = ({ dataDir }: TestStore) => join(dataDir, 'signing.key');
const checkpointOf = async (varve: Client) =>
  (await varve.graphql('{ checkpoint { note } }')).checkpoint.note;

async function restored(backup: string, ...options: string[]) {
  const store = await newStore({ blank: true });
  const { stdout, stderr } = await run(store, ['restore', backup, '--json', ...options]);
  expect(stderr).toBe('');
  return { store, result: JSON.parse(stdout) };
}

async function backupOf({ location }: TestServer) {
  const file = join(scratchFolder(), 'backup');
  expect(await run(location, ['backup', file])).toMatchObject({ status: 0 });
  return file;
}

test('a start in another zone is refused, and the cure that it names is a commit', async () => {
  const first = await startTestServer({ env: inZone('Asia/Tokyo') });
  const store = first.location;
  await first.server.close();
  await expect(startTestServer({ store, env: inZone('UTC') })).rejects.toThrow(
    /^VARVE_TIME_ZONE is UTC, and this store's time zone is Asia\/Tokyo.*varve time-zone UTC --reason/,
  );
  expect(await run(store, ['time-zone', 'UTC', '--reason', 'Moved'], { env: inZone('UTC') })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('is UTC, as of commit 1.'),
  });
  await withServer(async (varve) => expect(await zoneOf(varve)).toBe('UTC'), {
    store,
    env: inZone('Etc/UTC'),
  });
});

test('after a change of zone and of key, pinned answers, checkpoints and packs stand', () =>
  withServer(
    async (varve) => {
      const { filing, correct, ref, id } = await filedReport(varve);
      const commit = await correct();
      const at = `at: { asOf: "2026-03-31", commit: "${commit}" }`;
      const of = `of: { namespace: "${ref('report').namespace}", name: "report" }`;
      const questions = `{
        lineage(${of}, direction: UPSTREAM, ${at}) { at { asOf } edges { validFrom validTo } }
        known: commits(at: { asOf: "2026-01-01", knownAt: "2026-01-02" }) { at { asOf commit } }
        modelFile(model: "${id('feed')}", ${at})
        diff(${of}, lookback: 90, from: { asOf: "2026-01-20", commit: "${commit}" }, to: { asOf: "2026-03-31", commit: "${commit}" }) {
          items { before after }
        }
      }`;
      const answers = await varve.graphql(questions);
      const pack = fileWith((await packOf(varve, { filing })).zip);
      const checkpoint = fileWith(await checkpointOf(varve));
      const oldKey = parseSigningKey(readFileSync(keyFileOf(varve.location), 'utf8'));
      const command = (...args: string[]) => run(varve.location, args);

      const SET_ZONE = 'mutation ($zone: String!) { setTimeZone(zone: $zone, reason: "Moved") { commit } }';
      await expect(varve.graphql(SET_ZONE, { zone: 'Berlin' })).rejects.toMatchObject(
        refusal('BAD_USER_INPUT', 'zone: '),
      );
      for (const expected of [String(commit + 1), null])
        expect(await varve.graphql(SET_ZONE, { zone: 'America/New_York' })).toEqual({
          setTimeZone: { commit: expected },
        });
      expect((await varve.upstream(ref('report'), { at: { asOf: '2026-03-31' } })).at.asOf).toBe(
        '2026-04-01T03:59:59.999999Z',
      );

      const newKey = newSigningKey('bank.example/varve');
      const { text } = parseSigningKey(newKey).verifier;
      expect((await command('signing-key', '--change-to', text, '--reason', 'Yearly')).stdout).toContain(
        `as of commit ${commit + 2}`,
      );
      await expect(checkpointOf(varve)).rejects.toMatchObject(
        refusal('CONFLICT', 'signing.key holds another'),
      );
      copyFileSync(fileWith(newKey), keyFileOf(varve.location));
      const later = fileWith(await checkpointOf(varve));

      expect(await varve.graphql(questions)).toEqual(answers);
      expect(await command('verify', '--checkpoint', checkpoint, '--checkpoint', later)).toMatchObject({
        status: 0,
      });
      expect(await command('verify', pack)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('same answer'),
      });

      const { root } = await verify(varve);
      const stale = signCheckpoint({ size: commit + 2, root: Buffer.from(root, 'base64') }, oldKey);
      expect(await command('verify', '--checkpoint', fileWith(stale))).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`which the store replaced at commit ${commit + 2}`),
      });
    },
    { env: inZone('Asia/Tokyo') },
  ));

test('a restored store keeps its zone and public key, and suspends the keys that can read', () =>
  withServer(
    async (original) => {
      const reader = await signIn(original, 'ann', { roles: ['VIEWER'] });
      const leaver = await signIn(original, 'bob', { roles: ['VIEWER', 'PRODUCER'] });
      const producer = await signIn(original, 'spark', { roles: ['PRODUCER'] });
      const checkpoint = fileWith(await checkpointOf(original));
      const { store, result } = await restored(await backupOf(original));
      expect(result.suspendedKeys.map(({ principal }) => principal)).toEqual(['admin', 'ann', 'bob']);
      expect(await run(store, ['verify', '--checkpoint', checkpoint])).toMatchObject({ status: 0 });

      const env = { VARVE_SIGNING_KEY_FILE: fileWith(newSigningKey('stranger')) };
      await expect(startTestServer({ store, env })).rejects.toThrow(/holds another.*--change-to 'stranger\+/);
      await withServer(
        async (copy) => {
          const onCopy = ({ key }: Client) => new Client(copy.url, key);
          expect([copy.key, await zoneOf(copy)]).toEqual([result.adminKey, 'Asia/Tokyo']);
          for (const holder of [original, reader, leaver])
            await expect(zoneOf(onCopy(holder))).rejects.toMatchObject(
              refusal('UNAUTHENTICATED', 'suspended'),
            );
          await onCopy(producer).send(freshEvents().run({ job: 'job', at: '2026-01-01' }));

          const change = (mutation: string, id: string) =>
            copy.graphql(`mutation { key: ${mutation}(id: "${id}") { state } }`);
          const { keys } = await copy.graphql('{ keys { items { id state } } }');
          expect(keys.items.map(({ state }) => state)).toEqual([
            'ACTIVE',
            'ACTIVE',
            'SUSPENDED',
            'SUSPENDED',
            'SUSPENDED',
          ]);
          await expect(change('revokeKey', keys.items[0].id)).rejects.toMatchObject(
            refusal('CONFLICT', 'no way to administer'),
          );
          expect(await run(store, ['keys', 'resume', reader.keyId])).toMatchObject({ status: 0 });
          expect(await zoneOf(onCopy(reader))).toBe('Asia/Tokyo');
          expect(await change('revokeKey', leaver.keyId)).toEqual({ key: { state: 'REVOKED' } });
          await expect(change('resumeKey', leaver.keyId)).rejects.toMatchObject(
            refusal('CONFLICT', 'been revoked'),
          );

          await expect(checkpointOf(copy)).rejects.toMatchObject(
            refusal('CONFLICT', 'does not have its private half'),
          );
          copyFileSync(keyFileOf(original.location), keyFileOf(store));
          expect(await checkpointOf(copy)).toContain('\n7\n');
          expect((await verify(copy)).faults).toEqual([]);
        },
        { store },
      );
    },
    { env: inZone('Asia/Tokyo') },
  ));

test('a backup of the first release restores, and a passing command guesses neither its zone nor its key', async () => {
  const release = RELEASES[0];
  const { store, result } = await restored(release.path('store.backup'));
  expect(await run(store, ['verify', '--checkpoint', release.path('checkpoint')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no signing key on record. Give the public key with --key.'),
  });
  expect(existsSync(keyFileOf(store))).toBe(false);
  await withServer(
    async (varve) => {
      expect([varve.key, await zoneOf(varve)]).toEqual([result.adminKey, 'Etc/UTC']);
      await varve.graphql('mutation { setTimeZone(zone: "Pacific/Auckland", reason: "Moved") { commit } }');
      await release.expectAnswersOf(varve);
      expect(
        await run(store, [
          'verify',
          release.path('evidence.zip'),
          '--key',
          release.facts.publicKey,
          '--url',
          varve.url,
        ]),
      ).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('same answer'),
      });
    },
    { store, env: inZone('Etc/UTC') },
  );
});

test.each([[[]], [['--last-state']]])(
  'a store restored from the first release with %j waits for its signing key, and makes no other',
  async (options) => {
    const { store } = await restored(RELEASES[0].path('store.backup'), ...options);
    await withServer(
      async (varve) => {
        await expect(checkpointOf(varve)).rejects.toMatchObject(
          refusal('CONFLICT', "Copy the original's key to"),
        );
        expect(existsSync(keyFileOf(store))).toBe(false);
        copyFileSync(fileWith(newSigningKey('bank.example/varve')), keyFileOf(store));
        expect(await checkpointOf(varve)).toMatch(/^bank.example\/varve\n/);
      },
      { store, open: true },
    );
  },
);
