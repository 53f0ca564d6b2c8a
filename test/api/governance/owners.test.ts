import { freshEstate, titleOf } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

function estate() {
  const e = freshEstate(varve);
  const owners = async (name: string, at?: object) =>
    (
      await e.node(name, 'owners { party { name } role inheritedFrom origin handedOverBy { name } }', at)
    ).owners.map(({ party, role, inheritedFrom, origin, handedOverBy }) =>
      [
        role,
        party.name,
        inheritedFrom,
        origin !== 'MODELED' && origin,
        handedOverBy && `from ${handedOverBy.name}`,
      ]
        .filter(Boolean)
        .join(' '),
    );
  const handOver = (from: string, to: string, on: string) => ({ from: e.id(from), to: e.id(to), on });
  return { ...e, owners, handOver };
}

test('each role comes from the nearest of the field, its dataset and the namespace', async () => {
  const { apply, parties, id, dataset, job, namespace, owners } = estate();
  await apply('m', {
    parties: parties('Platform', 'Finance', 'Ann', 'Ops'),
    namespaces: [{ namespace, owners: [id('Platform'), { party: id('Ops'), role: 'custodian' }] }],
    datasets: [
      dataset('a', {
        owners: [id('Finance')],
        fields: ['x', { name: 'y', owners: [{ party: id('Ann'), role: 'Steward' }] }],
      }),
    ],
    jobs: [job('copy', ['a > b'])],
  });
  expect(await owners('a')).toEqual(['owner Finance', 'custodian Ops NAMESPACE']);
  expect(await owners('a.x')).toEqual(['owner Finance DATASET', 'custodian Ops NAMESPACE']);
  expect(await owners('a.y')).toEqual(['owner Finance DATASET', 'steward Ann', 'custodian Ops NAMESPACE']);
  for (const name of ['b', 'copy'])
    expect(await owners(name)).toEqual(['owner Platform NAMESPACE', 'custodian Ops NAMESPACE']);
  expect(await owners('b', { asOf: '2025-12-31' })).toEqual([]);
});

test('an owner changed in June reads right on either side, and as known before a backdated correction', async () => {
  const { apply, parties, id, dataset, owners } = estate();
  const changingOn = (last: string, first: string) => ({
    parties: parties('Ann', 'Bob'),
    datasets: [
      dataset('a', {
        owners: [
          { party: id('Ann'), validTo: last },
          { party: id('Bob'), validFrom: first },
        ],
      }),
    ],
  });
  const { commit } = await apply('m', changingOn('2026-06-14', '2026-06-15'));
  await apply('m', changingOn('2026-05-31', '2026-06-01'));
  expect(await owners('a', { asOf: '2026-06-14', commit })).toEqual(['owner Ann']);
  expect(await owners('a', { asOf: '2026-06-15', commit })).toEqual(['owner Bob']);
  expect(await owners('a', { asOf: '2026-05-31' })).toEqual(['owner Ann']);
  expect(await owners('a', { asOf: '2026-06-14' })).toEqual(['owner Bob']);
});

