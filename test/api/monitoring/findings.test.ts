import { randomUUID } from 'node:crypto';
import { formatInstant, HOUR } from '#time';
import { schema } from '../../support/events.js';
import { sharedBank } from '../../support/monitoring.js';

// A Monday. The tests share the clock, which only moves on.
const bank = sharedBank('2026-03-02T09:10:00Z');

const range = (length: number) => Array.from({ length }, (_, index) => index);

describe('overdue jobs', () => {
  test('an hourly job that stops is flagged within two periods, with its reports, and a quarterly one is not', async () => {
    const { load, ref, owner } = await bank.estate();
    const quarters = ['2025-01-02', '2025-04-01', '2025-07-01', '2025-10-01', '2026-01-02'];
    await bank.varve.sendBatch([
      ...range(30).map((hours) => load('hourly', bank.ago(hours))),
      ...quarters.map((day) => load('quarterly', day)),
    ]);
    await bank.pass(65);
    expect(await bank.findings({ of: ref('report') })).toEqual([]);
    await bank.pass(50);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      {
        kind: 'JOB_OVERDUE',
        subject: 'hourly',
        message:
          'hourly has been overdue since 2026-03-02 10:40 UTC. Its last run ended at 2026-03-02 09:10 UTC, and it is expected about every hour, by its history.',
        reports: [{ name: 'report' }],
        owners: [{ id: owner }],
      },
    ]);
    expect(await bank.health(ref('quarterly'))).toMatchObject({
      status: 'OK',
      dueAt: expect.stringMatching(/^2026-04-1/),
    });
    expect((await bank.health(ref('quarterly'), { asOf: '2026-04-20' })).status).toBe('OVERDUE');
    expect((await bank.health(ref('hourly'), { asOf: bank.ago(1) })).status).toBe('OK');

    await bank.varve.send(load('hourly', bank.ago(0)));
    await bank.evaluate();
    expect(await bank.findings({ of: ref('report'), state: null })).toMatchObject([
      { clearedAt: bank.ago(0) },
    ]);
  });

  test('a first import of old history raises nothing', async () => {
    const { load, ref } = await bank.estate();
    const failed = {
      type: 'FAIL',
      inputs: [
        {
          name: 'source',
          facets: { dataQualityAssertions: { assertions: [{ assertion: 'unique', success: false }] } },
        },
      ],
    };
    await bank.varve.sendBatch([
      ...range(30).map((hours) =>
        load('old', bank.ago(300 + hours), {
          outputs: [{ name: 'feed', facets: schema(hours > 5 ? 'a' : 'b') }],
        }),
      ),
      load('old', bank.ago(299), failed),
    ]);
    await bank.pass(1);
    await bank.pass(600);
    expect(await bank.findings({ of: ref('report') })).toEqual([]);
    expect((await bank.health(ref('old'))).status).toBe('DORMANT');
  });

  test('after an outage of its own, Varve gives a job another period and then says so', async () => {
    const { load, ref, retire } = await bank.estate();
    await bank.varve.sendBatch(
      range(30).flatMap((hours) => ['lives', 'died'].map((job) => load(job, bank.ago(hours)))),
    );
    await bank.evaluate();
    await bank.restart(300);
    expect(await bank.findings({ of: ref('report') })).toEqual([]);
    await bank.pass(55);
    await bank.varve.send(load('lives', bank.ago(0)));
    await bank.pass(40);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      { subject: 'died', message: expect.stringContaining('Varve itself was down from') },
    ]);
    await retire('died');
    await bank.evaluate();
    expect([await bank.kindsOf(ref('died')), (await bank.health(ref('died'))).status]).toEqual([
      [],
      'RETIRED',
    ]);
  });

  test("a model's schedule goes before history, and counts from when it was recorded", async () => {
    await bank.goTo('2026-03-06T12:00:00Z');
    const { load, ref } = await bank.estate({
      jobs: [
        { name: 'nightly', schedule: '0 2 * * 1-5 in Europe/Berlin', grace: '30m' },
        { name: 'on-demand', schedule: 'none' },
      ],
    });
    await bank.varve.sendBatch(range(30).map((hours) => load('on-demand', bank.ago(hours))));
    await bank.goTo('2026-03-09T01:29:00Z');
    expect(await bank.kindsOf(ref('nightly'))).toEqual([]);
    await bank.pass(2);
    expect([await bank.kindsOf(ref('nightly')), await bank.kindsOf(ref('on-demand'))]).toEqual([
      ['JOB_OVERDUE'],
      [],
    ]);
  });

  test("Airflow's schedule holds from a DAG's first run, and reaches the reports of its tasks", async () => {
    await bank.goTo('2026-03-09T06:05:00Z');
    const { load, run, ref } = await bank.estate();
    const dag = { dag: { dag_id: 'scheduler', timetable: { expression: '0 */6 * * *', timezone: 'UTC' } } };
    const runId = randomUUID();
    await bank.varve.send(
      run({ job: 'scheduler', runId, at: bank.ago(0.08), type: 'START', runFacets: { airflowDagRun: dag } }),
      load('task', bank.ago(0.01), { parent: runId, runFacets: { airflow: dag } }),
      run({ job: 'scheduler', runId, at: bank.ago(0) }),
    );
    await bank.goTo('2026-03-09T14:55:00Z');
    expect(await bank.findings({ of: ref('report') })).toEqual([]);
    await bank.pass(10);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      { subject: 'scheduler', message: expect.stringContaining('"0 */6 * * * in UTC", by its producer') },
    ]);
  });

  test('a stream is overdue only when its heartbeats stop while it runs', async () => {
    const { load, ref } = await bank.estate({ datasets: [{ name: 'ticks', freshness: '1h' }] });
    const stream = (job: string, type: string, hours: number, more = {}) =>
      load(job, bank.ago(hours), {
        type,
        runId: job,
        jobFacets: { jobType: { processingType: 'STREAMING', integration: 'FLINK' } },
        ...more,
      });
    const beating = (job: string) => [
      stream(job, 'START', 20),
      ...range(57).map((beat) => stream(job, 'RUNNING', 0.1 + beat / 3)),
    ];
    await bank.varve.sendBatch([
      ...beating('hung'),
      ...beating('stopped'),
      stream('stopped', 'COMPLETE', 0),
      stream('quiet', 'START', 20, { outputs: ['feed', 'ticks'] }),
    ]);
    await bank.pass(35);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      { subject: 'hung', kind: 'JOB_OVERDUE' },
    ]);
    expect((await bank.health(ref('ticks'))).status).toBe('OK');
  });

  test('a job whose name holds a date is one job under a naming rule', async () => {
    const { load, ref, namespace } = await bank.estate();
    await bank.varve.apply({
      model: 'naming',
      validFrom: '2020-01-01',
      naming: [{ namespace, kind: 'job', name: 'load_*', toName: 'load' }],
    });
    await bank.varve.sendBatch(range(30).map((hours) => load(`load_${hours}`, bank.ago(hours))));
    await bank.pass(100);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      { subject: 'load', kind: 'JOB_OVERDUE' },
    ]);
  });
});

