import { randomUUID } from 'node:crypto';
import { type EventSpec, freshEvents } from '../../support/events.js';
import { startTestServer, type TestServer } from '../../support/server.js';

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer();
});
afterAll(() => varve.stop());

let events: ReturnType<typeof freshEvents>;
let runId: string;
beforeEach(() => {
  events = freshEvents();
  runId = randomUUID();
});

const at = (time: string) => `2026-01-01T${time}Z`;
/** An event of the one run that a test is about. */
const event = (type: string, time: string, spec: Partial<EventSpec> = {}) =>
  events.run({ job: 'load', runId, type, at: at(time), ...spec });
const around = (name: string, asOf?: string) => varve.lineage(events.ref(name), 'BOTH', { at: { asOf } });
const aToB = { inputs: ['a'], outputs: ['b'] };

describe('rule 1: a run is the union of its events', () => {
  test('datasets named by different events of a run add up', async () => {
    await varve.send(
      event('START', '10:00:00', { inputs: ['a'] }),
      event('RUNNING', '10:01:00', { inputs: ['b'] }),
      event('COMPLETE', '10:02:00', { outputs: ['c'] }),
    );
    expect((await around('c')).pairs).toEqual(['a > c', 'b > c']);
  });

  test('two jobs that use one run id have a run each', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', aToB),
      event('FAIL', '10:00:00', { job: 'other', inputs: ['x'], outputs: ['y'] }),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', via: 'load', provisional: false }]);
  });

  test.each([
    ['an empty', []],
    ['a missing', undefined],
  ])('%s list takes nothing away', async (_, list) => {
    await varve.send(event('START', '10:00:00', aToB), {
      ...event('COMPLETE', '10:01:00'),
      inputs: list,
      outputs: list,
    });
    expect((await around('b')).edges).toMatchObject([{ from: 'a', provisional: false }]);
  });

  test.each([
    ['COMPLETE', 'FAIL'],
    ['FAIL', 'COMPLETE'],
    ['COMPLETE', 'ABORT'],
    ['ABORT', 'COMPLETE'],
  ])('a run that sends %s and then %s has not succeeded', async (first, second) => {
    await varve.send(
      event('COMPLETE', '09:00:00', { runId: randomUUID(), inputs: ['old'], outputs: ['b'] }),
      event(first, '10:00:00', aToB),
      event(second, '10:00:01', aToB),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'old', validTo: null }]);
  });

  test.each([
    ['arrives after the COMPLETE', '09:00:00'],
    ['is dated a minute after the COMPLETE', '10:01:00'],
  ])('a START that %s adds to the run and does not reopen it', async (_, time) => {
    await varve.send(event('COMPLETE', '10:00:00', aToB), event('START', time, { inputs: ['late'] }));
    const { pairs, edges } = await around('b');
    expect(pairs).toEqual(['a > b', 'late > b']);
    for (const edge of edges)
      expect(edge).toMatchObject({ provisional: false, validFrom: at('10:00:00.000000') });
  });

  test('a START over a minute after the end begins a new run under the old id', async () => {
    await varve.send(
      event('FAIL', '10:00:00', { inputs: ['broken'], outputs: ['b'] }),
      event('START', '10:01:00.000001'),
      event('COMPLETE', '10:05:00', aToB),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', provisional: false }]);
  });

  test('an end that arrives late still parts the two runs of one id', async () => {
    await varve.send(
      event('START', '10:00:00', { inputs: ['broken'], outputs: ['b'] }),
      event('START', '11:00:00'),
      event('COMPLETE', '11:05:00', aToB),
      event('FAIL', '10:05:00'),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', provisional: false }]);
  });

  test('the minute counts from the latest end before the START', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', aToB),
      event('COMPLETE', '10:05:00'),
      event('START', '10:05:30', { inputs: ['late'] }),
    );
    expect((await around('b')).pairs).toEqual(['a > b', 'late > b']);
  });
});

