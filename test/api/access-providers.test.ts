import { randomUUID } from 'node:crypto';
import { refusal, signIn, whoIs } from '../support/access.js';
import { Client } from '../support/client.js';
import { eventsIn } from '../support/events.js';
import { entra, keycloak, okta, singleSignOn, startPlainProvider } from '../support/providers.js';
import { startTestServer, type TestServer } from '../support/server.js';

const GROUPS = `{ admins: { roles: [administrator] }, readers: { roles: [viewer] },
  stewards: { roles: [modeler, approver, producer], parties: [regrep] } }`;

let provider: Awaited<ReturnType<typeof startPlainProvider>>;
let varve: TestServer;
beforeAll(async () => {
  provider = await startPlainProvider();
  varve = await startTestServer({ env: { ...provider.env, VARVE_OIDC_GROUPS: GROUPS } });
  await varve.apply({ model: 'teams', validFrom: '2020-01-01', parties: [{ id: 'regrep', name: 'RegRep' }] });
});
afterAll(() => Promise.all([varve.stop(), provider.stop()]));

const someone = () => `u${randomUUID().slice(0, 8)}`;
const holding = async (claims: object, ...groups: string[]) =>
  new Client(varve.url, await provider.token({ ...claims, ...(groups.length > 0 && { groups }) }));
const propose = async (author: Client) => {
  const name = someone();
  const datasets = [{ namespace: 'n', name, type: 'table' }];
  return (await author.submit({ model: name, validFrom: '2026-01-01', datasets })).proposal;
};
const link = (name: string, subject: string) =>
  varve.graphql(`mutation { linkSignIn(principal: "${name}", subject: "${subject}") { commit } }`);
const BOTH = { roles: ['MODELER', 'APPROVER'] };

describe.each([
  ['Entra ID', entra],
  ['Okta', okta],
  ['Keycloak', keycloak],
])('%s', (_, shapes) => {
  test('a person is the principal that has their address, by token and by single sign-on', async () => {
    const who = someone();
    const byKey = await signIn(varve, `${who}@bank.example`, BOTH);
    const byToken = await holding(shapes.user(who));
    expect(await whoIs(byToken)).toEqual(await whoIs(byKey));
    await expect(byToken.approve(await propose(byKey))).rejects.toMatchObject(
      refusal('FORBIDDEN', 'your own'),
    );
    const before = await varve.store();
    const status = await singleSignOn(varve.url, provider, shapes.user(who));
    expect(await status()).toMatchObject({ user: `${who}@bank.example` });
    expect(await varve.store()).toEqual(before);
    await (await holding(shapes.user(someone()), 'stewards')).approve(await propose(byKey));
  });

  test('an application sends events, but neither approves, administers nor joins a party', async () => {
    const app = await holding(shapes.app(someone()), 'stewards', 'admins');
    const { name, roles, parties } = await whoIs(app);
    expect([roles, parties]).toEqual([['MODELER', 'PRODUCER'], []]);
    await app.send(eventsIn('n').run({ job: 'job', at: '2026-01-01' }));
    await signIn(varve, name, { roles: ['APPROVER'] });
    await expect(app.approve(await propose(varve))).rejects.toMatchObject(
      refusal('FORBIDDEN', "application's own"),
    );
  });

  test('an ID token is no credential, even for the right audience', async () => {
    await expect(whoIs(await holding(shapes.id(someone()), 'admins'))).rejects.toMatchObject(
      refusal('UNAUTHENTICATED', 'it is an ID token'),
    );
  });

  test('the next holder of an address inherits nothing, even after an unlink', async () => {
    const who = someone();
    await signIn(varve, `${who}@bank.example`, { roles: ['ADMINISTRATOR'] });
    const first = shapes.user(who);
    expect((await whoIs(await holding(first))).roles).toEqual(['ADMINISTRATOR']);
    const ids = 'uid' in first ? { uid: '00unext' } : { oid: someone(), sub: someone() };
    const next = await holding({ ...first, ...ids }, 'readers');
    await expect(whoIs(next)).rejects.toMatchObject(refusal('FORBIDDEN', "someone else's"));
    await varve.graphql(`mutation { unlinkSignIns(principal: "${who}@bank.example") { commit } }`);
    await expect(whoIs(next)).rejects.toMatchObject(refusal('FORBIDDEN', "someone else's"));
  });
});

test.each<[string, object, boolean]>([
  ['with a nonce', { nonce: 'n' }, false],
  ['with the hash of an access token', { at_hash: 'h', scope: 'openid' }, false],
  ['for a logout', { events: {}, sid: 's' }, false],
  ['of an older Keycloak, with a nonce', { typ: 'Bearer', nonce: 'n' }, true],
])('a token %s', async (_, claims, isTaken) => {
  const client = await holding({ sub: someone(), ...claims }, 'readers');
  await client
    .post('/graphql')
    .send({ query: '{ me { name } }' })
    .expect(isTaken ? 200 : 401);
});