describe('failures and quality', () => {
  test('failures count in a row, up to the threshold, and a retry that succeeds clears them', async () => {
    const { load, ref } = await bank.estate({ jobs: [{ name: 'flaky', failures: 3 }] });
    await bank.varve.send(
      load('flaky', bank.ago(4)),
      load('flaky', bank.ago(3), { type: 'FAIL' }),
      load('flaky', bank.ago(2), { type: 'ABORT' }),
    );
    await bank.evaluate();
    expect(await bank.kindsOf(ref('flaky'))).toEqual([]);
    // Spark sends both.
    await bank.varve.send(
      ...['FAIL', 'COMPLETE'].map((type) => load('flaky', bank.ago(1), { type, runId: 'r' })),
    );
    await bank.evaluate();
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      { kind: 'JOB_FAILING', message: expect.stringContaining('3 times in a row') },
    ]);
    await bank.varve.send(
      load('flaky', bank.ago(0.5), { type: 'START', runId: 'r' }),
      load('flaky', bank.ago(0), { runId: 'r' }),
    );
    await bank.evaluate();
    expect(await bank.kindsOf(ref('flaky'))).toEqual([]);
  });

  test('a failure that is dated a little ahead counts once its time has come', async () => {
    const { load, ref } = await bank.estate();
    await bank.varve.send(load('skewed', bank.ago(-0.01), { type: 'FAIL' }));
    await bank.evaluate();
    await bank.pass(1);
    expect(await bank.kindsOf(ref('skewed'))).toEqual(['JOB_FAILING']);
  });

  test("the latest checks decide, whatever their order of arrival, and erasure takes a check's name", async () => {
    const { run, ref } = await bank.estate();
    const check = (hours: number, success: boolean) =>
      run({
        job: 'tests',
        at: bank.ago(hours),
        inputs: [
          {
            name: 'feed',
            facets: {
              dataQualityAssertions: {
                assertions: [{ assertion: 'approved by Ottoline', column: 'rate', success }],
              },
            },
          },
        ],
      });
    await bank.varve.send(check(1, false));
    await bank.evaluate();
    await bank.varve.send(check(2, true));
    await bank.evaluate();
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      {
        kind: 'QUALITY_FAILED',
        subject: 'feed',
        message: expect.stringContaining(': approved by Ottoline on rate.'),
      },
    ]);
    expect((await bank.health(ref('feed'))).status).toBe('FAILING');

    await bank.varve.graphql('mutation { erase(texts: ["Ottoline"], reason: "Request 1") { commits } }');
    expect((await bank.findings({ of: ref('report') }))[0].message).toMatch(
      /^feed failed the quality checks of tests at [^O]+UTC\.$/,
    );
    await bank.varve.send(check(0, true));
    await bank.evaluate();
    expect(await bank.findings({ of: ref('report') })).toEqual([]);
  });
});