describe("rule 2: a run's edges", () => {
  const changed = (name: string, lifecycleStateChange: string, previousIdentifier?: object) => ({
    name,
    facets: { lifecycleStateChange: { lifecycleStateChange, previousIdentifier } },
  });
  const withColumnFrom = (name: string, source: string) => ({
    name,
    facets: { columnLineage: { fields: { x: { inputFields: [events.ref(source, 'x')] } } } },
  });
  const end = (name: string) => ({ type: 'DATASET', namespace: events.namespace, name });
  const lineage = (from: string, to: string) => ({
    lineage: { entries: [{ ...end(to), inputs: [end(from)] }] },
  });

  test('every input feeds every output', async () => {
    await varve.send(event('COMPLETE', '10:00:00', { inputs: ['a', 'b'], outputs: ['c', 'd'] }));
    expect((await around('c')).pairs).toEqual(['a > c', 'b > c']);
    expect((await around('d')).pairs).toEqual(['a > d', 'b > d']);
  });

  test.each([
    ['reads', { inputs: ['a'] }, { from: 'a', to: 'load' }],
    ['writes', { outputs: ['a'] }, { from: 'load', to: 'a' }],
  ])('a run that only %s has the job at one end of its edge', async (_, spec, edge) => {
    await varve.send(event('COMPLETE', '10:00:00', spec));
    expect((await around('a')).edges).toMatchObject([{ ...edge, via: null }]);
  });

  test('column lineage adds the pairs that it names, and only those', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', { inputs: ['a'], outputs: [withColumnFrom('b', 'rates'), 'c'] }),
    );
    expect((await around('b')).pairs).toEqual(['a > b', 'rates > b']);
    expect((await around('c')).pairs).toEqual(['a > c']);
  });

  test('the lineage facet replaces both all-to-all and column lineage', async () => {
    const outputs = [withColumnFrom('c', 'rates')];
    await varve.send(
      event('COMPLETE', '10:00:00', { inputs: ['a', 'b'], outputs, jobFacets: lineage('a', 'c') }),
    );
    expect((await around('c')).pairs).toEqual(['a > c']);
  });

  test('datasets that the lineage facet leaves out stay attached to the job', async () => {
    const spec = { inputs: ['a', 'b'], outputs: ['c', 'd'], jobFacets: lineage('a', 'c') };
    await varve.send(event('COMPLETE', '10:00:00', spec));
    expect((await varve.downstream(events.ref('b'), { depth: 1 })).pairs).toEqual(['b > load']);
    expect((await varve.upstream(events.ref('d'), { depth: 1 })).pairs).toEqual(['load > d']);
  });

  test('lineage facets add up over the events of a run', async () => {
    await varve.send(
      event('START', '10:00:00', { jobFacets: lineage('a', 'c') }),
      event('COMPLETE', '10:01:00', { jobFacets: lineage('b', 'c') }),
    );
    expect((await around('c')).pairs).toEqual(['a > c', 'b > c']);
  });

  test('a DROP is not a write', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', { inputs: ['a'], outputs: ['b', changed('scratch', 'DROP')] }),
    );
    expect((await around('a')).pairs).toEqual(['a > b']);
  });

  test('a DROP does not cut the edges that a lineage facet states through the table', async () => {
    await varve.send(
      event('START', '10:00:00', { jobFacets: lineage('a', 'scratch') }),
      event('COMPLETE', '10:01:00', {
        outputs: [changed('scratch', 'DROP')],
        jobFacets: lineage('scratch', 'b'),
      }),
    );
    expect((await around('b')).pairs).toEqual(['a > scratch', 'scratch > b']);
  });

  test('a table that a run drops and creates again is written', async () => {
    await varve.send(
      event('START', '10:00:00', { inputs: ['a'], outputs: [changed('b', 'DROP')] }),
      event('COMPLETE', '10:01:00', { outputs: [changed('b', 'CREATE')] }),
    );
    expect((await around('b')).pairs).toEqual(['a > b']);
  });

  test('dropping a staging table does not cut the lineage through it', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', { inputs: ['a'], outputs: ['staging'] }),
      event('COMPLETE', '11:00:00', { job: 'publish', inputs: ['staging'], outputs: ['report'] }),
      event('COMPLETE', '12:00:00', { runId: randomUUID(), outputs: [changed('staging', 'DROP')] }),
    );
    expect((await around('report')).pairs).toEqual(['a > staging', 'staging > report']);
  });

  test('a RENAME is an edge from the old name to the new', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', { outputs: [changed('new', 'RENAME', events.ref('old'))] }),
    );
    expect((await around('new')).edges).toMatchObject([{ from: 'old', to: 'new', via: 'load' }]);
  });

  test('a run with no edge ends nothing', async () => {
    await varve.send(
      event('COMPLETE', '10:00:00', aToB),
      event('COMPLETE', '11:00:00', { runId: randomUUID() }),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', validTo: null }]);
  });

  test("a run with no edge is not the job's first execution", async () => {
    await varve.send(event('FAIL', '10:00:00', aToB), event('COMPLETE', '11:00:00', { runId: randomUUID() }));
    expect((await around('b')).edges).toMatchObject([{ from: 'a', provisional: true, validTo: null }]);
  });
});