test.each<[string, object]>([
  ['names its grant in its id', { jti: `onrtcc:${randomUUID()}`, sid: randomUUID() }],
  ['has neither a session nor a login', {}],
])(
  'a Keycloak service account with no default client scopes cannot approve if its token %s',
  async (_, claims) => {
    const app = await holding({ sub: someone(), typ: 'Bearer', azp: 'ci', scope: '', ...claims }, 'stewards');
    await expect(app.approve(await propose(varve))).rejects.toMatchObject(
      refusal('FORBIDDEN', "application's own"),
    );
  },
);

test.each<[string, (who: string) => object]>([
  ["in Entra's older format", entra.userV1],
  [
    'whose Entra login differs from a verified address',
    (who) => ({ ...entra.user(`x${who}`), email: `${who}@bank.example`, xms_edov: true }),
  ],
])('a token %s finds its principal', async (_, shape) => {
  const who = someone();
  await signIn(varve, `${who}@bank.example`, BOTH);
  expect((await whoIs(await holding(shape(who)))).name).toBe(`${who}@bank.example`);
});

test.each<[string, (who: string) => object]>([
  ['Entra has not verified', (who) => ({ ...entra.user(`x${who}`), email: `${who}@bank.example` })],
  ['is that of an Entra guest', (who) => ({ ...entra.user(who), idp: 'live.com' })],
  ['Keycloak has not verified', (who) => ({ ...keycloak.user(who), email_verified: false })],
])(
  'an address that %s gives no rights, and still keeps one person from reviewing themselves',
  async (_, shape) => {
    const who = someone();
    const byKey = await signIn(varve, `${who}@bank.example`, { roles: ['ADMINISTRATOR'] });
    const byToken = await holding(shape(who), 'stewards');
    expect((await whoIs(byToken)).roles).not.toContain('ADMINISTRATOR');
    for (const [author, approver] of [
      [byKey, byToken],
      [byToken, byKey],
    ])
      await expect(approver.approve(await propose(author))).rejects.toMatchObject(
        refusal('FORBIDDEN', 'shows to be you'),
      );
  },
);

describe("a link that was made to a token's sub", () => {
  test("keeps an Entra user's principal, which can no longer review their key's proposals", async () => {
    const who = someone();
    const { sub } = entra.user(who);
    await whoIs(await holding({ sub }, 'stewards'));
    const byToken = await holding(entra.user(who), 'stewards');
    expect((await whoIs(byToken)).name).toBe(`oidc:${sub}`);
    const byKey = await signIn(varve, `${who}@bank.example`, BOTH);
    await expect(byToken.approve(await propose(byKey))).rejects.toMatchObject(
      refusal('FORBIDDEN', 'shows to be you'),
    );
  });

  test('stays with the first Okta user who comes with that login', async () => {
    const who = someone();
    const first = okta.user(who);
    await signIn(varve, who, { roles: ['ADMINISTRATOR'] });
    await link(who, first.sub);
    expect((await whoIs(await holding(first))).name).toBe(who);
    expect((await whoIs(await holding({ ...first, sub: 'married@bank.example' }))).name).toBe(who);
    for (const sub of [first.sub, first.uid]) {
      const other = await holding({ ...first, sub, uid: `00u${someone()}` }, 'readers');
      expect((await whoIs(other)).roles).toEqual(['VIEWER']);
    }
  });
});

describe.each([
  ['a distributed claim', { _claim_names: { groups: 'src1' }, _claim_sources: { src1: {} } }],
  ['hasgroups', { hasgroups: true }],
])("Entra's groups overage, as %s", (_, overage) => {
  test('is refused with its cause, and changes nothing on the record', async () => {
    const who = someone();
    const status = await singleSignOn(varve.url, provider, { ...entra.user(who), groups: ['stewards'] });
    const before = await varve.store();
    for (const one of [who, someone()]) {
      await expect(whoIs(await holding({ ...entra.user(one), ...overage }))).rejects.toMatchObject(
        refusal('FORBIDDEN', 'there are too many'),
      );
    }
    expect(await varve.store()).toEqual(before);
    expect(await status()).toMatchObject({ user: `${who}@bank.example` });
  });

  test('leaves what was granted to the principal itself', async () => {
    const who = someone();
    await whoIs(await holding(entra.user(who), 'stewards'));
    await signIn(varve, `${who}@bank.example`, { roles: ['VIEWER'] });
    const claims = { ...entra.user(who), ...overage };
    expect((await whoIs(await holding(claims))).roles).toEqual(['VIEWER']);
    await expect(propose(await holding(claims))).rejects.toMatchObject(
      refusal('FORBIDDEN', 'there are too many'),
    );
    expect(await (await singleSignOn(varve.url, provider, claims))()).toMatchObject({
      user: `${who}@bank.example`,
    });
  });
});