describe('datasets', () => {
  test('freshness counts from the last successful write, and stands still over a weekend', async () => {
    await bank.goTo('2026-03-13T18:00:00Z');
    const { load, run, ref } = await bank.estate({
      datasets: [{ name: 'feed', freshness: '1 business day' }],
    });
    await bank.varve.send(
      load('writer', bank.ago(1), { type: 'START', runId: 'a' }),
      run({ job: 'writer', at: bank.ago(0), runId: 'a' }),
    );
    await bank.goTo('2026-03-16T17:59:00Z');
    await bank.varve.send(
      load('other', bank.ago(0), { type: 'FAIL' }),
      run({ job: 'reader', at: bank.ago(0), inputs: ['feed'] }),
    );
    await bank.evaluate();
    expect(await bank.kindsOf(ref('feed'))).toEqual([]);
    await bank.pass(2);
    expect(await bank.kindsOf(ref('feed'))).toEqual(['DATASET_STALE']);
    expect((await bank.health(ref('feed'))).lastWriteAt).toMatch(/^2026-03-13T18:00/);
    await bank.varve.send(load('writer', bank.ago(0)));
    await bank.pass(1);
    expect(await bank.kindsOf(ref('feed'))).toEqual([]);
  });

  test('a schema change is a finding for a week, and only upstream of a report', async () => {
    const { load, ref } = await bank.estate();
    const writing = (hours: number, ...fields: string[]) =>
      load('writer', bank.ago(hours), {
        outputs: ['feed', 'scratch'].map((name) => ({ name, facets: schema(...fields) })),
      });
    await bank.varve.send(
      writing(2, 'id INT', 'rate FLOAT', 'old TEXT'),
      writing(1, 'id INT', 'rate TEXT', 'new TEXT'),
    );
    await bank.evaluate();
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      {
        subject: 'feed',
        message: expect.stringContaining('removed old; retyped rate from FLOAT to TEXT; added new.'),
      },
    ]);
    expect(await bank.kindsOf(ref('scratch'))).toEqual([]);
    await bank.pass(7 * 24 * 60);
    expect(await bank.kindsOf(ref('feed'))).toEqual([]);
  });

  test('a deadline counts business days from the end of the quarter', async () => {
    const { run, ref } = await bank.estate({
      datasets: [{ name: 'report', deadline: '3 business days after quarter end at 17:00' }],
    });
    const produce = () => bank.varve.send(run({ job: 'produce', at: bank.ago(0), outputs: ['report'] }));
    await bank.goTo('2026-03-31T12:00:00Z');
    await produce();
    await bank.goTo('2026-04-03T16:59:00Z');
    expect(await bank.kindsOf(ref('report'))).toEqual([]);
    await bank.pass(2);
    expect(await bank.findings({ of: ref('report') })).toMatchObject([
      {
        kind: 'DEADLINE_MISSED',
        severity: 'CRITICAL',
        message: expect.stringContaining('not been written for the period to 2026-03-31'),
      },
    ]);
    await produce();
    await bank.pass(1);
    expect(await bank.health(ref('report'))).toMatchObject({
      status: 'OK',
      dueAt: '2026-07-03T17:00:00.000000Z',
    });
    expect(await bank.kindsOf(ref('report'))).toEqual([]);
  });
});

