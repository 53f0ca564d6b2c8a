import request from 'supertest';
import { freshEvents } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer({ env: { VARVE_MAX_BODY_MB: '2', VARVE_LOG_LEVEL: 'silent' } });

const FIELDS = 'id at transport route topic partition offset sender reason replayable body';
const page = async (variables = {}) => {
  const query = `query ($first: Int! = 100, $after: String) {
    rejects(first: $first, after: $after) { total nextCursor items { ${FIELDS} } }
  }`;
  return (await varve.graphql(query, variables)).rejects;
};
const listed = async () => (await page()).items;
const replay = async (variables = {}) => {
  const query = `mutation ($ids: [ID!], $body: String) {
    replayRejects(ids: $ids, body: $body) { accepted refused { id reason } }
  }`;
  return (await varve.graphql(query, variables)).replayRejects;
};
const discard = async (ids?: string[]) =>
  (await varve.graphql('mutation ($ids: [ID!]) { discardRejects(ids: $ids) }', { ids })).discardRejects;
const post = (body: string | object, route = '') => varve.post(`/api/v1/lineage${route}`).send(body);
const execute = (statement: string) => varve.server.ledger.prisma.$executeRawUnsafe(statement);

function sample() {
  const { run, ref } = freshEvents();
  const event = run({ job: 'load', at: '2026-01-01', inputs: ['a'], outputs: ['b'] });
  const stored = async () =>
    (
      await varve.graphql('query ($of: NodeRef!) { events(of: $of) { items { sender } } }', {
        of: ref('load'),
      })
    ).events.items;
  return { event, timeless: { ...event, eventTime: undefined }, stored };
}

beforeEach(() => discard());

test('a refused event is listed with its reason, and makes no commit', async () => {
  const [{ timeless }, before] = [sample(), await varve.store()];
  const { body: refusal } = await post(timeless).expect(400);
  const [reject, ...others] = await listed();
  expect(reject).toMatchObject({
    transport: 'HTTP',
    route: '/api/v1/lineage',
    topic: null,
    sender: 'admin',
    reason: refusal.message,
    replayable: true,
    body: JSON.stringify(timeless),
  });
  expect(Math.abs(Date.parse(reject.at) - Date.now())).toBeLessThan(60_000);
  expect(others).toEqual([]);
  expect(await varve.store()).toEqual(before);
});

test('of a mixed batch, only the bad events are listed', async () => {
  const { event, timeless } = sample();
  await post([7, event, timeless], '/batch').expect(200);
  expect(await listed()).toMatchObject([
    { route: '/api/v1/lineage/batch', body: JSON.stringify(timeless) },
    { route: '/api/v1/lineage/batch', body: '7' },
  ]);
});

test('a request with no key is no reject', async () => {
  await request(varve.url).post('/api/v1/lineage').send('{').expect(401);
  expect(await listed()).toEqual([]);
});

/** Makes the store raise an error with this SQLSTATE for each new row of the table that meets the condition. */
async function whileFailing(table: string, condition: string, state: string, work: () => Promise<unknown>) {
  await execute(
    `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE SQLSTATE '${state}'; END $$`,
  );
  await execute(
    `CREATE TRIGGER fail BEFORE INSERT ON ${table} FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION fail()`,
  );
  try {
    await work();
  } finally {
    await execute('DROP FUNCTION fail CASCADE');
  }
}
const [DISK_FULL, BAD_DATA] = ['53100', '22000'];

test('a 503 is no reject', async () => {
  await whileFailing('events', 'true', DISK_FULL, () => post(sample().event).expect(503));
  expect(await listed()).toEqual([]);
});

test('the answer is the same where the reject cannot be recorded', async () => {
  await whileFailing('rejects', 'true', DISK_FULL, async () => {
    expect((await post('').expect(400)).body.message).toBe('the body is empty');
    expect((await post([sample().event, 7], '/batch').expect(200)).body.summary.successful).toBe(1);
  });
  expect(await listed()).toEqual([]);
});

test('secrets are masked, whether or not the body is JSON', async () => {
  const body = '{"password":"hunter2","uri":"postgres://etl:hunter2@db/x"}';
  await post(body).expect(400);
  await post(body.slice(0, -1)).expect(400);
  await post({ ...sample().event, eventTime: 'a://b:hunter2@c' }).expect(400);
  const rejects = await listed();
  const masked = '{"password":"***","uri":"postgres://etl:***@db/x"}';
  expect(rejects.slice(1).map((reject) => reject.body)).toEqual([masked.slice(0, -1), masked]);
  expect(JSON.stringify(rejects)).not.toContain('hunter2');
});

