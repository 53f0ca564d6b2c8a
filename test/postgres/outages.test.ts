import request from 'supertest';
import { serving } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { freshEvents } from '../support/events.js';
import { ownPgBouncer, PGBOUNCER, until } from '../support/machine.js';
import { relayTo } from '../support/relay.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { newStore } from '../support/store.js';

/** A new store, behind a relay that can fail as a network does. */
async function relayedStore() {
  const direct = await newStore();
  const { url, network, close } = await relayTo(direct.databaseUrl);
  const remove = async () => {
    close();
    await direct.remove();
  };
  return { dataDir: direct.dataDir, databaseUrl: url, network, remove };
}

type Network = Awaited<ReturnType<typeof relayedStore>>['network'];

async function withRelay(work: (varve: TestServer, network: Network) => Promise<void>) {
  const store = await relayedStore();
  const varve = await startTestServer({ store });
  await work(varve, store.network).finally(() => varve.stop());
}

const event = () => freshEvents().run({ job: 'job', at: '2026-01-01' });
const post = (varve: Client) => varve.post('/api/v1/lineage').send(event());
const recovery = (varve: Client) =>
  until('it takes events again', async () => (await post(varve)).status === 201);

// These mostly wait, so they wait together.
test.concurrent.each(['refuse', 'silence'] as const)(
  '%s: all that needs the database gets 503, until it is back',
  (fault) =>
    withRelay(async (varve, network) => {
      const { ledger } = varve.server;
      await varve.send(event());
      // Several connections are open when it happens.
      await Promise.all([1, 2, 3, 4].map(() => ledger.sql.rows('SELECT pg_sleep(0.05)')));
      network[fault]();
      const outage = {
        code: 'UNAVAILABLE',
        message: expect.stringMatching(/^The database is not available: /),
      };
      await Promise.all([
        post(varve).expect(503).expect('retry-after', '1'),
        varve.post('/api/v1/lineage/batch').send([event()]).expect(503),
        request(varve.url).get('/health').expect(503),
        request(varve.url).get('/health/live').expect(200),
        request(varve.url).get('/metrics').auth(varve.key, { type: 'bearer' }).expect(503),
        expect(varve.store()).rejects.toMatchObject({ code: 'UNAVAILABLE' }),
        expect(varve.graphql('{ rejects { items { id } } }')).rejects.toMatchObject({ code: 'UNAVAILABLE' }),
        expect(varve.graphql('mutation { rebuild { commits } }')).rejects.toMatchObject({
          code: 'UNAVAILABLE',
        }),
        // A key's check may fail first above, so each way into the database is also asked by itself.
        expect(ledger.status()).rejects.toMatchObject(outage),
        expect(ledger.prisma.reject.count()).rejects.toMatchObject(outage),
        expect(ledger.prisma.$transaction([ledger.prisma.reject.count()])).rejects.toMatchObject({
          code: 'UNAVAILABLE',
        }),
      ]);
      network.mend();
      await recovery(varve);
      expect((await varve.store()).events).toBe(2);
    }),
);

test.concurrent("a connection that is lost unnoticed fails, and gives up the writers' lock", () =>
  withRelay(async (varve, network) => {
    const writing = varve.server.ledger.write(async () => network.forget());
    await expect(writing).rejects.toMatchObject({
      code: 'UNAVAILABLE',
      message: expect.stringContaining('stopped answering'),
    });
    await recovery(varve);
  }),
);

test.concurrent('a query that is only slow is left to finish, and a wrong one is no outage', () =>
  withRelay(async ({ server: { ledger } }) => {
    expect(await ledger.sql.rows('SELECT 1 AS one FROM pg_sleep(6)')).toEqual([{ one: 1 }]);
    await expect(ledger.prisma.$queryRaw`SELECT 1 / 0`).rejects.toMatchObject({ code: 'P2010' });
  }),
);

test.concurrent('SIGTERM stops a server whose database is silent', async () => {
  const store = await relayedStore();
  const server = await serving(store, ['serve', '--port', '0', '--no-monitor']);
  try {
    await server.client().send(event());
    store.network.silence();
    expect((await server.stop()).status).toBe(0);
  } finally {
    await server.stop('SIGKILL');
    await store.remove();
  }
});

(PGBOUNCER ? test.concurrent : test.skip)(
  "a full PgBouncer pool is not taken for the database's silence",
  async () => {
    const store = await newStore();
    const pooler = await ownPgBouncer(store.databaseUrl, 2);
    const varve = await startTestServer({ store: { ...store, databaseUrl: pooler.url } });
    try {
      const { sql } = varve.server.ledger;
      const slow = sql.rows('SELECT 1 AS one FROM pg_sleep(7)');
      const brief = sql.rows('SELECT 1 AS one FROM pg_sleep(1)');
      // The pooler has no room for a third connection, so this one gets that of the brief query.
      const waiting = sql.rows('SELECT 1 AS one');
      expect(await Promise.all([slow, brief, waiting])).toEqual([[{ one: 1 }], [{ one: 1 }], [{ one: 1 }]]);
      await post(varve).expect(201);
    } finally {
      await varve.stop();
      await pooler.remove();
    }
  },
);

(PGBOUNCER ? test : test.skip)('a PgBouncer in transaction mode is refused, with the cure', async () => {
  const store = await newStore();
  const pooler = await ownPgBouncer(store.databaseUrl, 5, 'transaction');
  try {
    await expect(startTestServer({ store: { ...store, databaseUrl: pooler.url } })).rejects.toThrow(
      /shares sessions.*pool_mode=session/,
    );
  } finally {
    await pooler.remove();
    await store.remove();
  }
});
