import { createHmac } from 'node:crypto';
import { readSettings } from '#server';
import { eventually, refusal, signIn, whoIs } from '../support/access.js';
import { Client } from '../support/client.js';
import { eventsIn } from '../support/events.js';
import { AUDIENCE, startProvider } from '../support/oidc.js';
import { startTestServer, type TestServer, withServer } from '../support/server.js';

const GROUPS = `{ auditors: { roles: [viewer] }, admins: { roles: [administrator] },
  treasury: { roles: [modeler, producer], namespaces: ["pg://treasury"], parties: [treasury, undefined-yet] },
  risk: { roles: [modeler], namespaces: ["pg://risk"] } }`;

let provider: Awaited<ReturnType<typeof startProvider>>;
let varve: TestServer;
const env = (more = {}) => ({
  VARVE_OIDC_ISSUER: provider.issuer,
  VARVE_OIDC_AUDIENCE: AUDIENCE,
  VARVE_OIDC_GROUPS: GROUPS,
  ...more,
});
const user = async (claims: object, server: Client = varve) =>
  new Client(server.url, await provider.token(claims));
const verified = (email: string) => ({ email, email_verified: true });

beforeAll(async () => {
  provider = await startProvider();
  varve = await startTestServer({ env: env() });
  await varve.apply({ model: 'm', validFrom: '2020-01-01', parties: [{ id: 'treasury', name: 'Treasury' }] });
});
afterAll(() => Promise.all([varve.stop(), provider.stop()]));

