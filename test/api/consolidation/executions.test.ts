import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type EventSpec, freshEvents } from '../../support/events.js';
import { startTestServer, type TestServer } from '../../support/server.js';

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer();
});
afterAll(() => varve.stop());

let events: ReturnType<typeof freshEvents>;
beforeEach(() => {
  events = freshEvents();
});

/** A day of January 2026, and a time on it. */
const on = (day: number, time = '00:00:00.000000') => `2026-01-${String(day).padStart(2, '0')}T${time}Z`;

/** A successful run, whose datasets are written as in `a b > c`. */
function run(at: string, flow: string, spec: Partial<EventSpec> = {}) {
  const [inputs, outputs] = flow.split('>').map((names) => names.match(/\S+/g) ?? []);
  return events.run({ job: 'load', at, inputs, outputs, ...spec });
}

/** Runs under one parent, a minute apart. */
function execution(day: number, ...flows: string[]) {
  const parent = randomUUID();
  return flows.map((flow, minute) => run(on(day, `00:0${minute}:00`), flow, { parent }));
}

const ofJob = (asOf?: string) => varve.lineage(events.ref('load'), 'BOTH', { at: { asOf } });
const pairs = async (asOf?: string) => (await ofJob(asOf)).pairs;
const versions = () => varve.history(events.ref('load'), ['flow']);
const unsure = { runFacets: { extractionError: { totalTasks: 3, failedTasks: 1, errors: [] } } };

describe('rule 3: executions', () => {
  test("the flow is the union of the runs' edges, with none from one run to another", async () => {
    await varve.send(...execution(1, 'a > x', 'b > x', 'c > y'));
    expect(await pairs()).toEqual(['a > x', 'b > x', 'c > y']);
  });

  test('it takes effect at its first COMPLETE', async () => {
    await varve.send(...execution(1, 'a > x', 'b > y'));
    expect((await ofJob()).edges).toMatchObject([{ validFrom: on(1) }, { validFrom: on(1) }]);
  });

  test('a failed run is no part of it', async () => {
    const parent = randomUUID();
    await varve.send(
      run(on(1), 'a > x', { parent }),
      run(on(1, '00:01:00'), 'b > x', { parent, type: 'FAIL' }),
    );
    expect(await pairs()).toEqual(['a > x']);
  });

  test.each([
    ['joins it at six hours', '06:00:00', ['a > x', 'b > x']],
    ['begins another after six hours', '06:00:00.000001', ['b > x']],
  ])('a run under the same parent %s', async (_, time, expected) => {
    const parent = randomUUID();
    await varve.send(run(on(1), 'a > x', { parent }), run(on(1, time), 'b > x', { parent }));
    expect(await pairs()).toEqual(expected);
  });

  test('the six hours count from the first run, not from the one before', async () => {
    const parent = randomUUID();
    const flows = { '08': 'c > x', '09': 'd > x', '04': 'b > x', '00': 'a > x' };
    await varve.send(
      ...Object.entries(flows).map(([hour, flow]) => run(on(1, `${hour}:00:00`), flow, { parent })),
    );
    expect(await pairs(on(1))).toEqual(['a > x', 'b > x']);
    expect(await pairs()).toEqual(['c > x', 'd > x']);
  });

  test('runs under different direct parents are apart, though they share a root', async () => {
    const job = events.ref('scheduler');
    const root = { run: { runId: randomUUID() }, job };
    const under = () => ({ runFacets: { parent: { run: { runId: randomUUID() }, job, root } } });
    await varve.send(run(on(1), 'a > x', under()), run(on(1, '00:01:00'), 'b > x', under()));
    expect(await pairs()).toEqual(['b > x']);
  });

  test('a parent named by only one event of a run counts', async () => {
    const [parent, runId] = [randomUUID(), randomUUID()];
    await varve.send(
      run(on(1), 'a > x', { parent }),
      run(on(1, '00:02:00'), 'b > x', { runId }),
      run(on(1, '00:01:00'), '>', { runId, parent, type: 'START' }),
    );
    expect(await pairs()).toEqual(['a > x', 'b > x']);
  });

  test('a run with no parent is an execution by itself', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(1, '00:00:01'), 'b > x'));
    expect(await pairs()).toEqual(['b > x']);
  });

  test.each(['first', 'last'])('of two at one instant the greater run id wins, arriving %s', async (when) => {
    const [low, high] = [randomUUID(), randomUUID()].sort();
    const both = [run(on(1), 'high > x', { runId: high }), run(on(1), 'low > x', { runId: low })];
    await varve.send(...(when === 'first' ? both : both.reverse()));
    expect(await pairs()).toEqual(['high > x']);
  });
});

