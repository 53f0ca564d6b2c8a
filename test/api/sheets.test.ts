import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { readModel } from '#modeling';
import { Calendar } from '#time';
import { signIn } from '../support/access.js';
import { fileWith, varve as command } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { sharedServer } from '../support/server.js';
import { workbook } from '../support/sheets.js';

const TIME_ZONE = 'Europe/Berlin';
const varve = sharedServer({ env: { VARVE_TIME_ZONE: TIME_ZONE } });

const IMPORT = `mutation ($files: [SheetFile!]!, $model: String!, $validFrom: Instant, $namespace: String, $sourceNamespace: String, $add: Boolean, $dryRun: Boolean,
  $correct: Boolean, $goodRowsOnly: Boolean, $confirmRemoval: Boolean, $bypassReview: Boolean = true) {
  importSheets(files: $files, model: $model, validFrom: $validFrom, namespace: $namespace, sourceNamespace: $sourceNamespace, add: $add, dryRun: $dryRun,
    correct: $correct, goodRowsOnly: $goodRowsOnly, confirmRemoval: $confirmRemoval, bypassReview: $bypassReview) {
    refusals { code message } counts { taken skipped refused } removal { removed of } warnings
    rows(outcomes: [REFUSED]) { tab row reason } flowChanges { kind text validFrom }
    result { commit changeCount proposal { id digest } }
  }
}`;

const sheet = (...rows: string[]) =>
  ['Source table,Source column,Target table,Target column,Rule', ...rows].join('\n');

/** The model's name is its namespace too. */
async function load(model: string, content: string | Buffer, options: object = {}, client: Client = varve) {
  const files = [{ name: 'map', content: Buffer.from(content).toString('base64') }];
  const variables = { files, model, namespace: model, validFrom: '2026-01-01', ...options };
  const answer = (await client.graphql(IMPORT, variables)).importSheets;
  return { ...answer, codes: answer.refusals.map(({ code }) => code) };
}

async function exported(model: string, format: string, at?: object): Promise<Buffer> {
  const response = await varve
    .post('/api/v1/sheets/export')
    .send({ model, format, at })
    .responseType('blob')
    .expect(200);
  return response.body;
}

async function citationsOf(source: string, target: string, asOf = '2026-12-01') {
  const [[from, field], [to]] = [source.split('.'), target.split('.')];
  const query = `query ($from: String!, $to: String!, $via: String!, $at: At) {
    edgeEvidence(from: { name: $from }, to: { name: $to }, via: { name: $via }, at: $at) {
      mappings { from citations { digest tab line } }
    }
  }`;
  const { edgeEvidence } = await varve.graphql(query, { from, to, via: `load ${to}`, at: { asOf } });
  return edgeEvidence.mappings.find((mapping) => mapping.from === field).citations;
}

const digestOf = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

test('a sheet meets the nodes on record, passes review, and cites its digest, tab and row', async () => {
  await varve.apply({
    model: 'ledger',
    validFrom: '2026-01-01',
    datasets: [{ namespace: 'zos', name: 'GL', type: 'table' }],
  });
  const file = workbook([
    {
      name: 'Map',
      rows: [
        ['Title'],
        ['Source table', 'Source column', 'Target table', 'Target column'],
        ['GL', 'AMT', 'balances', 'amount'],
      ],
    },
    {
      name: 'Owners',
      rows: [
        ['Table', 'Owner'],
        ['balances', 'Finance Control'],
      ],
    },
  ]);
  const dana = await signIn(varve, 'dana', { roles: ['MODELER'] });
  expect(await load('finance', file)).toMatchObject({
    result: null,
    rows: [
      { tab: 'Map', row: 3, reason: expect.stringMatching(/"GL" is ambiguous.*--source-namespace zos/) },
    ],
  });
  const { result, counts } = await load(
    'finance',
    file,
    { bypassReview: false, sourceNamespace: 'zos' },
    dana,
  );
  expect([result.commit, counts]).toEqual([null, { taken: 2, skipped: 1, refused: 0 }]);
  await varve.approve(result.proposal);

  const { raw, pairs } = await varve.upstream({ name: 'balances', field: 'amount' });
  expect(pairs).toEqual(['GL.AMT > balances.amount']);
  expect(raw.nodes.find(({ name }) => name === 'GL').namespace).toBe('zos');
  expect(raw.edges[0].validFrom).toBe('2025-12-31T23:00:00.000000Z');
  expect(await citationsOf('GL.AMT', 'balances.amount')).toEqual([
    { digest: digestOf(file), tab: 'Map', line: 3 },
  ]);
  expect(await varve.node('balances', 'owners { party { name } }')).toEqual({
    owners: [{ party: { name: 'Finance Control' } }],
  });
  expect((await load('finance', file, { bypassReview: false }, dana)).result).toEqual({
    commit: null,
    changeCount: 0,
    proposal: null,
  });
});

