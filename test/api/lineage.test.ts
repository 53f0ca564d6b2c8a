import { jest } from '@jest/globals';
import pg from 'pg';
import { freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

/** Sends one run for each `job: inputs > outputs`, all on one day. */
async function estate(...jobs: string[]) {
  const events = freshEvents();
  const names = (list: string) => list.split(' ').filter(Boolean);
  await varve.sendBatch(
    jobs.map((line) => {
      const [job, inputs, outputs] = line.split(/[:>]/);
      return events.run({ job, at: '2026-01-01', inputs: names(inputs), outputs: names(outputs) });
    }),
  );
  return events;
}

describe('a walk', () => {
  test('goes to the end, in either direction or both', async () => {
    const { ref } = await estate('one: a > b', 'two: b x > c', 'three: c > d', 'aside: a > y');
    expect(await varve.upstream(ref('c'))).toMatchObject({
      pairs: ['a > b', 'b > c', 'x > c'],
      nodes: ['a', 'b', 'c', 'one', 'two', 'x'],
      truncated: false,
    });
    expect(await varve.downstream(ref('b'))).toMatchObject({ pairs: ['b > c', 'c > d'], gaps: [] });
    expect((await varve.lineage(ref('b'), 'BOTH')).pairs).toEqual(['a > b', 'b > c', 'c > d']);
  });

  test('takes cycles and self-edges', async () => {
    const { ref } = await estate('one: a b > b', 'two: b > a');
    expect((await varve.lineage(ref('a'), 'BOTH')).pairs).toEqual(['a > b', 'b > a', 'b > b']);
  });

  test('never mixes two unrelated flows of one job', async () => {
    const { ref } = await estate('job: a > b', 'job: c > d', 'job: read >', 'job: > written');
    expect((await varve.upstream(ref('b'))).pairs).toEqual(['a > b']);
    expect((await varve.downstream(ref('read'))).edges).toMatchObject([
      { from: 'read', to: 'job', via: null },
    ]);
    expect(await varve.upstream(ref('written'))).toMatchObject({
      pairs: ['job > written'],
      gaps: ['job: UNKNOWN_INPUTS'],
    });
  });

  test('from a job starts with the edges through it', async () => {
    const { ref } = await estate('one: a > b', 'two: b > c', 'three: c > d', 'other: x > c', 'maker: > z');
    expect((await varve.upstream(ref('two'))).pairs).toEqual(['a > b', 'b > c']);
    expect((await varve.downstream(ref('two'))).pairs).toEqual(['b > c', 'c > d']);
    expect(await varve.upstream(ref('maker'))).toMatchObject({ pairs: [], gaps: ['maker: UNKNOWN_INPUTS'] });
  });

  test('that a depth cuts short says so and where, and calls no cut-off node a gap', async () => {
    const { ref } = await estate('one: a > b', 'two: b x > c');
    expect(await varve.upstream(ref('c'), { depth: 1 })).toMatchObject({
      pairs: ['b > c', 'x > c'],
      truncated: true,
      limits: ['DEPTH'],
      frontier: ['b'],
      gaps: ['x: NO_WRITER'],
    });
    expect(await varve.upstream(ref('c'), { depth: 2 })).toMatchObject({ truncated: false, frontier: [] });
    expect(await varve.upstream(ref('c'), { depth: 0 })).toMatchObject({ nodes: ['c'], truncated: true });
  });

  test('holds 50,000 edges before it is truncated, from an index of a row a dataset', async () => {
    const names = (prefix: string) => Array.from({ length: 225 }, (_, n) => prefix + n).join(' ');
    const count = async () => Number(await varve.server.ledger.prisma.link.count());
    const before = await count();
    const { ref } = await estate(`wide: ${names('in')} > ${names('out')}`, `last: ${names('out')} > report`);
    expect((await count()) - before).toBe(225 * 3 + 1);
    const query =
      'query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { edges { from } truncated limits } }';
    const { lineage } = await varve.graphql(query, { of: ref('report') });
    expect([lineage.edges.length, lineage.truncated, lineage.limits]).toEqual([50_000, true, ['EDGES']]);
  });
});

describe('an edge', () => {
  test('is one however many sources claim it, over the unbroken stretch of them all', async () => {
    const { run, jobEvent, namespace, ref } = freshEvents();
    await varve.send(
      jobEvent({ job: 'job', at: '2026-02-01', inputs: ['a'], outputs: ['b'] }),
      jobEvent({ job: 'job', at: '2026-04-01', inputs: ['x'], outputs: ['b'] }),
      run({ job: 'job', at: '2026-03-01', inputs: ['a'], outputs: ['b'] }),
      run({ job: 'job', at: '2026-05-01', inputs: ['a', 'more'], outputs: ['b'] }),
      run({ job: 'job', at: '2026-06-01', inputs: ['more'], outputs: ['b'] }),
    );
    const use = (name: string) => [{ dataset: { namespace, name } }];
    const jobs = [{ namespace, name: 'job', inputs: use('a'), outputs: use('b') }];
    await varve.apply({ model: namespace, validFrom: '2026-01-01', validTo: '2026-03-15', jobs });
    expect((await varve.upstream(ref('b'), { at: { asOf: '2026-03-10' } })).edges).toEqual([
      expect.objectContaining({
        origins: ['OBSERVED', 'DECLARED', 'MODELED'],
        validFrom: '2026-01-01T00:00:00.000000Z',
        validTo: '2026-06-01T00:00:00.000000Z',
        provisional: false,
        coarse: false,
        direct: null,
      }),
    ]);
  });
});

describe('gaps', () => {
  test('tell a dataset that nothing wrote from one whose writer has ended, and spare an origin', async () => {
    const { namespace, ref } = await estate('old: source > moved', 'report: moved captured unknown > out');
    await varve.apply({
      model: namespace,
      validFrom: '2026-01-01',
      datasets: [{ namespace, name: 'captured', origin: true }],
      jobs: [{ namespace, name: 'old', retired: '2026-02-01' }],
    });
    expect((await varve.upstream(ref('out'))).gaps).toEqual(['moved: WRITER_ENDED', 'unknown: NO_WRITER']);
    const before = await varve.upstream(ref('out'), { at: { asOf: '2026-01-15' } });
    expect(before.gaps).toEqual(['source: NO_WRITER', 'unknown: NO_WRITER']);
  });

  test('take in a table that is only ever rewritten from itself', async () => {
    const { ref } = await estate('compact: t > t');
    expect(await varve.upstream(ref('t'))).toMatchObject({ pairs: ['t > t'], gaps: ['t: NO_WRITER'] });
  });
});

test('an answer rolls up to systems, by namespace unless a modeler names one', async () => {
  const { namespace, ref } = await estate('one: a1 a2 > b', 'two: b > c');
  const datasets = ['a1', 'a2'].map((name) => ({ namespace, name, system: 'Ledger' }));
  await varve.apply({
    model: namespace,
    validFrom: '2026-01-01',
    datasets,
    jobs: [{ namespace, name: 'one', system: 'Gateway' }],
  });
  const query = `query ($of: NodeRef!) {
    lineage(of: $of, direction: UPSTREAM) { rollup { systems { name nodes } links { from to via edgeCount } } }
  }`;
  const { systems, links } = (await varve.graphql(query, { of: ref('c') })).lineage.rollup;
  expect(systems.map(({ name, nodes }) => [name, nodes.length])).toEqual([
    ['Gateway', 1],
    ['Ledger', 2],
    [namespace, 3],
  ]);
  expect(links).toEqual([{ from: 'Ledger', to: namespace, via: ['Gateway'], edgeCount: 2 }]);
});

describe('a name', () => {
  test('that is unknown is NOT_FOUND with a close match, and null from `node`', async () => {
    const { ref } = await estate('job: warehouse.marts.settlements > b');
    for (const typed of [
      'warehouse.marts.setlements',
      'WAREHOUSE.marts.settlements',
      'setlements',
      'marts.settle',
    ]) {
      await expect(varve.upstream(typed)).rejects.toMatchObject({
        code: 'NOT_FOUND',
        message: expect.stringContaining('Did you mean warehouse.marts.settlements ('),
      });
    }
    expect(await varve.node(ref('nothing'), 'id')).toBeNull();
  });

  test('that is not unique lists its candidates', async () => {
    const [first, second] = [await estate('j: twin > b'), await estate('twin: twin > b')];
    const error = await varve.upstream('twin').catch((thrown) => thrown);
    expect(error.code).toBe('AMBIGUOUS_NAME');
    expect(error.candidates).toHaveLength(3);
    expect(error.message).toContain(`dataset in ${first.namespace}`);
    expect(await varve.node({ name: 'twin', kind: 'JOB' }, 'namespace')).toEqual({
      namespace: second.namespace,
    });
  });

  test('is never joined to its namespace and split again', async () => {
    const { run } = freshEvents();
    const outputs = [
      { namespace: 'x:a', name: 'b:c' },
      { namespace: 'x:a:b', name: 'c' },
    ];
    await varve.send(run({ job: 'job', at: '2026-01-01', outputs }));
    const ids = await Promise.all(outputs.map((output) => varve.node(output, 'id')));
    expect(ids[0].id).not.toBe(ids[1].id);
  });

  test('gives the same id in every store', async () => {
    await varve.send(
      freshEvents().run({ job: 'job', at: '2026-01-01', outputs: [{ namespace: 'file', name: '/id' }] }),
    );
    const hex = (await import('node:crypto')).hash('sha256', '["DATASET","file","/id"]');
    expect((await varve.node('/id', 'id')).id.replaceAll('-', '')).toBe(`d${hex.slice(1, 32)}`);
  });

  test('is searched in any letter case, closest first, with % and _ as plain text', async () => {
    const { namespace } = await estate('ÜBER_job: über_table überxtable > über_');
    const query = `query ($text: String!, $namespace: String, $kind: NodeKind) {
      search(text: $text, namespace: $namespace, kind: $kind) { items { name } }
    }`;
    const found = async (variables: object) =>
      (await varve.graphql(query, { namespace, ...variables })).search.items.map(({ name }) => name);
    expect(await found({ text: 'Über_' })).toEqual(['über_', 'ÜBER_job', 'über_table']);
    expect(await found({ text: 'über', kind: 'JOB' })).toEqual(['ÜBER_job']);
    expect(await found({ text: '%' })).toEqual([]);
  });
});

test.each([
  [
    'lineage(of: { name: "a" }, direction: UPSTREAM, depth: -1) { truncated }',
    'depth must not be less than 0',
  ],
  ['node(of: { name: "a" }, at: { commit: "first" }) { id }', 'at.commit must be a commit number'],
  ['node(of: { name: "a" }, at: { asOf: "31/03/2026" }) { id }', 'asOf: "31/03/2026" is not a date'],
  ['node(of: { name: "a" }, at: { knownAt: "2026-01-01", commit: 1 }) { id }', 'knownAt or commit, not both'],
  ['node(of: { name: "a", kind: FIELD }) { id }', 'needs a field'],
  ['search(text: "a", first: 1001) { nextCursor }', 'first must not be greater than 1000'],
  ['search(text: "a", after: "nonsense") { nextCursor }', 'must be the nextCursor'],
  [
    'history(of: { name: "a" }, aspects: ["flows"]) { nextCursor }',
    'must be one of the following values: flow',
  ],
])('%s is refused as bad input', async (field, message) => {
  await expect(varve.graphql(`{ ${field} }`)).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    message: expect.stringContaining(message),
  });
});

