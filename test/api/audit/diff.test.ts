import { freshEstate, titleOf } from '../../support/estate.js';
import { schema } from '../../support/events.js';
import { sharedServer, withServer } from '../../support/server.js';

const varve = sharedServer();

const DIFF = `query ($from: At!, $to: At, $of: NodeRef, $first: Int! = 1000, $after: String, $categories: [DifferenceCategory!]) {
  diff(from: $from, to: $to, of: $of, first: $first, after: $after, categories: $categories) {
    total nextCursor items { change category cause before after node { name field namespace } }
  }
}`;

function estate() {
  const e = freshEstate(varve);
  const diff = async (from: object, to: object, of?: string) =>
    (await varve.graphql(DIFF, { from, to, of: of && e.ref(of) })).diff.items
      .filter(({ node, before, after }) =>
        node ? node.namespace === e.namespace : (before ?? after).includes(e.id('')),
      )
      .map(({ change, category, node, cause }) =>
        [change, category, node && titleOf(node), cause].filter(Boolean).join(' '),
      );
  return { ...e, diff };
}

test("edges, fields, rules, owners, terms and policies differ alike in the whole model and in a node's upstream", async () => {
  const { apply, parties, term, policy, id, dataset, job, run, diff } = estate();
  await apply('words', { parties: parties('Ann', 'Bob'), terms: [term('t')], policies: [policy('P')] });
  await apply('m', {
    datasets: [dataset('a', { owners: [id('Ann')] })],
    jobs: [job('j', ['a.x > b.x']), job('k', ['b > report'])],
  });
  await apply('m', {
    validFrom: '2026-06-01',
    datasets: [dataset('a', { owners: [id('Bob')], terms: [id('t')], policies: [id('P')] })],
    jobs: [job('j', ['a.x > b.x masked']), job('k', ['b > report', 'c > report'])],
  });
  await varve.send(
    ...[
      ['2026-02-01', 'x int'],
      ['2026-06-01', 'x text'],
    ].map(([at, field]) => run({ job: 'reader', at, inputs: [{ name: 'a', facets: schema(field) }] })),
  );
  const expected = [
    'ADDED NODE c',
    'ADDED EDGE report',
    'CHANGED RULE b.x',
    'CHANGED FIELD a.x',
    'REMOVED OWNER a',
    'ADDED OWNER a',
    'ADDED TERM a',
    'ADDED POLICY a',
  ].map((line) => `${line} WORLD`);
  for (const root of ['report', undefined])
    expect(await diff({ asOf: '2026-05-31' }, { asOf: '2026-06-01' }, root)).toEqual(expected);
  expect(await diff({ asOf: '2026-06-01' }, { asOf: '2026-09-01' })).toEqual([]);
});

test('each difference says whether the world changed or the record was corrected, in either direction', async () => {
  const { apply, dataset, job, diff } = estate();
  const typed = (types: string[], rest = {}) => ({
    datasets: ['a', 'b', 'c'].map((name, index) => dataset(name, { type: types[index] })),
    jobs: [job('j', ['a > r', 'b > r', 'c > r'])],
    ...rest,
  });
  await apply('m', typed(['old', 'wrong', 'wrong']));
  const { commit } = await apply('m', typed(['new', 'wrong', 'wrong'], { validFrom: '2026-06-01' }));
  await apply('m', typed(['old', 'right', 'right']), { correct: true });
  await apply('m', typed(['new', 'right', 'new'], { validFrom: '2026-06-01' }));
  const expected = ['CHANGED NODE a WORLD', 'CHANGED NODE b CORRECTION', 'CHANGED NODE c BOTH'];
  for (const root of ['r', undefined]) {
    expect(await diff({ asOf: '2026-03-31', commit }, {}, root)).toEqual(expected);
    expect(await diff({}, { asOf: '2026-03-31', commit }, root)).toEqual(expected);
  }
});

test('a correction that falls between the two instants is one too', async () => {
  const { apply, dataset, diff } = estate();
  const { commit } = await apply('m', { datasets: [dataset('a', { type: 'old' })] });
  await apply('m', { validFrom: '2026-02-01', datasets: [dataset('a', { type: 'new' })] });
  expect(await diff({ asOf: '2026-01-15', commit }, { asOf: '2026-03-31' }, 'a')).toEqual([
    'CHANGED NODE a BOTH',
  ]);
});