test('groups give roles, namespaces and parties, on every route', async () => {
  const ann = await user({
    sub: 'a',
    ...verified('Ann@bank.example'),
    groups: ['treasury', 'risk', 'canteen', 'constructor'],
  });
  expect(await whoIs(ann)).toEqual({
    name: 'ann@bank.example',
    actsFor: null,
    roles: ['MODELER pg://risk pg://treasury', 'PRODUCER pg://treasury'],
    parties: ['treasury'],
  });
  const event = (namespace: string) => eventsIn(namespace).run({ job: 'job', at: '2026-01-01' });
  await ann.send(event('pg://treasury'));
  await ann.post('/api/v1/lineage').send(event('pg://risk')).expect(403);
  await expect(ann.graphql('{ keys { nextCursor } }')).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

describe('a token is refused', () => {
  const good = { sub: 'intruder', groups: ['admins'] };
  const now = () => Math.floor(Date.now() / 1000);
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const parts = async (claims: object = good) => (await provider.token(claims)).split('.');

  test.each<[string, () => Promise<string>, string]>([
    ['when expired', () => provider.token({ ...good, exp: now() - 60 }), 'it has expired'],
    ['with no expiry', async () => provider.token({ ...good, exp: null }), 'exp'],
    ['before its time', () => provider.token({ ...good, nbf: now() + 300 }), 'not valid yet'],
    ['for another audience', () => provider.token(good, 'https://other.example'), 'its audience is not'],
    [
      'from another issuer',
      () => provider.token({ ...good, iss: 'https://other.example' }),
      'its issuer is not',
    ],
    ['with an empty subject', () => provider.token({ ...good, sub: '' }), 'its sub'],
    ['when unsigned', async () => `${encode({ alg: 'none' })}.${(await parts())[1]}.`, 'must be signed'],
    [
      'when tampered with',
      async () => {
        const [header, , signature] = await parts({ sub: 'intruder', groups: ['auditors'] });
        return [header, (await parts())[1], signature].join('.');
      },
      'its signature is wrong',
    ],
    [
      'when signed by HS256 with the public key',
      async () => {
        const signed = `${encode({ alg: 'HS256', kid: provider.kid })}.${(await parts())[1]}`;
        const secret = provider.publicKey.export({ format: 'pem', type: 'spki' });
        return `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
      },
      'asymmetric',
    ],
    [
      "when signed by another provider in this one's name",
      async () => {
        const impostor = await startProvider();
        return impostor.token({ ...good, iss: provider.issuer }).finally(() => impostor.stop());
      },
      "none of the provider's signing keys",
    ],
    ['when it is no JWT', async () => 'a.b.c', 'not a signed JWT'],
  ])('%s', async (_, make, reason) => {
    const { status, body } = await new Client(varve.url, await make())
      .post('/graphql')
      .send({ query: '{ me { name } }' });
    expect([status, body.errors[0].message]).toEqual([401, expect.stringContaining(reason)]);
  });
});

describe('one person is one principal', () => {
  test('by a verified address, which is then pinned to the subject', async () => {
    const byKey = await signIn(varve, 'bob@bank.example', { roles: ['APPROVER'] });
    const bob = await whoIs(byKey);
    expect(await whoIs(await user({ sub: 'b', ...verified('bob@bank.example') }))).toEqual(bob);
    expect(await whoIs(await user({ sub: 'b', ...verified('married@bank.example') }))).toEqual(bob);
    await expect(
      whoIs(await user({ sub: 'successor', ...verified('bob@bank.example') })),
    ).rejects.toMatchObject(refusal('FORBIDDEN', "someone else's"));
  });

  test("or by an administrator's link, which can be undone", async () => {
    const link = (name: string) =>
      varve.graphql(`mutation { linkSignIn(principal: "${name}", subject: "c") { commit } }`);
    const byKey = await signIn(varve, 'cat', { roles: ['APPROVER'] });
    await link('cat');
    const byToken = await user({ sub: 'c' });
    expect(await whoIs(byToken)).toEqual(await whoIs(byKey));
    await expect(link('dan')).rejects.toMatchObject(refusal('CONFLICT', 'signs in as cat already'));
    await expect(link('admin')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    await varve.graphql('mutation { unlinkSignIns(principal: "cat") { commit } }');
    await expect(whoIs(byToken)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });

  test('and nobody becomes another by what they call themselves', async () => {
    await signIn(varve, 'kim@bank.example', { roles: ['ADMINISTRATOR'] });
    await signIn(varve, 'kim', { roles: ['ADMINISTRATOR'] });
    const attempts = [
      { name: 'admin', preferred_username: 'kim@bank.example' },
      { email: 'kim@bank.example' },
      { email: 'kim@bank.example', email_verified: 'false' },
      ...['admin', 'varve', 'kim', 'local:root@x', 'kafka:a@b', '\u212Aim@bank.example'].map(verified),
      { sub: 'admin' },
    ];
    for (const [index, attempt] of attempts.entries()) {
      const claims = { sub: `e${index}`, groups: ['auditors'], ...attempt };
      expect(await whoIs(await user(claims))).toMatchObject({
        name: `oidc:${claims.sub}`,
        roles: ['VIEWER'],
      });
    }
    await signIn(varve, 'ci@bank.example', { actsFor: 'kim' });
    await expect(whoIs(await user({ sub: 'ci', ...verified('ci@bank.example') }))).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
  });
});

test('what groups gave is on the record, once a change, and gives nothing to a key', async () => {
  const [before, after] = [
    await user({ sub: 'f', groups: ['admins'] }),
    await user({ sub: 'f', groups: 'auditors' }),
  ];
  await Promise.all([whoIs(before), whoIs(before)]);
  const { commit } = await varve.store();
  for (const client of [after, before, after]) await whoIs(client);
  expect(Number((await varve.store()).commit)).toBe(Number(commit) + 1);
  const grantsAt = async (at: object) => {
    const query = 'query ($at: At) { principals(at: $at) { items { name grants { role byGroups } } } }';
    return (await varve.graphql(query, { at })).principals.items.find(({ name }) => name === 'oidc:f').grants;
  };
  expect(await grantsAt({ commit })).toEqual([{ role: 'ADMINISTRATOR', byGroups: true }]);
  expect(await grantsAt({})).toEqual([{ role: 'VIEWER', byGroups: true }]);
  expect(await whoIs(await signIn(varve, 'oidc:f'))).toMatchObject({ name: 'oidc:f', roles: [] });
});

test('a stranger with a valid token is refused and leaves no trace', async () => {
  const before = await varve.store();
  await expect(whoIs(await user({ sub: 'g', groups: ['canteen'] }))).rejects.toMatchObject(
    refusal('FORBIDDEN', 'subject g'),
  );
  expect(await varve.store()).toEqual(before);
});

test('while the provider is down a token gets 503 and a key works; then other claims name and group the user', () =>
  withServer(
    async (own) => {
      const hal = await user({ sub: 'h', upn: 'hal', realm: { roles: ['admins'] } }, own);
      provider.state.down = true;
      try {
        await hal
          .post('/graphql')
          .send({ query: '{ me { name } }' })
          .expect(503, /could not be checked/)
          .expect('retry-after', '1');
        await own.store();
      } finally {
        provider.state.down = false;
      }
      await eventually(async () =>
        expect(await whoIs(hal)).toMatchObject({ name: 'hal', roles: ['ADMINISTRATOR'] }),
      );
      expect(
        (await whoIs(await user({ sub: 'i', upn: 'admin', realm: { roles: ['auditors'] } }, own))).name,
      ).toBe('oidc:i');

      // An administrator who has signed in is a way to administer, so the last key can go.
      const [{ id }] = (await hal.graphql('{ keys { items { id } } }')).keys.items;
      await hal.graphql(`mutation { revokeKey(id: "${id}") { id } }`);
      await expect(own.store()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    },
    { env: env({ VARVE_OIDC_NAME_CLAIM: 'upn', VARVE_OIDC_GROUPS_CLAIM: 'realm.roles' }) },
  ));

test.each([
  ['ISSUER', 'http://login.bank.example', 'https address'],
  ['ISSUER', '', 'https address'],
  ['AUDIENCE', '', 'in aud'],
  ['NAME_CLAIM', 'preferred_username', 'able to choose'],
  ['GROUPS', '{ a: ', 'neither JSON nor YAML'],
  ['GROUPS', 'a=viewer', 'must map groups'],
  ['GROUPS', '{ a: { roles: [owner] } }', 'a.roles.0: must be one of viewer'],
  ['GROUPS', '{ a: { roles: [modeler], namespace: [x] } }', 'namespace'],
  ['GROUPS', '{ a: { roles: [viewer], namespaces: [x] } }', 'a: only a modeler or a producer'],
  ['GROUPS', '{ a: {} }', 'a: gives no role'],
])('VARVE_OIDC_%s=%s stops the start', (name, value, problem) => {
  expect(() => readSettings(env({ [`VARVE_OIDC_${name}`]: value }))).toThrow(
    new RegExp(`^VARVE_OIDC_${name}: .*${problem}`),
  );
});
