import { request as httpRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import request from 'supertest';
import { asUuid, sha256 } from '#model';
import { freshEvents, schema } from '../support/events.js';
import { asOwner, verify } from '../support/integrity.js';
import { sharedServer, withServer } from '../support/server.js';

const varve = sharedServer();
const job = { job: 'load', at: '2026-01-01', inputs: ['a'], outputs: ['b'] };

const EVENTS = `query ($of: NodeRef!) { events(of: $of) { items { at type runId body warnings sender } } }`;
const eventsOf = async (of: object) => (await varve.graphql(EVENTS, { of })).events.items;

/** Sends the chunks with no Content-Length. */
function stream(path: string, chunks: Buffer[], headers: object = {}, server = varve) {
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    const all = {
      authorization: `Bearer ${server.key}`,
      'content-type': 'application/json; charset=UTF-8',
      ...headers,
    };
    const sending = httpRequest(server.url + path, { method: 'POST', headers: all }, async (response) => {
      resolve({ status: response.statusCode!, body: Buffer.concat(await response.toArray()).toString() });
    }).on('error', reject);
    for (const chunk of chunks) sending.write(chunk);
    sending.end();
  });
}

describe('one event', () => {
  test('is answered 201 with a commit at which it shows, and records its sender', async () => {
    const { run, ref } = freshEvents();
    const { status, body } = await varve.post('/api/v1/lineage').send(run(job));
    expect([status, body.duplicate, body.warnings]).toEqual([201, false, []]);
    expect((await varve.upstream(ref('b'), { at: { commit: body.commit } })).pairs).toEqual(['a > b']);
    expect(await eventsOf(ref('load'))).toMatchObject([{ type: 'COMPLETE', sender: 'admin' }]);
  });

  test('comes gzipped and chunked, with query parameters, as Java sends it', async () => {
    const { run, ref } = freshEvents();
    const zipped = gzipSync(JSON.stringify(run(job)));
    const chunks = [zipped.subarray(0, 9), zipped.subarray(9)];
    expect(
      (await stream('/api/v1/lineage?api-version=1', chunks, { 'content-encoding': 'gzip' })).status,
    ).toBe(201);
    expect((await varve.upstream(ref('b'))).pairs).toEqual(['a > b']);
  });

  test('sent again, however laid out, stores nothing and makes no commit', async () => {
    const event = freshEvents().run(job);
    await varve.send(event);
    const before = await varve.store();
    const { status, body } = await varve.post('/api/v1/lineage').send(JSON.stringify(event, null, 4));
    expect([status, body.duplicate]).toEqual([201, true]);
    expect(await varve.store()).toEqual(before);
  });

  test.each([
    ['9007199254740993121', '9007199254740993122'],
    ['9007199254740992', '9007199254740993'],
    ['-9223372036854775807', '-9223372036854775808'],
    ['4611686018427387904', '4611686018427388000'],
    ['[1,12345678901234567.01]', '[1,12345678901234567.02]'],
  ])('with the number %s is no duplicate of one with %s', async (...numbers) => {
    const { run, ref } = freshEvents();
    const text = JSON.stringify(
      run({ ...job, runFacets: { snapshot: { note: '"1234567890123456789', id: 0 } } }),
    );
    const texts = numbers.map((number) => text.replace('"id":0', `"id":${number}`));
    const send = async (body: string) => (await varve.post('/api/v1/lineage').send(body)).body.duplicate;
    for (const one of texts) expect(await send(one)).toBe(false);
    for (const one of texts) expect(await send(one.replace('"id":', '"id" :\n '))).toBe(true);
    expect((await eventsOf(ref('load'))).map(({ body }) => body).sort()).toEqual(texts.toSorted());
  });

  test('shows all the digits of a 64-bit number in a facet', async () => {
    const { run, ref } = freshEvents();
    const text = JSON.stringify(run({ ...job, jobFacets: { snapshot: { id: 0 } } }));
    await varve
      .post('/api/v1/lineage')
      .send(text.replace('"id":0', '"id":[-9223372036854775807,1767225600000000,0.30000000000000004]'));
    const { facets } = await varve.graphql('query ($of: NodeRef!) { facets(of: $of) { name value } }', {
      of: ref('load'),
    });
    expect(facets).toContainEqual({
      name: 'snapshot',
      value: expect.objectContaining({ id: ['-9223372036854775807', 1767225600000000, 0.30000000000000004] }),
    });
  });

  test('that version 0.1.0 stored with a 64-bit number verifies, and is a duplicate only of itself', () =>
    withServer(async (old) => {
      const text = JSON.stringify(freshEvents().run({ ...job, runFacets: { snapshot: { id: 0 } } }));
      const [first, second] = [1, 2].map((n) => text.replace('"id":0', `"id":900719925474099312${n}`));
      const send = async (body: string) => (await old.post('/api/v1/lineage').send(body)).body.duplicate;
      await send(first);
      await asOwner(
        old,
        `UPDATE events SET fingerprint = '${asUuid(sha256(JSON.stringify(JSON.parse(first))))}'`,
      );
      expect([await send(first), await send(second), await send(second)]).toEqual([true, false, true]);
      expect(await verify(old)).toMatchObject({ faults: [], checked: { events: 2 } });
    }));

  test('needs no zone, UUID, type, producer or schemaURL', async () => {
    const { namespace, ref } = freshEvents();
    await varve.send({
      eventTime: '2026-01-01T10:00:00.1234567',
      run: { runId: 'run 1' },
      job: { namespace, name: 'j' },
    });
    expect(await eventsOf(ref('j'))).toMatchObject([
      { at: '2026-01-01T10:00:00.123456Z', type: 'OTHER', runId: 'run 1' },
    ]);
  });

  test('with a malformed facet is kept whole, reported, and still gives its edges', async () => {
    const { run, ref } = freshEvents();
    const event = run({
      ...job,
      outputs: [{ name: 'b', facets: { schema: { fields: [{ type: 'int' }] } } }],
    });
    const warnings = ['outputs[0].facets.schema.fields[0].name is missing; the facet is kept but not used'];
    expect((await varve.post('/api/v1/lineage').send(event)).body.warnings).toEqual(warnings);
    expect(await eventsOf(ref('load'))).toMatchObject([{ warnings, body: JSON.stringify(event) }]);
    expect((await varve.upstream(ref('b'))).pairs).toEqual(['a > b']);
  });

  test.each([
    ['NUL', 'a\0b'],
    ['half a surrogate pair', 'a\ud83db'],
    ['the character that escapes them', 'a\uFDD00000b'],
    ['SQL and array syntax', `'); DROP TABLE events; -- {"x",NULL}\\`],
    ['4,096 characters', [...Array(4096).keys()].map((n) => String.fromCharCode(0x4e00 + n)).join('')],
  ])('may hold %s in every name and text', async (_what, text) => {
    const { run, ref } = freshEvents();
    const output = {
      name: text,
      facets: { schema: { fields: [{ name: text }] }, documentation: { description: text } },
    };
    await varve.send(run({ ...job, job: text, runId: text, parent: text, outputs: [output] }));
    const dataset = { ...ref(text), kind: 'DATASET' };
    expect(await varve.node(dataset, 'name description fields { name }')).toEqual({
      name: text,
      description: text,
      fields: [{ name: text }],
    });
    expect((await varve.upstream(dataset)).edges).toMatchObject([{ from: 'a', via: text }]);
    expect(await varve.node({ ...dataset, field: text }, 'field')).toEqual({ field: text });
    expect(await eventsOf({ ...ref(text), kind: 'JOB' })).toMatchObject([{ runId: text }]);
  });

  test('is kept as received, 64-bit numbers and all, however it was packed', async () => {
    const { run, ref } = freshEvents();
    const texts = [1, 2, 3].map((day) =>
      JSON.stringify(
        run({ ...job, at: `2026-01-0${day}`, runFacets: { snapshot: { id: 0 } } }),
        null,
        1,
      ).replace('"id": 0', `"id": 900719925474099312${day}`),
    );
    await varve.post('/api/v1/lineage').send(texts[0]).expect(201);
    await varve.post('/api/v1/lineage/batch').send(`[${texts[1]} , ${texts[2]}]`).expect(200);
    expect((await eventsOf(ref('load'))).map(({ body }) => body)).toEqual(texts.toReversed());
  });

  test('of 10 MB with 5,000 columns is taken', async () => {
    const { run, ref } = freshEvents();
    const fields = Array.from({ length: 5000 }, (_, n) => ({
      name: `c${n}`,
      description: String(n).repeat(600),
    }));
    const event = run({ ...job, outputs: [{ name: 'b', facets: { schema: { fields } } }] });
    expect(JSON.stringify(event).length).toBeGreaterThan(10e6);
    await varve.send(event);
    expect((await varve.node(ref('b'), 'fields { name }')).fields).toHaveLength(5000);
  });

  test('JobEvents and DatasetEvents are told by their shape, and are declared', async () => {
    const { jobEvent, datasetEvent, ref } = freshEvents();
    await varve.send(
      { ...jobEvent(job), eventType: 'COMPLETE' },
      datasetEvent('2026-01-02', { name: 'b', facets: schema('id int') }),
    );
    expect((await varve.upstream(ref('b'))).edges).toMatchObject([
      { from: 'a', via: 'load', origins: ['DECLARED'] },
    ]);
    expect((await varve.node(ref('b'), 'fields { name type origins }')).fields).toEqual([
      { name: 'id', type: 'int', origins: ['DECLARED'] },
    ]);
  });
});

