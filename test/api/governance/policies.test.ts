import { freshEstate, titleOf } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

function estate() {
  const e = freshEstate(varve);
  const { id, dataset, policy } = e;
  return {
    ...e,
    /** A policy that propagates from the field `a.pii`. */
    personal: {
      policies: [policy('PII', { propagates: 'downstream' })],
      datasets: [dataset('a', { fields: [{ name: 'pii', policies: [id('PII')] }, 'other'] })],
    },
    /** Each policy as its path, with `?` where it is uncertain. */
    paths: async (name: string, at?: object) =>
      (await e.node(name, 'policies { uncertain path { node { name field } } }', at)).policies.map(
        ({ uncertain, path }) => path.map(({ node }) => titleOf(node)).join(' > ') + (uncertain ? ' ?' : ''),
      ),
  };
}

test('a policy follows the value with its path, and not a hash, a filter or a neighbouring field', async () => {
  const { apply, personal, job, paths, node } = estate();
  await apply('m', {
    ...personal,
    jobs: [
      job('load', [
        'a.pii > b.name',
        'a.pii > b.hash masked',
        'a.pii > b.count indirect',
        'a.other > b.other',
      ]),
      job('file', ['b.name > report.line', 'b.hash > report.key']),
      job('publish', ['b.hash > public.key', 'b.count > public.count']),
    ],
  });
  expect(
    (
      await node(
        'report.line',
        'policies { policy { name } inherited through uncertain path { node { name field } via { name } coarse } }',
      )
    ).policies,
  ).toEqual([
    {
      ...{ policy: { name: 'PII' }, inherited: true, through: 'UPSTREAM', uncertain: false },
      path: [
        { node: { name: 'a', field: 'pii' }, via: null, coarse: false },
        { node: { name: 'b', field: 'name' }, via: { name: 'load' }, coarse: false },
        { node: { name: 'report', field: 'line' }, via: { name: 'file' }, coarse: false },
      ],
    },
  ]);
  for (const name of ['b.hash', 'b.count', 'b.other', 'a.other', 'report.key', 'public', 'load'])
    expect([name, await paths(name)]).toEqual([name, []]);
  expect(await paths('report')).toEqual(['a.pii > b.name > report.line > report']);
  expect((await node('a.pii', 'policies { inherited through }')).policies).toEqual([
    { inherited: false, through: 'ATTACHED' },
  ]);
});

test('a field that only a mapping names is listed with its dataset', async () => {
  const { apply, personal, job, node } = estate();
  await apply('m', {
    ...personal,
    jobs: [job('in', ['a.pii > b.written', 'a.unlisted > b.written']), job('out', ['b.read > c.x'])],
  });
  const fields = async (name: string) =>
    (await node(name, 'fields { name origins }')).fields.map((one) => `${one.name} ${one.origins}`);
  expect([await fields('a'), await fields('b')]).toEqual([
    ['pii MODELED', 'other MODELED', 'unlisted MODELED'],
    ['written MODELED', 'read MODELED'],
  ]);
});

test('past a coarse edge it is uncertain, still stops at masking, and a certain path wins over a shorter one', async () => {
  const { apply, personal, job, paths } = estate();
  await apply('m', {
    ...personal,
    jobs: [
      job('dump', ['a > b']),
      job('use', ['b.x > c.x', 'b.x > c.hash masked', 'b.x > e.x']),
      job('one', ['a.pii > d1.x']),
      job('two', ['d1.x > d2.x']),
      job('three', ['d2.x > e.x']),
    ],
  });
  expect(await paths('b')).toEqual(['a.pii > b ?']);
  expect(await paths('c.x')).toEqual(['a.pii > b > b.x > c.x ?']);
  expect(await paths('c.hash')).toEqual([]);
  expect(await paths('e.x')).toEqual(['a.pii > d1.x > d2.x > e.x']);
});

