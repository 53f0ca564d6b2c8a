import { freshEstate, titleOf } from '../../support/estate.js';
import { sharedServer } from '../../support/server.js';

const varve = sharedServer();

const termAt = async (id: string, fields: string, at?: object) =>
  (await varve.graphql(`query ($id: ID!, $at: At) { term(id: $id, at: $at) { ${fields} } }`, { id, at }))
    .term;

test('a term redefined in May reads right on either side, and as known before a backdated correction', async () => {
  const { apply, term, id, dataset, node } = freshEstate(varve);
  const changingOn = (validTo: string, validFrom: string) => ({
    terms: [term('t', { definition: 'Old.', validTo }), term('t', { definition: 'New.', validFrom })],
    datasets: [dataset('a', { terms: [id('t')] })],
  });
  const { commit } = await apply('m', changingOn('2026-05-19', '2026-05-20'));
  const corrected = await apply('m', { ...changingOn('2026-04-30', '2026-05-01'), reason: 'It was the 1st' });
  const meaning = async (at: object) => (await node('a', 'terms { definition }', at)).terms[0].definition;
  expect(await meaning({ asOf: '2026-05-19', commit })).toBe('Old.');
  expect(await meaning({ asOf: '2026-05-20', commit })).toBe('New.');
  expect(await meaning({ asOf: '2026-04-30' })).toBe('Old.');
  expect(await meaning({ asOf: '2026-05-19' })).toBe('New.');
  expect(await termAt(id('t'), 'recordedBy { number reason }')).toEqual({
    recordedBy: { number: corrected.commit, reason: 'It was the 1st' },
  });
  await expect(termAt(id('t'), 'id', { asOf: '2025-01-01' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('where a term was used on a date, in pages', async () => {
  const { apply, term, id, dataset } = freshEstate(varve);
  await apply('m', {
    terms: [term('t')],
    datasets: [
      dataset('a', {
        fields: [
          { name: 'x', terms: [{ term: id('t'), validTo: '2026-03-31' }] },
          { name: 'y', terms: [id('t')] },
        ],
      }),
      dataset('b', { terms: [{ term: id('t'), validFrom: '2026-04-01' }] }),
    ],
  });
  const query =
    'query ($id: ID!, $at: At, $after: String) { termUses(id: $id, at: $at, first: 1, after: $after) { total nextCursor items { name field } } }';
  const uses = async (asOf: string) => {
    const first = (await varve.graphql(query, { id: id('t'), at: { asOf } })).termUses;
    const second = (await varve.graphql(query, { id: id('t'), after: first.nextCursor })).termUses;
    return [first.total, ...[...first.items, ...second.items].map(titleOf), second.nextCursor];
  };
  expect(await uses('2026-03-31')).toEqual([2, 'a.x', 'a.y', null]);
  expect(await uses('2026-04-01')).toEqual([2, 'a.y', 'b', null]);
});

test('search finds names and synonyms before definitions, in any letter case', async () => {
  const { apply, term } = freshEstate(varve);
  await apply('m', {
    terms: [
      term('Arrears', { definition: 'A zorblat balance that is overdue.' }),
      term('sheet', { name: 'Zorblat balance sheet', status: 'draft' }),
      term('Exposure', { synonyms: ['Zorblat balance'] }),
      term('Other', { definition: 'Only zorblat.' }),
    ],
  });
  const found = async (filter: string) =>
    (await varve.graphql(`{ terms(${filter}) { items { name } } }`)).terms.items.map(({ name }) => name);
  expect(await found('text: " ZORBLAT Balance"')).toEqual(['Exposure', 'Zorblat balance sheet', 'Arrears']);
  expect(await found('text: "zorblat", status: "draft"')).toEqual(['Zorblat balance sheet']);
});

test('a term has a parent, an owner and policies, and makes what it is linked to critical', async () => {
  const { apply, term, id, dataset, parties, policy, node } = freshEstate(varve);
  await apply('m', {
    parties: parties('Risk'),
    policies: [policy('Secret')],
    terms: [
      term('broad', { policies: [id('Secret')] }),
      term('narrow', { parent: id('broad'), critical: true, owners: [id('Risk')] }),
    ],
    datasets: [
      dataset('a', { fields: [{ name: 'x', terms: [id('narrow')] }, { name: 'y', critical: true }, 'z'] }),
    ],
  });
  expect(
    await termAt(
      id('narrow'),
      'parent { name children { name } } owners { party { name } } policies { name }',
    ),
  ).toEqual({
    parent: { name: 'broad', children: [{ name: 'narrow' }] },
    owners: [{ party: { name: 'Risk' } }],
    policies: [{ name: 'Secret' }],
  });
  expect(
    (await node('a', 'fields { node { critical } }')).fields.map((field) => field.node.critical),
  ).toEqual([true, true, false]);
  expect(
    (await varve.graphql('{ criticalElements { items { name field } } }')).criticalElements.items.map(
      titleOf,
    ),
  ).toEqual(['a.x', 'a.y']);
  expect((await node('a.x', 'policies { through inherited term { name } }')).policies).toEqual([
    { through: 'TERM', inherited: true, term: { name: 'broad' } },
  ]);
});

test('terms cannot make a circle, and a parent cannot end before its child', async () => {
  const { apply, term, id } = freshEstate(varve);
  await apply('one', { terms: [term('a')] });
  await apply('two', { terms: [term('b', { parent: id('a') })] });
  await expect(
    apply('one', { validFrom: '2026-02-01', terms: [term('a', { parent: id('b') })] }),
  ).rejects.toThrow(`terms[0].parent: makes a circle: ${id('a')} under ${id('b')} under ${id('a')}`);
  await expect(apply('one', { validFrom: '2026-02-01' })).rejects.toThrow(
    `the model ${id('two')} still uses it`,
  );
});

test('all of governance exports to a file that applies back to the same claims', async () => {
  const { apply, term, id, dataset, parties, policy, job, namespace } = freshEstate(varve);
  const control = {
    performer: id('Ann'),
    frequency: 'daily',
    description: 'Totals agree',
    evidence: 'Binder 7',
  };
  await apply('m', {
    maintainers: [id('Bob')],
    parties: [...parties('Ann', 'Bob'), { id: id('etl'), name: 'ETL', knownAs: ['team:b', 'team:a'] }],
    terms: [
      term('t', { synonyms: ['tee'], status: 'draft', owners: [id('Ann')], validTo: '2026-04-30' }),
      term('t', { critical: true, owners: [id('Ann')], policies: [id('P')], validFrom: '2026-05-01' }),
      term('u', { parent: id('t') }),
    ],
    policies: [
      policy('P', {
        kind: 'regulation',
        reference: 'Art. 8',
        retention: '10 years',
        checks: [{ require: 'attestation', days: 90 }, { forbid: 's3://*' }],
      }),
    ],
    namespaces: [{ namespace, owners: [{ party: id('Bob'), role: 'custodian', validFrom: '2026-02-01' }] }],
    handovers: [{ from: id('Ann'), to: id('Bob'), on: '2026-06-01' }],
    datasets: [
      dataset('a', {
        critical: true,
        exceptions: [{ policy: id('P'), reason: 'Aggregated', validTo: '2026-09-30' }],
        fields: [
          { name: 'x', validTo: '2026-02-28' },
          {
            name: 'x',
            critical: true,
            validFrom: '2026-03-01',
            exceptions: [{ policy: id('P'), reason: 'Why' }],
          },
        ],
      }),
    ],
    jobs: [job('j', ['a > b'], { control: { ...control, validFrom: '2026-02-01' } })],
  });
  for (const format of ['YAML', 'JSON']) {
    const { modelFile } = await varve.graphql(
      `query ($model: String!) { modelFile(model: $model, format: ${format}) }`,
      { model: id('m') },
    );
    expect(await varve.apply(modelFile)).toMatchObject({ commit: null, changes: [] });
  }
});