test('a NUL is kept', async () => {
  await post('{"a":\0}').expect(400);
  expect(await listed()).toMatchObject([
    { body: '{"a":\0}', reason: expect.stringContaining('malformed JSON') },
  ]);
});

test('a body that is too large to keep, or to read, is not replayable', async () => {
  await post('x'.repeat(2 ** 20)).expect(400);
  await post('x'.repeat(2 ** 20 + 1)).expect(400);
  await post('x'.repeat(2 ** 21 + 1)).expect(413);
  const rejects = await listed();
  expect(rejects.map(({ replayable, body }) => [replayable, body?.length])).toEqual([
    [false, undefined],
    [false, undefined],
    [true, 2 ** 20],
  ]);
  const [{ id, reason }] = rejects;
  expect(await replay({ ids: [id] })).toEqual({ accepted: [], refused: [{ id, reason }] });
});

test('the list keeps the latest 1,000, and pages through them', async () => {
  const numbers = Array.from({ length: 1200 }, (_, index) => index);
  await post(numbers.slice(0, 1100), '/batch').expect(200);
  await post(numbers.slice(1100), '/batch').expect(200);
  const bodies: number[] = [];
  let after = null;
  do {
    const { items, total, nextCursor } = await page({ after });
    expect(total).toBe(1000);
    bodies.push(...items.map(({ body }) => Number(body)));
    after = nextCursor;
  } while (after !== null);
  expect(bodies).toEqual(numbers.slice(200).reverse());
});

describe('a replay', () => {
  const asIfFrom = async (name: string) =>
    execute(`UPDATE rejects SET sender = ${(await varve.server.ledger.principal(name)).id}`);

  test('stores what is sound under its first sender, and keeps the rest with a new reason', async () => {
    const { event, stored } = sample();
    await post([event]).expect(400);
    await post([7]).expect(400);
    await asIfFrom('scheduler');
    const [bad, good] = await listed();
    const refused = [{ id: bad.id, reason: '[0]: an event must be a JSON object' }];
    expect(await replay()).toEqual({ accepted: [good.id], refused });
    expect(await listed()).toMatchObject(refused);
    expect(await stored()).toEqual([{ sender: 'scheduler' }]);
  });

  test("takes a mended body as the caller's, and keeps the first body if that fails too", async () => {
    const { event, timeless, stored } = sample();
    await post(timeless).expect(400);
    await asIfFrom('scheduler');
    const [{ id, body }] = await listed();
    await replay({ ids: [id], body: '' });
    expect(await listed()).toMatchObject([
      { id, body, sender: 'scheduler', reason: 'as mended: the body is empty' },
    ]);
    expect(await replay({ ids: [id], body: JSON.stringify(event) })).toEqual({ accepted: [id], refused: [] });
    expect(await listed()).toEqual([]);
    expect(await stored()).toEqual([{ sender: 'admin' }]);
  });

  test('gets past an event that the store fails on', async () => {
    const [first, second] = [sample(), sample()];
    await post([first.event, second.event]).expect(400);
    await whileFailing('events', `NEW.run_id = '${first.event.run.runId}'`, BAD_DATA, replay);
    expect(await listed()).toMatchObject([
      { reason: expect.stringMatching(/^\[0\]: Varve failed to store it/) },
    ]);
    expect(await second.stored()).toHaveLength(1);
  });

  test('leaves the list alone while the store is unavailable', async () => {
    await post([sample().event]).expect(400);
    const before = await listed();
    await expect(whileFailing('events', 'true', DISK_FULL, replay)).rejects.toMatchObject({
      code: 'UNAVAILABLE',
    });
    expect(await listed()).toEqual(before);
  });

  test.each([
    [{ body: '{}' }, 'BAD_USER_INPUT'],
    [{ ids: ['one'] }, 'BAD_USER_INPUT'],
    [{ ids: ['999999'] }, 'NOT_FOUND'],
  ])('refuses %j', async (variables, code) => {
    await expect(replay(variables)).rejects.toMatchObject({ code });
  });
});

test('rejects are discarded by id, or all at once', async () => {
  await post([1, 2, 3], '/batch').expect(200);
  expect(await discard([])).toBe(0);
  expect(await discard([(await listed())[1].id])).toBe(1);
  expect(await listed()).toMatchObject([{ body: '3' }, { body: '1' }]);
  expect(await discard()).toBe(2);
});