describe('rule 6: failed and unfinished runs', () => {
  const another = (type: string, time: string, input: string) =>
    event(type, time, { runId: randomUUID(), inputs: [input], outputs: ['b'] });

  test.each(['FAIL', 'ABORT', 'START', 'RUNNING', 'OTHER'])(
    'a run that gets as far as %s changes no flow',
    async (type) => {
      await varve.send(another('COMPLETE', '10:00:00', 'a'), another(type, '11:00:00', 'new'));
      expect((await around('b')).edges).toMatchObject([{ from: 'a', validTo: null }]);
    },
  );

  test("before the first execution, every run's edges stand in from its first event", async () => {
    await varve.send(
      event('START', '10:00:00'),
      event('FAIL', '10:30:00', aToB),
      another('START', '11:00:00', 'retry'),
    );
    expect((await around('b', at('09:59:59'))).pairs).toEqual([]);
    expect((await around('b', at('10:00:00'))).edges).toMatchObject([
      { from: 'a', provisional: true, validFrom: at('10:00:00.000000') },
    ]);
    expect((await around('b')).pairs).toEqual(['a > b', 'retry > b']);
  });

  test('the first execution ends every stand-in, related or not', async () => {
    await varve.send(
      event('FAIL', '10:00:00', { inputs: ['x'], outputs: ['y'] }),
      another('COMPLETE', '11:00:00', 'a'),
    );
    expect((await around('y')).pairs).toEqual([]);
    expect((await around('y', at('10:30:00'))).edges).toMatchObject([
      { provisional: true, validTo: at('11:00:00.000000') },
    ]);
  });

  test("the provisional period is no version and no part of the confirmed edge's life", async () => {
    await varve.send(event('START', '10:00:00', aToB), event('COMPLETE', '11:00:00'));
    const confirmed = { validFrom: at('11:00:00.000000'), validTo: null };
    expect((await around('b')).edges).toMatchObject([{ ...confirmed, provisional: false }]);
    expect(await varve.history(events.ref('load'), ['flow'])).toMatchObject([confirmed]);
  });
});