describe('rule 4: an edge into a dataset ends when its job writes that dataset from other inputs', () => {
  test.each([
    ['the edges into its outputs end', 'a > x', 'b > x', ['b > x']],
    ['the edges into an output that it did not write stay', 'a > x y', 'b > x', ['a > y', 'b > x']],
    ['a flow that reads the very same inputs stays', 'a > x', 'a > y', ['a > x', 'a > y']],
    ['beside a shared log, only the log changes', 'a > x log', 'b > y log', ['a > x', 'b > log', 'b > y']],
    ['a write with no known input gives way', '> x', 'a > x', ['a > x']],
    ['a write to one of its inputs stays', '> a', 'a > x', ['a > x', 'load > a']],
    ['a flow that writes one of its inputs stays', 'a > x', 'x > y', ['a > x', 'x > y']],
    ['an update in place ends nothing', 'a > x', 'x > x', ['a > x', 'x > x']],
    [
      'an update in place that also writes a log ends nothing',
      'a > log',
      'x > x log',
      ['a > log', 'x > log', 'x > x'],
    ],
    ['a merge from another table replaces', 'a > x', 'b x > x', ['b > x', 'x > x']],
  ])('%s', async (_, first, second, expected) => {
    await varve.send(run(on(1), first), run(on(2), second));
    expect(await pairs()).toEqual(expected);
  });

  test.each([
    [
      'self-rewrite-ends-load',
      'silver/policies',
      'UPSTREAM',
      ['bronze/policy_changes > silver/policies', 'silver/policies > silver/policies'],
    ],
    [
      'sibling-output-ended',
      '/clean/sales',
      'DOWNSTREAM',
      ['/clean/sales > /mart/by_product', '/clean/sales > /mart/by_region'],
    ],
  ])('the case %s keeps its true edges', async (folder, name, direction, expected) => {
    const lines = readFileSync(`test/fixtures/cases/events/${folder}/events.ndjson`, 'utf8')
      .trim()
      .split('\n');
    await varve.send(...lines.map((line) => JSON.parse(line)));
    expect((await varve.lineage(name, direction)).pairs).toEqual(expected);
  });

  test('a run that follows an update in place under one parent still replaces', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(1), 'b > y'), ...execution(2, 'x > x', 'x > y'));
    expect(await pairs()).toEqual(['a > x', 'x > x', 'x > y']);
  });

  test('a load and a compaction that take turns are two versions, until the load changes', async () => {
    await varve.send(...[1, 3, 5].flatMap((day) => [run(on(day), 'a > x'), run(on(day + 1), 'x > x')]));
    expect(await versions()).toMatchObject([{ validTo: null }, { validTo: null }]);
    await varve.send(run(on(9), 'b > x'));
    expect(await pairs()).toEqual(['b > x']);
  });

  test('a run that writes only some of its usual outputs is no new version', async () => {
    await varve.send(...['a > x y', 'a > x', 'a > x y', 'a > y'].map((flow, day) => run(on(day + 1), flow)));
    expect(await versions()).toHaveLength(1);
  });

  test('data passes through a job whose runs under one parent only read and only write', async () => {
    await varve.send(...execution(1, 'a >', '> x'), ...execution(2, 'b >', '> x'));
    expect((await varve.upstream(events.ref('x'), { at: { asOf: on(1, '12:00:00') } })).pairs).toEqual([
      'a > load',
      'load > x',
    ]);
    expect((await varve.upstream(events.ref('x'))).pairs).toEqual(['b > load', 'load > x']);
  });

  test('one execution can end several flows', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(2), 'b > y'), run(on(3), 'c > x y'));
    expect(await pairs()).toEqual(['c > x', 'c > y']);
  });

  test("another job's flow into the same output stays", async () => {
    await varve.send(run(on(1), 'a > x', { job: 'other' }), run(on(2), 'b > x'));
    expect((await varve.upstream(events.ref('x'))).pairs).toEqual(['a > x', 'b > x']);
  });

  test('a dropped input keeps its history, and a kept one its unbroken period', async () => {
    await varve.send(run(on(1), 'a b > x'), run(on(2), 'a > x'));
    const { edges } = await ofJob(on(1));
    expect(edges.toSorted((p, q) => p.from.localeCompare(q.from))).toMatchObject([
      { from: 'a', validFrom: on(1), validTo: null },
      { from: 'b', validFrom: on(1), validTo: on(2) },
    ]);
  });
});