test('on a dataset it is on each field, and an edge with no field detail leaves only the fields in doubt', async () => {
  const { apply, policy, id, dataset, job, paths } = estate();
  await apply('m', {
    policies: [policy('Secret', { propagates: 'downstream' }), policy('Keep')],
    datasets: [
      dataset('a', { policies: [id('Secret')], fields: ['x'] }),
      dataset('c', { fields: ['y'] }),
      dataset('k', { policies: [id('Keep')], fields: ['x'] }),
    ],
    jobs: [
      job('map', ['a.x > b.x']),
      job('dump', ['a > c']),
      job('loop', ['c > a']),
      job('copy', ['k.x > l.x']),
    ],
  });
  expect(await paths('a.x')).toEqual(['a > a.x']);
  expect(await paths('b.x')).toEqual(['a > a.x > b.x']);
  expect(await paths('c')).toEqual(['a > c']);
  expect(await paths('c.y')).toEqual(['a > c > c.y ?']);
  expect([await paths('k.x'), await paths('l.x')]).toEqual([['k > k.x'], []]);
});

test('an exception stops it there and beyond, for its period, and says who recorded it', async () => {
  const { apply, personal, job, paths, dataset, id, node } = estate();
  await apply('m', {
    ...personal,
    jobs: [job('one', ['a.pii > b.x', 'a.pii > b.y']), job('two', ['b.x > c.x', 'b.y > c.y'])],
  });
  const exceptions = [
    { policy: id('PII'), reason: 'Only the country is kept', validFrom: '2026-03-01', validTo: '2026-03-31' },
  ];
  const { commit } = await apply('waiver', {
    datasets: [dataset('b', { fields: [{ name: 'x', exceptions }] })],
  });
  const during = { asOf: '2026-03-15' };
  expect([await paths('b.x', during), await paths('c.x', during), await paths('c.y', during)]).toEqual([
    [],
    [],
    ['a.pii > b.y > c.y'],
  ]);
  expect(await paths('c.x', { asOf: '2026-04-01' })).toEqual(['a.pii > b.x > c.x']);
  expect((await node('b.x', 'exceptions { reason recordedBy { number } }', during)).exceptions).toEqual([
    { reason: 'Only the country is kept', recordedBy: { number: commit } },
  ]);
});

test('it crosses observed edges, aliases and structs, and leaves when its edge ends', async () => {
  const { apply, personal, dataset, namespace, run, paths } = estate();
  const reading = (at: string, field: string) => {
    const inputFields = [{ namespace, name: 'path', field, transformations: [{ type: 'DIRECT' }] }];
    const schema = { fields: [{ name: 'who', fields: [{ name: 'city' }] }] };
    return run({
      job: 'j',
      at,
      inputs: ['path'],
      outputs: [{ name: 'b', facets: { schema, columnLineage: { fields: { who: { inputFields } } } } }],
    });
  };
  await varve.send(reading('2026-02-01', 'pii'), reading('2026-03-01', 'other'));
  await apply('m', {
    ...personal,
    datasets: [...personal.datasets, dataset('path', { sameAs: [{ dataset: { namespace, name: 'a' } }] })],
  });
  expect(await paths('b.who.city', { asOf: '2026-02-15' })).toEqual(['a.pii > b.who > b.who.city']);
  expect(await paths('b.who')).toEqual([]);
});

test('a run that has not succeeded passes it on as uncertain', async () => {
  const { apply, policy, id, dataset, run, paths } = estate();
  await apply('m', {
    policies: [policy('P', { propagates: 'downstream' })],
    datasets: [dataset('a', { policies: [id('P')] })],
  });
  await varve.send(run({ job: 'j', at: '2026-02-01', type: 'START', inputs: ['a'], outputs: ['b'] }));
  expect(await paths('b')).toEqual(['a > b ?']);
});

