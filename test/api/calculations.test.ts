import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { signIn } from '../support/access.js';
import { freshEstate } from '../support/estate.js';
import { schema } from '../support/events.js';
import { verify } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

const npe = (days: number, day = '2026-01-01', batch = 1) =>
  `INSERT INTO rep (npe, batch_id) SELECT CASE WHEN dpd > ${days} THEN gross ELSE 0 END, ${batch} FROM loans WHERE day = '${day}'`;
const formula = (days: number) => `CASE WHEN dpd > ${days} THEN gross ELSE 0 END`;

async function reportEstate() {
  const estate = freshEstate(varve);
  const { id, parties, dataset, ref } = estate;
  await estate.apply('report', {
    parties: parties('Risk'),
    datasets: [dataset('rep', { type: 'report', owners: [id('Risk')] }), dataset('loans', { origin: true })],
  });
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const of = ref('rep');
  const columnLineage = {
    fields: { npe: { inputFields: [{ namespace: of.namespace, name: 'loans', field: 'gross' }] } },
  };
  return {
    ...estate,
    owner,
    of,
    /** Its column lineage is stated, so that its edges are the same with and without SQL. */
    ran: (at: string, query?: string, more: object = {}) =>
      estate.run({
        job: 'npe',
        at,
        inputs: ['loans'],
        outputs: [{ name: 'rep', facets: { ...schema('npe', 'batch_id'), columnLineage } }],
        jobFacets: query ? { sql: { query } } : {},
        ...more,
      }),
    attest: (asOf: string) =>
      owner.graphql(
        'mutation ($of: NodeRef!, $at: At) { attest(of: $of, at: $at, reviewBy: "2036-01-01") { current } }',
        { of, at: { asOf } },
      ),
    standing: async () =>
      (await varve.node(of, 'attestation { current changes { category before after } }')).attestation,
    diff: async (from: string, to: string) =>
      (
        await varve.graphql(
          'query ($of: NodeRef, $from: At!, $to: At) { diff(of: $of, from: $from, to: $to, lookback: 0) { items { category change before after } } }',
          { of, from: { asOf: from }, to: { asOf: to } },
        )
      ).diff.items,
    trace: async (asOf: string, field = 'npe') =>
      (
        await varve.graphql(
          'query ($of: NodeRef!, $at: At) { lineage(of: $of, direction: UPSTREAM, at: $at) { calculations { kind expression previous origin job { name } } } }',
          { of: { ...of, field }, at: { asOf } },
        )
      ).lineage.calculations,
  };
}

const change = (from: number, to: number) => ({
  category: 'CALCULATION',
  before: `${formula(from)} via npe`,
  after: `${formula(to)} via npe`,
});

test('a trace gives the calculation of its date, and the one before it', async () => {
  const { ran, trace } = await reportEstate();
  await varve.send(ran('2026-02-01', npe(90)), ran('2026-05-01', npe(180)));
  const job = { name: 'npe' };
  const filter = {
    kind: 'FILTER',
    expression: "WHERE day = '<date>'",
    previous: null,
    origin: 'OBSERVED',
    job,
  };
  const field = { kind: 'FIELD', origin: 'OBSERVED', job };
  expect(await trace('2026-03-01')).toEqual([{ ...field, expression: formula(90), previous: null }, filter]);
  expect(await trace('2026-06-01')).toEqual([
    { ...field, expression: formula(180), previous: formula(90) },
    filter,
  ]);
});

test('learning a calculation is no change, and hides no later one', async () => {
  const { ran, attest, standing, diff } = await reportEstate();
  await varve.send(ran('2026-01-10'));
  await attest('2026-01-20');
  await varve.send(ran('2026-02-01', npe(90)));
  expect(await standing()).toEqual({ current: true, changes: [] });
  expect(await diff('2026-03-01', '2026-01-20')).toEqual([]);
  await varve.send(ran('2026-05-01', npe(180)));
  expect(await standing()).toEqual({ current: false, changes: [change(90, 180)] });
});

test('a late run with other logic restates a filing, and one with the same logic does not', async () => {
  const { ran, owner, of } = await reportEstate();
  await varve.send(ran('2025-06-01'), ran('2026-02-01', npe(90)), ran('2026-04-01', npe(90)));
  const { recordFiling } = await owner.graphql(
    'mutation ($of: NodeRef!) { recordFiling(of: $of, periodFrom: "2026-01-01", periodTo: "2026-03-31", producedAt: "2026-04-08") { id } }',
    { of },
  );
  const state = async () =>
    (await varve.graphql('query ($id: ID!) { filing(id: $id) { state } }', recordFiling)).filing.state;
  await varve.send(ran('2026-01-15', npe(90, '2026-01-15', 7)), ran('2026-05-01', npe(180)));
  expect(await state()).toBe('AS_FILED');
  await varve.send(ran('2026-03-01', npe(60)));
  expect(await state()).toBe('RESTATED');
});

