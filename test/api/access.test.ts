import { statSync } from 'node:fs';
import { join } from 'node:path';
import request from 'supertest';
import { freshEvents } from '../support/events.js';
import { sharedServer, startTestServer } from '../support/server.js';

const QUERY = { query: '{ store { commit } }' };
const ROUTES: [string, object][] = [
  ['/graphql', QUERY],
  ['/api/v1/lineage', freshEvents().run({ job: 'job', at: '2026-01-01' })],
  ['/api/v1/lineage/batch', []],
];

describe('with keys', () => {
  const varve = sharedServer();

  test.each(ROUTES)('%s refuses no key and a wrong one', async (path, body) => {
    await request(varve.url)
      .post(path)
      .send(body)
      .expect(401, /UNAUTHENTICATED/)
      .expect('www-authenticate', 'Bearer');
    await request(varve.url)
      .post(path)
      .auth(`${varve.key}x`, { type: 'bearer' })
      .send(body)
      .expect(401, /not known/);
    expect((await varve.post(path).send(body)).ok).toBe(true);
  });

  test('a query cannot get in by GET or by another spelling of the path', async () => {
    await request(varve.url).get('/graphql').query(QUERY).set('apollo-require-preflight', '1').expect(401);
    for (const path of ['/GraphQL', '/graphql/', '/health/../graphql'])
      await request(varve.url).post(path).send(QUERY).expect(401);
  });

  test("the first start leaves the administrator's key for its owner alone, and stores only its hash", async () => {
    expect(varve.server.newAdminKey).toBe(varve.key);
    expect(statSync(join(varve.location.dataDir, 'admin.key')).mode & 0o777).toBe(0o600);
    const [{ digest }] = await varve.server.ledger.prisma.apiKey.findMany();
    expect(Buffer.from(digest).toString('hex')).toBe((await import('node:crypto')).hash('sha256', varve.key));
  });
});

test('a second start makes no key, and the first one still works', async () => {
  const first = await startTestServer();
  await first.server.close();
  const second = await startTestServer({ store: first.location });
  expect([second.server.newAdminKey, second.key]).toEqual([null, first.key]);
  expect((await second.store()).commit).toBe('0');
  await second.stop();
});

describe('with no authentication', () => {
  const varve = sharedServer({ open: true });

  test.each(ROUTES)(
    '%s is open to this machine, and closed to a foreign Host or Origin',
    async (path, body) => {
      const post = () => request(varve.url).post(path).send(body);
      expect((await post().set('origin', varve.url)).ok).toBe(true);
      await post()
        .set('host', 'bank.example')
        .expect(403, /foreign Host/);
      await post()
        .set('host', 'localhost.bank.example')
        .expect(403, /foreign Host/);
      for (const origin of ['https://bank.example', 'http://127.0.0.1:1', 'null']) {
        await post()
          .set('origin', origin)
          .expect(403, /foreign Origin/);
      }
    },
  );

  test("commits are the local user's, and unreviewed", async () => {
    await varve.apply({ model: 'm', validFrom: '2026-01-01', parties: [{ id: 'p', name: 'P' }] });
    const { commits } = await varve.graphql('{ commits { items { actor reviewed } } }');
    expect(commits.items).toEqual([{ actor: expect.stringMatching(/^local:./), reviewed: false }]);
  });
});
