import { inspect } from 'node:util';
import request from 'supertest';
import { GroupMember } from '../../apps/server/src/kafka/group-member.js';
import { measureLag } from '../../apps/server/src/kafka/lag.js';
import { readKafkaSettings } from '../../apps/server/src/kafka/settings.js';
import { openLog } from '../../apps/server/src/observe/log.js';
import { serving, varve } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { eventsIn } from '../support/events.js';
import { ownPostgres, POSTGRES_PROGRAMS, until as eventually } from '../support/machine.js';
import { startTestServer } from '../support/server.js';
import { newStore, onPostgres, scratchFolder, type TestStore } from '../support/store.js';
import { type Broker, newBroker, USER } from './kafka/broker.js';
import { faultyProxy } from './kafka/faults.js';
import { recipePython } from './kafka/tools.js';
import { Topic } from './kafka/topic.js';
import { JOBS, startTraffic } from './kafka/traffic.js';

// Starting a server is the greater part of this file's time, so tests share one where they can.

type Place = Pick<TestStore, 'dataDir' | 'databaseUrl'>;
type Server = Awaited<ReturnType<typeof serving>> & { api: Client };

let broker: Broker;
const servers: Server[] = [];
const keys = new Map<Place, string>();

beforeAll(async () => {
  [broker] = await Promise.all([newBroker(), recipePython()]);
  await broker.start();
}, 600_000);
const killServers = () => Promise.all(servers.splice(0).map((server) => server.stop('SIGKILL')));
afterAll(() => Promise.all([killServers(), broker.kill()]));

const settingsFor = (topics: Topic[]) => ({
  VARVE_KAFKA_BROKERS: broker.plain,
  VARVE_KAFKA_TOPICS: topics.map(({ name }) => name).join(),
  VARVE_KAFKA_GROUP: topics[0].name,
  VARVE_KAFKA_SESSION_SECONDS: '3',
});

const secure = (mechanism: string) => ({
  VARVE_KAFKA_BROKERS: broker.secure,
  VARVE_KAFKA_TLS_CA_FILE: broker.certificates.ca,
  VARVE_KAFKA_TLS_CERT_FILE: broker.certificates.client.cert,
  VARVE_KAFKA_TLS_KEY_FILE: broker.certificates.client.key,
  VARVE_KAFKA_SASL_MECHANISM: mechanism,
  VARVE_KAFKA_SASL_USERNAME: USER.name,
  VARVE_KAFKA_SASL_PASSWORD: USER.password,
});

const grant = ({ api }: Server, { name }: Topic, namespaces: string[] | null = null) =>
  api.graphql(
    `mutation ($namespaces: [String!]) {
      grantRoles(principal: "kafka:${name}", roles: [PRODUCER], namespaces: $namespaces) { commit }
    }`,
    { namespaces },
  );

async function consuming(topics: Topic[], place: Place, env = {}, isGranted = true): Promise<Server> {
  const started = await serving(place, undefined, { env: { ...settingsFor(topics), ...env } });
  if (started.client().key) keys.set(place, started.client().key);
  const server = {
    ...started,
    // Of servers that start together, any may be the one that shows the key.
    get api() {
      return started.client(keys.get(place));
    },
  };
  servers.push(server);
  if (isGranted) {
    await until('the key is shown', () => keys.has(place));
    for (const topic of topics) await grant(server, topic);
  }
  return server;
}

const until = (what: string, holds: () => unknown) =>
  eventually(() => [what, ...servers.map(({ output }) => output.stderr.slice(-1500))].join('\n'), holds);
const caughtUp = (topic: Topic, group?: string) =>
  until('caught up', async () => (await topic.lag(group)) === 0);
/** From now on, unless told from where. */
const logs = (server: Server, text: string | RegExp, from = server.output.stderr.length) =>
  until(`logged ${text}`, () => server.output.stderr.slice(from).match(text));
const logged = (server: Server, text: string | RegExp) => logs(server, text, 0);

async function eventsOf(api: Client, job: string) {
  const query = `query ($of: NodeRef!, $after: String) {
    events(of: $of, first: 1000, after: $after) { nextCursor items { runId type sender } }
  }`;
  const stored: { runId: string; type: string; sender: string }[] = [];
  let after = null;
  do {
    const { events } = await api.graphql(query, { of: { name: job }, after });
    stored.push(...events.items);
    after = events.nextCursor;
  } while (after !== null);
  return stored;
}