test('a change in SQL that cannot be split by field shows where it differs', async () => {
  const { ran, diff } = await reportEstate();
  const call = (days: number) => `CALL load_npe(${'first, '.repeat(200)} ${days}, ${'last, '.repeat(200)} 0)`;
  await varve.send(ran('2026-02-01', call(90)), ran('2026-05-01', call(180)));
  const [{ before, after }, ...others] = await diff('2026-03-01', '2026-06-01');
  expect([before, after, others]).toEqual([
    expect.stringMatching(/^….{100,150} 90, .{100,150} …$/),
    expect.stringContaining('first, 180, last'),
    [],
  ]);
});

test('a year of hourly runs leaves two versions, and the change dates from the first run that used it', async () => {
  const { ran, diff, of } = await reportEstate();
  const runs = Array.from({ length: 8760 }, (_, hour) => {
    const at = new Date(Date.UTC(2026, 0, 1, hour)).toISOString();
    return ran(at, npe(at < '2026-06-10T05' ? 90 : 180, at, 1000 + hour), { runId: randomUUID() });
  });
  await varve.sendBatch(runs);
  expect(await varve.history(of, ['calculation'])).toHaveLength(2);
  expect(await diff('2026-01-02', '2026-06-10T04:59:59Z')).toEqual([]);
  expect(await diff('2026-06-10T04:59:59Z', '2026-06-10T05:00:00Z')).toEqual([
    { ...change(90, 180), change: 'CHANGED' },
  ]);
}, 120_000);

test("a model's changed calculation reaches the report in its impact", async () => {
  const { id, apply, dataset, job } = await reportEstate();
  const model = (expression: string) => ({
    datasets: [dataset('stage', { id: 'stage' })],
    jobs: [
      job('stage', ['loans.gross > stage.net', 'loans.id > stage.id'], {
        calculations: [{ to: 'stage.net', expression }],
      }),
      job('sum', ['stage.net > rep.total', 'stage.id > rep.count']),
    ],
  });
  await apply('flow', model('gross * 0.9'));
  const source = JSON.stringify({ model: id('flow'), validFrom: '2026-06-01', ...model('gross * 0.8') });
  const { whatIf } = await varve.graphql(
    'query ($source: String!) { whatIf(change: { model: $source }) { reports { severity fields { node { field } } } } }',
    { source },
  );
  expect(whatIf.reports).toEqual([{ severity: 'CHANGES', fields: [{ node: { field: 'total' } }] }]);
});

test('a modeled rule is on the trace, and only its meaning counts as a change', async () => {
  const { id, job, attest, standing, trace } = await reportEstate();
  const from = (validFrom: string, rule?: string) => {
    const entry = job('sum', ['loans.gross > rep.npe']);
    return varve.apply({
      model: id('flow'),
      validFrom,
      jobs: [{ ...entry, mappings: [{ ...entry.mappings[0], rule }] }],
    });
  };
  await from('2026-01-01');
  await attest('2026-01-20');
  await from('2026-02-01', 'SUM(gross) * 0.9');
  expect((await standing()).changes).toEqual([]);
  await from('2026-03-01', 'sum( gross )*0.9 /* agreed */');
  expect((await standing()).changes).toEqual([]);
  expect(await trace('2026-02-15')).toMatchObject([{ expression: 'SUM(gross) * 0.9', origin: 'MODELED' }]);
  await from('2026-04-01', 'SUM(gross) * 0.8');
  expect((await standing()).changes).toMatchObject([
    { category: 'RULE', after: expect.stringContaining('0.8') },
  ]);
});

test('an UPDATE that follows in the same run hides no change in the query that fills the table', async () => {
  const { ran, attest, standing } = await reportEstate();
  const night = (day: string, days: number) =>
    varve.send(
      ran(`${day}T01:00:00Z`, npe(days)),
      ran(`${day}T01:10:00Z`, 'UPDATE rep SET batch_id = 0 WHERE npe < 0'),
    );
  await night('2026-02-01', 90);
  await attest('2026-02-01');
  await night('2026-02-02', 90);
  expect((await standing()).changes).toEqual([]);
  await night('2026-02-03', 180);
  expect((await standing()).changes).toEqual([change(90, 180)]);
});

test('a name in a formula can be erased', async () => {
  const { ran, trace } = await reportEstate();
  await varve.send(
    ran('2026-02-01', "INSERT INTO rep (npe) SELECT gross FROM loans WHERE holder <> 'Ysolde Quarrington'"),
  );
  expect(JSON.stringify(await trace('2026-03-01'))).toContain('Quarrington');
  await varve.graphql('mutation { erase(texts: ["Ysolde Quarrington"], reason: "A request") { commits } }');
  const expressions = (await trace('2026-03-01')).map(({ expression }) => expression);
  expect(expressions).toEqual(['gross', expect.stringMatching(/erased/)]);
  expect(expressions.join()).not.toContain('Quarrington');
  expect((await verify(varve)).faults).toEqual([]);
});

