import { type Dataset, type EventSpec, freshEvents, schema } from '../../support/events.js';
import { asOwner } from '../../support/integrity.js';
import { startTestServer, type TestServer, withServer } from '../../support/server.js';

let varve: TestServer;
beforeAll(async () => {
  varve = await startTestServer();
});
afterAll(() => varve.stop());

let events: ReturnType<typeof freshEvents>;
beforeEach(() => {
  events = freshEvents();
});

const midnight = (day: string) => `${day}T00:00:00.000000Z`;
const spec = (at: string, input: Dataset, more?: Partial<EventSpec>) => ({
  job: 'load',
  at,
  inputs: [input],
  outputs: ['x'],
  ...more,
});
const run = (...args: Parameters<typeof spec>) => events.run(spec(...args));
const declare = (...args: Parameters<typeof spec>) => events.jobEvent(spec(...args));
const feeding = (asOf?: string, lookback?: number) =>
  varve.upstream(events.ref('x'), { at: { asOf }, lookback });
const retire = (kind: string, name: string, retired: string) =>
  varve.apply({
    model: `model-${events.namespace.slice(-8)}`,
    validFrom: '2026-01-01',
    [kind]: [{ ...events.ref(name), retired }],
  });

describe('claims depend only on the set of events', () => {
  const story = () => [run('2026-01-01', 'a'), run('2026-02-01', 'b'), run('2026-03-01', 'a')];

  test.each([
    ['in order', (all: object[]) => varve.send(...all)],
    ['in reverse', (all: object[]) => varve.send(...all.reverse())],
    ['in one batch', (all: object[]) => varve.sendBatch(all)],
    ['twice', (all: object[]) => varve.send(...all, ...all)],
  ])('events sent %s give the same versions', async (_, send) => {
    await send(story());
    expect(await varve.history(events.ref('load'), ['flow'])).toMatchObject([
      { validFrom: midnight('2026-01-01'), validTo: midnight('2026-02-01') },
      { validFrom: midnight('2026-02-01'), validTo: midnight('2026-03-01') },
      { validFrom: midnight('2026-03-01'), validTo: null },
    ]);
  });
});

describe('lookback', () => {
  beforeEach(() => varve.send(run('2026-01-31', 'month-end'), run('2026-02-01', 'daily')));

  test('it adds a month-end branch, marked as ended', async () => {
    expect((await feeding('2026-02-10')).pairs).toEqual(['daily > x']);
    const { edges } = await feeding('2026-02-10', 31);
    expect(edges.toSorted((p, q) => p.from.localeCompare(q.from))).toMatchObject([
      { from: 'daily', ended: false },
      { from: 'month-end', ended: true, validTo: midnight('2026-02-01') },
    ]);
  });

  test('it reaches back just as many days as it is given', async () => {
    expect((await feeding('2026-02-10T23:59:59.999999Z', 10)).pairs).toContain('month-end > x');
    expect((await feeding('2026-02-11T00:00:00Z', 10)).pairs).toEqual(['daily > x']);
  });

  test('it adds nothing from after the date', async () => {
    expect((await feeding('2026-01-31', 31)).pairs).toEqual(['month-end > x']);
  });

  test('the walk goes on beyond an ended edge', async () => {
    await varve.send(run('2026-01-30', 'ledger', { job: 'close', outputs: ['month-end'] }));
    expect((await feeding('2026-02-10', 31)).pairs).toContain('ledger > month-end');
  });

  test('it does not bring back what is retired', async () => {
    await retire('datasets', 'month-end', '2026-02-05');
    expect((await feeding('2026-02-10', 31)).pairs).toEqual(['daily > x']);
  });
});

describe.each([
  ['job', 'jobs', 'load'],
  ['dataset', 'datasets', 'a'],
])('a retired %s', (_, kind, name) => {
  test.each(['before', 'after'])(
    'shows again from a later execution that arrives %s the model',
    async (when) => {
      const steps = [() => varve.send(run('2026-03-01', 'a')), () => retire(kind, name, '2026-02-01')];
      await varve.send(run('2026-01-01', 'a'));
      for (const step of when === 'before' ? steps : steps.reverse()) await step();
      expect((await feeding('2026-01-15')).edges).toMatchObject([{ validTo: midnight('2026-02-01') }]);
      expect((await feeding('2026-02-15')).pairs).toEqual([]);
      expect((await feeding('2026-03-15')).edges).toMatchObject([
        { validFrom: midnight('2026-03-01'), validTo: null },
      ]);
    },
  );

  test('does not show again for a failed run', async () => {
    await retire(kind, name, '2026-02-01');
    await varve.send(run('2026-01-01', 'a'), run('2026-03-01', 'a', { type: 'FAIL' }));
    expect((await feeding('2026-03-15')).pairs).toEqual([]);
  });
});