describe('flows', () => {
  test('a job that keeps alternating is a finding, and one with a month-end branch is not', async () => {
    const { load, ref, namespace } = await bank.estate();
    const setRuns = (runs: string) =>
      bank.varve.apply(
        {
          model: 'mode',
          validFrom: '2020-01-01',
          jobs: ['flapping', 'branching'].map((name) => ({ namespace, name, runs })),
        },
        { correct: true },
      );
    await setRuns('replace');
    await bank.varve.sendBatch(
      range(20).flatMap((days) => [
        load('flapping', bank.ago(24 * days), { outputs: [days % 2 ? 'odd' : 'even'] }),
        load('branching', bank.ago(24 * days), { inputs: [days === 3 ? 'closing' : 'daily'] }),
      ]),
    );
    await bank.evaluate();
    expect([await bank.kindsOf(ref('flapping')), await bank.kindsOf(ref('branching'))]).toEqual([
      ['FLOW_ALTERNATING'],
      [],
    ]);
    await setRuns('accumulate');
    await bank.evaluate();
    expect(await bank.kindsOf(ref('flapping'))).toEqual([]);
  });

  test('a live flow that its job has long stopped showing is a finding, unless it is a yearly one', async () => {
    const { run, ref, namespace } = await bank.estate();
    const moving = (name: string) => (weeks: number) =>
      run({
        job: 'shared',
        at: formatInstant(bank.now - weeks * 168 * HOUR),
        inputs: [`${name}-in`],
        outputs: [`${name}-out`],
      });
    await bank.varve.sendBatch([
      ...range(30).map(moving('weekly')),
      ...[20, 21, 22].map(moving('dead')),
      ...[25, 77].map(moving('yearly')),
    ]);
    await bank.evaluate();
    expect(await bank.findings({ of: ref('shared') })).toMatchObject([
      { kind: 'FLOW_UNSEEN', message: expect.stringContaining('dead-out') },
    ]);
    await bank.varve.apply({
      model: 'dead',
      validFrom: '2020-01-01',
      datasets: [{ namespace, name: 'dead-out', retired: bank.ago(1) }],
    });
    await bank.evaluate();
    expect(await bank.kindsOf(ref('shared'))).toEqual([]);
  });

  test('an edge is unseen though its job still uses both ends, unless a run names them in separate events', async () => {
    const { run, ref } = await bank.estate();
    const start = bank.now;
    const weeksAgo = (weeks: number) => formatInstant(start - weeks * 168 * HOUR);
    await bank.varve.sendBatch([
      ...['marts', 'split'].map((job) =>
        run({ job, at: weeksAgo(30), inputs: ['sales'], outputs: [`${job}-out`] }),
      ),
      ...range(20).flatMap((weeks) => {
        const at = weeksAgo(weeks + 1);
        const runId = randomUUID();
        return [
          run({ job: 'marts', at, inputs: ['sales'], outputs: ['other'] }),
          run({ job: 'marts', at, inputs: ['marts-out'], outputs: ['marts-out'] }),
          run({ job: 'split', at, runId, type: 'START', inputs: ['sales'] }),
          run({ job: 'split', at, runId, outputs: ['split-out'] }),
        ];
      }),
    ]);
    const lastSeen = async (name: string) => {
      const query =
        'query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { edges { lastSeenAt } } }';
      const { lineage } = await bank.varve.graphql(query, { of: ref(name) });
      return lineage.edges.flatMap(({ lastSeenAt }) => lastSeenAt ?? []);
    };
    expect(await lastSeen('marts-out')).toEqual([weeksAgo(30)]);
    expect(await lastSeen('split-out')).toEqual([]);
  });

  test('an edge that its job has long stopped showing says when it was last seen, and is retired in one step', async () => {
    const { run, ref } = await bank.estate();
    const start = bank.now;
    const weeksAgo = (weeks: number) => formatInstant(start - weeks * 168 * HOUR);
    const load = (at: string, outputs: string[]) => run({ job: 'marts', at, inputs: ['sales'], outputs });
    await bank.varve.sendBatch(
      range(30).map((weeks) => load(weeksAgo(weeks + 1), weeks >= 19 ? ['kept', 'dropped'] : ['kept'])),
    );
    const lastSeen = async (at = {}) => {
      const { lineage } = await bank.varve.graphql(
        `query ($of: NodeRef!, $at: At) {
          lineage(of: $of, at: $at, direction: DOWNSTREAM) { nodes { id name } edges { to lastSeenAt } }
        }`,
        { of: ref('sales'), at },
      );
      const nameOf = (id: string) => lineage.nodes.find((node) => node.id === id).name;
      return Object.fromEntries(lineage.edges.map(({ to, lastSeenAt }) => [nameOf(to), lastSeenAt]));
    };
    expect(await lastSeen()).toEqual({ kept: null, dropped: weeksAgo(20) });
    expect(await lastSeen({ asOf: weeksAgo(10) })).toEqual({ kept: null, dropped: null });
    await bank.varve.send(load(bank.ago(1), ['kept']));
    await bank.evaluate();
    expect(await bank.findings({ of: ref('marts') })).toMatchObject([
      { kind: 'FLOW_UNSEEN', message: expect.stringContaining('dropped') },
    ]);

    const retire = () =>
      bank.varve.graphql(
        'mutation ($job: NodeRef!) { retireUnseenEdges(job: $job, bypassReview: true) { commit } }',
        {
          job: ref('marts'),
        },
      );
    await retire();
    await bank.evaluate();
    expect(await lastSeen()).toEqual({ kept: null });
    expect(await lastSeen({ asOf: bank.ago(2) })).toEqual({ kept: null, dropped: weeksAgo(20) });
    expect(await bank.kindsOf(ref('marts'))).toEqual([]);
    await expect(retire()).rejects.toThrow('marts has no edge that it has long stopped showing');

    await bank.varve.send(load(bank.ago(-1), ['kept', 'dropped']));
    expect(await lastSeen({ asOf: bank.ago(-0.5) })).toEqual({ kept: null });
    expect(await lastSeen({ asOf: bank.ago(-2) })).toEqual({ kept: null, dropped: null });
  });
});