describe('a refusal names its cause and stores nothing', () => {
  const good = freshEvents().run(job);
  const many = Array.from({ length: 10_001 }, (_, n) => ({ namespace: 'n', name: `d${n}` }));
  test.each([
    ['{"eventTime": ', /^malformed JSON: Unexpected end/],
    ['{"password": hunter2}', /^malformed JSON: Unexpected token 'h'$/],
    ['', /^the body is empty$/],
    ['"text"', /^an event must be a JSON object$/],
    [[good], /send a list to \/api\/v1\/lineage\/batch$/],
    [{ ...good, eventTime: undefined }, /^eventTime is missing$/],
    [{ ...good, eventTime: 'yesterday' }, /^eventTime "yesterday" is not a date or time/],
    [{ ...good, eventType: 'DONE' }, /^eventType must be one of START, /],
    [{ ...good, run: {} }, /^run.runId is missing$/],
    [{ ...good, job: undefined }, /^job is missing$/],
    [{ ...good, job: { namespace: 'n', name: 7 } }, /^job.name must be text$/],
    [{ ...good, inputs: [{ namespace: 'n' }] }, /^inputs\[0\].name is missing$/],
    [{ ...good, job: { namespace: 'n', name: '' } }, /^job.name is empty$/],
    [{ ...good, inputs: [{ namespace: 'n', name: '' }] }, /^inputs\[0\].name is empty$/],
    [{ ...good, outputs: {} }, /^outputs must be a list$/],
    [
      { ...good, job: { namespace: 'n', name: 'x'.repeat(4097) } },
      /^job.name is past the limit of 4096 characters$/,
    ],
    [{ ...good, inputs: many }, /past the limit of 10000 datasets$/],
    [`{"a":${'['.repeat(100_000)}`, /nests past the limit of 500 levels$/],
    [`{"a":[${'0,'.repeat(3e6)}0]}`, /past the limit of 3000000 values$/],
  ])('case %#', async (body, message) => {
    const before = await varve.store();
    const response = await varve.post('/api/v1/lineage').send(body);
    expect([response.status, response.body.message]).toEqual([400, expect.stringMatching(message)]);
    expect(await varve.store()).toEqual(before);
  });

  test('a body past 32 MB is 413: declared, chunked, or only once unzipped', async () => {
    const before = await varve.store();
    const big = Buffer.from(JSON.stringify(good).padEnd(32 * 2 ** 20 + 1));
    const refusal = { status: 413, body: expect.stringContaining('past the limit of 32 MB') };
    expect(await stream('/api/v1/lineage', [big], { 'content-length': big.length })).toEqual(refusal);
    expect(await stream('/api/v1/lineage', [big])).toEqual(refusal);
    expect(await stream('/api/v1/lineage/batch', [gzipSync(big)], { 'content-encoding': 'gzip' })).toEqual(
      refusal,
    );
    expect(await varve.store()).toEqual(before);
    expect((await stream('/api/v1/lineage', [big.subarray(0, -1)])).status).toBe(201);
  });

  test('the size limit is a setting', () =>
    withServer(
      async (small) => {
        const answer = await stream('/api/v1/lineage', [Buffer.alloc(2 ** 20 + 1, ' ')], {}, small);
        expect(answer).toEqual({ status: 413, body: expect.stringContaining('1 MB') });
      },
      { env: { VARVE_MAX_BODY_MB: '1' } },
    ));

  test('broken gzip is 400, and another encoding 415', async () => {
    const cut = gzipSync(JSON.stringify(good)).subarray(0, 40);
    expect(await stream('/api/v1/lineage', [cut], { 'content-encoding': 'gzip' })).toEqual({
      status: 400,
      body: expect.stringContaining('not valid gzip'),
    });
    expect((await stream('/api/v1/lineage', [cut], { 'content-encoding': 'zstd' })).status).toBe(415);
  });
});

