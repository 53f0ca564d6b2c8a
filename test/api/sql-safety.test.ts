// With no SQL, a policy on a field reaches all that its dataset feeds. SQL may hold it back only where it proves that
// the field's value did not go. The expected results are model-labelled.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { type Dataset, freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-02-01';
const nextDay = '2026-02-02';
const people = { name: 'people', facets: schema('id', 'name', 'ssn') };
const twin = { name: 'twin', facets: schema('id', 'v') };

const NAMES = 'insert into twin select id, name from people';
const NUMBERS = 'insert into twin select id, ssn from people';

async function setUp(field = 'ssn') {
  const { run, ref, namespace } = freshEvents();
  const policy = `pii-${randomUUID()}`;
  await varve.apply(
    JSON.stringify({
      model: policy,
      validFrom: '2026-01-01',
      policies: [{ id: policy, name: policy, propagates: 'downstream' }],
      datasets: [{ namespace, name: 'people', fields: [{ name: field, policies: [policy] }] }],
    }),
  );
  const load = (query: string | null, more: Partial<Parameters<typeof run>[0]> = {}, dialect = 'postgres') =>
    run({
      job: 'load',
      at,
      inputs: [people],
      outputs: [twin],
      jobFacets: query === null ? {} : { sql: { query, dialect } },
      ...more,
    });
  const reaches = async (name = 'twin', own = 'v') =>
    (await varve.node(ref(name, own), 'policies { policy { id } }')).policies.length > 0;
  return { load, reaches, ref, namespace };
}

test('SQL that leaves the field out holds the policy back', async () => {
  const { load, reaches } = await setUp();
  await varve.send(load(NAMES, { runId: 'r', type: 'START', inputs: [] }), load(NAMES, { runId: 'r' }));
  expect(await reaches()).toBe(false);
});

test.each([
  ['postgres', `${NAMES}; select fill_numbers()`],
  [
    'postgres',
    "insert into twin select id, query_to_xml('select ssn from people', true, true, '') from people",
  ],
  ['postgres', 'delete from twin where id in (select id from people)'],
  ['postgres', 'select id, name as v, ssn from people'],
  [
    'tsql',
    `${NAMES}; with x as (select v, ssn from twin c join people p on p.id = c.id) update x set v = ssn`,
  ],
  ['mysql', `${NAMES}; update people p, twin c set v = ssn where c.id = p.id`],
  ['mysql', 'insert into twin select id, concat(name /*!50000 , ssn */) from people'],
  ['oracle', 'insert into twin select id, connect_by_root ssn from people connect by prior id = name'],
])('%s: the policy gets through %s', async (dialect, query) => {
  const { load, reaches } = await setUp();
  await varve.send(load(query, {}, dialect));
  expect(await reaches()).toBe(true);
});

describe('SQL speaks only for its own part of the work', () => {
  test.each(['call fill()', 'insert into twin select * from numbers_of(1)'])(
    'another event of the run has %s',
    async (other) => {
      const { load, reaches } = await setUp();
      await varve.send(load(other, { runId: 'r', type: 'START' }), load(NAMES, { runId: 'r' }));
      expect(await reaches()).toBe(true);
    },
  );

  test.each([null, 'call fill()'])('another run of the execution has the SQL %s', async (other) => {
    const { load, reaches, ref } = await setUp();
    const parent = randomUUID();
    await varve.send(load(NAMES, { parent }), load(other, { parent }));
    expect(await reaches()).toBe(true);
    expect((await varve.upstream(ref('twin', 'v'))).pairs).toEqual([
      'people > twin.v',
      'people.name > twin.v',
    ]);
  });

  test('the producer says that it missed a part of the run', async () => {
    const { load, reaches } = await setUp();
    await varve.send(
      load(NAMES, { runFacets: { extractionError: { totalTasks: 2, failedTasks: 1, errors: [] } } }),
    );
    expect(await reaches()).toBe(true);
  });
});