test('a policy withdrawn in July reads right on either side, and as known before a backdated correction', async () => {
  const { apply, policy, id, dataset, job, paths } = estate();
  const until = (validTo: string) => ({
    policies: [policy('P', { propagates: 'downstream', validTo })],
    datasets: [dataset('a', { policies: [{ policy: id('P'), validTo }] })],
    jobs: [job('j', ['a > b'])],
  });
  const { commit } = await apply('m', until('2026-07-20'));
  await apply('m', until('2026-07-10'));
  expect(await paths('b', { asOf: '2026-07-20', commit })).toEqual(['a > b']);
  expect(await paths('b', { asOf: '2026-07-21', commit })).toEqual([]);
  expect(await paths('b', { asOf: '2026-07-10' })).toEqual(['a > b']);
  expect(await paths('b', { asOf: '2026-07-11' })).toEqual([]);
});

test("a policy's reach, a walk and a single node all tell the same", async () => {
  const { apply, personal, job, id, place } = estate();
  await apply('m', {
    ...personal,
    jobs: [job('one', ['a.pii > b.x', 'a.pii > h.x masked']), job('two', ['b > c'])],
  });
  const { policyReach, lineage } = await varve.graphql(
    `query ($id: ID!, $of: NodeRef!) {
      policyReach(id: $id) { items { node { name field } uncertain } }
      lineage(of: $of, direction: DOWNSTREAM) { nodes { name policies { uncertain } } }
    }`,
    { id: id('PII'), of: place('a') },
  );
  expect(policyReach.items.map(({ node, uncertain }) => `${titleOf(node)} ${uncertain}`)).toEqual([
    'a.pii false',
    'b.x false',
    'c true',
  ]);
  expect(
    lineage.nodes.flatMap(({ name, policies }) => policies.map(({ uncertain }) => `${name} ${uncertain}`)),
  ).toEqual(['a false', 'b false', 'c true']);
});

test('a policy on one part of a struct is not certain on its siblings, and an exception covers what is nested in it', async () => {
  const { apply, policy, id, dataset, job, paths } = estate();
  const exceptions = [{ policy: id('P'), reason: 'Emptied' }];
  await apply('m', {
    policies: [policy('P', { propagates: 'downstream' })],
    datasets: [
      dataset('a', {
        fields: [
          { name: 's.key', policies: [id('P')] },
          { name: 'own', policies: [id('P')], exceptions },
        ],
      }),
      dataset('b', {
        fields: [
          { name: 's.cut', exceptions },
          { name: 'e', exceptions },
        ],
      }),
    ],
    jobs: [
      job('copy', ['a.s > b.s', 'a.s.key > b.e.key', 'a.own > b.own']),
      job('pick', ['b.s.other > c.other', 'b.s > c.all', 'b.s.cut > c.cut', 'b.e.key > c.nested']),
    ],
  });
  expect(await paths('c.all')).toEqual(['a.s.key > b.s > c.all']);
  expect(await paths('c.other')).toEqual(['a.s.key > b.s > b.s.other > c.other ?']);
  expect([await paths('c.cut'), await paths('c.nested'), await paths('b.own'), await paths('a.own')]).toEqual(
    [[], [], [], ['a.own']],
  );
});

test("an event's alias does not carry an exception to another dataset, until it is approved again", async () => {
  const { apply, personal, job, dataset, id, paths, node, datasetEvent, ref } = estate();
  await apply('m', { ...personal, jobs: [job('one', ['a.pii > b.x']), job('two', ['b.x > c.x'])] });
  const waive = (reason: string) =>
    apply(
      'waiver',
      { datasets: [dataset('sandbox', { exceptions: [{ policy: id('PII'), reason }] })] },
      { correct: true },
    );
  await waive('Test data');
  await varve.send(
    datasetEvent('2026-02-01', {
      name: 'sandbox',
      facets: { symlinks: { identifiers: [{ ...ref('b'), type: 'TABLE' }] } },
    }),
  );
  expect([await paths('c.x'), await node('b', 'exceptions { inForce }')]).toEqual([
    ['a.pii > b.x > c.x'],
    { exceptions: [{ inForce: false }] },
  ]);
  await waive('Test data, under both names');
  expect(await paths('c.x')).toEqual([]);
});