/** The events of the topic's job, as `runId type`, sorted. Each must have come from the topic. */
async function storedFrom(api: Client, topic: Topic) {
  const stored = await eventsOf(api, topic.name);
  expect(new Set(stored.map(({ sender }) => sender))).toEqual(new Set([`kafka:${topic.name}`]));
  return stored.map(({ runId, type }) => `${runId} ${type}`).sort();
}

async function rejectsOf(api: Client) {
  const { rejects } = await api.graphql(
    '{ rejects { items { transport topic partition offset sender reason body } } }',
  );
  return rejects.items.sort((a, b) => a.offset - b.offset);
}

const eventOf = (topic: Topic, runId: string) =>
  JSON.stringify(eventsIn('shop').run({ job: topic.name, at: '2026-01-01', runId }));
const newTopic = (config?: Record<string, string>) => new Topic(broker).create(config);

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `run${n}`);
const completed = (runIds: string[]) => runIds.map((runId) => `${runId} COMPLETE`).sort();

describe('one server, on the embedded store', () => {
  const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];
  const env = { VARVE_MAX_BODY_MB: '0.01' };
  const topics: Record<string, Topic> = {};
  let store: TestStore;
  let server: Server;
  let sentEarly: string[];
  const read = (topic: Topic) => caughtUp(topic, topics.early.name);

  beforeAll(async () => {
    for (const name of ['early', 'bad', 'trimmed', ...CODECS]) topics[name] = await newTopic();
    // The broker compresses with Java's codecs what comes to a topic that names one.
    for (const codec of CODECS) topics[`${codec} by Java`] = await newTopic({ 'compression.type': codec });
    topics.late = new Topic(broker);
    sentEarly = await topics.early.emit(3);
    store = await newStore();
    server = await consuming(Object.values(topics), store, { ...env, ...secure('SCRAM-SHA-256') });
  });
  afterAll(() => killServers().then(() => store.remove()));

  test('reads the recipe from the earliest offset, over TLS', async () => {
    await read(topics.early);
    expect(await storedFrom(server.api, topics.early)).toEqual(sentEarly.sort());
    expect((await server.api.upstream('shop.marts.orders')).pairs).toEqual([
      'shop.raw.orders > shop.marts.orders',
    ]);
    await logged(server, `${topics.late.name} does not exist yet`);
    await (await topics.late.create()).write(0, [eventOf(topics.late, 'one')]);
  });

  test.each(CODECS)('reads %s, as librdkafka and as Java write it', async (codec) => {
    const [byProducer, byBroker] = [topics[codec], topics[`${codec} by Java`]];
    const sent = await byProducer.emit(100, {
      flush: false,
      config: { 'linger.ms': 1000, 'compression.type': codec },
    });
    // Long enough for several blocks.
    await byBroker.write(
      0,
      numbered(300).map((runId) => eventOf(byBroker, runId)),
    );
    await Promise.all([read(byProducer), read(byBroker)]);
    expect(await storedFrom(server.api, byProducer)).toEqual(sent.sort());
    expect(await storedFrom(server.api, byBroker)).toEqual(completed(numbered(300)));
  });

  test('reads a topic that was made after it started', async () => {
    await read(topics.late);
    expect(await storedFrom(server.api, topics.late)).toEqual(['one COMPLETE']);
  });

  async function expectBadOnesRejected() {
    const { bad } = topics;
    await read(bad);
    expect(await storedFrom(server.api, bad)).toEqual(['first COMPLETE', 'last COMPLETE']);
    const place = { transport: 'KAFKA', topic: bad.name, partition: 1, sender: `kafka:${bad.name}` };
    expect(await rejectsOf(server.api)).toEqual([
      {
        ...place,
        offset: '1',
        reason: expect.stringContaining('malformed JSON'),
        body: '{"password":"***",\0',
      },
      { ...place, offset: '2', reason: 'the body is empty', body: '' },
      { ...place, offset: '3', reason: expect.stringContaining('tombstone'), body: null },
      { ...place, offset: '4', reason: expect.stringContaining('VARVE_MAX_BODY_MB'), body: null },
      { ...place, offset: '5', reason: expect.stringContaining('eventTime'), body: '{"job":{}}' },
      {
        ...place,
        offset: '6',
        reason: expect.stringContaining('offsets 6 to 70 is past the limit of 64 MB'),
        body: null,
      },
      { ...place, offset: '71', reason: expect.stringContaining('not valid UTF-8'), body: null },
    ]);
  }

  test('lists bad messages, and a batch that is too large to unzip, and goes on', async () => {
    const { bad } = topics;
    await bad.write(1, [
      eventOf(bad, 'first'),
      '{"password":"hunter2",\0',
      '',
      null,
      'x'.repeat(20_000),
      '{"job":{}}',
    ]);
    await bad.write(1, Array(65).fill(' '.repeat(2 ** 20)), 'gzip');
    await bad.write(1, [Buffer.from(eventOf(bad, 'Zürich'), 'latin1'), eventOf(bad, 'last')]);
    await expectBadOnesRejected();
  });

  describe('stopped and started again', () => {
    beforeAll(async () => {
      const { early, bad, trimmed } = topics;
      await trimmed.write(0, [eventOf(trimmed, 'read')]);
      await read(trimmed);
      expect((await server.stop()).status).toBe(0);
      await bad.rewind(early.name, 1);
      await trimmed.write(0, [eventOf(trimmed, 'removed'), eventOf(trimmed, 'kept')]);
      await trimmed.trim(0, 2n);
    });

    test('a command consumes nothing meanwhile', async () => {
      const { early, bad, trimmed } = topics;
      const { status, stderr } = await varve(store, ['rejects'], { env: settingsFor([early, bad, trimmed]) });
      expect([status, stderr, await trimmed.lag(early.name), await bad.lag(early.name)]).toEqual([
        0,
        '',
        2,
        73,
      ]);
    });

    test('logs and passes an offset that retention has removed', async () => {
      server = await consuming(Object.values(topics), store, env);
      await read(topics.trimmed);
      expect(server.output.stderr).toContain('no longer has offset 1');
      expect(await storedFrom(server.api, topics.trimmed)).toEqual(['kept COMPLETE', 'read COMPLETE']);
    });

    test('lists no bad message twice', expectBadOnesRejected);
  });
});