test('news of an instant that the earlier commit could not have known is no correction', async () => {
  const { apply, job, diff } = estate();
  const { commit } = await apply('m', { jobs: [job('j', ['a > r'])] });
  await apply('m', { validFrom: '2200-01-01', jobs: [job('j', ['b > r'])] });
  const differences = await diff({ asOf: '2200-06-01', commit }, { asOf: '2200-06-01' }, 'r');
  expect(differences).toEqual([
    'REMOVED NODE a WORLD',
    'ADDED NODE b WORLD',
    'REMOVED EDGE r WORLD',
    'ADDED EDGE r WORLD',
  ]);
});

test('the whole model shows a redefinition, a handover and a retirement, though they change no claim of what they touch', async () => {
  const { apply, parties, term, id, dataset, job, run, diff, namespace } = estate();
  await varve.send(run({ job: 'old', at: '2026-01-01', inputs: ['x'], outputs: ['y'] }));
  await apply('m', {
    parties: parties('Ann', 'Bob'),
    terms: [
      term('t', { validTo: '2026-05-31' }),
      term('t', { definition: 'Anew.', validFrom: '2026-06-01' }),
    ],
    handovers: [{ from: id('Ann'), to: id('Bob'), on: '2026-06-01' }],
    datasets: [dataset('a', { owners: [id('Ann')] })],
    jobs: [job('j', ['a > b']), { namespace, name: 'old', retired: '2026-06-01' }],
  });
  expect(await diff({ asOf: '2026-05-31' }, { asOf: '2026-06-01' })).toEqual(
    [
      'CHANGED NODE old',
      'REMOVED EDGE y',
      'ADDED OWNER',
      'REMOVED OWNER a',
      'ADDED OWNER a',
      'CHANGED TERM',
    ].map((line) => `${line} WORLD`),
  );
});

test('its pages keep both moments, whatever is committed meanwhile', async () => {
  const { apply, job, ref } = estate();
  await apply('m', { jobs: [job('j', ['a > r', 'b > r', 'c > r'])] });
  const question = { from: { asOf: '2025-01-01' }, of: ref('r'), categories: ['EDGE'], first: 2 };
  const first = (await varve.graphql(DIFF, question)).diff;
  await apply('more', { jobs: [job('k', ['d > r'])] });
  const second = (await varve.graphql(DIFF, { ...question, after: first.nextCursor })).diff;
  expect([first.total, first.items.length, second.total, second.items.length, second.nextCursor]).toEqual([
    3,
    2,
    3,
    1,
    null,
  ]);
  await expect(varve.graphql(DIFF, { ...question, after: 'x' })).rejects.toThrow('must be the nextCursor');
});

test('a commit is backdated by the earliest instant that it changes, and not by the start of a claim that it ends', () =>
  withServer(async (own) => {
    const { job, run } = freshEstate(own);
    const apply = (validFrom: string, input: string) =>
      own.apply({ model: 'm', validFrom, jobs: [job('j', [`${input} > r`])] });
    await apply('2026-01-01', 'a');
    await apply('2026-06-01', 'b');
    await apply('2200-01-01', 'c');
    await own.send(...['2026-02-01', '2026-03-01'].map((at) => run({ job: 'late', at, outputs: ['x'] })));
    await own.apply({ model: 'rules', validFrom: '2200-01-01', naming: [{ case: 'lower' }] });
    const listed = async (filter: string) =>
      (
        await own.graphql(`{ backdatedCommits(${filter}) { items { commit { number } reachesBackTo } } }`)
      ).backdatedCommits.items.map(
        ({ commit, reachesBackTo }) => `${commit.number} ${reachesBackTo?.slice(0, 10) ?? 'always'}`,
      );
    expect(await listed('days: 1')).toEqual(['6 always', '4 2026-02-01', '2 2026-06-01', '1 2026-01-01']);
    expect(await listed('includeIntake: false, first: 2')).toEqual(['6 always', '2 2026-06-01']);
  }));
