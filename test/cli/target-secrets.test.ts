import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { restoreBackup } from '#backup';
import { fileWith, varve as run } from '../support/cli.js';
import { eventsIn } from '../support/events.js';
import { everythingStored, rowsOf } from '../support/integrity.js';
import { Receiver } from '../support/receivers.js';
import { RELEASES } from '../support/releases.js';
import { startTestServer, type TestServer, withServer } from '../support/server.js';
import { newStore, scratchFolder } from '../support/store.js';

declare const STORE: string;
const onPostgres = STORE === 'postgres' ? test : test.skip;

const SECRETS = /sesame|hunter2|whsec_/;
const receiver = new Receiver();
beforeAll(() => receiver.start());
afterAll(() => receiver.stop());
beforeEach(() => void (receiver.requests = []));

const newKey = () => randomBytes(32).toString('base64');
const whole = () => `kind: OPENLINEAGE, address: "${receiver.url}/sesame", secret: "hunter2"`;
const set = (varve: TestServer, given: string, name = 'feed') =>
  varve.graphql(`mutation { setAlertTarget(name: "${name}", reason: "For a test", ${given}) { commit } }`);
const statusAt = async (varve: TestServer) =>
  (await varve.graphql('{ alertTargets { waiting lastError } }')).alertTargets[0];
const sendEvent = (varve: TestServer) => varve.send(eventsIn('shop').run({ job: 'load', at: '2026-01-01' }));
const delivered = async (varve: TestServer) => {
  await varve.server.courier.deliver();
  return receiver.requests.splice(0).map(({ path, headers }) => `${path} ${headers.authorization}`);
};
const backupOf = async ({ url, key }: TestServer) => {
  const answer = await fetch(`${url}/api/v1/backup`, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}` },
  });
  return Buffer.from(await answer.arrayBuffer());
};

test('secrets are in neither the store nor its backup, and a restore has them back only with the key', async () => {
  const original = await startTestServer();
  await set(original, whole());
  await sendEvent(original);
  const backup = await backupOf(original);
  const key = readFileSync(join(original.location.dataDir, 'secrets.key'), 'utf8').trim();
  for (const text of [await everythingStored(original), gunzipSync(backup).toString()]) {
    expect(text).toContain('alert_targets');
    expect(text).not.toMatch(SECRETS);
    expect(text).not.toContain(key);
  }
  await original.stop();

  const restored = async (work: (varve: TestServer) => Promise<void>, env = {}) => {
    const store = await newStore({ blank: true });
    await restoreBackup(store, 'backup', Readable.from([backup]));
    await withServer(work, { store, open: true, env: { VARVE_LOG_LEVEL: 'silent', ...env } });
  };
  await restored(async (varve) => expect(await delivered(varve)).toEqual(['/sesame Bearer hunter2']), {
    VARVE_SECRETS_KEY_FILE: fileWith(key, 'secrets.key'),
  });
  await restored(async (varve) => {
    expect(await delivered(varve)).toEqual([]);
    expect(await statusAt(varve)).toEqual({
      waiting: 1,
      lastError: expect.stringContaining('VARVE_SECRETS_KEY_FILE'),
    });
    await expect(set(varve, 'namespaces: ["shop"]')).rejects.toThrow(
      /feed is locked.*set the address and secret again/,
    );
    await expect(set(varve, whole(), 'other')).rejects.toThrow(
      /No target can be added while the target feed/,
    );
    await set(varve, whole());
    expect(await delivered(varve)).toEqual(['/sesame Bearer hunter2']);
  });
});

test('a secret that 0.1.0 stored in the clear is encrypted at the first start, and kept', async () => {
  const varve = await RELEASES[0].open();
  try {
    const [secret] = /whsec_[\w+/=]+/.exec(
      gunzipSync(readFileSync(RELEASES[0].path('store.backup'))).toString(),
    )!;
    expect(await everythingStored(varve)).not.toMatch(/whsec_|hooks.bank.example\/varve/);
    await rowsOf(varve, 'CHECKPOINT');
    const [{ file }] = await rowsOf(
      varve,
      `SELECT encode(pg_read_binary_file(pg_relation_filepath('alert_targets')), 'escape') AS file`,
    );
    expect([file.includes('ops'), file.includes('whsec_')]).toEqual([true, false]);
    const files = readdirSync(varve.location.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    expect(files.filter((path) => readFileSync(path).includes(secret))).toEqual([]);
    const same = `address: "https://hooks.bank.example/varve", secret: "${secret}"`;
    expect(await set(varve, same, 'ops')).toEqual({ setAlertTarget: { commit: null } });
  } finally {
    await varve.stop();
  }
});

test('a key is replaced by putting the new one above it for one start', async () => {
  const store = await newStore();
  const [first, second] = [newKey(), newKey()];
  const file = fileWith(first, 'secrets.key');
  const serve = async (keys: string[], work?: (varve: TestServer) => Promise<unknown>) => {
    writeFileSync(file, keys.join('\n'));
    const varve = await startTestServer({ store, env: { VARVE_SECRETS_KEY_FILE: file } });
    try {
      return await work?.(varve);
    } finally {
      await varve.server.close();
    }
  };
  await serve([first], (varve) => set(varve, whole()).then(() => sendEvent(varve)));
  await serve([second, first]);
  expect(await serve([second], delivered)).toEqual(['/sesame Bearer hunter2']);
  await expect(serve(['hunter2'])).rejects.toThrow(/^VARVE_SECRETS_KEY_FILE: Cannot use .*32 random bytes/);
  await store.remove();
});

onPostgres('a server without the key leaves a target to one that has it, and says so', () =>
  withServer(async (first) => {
    await set(first, whole());
    await sendEvent(first);
    const store = { ...first.location, dataDir: scratchFolder() };
    const second = await startTestServer({ store, open: true, env: { VARVE_LOG_LEVEL: 'silent' } });
    try {
      expect(await delivered(second)).toEqual([]);
      expect((await statusAt(second)).lastError).toContain('a key that this server does not have');
      expect(await delivered(first)).toEqual(['/sesame Bearer hunter2']);
    } finally {
      await second.server.close();
    }
  }),
);

onPostgres("a command away from the server's data folder encrypts nothing with a key of its own", () =>
  withServer(async (varve) => {
    await varve.server.monitor.evaluate();
    const elsewhere = { ...varve.location, dataDir: scratchFolder() };
    const args = [
      'alerts',
      'set',
      'ops',
      '--kind',
      'slack',
      '--address',
      receiver.url,
      '--reason',
      'For a test',
    ];
    expect((await run(elsewhere, args)).stderr).toContain('Send the command to a server with --url');
    expect([existsSync(join(elsewhere.dataDir, 'secrets.key')), await statusAt(varve)]).toEqual([
      false,
      undefined,
    ]);
  }),
);