describe('a batch', () => {
  test('keeps its good events and reports the others by index', async () => {
    const { run, ref } = freshEvents();
    const event = run(job);
    const { status, body } = await varve
      .post('/api/v1/lineage/batch')
      .send([{ ...event, run: {} }, event, null, event]);
    expect(status).toBe(200);
    expect(body).toMatchObject({
      status: 'partial_success',
      summary: { received: 4, successful: 2, failed: 2, retriable: 0, non_retriable: 2 },
      failed_events: [
        { index: 0, reason: 'run.runId is missing', retriable: false },
        { index: 2, reason: 'an event must be a JSON object', retriable: false },
      ],
      duplicates: 1,
    });
    expect(await eventsOf(ref('load'))).toHaveLength(1);
  });

  test('may be empty, and must be a well-formed array', async () => {
    const before = await varve.store();
    expect((await varve.sendBatch([])).summary.received).toBe(0);
    await varve
      .post('/api/v1/lineage/batch')
      .send({})
      .expect(400, /must be a JSON array/);
    const cutOff = `[${JSON.stringify(freshEvents().run(job))}, {`;
    await varve
      .post('/api/v1/lineage/batch')
      .send(cutOff)
      .expect(400, /malformed JSON/);
    expect(await varve.store()).toEqual(before);
  });
});

