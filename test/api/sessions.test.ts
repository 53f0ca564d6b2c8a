import { readSettings } from '#server';
import { refusal, signIn, whoIs } from '../support/access.js';
import { Client } from '../support/client.js';
import { eventsIn } from '../support/events.js';
import { startProvider } from '../support/oidc.js';
import { startTestServer, type TestServer, withServer } from '../support/server.js';
import { newStore } from '../support/store.js';
import { Visitor } from '../support/visitor.js';

const GROUPS = '{ auditors: { roles: [viewer] }, risk: { roles: [modeler], namespaces: ["pg://risk"] } }';
const ME = '{ me { name } }';

let provider: Awaited<ReturnType<typeof startProvider>>;
let varve: TestServer;
beforeAll(async () => {
  provider = await startProvider();
  varve = await startTestServer({ env: { ...provider.env, VARVE_OIDC_GROUPS: GROUPS } });
});
afterAll(() => Promise.all([varve.stop(), provider.stop()]));

const sql = (query: string) => varve.server.ledger.sql.rows(query);
const expectEnded = (visitor: Visitor, why: string) =>
  expect(visitor.graphql(ME)).rejects.toMatchObject(refusal('UNAUTHENTICATED', why));

async function viewer(name: string, rights = {}) {
  const { key, keyId } = await signIn(varve, name, { roles: ['VIEWER'], ...rights });
  return Object.assign(await new Visitor(varve.url).signIn({ key }), { key, keyId });
}