describe('a JobEvent', () => {
  test("replaces the job's whole declared flow from its time", async () => {
    await varve.send(declare('2026-02-01', 'b', { outputs: ['y'] }), declare('2026-01-01', 'a'));
    expect((await feeding('2026-01-15')).edges).toMatchObject([
      { from: 'a', origins: ['DECLARED'], provisional: false, validTo: midnight('2026-02-01') },
    ]);
    expect((await varve.lineage(events.ref('load'), 'BOTH')).pairs).toEqual(['b > y']);
  });

  test('that names no dataset leaves the declared flow alone', async () => {
    await varve.send(declare('2026-01-01', 'a'), events.jobEvent({ job: 'load', at: '2026-02-01' }));
    expect((await feeding()).edges).toMatchObject([{ from: 'a', validTo: null }]);
  });

  test('neither ends an observed flow nor is ended by one', async () => {
    await varve.send(run('2026-01-01', 'a'), declare('2026-02-01', 'b'));
    expect((await feeding()).pairs).toEqual(['a > x', 'b > x']);
    await varve.send(run('2026-03-01', 'c'));
    expect((await feeding()).pairs).toEqual(['b > x', 'c > x']);
  });

  test('shares one edge with the runs that bear it out', async () => {
    await varve.send(declare('2026-01-01', 'a'), run('2026-02-01', 'a'));
    expect((await feeding()).edges).toMatchObject([
      { origins: ['OBSERVED', 'DECLARED'], validFrom: midnight('2026-01-01') },
    ]);
  });
});

describe.each([
  { aspect: 'schema', facets: (word: string) => schema(`id ${word}`), field: 'fields { type }' },
  {
    aspect: 'contacts',
    facets: (name: string) => ({ ownership: { owners: [{ name }] } }),
    field: 'observedOwners { name }',
  },
  {
    aspect: 'tags',
    facets: (value: string) => ({ tags: { tags: [{ key: 'k', value }] } }),
    field: 'tags { value }',
  },
  {
    aspect: 'description',
    facets: (description: string) => ({ documentation: { description } }),
    field: 'description',
  },
])('the $aspect in a facet', ({ aspect, facets, field }) => {
  const says = (job: string, side: string, at: string, word: string) =>
    events.run({ job, at, [side]: [{ name: 'x', facets: facets(word) }] });
  /** The one value in the answer, however deep it lies. */
  const read = async (asOf?: string) => {
    let value = await varve.node(events.ref('x'), field, { asOf });
    while (typeof value === 'object') value = Object.values(value)[0];
    return value;
  };

  test('holds from its event until the same job says otherwise', async () => {
    await varve.send(
      says('load', 'outputs', '2026-03-01', 'second'),
      says('load', 'outputs', '2026-01-01', 'first'),
      run('2026-02-01', 'a'),
    );
    expect([await read('2026-02-15'), await read('2026-03-01')]).toEqual(['first', 'second']);
  });

  test('causes no churn where two producers differ', async () => {
    for (const day of ['01', '02', '03']) {
      await varve.send(
        says('spark', 'outputs', `2026-01-${day}T01:00:00Z`, 'long'),
        says('dbt', 'outputs', `2026-01-${day}T02:00:00Z`, 'bigint'),
      );
    }
    expect(await varve.history(events.ref('x'), [aspect])).toMatchObject([
      { validTo: null },
      { validTo: null },
    ]);
  });

  test('is read from the writer, though a reader spoke later', async () => {
    await varve.send(
      says('load', 'outputs', '2026-01-01', 'written'),
      says('scan', 'inputs', '2026-02-01', 'read'),
    );
    expect(await read()).toBe('written');
  });

  test.each(['inputs', 'outputs'])(
    'is read from the newest of the jobs that list it among their %s',
    async (side) => {
      await varve.send(says('one', side, '2026-02-01', 'newer'), says('two', side, '2026-01-01', 'older'));
      expect([await read('2026-01-15'), await read()]).toEqual(['older', 'newer']);
    },
  );
});

