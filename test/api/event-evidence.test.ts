// Each kind of fault has its case under test/fixtures/cases/events, and other inputs of that kind. All are model-labelled.
import { readFileSync } from 'node:fs';
import { refusal, signIn } from '../support/access.js';
import { type Dataset, eventsIn, freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-01-01';

const fileOf = (path: string) => readFileSync(`test/fixtures/cases/events/${path}`, 'utf8');
const eventsOf = (name: string) =>
  fileOf(`${name}/events.ndjson`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as object);

/** Each edge as `from > to`, with `?` after a provisional one. */
const marked = ({ edges }: { edges: { from: string; to: string; provisional: boolean }[] }) =>
  edges.map(({ from, to, provisional }) => `${from} > ${to}${provisional ? '?' : ''}`).sort();

const fieldsOf = async (of: Parameters<typeof varve.node>[0]) =>
  (await varve.node(of, 'fields { name }')).fields.map(({ name }) => name);

function setUp(events = freshEvents()) {
  /** An output whose fields each come from one dataset's field. */
  const traced = (name: string, fields: Record<string, [dataset: string, field: string]>, more = {}) => {
    const entries = Object.entries(fields).map(([to, [from, field]]) => [
      to,
      { inputFields: [{ namespace: events.namespace, name: from, field }] },
    ]);
    return { name, facets: { columnLineage: { fields: Object.fromEntries(entries) }, ...more } };
  };
  const into = async (...names: string[]) =>
    (await Promise.all(names.map((name) => varve.upstream(events.ref(name), { depth: 1 })))).flatMap(marked);
  return { ...events, traced, into };
}

const sql = (query: string) => ({ jobFacets: { sql: { query } } });

describe('which input feeds which output', () => {
  const task = { job: 'task', at, inputs: ['a', 'b'], outputs: ['x', 'y'] };
  const allPairs = ['a > x', 'b > x', 'a > y', 'b > y'];

  test("false-cross-edges: a script's statements settle it, from the commit that brings them", async () => {
    const [first, second, script] = eventsOf('false-cross-edges');
    await varve.send(script);
    const { commit } = await varve.store();
    await varve.send(first, second);
    const { nodes, edges } = await varve.downstream('p.raw.salary');
    expect(nodes.filter((name) => name.startsWith('p.out'))).toEqual(['p.out.pay_bands']);
    expect(edges).toMatchObject([{ provisional: false }, { provisional: false }]);
    expect(marked(await varve.downstream('p.raw.salary', { at: { commit } }))).toEqual([
      'p.raw.salary > p.out.climate?',
      'p.raw.salary > p.out.pay_bands',
    ]);
  });

  /** Each child is a list of inputs and a list of outputs. Gives the pairs that are left to the task. */
  async function pairsWithChildren(...children: [Dataset[], Dataset[], type?: string][]) {
    const { run, ref, namespace } = setUp();
    const under = (name: string) => ({ parent: { run: { runId: name }, job: { namespace, name } } });
    await varve.send(
      run({ ...task, runId: 'task' }),
      run({ job: 'app', at, runId: 'app', runFacets: under('task') }),
      ...children.map(([inputs, outputs, type], index) =>
        run({ job: `step${index}`, at, type, inputs, outputs, runFacets: under('app') }),
      ),
    );
    const own = async (walk: Promise<{ edges }>) =>
      marked({ edges: (await walk).edges.filter(({ via }) => via === 'task') });
    const upstream = [...(await own(varve.upstream(ref('x')))), ...(await own(varve.upstream(ref('y'))))];
    const downstream = [
      ...(await own(varve.downstream(ref('a')))),
      ...(await own(varve.downstream(ref('b')))),
    ];
    expect(downstream.sort()).toEqual(upstream.toSorted());
    return upstream;
  }

  test('grandchildren settle it with no column lineage, through their working tables', async () => {
    expect(await pairsWithChildren([['a'], ['tmp']], [['tmp', 'b'], ['x']], [['b'], ['y']])).toEqual([
      'a > x',
      'b > x',
      'b > y',
    ]);
  });

  test('children that leave part of the work unexplained rule out nothing of that part', async () => {
    expect(await pairsWithChildren([['a'], ['x']])).toEqual(allPairs);
    expect(await pairsWithChildren([['a'], ['x']], [['b'], ['y'], 'FAIL'])).toEqual(allPairs);
    expect(await pairsWithChildren([['a', 'b'], []], [[], ['x', 'y']])).toEqual(allPairs);
    // What one child only reads may be what another only writes.
    expect(await pairsWithChildren([['a'], ['x']], [['b'], ['y']], [['a'], []], [[], ['y']])).toEqual([
      'a > x',
      'a > y',
      'b > y',
    ]);
  });

  test('bad data in an input possibly reaches a provisional pair, and does not reach one that is ruled out', async () => {
    const { run, traced, ref, namespace } = setUp();
    const query = `query ($of: NodeRef!) { fallout(of: $of, runId: "bad") { spells { dataset { name } certainty } } }`;
    const reached = async () =>
      (await varve.graphql(query, { of: ref('feed') })).fallout.spells
        .map(({ dataset, certainty }) => `${dataset.name}${certainty === 'POSSIBLE' ? '?' : ''}`)
        .sort();
    await varve.send(
      run({ job: 'feed', at: '2025-12-31', runId: 'bad', outputs: ['a'] }),
      run({ ...task, runId: 'task', type: 'START', at: '2025-12-31T23:00:00Z' }),
      run({
        ...task,
        runId: 'task',
        outputs: [traced('x', { v: ['a', 'v'] }), traced('y', { v: ['b', 'v'] })],
      }),
    );
    expect(await reached()).toEqual(['a', 'x', 'y?']);
    const runFacets = { parent: { run: { runId: 'task' }, job: { namespace, name: 'task' } } };
    await varve.send(
      run({ job: 'first', at, inputs: ['a'], outputs: ['x'], runFacets }),
      run({ job: 'second', at, inputs: ['b'], outputs: ['y'], runFacets }),
    );
    expect((await reached()).filter((name) => name.startsWith('y'))).toEqual([]);
  });

  test('order, batching and duplicates change nothing of what SQL and child runs settle', async () => {
    for (const order of ['01234', '43210', '20413', '313024']) {
      const { run, into, namespace } = setUp();
      const runFacets = { parent: { run: { runId: 'task' }, job: { namespace, name: 'task' } } };
      const script = sql('insert into x select * from a; insert into y select * from b');
      const child = { job: 'script', runId: 'script', at, runFacets, inputs: ['a', 'b'], ...script };
      const events = [
        run({ ...task, runId: 'task', type: 'START', outputs: [] }),
        run({ ...task, runId: 'task', inputs: [] }),
        run({ ...child, type: 'START' }),
        run({ ...child, type: 'RUNNING', outputs: ['x'] }),
        run({ ...child, inputs: [], jobFacets: {} }),
      ];
      const sent = [...order].map((index) => events[Number(index)]);
      await (order.length > events.length ? varve.sendBatch(sent) : varve.send(...sent));
      expect(await into('x', 'y')).toEqual(['a > x', 'a > x', 'b > y', 'b > y']);
    }
  });

  test('column lineage alone makes the other pairs provisional, until a run confirms them', async () => {
    const { run, traced, into, ref } = setUp();
    await varve.send(run({ ...task, outputs: [traced('x', { v: ['a', 'v'] }), 'y'] }));
    expect(await into('x', 'y')).toEqual(['a > x', 'b > x?', 'a > y', 'b > y']);
    expect(marked(await varve.upstream(ref('x', 'v')))).toEqual(['a.v > x.v', 'b > x.v?']);
    await varve.send(run({ ...task, at: '2026-01-02', outputs: [traced('x', { v: ['b', 'v'] })] }));
    expect(await into('x', 'y')).toEqual(['a > x', 'b > x', 'a > y', 'b > y']);
  });

  test.each([
    ['insert into x select * from a; insert into y select * from b', ['a > x', 'b > y']],
    [
      'create temp table t as select * from a; insert into x select * from t; delete from y where k in (select k from b)',
      ['a > x', 'b > y'],
    ],
    ['insert into x select * from a, b; insert into y select count(*) from x', ['a > x', 'b > x', 'x > y']],
    ['insert into x select * from a; insert into y select * from a', ['a > x', 'b > x?', 'a > y', 'b > y?']],
    ['insert into x select * from a, b', allPairs],
    ['insert into x select * from a; insert into y select * from b; call fix()', allPairs],
    ['insert into x select * from a; insert into y select * from b join some_view using (k)', allPairs],
  ])('the SQL %s', async (query, expected) => {
    const { run, into } = setUp();
    await varve.send(run({ ...task, ...sql(query) }));
    expect(await into('x', 'y')).toEqual(expected);
  });

  test('SQL settles what column lineage leaves open, unless the run has other SQL that is not understood', async () => {
    const script = sql('insert into x select v from a; insert into y select v from b');
    for (const hasMore of [false, true]) {
      const { run, traced, into } = setUp();
      const outputs = [traced('x', { v: ['a', 'v'] }), traced('y', { v: ['b', 'v'] })];
      await varve.send(run({ ...task, ...script, runId: 'r', outputs }));
      if (hasMore)
        await varve.send(run({ ...task, ...sql('call fix()'), runId: 'r', type: 'RUNNING', outputs: ['y'] }));
      expect(await into('x', 'y')).toEqual(hasMore ? ['a > x', 'a > y?', 'b > y'] : ['a > x', 'b > y']);
    }
  });
});

describe('column lineage is resolved within its event', () => {
  test('column-source-spelling', async () => {
    await varve.send(...eventsOf('column-source-spelling'));
    expect((await varve.upstream({ name: 'club.public.roster', field: 'nick' })).pairs).toEqual([
      'club.public.player.nick > club.public.roster.nick',
      'club.raw.signup.nick > club.public.player.nick',
    ]);
    expect(await varve.node('player', 'id')).toBeNull();
  });

  test('column-source-partition', async () => {
    await varve.send(...eventsOf('column-source-partition'));
    expect((await varve.upstream({ name: 'curated/rides', field: 'fare' })).pairs).toEqual([
      'landing/rides.fare > raw/rides.fare',
      'raw/rides.fare > curated/rides.fare',
    ]);
    expect(await varve.node('raw/rides/y=2026/m=03/d=01', 'id')).toBeNull();
  });

  test('field-spelling', async () => {
    await varve.send(...eventsOf('field-spelling'));
    expect(await fieldsOf('DW.STG.FEES')).toEqual(['AMOUNT']);
    expect((await varve.upstream({ name: 'DW.STG.FEES', field: 'AMOUNT' })).pairs).toEqual([
      'DW.RAW.FEES.AMOUNT > DW.STG.FEES.AMOUNT',
    ]);
  });

  test.each([
    ['raw.loans', ['dw.raw.loans', 'dw.old.loans'], 'dw.raw.loans'],
    ['DW.RAW.Loans', ['dw.raw.loans'], 'dw.raw.loans'],
    ['"dw"."raw"."loans"', ['dw.raw.loans'], 'dw.raw.loans'],
    ['[raw].[LOANS]', ['dw.raw.loans'], 'dw.raw.loans'],
    ['/in/loans/', ['in/loans'], 'in/loans'],
    ['in/loans/part-0001.parquet', ['/in/loans', '/in/loans_old'], '/in/loans'],
    ['p.d.loans$20260101', ['p.d.loans'], 'p.d.loans'],
    ['Loans', ['Loans', 'loans'], 'Loans'],
    // These match no input, or several, so they stay as they came.
    ['loans', ['raw.loans', 'old.loans'], 'loans'],
    ['oans', ['raw.loans'], 'oans'],
    ['csv', ['in/loans.csv'], 'csv'],
    ['in/loans2/x', ['in/loans'], 'in/loans2/x'],
  ])('the source %s among %j is %s', async (source, inputs, expected) => {
    const { run, ref, traced } = setUp();
    await varve.send(run({ job: 'job', at, inputs, outputs: [traced('out', { v: [source, 'v'] })] }));
    const { edges } = await varve.upstream(ref('out', 'v'));
    expect(edges.filter(({ coarse }) => !coarse).map(({ from }) => from)).toEqual([`${expected}.v`]);
  });

  test('a source in another namespace is another dataset', async () => {
    const { run, traced, into } = setUp();
    const inputs = [{ namespace: 'elsewhere', name: 'raw.loans' }];
    await varve.send(run({ job: 'job', at, inputs, outputs: [traced('out', { v: ['loans', 'v'] })] }));
    expect(await into('out')).toEqual(['loans > out', 'raw.loans > out']);
  });

  test("a field takes its schema's spelling, unless the schema has several that fit", async () => {
    const { run, ref, traced } = setUp();
    const input = { name: 'a', facets: schema('Rate', 'ADDRESS', 'id', 'ID') };
    const output = traced(
      'b',
      { '"rate"': ['a', 'a.`RATE`'], city: ['a', 'address.city'], key: ['a', 'Id'] },
      schema('RATE', 'City', 'key'),
    );
    await varve.send(run({ job: 'job', at, inputs: [input], outputs: [output] }));
    expect(await fieldsOf(ref('b'))).toEqual(['RATE', 'City', 'key']);
    const sources = await Promise.all(
      ['RATE', 'City', 'key'].map((field) => varve.upstream(ref('b', field))),
    );
    expect(sources.flatMap(({ pairs }) => pairs)).toEqual([
      'a.Rate > b.RATE',
      'a.ADDRESS.city > b.City',
      'a.Id > b.key',
    ]);
  });

  test('Unicode forms and outer white space make no second name, in events, models and look-ups', async () => {
    const { run, ref, traced, namespace } = setUp();
    const composed = 'Z\u00fcrich';
    const decomposed = 'Zu\u0308rich';
    const output = traced(`${decomposed} `, { [` ${decomposed}`]: ['a', 'v\t'] }, schema(decomposed));
    await varve.send(run({ job: ` ${decomposed} load`, at, inputs: [' a'], outputs: [output] }));
    await varve.apply({
      model: namespace,
      validFrom: at,
      datasets: [
        {
          id: 'city',
          namespace: `${namespace} `,
          name: decomposed,
          fields: [{ name: decomposed, type: 'text' }],
        },
        { id: 'report', namespace, name: 'report' },
      ],
      jobs: [
        {
          namespace,
          name: `${decomposed} report `,
          mappings: [{ from: `city.${decomposed} `, to: 'report.v' }],
        },
      ],
    });
    expect((await varve.upstream(ref('report', 'v'))).edges).toMatchObject([
      { from: `${composed}.${composed}`, via: `${composed} report` },
      { from: 'a.v', via: `${composed} load` },
    ]);
    for (const name of [composed, decomposed, `\u00a0${composed} `]) {
      expect(await fieldsOf({ name })).toEqual([composed]);
      expect(await varve.node(ref(name, name), 'name field')).toEqual({ name: composed, field: composed });
    }
    const query = 'query ($of: NodeRef!) { facets(of: $of) { name } }';
    expect((await varve.graphql(query, { of: ref(composed) })).facets).toContainEqual({ name: 'schema' });
  });
});

describe('SQL in events', () => {
  test('write-without-output', async () => {
    await varve.send(...eventsOf('write-without-output'));
    expect((await varve.upstream('inv.stock')).pairs).toContain('inv.moves > inv.stock');
    expect(
      (await varve.upstream({ name: 'inv.stock', field: 'qty' }, { directOnly: true })).edges,
    ).toMatchObject([{ from: 'inv.moves.qty', inferred: true }]);
  });

  test('a target that the event does not name at all is named as the tables beside it are', async () => {
    const { run, ref } = setUp();
    await varve.send(
      run({ job: 'job', at, inputs: ['dw.raw.a'], ...sql('INSERT INTO Mart.B (y) SELECT x FROM raw.a') }),
    );
    expect((await varve.upstream(ref('dw.mart.b', 'y'))).pairs).toEqual(['dw.raw.a.x > dw.mart.b.y']);
  });

  test('such a target gives way to the output that a later event of the run lists for it', async () => {
    const { run, ref } = setUp();
    const one = {
      job: 'job',
      at,
      runId: 'r',
      inputs: ['raw.a'],
      ...sql('insert into mart.b select x from raw.a'),
    };
    await varve.send(run({ ...one, type: 'START' }), run({ ...one, outputs: ['/warehouse/mart.db/b'] }));
    expect((await varve.downstream(ref('raw.a'))).pairs).toEqual(['raw.a > /warehouse/mart.db/b']);
  });

  test("such a target must be within its sender's namespaces, and costs a batch only its own event", async () => {
    const { run, namespace } = freshEvents();
    const producer = await signIn(varve, 'sandbox', { roles: ['PRODUCER'], namespaces: [namespace] });
    const inputs = ['dw.a', 'dw.b'].map((name) => ({ namespace: 'postgres://guarded', name }));
    const writes = (target: string) =>
      run({ job: 'job', at, inputs, ...sql(`insert into ${target} select * from dw.a`) });
    for (const target of ['dw.b', 'dw.c']) {
      const { status, body } = await producer.post('/api/v1/lineage').send(writes(target));
      expect(status).toBe(403);
      expect(body).toMatchObject(refusal('FORBIDDEN', `the event writes ${target} (postgres://guarded)`));
    }
    const reads = run({ job: 'job', at, inputs, ...sql('select * from dw.a') });
    const { body } = await producer.post('/api/v1/lineage/batch').send([writes('dw.b'), reads]);
    expect(body).toMatchObject({
      summary: { successful: 1 },
      failed_events: [{ index: 0, retriable: false }],
    });
    expect((await varve.upstream(eventsIn('postgres://guarded').ref('dw.b'))).pairs).toEqual([]);
  });

  test('sql-invents-columns', async () => {
    await varve.send(...eventsOf('sql-invents-columns'));
    expect((await varve.upstream({ name: 'fin.o1', field: 'v' })).pairs).toEqual([
      'fin.tx.amt > fin.o1.v',
      'fin.tx.ccy > fin.o1.v',
    ]);
    expect((await varve.upstream({ name: 'fin.o2', field: 'v' })).pairs).toEqual(['fin.tx.amt > fin.o2.v']);
  });

  test('whole-row-copy', async () => {
    await varve.apply(fileOf('whole-row-copy/model.yaml'));
    await varve.send(...eventsOf('whole-row-copy'));
    for (const name of ['public_json', 'public_obj']) {
      const policiesOn = async (field: string) =>
        (await varve.node({ name, field }, 'policies { policy { id } }')).policies;
      expect(await policiesOn('doc')).toEqual([{ policy: { id: 'pii' } }]);
      expect(await policiesOn('id')).toEqual([]);
    }
  });

  test('a stated source that is only a CTE is traced by the SQL, and is coarse where that fails', async () => {
    for (const filter of ['', 'where {{']) {
      const { run, ref, traced } = setUp();
      const query = `with a as (select id, nid as doc from raw.a) select id, doc from a ${filter}`;
      const outputs = [traced('b', { id: ['raw.a', 'id'], doc: ['a', 'doc'] }, schema('id', 'doc'))];
      await varve.send(run({ job: 'job', at, inputs: ['raw.a'], outputs, ...sql(query) }));
      expect((await varve.upstream(ref('b', 'id'))).edges).toMatchObject([
        { from: 'raw.a.id', inferred: false },
      ]);
      expect((await varve.upstream(ref('b', 'doc'))).edges).toMatchObject([
        filter === '' ? { from: 'raw.a.nid', inferred: true } : { from: 'raw.a', coarse: true },
      ]);
    }
  });

  test('a whole row with no schema stays coarse beside the columns that are known', async () => {
    const { run, ref } = setUp();
    const query = 'insert into b (id, doc) select a.id, to_jsonb(a) from a';
    await varve.send(
      run({
        job: 'job',
        at,
        inputs: ['a'],
        outputs: [{ name: 'b', facets: schema('id', 'doc') }],
        ...sql(query),
      }),
    );
    expect((await varve.upstream(ref('b', 'id'))).edges).toMatchObject([{ from: 'a.id', coarse: false }]);
    expect((await varve.upstream(ref('b', 'doc'))).edges).toMatchObject([{ from: 'a', coarse: true }]);
  });
});