describe('by key', () => {
  test('the cookie is closed to scripts, and neither it nor the store holds anything to reuse', async () => {
    const visitor = new Visitor(varve.url);
    const { commit } = await varve.store();
    const response = await visitor.call('/auth/sign-in', { key: varve.key });
    const port = new URL(varve.url).port;
    expect(response.get('Set-Cookie')).toEqual([
      expect.stringMatching(`^varve-session-${port}=[\\w-]+; Path=/; HttpOnly; SameSite=Strict$`),
    ]);
    const secret = Buffer.from([...visitor.jar.values()][0], 'base64url').toString();
    expect(secret).toMatch(/^[\w-]{43}$/);
    const dump = JSON.stringify(await sql('SELECT sessions::text FROM sessions'));
    for (const text of [secret, varve.key])
      expect(dump).not.toMatch(RegExp(`${text}|${Buffer.from(text).toString('hex')}`));
    await expect(new Client(varve.url, secret).store()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect(await visitor.status()).toMatchObject({ user: 'admin', hasSession: true, personas: [] });
    expect((await varve.store()).commit).toBe(commit);
  });

  test("its rights are today's, and it ends with its key", async () => {
    const ann = await viewer('ann');
    await varve.graphql(`mutation { grantRoles(principal: "ann", roles: [APPROVER]) { commit }
      revokeRoles(principal: "ann", roles: [VIEWER]) { commit } }`);
    expect((await whoIs(ann)).roles).toEqual(['APPROVER']);
    await varve.graphql(`mutation { revokeKey(id: "${ann.keyId}") { id } }`);
    await expectEnded(ann, 'its key was revoked');
    expect(await ann.status()).toMatchObject({ user: null, ended: expect.stringContaining('revoked') });
  });

  test('use keeps it for 8 hours, and 30 idle minutes end it', async () => {
    const age = (column: string, by: string) =>
      sql(`UPDATE sessions SET ${column} = ${column} - interval '${by}'`);
    const [busy, idle] = [await viewer('busy'), await viewer('idle')];
    for (const minutes of [28, 28]) {
      await age('used_at', `${minutes} minutes`);
      await busy.graphql(ME);
    }
    await expectEnded(idle, 'not used for 30 minutes');
    await age('started_at', '7 hours 55 minutes');
    const { me } = await busy.graphql('{ me { expiresAt } }');
    expect(Date.parse(me.expiresAt) - Date.now()).toBeLessThanOrEqual(5 * 60_000);
    await age('started_at', '5 minutes');
    await expectEnded(busy, 'over 8 hours ago');
    await viewer('next');
    expect(await sql('SELECT kind FROM sessions')).toEqual([{ kind: 'KEY' }]);
  });

  test('signing out, or in again, leaves a copy of the cookie useless', async () => {
    const bob = await viewer('bob');
    for (const [path, body] of [
      ['/auth/sign-in', { key: bob.key }],
      ['/auth/sign-out', {}],
    ] as const) {
      const copy = new Visitor(varve.url, bob.headers, new Map(bob.jar));
      expect((await copy.status()).user).toBe('bob');
      await bob.call(path, body);
      await expectEnded(copy, 'Your session has ended.');
    }
    expect(bob.cookie).toBe('');
  });

  test('a tab that still shows one user does not act as the next', async () => {
    const first = await viewer('first');
    await new Visitor(varve.url, first.headers, first.jar).signIn({ key: varve.key });
    await expectEnded(first, 'Someone else has since signed in');
  });

  test('whoever cannot use the app is told why, and gets no session', async () => {
    const visitor = new Visitor(varve.url);
    await viewer('author');
    for (const [name, rights, why] of [
      ['spark', { roles: ['PRODUCER'] }, 'spark is only producer'],
      ['nobody', {}, 'nobody has no role'],
      ['ci', { roles: ['VIEWER'], actsFor: 'author' }, 'for the pipeline ci'],
    ]) {
      const { key } = await signIn(varve, name, rights);
      await expect(visitor.signIn({ key })).rejects.toMatchObject(refusal('FORBIDDEN', why));
    }
    await expect(visitor.signIn({ persona: 'author' })).rejects.toMatchObject(
      refusal('FORBIDDEN', 'no personas'),
    );
    for (const body of [{}, { key: 1 }, 'varve_secret'])
      expect((await visitor.call('/auth/sign-in', body)).body).toEqual(
        refusal('BAD_USER_INPUT', 'must be a JSON object'),
      );
    expect(visitor.cookie).toBe('');
  });
});

describe('a cookie', () => {
  test.each([
    [{ origin: 'http://127.0.0.1:1' }],
    [{ origin: 'null' }],
    [{ origin: null }],
    [{ 'x-varve-app': null }],
    [{ origin: 'https://evil.example', 'x-forwarded-host': 'evil.example', 'x-forwarded-proto': 'https' }],
  ])('counts for nothing with %j', async (headers) => {
    const admin = await new Visitor(varve.url).signIn({ key: varve.key });
    for (const [path, body] of [
      ['/graphql', { query: ME }],
      ['/auth/sign-in', { key: varve.key }],
      ['/auth/sign-out', {}],
      ['/auth/provider', { returnTo: '/app/' }],
    ] as const) {
      const response = await admin.call(path, body, headers);
      expect([path, response.status, response.get('Set-Cookie')]).toEqual([path, 403, undefined]);
    }
    expect((await admin.status()).user).toBe('admin');
  });

  test('is enough for a GET that is not foreign, never for intake, and yields to a bearer key', async () => {
    const admin = await new Visitor(varve.url).signIn({ key: varve.key });
    const plain = { origin: null, 'x-varve-app': null, 'apollo-require-preflight': '1' };
    const get = async (from: string, query = ME) =>
      (await admin.call(`/graphql?query=${query}`, undefined, { ...plain, 'sec-fetch-site': from })).status;
    expect([
      await get('same-origin'),
      await get('none'),
      await get('same-site'),
      await get('cross-site'),
    ]).toEqual([200, 200, 403, 403]);
    expect(await get('none', 'mutation { revokeKey(id: "1") { id } }')).toBe(405);
    const event = eventsIn('pg://x').run({ job: 'job', at: '2026-01-01' });
    expect((await admin.call('/api/v1/lineage', event)).status).toBe(401);
    expect((await admin.call('/api/v1/lineage/batch', [event])).status).toBe(401);
    const { key } = await signIn(varve, 'bearer');
    const { body } = await admin.call(
      '/graphql',
      { query: ME },
      { ...plain, authorization: `Bearer ${key}` },
    );
    expect(body.data.me.name).toBe('bearer');
  });
});

describe('by OIDC', () => {
  async function through(subject: string, returnTo?: string) {
    const visitor = new Visitor(varve.url);
    const { headers } = await visitor.call((await visitor.visitProvider(subject, returnTo)).href);
    return { visitor, location: headers.location, ...(await visitor.status()) };
  }
  const claimsOf = (name: string, ...groups: string[]) => ({
    sub: name,
    email: `${name}@bank.example`,
    email_verified: true,
    groups,
  });
  const enrol = (name: string, ...groups: string[]) => provider.users.set(name, claimsOf(name, ...groups));

  test('it is the person of the bearer token, and ends with a change of groups or the link', async () => {
    enrol('eve', 'risk', 'canteen');
    const { visitor } = await through('eve');
    const bearer = async (...groups: string[]) =>
      whoIs(new Client(varve.url, await provider.token(claimsOf('eve', ...groups))));
    expect(await bearer('risk')).toMatchObject({ name: 'eve@bank.example', roles: ['MODELER pg://risk'] });
    expect(await whoIs(visitor)).toEqual(await bearer('risk'));
    await bearer('auditors');
    await expectEnded(visitor, 'the rights of your groups changed');

    enrol('eve', 'risk', 'auditors');
    const [second, third] = [await through('eve'), await through('eve')];
    await varve.graphql('mutation { unlinkSignIns(principal: "eve@bank.example") { commit } }');
    await expectEnded(second.visitor, 'unlinked');
    expect((await through('eve')).user).toBe('eve@bank.example');
    await expectEnded(third.visitor, 'unlinked');
  });

  test('the way back is only ever a path of the app', async () => {
    enrol('fay', 'auditors');
    const link = '/app/graph?name=a%20b&asOf=2026-03-31#x';
    expect((await through('fay', link)).location).toBe(link);
    for (const path of [
      'https://evil.example/app/',
      '//evil.example/app/',
      '/app/..//evil.example',
      '/app/%2e%2e/graphql',
      `/app/${'x'.repeat(3000)}`,
    ])
      expect(await through('fay', path)).toMatchObject({ location: '/app/', user: 'fay@bank.example' });
  });

  test('an answer is good once, and only in the browser that asked', async () => {
    enrol('gus', 'auditors');
    const [asker, other] = [new Visitor(varve.url), new Visitor(varve.url)];
    const answer = await asker.visitProvider('gus');
    const problemOf = async (visitor: Visitor, url: URL) => {
      await visitor.call(url.href);
      const { user, problem } = await visitor.status();
      return user ?? problem;
    };
    expect(await problemOf(other, answer)).toContain('did not begin here');
    const swapped = await other.visitProvider('gus');
    swapped.searchParams.set('code', answer.searchParams.get('code')!);
    expect(await problemOf(other, swapped)).toContain('did not sign you in');

    const fresh = await asker.visitProvider('gus');
    const copy = new Visitor(varve.url, asker.headers, new Map(asker.jar));
    expect(await problemOf(asker, fresh)).toBe('gus@bank.example');
    expect(await problemOf(copy, fresh)).toContain('was used already');
    expect((await copy.status()).problem).toBeNull();
  });

  test('a refusal comes back in words', async () => {
    expect(await through('stranger', '/app/log')).toMatchObject({
      location: '/app/log',
      user: null,
      problem: expect.stringContaining('access was denied (stranger does not work here)'),
    });
    enrol('hal', 'canteen');
    expect((await through('hal')).problem).toContain('is in no group that has rights here');
  });
});

test('behind https the cookie is bound to the host, and failed sign-ins share one limit with bearer keys', () =>
  withServer(
    async (server) => {
      const visitor = new Visitor(server.url, { origin: 'https://varve.example' });
      expect((await visitor.call('/auth/sign-in', { key: server.key })).get('Set-Cookie')).toEqual([
        expect.stringMatching(/^__Host-varve-session=[\w-]+; Path=\/; HttpOnly; Secure; SameSite=Strict$/),
      ]);
      await expect(new Visitor(server.url).signIn({ key: server.key })).rejects.toMatchObject(
        refusal('FORBIDDEN', 'The web app is at https://varve.example'),
      );
      for (let left = 20; left > 0; left--)
        await expect(visitor.signIn({ key: 'wrong' })).rejects.toMatchObject(
          refusal('UNAUTHENTICATED', 'not known'),
        );
      await expect(new Client(server.url, 'wrong').store()).rejects.toMatchObject({
        code: 'TOO_MANY_FAILURES',
      });
      await expect(visitor.signIn({ key: 'wrong' })).rejects.toMatchObject({ code: 'TOO_MANY_FAILURES' });
      await visitor.signIn({ key: server.key });
    },
    { env: { VARVE_PUBLIC_URL: 'https://Varve.example:443/' } },
  ));

test("personas are for the demo's own machine or its key, and are gone from any other server on its store", async () => {
  const store = await newStore();
  const personas = ['ann', 'bob'].map((name) => ({ name, fullName: name, title: 'Viewer', duties: 'Reads' }));
  const demo = await startTestServer({ store, personas });
  const local = { host: 'localhost:5000', origin: 'http://localhost:5000' };
  const visitor = new Visitor(demo.url, local);
  try {
    for (const name of ['ann', 'bob']) await signIn(demo, name, { roles: ['VIEWER'] });
    const { commit } = await demo.store();
    await visitor.signIn({ persona: 'ann' });
    await expect(visitor.signIn({ persona: 'admin' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    for (const headers of [
      { host: 'rebound.example', origin: 'http://rebound.example' },
      { ...local, 'x-forwarded-for': '192.0.2.1' },
    ]) {
      const remote = new Visitor(demo.url, headers);
      expect((await remote.status()).personas).toEqual([]);
      await expect(remote.signIn({ persona: 'ann' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
      for (const by of [{ key: demo.key }, { persona: 'ann' }, { persona: 'bob' }]) await remote.signIn(by);
      expect(await remote.graphql('{ me { name credential } }')).toEqual({
        me: { name: 'bob', credential: 'PERSONA' },
      });
    }
    expect((await demo.store()).commit).toBe(commit);
  } finally {
    await demo.server.close();
  }
  await withServer(
    async ({ url }) => {
      visitor.url = url;
      await expectEnded(visitor, 'this server is not the demo');
      await expect(visitor.signIn({ persona: 'ann' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
    },
    { store },
  );
});

test.each([
  [{ VARVE_PUBLIC_URL: 'https://bank.example/varve' }, 'VARVE_PUBLIC_URL: must be an address with no path'],
  [{ VARVE_OIDC_CLIENT_ID: '' }, 'VARVE_OIDC_CLIENT_ID: must be'],
  [{ VARVE_OIDC_SCOPE: 'email' }, 'VARVE_OIDC_SCOPE: must hold openid'],
  [{ VARVE_OIDC_PARAMETERS: 'state=1' }, 'VARVE_OIDC_PARAMETERS: state is set by Varve'],
])('%j is refused at the start', (env, message) => {
  expect(() => readSettings({ ...provider.env, ...env })).toThrow(message);
});
