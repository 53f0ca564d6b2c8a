import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { signIn } from '../support/access.js';
import { freshEstate } from '../support/estate.js';
import type { Dataset, EventSpec } from '../support/events.js';
import { sharedServer } from '../support/server.js';
import { describeWithPublicFiles, PUBLIC } from '../support/shared.js';

const varve = sharedServer();

const RUN = `runId state seconds erased error { message language } parent { runId job { name } } nominal { from to }
  inputs { name dataVersion rowCount metrics { rowCount columns { column nullCount quantiles { fraction value } } } }
  outputs { name dataVersion rowCount bytes writeMode }
  assertions { dataset { name } column name kind outcome severity actual } events { id type sender }`;

const RUNS = `query ($of: NodeRef!, $at: At, $states: [RunState!], $from: NodeRef, $to: NodeRef, $first: Int! = 50, $after: String) {
  runs(of: $of, at: $at, states: $states, from: $from, to: $to, first: $first, after: $after) { nextCursor items { ${RUN} } }
}`;

const FALLOUT = `query ($of: NodeRef!, $runId: String, $dataVersion: String, $heldAt: Instant, $failedBy: Instant, $cautious: Boolean, $at: At) {
  fallout(of: $of, runId: $runId, dataVersion: $dataVersion, heldAt: $heldAt, failedBy: $failedBy, cautious: $cautious, at: $at) {
    run { runId } truncated limits assumptions verdict doubts failures { runId }
    spells { dataset { name } to ending certainty }
    steps { job { name } run { runId } certainty readings { basis } outputs { name } }
    filings { filing { reference } basis certainty afterwards }
    rebuild { stage job { name } runs { runId } inCycleWith { name } }
  }
}`;

const DIAGNOSIS = `query ($of: NodeRef!, $at: At) {
  diagnosis(of: $of, at: $at) {
    troubles { kind node { name } since message run { runId } assertions { name } } jobsWithRuns jobsWithoutRuns { name }
  }
}`;

/** Minutes into 1 March 2026. */
const minute = (count: number) => new Date(Date.UTC(2026, 2, 1, 0, count)).toISOString();

