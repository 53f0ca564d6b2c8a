import request from 'supertest';
import { Administration, issueAdminKey } from '#access';
import { DataFolder } from '#folder';
import { parseInstant } from '#time';
import { eventually, refusal, signIn, whoIs } from '../support/access.js';
import { Client } from '../support/client.js';
import { sharedServer, startTestServer, withServer } from '../support/server.js';

const varve = sharedServer();
const change = async (call: string, by: Client = varve) =>
  (await by.graphql(`mutation { it: ${call} { commit } }`)).it.commit;
const revokeKey = async (id: string, by: Client = varve) =>
  (await by.graphql(`mutation { revokeKey(id: "${id}") { state revokedBy { actor } } }`)).revokeKey;
const keys = async (args: string, by: Client = varve) =>
  (await by.graphql(`{ keys(${args}) { items { id label state issuedAt expiresAt issuedBy { actor } } } }`))
    .keys.items;

beforeAll(() =>
  varve.apply({
    model: 'parties',
    validFrom: '2020-01-01',
    parties: [
      { id: 'treasury', name: 'Treasury' },
      { id: 'risk', name: 'Risk' },
      { id: 'gone', name: 'Gone', validTo: '2020-12-31' },
    ],
  }),
);

describe('roles and parties', () => {
  test('hold from the next request, for every key of the principal', async () => {
    const [one, other] = [await signIn(varve, 'ann'), await signIn(varve, 'ann')];
    await expect(one.store()).rejects.toMatchObject(refusal('FORBIDDEN', 'ann has no role'));
    await change('grantRoles(principal: "ann", roles: [VIEWER, MODELER], namespaces: ["s3://*"])');
    await change('joinParties(principal: "ann", parties: ["treasury", "risk"])');
    await change('leaveParties(principal: "ann", parties: ["risk"])');
    const ann = { name: 'ann', actsFor: null, roles: ['VIEWER', 'MODELER s3://*'], parties: ['treasury'] };
    expect([await whoIs(one), await whoIs(other)]).toEqual([ann, ann]);
    await change('revokeRoles(principal: "ann", roles: [VIEWER, MODELER])');
    await expect(other.store()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });

  test('who could approve at a past moment, and who granted it, outlives the revocation', async () => {
    const boss = await signIn(varve, 'boss', { roles: ['ADMINISTRATOR'] });
    const granted = await change('grantRoles(principal: "ben", roles: [APPROVER], reason: "Ticket 7")', boss);
    const joined = await change('joinParties(principal: "ben", parties: ["risk"])');
    const revoked = await change('revokeRoles(principal: "ben", roles: [APPROVER])');
    const { commits } = await varve.graphql('{ commits(first: 4) { items { at kind } } }');
    const [atRevocation, atJoining, , before] = commits.items.map(({ at }) => at);
    const approvers = async (at: object, party: string | null = 'risk') => {
      const query = `query ($at: At, $party: ID) { principals(role: APPROVER, party: $party, at: $at) {
        items { name grants { role grantedBy { number kind actor reason } } } } }`;
      return (await varve.graphql(query, { at, party })).principals.items;
    };
    const grantedBy = { number: granted, kind: 'ACCESS', actor: 'boss', reason: 'Ticket 7' };
    const ben = { name: 'ben', grants: [{ role: 'APPROVER', grantedBy }] };
    expect(await approvers({ asOf: atJoining })).toEqual([ben]);
    expect(await approvers({ commit: joined })).toEqual([ben]);
    expect(await approvers({ asOf: atRevocation })).toEqual([]);
    expect((await approvers({ asOf: before }, null)).map(({ name }) => name)).toEqual(['admin', 'boss']);

    const { accessHistory, commitClaims } = await varve.graphql(`{
      accessHistory(principal: "ben") { items { summary validTo } }
      commitClaims(commit: ${revoked}) { items { summary sourceName } } }`);
    expect(accessHistory.items).toEqual([
      { summary: 'ben belongs to risk', validTo: null },
      { summary: 'ben is approver', validTo: atRevocation },
    ]);
    expect(commitClaims.items).toEqual(Array(2).fill({ summary: 'ben is approver', sourceName: '(access)' }));
  });

  test('granting what is held makes no commit, and other namespaces replace the old', async () => {
    const cat = await signIn(varve, 'cat', { roles: ['PRODUCER'], namespaces: ['a', 'b'] });
    expect(
      await change('grantRoles(principal: "cat", roles: [PRODUCER], namespaces: ["b", "a"])'),
    ).toBeNull();
    await expect(signIn(varve, 'cat', { roles: ['PRODUCER'] })).rejects.toMatchObject(
      refusal('CONFLICT', 'cat is producer in a, b already'),
    );
    await change('grantRoles(principal: "cat", roles: [PRODUCER], namespaces: ["c"])');
    expect((await whoIs(cat)).roles).toEqual(['PRODUCER c']);
  });

  test("a principal's name is in its own row alone, so it can be erased", async () => {
    await signIn(varve, 'erasable.person', { roles: ['MODELER'], parties: ['risk'] });
    await signIn(varve, 'erasable.pipeline', { roles: ['MODELER'], actsFor: 'erasable.person' });
    const { prisma } = varve.server.ledger;
    const holders: string[] = [];
    for (const table of ['principals', 'claims', 'contents', 'commits', 'api_keys']) {
      const rows = await prisma.$queryRawUnsafe<object[]>(
        `SELECT 1 AS one FROM ${table} t WHERE t::text LIKE '%erasable.%'`,
      );
      if (rows.length > 0) holders.push(table);
    }
    expect(holders).toEqual(['principals']);
  });

  test.each([
    ['grantRoles(principal: "Ann", roles: [VIEWER])', 'BAD_USER_INPUT', 'lower-case'],
    ['grantRoles(principal: "\u0430nn", roles: [VIEWER])', 'BAD_USER_INPUT', 'lower-case'],
    ['grantRoles(principal: "varve", roles: [VIEWER])', 'BAD_USER_INPUT', 'only Varve gives'],
    ['grantRoles(principal: "kafka:events", roles: [VIEWER])', 'BAD_USER_INPUT', 'only Varve gives'],
    ['grantRoles(principal: "oidc:unseen", roles: [VIEWER])', 'BAD_USER_INPUT', 'only Varve gives'],
    ['grantRoles(principal: "dan", roles: [VIEWER], namespaces: ["a"])', 'BAD_USER_INPUT', 'only a modeler'],
    [
      'grantRoles(principal: "dan", roles: [MODELER, ADMINISTRATOR], namespaces: ["a"])',
      'BAD_USER_INPUT',
      'only a modeler',
    ],
    ['grantRoles(principal: "dan", roles: [MODELER], namespaces: [])', 'BAD_USER_INPUT', '1 to 100'],
    ['revokeRoles(principal: "admin", roles: [ADMINISTRATOR])', 'BAD_USER_INPUT', 'always has every role'],
    ['revokeRoles(principal: "admim", roles: [VIEWER])', 'NOT_FOUND', 'Did you mean "admin"?'],
    ['joinParties(principal: "dan", parties: ["risk", "tresury"])', 'NOT_FOUND', 'Did you mean "treasury"?'],
    ['joinParties(principal: "dan", parties: ["gone"])', 'NOT_FOUND', 'No model defines'],
    ['leaveParties(principal: "admin", parties: ["risk"])', 'NOT_FOUND', 'member of "risk"'],
    ['linkSignIn(principal: "dan", subject: "1")', 'BAD_USER_INPUT', 'no OIDC provider'],
  ])('%s is refused, and writes nothing', async (call, code, message) => {
    const before = await varve.store();
    await expect(change(call)).rejects.toMatchObject(refusal(code, message));
    expect(await varve.store()).toEqual(before);
    expect(await varve.server.ledger.prisma.principal.count({ where: { name: 'dan' } })).toBe(0);
  });
});

describe('a key', () => {
  test('lasts 90 days unless told otherwise, and its secret is nowhere in the store', async () => {
    const eve = await signIn(varve, 'eve');
    await varve.graphql(
      'mutation { issueKey(principal: "eve", label: "for good", neverExpires: true) { secret } }',
    );
    await signIn(varve, 'eve', { expires: '2200-01-31' });
    const [dated, lasting, usual] = await keys('principal: "eve"');
    expect(Date.parse(usual.expiresAt) - Date.parse(usual.issuedAt)).toBe(90 * 86_400_000);
    expect(lasting).toMatchObject({ label: 'for good', expiresAt: null, issuedBy: { actor: 'admin' } });
    expect(dated.expiresAt).toBe('2200-02-01T00:00:00.000000Z');
    const { prisma } = varve.server.ledger;
    for (const table of ['api_keys', 'claims', 'contents', 'commits'])
      expect(
        await prisma.$queryRawUnsafe(
          `SELECT 1 AS one FROM ${table} t WHERE strpos(t::text, $1) > 0`,
          eve.key,
        ),
      ).toEqual([]);
    await expect(signIn(varve, 'eve', { expires: '2020-01-01' })).rejects.toMatchObject(
      refusal('BAD_USER_INPUT', 'has passed'),
    );
  });

  test('stops at once when revoked, and leaves the others of its principal', async () => {
    const [lost, kept] = [await signIn(varve, 'fay'), await signIn(varve, 'fay')];
    await whoIs(lost);
    const { commit } = await varve.store();
    expect(await revokeKey(lost.keyId)).toEqual({ state: 'REVOKED', revokedBy: { actor: 'admin' } });
    await expect(whoIs(lost)).rejects.toMatchObject(refusal('UNAUTHENTICATED', 'was revoked'));
    expect((await whoIs(kept)).name).toBe('fay');
    const states = async (args: string) =>
      (await keys(`principal: "fay", ${args}`)).map(({ state }) => state);
    expect(await states('')).toEqual(['ACTIVE']);
    expect(await states('includeEnded: true')).toEqual(['ACTIVE', 'REVOKED']);
    expect(await states(`at: { commit: ${commit} }`)).toEqual(['ACTIVE', 'ACTIVE']);
  });

  test('that is in use stops when it expires, with no commit to say so', async () => {
    const gil = await signIn(varve, 'gil', { expires: new Date(Date.now() + 2500).toISOString() });
    await eventually(
      () => expect(whoIs(gil)).rejects.toMatchObject(refusal('UNAUTHENTICATED', 'expired')),
      40,
    );
    expect(await keys('principal: "gil", includeEnded: true')).toMatchObject([{ state: 'EXPIRED' }]);
  });
});

describe("a pipeline's key", () => {
  test('may do only what both it and its person may, today', async () => {
    await signIn(varve, 'hal', {
      roles: ['MODELER', 'APPROVER'],
      namespaces: ['s3://risk/*', 'pg://a'],
      parties: ['risk'],
    });
    const ci = await signIn(varve, 'ci', {
      roles: ['VIEWER', 'MODELER', 'PRODUCER'],
      namespaces: ['s3://*', 'pg://b'],
      parties: ['risk', 'treasury'],
      actsFor: 'hal',
    });
    expect(await whoIs(ci)).toEqual({
      name: 'ci',
      actsFor: 'hal',
      roles: ['VIEWER', 'MODELER s3://risk/*'],
      parties: ['risk'],
    });
    await change('revokeRoles(principal: "hal", roles: [MODELER, APPROVER])');
    await expect(ci.store()).rejects.toMatchObject(refusal('FORBIDDEN', 'ci, acting for hal, has no role'));
  });

  test("never becomes a person's, in whatever order it is tried", async () => {
    await signIn(varve, 'ida', { roles: ['ADMINISTRATOR'] });
    await signIn(varve, 'jon');
    const robot = await signIn(varve, 'robot', { roles: ['MODELER'], actsFor: 'ida' });
    expect((await whoIs(robot)).roles).toEqual(['MODELER']);
    for (const [attempt, message] of [
      [() => change('grantRoles(principal: "robot", roles: [APPROVER])'), 'have the role approver'],
      [
        () => signIn(varve, 'robot2', { roles: ['ADMINISTRATOR'], actsFor: 'ida' }),
        'have the role administrator',
      ],
      [() => signIn(varve, 'admin', { actsFor: 'ida' }), 'the administrator'],
      [() => signIn(varve, 'robot'), 'acts for nobody'],
      [() => signIn(varve, 'jon', { actsFor: 'ida' }), 'acts for nobody'],
      [() => signIn(varve, 'robot2', { actsFor: 'robot' }), 'be the person'],
      [() => signIn(varve, 'robot', { actsFor: 'robot' }), 'be the person'],
    ] as const)
      await expect(attempt()).rejects.toMatchObject(refusal('CONFLICT', message));
    await expect(signIn(varve, 'robot2', { actsFor: 'nobody' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
});

test('the last way to administer cannot be removed, and a new admin key recovers a store on the record', async () => {
  const first = await startTestServer();
  const [{ id, issuedBy }] = await keys('first: 1', first);
  expect([issuedBy, (await first.store()).commit]).toEqual([null, '0']);
  const lastWay = refusal('CONFLICT', 'no way to administer');
  await expect(revokeKey(id, first)).rejects.toMatchObject(lastWay);
  const kim = await signIn(first, 'kim', { roles: ['ADMINISTRATOR'] });
  await revokeKey(id, kim);
  await expect(revokeKey(kim.keyId, kim)).rejects.toMatchObject(lastWay);
  await expect(change('revokeRoles(principal: "kim", roles: [ADMINISTRATOR])', kim)).rejects.toMatchObject(
    lastWay,
  );
  await first.server.close();

  await withServer(
    async (second) => {
      const { ledger, newAdminKey } = second.server;
      expect(newAdminKey).toBeNull();
      await expect(second.store()).rejects.toMatchObject(refusal('UNAUTHENTICATED', 'was revoked'));
      const key = await issueAdminKey(
        ledger,
        new DataFolder(second.location.dataDir),
        await ledger.principal('local:ops'),
      );
      expect(await keys('principal: "admin"', new Client(second.url, key!))).toMatchObject([
        { expiresAt: null, issuedBy: { actor: 'local:ops' } },
      ]);
    },
    { store: first.location },
  );
});

test('a simulated clock dates rights and keys', () =>
  withServer(async (own) => {
    const { ledger } = own.server;
    let secret = '';
    await ledger.simulate(
      () => parseInstant('2025-01-01T00:00:00Z'),
      async () => {
        const wanted = {
          principal: 'lee',
          label: 'old',
          grants: [{ role: 'APPROVER', namespaces: null }],
        } as const;
        ({ secret } = (
          await new Administration(ledger).issueKey({ actor: ledger.system, reason: 'Story' }, wanted)
        ).result);
      },
    );
    const { principals } = await own.graphql(
      '{ principals(at: { asOf: "2025-02-01" }) { items { name hasKey } } }',
    );
    expect(principals.items).toEqual([{ name: 'lee', hasKey: true }]);
    await expect(whoIs(new Client(own.url, secret))).rejects.toThrow(
      'The key expired at 2025-04-01T00:00:00Z.',
    );
  }));

test('an address that keeps failing is told so, and valid keys from it still work, even new ones', () =>
  withServer(async (own) => {
    const ask = (key: string) =>
      request(own.url).post('/graphql').auth(key, { type: 'bearer' }).send({ query: '{ me { name } }' });
    for (let n = 0; n < 20; n++) await ask(`varve_wrong${n}`).expect(401);
    await ask('varve_wrong')
      .expect(429, /not known.*20 failed sign-ins/)
      .expect('retry-after', '60');
    for (const path of ['/api/v1/lineage', '/api/v1/lineage/batch', '/v1/traces']) {
      const { headers } = await new Client(own.url, 'varve_wrong')
        .post(path)
        .send({})
        .expect(401, /not known/);
      expect(headers['retry-after']).toBeUndefined();
    }
    await ask(own.key).expect(200);
    await ask((await signIn(own, 'max')).key).expect(200);
  }));
