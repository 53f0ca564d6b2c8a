import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { readSettings } from '#server';
import { whoIs } from '../support/access.js';
import { serving } from '../support/cli.js';
import { keycloak, singleSignOn, startPlainProvider } from '../support/providers.js';
import { newStore, scratchFolder, type TestStore } from '../support/store.js';

const folder = scratchFolder();
const ann = { ...keycloak.user('ann'), groups: ['readers'] };
let provider: Awaited<ReturnType<typeof startPlainProvider>>;
let store: TestStore;
let tunnels: string[];

// It tunnels to the test's provider alone, whatever it is asked for.
const proxy = createServer().on('connect', ({ url, headers }, socket) => {
  tunnels.push(`${url} ${Buffer.from(headers['proxy-authorization']?.slice(6) ?? '', 'base64').toString()}`);
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  pipeline(socket, connect(provider.port, '127.0.0.1'), socket, () => undefined);
});

beforeAll(async () => {
  const args =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=idp -addext subjectAltName=IP:127.0.0.1 -out cert -keyout key';
  execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' });
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  provider = await startPlainProvider({ cert: read('cert'), key: read('key') });
  store = await newStore();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => Promise.all([provider.stop(), store.remove(), new Promise((done) => proxy.close(done))]));

/** Gives how many tunnels had been asked for after a bearer token, and after single sign-on. */
async function signInBothWays(more: Record<string, string>) {
  tunnels = [];
  const env = {
    ...provider.env,
    VARVE_OIDC_GROUPS: '{ readers: { roles: [viewer] } }',
    NODE_EXTRA_CA_CERTS: join(folder, 'cert'),
    HTTPS_PROXY: `http://varve:p%40ss@127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    ...more,
  };
  const server = await serving(store, undefined, { env });
  try {
    expect((await whoIs(server.client(await provider.token(ann)))).name).toBe('ann@bank.example');
    const forBearer = tunnels.length;
    expect(await (await singleSignOn(server.url, provider, ann))()).toMatchObject({
      user: 'ann@bank.example',
    });
    return { forBearer, forCodeFlow: tunnels.length - forBearer };
  } finally {
    await server.stop();
  }
}

test('the provider is reached through HTTPS_PROXY, with its password', async () => {
  const { forBearer, forCodeFlow } = await signInBothWays({ NO_PROXY: 'bank.example' });
  expect(Math.min(forBearer, forCodeFlow)).toBeGreaterThan(0);
  expect(new Set(tunnels)).toEqual(new Set([`127.0.0.1:${provider.port} varve:p@ss`]));
});

test('and directly where NO_PROXY names it', async () => {
  expect(await signInBothWays({ NO_PROXY: 'bank.example, 127.0.0.1' })).toEqual({
    forBearer: 0,
    forCodeFlow: 0,
  });
});

test('the variables are read as curl reads them, and a bad proxy stops the start without showing it', () => {
  const { oidc } = readSettings({
    ...provider.env,
    https_proxy: 'proxy:3128',
    no_proxy: 'a.example,.b.example',
  });
  expect(oidc!.proxy).toEqual({
    url: 'http://proxy:3128',
    exceptions: 'a.example,.a.example,b.example,.b.example',
  });
  expect(() => readSettings({ ...provider.env, HTTPS_PROXY: 'socks5://u:secret@proxy' })).toThrow(
    /^HTTPS_PROXY: must be an http or https address(?!.*secret)/,
  );
});