test('a node that cannot be checked is reported, and holds up no other', async () => {
  const { load, ref } = await bank.estate();
  const { ledger, monitor } = bank.varve.server;
  const nameless = `b${randomUUID().slice(1)}`;
  await ledger.sql.rows('INSERT INTO watched_nodes (node, check_at) VALUES ($1, 0)', [nameless]);
  await bank.varve.send(load('failing', bank.ago(0), { type: 'FAIL' }));
  const faults: string[] = [];
  await monitor.evaluate((error) => faults.push(String(error)));
  await ledger.sql.rows('DELETE FROM watched_nodes WHERE node = $1', [nameless]);
  expect([faults, await bank.kindsOf(ref('failing'))]).toEqual([
    [expect.stringContaining(nameless)],
    ['JOB_FAILING'],
  ]);
});

describe('models', () => {
  test('expectations are exported as they were written, and a wrong one is refused by its place', async () => {
    const { model, namespace } = await bank.estate({
      datasets: [{ name: 'feed', freshness: '26h', deadline: '2 days after week end' }],
      jobs: [{ name: 'compile', schedule: '@daily', grace: '2h', failures: 2 }],
    });
    const { modelFile } = await bank.varve.graphql('query ($name: String!) { modelFile(model: $name) }', {
      name: model.model,
    });
    expect(modelFile).toMatch(/freshness: 26h[^]*schedule: ["']@daily/);
    expect((await bank.varve.apply(modelFile)).commit).toBeNull();
    const { body: workbook } = await bank.varve
      .post('/api/v1/sheets/export')
      .send({ model: model.model, format: 'xlsx' })
      .responseType('blob')
      .expect(200);
    const { importSheets } = await bank.varve.graphql(
      `mutation ($model: String!, $files: [SheetFile!]!) {
        importSheets(model: $model, files: $files, validFrom: "2020-01-01", dryRun: true) { result { changes { summary } } }
      }`,
      { model: model.model, files: [{ name: 'model.xlsx', content: workbook.toString('base64') }] },
    );
    expect(importSheets.result.changes).toEqual([]);
    await expect(
      bank.varve.apply({ ...model, jobs: [{ namespace, name: 'compile', schedule: '61 * * * *' }] }),
    ).rejects.toThrow(/jobs\[0\]\.schedule: is no cron expression/);
  });
});

test('an unknown id is refused', () =>
  expect(
    bank.varve.graphql('query ($ids: [ID!]!) { nodeHealth(ids: $ids) { status } }', {
      ids: [`b${randomUUID().slice(1)}`],
    }),
  ).rejects.toMatchObject({ code: 'NOT_FOUND' }));