test('a refused row changes nothing, unless the good rows are asked for, whichever check refuses it', async () => {
  await varve.apply({
    model: 'words',
    validFrom: '2026-01-01',
    terms: [{ id: 'taken', name: 'Taken', definition: 'Here.' }],
  });
  const file = workbook([
    {
      name: 'Glossary',
      rows: [
        ['Term', 'Definition'],
        ['Fresh', 'New.'],
        ['Taken', 'Elsewhere too.'],
        ['Fresh', 'Otherwise.'],
      ],
    },
  ]);
  const before = await varve.store();
  expect(await load('glossary', file)).toMatchObject({
    codes: ['ROWS_REFUSED'],
    result: null,
    rows: [
      { tab: 'Glossary', row: 3, reason: expect.stringContaining('defined by the model words') },
      { tab: 'Glossary', row: 4, reason: expect.stringContaining('contradicts row 2') },
    ],
  });
  expect(await varve.store()).toEqual(before);
  expect(await load('glossary', file, { goodRowsOnly: true })).toMatchObject({
    codes: [],
    counts: { taken: 1, refused: 2 },
    result: { changeCount: 1 },
  });
});

test('a preview dates each mapping as its row was read', async () => {
  const header = 'Source table,Source column,Target table,Target column,Effective date';
  const rows = [header, 'd1,late,d2,late,25/06/2026', 'd1,early,d2,early,03/04/2026'];
  const { flowChanges } = await load('dated', rows.join('\n'), { dryRun: true });
  expect(flowChanges.map(({ text, validFrom }) => `${text.split(' ')[0]} ${validFrom.slice(0, 16)}`)).toEqual(
    // Midnight in Berlin.
    ['d1 2026-04-02T22:00', 'early 2026-04-02T22:00', 'late 2026-06-24T22:00'],
  );
});

test('a revised sheet previews just what differs, and needs a later date or a correction', async () => {
  await load('revised', sheet('r1,a,r2,a,', 'r1,b,r2,b,', 'r1,c,r2,c,'));
  const revised = sheet('r1,d,r2,d,', 'r1,b,r2,b,', 'r1,a,r2,a,');
  const preview = await load('revised', revised, { dryRun: true });
  expect(preview).toMatchObject({ codes: ['CORRECTION_REQUIRED'], removal: { removed: 1, of: 3 } });
  expect(preview.flowChanges.map(({ kind, text }) => `${kind} ${text[0]}`)).toEqual(['WIPED c', 'ADDED d']);
  expect(await load('revised', revised)).toMatchObject({ codes: ['CORRECTION_REQUIRED'], result: null });

  await load('revised', revised, { validFrom: '2026-03-01' });
  const into = async (asOf: string) =>
    (await varve.upstream({ name: 'r2', field: 'c' }, { at: { asOf } })).pairs;
  expect([await into('2026-02-28'), await into('2026-03-01')]).toEqual([['r1.c > r2.c'], []]);

  const february = (await exported('revised', 'csv', { asOf: '2026-02-10' })).toString();
  expect(february.trim().split('\r\n').slice(1)).toEqual(
    ['a', 'b', 'c'].map(
      (field) => `mappings,revised,r1,${field},revised,r2,${field},revised,load r2,2026-02-10,,`,
    ),
  );
});

test('a row that is gone from a sheet with dates of its own is a correction, not an ending on some other day', async () => {
  const dated = (...rows: string[]) => ['Source table,Target table,Valid from', ...rows].join('\n');
  await load('dated', dated('d1,d2,2026-01-01', 'd3,d4,2026-03-01'), { validFrom: null });
  expect((await load('dated', dated('d3,d4,2026-03-01'), { validFrom: null })).codes).toEqual([
    'CORRECTION_REQUIRED',
  ]);
});

test('removing most of a model needs confirmation', async () => {
  await load('most', sheet('m1,a,m2,a,', 'm1,b,m2,b,', 'm1,c,m2,c,'));
  const other = [sheet('m1,a,m2,a,reworded'), { validFrom: '2026-02-01' }] as const;
  expect(await load('most', ...other)).toMatchObject({
    refusals: [{ code: 'REMOVAL_UNCONFIRMED', message: expect.stringContaining('remove 2 of the 3 facts') }],
    result: null,
  });
  expect((await load('most', other[0], { ...other[1], confirmRemoval: true })).result.commit).not.toBeNull();
});