test('an empty schema says nothing', async () => {
  const writing = (...fields: string[]) => ({ outputs: [{ name: 'x', facets: schema(...fields) }] });
  await varve.send(run('2026-01-01', 'a', writing('id')), run('2026-02-01', 'a', writing()));
  expect(await varve.node(events.ref('x'), 'fields { name }')).toEqual({ fields: [{ name: 'id' }] });
});

test('row counts, data versions and dated SQL stay with the run and write no claim', async () => {
  const daily = (day: string, rowCount: number) => {
    const transformations = [{ type: 'DIRECT', description: `datediff(opened, '${day}')` }];
    const facets = {
      version: { datasetVersion: day },
      dataQualityMetrics: { rowCount, columnMetrics: {} },
      columnLineage: {
        fields: { age: { inputFields: [{ ...events.ref('a', 'opened'), transformations }] } },
      },
    };
    return run(day, 'a', {
      outputs: [{ name: 'x', facets }],
      jobFacets: { sql: { query: `INSERT INTO x SELECT * FROM a WHERE day = '${day}'` } },
      runFacets: { nominalTime: { nominalStartTime: midnight(day) } },
    });
  };
  await varve.send(daily('2026-01-01', 10));
  const { claims } = await varve.store();
  const second = daily('2026-01-02', 20);
  await varve.send(second);
  expect(await varve.store()).toMatchObject({ claims });

  const query = 'query ($of: NodeRef!) { events(of: $of, first: 1) { items { body } } }';
  const stored = await varve.graphql(query, { of: events.ref('load') });
  expect(JSON.parse(stored.events.items[0].body)).toEqual(second);
});

test('an event is kept as received, but for masked secrets', async () => {
  const withUri = (uri: string) => ({ name: 'a', facets: { dataSource: { name: 'db', uri } } });
  const sent = {
    ...run('2026-01-01', withUri('postgres://app:hunter2@db/bank'), { type: 'FAIL' }),
    extra: [1],
  };
  await varve.send(sent);
  const stored = await varve.graphql('query ($of: NodeRef!) { events(of: $of) { items { body } } }', {
    of: events.ref('load'),
  });
  const [{ body }] = stored.events.items;
  expect(body).not.toContain('hunter2');
  expect(body.replace(/app:[^@]*@/, 'app:hunter2@')).toBe(JSON.stringify(sent));
});

describe('rebuild', () => {
  const REBUILD =
    'mutation { rebuild(reason: "Mended a rule") { sources claimsWritten claimsClosed commits } }';

  test('makes no commit where the claims already follow from the events', async () => {
    await varve.send(run('2026-02-01', 'b'), run('2026-01-01', 'a'));
    const before = await varve.store();
    expect((await varve.graphql(REBUILD)).rebuild).toMatchObject({
      claimsWritten: 0,
      claimsClosed: 0,
      commits: [],
    });
    expect(await varve.store()).toEqual(before);
  });

  test('records a difference as a new commit, and leaves what was once answered', () =>
    withServer(async (own) => {
      await own.send(run('2026-01-01', 'a'));
      // What a faulty rule would have left behind: a flow that ends for no reason.
      const end = Date.UTC(2026, 1, 1) * 1000;
      await asOwner(
        own,
        `UPDATE claims SET valid_to = ${end} WHERE aspect = 'flow'`,
        `UPDATE links SET valid_to = ${end}`,
      );
      const feedingAt = async (commit: string) =>
        (await own.upstream(events.ref('x'), { at: { asOf: '2026-03-01', commit } })).pairs;

      const { rebuild } = await own.graphql(REBUILD);
      expect(rebuild).toMatchObject({ sources: 1, claimsWritten: 1, commits: ['2'] });
      expect([await feedingAt('1'), await feedingAt('2')]).toEqual([[], ['a > x']]);
      const { commits } = await own.graphql('{ commits { items { kind reason } } }');
      expect(commits.items).toEqual([{ kind: 'REBUILD', reason: 'Mended a rule' }]);
    }));
});
