import { setTimeout as sleep } from 'node:timers/promises';
import request from 'supertest';
import { freshEvents } from '../support/events.js';
import { rowsOf, verify } from '../support/integrity.js';
import { ownPostgres, POSTGRES_PROGRAMS, until } from '../support/machine.js';
import { relayTo } from '../support/relay.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { onPostgres, scratchFolder } from '../support/store.js';

type Postgres = Awaited<ReturnType<typeof ownPostgres>>;

interface Pair {
  primary: Postgres;
  standby: Postgres;
  /** This stands before the primary. */
  relay: Awaited<ReturnType<typeof relayTo>>;
  /** Starts a server whose URL has these hosts. */
  serve(...hosts: string[]): Promise<TestServer>;
}

const hostOf = ({ port }: Postgres) => `127.0.0.1:${port}`;
const promote = (standby: Postgres) => onPostgres('SELECT pg_promote()', standby.url);
const readiness = async ({ url }: TestServer) => (await request(url).get('/health/ready')).status;

async function configure({ url }: Postgres, name: string, value: string) {
  await onPostgres(`ALTER SYSTEM SET ${name} = '${value}'`, url);
  await onPostgres('SELECT pg_reload_conf()', url);
  await until(`${name} is set`, async () => (await onPostgres(`SHOW ${name}`, url))[0][name] === value);
}

/** Runs the work on a primary and its synchronous standby. */
async function withPair(work: (pair: Pair) => Promise<void>) {
  const primary = await ownPostgres();
  const standby = await ownPostgres(undefined, primary.url);
  const relay = await relayTo(primary.url);
  const dataDir = scratchFolder();
  const servers: TestServer[] = [];
  const serve = async (...hosts: string[]) => {
    const databaseUrl = `postgres://varve@${hosts.join()}/postgres`;
    servers.push(await startTestServer({ store: { dataDir, databaseUrl, remove: async () => undefined } }));
    return servers.at(-1)!;
  };
  try {
    await configure(primary, 'synchronous_standby_names', '*');
    await work({ primary, standby, relay, serve });
  } finally {
    for (const server of servers) await server.stop();
    relay.close();
    await Promise.all([primary.remove(), standby.remove()]);
  }
}

const events = freshEvents();
const event = (input = 'in') =>
  events.run({ job: 'job', at: '2026-01-01', inputs: [input], outputs: ['out'] });
const post = async (varve: TestServer, body: object = event()) =>
  (await varve.post('/api/v1/lineage').send(body)).status;
const recovery = (varve: TestServer) =>
  until('it takes events again', async () => (await post(varve)) === 201);

/** Producers that send all the time, and never send an event twice. */
function produce(varve: TestServer) {
  const acknowledged: { runId: string; sentAt: number; answeredAt: number }[] = [];
  const statuses = new Set<number>();
  let isStopped = false;
  const producers = [1, 2, 3, 4].map(async () => {
    while (!isStopped) {
      const body = event();
      const sentAt = performance.now();
      const status = await post(varve, body);
      statuses.add(status);
      if (status === 201) acknowledged.push({ runId: body.run.runId, sentAt, answeredAt: performance.now() });
      await sleep(status === 201 ? 10 : 100);
    }
  });
  const stop = async () => {
    isStopped = true;
    await Promise.all(producers);
  };
  return { acknowledged, statuses, stop };
}

// One at a time, since starting other clusters would slow the failover that is being timed.
const onOwnClusters = POSTGRES_PROGRAMS ? test : test.skip;