test('a sheet that adds keeps the model and its citations, also while earlier additions wait for review', async () => {
  const [first, second] = [sheet('k1,a,k2,a,old', 'k1,b,k2,b,'), sheet('k1,c,k2,c,', 'k1,a,k2,a,new')];
  await load('adding', first);
  const lee = await signIn(varve, 'lee', { roles: ['MODELER'] });
  const options = { add: true, validFrom: '2026-02-01', bypassReview: false };
  await load('adding', second, options, lee);
  await varve.approve((await load('adding', sheet('k2,a,k3,a,'), options, lee)).result.proposal);

  const { edges } = await varve.upstream({ name: 'k3', field: 'a' });
  expect(edges.find(({ to }) => to === 'k2.a').transformations).toMatchObject([{ description: 'new' }]);
  expect(await citationsOf('k1.b', 'k2.b')).toMatchObject([{ digest: digestOf(first), line: 3 }]);
  expect(await citationsOf('k1.a', 'k2.a')).toMatchObject([{ digest: digestOf(second), line: 3 }]);
  expect(await citationsOf('k1.a', 'k2.a', '2026-01-15')).toMatchObject([
    { digest: digestOf(first), line: 2 },
  ]);
  expect((await load('adding', second, { ...options, bypassReview: true })).result.changeCount).toBe(0);
});