test('nested fields cost a few queries, however many nodes there are', async () => {
  const queriesFor = async (width: number) => {
    const { run, namespace, ref } = freshEvents();
    const names = Array.from({ length: width }, (_, n) => `in${n}`);
    await varve.send(
      run({
        job: 'job',
        at: '2026-01-01',
        inputs: names.map((name) => ({ name, facets: schema('id') })),
        outputs: ['out'],
      }),
    );
    const id = (kind: string, name: string) => `${kind}-${width}-${name}`;
    await varve.apply({
      model: namespace,
      validFrom: '2026-01-01',
      parties: names.map((name) => ({ id: id('party', name), name })),
      terms: names.map((name) => ({ id: id('term', name), name, definition: name })),
      datasets: names.map((name) => ({
        namespace,
        name,
        owners: [id('party', name)],
        terms: [id('term', name)],
      })),
    });
    const query = `query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { nodes {
      type system description aliases { name } owners { party { name } } terms { name } policies { inherited }
      fields { node { type owners { role } } }
    } } }`;
    const spy = jest.spyOn(pg.Client.prototype, 'query');
    const { lineage } = await varve.graphql(query, { of: ref('out') });
    const queries = spy.mock.calls.filter(([statement]) => typeof statement !== 'string').length;
    spy.mockRestore();
    expect(lineage.nodes.flatMap(({ owners }) => owners)).toHaveLength(width);
    return queries;
  };
  // The count moves by a few with the order in which batches come back, and never with the width.
  for (const queries of [await queriesFor(3), await queriesFor(300)]) {
    expect(queries).toBeGreaterThan(10);
    expect(queries).toBeLessThan(30);
  }
});