describe('a run that only changes rows', () => {
  test.each([
    'update twin set id = p.id from people p where p.id > 0',
    'delete from twin using people p where p.id = twin.id',
    'merge into twin c using people p on p.id = c.id when matched then update set id = p.id',
  ])('leaves the fields that an earlier run filled: %s', async (query) => {
    const { load, reaches, ref } = await setUp();
    await varve.send(load(query, { at: nextDay }), load(NUMBERS));
    expect(await reaches()).toBe(true);
    expect((await varve.upstream(ref('twin', 'v'))).pairs).toContain('people.ssn > twin.v');
  });

  test('does not speak for an earlier run that had no SQL', async () => {
    const { load, reaches } = await setUp();
    await varve.send(load(null), load('update twin set id = p.id from people p', { at: nextDay }));
    expect(await reaches()).toBe(true);
  });

  test('replaces an earlier such run only if it sets the same fields', async () => {
    const { load, ref } = await setUp();
    const update = (source: string, field: string, day: string) =>
      load(`update twin set ${field} = s.x from ${source} s`, { at: day, inputs: [source] });
    await varve.send(update('a', 'v', at), update('b', 'id', nextDay));
    expect((await varve.upstream(ref('twin'))).pairs).toEqual(['a > twin', 'b > twin']);
    await varve.send(update('c', 'v', '2026-02-03'));
    expect((await varve.upstream(ref('twin'))).pairs).toEqual(['b > twin', 'c > twin']);
  });

  test('is ended by a run that fills the table from other fields', async () => {
    const { load, reaches } = await setUp();
    await varve.send(load('update twin set v = p.ssn from people p'), load(NAMES, { at: nextDay }));
    expect(await reaches()).toBe(false);
  });
});

test('with no schema in the event, SQL names a field in any letter case', async () => {
  const { load, reaches, ref, namespace } = await setUp('SSN');
  const columnLineage = { fields: { W: { inputFields: [{ namespace, name: 'twin', field: 'V' }] } } };
  await varve.send(
    load('insert into twin (id, v) select id, ssn from people', { inputs: ['people'], outputs: ['twin'] }),
    load(null, {
      job: 'publish',
      inputs: [{ name: 'twin', facets: schema('ID', 'V') }],
      outputs: [{ name: 'site', facets: { columnLineage } }],
    }),
  );
  expect([await reaches('twin', 'V'), await reaches('site', 'W')]).toEqual([true, true]);
  expect(await reaches('twin', 'ID')).toBe(false);
  const path = ['people.SSN > twin.V', 'twin.V > site.W'];
  expect((await varve.downstream(ref('people', 'SSN'))).pairs).toEqual(path);
  expect((await varve.upstream(ref('site', 'W'))).pairs).toEqual(path);
  const { impact } = await varve.graphql(
    'query ($of: NodeRef!) { impact(of: $of) { datasets { node { name } } } }',
    {
      of: ref('people', 'SSN'),
    },
  );
  expect(impact.datasets.map(({ node }) => node.name)).toContain('site');
});

test('a star in column lineage stands for any field', async () => {
  const { load, reaches, namespace } = await setUp();
  const columnLineage = { fields: { v: { inputFields: [{ namespace, name: 'people', field: '*' }] } } };
  const outputs: Dataset[] = [{ name: 'twin', facets: { ...twin.facets, columnLineage } }];
  await varve.send(load(null, { outputs }));
  expect(await reaches()).toBe(true);
});

test('the order in which loads, updates and deletes arrive changes nothing', async () => {
  const queries = [
    NAMES,
    NUMBERS,
    null,
    'update twin set v = p.ssn from people p',
    'update twin set v = p.name from people p',
    'update twin set id = p.id from people p',
    'delete from twin using people p where p.id = twin.id',
  ];
  const night = fc.record({ query: fc.constantFrom(...queries), arrival: fc.nat(100) });
  const dayOf = (index: number) => `2026-02-0${index + 1}`;
  const historyOf = async (nights: { query: string | null; arrival: number }[], inOrder: boolean) => {
    const { run, ref } = freshEvents();
    const sent = nights.map(({ query, arrival }, index) => {
      const jobFacets = query === null ? {} : { sql: { query } };
      return {
        arrival,
        event: run({ job: 'load', at: dayOf(index), inputs: [people], outputs: [twin], jobFacets }),
      };
    });
    if (inOrder) await varve.sendBatch(sent.map(({ event }) => event));
    else await varve.send(...sent.sort((a, b) => a.arrival - b.arrival).map(({ event }) => event));
    const pairsOn = async (asOf: string) => (await varve.upstream(ref('twin', 'v'), { at: { asOf } })).pairs;
    return Promise.all(nights.map((_, index) => pairsOn(dayOf(index))));
  };
  await fc.assert(
    fc.asyncProperty(fc.array(night, { minLength: 5, maxLength: 8 }), async (nights) => {
      expect(await historyOf(nights, false)).toEqual(await historyOf(nights, true));
    }),
    { seed: 6, numRuns: 12 },
  );
});