const version = (datasetVersion?: string) => (datasetVersion ? { version: { datasetVersion } } : {});
const at = (name: string, dataVersion: string) => ({ name, facets: version(dataVersion) });
const overwritten = (name: string, dataVersion?: string) => ({
  name,
  facets: { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' }, ...version(dataVersion) },
});
const appended = (name: string, dataVersion?: string) => ({
  name,
  facets: version(dataVersion),
  outputFacets: { icebergCommitReport: { operation: 'append' } },
});
const checked = (name: string, success: boolean, dataVersion?: string) => ({
  name,
  facets: version(dataVersion),
  inputFacets: { dataQualityAssertions: { assertions: [{ assertion: 'not_null', column: 'id', success }] } },
});
const partition = (day: string) => ({ type: 'partition', partitions: [{ dimensions: { day } }] });

function scenario() {
  const estate = freshEstate(varve);
  /** The events of a run whose id is `job@start`. It takes five minutes unless told otherwise. */
  const ran = (
    job: string,
    start: number,
    inputs: Dataset[],
    outputs: Dataset[],
    { end = start + 5, ...rest }: Partial<EventSpec> & { end?: number } = {},
  ) => {
    const spec = { job, runId: `${job}@${start}`, inputs, outputs, ...rest };
    return [
      estate.run({ ...spec, type: 'START', at: minute(start) }),
      estate.run({ ...spec, at: minute(end) }),
    ];
  };
  const send = (...runs: object[][]) => varve.sendBatch(runs.flat());
  const runs = async (job: string, rest: object = {}) =>
    (await varve.graphql(RUNS, { of: estate.ref(job), ...rest })).runs;
  const fallout = async (name: string, rest: object = {}) => {
    const [job, start] = name.split('@');
    const { fallout: answer } = await varve.graphql(FALLOUT, {
      of: estate.ref(job),
      ...(start && { runId: name }),
      ...rest,
    });
    return {
      ...answer,
      read: answer.steps.map(
        (step) =>
          `${step.run?.runId ?? step.job?.name} ${step.readings.map(({ basis }) => basis).join()} ${step.certainty}`,
      ),
      order: answer.rebuild.map(({ stage, job: { name: one } }) => `${stage} ${one}`),
    };
  };
  const why = async (name: string, moment?: object) =>
    (await varve.graphql(DIAGNOSIS, { of: estate.ref(name), at: moment })).diagnosis;
  return { ...estate, ran, send, runs, fallout, why };
}

describe('a run as evidence', () => {
  test('has its duration, error, parent, counts, versions, metrics, checks and events', async () => {
    const { run, send, runs } = scenario();
    const spec = { job: 'load', runId: 'r', parent: 'night' };
    const prices = {
      ...at('prices', '8'),
      inputFacets: {
        inputStatistics: { rowCount: 5_000_000_000 },
        dataQualityMetrics: {
          rowCount: 10,
          columnMetrics: { bid: { nullCount: 3, quantiles: { '0.5': 99.5 } } },
        },
        greatExpectations_assertions: {
          assertions: [{ expectationType: 'expect_not_null', success: false, column: 'bid' }],
        },
      },
    };
    const runFacets = {
      errorMessage: { message: 'Disk full', programmingLanguage: 'scala' },
      nominalTime: { nominalStartTime: '2026-02-28T00:00:00Z', nominalEndTime: 'soon' },
      test: {
        tests: [{ name: 'totals', type: 'custom_sql', status: 'fail', severity: 'WARN', actual: '2' }],
      },
    };
    const written = {
      ...overwritten('clean', '4'),
      outputFacets: { outputStatistics: { rowCount: -1, size: 16 } },
    };
    await send([
      run({
        ...spec,
        type: 'START',
        at: minute(0),
        inputs: [at('prices', '7')],
        outputs: [at('clean', '3')],
      }),
      run({ ...spec, type: 'FAIL', at: minute(2), inputs: [prices], outputs: [written], runFacets }),
    ]);
    expect((await runs('load')).items).toMatchObject([
      {
        state: 'FAIL',
        seconds: 120,
        error: { message: 'Disk full', language: 'scala' },
        parent: { runId: 'night', job: { name: 'scheduler' } },
        nominal: { from: '2026-02-28T00:00:00.000000Z', to: null },
        inputs: [
          {
            dataVersion: '7',
            rowCount: 5_000_000_000,
            metrics: {
              rowCount: 10,
              columns: [{ column: 'bid', nullCount: 3, quantiles: [{ fraction: '0.5', value: 99.5 }] }],
            },
          },
        ],
        outputs: [{ dataVersion: '4', rowCount: null, bytes: 16, writeMode: 'REPLACE' }],
        assertions: [
          { dataset: { name: 'prices' }, column: 'bid', name: 'expect_not_null', outcome: 'FAILED' },
          {
            dataset: null,
            name: 'totals',
            kind: 'custom_sql',
            outcome: 'FAILED',
            severity: 'warn',
            actual: '2',
          },
        ],
        events: [{ type: 'START', sender: 'admin' }, { type: 'FAIL' }],
      },
    ]);
    expect((await runs('load', { at: { asOf: minute(1) } })).items).toMatchObject([
      { state: 'RUNNING', seconds: null, error: null, assertions: [] },
    ]);
  });

  test('keeps the counts and checks that only a RUNNING event carries, as with Spark', async () => {
    const { run, send, runs } = scenario();
    const spec = { job: 'insert', runId: 'r', inputs: ['a'], outputs: ['b'] };
    const counted = { name: 'b', outputFacets: { outputStatistics: { rowCount: 2 } } };
    await send([
      run({ ...spec, type: 'START', at: minute(0) }),
      run({ ...spec, type: 'RUNNING', at: minute(1) }),
      run({ ...spec, type: 'RUNNING', at: minute(2), inputs: [checked('a', false)], outputs: [counted] }),
      run({ ...spec, type: 'RUNNING', at: minute(3) }),
      run({ ...spec, at: minute(4) }),
    ]);
    const [insert] = (await runs('insert')).items;
    expect(insert).toMatchObject({ outputs: [{ rowCount: 2 }], assertions: [{ outcome: 'FAILED' }] });
    expect(insert.events).toHaveLength(5);
  });

  test('takes malformed facets as saying nothing, and keeps its datasets once erased', async () => {
    const { run, send, runs } = scenario();
    const inputFacets = {
      dataQualityAssertions: { assertions: [null, 7, { assertion: 'unique', success: 'no' }] },
      dataQualityMetrics: { rowCount: 'many', columnMetrics: [] },
    };
    const runFacets = { errorMessage: { message: {} }, test: { tests: 'none' } };
    await send([
      run({
        job: 'odd',
        at: minute(0),
        inputs: [{ name: 'a', inputFacets }],
        outputs: [at('b', '1')],
        runFacets,
      }),
    ]);
    const [odd] = (await runs('odd')).items;
    expect(odd).toMatchObject({
      seconds: null,
      error: null,
      assertions: [],
      inputs: [{ metrics: { rowCount: null, columns: [] } }],
    });
    await varve.graphql(
      'mutation ($events: [ID!]!) { erase(events: $events, reason: "Asked") { __typename } }',
      {
        events: odd.events.map(({ id }) => id),
      },
    );
    expect((await runs('odd')).items).toMatchObject([
      { erased: true, inputs: [{ name: 'a' }], outputs: [{ name: 'b', dataVersion: null }] },
    ]);
  });

  test.each([
    ['INSERT INTO t SELECT * FROM s;', 'APPEND'],
    ['TRUNCATE t; INSERT INTO t SELECT * FROM s', 'UNSTATED'],
    ['insert into t select 1 on conflict do nothing', 'CHANGE'],
    ['create or replace table t as select 1', 'REPLACE'],
    ['INSERT OVERWRITE TABLE t PARTITION (day) SELECT 1', 'CHANGE'],
    ['select 1', 'UNSTATED'],
  ])('%s is a write of the mode %s', async (query, writeMode) => {
    const { ran, send, runs } = scenario();
    await send(ran('sql', 0, [], ['t'], { jobFacets: { sql: { query } } }));
    expect((await runs('sql')).items[0].outputs).toMatchObject([{ writeMode }]);
  });

  test('is listed by edge and by state, in pages', async () => {
    const { ran, send, runs, ref } = scenario();
    await send(
      ...[0, 10, 20].map((start) =>
        ran('copy', start, ['a'], ['b'], { type: start === 10 ? 'FAIL' : 'COMPLETE' }),
      ),
      ...Array.from({ length: 30 }, (_, index) => ran('copy', 30 + 10 * index, ['a'], ['c'])),
    );
    const edge = { from: ref('a'), to: ref('b'), first: 2 };
    const first = await runs('copy', edge);
    const second = await runs('copy', { ...edge, after: first.nextCursor });
    expect([...first.items, ...second.items].map(({ runId }) => runId)).toEqual([
      'copy@20',
      'copy@10',
      'copy@0',
    ]);
    expect(second.nextCursor).toBeNull();
    expect((await runs('copy', { states: ['FAIL'] })).items).toMatchObject([{ runId: 'copy@10' }]);
  });

  test('is told from another of the same id by its time', async () => {
    const { ran, send, ref } = scenario();
    await send(
      ran('task', 0, [], ['a'], { runId: 'x', type: 'FAIL' }),
      ran('task', 60, [], ['a'], { runId: 'x' }),
    );
    const query =
      'query ($of: NodeRef!, $beganAt: Instant) { run(of: $of, runId: "x", beganAt: $beganAt) { state } }';
    const stateAt = async (beganAt?: string) =>
      (await varve.graphql(query, { of: ref('task'), beganAt })).run.state;
    expect([await stateAt(), await stateAt(minute(0))]).toEqual(['COMPLETE', 'FAIL']);
    await expect(stateAt(minute(30))).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
});

describeWithPublicFiles("dbt's own events", () => {
  test('give each check once, though dbt sends it twice', async () => {
    const lines = readFileSync(join(PUBLIC, 'openlineage/dbt_no_test_metadata.ndjson'), 'utf8')
      .trim()
      .split('\n');
    const events = lines.map((line) => JSON.parse(line));
    await varve.sendBatch(events);
    const { job, inputs } = events.find(
      (event) => event.eventType !== 'START' && event.inputs[0]?.inputFacets?.dataQualityAssertions,
    );
    const { runs } = await varve.graphql(RUNS, { of: { namespace: job.namespace, name: job.name } });
    expect(runs.items[0].assertions.map(({ name, outcome }) => [name, outcome === 'PASSED'])).toEqual(
      inputs[0].inputFacets.dataQualityAssertions.assertions.map(({ assertion, success }) => [
        assertion,
        success,
      ]),
    );
  });
});

describe('the runs that read bad data', () => {
  test('by time: after it was written, and before it was overwritten', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ...[0, 100, 200].map((start) => ran('load', start, ['feed'], [overwritten('t')])),
      ...[50, 102, 150, 198, 250].map((start) => ran('mart', start, ['t'], [overwritten('m')])),
      ran('export', 160, ['m'], ['file']),
    );
    const answer = await fallout('load@100');
    expect(answer.read).toEqual([
      'mart@102 OVERLAP POSSIBLE',
      'mart@150 TIME LIKELY',
      'export@160 TIME LIKELY',
      'mart@198 OVERLAP POSSIBLE',
    ]);
    expect(answer).toMatchObject({
      order: ['1 load', '2 mart', '3 export'],
      assumptions: [],
      truncated: false,
    });
    expect(answer.spells[0]).toMatchObject({ ending: 'REPLACED', to: '2026-03-01T03:25:00.000000Z' });
    expect(answer.spells.at(-1)).toMatchObject({ dataset: { name: 'file' }, to: null });
  });

  test('by version where both sides name one, whatever the time says', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ...[1, 2, 3].map((one) => ran('load', 100 * one, [], [overwritten('t', `v${one}`)])),
      ran('pinned', 210, [at('t', 'v1')], ['p']),
      ran('current', 220, [at('t', 'v2')], ['c']),
      ran('silent', 230, ['t'], ['s']),
      ran('compacted', 240, [at('t', 'v2b')], ['o']),
      ...Array.from({ length: 20 }, (_, index) => ran('late', 310 + 10 * index, [at('t', 'v3')], ['l'])),
      ran('late', 9000, [at('t', 'v2')], ['l']),
    );
    const expected = [
      'current@220 VERSION CERTAIN',
      'silent@230 TIME LIKELY',
      'compacted@240 OTHER_VERSION POSSIBLE',
      'late@9000 VERSION CERTAIN',
    ];
    expect((await fallout('load@200')).read).toEqual(expected);
    expect((await fallout('t', { dataVersion: 'v2' })).read).toEqual(expected);
  });

  test('a version that every write gives proves nothing', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ...[0, 100, 200].map((start) => ran('load', start, [], [overwritten('t', '1')])),
      ...[50, 150, 250].map((start) => ran('use', start, [at('t', '1')], [])),
    );
    expect((await fallout('load@0')).read).toEqual(['use@50 TIME LIKELY']);
    expect((await fallout('load@200')).read).toEqual(['use@250 TIME LIKELY']);
  });

  test('an append leaves it, a failed overwrite may, and a chain is as sure as its weakest step', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('load', 0, [], [appended('t', 'v1')]),
      ran('load', 100, [], [appended('t', 'v2')]),
      ran('use', 110, [at('t', 'v2')], [at('u', 'w1')]),
      ran('next', 120, [at('u', 'w1')], []),
      ran('reload', 200, [], [overwritten('t')], { type: 'FAIL' }),
      ran('audit', 210, ['t'], []),
      ran('reload', 300, [], [overwritten('t')]),
      ran('audit', 310, ['t'], []),
    );
    expect((await fallout('load@0')).read).toEqual([
      'use@110 APPENDED LIKELY',
      'next@120 VERSION LIKELY',
      'audit@210 MAY_REMAIN POSSIBLE',
    ]);
  });

  test('a write that does not say what it does is taken to replace only on request, and the answer says so', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('model', 0, [], ['t']),
      ran('other', 20, [], ['t']),
      ran('model', 100, [], ['t']),
      ...[10, 30, 110].map((start) => ran('use', start, ['t'], [])),
    );
    const answer = await fallout('model@0', { cautious: false });
    expect(answer.read).toEqual(['use@10 TIME LIKELY', 'use@30 MAY_REMAIN POSSIBLE']);
    expect(answer.assumptions).toEqual([
      expect.stringMatching(/write t do not say whether they replace or append/),
    ]);
    expect(await fallout('model@0')).toMatchObject({
      read: [...answer.read, 'use@110 MAY_REMAIN POSSIBLE'],
      assumptions: [],
    });
  });

  test('partitions and dated files are told apart', async () => {
    const { ran, send, fallout, apply, namespace } = scenario();
    await apply('names', { naming: [{ namespace, strip: ['partitions'] }] });
    const part = (day: string) => ({
      ...overwritten('t'),
      outputFacets: { subset: { outputCondition: partition(day) } },
    });
    const reading = (inputCondition: object) => ({ name: 't', inputFacets: { subset: { inputCondition } } });
    await send(
      ran('load', 0, [], [part('1'), overwritten('files/day=1')]),
      ran('load', 100, [], [part('2'), overwritten('files/day=2')]),
      ran('first', 110, [reading(partition('1'))], []),
      ran('second', 120, [reading(partition('2')), 'files/day=2'], []),
      ran('filtered', 130, [reading({ type: 'compare', comparison: 'EQUAL' })], []),
      ran('file', 140, ['files/day=1'], []),
      ran('load', 200, [], [part('1')]),
      ran('first', 210, [reading(partition('1'))], []),
    );
    expect((await fallout('load@0')).read).toEqual([
      'first@110 APPENDED LIKELY',
      'filtered@130 SUBSET POSSIBLE',
      'file@140 APPENDED LIKELY',
    ]);
  });

  test('the CREATE around an INSERT does not replace what that wrote, and an alias reads the same data', async () => {
    const { ran, send, fallout, namespace } = scenario();
    const symlinks = { identifiers: [{ namespace, name: 'db.t', type: 'TABLE' }] };
    await send(
      ran('create', 0, [], [overwritten('/data/t')], { parent: 'app', end: 10 }),
      ran('insert', 2, ['s'], [{ name: '/data/t', facets: { symlinks } }], { parent: 'app' }),
      ran('use', 20, ['db.t'], []),
    );
    expect((await fallout('insert@2')).read).toEqual(['use@20 TIME LIKELY']);
  });

  test('a table that is rewritten from itself carries it on, and a cycle is rebuilt together', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('load', 0, [], [overwritten('a')]),
      ran('there', 10, ['a'], [overwritten('b')]),
      ran('roll', 20, ['b'], [overwritten('b')]),
      ran('back', 30, ['b'], [overwritten('a')]),
      ran('there', 40, ['a'], [overwritten('b')]),
      ran('end', 50, ['b'], ['c']),
    );
    const { read, order, rebuild } = await fallout('load@0');
    expect(read).toEqual(
      ['there@10', 'roll@20', 'back@30', 'there@40', 'end@50'].map((run) => `${run} TIME LIKELY`),
    );
    expect(order).toEqual(['1 load', '2 there', '2 roll', '2 back', '3 end']);
    expect(rebuild[1]).toMatchObject({
      runs: [{ runId: 'there@10' }, { runId: 'there@40' }],
      inCycleWith: [{ name: 'back' }, { name: 'roll' }],
    });
  });

  test('a job is rebuilt after one whose output was still sound when it ran', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('load', 0, [], ['a']),
      ran('join', 10, ['a', 'b'], ['c']),
      ran('derive', 20, ['a'], ['b']),
    );
    expect((await fallout('load@0')).order).toEqual(['1 load', '2 derive', '3 join']);
  });

  test('only the outputs that the bad input feeds are reached', async () => {
    const { ran, send, fallout, namespace } = scenario();
    const entry = (from: string, name: string) => ({
      type: 'DATASET',
      namespace,
      name,
      inputs: [{ type: 'DATASET', namespace, name: from }],
    });
    const jobFacets = { lineage: { entries: [entry('a', 'x'), entry('b', 'y')] } };
    await send(
      ran('load', 0, [], ['a']),
      ran('both', 10, ['a', 'b'], ['x', 'y'], { jobFacets }),
      ran('use', 20, ['y'], []),
    );
    expect((await fallout('load@0')).steps).toMatchObject([
      { job: { name: 'both' }, outputs: [{ name: 'x' }] },
    ]);
  });

  test('a failed check blames the data that it saw, back to the last check that passed', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ...[0, 100, 200].map((start) => ran('load', start, [], [appended('t')])),
      ran('test', 10, [checked('t', true)], []),
      ran('test', 220, [checked('t', false)], []),
      ...[50, 150, 210].map((start) => ran('use', start, ['t'], [])),
    );
    const read = ['use@150 UNDATED POSSIBLE', 'use@210 TIME LIKELY', 'test@220 CHECK CERTAIN'];
    for (const name of ['test@220', 'test', 't'])
      expect(await fallout(name)).toMatchObject({ run: { runId: 'test@220' }, read, assumptions: [] });
  });

  test('in a feed that no run writes, versions or else the checks date it', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ...[0, 100, 200].flatMap((start) => [
        ran('check', start, [checked('feed', start !== 100, `d${start}`)], []),
        ran('load', start + 10, [at('feed', `d${start}`)], []),
        ran('peek', start + 20, ['feed'], []),
      ]),
    );
    expect(await fallout('feed', { cautious: false })).toMatchObject({
      read: [
        'peek@20 UNDATED POSSIBLE',
        'check@100 CHECK CERTAIN',
        'load@110 VERSION CERTAIN',
        'peek@120 UNDATED POSSIBLE',
      ],
      assumptions: [expect.stringMatching(/No run writes feed/)],
      order: [],
    });
    expect(await fallout('feed', { dataVersion: 'd100', cautious: false })).toMatchObject({
      read: [
        'peek@20 UNDATED POSSIBLE',
        'check@100 VERSION CERTAIN',
        'load@110 VERSION CERTAIN',
        'peek@120 UNDATED POSSIBLE',
      ],
      assumptions: [expect.stringMatching(/next data version is taken to replace/)],
    });
  });

  test('a run that failed may have written nothing, and one that names nothing may have written all', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('task', 0, ['s'], ['t']),
      ran('task', 100, [], [], { type: 'FAIL' }),
      ran('use', 110, ['t'], []),
    );
    expect(await fallout('task')).toMatchObject({ read: ['use@110 TIME POSSIBLE'], order: ['1 task'] });
  });

  test('it goes on through jobs with no runs, to the filings', async () => {
    const { ran, send, fallout, apply, dataset, job, parties, id, ref } = scenario();
    await apply('report', {
      parties: parties('Risk'),
      datasets: ['report', 'direct'].map((name) => dataset(name, { type: 'report', owners: [id('Risk')] })),
      jobs: [
        job('copy', ['t > sheet']),
        job('sign', ['sheet > report']),
        job('old', ['t > attic'], { validTo: '2026-02-01' }),
      ],
    });
    await send(
      ...[100, 200].map((start) => ran('load', start, [], [overwritten('t')])),
      ...[110, 210].map((start) => ran('publish', start, ['t'], [overwritten('direct')])),
      ...[50, 150, 250, 350].map((start) => ran('scan', start, ['sheet'], [])),
    );
    const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
    const file = `mutation ($of: NodeRef!, $at: Instant, $reference: String) {
      recordFiling(of: $of, periodFrom: "2026-02-01", periodTo: "2026-02-28", producedAt: $at, reference: $reference) { id }
    }`;
    for (const [name, produced] of [
      ['report', 90],
      ['report', 160],
      ['direct', 170],
      ['direct', 300],
      ['report', 310],
      ['report', 320],
    ] as const)
      await owner.graphql(file, { of: ref(name), at: minute(produced), reference: `${name}@${produced}` });
    const { read, order, filings, assumptions } = await fallout('load@100', { cautious: false });
    expect(read).toEqual([
      'publish@110 TIME LIKELY',
      'scan@150 UNDATED POSSIBLE',
      'scan@250 UNDATED POSSIBLE',
      'copy LINEAGE POSSIBLE',
      'sign LINEAGE POSSIBLE',
    ]);
    expect(order).toEqual(['1 load', '2 copy', '2 publish', '3 sign']);
    expect(filings).toEqual([
      { filing: { reference: 'report@160' }, basis: 'UNDATED', certainty: 'POSSIBLE', afterwards: false },
      { filing: { reference: 'direct@170' }, basis: 'TIME', certainty: 'LIKELY', afterwards: false },
      { filing: { reference: 'report@310' }, basis: 'UNDATED', certainty: 'POSSIBLE', afterwards: true },
    ]);
    expect(assumptions).toEqual([expect.stringMatching(/Jobs with no runs write sheet and report/)]);
  });

  test('it is answered at both times', async () => {
    const { ran, send, fallout } = scenario();
    const { commit } = await send(ran('load', 0, [], [overwritten('t')]), ran('use', 100, ['t'], []));
    await send(ran('load', 50, [], [overwritten('t')]), ran('early', 10, ['t'], []));
    expect((await fallout('load@0', { at: { commit: String(commit) } })).read).toEqual([
      'use@100 TIME LIKELY',
    ]);
    expect((await fallout('load@0')).read).toEqual(['early@10 TIME LIKELY']);
    expect((await fallout('load@0', { at: { asOf: minute(9) } })).read).toEqual([]);
    expect((await fallout('t', { heldAt: minute(60) })).read).toEqual(['use@100 TIME LIKELY']);
  });

  test('it says when a limit left runs out, and still goes on from those that it has', async () => {
    const { ran, send, fallout } = scenario();
    await send(
      ran('load', 0, [], ['t']),
      ...Array.from({ length: 101 }, (_, index) => ran('use', 10 + 10 * index, ['t'], [overwritten('u')])),
      ran('end', 16, ['u'], [], { end: 17 }),
    );
    const { read, limits, truncated } = await fallout('load@0');
    expect([read.length, read[1], limits, truncated]).toEqual([
      101,
      'end@16 TIME LIKELY',
      ['RUNS_OF_A_JOB'],
      true,
    ]);
  });

  test.each([
    ['load', {}, 'NOT_FOUND', /None of the latest 1,000 runs of load failed/],
    ['load', { runId: randomUUID() }, 'NOT_FOUND', /load has no run/],
    ['load', { dataVersion: '1' }, 'BAD_USER_INPUT', /load is a job/],
    ['t', {}, 'NOT_FOUND', /No check of t failed/],
    ['t', { runId: 'x' }, 'BAD_USER_INPUT', /t is a dataset/],
    ['t', { dataVersion: '9' }, 'NOT_FOUND', /names version 9 of t/],
    ['t', { heldAt: '2200-01-01' }, 'BAD_USER_INPUT', /after the moment/],
  ])('%s with a source that is none is refused: %#', async (name, rest, code, message) => {
    const { ran, send, fallout } = scenario();
    await send(ran('load', 0, [], [at('t', '1')]));
    await expect(fallout(name, rest)).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });
});