describe('behind a proxy', () => {
  let proxy: Awaited<ReturnType<typeof faultyProxy>>;
  let store: TestStore;
  const behindProxy = (topic: Topic, isGranted?: boolean) =>
    consuming([topic], store, { VARVE_KAFKA_BROKERS: proxy.address }, isGranted);
  beforeEach(async () => {
    proxy = await faultyProxy(broker.proxied);
    store = await newStore();
  });
  afterEach(async () => {
    await killServers();
    await Promise.all([proxy.stop(), store.remove()]);
  });

  test('a broker that speaks Fetch 12 at most is read, once its topic is a producer and within its namespaces', async () => {
    proxy.newestFetch = 12;
    const topic = await newTopic();
    const outside = JSON.stringify(eventsIn('bank').run({ job: 'filing', at: '2026-01-01' }));
    await topic.write(0, [eventOf(topic, 'inside'), outside]);
    const server = await behindProxy(topic, false);
    await logged(server, `varve access grant kafka:${topic.name} producer`);
    await logged(server, 'Joined the Kafka group');
    expect([proxy.fetchVersions.size, await topic.lag()]).toEqual([0, 2]);

    await grant(server, topic, ['shop']);
    await caughtUp(topic);
    expect(await storedFrom(server.api, topic)).toEqual(['inside COMPLETE']);
    expect(await rejectsOf(server.api)).toMatchObject([
      { reason: expect.stringContaining('namespace bank') },
    ]);
    expect([...proxy.fetchVersions]).toEqual([12]);
  });

  test('a partition that fails holds up no other, and is read once it is back', async () => {
    const topic = await newTopic();
    proxy.fault = 'no leader';
    const server = await behindProxy(topic);
    const sent: string[] = [];
    const write = (partition: number) => {
      sent.push(`run${sent.length}`);
      return topic.write(partition, [eventOf(topic, sent.at(-1)!)]);
    };
    for (const [fault, cause] of [
      ['no leader', 'has no leader'],
      ['fetch error', 'UNKNOWN_LEADER_EPOCH'],
      ['dead leader', 'node id 7'],
    ] as const) {
      proxy.fault = fault;
      await logged(server, cause);
      for (const partition of [2, 0, 1]) await write(partition);
      await until('the others are read', async () => (await topic.lag()) === 1);
      expect(await storedFrom(server.api, topic)).toEqual(completed(sent.toSpliced(-3, 1)));
      proxy.fault = null;
      await caughtUp(topic);
    }
    expect(await storedFrom(server.api, topic)).toEqual(completed(sent));
    expect(server.output.stderr).not.toContain('Kafka is not available');
  });
});

test("the group's lag is measured before it has a member", async () => {
  const topic = await newTopic();
  await topic.write(
    1,
    ['a', 'b', 'c'].map((runId) => eventOf(topic, runId)),
  );
  await topic.trim(1, 1n);
  const settings = readKafkaSettings(settingsFor([topic, new Topic(broker)]), [])!;
  expect(await measureLag(settings, new AbortController().signal)).toEqual(
    [
      ['0', '0'],
      ['1', '3'],
      ['0', '0'],
    ].map(([next, end], partition) => ({ topic: topic.name, partition, next, end })),
  );
});

