import { freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-01-01';

function setUp() {
  const events = freshEvents();
  /** A source such as `a.x`, or `a.x INDIRECT FILTER`, or `a.x DIRECT TRANSFORMATION masked`. */
  const source = (text: string) => {
    const [path, type, subtype, masked] = text.split(' ');
    const [name, ...field] = path.split('.');
    const transformations = type && [{ type, subtype, masking: masked !== undefined }];
    return { namespace: events.namespace, name, field: field.join('.'), transformations };
  };
  const columns = (name: string, fields: Record<string, string[]>, wide: string[] = [], more = {}) => {
    const entries = Object.entries(fields).map(([field, sources]) => [
      field,
      { inputFields: sources.map(source) },
    ]);
    return {
      name,
      facets: { columnLineage: { fields: Object.fromEntries(entries), dataset: wide.map(source) }, ...more },
    };
  };
  return { ...events, source, columns };
}

test('transformations are kept and shown, and a trace can be limited to direct edges', async () => {
  const { run, ref, columns } = setUp();
  const sources = [
    'a.email DIRECT TRANSFORMATION masked',
    'a.day INDIRECT FILTER',
    'a.id DIRECT IDENTITY',
    'a.id INDIRECT JOIN',
  ];
  await varve.send(
    run({ job: 'job', at, inputs: ['a'], outputs: [columns('b', { key: sources, other: ['a.other'] })] }),
  );
  const { edges } = await varve.upstream(ref('b', 'key'));
  expect(
    edges.map(({ from, via, direct, masking, transformations }) => [
      from,
      via,
      direct,
      masking,
      transformations.map(({ subtype }) => subtype).sort(),
    ]),
  ).toEqual([
    ['a.day', 'job', false, false, ['FILTER']],
    ['a.email', 'job', true, true, ['TRANSFORMATION']],
    ['a.id', 'job', true, false, ['IDENTITY', 'JOIN']],
  ]);
  expect((await varve.upstream(ref('b', 'key'), { directOnly: true })).pairs).toEqual([
    'a.email > b.key',
    'a.id > b.key',
  ]);
  expect((await varve.upstream(ref('b'))).pairs).toEqual(['a > b']);
});

test('the old form of columnLineage gives masking and a description, whose dates make no new version', async () => {
  const { run, ref, source } = setUp();
  for (const day of ['2026-01-01', '2026-01-02']) {
    const hash = {
      inputFields: [source('a.email')],
      transformationType: 'MASKED',
      transformationDescription: `md5(email || '${day}')`,
    };
    await varve.send(
      run({
        job: 'job',
        at: day,
        inputs: ['a'],
        outputs: [{ name: 'b', facets: { columnLineage: { fields: { hash } } } }],
      }),
    );
  }
  expect((await varve.upstream(ref('b', 'hash'))).edges).toMatchObject([
    { direct: true, masking: true, transformations: [{ description: "md5(email || '<date>')" }] },
  ]);
  expect(await varve.history(ref('job'), ['flow'])).toHaveLength(1);
});

test('a dependency of the whole dataset reads the same as one repeated under every column', async () => {
  const filter = 'a.day INDIRECT FILTER';
  for (const form of ['wide', 'repeated']) {
    const { run, ref, columns } = setUp();
    const output =
      form === 'wide'
        ? columns('b', { x: ['a.x'], y: ['a.y'] }, [filter])
        : columns('b', { x: ['a.x', filter], y: ['a.y', filter] });
    await varve.send(run({ job: 'job', at, inputs: ['a'], outputs: [output] }));
    expect((await varve.upstream(ref('b', 'x'))).pairs).toEqual(['a.day > b.x', 'a.x > b.x']);
    expect((await varve.downstream(ref('a', 'day'))).pairs).toEqual(['a.day > b.x', 'a.day > b.y']);
  }
});

test('a nested field is named by its path, and travels with its struct', async () => {
  const { run, ref, columns } = setUp();
  const address = { schema: { fields: [{ name: 'address', fields: [{ name: 'city' }, { name: 'zip' }] }] } };
  await varve.send(
    run({ job: 'copy', at, inputs: ['a'], outputs: [columns('b', { address: ['a.home'] }, [], address)] }),
    run({
      job: 'pick',
      at,
      inputs: ['b'],
      outputs: [columns('c', { city: ['b.address.city'], zip: ['b.address.zip'] })],
    }),
  );
  expect((await varve.upstream(ref('c', 'city'))).pairs).toEqual([
    'a.home > b.address.city',
    'b.address.city > c.city',
  ]);
  expect((await varve.downstream(ref('b', 'address.zip'))).pairs).toEqual(['b.address.zip > c.zip']);
  expect((await varve.downstream(ref('a', 'home'))).nodes).toEqual(
    expect.arrayContaining(['c.city', 'c.zip']),
  );
});

test('the lineage facet gives field edges, on a job and on a view', async () => {
  const { run, datasetEvent, namespace, ref, source } = setUp();
  const fields = (from: string) => ({ x: { inputs: [{ ...source(from), type: 'DATASET' }] } });
  const entries = [{ namespace, name: 'b', type: 'DATASET', fields: fields('a.x') }];
  await varve.send(
    run({ job: 'job', at, inputs: ['a', 'unused'], outputs: ['b'], jobFacets: { lineage: { entries } } }),
    datasetEvent(at, { name: 'view', facets: { lineage: { fields: fields('b.x') } } }),
  );
  expect((await varve.upstream(ref('view', 'x'))).edges).toMatchObject([
    { from: 'b.x', via: null, origins: ['DECLARED'] },
    { from: 'a.x', via: 'job', origins: ['OBSERVED'] },
  ]);
});

test('a trace crosses a table-only hop as coarse, until some source gives its fields', async () => {
  const { run, namespace, ref, columns } = setUp();
  await varve.send(
    run({ job: 'first', at, inputs: ['z'], outputs: ['a'] }),
    run({ job: 'vague', at, inputs: ['a'], outputs: ['b'] }),
    run({ job: 'exact', at, inputs: ['b'], outputs: [columns('c', { x: ['b.x'] })] }),
  );
  const datasets = ['a', 'b'].map((name) => ({ id: name, namespace, name }));
  await varve.apply({
    model: namespace,
    validFrom: '2026-03-01',
    datasets,
    jobs: [{ namespace, name: 'vague', mappings: [{ from: 'a.w', to: 'b.x' }] }],
  });
  const trace = async (asOf: string) =>
    (await varve.upstream(ref('c', 'x'), { at: { asOf }, directOnly: true })).edges.map(
      ({ from, to, coarse, validTo }) => [from, to, coarse, validTo?.slice(0, 10)],
    );
  expect(await trace('2026-02-01')).toEqual([
    ['b.x', 'c.x', false, undefined],
    ['a', 'b.x', true, '2026-03-01'],
    ['z', 'a', true, undefined],
  ]);
  expect(await trace('2026-03-01')).toEqual([
    ['b.x', 'c.x', false, undefined],
    ['a.w', 'b.x', false, undefined],
    ['z', 'a.w', true, undefined],
  ]);
});

test('a trace never stops in silence, and a mistyped field gets a close match', async () => {
  const { run, ref, columns } = setUp();
  await varve.send(
    run({
      job: 'job',
      at,
      inputs: ['a'],
      outputs: [columns('b', { amount: ['a.x'] }, [], schema('amount', 'unmapped'))],
    }),
  );
  expect((await varve.upstream(ref('b', 'unmapped'))).gaps).toEqual(['b.unmapped: UNKNOWN_INPUTS']);
  expect((await varve.upstream(ref('b', 'amount'))).gaps).toEqual(['a.x: NO_WRITER']);
  await varve.send(
    run({
      job: 'filter',
      at,
      inputs: ['a'],
      outputs: [columns('c', { x: ['a.x'] }, ['a.day INDIRECT FILTER'], schema('x', 'y'))],
    }),
  );
  expect((await varve.upstream(ref('c', 'y'), { directOnly: true })).gaps).toEqual(['c.y: UNKNOWN_INPUTS']);
  await expect(varve.upstream(ref('b', 'amont'))).rejects.toThrow('Did you mean amount?');
});

describe('SQL with no column lineage', () => {
  const withSql = (query: string) => ({ job: 'job', at, inputs: ['a'], jobFacets: { sql: { query } } });

  test('gives edges marked as inferred', async () => {
    const { run, ref } = setUp();
    await varve.send(run({ ...withSql('insert into b (y) select x + 1 from a'), outputs: ['b'] }));
    expect((await varve.upstream(ref('b', 'y'))).edges).toMatchObject([
      { from: 'a.x', inferred: true, direct: true, coarse: false },
    ]);
  });

  test('leaves the coarse edge where it does not parse', async () => {
    const { run, ref } = setUp();
    await varve.send(run({ ...withSql('{{ not sql'), outputs: [{ name: 'b', facets: schema('y') }] }));
    expect((await varve.upstream(ref('b', 'y'))).edges).toMatchObject([
      { from: 'a', inferred: false, coarse: true },
    ]);
  });

  test('takes over where the stated source is only a CTE, as dbt can send, but not where it is a seed', async () => {
    const { run, ref, columns } = setUp();
    const sql = withSql('-- model\nwith src as (select x from a) select x as y from src');
    await varve.send(
      run({ ...sql, outputs: [columns('b', { y: ['src.x'] })] }),
      run({ ...sql, job: 'seeded', outputs: [columns('c', { y: ['seed.x'] })] }),
    );
    expect((await varve.upstream(ref('b', 'y'))).edges).toMatchObject([{ from: 'a.x', inferred: true }]);
    expect(await varve.node(ref('src'), 'id')).toBeNull();
    expect((await varve.upstream(ref('c'))).pairs).toEqual(['a > c', 'seed > c']);
  });

  test('gives way to what a later event of the run states', async () => {
    const { run, ref, columns } = setUp();
    const one = { ...withSql('select x as y from a'), runId: 'r' };
    await varve.send(
      run({ ...one, type: 'START', outputs: ['b'] }),
      run({ ...one, outputs: [columns('b', { y: ['a.stated'] })] }),
    );
    expect((await varve.upstream(ref('b', 'y'))).edges).toMatchObject([
      { from: 'a.stated', inferred: false },
    ]);
  });
});