describe('rule 5: what may be incomplete ends nothing', () => {
  test('an execution with extraction failures only adds edges', async () => {
    await varve.send(run(on(1), 'a b > x'), run(on(2), 'a c > x', unsure));
    expect(await pairs()).toEqual(['a > x', 'b > x', 'c > x']);
  });

  test('an extractionError facet that counts no failure changes nothing', async () => {
    const runFacets = { extractionError: { totalTasks: 3, failedTasks: 0, errors: [] } };
    await varve.send(run(on(1), 'a > x'), run(on(2), 'b > x', { runFacets }));
    expect(await pairs()).toEqual(['b > x']);
  });

  test('an execution with fewer runs than the one before only adds edges', async () => {
    await varve.send(...execution(1, 'a > x', 'b > x'), ...execution(2, 'c > x'));
    expect(await pairs()).toEqual(['a > x', 'b > x', 'c > x']);
  });

  test('a second execution of the smaller size is believed', async () => {
    await varve.send(...execution(1, 'a > x', 'b > x'), ...execution(2, 'a > x'), ...execution(3, 'a > x'));
    expect(await pairs(on(2))).toEqual(['a > x', 'b > x']);
    expect(await pairs(on(3))).toEqual(['a > x']);
  });

  test("runs with no edge do not count towards an execution's size", async () => {
    await varve.send(...execution(1, 'a > x', '>'), ...execution(2, 'b > x'));
    expect(await pairs()).toEqual(['b > x']);
  });

  test('the edges that it adds are a flow of their own, without those already live', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(2), 'a > x y', unsure), run(on(3), 'b > x'));
    expect(await pairs()).toEqual(['a > y', 'b > x']);
  });

  test('with no new edge it is no version', async () => {
    await varve.send(run(on(1), 'a b > x'), run(on(2), 'a > x', unsure));
    expect(await versions()).toMatchObject([{ validFrom: on(1), validTo: null }]);
  });

  test.each([
    [
      'a one-sided execution does not end the two-sided flow into its output',
      '> x y',
      ['a > x', 'load > x', 'load > y'],
    ],
    ['an execution that only writes what a two-sided flow names is passed over', '> x', ['a > x']],
    ['an execution that only reads what a two-sided flow names is passed over', 'a x >', ['a > x']],
  ])('%s', async (_, second, expected) => {
    await varve.send(run(on(1), 'a > x'), run(on(2), second));
    expect(await pairs()).toEqual(expected);
  });

  test('several two-sided flows can name its datasets between them', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(2), 'b > y'), run(on(3), '> x y'));
    expect(await pairs()).toEqual(['a > x', 'b > y']);
  });
});