describe('a script with two INSERTs into one table', () => {
  const insert = (kind: string, rate: number) =>
    `INSERT INTO rep (npe) SELECT gross * ${rate} FROM loans WHERE kind = '${kind}'`;
  const usual = [insert('A', 0.1), insert('B', 0.5)];

  async function scripted(minutesApart = 1) {
    const estate = await reportEstate();
    const night = (day: number, queries: string[]) => {
      const parent = randomUUID();
      return queries.map((query, step) =>
        estate.ran(new Date(Date.UTC(2026, 1, day, 1, step * minutesApart)).toISOString(), query, { parent }),
      );
    };
    return { ...estate, night };
  }

  test.each([
    ['the first changes', 1, [insert('A', 0.2), insert('B', 0.5)]],
    ['the first changes, and both have one time', 0, [insert('A', 0.2), insert('B', 0.5)]],
    ['the second changes, and both have one time', 0, [insert('A', 0.1), insert('B', 0.6)]],
    ['they swap their rates', 1, [insert('A', 0.5), insert('B', 0.1)]],
    ['the first is dropped', 1, usual.slice(1)],
    ['the second is dropped', 1, usual.slice(0, 1)],
  ])('is no change in either order, until %s', async (_, minutesApart, changed) => {
    const { night, attest, standing } = await scripted(minutesApart);
    await varve.send(...night(1, usual));
    await attest('2026-02-02');
    await varve.send(...night(3, usual), ...night(4, usual.toReversed()), ...night(5, usual));
    expect(await standing()).toEqual({ current: true, changes: [] });
    await varve.send(...night(6, changed));
    expect((await standing()).current).toBe(false);
  });

  test('is no change while it is under way', async () => {
    const { night, diff } = await scripted();
    await varve.send(...night(1, usual), ...night(2, usual).slice(0, 1));
    expect(await diff('2026-02-01T12:00:00Z', '2026-02-02T01:00:30Z')).toEqual([]);
  });

  test('has both on its trace, each with its own past, in whatever order the events come', async () => {
    const { night, trace } = await scripted();
    const changed = [insert('A', 0.2), insert('B', 0.5)];
    const events = [usual, usual, changed, changed].flatMap((queries, day) => night(day + 1, queries));
    for (const index of [7, 2, 5, 0, 3, 6, 1, 4]) await varve.send(events[index]);
    expect(await trace('2026-03-01')).toMatchObject([
      { expression: 'gross * 0.2', previous: 'gross * 0.1' },
      { expression: 'gross * 0.5', previous: null },
      { expression: "WHERE kind = 'A'", previous: null },
      { expression: "WHERE kind = 'B'", previous: null },
    ]);
    expect((await verify(varve)).faults).toEqual([]);
  });
});

test("only the meaning of a job's modeled calculations counts as a change", async () => {
  const { id, job, of, attest, standing } = await reportEstate();
  const from = (validFrom: string, expression: string, filters: string[]) => {
    const calculations = [
      { to: 'rep.npe', expression },
      ...filters.map((one) => ({ to: 'rep', expression: one })),
    ];
    return varve.apply({
      model: id('flow'),
      validFrom,
      datasets: [{ id: 'rep', namespace: of.namespace, name: 'rep' }],
      jobs: [job('sum', ['loans.gross > rep.npe'], { calculations })],
    });
  };
  await from('2026-01-01', 'SUM(gross) * 0.9', ['dpd > 90', "kind = 'A'"]);
  await attest('2026-01-20');
  await from('2026-02-01', 'sum( gross )*0.9 /* agreed */', ["kind='A'", 'DPD>90']);
  expect((await standing()).changes).toEqual([]);
  await from('2026-03-01', 'SUM(gross) * 0.8', ['dpd > 90', "kind = 'A'"]);
  expect((await standing()).changes).toEqual([
    { category: 'CALCULATION', before: 'SUM(gross) * 0.9 via sum', after: 'SUM(gross) * 0.8 via sum' },
  ]);
});

test('whatever the order of arrival, a night shows every new statement, and none that did not run', async () => {
  const step = fc.record({ days: fc.constantFrom(90, 90, 180, 360), minute: fc.nat(2), arrival: fc.nat(99) });
  const scripts = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 8, maxLength: 8 });
  for (const nights of fc.sample(scripts, { seed: 18, numRuns: 4 })) {
    const { ran, trace } = await reportEstate();
    const events = nights.flatMap((steps, night) => {
      const parent = randomUUID();
      return steps.map(({ days, minute, arrival }) => ({
        arrival,
        event: ran(`2026-02-0${night + 1}T01:0${minute}:00Z`, npe(days), { parent }),
      }));
    });
    for (const { event } of events.sort((a, b) => a.arrival - b.arrival)) await varve.send(event);
    for (const [night, steps] of nights.entries()) {
      const traced: { kind: string; expression: string }[] = await trace(`2026-02-0${night + 1}T12:00:00Z`);
      const formulas = traced.filter(({ kind }) => kind === 'FIELD').map(({ expression }) => expression);
      const run = steps.map(({ days }) => formula(days));
      const before = nights[night - 1]?.map(({ days }) => formula(days)) ?? [];
      expect(run).toEqual(expect.arrayContaining(formulas));
      expect(formulas).toEqual(expect.arrayContaining(run.filter((one) => !before.includes(one))));
    }
  }
});
