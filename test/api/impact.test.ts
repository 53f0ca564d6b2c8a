import fc from 'fast-check';
import { signIn } from '../support/access.js';
import { freshEstate, titleOf } from '../support/estate.js';
import { schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const JUNE = { asOf: '2026-06-30' };

const EFFECT = `node { name field } severity reason uncertain indirect ended effectiveFrom criticality rankedFor
  path { node { name field } via { name } }`;
const ANSWER = `title notes truncated limits
  ${['reports', 'datasets', 'jobs'].map((list) => `${list} { ${EFFECT} fields { ${EFFECT} becomesUntraced } }`).join()}
  owners { party { name } stakes { role node { name field } } } unowned { name } policies { policy { name } nodes { name } }`;

const tagged = (one) =>
  [
    titleOf(one.node),
    ...(one.severity === 'AFFECTED' ? [] : [one.severity]),
    ...['uncertain', 'indirect', 'ended', 'becomesUntraced'].filter((mark) => one[mark]),
  ].join(' ');

function read(raw) {
  const wholes = [...raw.reports, ...raw.datasets, ...raw.jobs];
  const all = [...wholes, ...wholes.flatMap(({ fields }) => fields)];
  const of = (title: string) => all.find(({ node }) => titleOf(node) === title);
  return {
    raw,
    of,
    lines: raw.reports.flatMap(({ fields }) => fields.map(tagged)).sort(),
    reports: raw.reports.map(tagged),
    datasets: raw.datasets.map(tagged).sort(),
    jobs: raw.jobs.map(tagged).sort(),
    path: (title: string) =>
      of(title)
        .path.map(({ node, via }) => (via ? `(${via.name}) ` : '') + titleOf(node))
        .join(' > '),
  };
}

const impact = async (of: object, rest: object = {}) => {
  const query = `query ($of: NodeRef!, $at: At, $lookback: Int) { impact(of: $of, at: $at, lookback: $lookback) { ${ANSWER} } }`;
  return read((await varve.graphql(query, { of, at: JUNE, ...rest })).impact);
};

const whatIf = async (change: object, rest: object = {}, caller = varve) => {
  const query = `query ($change: WhatIfChange!, $at: At) { whatIf(change: $change, at: $at) { ${ANSWER} } }`;
  return read((await caller.graphql(query, { change, at: JUNE, ...rest })).whatIf);
};

const NOTHING = { reports: [], datasets: [], jobs: [] };

describe('a ledger that feeds three reports', () => {
  const { apply, parties, id, term, policy, dataset, job, place } = freshEstate(varve);
  const source = (
    fields: unknown[] = [{ name: 'amount', type: 'DECIMAL(9,2)' }, 'branch', 'note'],
    rest = {},
  ) => dataset('gl', { origin: true, fields, ...rest });
  const LOAD = ['gl.amount > mart.total', 'gl.branch > mart.count indirect'];
  const feed = {
    datasets: [source(), dataset('fx', { origin: true })],
    jobs: [job('load', LOAD, { owners: [id('Bob')] }), job('rates', ['fx.rate > mart.rate'])],
  };
  const file = (content: object) => ({
    model: JSON.stringify({ model: id('feed'), validFrom: '2026-09-01', ...feed, ...content }),
  });

  beforeAll(async () => {
    await apply('reports', {
      parties: parties('Ann', 'Bob', 'Cy'),
      terms: [term('Balance', { critical: true })],
      policies: [policy('Basel', { kind: 'regulation' }), policy('Licence')],
      datasets: [
        dataset('mart', {
          fields: [
            { name: 'total', type: 'decimal(9, 2)' },
            { name: 'rate', policies: [id('Licence')] },
          ],
        }),
        dataset('memo', { type: 'report', fields: ['p', 'q'], owners: [id('Ann')] }),
        dataset('return', { type: 'report', policies: [id('Basel')], owners: [id('Ann')] }),
        dataset('solvency', {
          type: 'report',
          owners: [id('Ann')],
          fields: [
            { name: 'sum', terms: [id('Balance')], owners: [{ party: id('Cy'), role: 'steward' }] },
            'fx',
            'typed',
          ],
        }),
      ],
      jobs: [
        job('file', ['mart.total > solvency.sum', 'mart.rate > solvency.fx', 'mart.count > return.n']),
        job('paste', ['mart > memo']),
      ],
    });
    await apply('feed', feed);
  });

  test('a dataset reaches just the lines that it feeds, ranked, with owners, policies and paths', async () => {
    const answer = await impact(place('gl'));
    expect(answer).toMatchObject({
      reports: ['solvency', 'return indirect', 'memo uncertain'],
      lines: ['memo.p uncertain', 'memo.q uncertain', 'return.n indirect', 'solvency.sum'],
      datasets: ['mart'],
      jobs: ['file', 'load', 'paste uncertain'],
    });
    expect(answer.raw.reports.map(({ criticality, rankedFor }) => [criticality, ...rankedFor])).toEqual([
      ['CRITICAL', 'holds the critical data element sum'],
      ['REGULATED', 'falls under Basel'],
      ['ORDINARY'],
    ]);
    expect(answer.path('solvency.sum')).toBe('gl.amount > (load) mart.total > (file) solvency.sum');
    expect(answer.path('file')).toBe('gl.amount > (load) mart.total > file');
    expect(
      answer.raw.owners.map(({ party, stakes }) => [
        party.name,
        ...stakes.map(({ role, node }) => `${role} ${titleOf(node)}`),
      ]),
    ).toEqual([
      ['Ann', 'owner solvency', 'owner return', 'owner memo'],
      ['Cy', 'steward solvency.sum'],
      ['Bob', 'owner load'],
    ]);
    expect(answer.raw.unowned.map(({ name }) => name)).toEqual(['mart', 'file', 'paste']);
    expect(answer.raw.policies).toEqual([{ policy: { name: 'Basel' }, nodes: [{ name: 'return' }] }]);
  });

  test('a job starts at what it writes, and a report or its line counts itself', async () => {
    const answer = await impact(place('rates'));
    expect(answer).toMatchObject({
      lines: ['memo.p uncertain', 'memo.q uncertain', 'solvency.fx'],
      jobs: ['file', 'paste uncertain'],
    });
    expect(answer.path('solvency.fx')).toBe('rates > mart.rate > (file) solvency.fx');
    expect((await impact(place('solvency.fx'))).lines).toEqual(['solvency.fx']);
    expect((await impact(place('return'))).lines).toEqual(['return.n']);
    expect(await impact(place('gl.note'))).toMatchObject(NOTHING);
  });

  test('a dropped field breaks its readers and writers', async () => {
    const answer = await whatIf({ drop: place('mart.total') });
    expect(answer.lines).toEqual([
      'memo.p BREAKS uncertain',
      'memo.q BREAKS uncertain',
      'solvency.sum BREAKS',
    ]);
    expect(['file', 'load', 'paste'].map((name) => answer.of(name).reason)).toEqual([
      'It reads mart › total, which is dropped.',
      'It writes mart › total, which is dropped.',
      'It may read mart › total, which is dropped.',
    ]);
  });

  test('a rename names the jobs that must change', async () => {
    const rename = (to: string) => whatIf({ rename: { of: place('gl.amount'), to } });
    const answer = await rename('amt');
    expect(answer.of('load')).toMatchObject({
      severity: 'BREAKS',
      reason: 'It reads the old name amount, and must use amt.',
    });
    expect(answer.of('solvency.sum').reason).toBe('It breaks unless load is changed to read amt for amount.');
    expect(await rename('amount')).toMatchObject(NOTHING);
    await expect(rename('note')).rejects.toThrow('gl already has a field "note".');
    await expect(rename(' ')).rejects.toThrow('change.rename.to must not be blank');
  });

  test('a retype names both types, and the same type is no change', async () => {
    const retype = (name: string, to: string) => whatIf({ retype: { of: place(name), to } });
    const answer = await retype('gl.amount', 'FLOAT');
    expect(answer.of('solvency.sum')).toMatchObject({
      severity: 'CHANGES',
      reason: 'It takes values from gl › amount, whose type changes from DECIMAL(9,2) to FLOAT.',
    });
    expect(answer.of('mart.total').reason).toBe(
      'mart › total is still decimal(9, 2), and would take FLOAT from gl › amount.',
    );
    expect((await retype('gl.branch', 'INT')).of('return.n').reason).toMatch(
      /^Its rows are picked by gl › branch/,
    );
    expect(await retype('gl.amount', 'decimal(9, 2)')).toMatchObject(NOTHING);
  });

  test.each([
    ['itself', {}],
    [
      'a description and an owner',
      { datasets: [source(undefined, { description: 'The ledger' }), feed.datasets[1]] },
    ],
    ['an unrelated feed', { jobs: [...feed.jobs, job('other', ['new.a > newer.a'])] }],
    ['a new reader', { jobs: [...feed.jobs, job('copy', ['mart > sandbox'])] }],
    [
      'another name',
      { datasets: [source(undefined, { sameAs: [{ dataset: dataset('a-gl') }] }), feed.datasets[1]] },
    ],
  ])('a model file with %s affects nothing', async (_, content) => {
    expect(await whatIf(file(content))).toMatchObject(NOTHING);
  });

  test.each([
    [
      'ends a mapping',
      { jobs: [job('load', [LOAD[1]]), feed.jobs[1]] },
      'BREAKS becomesUntraced',
      /loses gl › amount \(via load\), and has no source left/,
    ],
    [
      'swaps a source',
      { jobs: [job('load', ['gl.note > mart.total', LOAD[1]]), feed.jobs[1]] },
      'CHANGES',
      /loses gl › amount.*gains gl › note/,
    ],
    [
      'takes an unknown source',
      { jobs: [job('load', ['raw.x > mart.total', LOAD[1]]), feed.jobs[1]] },
      'CHANGES becomesUntraced',
      /gains raw › x/,
    ],
    [
      'removes a field',
      { datasets: [source(['branch']), feed.datasets[1]] },
      'BREAKS',
      /gl › amount, which is removed/,
    ],
    [
      'retypes a field',
      { datasets: [source([{ name: 'amount', type: 'INT' }, 'branch']), feed.datasets[1]] },
      'CHANGES',
      /from DECIMAL\(9,2\) to INT/,
    ],
    [
      'retires a job',
      { jobs: [job('load', LOAD, { retired: '2026-09-01' }), feed.jobs[1]] },
      'BREAKS becomesUntraced',
      /no source left/,
    ],
    [
      'retires a feed',
      { datasets: [source(undefined, { retired: '2026-09-01' }), feed.datasets[1]] },
      'BREAKS becomesUntraced',
      /no source left/,
    ],
    [
      'suppresses an edge',
      { suppress: [{ from: dataset('gl'), to: dataset('mart'), reason: 'Wrong' }] },
      'BREAKS becomesUntraced',
      /no source left/,
    ],
    [
      'withdraws an origin',
      { datasets: [source(undefined, { origin: false }), feed.datasets[1]] },
      'CHANGES becomesUntraced',
      /no longer a declared origin/,
    ],
    [
      'drops field detail',
      { jobs: [job('load', ['gl > mart']), feed.jobs[1]] },
      'CHANGES',
      /loses the field detail of gl › amount/,
    ],
  ])('a model file that %s in the future is judged then', async (_, content, tags, reason) => {
    const answer = await whatIf(file(content));
    expect(answer.lines.filter((line) => line.startsWith('solvency'))).toEqual([`solvency.sum ${tags}`]);
    expect(answer.of('solvency.sum')).toMatchObject({
      reason: expect.stringMatching(reason),
      effectiveFrom: '2026-09-01T00:00:00.000000Z',
    });
  });

  test('a correction is judged from its start, and errors are those of apply', async () => {
    const { raw, of } = await whatIf(file({ validFrom: '2026-01-01', jobs: [feed.jobs[0]] }));
    expect(of('solvency.fx')).toMatchObject({
      severity: 'BREAKS',
      effectiveFrom: '2026-01-01T00:00:00.000000Z',
    });
    expect(raw.notes).toEqual([expect.stringMatching(/^It is a correction/)]);
    const model = 'model: m\nvalidFrom: soon\njobz: []';
    const refusal = await varve.apply(model).catch((error) => error);
    expect(refusal.problems).toHaveLength(2);
    await expect(whatIf({ model })).rejects.toMatchObject({
      code: 'INVALID_MODEL',
      problems: refusal.problems,
    });
  });

  test('a viewer asks of a proposal and of every change, and nothing is written', async () => {
    const { model } = file({ parties: parties('Dee'), jobs: [feed.jobs[0], job('brand-new', ['p > q'])] });
    const { proposal } = await (await signIn(varve, id('modeler'), { roles: ['MODELER'] })).submit(model);
    const viewer = await signIn(varve, id('viewer'), { roles: ['VIEWER'] });
    const state = () =>
      varve.graphql(
        '{ store { commit claims } proposals { items { id revision state } } search(text: "brand-new") { items { name } } }',
      );
    const before = await state();
    for (const change of [
      { proposal: proposal.id },
      { model },
      { retire: place('rates') },
      { drop: place('fx.rate') },
    ])
      expect((await whatIf(change, {}, viewer)).of('solvency.fx').severity).toBe('BREAKS');
    expect(await state()).toEqual(before);
    expect(await whatIf({ model }, { at: { ...JUNE, proposal: proposal.id } })).toMatchObject(NOTHING);
  });

  test.each([
    [{}, 'exactly one of'],
    [{ drop: place('gl.note'), retire: place('gl') }, 'exactly one of'],
    [{ drop: place('gl') }, 'Only a field can be dropped'],
    [{ retire: place('gl.note') }, 'dropped, not retired'],
    [{ drop: place('gl.amuont') }, 'Did you mean amount?'],
  ])('a change that makes no sense is refused: %#', (change, message) =>
    expect(whatIf(change)).rejects.toThrow(message),
  );
});

test('retiring tells the datasets that lose their only writer from those that keep another', async () => {
  const { apply, dataset, job, place } = freshEstate(varve);
  await apply('m', {
    datasets: [dataset('r', { type: 'report', fields: ['x', 'y'] })],
    jobs: [
      job('old', ['feed > alone', 'feed > shared']),
      job('spare', ['other > shared']),
      job('gone', ['other > alone'], { validTo: '2026-06-01' }),
      job('compact', ['alone > alone']),
      job('file', ['alone.a > r.x', 'shared.a > r.y']),
    ],
  });
  const answer = await whatIf({ retire: place('old') });
  expect(answer.lines).toEqual(['r.x BREAKS', 'r.y CHANGES uncertain']);
  expect(answer.of('alone').reason).toBe('alone loses its only writer, old.');
  expect(answer.of('shared').reason).toBe('shared loses what old writes, and keeps spare.');
  expect(await whatIf({ retire: place('feed') })).toMatchObject({
    datasets: ['alone BREAKS', 'shared CHANGES'],
    jobs: expect.arrayContaining(['old BREAKS']),
  });
});

test('a file that moves a report to a new source does not break it with the old one', async () => {
  const { apply, dataset, job, id } = freshEstate(varve);
  const datasets = [dataset('r', { type: 'report' }), dataset('a', { origin: true })];
  await apply('m', { datasets, jobs: [job('stage', ['a.x > b.x']), job('file', ['b.x > r.x'])] });
  const model = JSON.stringify({
    model: id('m'),
    validFrom: '2026-06-01',
    datasets,
    jobs: [job('file', ['a.x > r.x'])],
  });
  expect(await whatIf({ model })).toMatchObject({ lines: ['r.x CHANGES'], datasets: ['b BREAKS'] });
});

test('a join on a whole dataset reaches fields that only column lineage names', async () => {
  const { apply, dataset, job, place, run, namespace } = freshEstate(varve);
  const key = {
    namespace,
    name: 'in',
    field: 'key',
    transformations: [{ type: 'INDIRECT', subtype: 'JOIN' }],
  };
  await varve.send(
    run({
      job: 'join',
      at: '2026-04-01',
      inputs: [{ name: 'in', facets: schema('key INT') }],
      outputs: [{ name: 'mid', facets: { columnLineage: { fields: {}, dataset: [key] } } }],
    }),
  );
  await apply('m', {
    datasets: [dataset('r', { type: 'report', fields: ['other'] })],
    jobs: [job('file', ['mid.unlisted > r.x'])],
  });
  expect((await impact(place('in'))).lines).toEqual(['r.x indirect']);
  expect((await whatIf({ retype: { of: place('in.key'), to: 'TEXT' } })).of('r.x').reason).toBe(
    'It rests on a join on in › key, whose type changes from INT to TEXT, so the keys may no longer match.',
  );
});

test('a mapping that ended counts within the lookback, and a run that never succeeded is uncertain', async () => {
  const { apply, dataset, id, job, place, run } = freshEstate(varve);
  const datasets = [dataset('r', { type: 'report' }), dataset('draft', { type: 'report' })];
  await apply('m', { datasets, jobs: [job('file', ['a.x > r.x', 'a.y > r.y'])] });
  await apply('m', { validFrom: '2026-04-01', datasets, jobs: [job('file', ['a.x > r.x'])] });
  await varve.send(run({ job: 'try', at: '2026-06-01', type: 'START', inputs: ['a'], outputs: ['draft'] }));
  expect(await impact(place('a'))).toMatchObject({
    lines: ['r.x', 'r.y ended'],
    reports: ['r', 'draft uncertain'],
  });
  expect((await impact(place('a'), { lookback: 30 })).lines).toEqual(['r.x']);
  expect((await impact(place('a.y'), { lookback: 30 })).raw.notes).toEqual([
    'a has no field y at that moment, though it has at another.',
  ]);
  expect((await impact(place('a.x'))).raw.notes).toEqual([]);
  const model = JSON.stringify({
    model: id('next-year'),
    validFrom: '2027-06-01',
    datasets: [dataset('a', { retired: '2027-06-01' })],
  });
  expect((await whatIf({ model })).lines).toEqual(['r.x BREAKS', 'r.y BREAKS ended']);
});

test('a withdrawn alias cuts a report off from its observed source', async () => {
  const { apply, dataset, id, run } = freshEstate(varve);
  await varve.send(
    run({ job: 'write', at: '2026-02-01', inputs: ['a'], outputs: ['path'] }),
    run({ job: 'read', at: '2026-02-01', inputs: ['table'], outputs: ['r'] }),
  );
  const report = dataset('r', { type: 'report' });
  await apply('m', { datasets: [report, dataset('table', { sameAs: [{ dataset: dataset('path') }] })] });
  const model = JSON.stringify({ model: id('m'), validFrom: '2026-07-01', datasets: [report] });
  expect((await whatIf({ model })).reports).toEqual(['r BREAKS']);
});

test('a walk past the limit of edges says so', async () => {
  const { place, run } = freshEstate(varve);
  const layer = (prefix: string) => Array.from({ length: 500 }, (_, index) => prefix + index);
  await varve.send(
    run({ job: 'fan', at: '2026-01-01', inputs: ['root'], outputs: layer('a') }),
    run({ job: 'mesh', at: '2026-01-01', inputs: layer('a'), outputs: layer('b') }),
  );
  const { impact } = await varve.graphql('query ($of: NodeRef!) { impact(of: $of) { truncated limits } }', {
    of: place('root'),
  });
  expect(impact).toEqual({ truncated: true, limits: ['EDGES'] });
});

describe('on random graphs', () => {
  const FIELDS = ['a', 'b', 'c'];
  const NAMES = ['d0', 'd1', 'd2', 'd3', 'd4', 'd5'];
  const [INDIRECT, UNCERTAIN, ENDED] = [1, 2, 4];
  const field = fc.constantFrom(...FIELDS);
  const step = fc.record({
    from: fc.constantFrom(...NAMES),
    to: fc.constantFrom(...NAMES),
    validTo: fc.constantFrom(undefined, undefined, undefined, '2026-05-01', '2026-02-01'),
    pairs: fc.uniqueArray(fc.tuple(field, field, fc.boolean()), {
      maxLength: 4,
      selector: ([a, b]) => a + b,
    }),
  });

  /** An edge with no detail is taken as one from every field to every field, and all is relaxed until nothing improves. */
  function bruteForce(steps, starts: string[]) {
    const edges = steps
      .filter(({ validTo }) => validTo !== '2026-02-01')
      .flatMap(({ from, to, validTo, pairs }) =>
        (pairs.length > 0 ? pairs : FIELDS.flatMap((a) => FIELDS.map((b) => [a, b, false]))).map(
          ([a, b, indirect]) => ({
            from: `${from}.${a}`,
            to: `${to}.${b}`,
            marks: (indirect ? INDIRECT : 0) | (pairs.length > 0 ? 0 : UNCERTAIN) | (validTo ? ENDED : 0),
          }),
        ),
      );
    const lengths = Object.fromEntries(
      NAMES.flatMap((name) => FIELDS.map((one) => [`${name}.${one}`, Array(8).fill(Infinity)])),
    );
    for (const start of starts) lengths[start][0] = 1;
    for (let round = 0; round < 60; round++)
      for (const { from, to, marks } of edges)
        for (let so = 0; so < 8; so++)
          lengths[to][so | marks] = Math.min(lengths[to][so | marks], lengths[from][so] + 1);
    return Object.entries(lengths).flatMap(([title, byMarks]) => {
      const marks = byMarks.findIndex(Number.isFinite);
      return marks < 0 ? [] : [`${title} ${marks} ${byMarks[marks]}`];
    });
  }

  test('lines, marks and path lengths agree with brute force', () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
        const { apply, dataset, job, place } = freshEstate(varve);
        await apply('m', {
          datasets: NAMES.map((name) => dataset(name, { type: 'report', fields: FIELDS })),
          jobs: steps.map(({ from, to, validTo, pairs }, index) => {
            const flows = pairs.map(
              ([a, b, indirect]) => `${from}.${a} > ${to}.${b} ${indirect ? 'indirect' : ''}`,
            );
            return job(`j${index}`, flows.length > 0 ? flows : [`${from} > ${to}`], { validTo });
          }),
        });
        for (const subject of ['d0', 'd1.a', 'd2.b']) {
          const lines = (await impact(place(subject))).raw.reports.flatMap(({ fields }) => fields);
          const found = lines.map(
            ({ node, indirect, uncertain, ended, path }) =>
              `${titleOf(node)} ${indirect * INDIRECT + uncertain * UNCERTAIN + ended * ENDED} ${path.length}`,
          );
          expect(found.sort()).toEqual(
            bruteForce(steps, subject === 'd0' ? FIELDS.map((one) => `d0.${one}`) : [subject]),
          );
        }
      }),
      { seed: 239, numRuns: 15, endOnFailure: true },
    ));
});