onOwnClusters.each([
  ['crashes', 'two hosts'],
  ['goes silent', 'two hosts'],
  ['goes silent', 'one address'],
])('when the primary %s behind %s, no acknowledged event is lost and writes resume in 10 s', (fault, place) =>
  withPair(async ({ primary, standby, relay, serve }) => {
    const varve = await serve(relay.host, ...(place === 'two hosts' ? [hostOf(standby)] : []));
    // All of the pool's connections are open when it happens.
    await Promise.all(Array.from({ length: 10 }, () => rowsOf(varve, 'SELECT pg_sleep(0.2)')));
    const { acknowledged, statuses, stop } = produce(varve);
    try {
      await until('events flow', () => acknowledged.length >= 20);
      const failedAt = performance.now();
      if (fault === 'crashes') relay.network.refuse();
      else if (place === 'two hosts') relay.network.silence();
      else relay.network.forget();
      relay.network.pointAt(standby.port);
      await primary.crash();
      await promote(standby);
      const resumed = () => acknowledged.filter(({ sentAt }) => sentAt > failedAt);
      await until('events flow again', () => resumed().length >= 20);
      expect(resumed()[19].answeredAt - failedAt).toBeLessThan(10_000);
    } finally {
      await stop();
    }

    const stored = (await onPostgres('SELECT run_id FROM events', standby.url)).map((row) => row.run_id);
    expect(stored).toEqual(expect.arrayContaining(acknowledged.map(({ runId }) => runId)));
    expect([201, 503]).toEqual(expect.arrayContaining([...statuses]));
    expect((await verify(varve)).faults).toEqual([]);
  }),
);

onOwnClusters('a host that takes no writes is not ready, and is left as soon as another does', () =>
  withPair(async ({ primary, standby, relay, serve }) => {
    await expect(serve(hostOf(standby))).rejects.toThrow(`127.0.0.1 port ${standby.port}: it is a standby`);
    const varve = await serve(hostOf(standby), relay.host);
    expect(await post(varve)).toBe(201);

    relay.network.pointAt(standby.port);
    relay.network.refuse();
    relay.network.mend();
    expect([await post(varve), await readiness(varve), await readiness(varve)]).toEqual([503, 503, 503]);
    relay.network.pointAt(primary.port);
    expect([await post(varve), await readiness(varve)]).toEqual([201, 200]);

    // A switchover begins so, and the connections that are open stay open.
    await configure(primary, 'default_transaction_read_only', 'on');
    expect([await readiness(varve), await post(varve)]).toEqual([503, 503]);
    await promote(standby);
    expect([await post(varve), await readiness(varve)]).toEqual([201, 200]);
  }),
);

onOwnClusters('an event that is sent again is not acknowledged before the standby has it', () =>
  withPair(async ({ primary, standby, serve }) => {
    const varve = await serve(hostOf(primary));
    const body = event();
    const WAITING = `FROM pg_stat_activity WHERE wait_event = 'SyncRep'`;
    const isWaiting = async () => (await onPostgres(`SELECT ${WAITING}`, primary.url)).length > 0;
    await standby.crash();
    const first = post(varve, body);
    await until('the commit waits for the standby', isWaiting);
    await onPostgres(`SELECT pg_terminate_backend(pid) ${WAITING}`, primary.url);
    expect(await first).toBe(503);
    expect(await onPostgres('SELECT FROM events', primary.url)).toHaveLength(1);

    let status: number | undefined;
    const again = post(varve, body).then((answer) => (status = answer));
    await until('it waits or is answered', async () => status !== undefined || (await isWaiting()));
    expect(status).toBeUndefined();
    await standby.start();
    expect(await again).toBe(201);
  }),
);

onOwnClusters('after a failover to a standby that lagged, nothing rests on the commits that were lost', () =>
  withPair(async ({ primary, standby, serve }) => {
    const varve = await serve(hostOf(primary), hostOf(standby));
    const other = await serve(hostOf(primary), hostOf(standby));
    await varve.send(event('kept'));
    await configure(primary, 'synchronous_standby_names', '');
    await standby.crash();
    for (const input of ['in', 'in']) await varve.send(event(input));
    await primary.crash();
    await standby.start();
    await promote(standby);

    // The other server takes the ledger past the commit that the first one last saw.
    for (const job of ['a', 'b', 'c', 'd'])
      await until(
        'it takes events',
        async () => (await post(other, events.run({ job, at: '2026-01-01' }))) === 201,
      );
    await recovery(varve);
    expect(await verify(varve)).toMatchObject({ faults: [], checked: { events: 6 } });
  }),
);