describe('while another writer holds the ledger', () => {
  const hold = (work: () => Promise<unknown>) =>
    new Promise((resolve, reject) => varve.server.ledger.write(() => work().then(resolve, reject)));

  test('concurrent events share one commit', async () => {
    const { run } = freshEvents();
    await varve.send(run(job));
    let sent: Promise<request.Response>[] = [];
    await hold(async () => {
      sent = Array.from({ length: 20 }, () =>
        varve
          .post('/api/v1/lineage')
          .send(run(job))
          .then((response) => response),
      );
      await sleep(1000);
    });
    const commits = (await Promise.all(sent)).map(({ body }) => body.commit);
    expect(commits).toEqual(Array(20).fill((await varve.store()).commit));
  });

  test('an event is not refused for the time that an earlier one has waited', async () => {
    const { run } = freshEvents();
    const post = async () => (await varve.post('/api/v1/lineage').send(run(job))).status;
    await post();
    let statuses: Promise<number>[] = [];
    await hold(async () => {
      const first = post();
      await sleep(2500);
      statuses = [first, post()];
      await first;
      await sleep(200);
    });
    expect(await Promise.all(statuses)).toEqual([503, 201]);
  });

  test('an event that has waited 3 s gets 503 with Retry-After, and is not stored', async () => {
    const { run, ref } = freshEvents();
    await varve.send(freshEvents().run(job));
    const response = await hold(async () => varve.post('/api/v1/lineage').send(run(job)));
    expect(response).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
    await varve.send(freshEvents().run(job));
    expect(await varve.node(ref('load'), 'id')).toBeNull();
  });
});

test('/health needs no key, and tells when the last event was received', () =>
  withServer(async (fresh) => {
    await request(fresh.url).get('/health').expect(200, { status: 'ok', last_event_received: null });
    await fresh.send(freshEvents().run(job), freshEvents().run(job));
    const { commits } = await fresh.graphql('{ commits(includeIntake: true) { items { at } } }');
    await fresh.apply({ model: 'm', validFrom: '2026-01-01', parties: [{ id: 'p', name: 'P' }] });
    await request(fresh.url)
      .get('/health')
      .expect(200, { status: 'ok', last_event_received: commits.items[0].at });
  }));