describe('fallout errs toward at risk', () => {
  /** `publish` makes the report from `t`, and `file` records a filing of it. */
  async function reporting() {
    const estate = scenario();
    const { apply, dataset, parties, id, ref } = estate;
    await apply('report', {
      parties: parties('Risk'),
      datasets: [dataset('report', { type: 'report', owners: [id('Risk')] })],
    });
    const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
    const file = async (reference: string, producedAt: string | null, filedAt = '2026-03-20') =>
      (
        await owner.graphql(
          `mutation ($of: NodeRef!, $producedAt: Instant, $filedAt: Instant, $reference: String) {
            recordFiling(of: $of, periodFrom: "2026-02-01", periodTo: "2026-02-28", producedAt: $producedAt,
              filedAt: $filedAt, reference: $reference) { producedFrom }
          }`,
          { of: ref('report'), producedAt, filedAt, reference },
        )
      ).recordFiling;
    /** A load at this minute, its check 10 minutes on, and the report 20 minutes on. */
    const cycle = (start: number, passes: boolean | null) => [
      ...estate.ran('load', start, [], [overwritten('t')]),
      ...(passes === null ? [] : estate.ran('test', start + 10, [checked('t', passes)], [])),
      ...estate.ran('publish', start + 20, ['t'], [overwritten('report')]),
    ];
    const atRisk = async (name: string, rest?: object) =>
      (await estate.fallout(name, rest)).filings.map(
        ({ filing, certainty }) => `${filing.reference} ${certainty}`,
      );
    return { ...estate, file, cycle, atRisk };
  }

  test('every failure in a row is followed, past a run that skipped the check and back to one that passed', async () => {
    const { send, ran, cycle, file, fallout, atRisk } = await reporting();
    const assertions = [{ assertion: 'not_null', column: 'id', success: false, status: 'skip' }];
    await send(
      ...[false, true, false, null, false, false, true].map((passes, index) => cycle(100 * index, passes)),
      ran('test', 310, [{ name: 't', inputFacets: { dataQualityAssertions: { assertions } } }], []),
    );
    for (const produced of [50, 150, 250, 650]) await file(`at ${produced}`, minute(produced));
    for (const name of ['t', 'test']) {
      expect(await atRisk(name)).toEqual(['at 250 LIKELY']);
      const { failures, read } = await fallout(name);
      expect(failures.map(({ runId }) => runId)).toEqual(['test@510', 'test@410', 'test@210']);
      expect(read.filter((one) => one.includes('CHECK'))).toHaveLength(3);
    }
    expect(await atRisk('t', { failedBy: minute(120) })).toEqual(['at 50 LIKELY']);
    expect(await fallout('test@510')).toMatchObject({ verdict: 'NONE_AT_RISK', doubts: [] });
  });

  test.each([
    ['read', [], [overwritten('report')]],
    ['wrote', ['t'], []],
  ])('it cannot tell where a producer could not work out what a run %s', async (_, inputs, outputs) => {
    const { send, ran, cycle, file, fallout } = await reporting();
    const runFacets = { extractionError: { totalTasks: 1, failedTasks: 1, errors: [] } };
    await send(cycle(0, true), cycle(100, false).slice(0, 4));
    await file('first', minute(150));
    expect(await fallout('t')).toMatchObject({ verdict: 'NONE_AT_RISK' });
    await send(ran('publish', 120, inputs, outputs, { runFacets }));
    expect(await fallout('t')).toMatchObject({
      verdict: 'CANNOT_TELL',
      doubts: [expect.stringMatching(/blind spot.* publish/)],
    });
  });

  test("another job's check that is still failing is followed too", async () => {
    const { send, ran, cycle, file, atRisk } = await reporting();
    await send(
      cycle(0, null),
      ran('audit', 10, [checked('t', false)], []),
      cycle(100, true),
      cycle(200, false),
    );
    await file('first', minute(50));
    expect(await atRisk('t')).toEqual(['first LIKELY']);
  });

  test('a filing counts though it was filed after the moment, and one produced after it is a doubt', async () => {
    const { send, cycle, file, fallout, atRisk } = await reporting();
    await send(cycle(0, false), cycle(100, true));
    await file('late', minute(50));
    expect(await atRisk('t', { at: { asOf: minute(116) } })).toEqual(['late LIKELY']);
    expect(await fallout('t', { at: { asOf: minute(16) } })).toMatchObject({
      verdict: 'CANNOT_TELL',
      doubts: [expect.stringMatching(/filings produced since are left out/)],
    });
  });

  test('a filing with no time of day may have been produced at any time of it', async () => {
    const { send, cycle, file, atRisk } = await reporting();
    await send(cycle(0, true), cycle(100, false), cycle(200, true));
    expect(await file('that day', '2026-03-01')).toEqual({ producedFrom: '2026-03-01T00:00:00.000000Z' });
    await file('that night', '2026-03-01T23:59');
    await file('next day', '2026-03-02');
    await file('no day', null);
    expect(await atRisk('t')).toEqual(['that day POSSIBLE', 'no day POSSIBLE']);
  });

  const changed = (lifecycleStateChange: string, rest: object = {}) => ({
    name: 't',
    facets: { lifecycleStateChange: { lifecycleStateChange } },
    ...rest,
  });
  const inDatabase = { namespace: 'postgres://fallout:5432', name: 'db.spark.t' };
  const bySpark = { jobType: { processingType: 'BATCH', integration: 'SPARK' } };
  test.each([
    ['an append by JDBC', changed('CREATE', { ...inDatabase, name: 'db.spark.u' }), {}, true],
    ['an append to files', changed('CREATE'), {}, true],
    ['an overwrite of unknown extent', changed('OVERWRITE'), {}, true],
    ['an INSERT OVERWRITE', { name: 't' }, { sql: { query: 'insert overwrite t select 1' } }, true],
    ['an overwrite by JDBC', changed('OVERWRITE', inDatabase), {}, false],
    ['a new table', changed('OVERWRITE'), { sql: { query: 'create or replace table t as select 1' } }, false],
    [
      'an overwrite of that partition',
      changed('OVERWRITE', { outputFacets: { subset: { outputCondition: partition('1') } } }),
      {},
      false,
    ],
  ])("whether bad data may outlast %s of Spark's", async (_, output: Dataset, facets, stays) => {
    const { ran, send, fallout } = scenario();
    const jobFacets = { ...bySpark, ...facets };
    await send(...[0, 100].map((start) => ran('load', start, [], [output], { jobFacets })));
    expect((await fallout('load@0')).spells).toMatchObject([{ ending: stays ? null : 'REPLACED' }]);
  });

  test('a dated file that a run wrote is told from those written since', async () => {
    const { ran, send, fallout, apply, namespace } = scenario();
    await apply('names', { naming: [{ namespace, strip: ['dates'] }] });
    await send(
      ran('drop', 0, [], ['in_20260227.csv']),
      ran('load', 10, ['in_20260227.csv'], []),
      ran('drop', 100, [], ['in_20260228.csv']),
      ran('load', 110, ['in_20260228.csv'], []),
      ran('load', 300, ['in_20260227.csv'], []),
    );
    expect(await fallout('in_20260227.csv', { heldAt: minute(200) })).toMatchObject({
      read: ['load@10 FILE CERTAIN', 'load@300 FILE CERTAIN'],
      rebuild: [{ runs: [{ runId: 'drop@0' }] }],
      doubts: [],
    });
  });
});