describe('rule 8: an unchanged flow is no new version, and silence ends nothing', () => {
  test('a year of hourly runs with one change in June is two versions', async () => {
    const change = '2025-06-15T00:00:00.000000Z';
    const year = Array.from({ length: 8760 }, (_, hour) => {
      const at = new Date(Date.UTC(2025, 0, 1, hour));
      return run(at.toISOString(), at < new Date(change) ? 'a > x' : 'b > x');
    });
    while (year.length > 0) await varve.sendBatch(year.splice(0, 1000));
    expect(await versions()).toMatchObject([
      { validFrom: '2025-01-01T00:00:00.000000Z', validTo: change },
      { validFrom: change, validTo: null },
    ]);
  });

  test('a nightly job of several runs under one parent writes no claim once it repeats', async () => {
    const night = (day: number) => {
      const parent = randomUUID();
      return ['a > x', 'b > x', 'c > y'].flatMap((flow, step) => {
        const spec = { parent, runId: randomUUID() };
        return [
          run(on(day, `02:0${step}:00`), flow, { ...spec, type: 'START' }),
          run(on(day, `02:0${step}:30`), flow, spec),
        ];
      });
    };
    await varve.send(...night(1));
    const { claims } = await varve.store();
    const repeats = [2, 3, 4].flatMap(night);
    await varve.send(...repeats);

    const { commits } = await varve.graphql(
      `{ commits(includeIntake: true, first: ${repeats.length}) { items { eventCount writtenCount closedCount } } }`,
    );
    expect(commits.items).toEqual(repeats.map(() => ({ eventCount: 1, writtenCount: 0, closedCount: 0 })));
    expect(await varve.store()).toMatchObject({ claims });
    const unbroken = { validFrom: on(1, '02:00:30.000000'), validTo: null };
    expect(await versions()).toMatchObject([unbroken, unbroken, unbroken]);
  });

  test('a quarterly job keeps its flow between quarters and after the last', async () => {
    await varve.send(run('2025-03-31', 'a > x'), run('2025-06-30', 'a > x'));
    for (const asOf of ['2025-05-15', '2035-01-01']) {
      expect((await ofJob(asOf)).edges).toMatchObject([
        { validFrom: '2025-03-31T00:00:00.000000Z', validTo: null },
      ]);
    }
  });

  test('the order in which a run lists its datasets is no change', async () => {
    await varve.send(run(on(1), 'a b > x y'), run(on(2), 'b a a > y x'));
    expect(await versions()).toHaveLength(1);
  });

  test('a late run that differs splits the version around itself', async () => {
    await varve.sendBatch(Array.from({ length: 30 }, (_, day) => run(on(day + 1), 'a > x')));
    await varve.send(run(on(5, '12:00:00'), 'b > x'));
    expect(await versions()).toMatchObject([
      { validFrom: on(1), validTo: on(5, '12:00:00.000000') },
      { validFrom: on(5, '12:00:00.000000'), validTo: on(6) },
      { validFrom: on(6), validTo: null },
    ]);
  });
});

describe('runs: replace', () => {
  const set = (runs: string) =>
    varve.apply(
      {
        model: `model-${events.namespace.slice(-8)}`,
        validFrom: '2026-02-01',
        jobs: [{ namespace: events.namespace, name: 'load', runs }],
      },
      { correct: true },
    );

  test.each([
    ['a flow that writes one of its outputs ends whole', 'a > x y', 'b > x', ['b > x']],
    ['a flow that reads the very same inputs ends', 'a b > x', 'b a > y', ['a > y', 'b > y']],
    ['a flow that reads more inputs stays', 'a b > x', 'a > y', ['a > x', 'a > y', 'b > x']],
    ['a flow that reads fewer inputs stays', 'a > x', 'a b > y', ['a > x', 'a > y', 'b > y']],
    ['having no inputs is not reading the same ones', '> x', '> y', ['load > x', 'load > y']],
    ['a flow that only reads, and shares an input, ends', 'a b >', 'a > x', ['a > x']],
    ['a flow that only reads one of its outputs ends', 'x >', 'a > x', ['a > x']],
    ['a flow that only writes one of its inputs ends', '> a', 'a > x', ['a > x']],
    ['a one-sided flow that shares no dataset stays', 'b >', 'a > x', ['a > x', 'b > load']],
    ['a one-sided execution ends a one-sided flow', 'a b >', 'a >', ['a > load']],
    ['a flow between unrelated tables stays', 'a > x', 'b > y', ['a > x', 'b > y']],
    ['a flow that writes one of its inputs stays', 'a > x', 'x > y', ['a > x', 'x > y']],
  ])('%s', async (_, first, second, expected) => {
    await set('replace');
    await varve.send(run(on(1), first), run(on(2), second));
    expect(await pairs()).toEqual(expected);
  });

  test('it holds for all valid time from its commit on, and can be undone', async () => {
    await varve.send(run(on(1), 'a > x'), run(on(2), 'a > y'));
    const { commit } = await varve.store();
    await set('replace');
    expect(await pairs(on(3))).toEqual(['a > y']);
    expect((await varve.downstream(events.ref('a'), { at: { asOf: on(3), commit } })).pairs).toEqual([
      'a > x',
      'a > y',
    ]);
    await set('accumulate');
    expect(await pairs(on(3))).toEqual(['a > x', 'a > y']);
  });
});