describe('over TLS with a client certificate', () => {
  async function firstPoll(env: object) {
    const topic = await newTopic();
    await topic.write(0, ['one']);
    const settings = readKafkaSettings({ ...settingsFor([topic]), ...env }, [])!;
    const member = new GroupMember(settings, openLog('silent'), new AbortController().signal);
    return member.poll(100).finally(() => member.leave());
  }

  test.each(['PLAIN', 'SCRAM-SHA-512'])('%s is let in', async (mechanism) => {
    expect(await firstPoll(secure(mechanism))).toMatchObject([{ offset: 0n, value: Buffer.from('one') }]);
  });

  test.each([
    ['an unknown authority', { VARVE_KAFKA_TLS_CA_FILE: '' }, /unable to verify|self.signed/],
    [
      'no client certificate',
      { VARVE_KAFKA_TLS_CERT_FILE: '', VARVE_KAFKA_TLS_KEY_FILE: '' },
      /certificate|closed/i,
    ],
  ])('%s is not', async (_, wrong, cause) => {
    const outcome = await firstPoll({ ...secure('PLAIN'), ...wrong }).catch((error) =>
      inspect(error, { depth: 9 }),
    );
    expect(outcome).toMatch(cause);
  });
});

(POSTGRES_PROGRAMS ? describe : describe.skip)('on a PostgreSQL server of its own', () => {
  let postgres: Awaited<ReturnType<typeof ownPostgres>>;
  beforeAll(async () => void (postgres = await ownPostgres()));
  afterEach(killServers);
  afterAll(() => postgres.remove());

  async function newDatabase(name: string): Promise<TestStore> {
    await onPostgres(`CREATE DATABASE ${name}`, postgres.url);
    return {
      dataDir: scratchFolder(),
      databaseUrl: postgres.url.replace(/\w+$/, name),
      remove: async () => {},
    };
  }

  test('offsets are committed for just what is stored: with no login, while writes fail, and at SIGTERM', async () => {
    const [topic, store] = [await newTopic(), await newDatabase('offsets')];
    const sql = (statement: string) => onPostgres(statement, store.databaseUrl);
    await topic.write(0, [eventOf(topic, 'one'), 'bad']);

    const refused = await consuming([topic], store, {
      ...secure('PLAIN'),
      VARVE_KAFKA_SASL_PASSWORD: 'hunter2',
    });
    await logged(refused, /SASL authentication failed[^]*SASL authentication failed/);
    expect((await refused.api.store()).events).toBe(0);
    expect(await refused.stop()).toMatchObject({
      status: 0,
      stderr: expect.not.stringMatching(/hunter2|horse/),
    });

    await sql(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN RAISE disk_full USING MESSAGE = 'no room in ' || TG_TABLE_NAME; END $$`);
    const fail = (table: string) =>
      sql(`CREATE TRIGGER fail BEFORE INSERT ON ${table} EXECUTE FUNCTION fail()`);
    await Promise.all(['events', 'rejects'].map(fail));
    const waiting = await consuming([topic], store);
    await logged(waiting, /no room in events.*waiting for the database/);
    const health = async () =>
      (await waiting.api.graphql('{ health { kafka { reachable lag partitions { partition } } } }')).health
        .kafka;
    await until('the lag is known', async () => (await health())?.reachable);
    expect(await health()).toEqual({
      reachable: true,
      lag: 2,
      partitions: [0, 1, 2].map((partition) => ({ partition })),
    });
    await sql('DROP TRIGGER fail ON events');
    await logged(waiting, /no room in rejects.*waiting for the database/);
    expect((await waiting.stop()).status).toBe(0);
    expect(await topic.lag()).toBe(2);

    const again = await consuming([topic], store);
    await logged(again, 'waiting for the database');
    await sql('DROP TRIGGER fail ON rejects');
    await caughtUp(topic);
    expect(await storedFrom(again.api, topic)).toEqual(['one COMPLETE']);
    expect(await rejectsOf(again.api)).toMatchObject([{ body: 'bad' }]);

    // The first commit of a backlog of several fetches is still being written when the signal comes.
    await sql(`CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(2); RETURN NULL; END $$;
      CREATE TRIGGER slow BEFORE INSERT ON events EXECUTE FUNCTION slow()`);
    for (const batch of 'abc')
      await topic.write(
        1,
        numbered(10).map((n) => eventOf(topic, batch + n).padEnd(60_000)),
      );
    await until(
      'a write is under way',
      async () => (await sql(`SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'`)).length,
    );
    expect((await again.stop()).status).toBe(0);
    const [{ stored }] = await sql('SELECT count(*)::int - 1 AS stored FROM events');
    expect([10, 20]).toContain(stored);
    expect(await topic.lag()).toBe(30 - stored);
  });

  // It comes last, since it leaves the broker dead.
  test('three servers lose and double nothing while they, the database and the broker are killed', async () => {
    const [topic, store] = [await newTopic(), await newDatabase('cluster')];
    const live = await Promise.all([1, 2, 3].map(() => consuming([topic], store)));
    const partitionsOf = ({ output }: Server) =>
      [...output.stderr.matchAll(/"partitions":\[([\d,]+)\]/g)].at(-1)?.[1].split(',') ?? ['none'];
    const takenBy = async ({ url, api }: Server, transport: string) => {
      const { text } = await request(url).get('/metrics').auth(api.key, { type: 'bearer' });
      return Number(
        new RegExp(`^varve_intake_events_total.*"${transport}".*"accepted"} (\\d+)`, 'm').exec(text)?.[1] ??
          0,
      );
    };
    const eachTakes = (transport: string) =>
      Promise.all(
        live.map(async (server) => {
          const before = await takenBy(server, transport);
          await until(
            `it takes more by ${transport}`,
            async () => (await takenBy(server, transport)) > before + 2,
          );
        }),
      );
    const graphOf = async (api: Client, commit?: string) => ({
      flows: await Promise.all(JOBS.map((job) => api.history(job, ['flow'], { commit }))),
      walks: await Promise.all(
        ['2025-03-01', '2025-08-01', '2026-01-15'].map(async (asOf) => {
          const { edges, gaps } = await api.upstream(`table${JOBS.length}`, { at: { asOf, commit } });
          return { edges, gaps };
        }),
      ),
    });
    const pins = new Map<string, object>();
    /** Waits until the live servers share the partitions and all take events both ways, then pins an answer. */
    const settle = async () => {
      await until(
        'each partition has one reader',
        () => live.flatMap(partitionsOf).sort().join() === '0,1,2',
      );
      await Promise.all([eachTakes('http'), eachTakes('kafka')]);
      const { commit } = await live[0].api.store();
      pins.set(commit, await graphOf(live[0].api, commit));
    };

    const traffic = startTraffic(topic, () => live.map(({ api }) => api));
    try {
      await settle();

      await live[0].stop('SIGKILL');
      live.shift();
      await settle();

      await postgres.crash();
      await until('HTTP is told to come back', () => traffic.statuses.has(503));
      await postgres.start();
      await settle();

      await Promise.all([...live.map((server) => logs(server, 'Kafka is not available')), broker.kill()]);
      await eachTakes('http');
      const newcomer = await consuming([topic], store, secure('SCRAM-SHA-512'));
      await logged(newcomer, 'ECONNREFUSED');
      live.push(newcomer);
      await broker.start();
      await settle();

      expect((await live[0].stop()).status).toBe(0);
      live.shift();
      await settle();
      await traffic.stop();
    } finally {
      await traffic.stop({ abandon: true });
    }
    await caughtUp(topic);

    const { acknowledged, statuses } = traffic;
    expect([...statuses].sort()).toEqual([201, 503]);
    const stored = (await Promise.all(JOBS.map((job) => eventsOf(live[0].api, job)))).flat();
    expect(stored.map(({ runId, type }) => `${runId} ${type}`).sort()).toEqual(
      acknowledged.map(({ run, eventType }) => `${run.runId} ${eventType}`).sort(),
    );
    expect(await rejectsOf(live[0].api)).toEqual([]);

    const single = await startTestServer({ store: await newDatabase('single') });
    const expected = await single
      .sendBatch(acknowledged.toSorted((a, b) => a.eventTime.localeCompare(b.eventTime)))
      .then(() => graphOf(single))
      .finally(() => single.stop());
    expect(expected.flows.map(({ length }) => length >= 9)).toEqual(JOBS.map(() => true));
    expect(new Set([...pins.values()].map((pin) => JSON.stringify(pin))).size).toBeGreaterThan(1);
    for (const { api } of live) {
      expect(await graphOf(api)).toEqual(expected);
      for (const [commit, answer] of pins) expect(await graphOf(api, commit)).toEqual(answer);
    }
    expect(await varve(store, ['verify'])).toMatchObject({ status: 0 });

    await broker.kill();
    expect((await Promise.all(live.map((server) => server.stop()))).map(({ status }) => status)).toEqual([
      0, 0,
    ]);
  });
});