describe('why a report is late or wrong', () => {
  test('gives the failed runs and checks upstream, the farthest first, and the jobs that tell nothing', async () => {
    const { ran, send, why, apply, job, dataset } = scenario();
    await apply('report', {
      datasets: [dataset('report', { type: 'report' })],
      jobs: [job('sign', ['mart > report'])],
    });
    const failed = {
      type: 'FAIL',
      runFacets: { errorMessage: { message: 'Timed out', programmingLanguage: 'sql' } },
    };
    await send(
      ran('load', 0, ['feed'], ['t']),
      ran('load', 5, ['other'], ['unrelated'], failed),
      ran('build', 10, ['t'], ['mart']),
      ran('build', 20, ['t'], ['mart'], failed),
      ran('build', 30, [], [], failed),
      ran('build', 35, ['x'], ['y']),
      ran('check', 40, [checked('feed', false)], []),
      ran('check', 45, [checked('other', false)], []),
      ran('check', 100, [checked('feed', true)], []),
      ran('build', 110, ['t'], ['mart']),
    );
    expect(await why('report', { asOf: minute(60) })).toMatchObject({
      troubles: [
        {
          kind: 'CHECK_FAILED',
          node: { name: 'feed' },
          run: { runId: 'check@40' },
          assertions: [{ name: 'not_null' }],
        },
        {
          kind: 'RUN_FAILED',
          node: { name: 'build' },
          since: '2026-03-01T00:25:00.000000Z',
          message: 'Its last run failed, after 1 other that did not succeed: Timed out',
        },
      ],
      jobsWithRuns: 2,
      jobsWithoutRuns: [{ name: 'sign' }],
    });
    expect((await why('report', { asOf: minute(116) })).troubles).toEqual([]);
  });

  test('forgets the last word of a check that is retired', async () => {
    const { ran, send, why, apply, namespace } = scenario();
    await send(ran('load', 0, ['feed'], ['t']), ran('check', 10, [checked('feed', false)], []));
    await apply('end', { jobs: [{ namespace, name: 'check', retired: minute(30) }] });
    expect((await why('t', { asOf: minute(20) })).troubles).toMatchObject([{ kind: 'CHECK_FAILED' }]);
    expect((await why('t', { asOf: minute(40) })).troubles).toEqual([]);
  });

  test('gives the jobs that are overdue and the datasets that are stale', async () => {
    const { ran, send, why, apply, dataset, namespace } = scenario();
    await apply('report', {
      datasets: [dataset('report', { type: 'report', freshness: '3h' })],
      jobs: [{ namespace, name: 'load', schedule: '0 * * * *' }],
    });
    await send(ran('load', 0, ['feed'], ['t']), ran('build', 10, ['t'], ['report']));
    expect((await why('report', { asOf: minute(50) })).troubles).toEqual([]);
    expect((await why('report', { asOf: minute(300) })).troubles).toMatchObject([
      { kind: 'OVERDUE', node: { name: 'load' } },
      { kind: 'STALE', node: { name: 'report' } },
    ]);
  });
});