describe('an export', () => {
  const AWKWARD = [
    ...[
      '=1+1',
      "'=x",
      '+a',
      '-b',
      '@SUM(A1)',
      '0012',
      '1.10',
      'TRUE',
      '2026-03-04',
      'n/a',
      '-',
      '"',
      '"q"',
      'ditto',
      'TBD',
      'Derived',
      '#REF!',
    ],
    ...[
      ' padded ',
      'a, b; c',
      'a/b',
      'two\nlines',
      'cr\r\nlf',
      'nb\u00A0sp',
      'bell\u0007',
      '_x0041_',
      'constructor',
      '[a|b]',
      '[dbo].[x]',
      '"a"."b"',
      'Total',
      'Amount (EUR)',
      'Do not load',
      'x.y',
      'Note: this is prose',
      '…',
      '残高😀',
      'plain',
    ],
  ];
  const DAYS = ['2026-01-01', '2026-02-01', '2026-03-01T12:30:00.000001Z', '2026-04-01', '2026-05-01'];
  const HANDLES = ['a', 'b', 'c'];
  const name = fc.oneof(fc.constantFrom(...AWKWARD), fc.constantFrom('x', 'y.z', '=y'));
  const text = fc.oneof(
    { weight: 30, arbitrary: name },
    { weight: 1, arbitrary: fc.constant('😀 long '.repeat(5000)) },
  );
  const some = <T>(item: fc.Arbitrary<T>, maxLength = 2) => fc.array(item, { maxLength });
  const maybe = <T>(item: fc.Arbitrary<T>) => fc.option(item, { nil: undefined, freq: 2 });
  const dated = (parts: Record<string, fc.Arbitrary<unknown>>) =>
    fc.record({
      ...parts,
      validFrom: maybe(fc.constantFrom(...DAYS.slice(0, 3))),
      validTo: maybe(fc.constantFrom(...DAYS.slice(3))),
    });
  const handle = fc.constantFrom(...HANDLES);
  const field = fc.record({ dataset: handle, field: name });
  const owners = some(
    dated({
      party: fc.constantFrom('rt-team', 'none'),
      role: maybe(fc.constantFrom('steward', 'approver', 'data_x')),
    }),
  );
  const policies = some(dated({ policy: fc.constant('rt-policy') }), 1);
  const governed = {
    ...{ type: maybe(name), description: maybe(text), owners, policies, critical: fc.boolean() },
    terms: some(dated({ term: fc.constant('rt-term') }), 1),
    exceptions: fc.oneof(
      { weight: 4, arbitrary: fc.constant([]) },
      { weight: 1, arbitrary: some(dated({ policy: fc.constant('rt-policy'), reason: text }), 1) },
    ),
  };
  const node = {
    ...governed,
    system: maybe(name),
    origin: fc.boolean(),
    retired: maybe(fc.constantFrom(...DAYS)),
  };
  const flow = {
    inputs: some(dated({ dataset: handle })),
    outputs: some(dated({ dataset: handle })),
    mappings: some(
      dated({ from: field, to: field, rule: maybe(text), direct: fc.boolean(), masking: fc.boolean() }),
    ),
  };
  const models = fc.record({
    names: fc.uniqueArray(name, { minLength: 4, maxLength: 4 }),
    datasets: fc.tuple(
      ...HANDLES.map(() => dated({ ...node, fields: some(dated({ name, ...governed }), 1) })),
    ),
    job: dated({ ...node, ...flow, runs: maybe(fc.constant('accumulate')) }),
    more: some(dated(flow), 1),
    party: fc.record({
      name,
      email: maybe(name),
      knownAs: some(name),
      kind: fc.constantFrom('team', 'person'),
    }),
    term: fc.record({
      name,
      definition: text,
      synonyms: some(name),
      status: fc.constantFrom('draft', 'approved'),
      owners,
      policies,
    }),
    suppress: some(dated({ from: handle, to: handle, reason: text }), 1),
    sameAs: some(dated({ dataset: fc.constant('b') }), 1),
  });

  test.each([
    ['xlsx', 6],
    ['csv', 12],
  ])('as %s imports back to the same claims, whatever the model holds', async (format, numRuns) => {
    const model = 'round-trip';
    const claims = async () => {
      const { ledger } = varve.server;
      const snapshot = ledger.snapshot((await ledger.moments().resolve({})).head);
      const { claims: all } = await readModel(snapshot, model, new Calendar(TIME_ZONE));
      return all
        .map(({ subject, aspect, key, value, from, to }) =>
          JSON.stringify([subject, aspect, key, value, from, to]),
        )
        .sort();
    };
    const property = fc.asyncProperty(
      models,
      async ({ names, datasets, job, more, party, term, suppress, sameAs }) => {
        const content = {
          maintainers: ['rt-team'],
          parties: [
            { id: 'rt-team', ...party },
            { id: 'none', name: 'None' },
          ],
          terms: [
            { id: 'rt-term', parent: 'rt-broad', ...term },
            { id: 'rt-broad', name: 'Broad', definition: '=A1' },
          ],
          policies: [{ id: 'rt-policy', name: '=Policy', checks: [{ require: 'attestation', days: 30 }] }],
          namespaces: [{ namespace: model, owners: ['rt-team'] }],
          datasets: datasets.map((entry, n) => ({
            ...entry,
            id: HANDLES[n],
            namespace: model,
            name: names[n],
            ...(n === 0 && { sameAs }),
          })),
          jobs: [job, ...more].map((entry) => ({ ...entry, namespace: model, name: names[3] })),
        };
        await varve.apply({ model, validFrom: DAYS[0], ...content, suppress }, { correct: true });
        const [before, file] = [await claims(), await exported(model, format)];
        if (format === 'csv') expect(file.toString()).not.toMatch(/(^|,)"?[=+@-]/m);
        else
          expect(
            Object.values(unzipSync(file))
              .map((part) => Buffer.from(part).toString())
              .join(),
          ).not.toMatch(/<f[ >]/);

        await varve.apply({ model, validFrom: DAYS[0] }, { correct: true });
        expect(await claims()).toHaveLength(1);
        expect(await load(model, file, { validFrom: null, namespace: null })).toMatchObject({
          refusals: [],
          rows: [],
        });
        expect(await claims()).toEqual(before);
      },
    );
    await fc.assert(property, {
      seed: format.length,
      numRuns: numRuns * Number(process.env.ROUND_TRIP_SCALE ?? 1),
      endOnFailure: true,
    });
  });
});

test('the command reports each row, exits 1 on a refusal, saves its profile, and takes its own export back', async () => {
  const file = fileWith(sheet('c1,a,c2,a,=x', 'c1,"a, b",c2,b,'), 'map.csv');
  const [report, profile, out] = ['report.csv', 'profile.yaml', 'out.xlsx'].map((name) =>
    join(dirname(file), name),
  );
  const run = (...args: string[]) => command(varve.location, [...args, '--model', 'command']);
  const options = ['--valid-from', '2026-01-01', '--namespace', 'command', '--bypass-review'];

  expect(await run('import', file, ...options, '--report', report, '--save-profile', profile)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('row 3 refused: cell B3'),
    stderr: expect.stringContaining('1 row is refused, so nothing was changed'),
  });
  expect(readFileSync(report, 'utf8')).toMatch(/map.csv,,2,taken,\r\nmap.csv,,3,refused,"cell B3/);
  const settled = fileWith(`separators: [","]\n${readFileSync(profile, 'utf8')}`);
  expect(await run('import', file, ...options, '--profile', settled)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('3 field edges'),
  });
  expect((await run('export', '--out', out)).status).toBe(0);
  expect((await run('import', out)).stdout).toContain('command is unchanged; nothing was written.');
});