describe('rule 7: streaming and service runs', () => {
  const kind = (processingType: string) => ({ jobType: { processingType, integration: 'FLINK' } });
  const streaming = (type: string, time: string, spec: Partial<EventSpec> = {}) =>
    event(type, time, { jobFacets: kind('STREAMING'), ...spec });
  const next = () => ({ runId: randomUUID(), inputs: ['x'], outputs: ['b'] });

  test.each(['STREAMING', 'SERVICE'])('a %s run needs no COMPLETE', async (type) => {
    await varve.send(event('RUNNING', '10:00:00', { ...aToB, jobFacets: kind(type) }));
    expect((await around('b')).edges).toMatchObject([{ from: 'a', provisional: false, validTo: null }]);
  });

  test('at each event the flow is all that the run has named so far', async () => {
    await varve.send(
      streaming('START', '10:00:00', aToB),
      streaming('RUNNING', '11:00:00', { inputs: ['more'] }),
    );
    expect((await around('b', at('10:59:59'))).pairs).toEqual(['a > b']);
    expect((await around('b', at('11:00:00'))).pairs).toEqual(['a > b', 'more > b']);
  });

  test.each(['COMPLETE', 'FAIL'])(
    'the flow outlasts a %s until a later run writes its output',
    async (type) => {
      await varve.send(streaming('START', '10:00:00', aToB), streaming(type, '11:00:00'));
      expect((await around('b')).edges).toMatchObject([{ provisional: false, validTo: null }]);
      await varve.send(streaming('START', '12:00:00', next()));
      expect((await around('b', at('11:30:00'))).edges).toMatchObject([{ validTo: at('12:00:00.000000') }]);
    },
  );

  test("the flow outlasts the next run's start until its own last event", async () => {
    await varve.send(
      streaming('START', '10:00:00', aToB),
      streaming('START', '11:00:00', next()),
      streaming('RUNNING', '12:00:00'),
    );
    expect((await around('a', at('11:30:00'))).edges).toContainEqual(
      expect.objectContaining({ from: 'a', validTo: at('12:00:00.000000') }),
    );
    expect((await around('b', at('11:30:00'))).pairs).toEqual(['a > b', 'x > b']);
    expect((await around('b')).pairs).toEqual(['x > b']);
  });

  test('a later run that writes elsewhere, or fails, does not end the flow', async () => {
    await varve.send(
      streaming('START', '10:00:00', aToB),
      streaming('START', '11:00:00', { ...next(), outputs: ['y'] }),
      event('COMPLETE', '11:30:00', { ...next(), outputs: ['y'] }),
      event('FAIL', '12:00:00', next()),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', validTo: null }]);
  });

  test.each([
    ['an input', (file: string) => ({ inputs: [file] }), 'b', (file: string) => `${file} > b`],
    [
      'an output',
      (file: string) => ({ inputs: ['a'], outputs: [file] }),
      'a',
      (file: string) => `a > ${file}`,
    ],
  ])('a new file as %s of every event keeps its edge, at one claim each', async (_, name, end, edge) => {
    const files = Array.from({ length: 40 }, (_, minute) => `file${10 + minute}`);
    const { claims } = await varve.store();
    await varve.send(
      streaming('START', '10:00:00', aToB),
      ...files.map((file) => streaming('RUNNING', `10:${file.slice(-2)}:00`, name(file))),
    );
    expect((await around(end)).pairs).toEqual(['a > b', ...files.map(edge)]);
    expect((await around(end, at('10:29:30'))).pairs).toEqual(['a > b', ...files.slice(0, 20).map(edge)]);
    expect((await varve.store()).claims - claims).toBeLessThan(60);
  });

  test('a next run with no edge does not end the flow', async () => {
    await varve.send(
      streaming('START', '10:00:00', aToB),
      streaming('START', '11:00:00', { runId: randomUUID() }),
    );
    expect((await around('b')).edges).toMatchObject([{ from: 'a', validTo: null }]);
  });

  test('a streaming run ends no batch flow', async () => {
    await varve.send(
      event('COMPLETE', '09:00:00', { runId: randomUUID(), inputs: ['backfill'], outputs: ['b'] }),
      streaming('COMPLETE', '10:00:00', aToB),
    );
    expect((await around('b')).pairs).toEqual(['a > b', 'backfill > b']);
  });

  test('heartbeats write no claim', async () => {
    await varve.send(streaming('START', '10:00:00', aToB));
    const { claims } = await varve.store();
    await varve.send(...['11', '12', '13'].map((hour) => streaming('RUNNING', `${hour}:00:00`, aToB)));
    expect(await varve.store()).toMatchObject({ claims });
  });
});