describe('a handover', () => {
  test('takes all that a party holds in every model, from its day, and nothing that comes later', async () => {
    const { apply, parties, id, dataset, job, term, namespace, owners, handOver, node } = estate();
    await apply('people', { parties: parties('Ann', 'Bob'), terms: [term('t', { owners: [id('Ann')] })] });
    const before = await apply('m', {
      namespaces: [{ namespace, owners: [{ party: id('Ann'), role: 'custodian' }] }],
      datasets: [
        dataset('a', { owners: [id('Ann')] }),
        dataset('later', { owners: [id('Ann')], validFrom: '2026-08-01' }),
      ],
      jobs: [
        job('j', ['a > b'], {
          control: { performer: id('Ann'), frequency: 'daily', description: 'Totals agree' },
        }),
      ],
    });
    await apply('moves', { handovers: [handOver('Ann', 'Bob', '2026-06-01')] });

    expect(await owners('a', { asOf: '2026-05-31' })).toEqual(['owner Ann', 'custodian Ann NAMESPACE']);
    expect(await owners('a', { asOf: '2026-06-01' })).toEqual([
      'owner Bob from Ann',
      'custodian Bob NAMESPACE from Ann',
    ]);
    expect(await owners('a', { asOf: '2026-06-01', commit: before.commit })).toEqual([
      'owner Ann',
      'custodian Ann NAMESPACE',
    ]);
    expect((await owners('later'))[0]).toBe('owner Ann');
    expect((await varve.history({ namespace, name: 'a' })).map(({ aspect }) => aspect)).toEqual([
      'owner',
      'flow',
      'handover',
    ]);
    expect(await node('j', 'controls { performer { name } }')).toEqual({
      controls: [{ performer: { name: 'Bob' } }],
    });

    const holdings = async (name: string) =>
      (
        await varve.graphql(
          'query ($id: ID!) { holdings(id: $id) { items { role namespace term node { name field } } } }',
          { id: id(name) },
        )
      ).holdings.items.map((one) => `${one.role} ${one.namespace ?? one.term ?? titleOf(one.node)}`);
    expect(await holdings('Bob')).toEqual([`custodian ${namespace}`, `owner ${id('t')}`, 'owner a']);
    expect(await holdings('Ann')).toEqual(['owner later']);
  });

  test('goes on down a chain, can be handed back, and swaps on one day', async () => {
    const { apply, parties, id, dataset, owners, handOver } = estate();
    await apply('m', {
      parties: parties('A', 'B', 'C'),
      datasets: [dataset('a', { owners: [id('A')] }), dataset('b', { owners: [id('B')] })],
      handovers: [
        handOver('A', 'B', '2026-03-01'),
        handOver('B', 'A', '2026-03-01'),
        handOver('B', 'C', '2026-05-01'),
        handOver('C', 'A', '2026-07-01'),
      ],
    });
    const at = async (asOf: string) => [...(await owners('a', { asOf })), ...(await owners('b', { asOf }))];
    expect(await at('2026-03-01')).toEqual(['owner B from A', 'owner A from B']);
    expect(await at('2026-05-01')).toEqual(['owner C from B', 'owner A from B']);
    expect(await at('2026-07-01')).toEqual(['owner A from C', 'owner A from B']);
  });

  test('lets its party leave, and cannot then be taken back', async () => {
    const { apply, parties, id, dataset, owners, handOver } = estate();
    const [ann, bob] = parties('Ann', 'Bob');
    const uses = { datasets: [dataset('a', { owners: [ann.id] })] };
    await apply('people', { parties: [ann, bob] });
    await apply('m', uses);
    const leave = () => apply('people', { parties: [{ ...ann, validTo: '2026-06-30' }, bob] });
    await expect(leave()).rejects.toThrow(/cannot end on 2026-07-01/);
    await apply('moves', { handovers: [handOver('Ann', 'Bob', '2026-06-01')] });
    await leave();
    expect(await owners('a')).toEqual(['owner Bob']);
    expect((await apply('m', uses)).commit).toBeNull();
    await expect(apply('moves', { validFrom: '2026-09-01' })).rejects.toThrow(
      `the model ${id('m')} still uses it`,
    );
  });

  test('is not undone by rewording a control, by moving an owner to another model, or by a later event', async () => {
    const { apply, id, dataset, job, owners, handOver, node, run } = estate();
    const control = (evidence: string) => ({
      performer: id('Ann'),
      frequency: 'daily',
      description: 'Totals agree',
      evidence,
    });
    const naming = (at: string, ...names: string[]) =>
      run({
        job: 'sent',
        at,
        outputs: ['out'],
        jobFacets: { ownership: { owners: names.map((name) => ({ name })) } },
      });
    const owned = dataset('a', { owners: [id('Ann')] });
    await apply('people', {
      parties: [
        { id: id('Ann'), name: 'Ann', knownAs: [id('ann')] },
        { id: id('Bob'), name: 'Bob' },
      ],
      handovers: [handOver('Ann', 'Bob', '2026-06-01')],
    });
    await apply('m', { datasets: [owned], jobs: [job('j', ['a > b'], { control: control('Binder 1') })] });
    await apply('m', {
      validFrom: '2026-07-01',
      jobs: [job('j', ['a > b'], { control: control('Binder 2') })],
    });
    await apply('other', { validFrom: '2026-07-01', datasets: [owned] });
    await varve.send(naming('2026-02-01', id('ann')), naming('2026-08-01', id('ann'), 'someone'));
    expect(await node('j', 'controls { performer { name } }')).toEqual({
      controls: [{ performer: { name: 'Bob' } }],
    });
    expect([await owners('a'), await owners('sent')]).toEqual([
      ['owner Bob from Ann'],
      ['owner Bob OBSERVED from Ann'],
    ]);
  });

  test('does not let a maintainer leave', async () => {
    const { apply, parties, handOver } = estate();
    const [ann, bob] = parties('Ann', 'Bob');
    await apply('people', { parties: [ann, bob], handovers: [handOver('Ann', 'Bob', '2026-06-01')] });
    await apply('m', { maintainers: [ann.id] });
    const leaving = apply('people', {
      parties: [{ ...ann, validTo: '2026-06-30' }, bob],
      handovers: [handOver('Ann', 'Bob', '2026-06-01')],
    });
    await expect(leaving).rejects.toThrow('still uses it');
  });

  test('needs two different, known parties', async () => {
    const { apply, parties, handOver } = estate();
    const refused = apply('m', {
      parties: parties('Ann'),
      handovers: [
        handOver('Ann', 'Ann', '2026-06-01'),
        handOver('Nobody', 'Ann', '2026-06-01'),
        handOver('Ann', 'Ann2', 'June'),
      ],
    });
    await expect(refused).rejects.toThrow(
      /handovers\[0\].to: a party cannot hand over to itself\n.*handovers\[1\].from: no model defines.*\n.*handovers\[2\].on: "June" is not a date/,
    );
  });
});

test("an owner in a facet shows as observed, counts once it is mapped, and yields to a modeler's", async () => {
  const { apply, id, run, owners, node, namespace } = estate();
  const ownership = { owners: [{ name: id('team:etl'), type: 'MAINTAINER' }, { name: 'user:unknown' }] };
  await varve.send(run({ job: 'j', at: '2026-02-01', outputs: ['a'], jobFacets: { ownership } }));
  expect(await owners('j')).toEqual([]);
  await apply('people', {
    parties: [
      { id: id('etl'), name: 'ETL', knownAs: [id('team:etl')] },
      { id: id('risk'), name: 'Risk' },
    ],
  });
  expect(await owners('j')).toEqual(['owner ETL OBSERVED']);
  expect((await node('j', 'observedOwners { name parties { name } }')).observedOwners).toEqual([
    { name: id('team:etl'), parties: [{ name: 'ETL' }] },
    { name: 'user:unknown', parties: [] },
  ]);
  await apply('m', { jobs: [{ namespace, name: 'j', owners: [id('risk')] }] });
  expect(await owners('j')).toEqual(['owner Risk']);
});
