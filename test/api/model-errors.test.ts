import { sharedServer } from '../support/server.js';

const varve = sharedServer();

/** Each error as `line: message`, after checking that nothing was written. */
async function errorsOf(source: string | object) {
  const before = await varve.store();
  const error = await varve.apply(source).then(
    () => ({ code: 'none' }),
    (thrown) => thrown,
  );
  expect(error.code).toBe('INVALID_MODEL');
  expect(await varve.store()).toEqual(before);
  return error.problems.map(({ line, path, message }) => `${line}: ${path} ${message}`.replace('  ', ' '));
}

test('one attempt gives every error with its line, of shape and of meaning alike', async () => {
  const source = `model: broken
validFrom: 2026-01-01
parties:
  - { id: finance, kind: group, name: Finance }
terms:
  - { id: balance, name: Balance }
datasets:
  - id: ledger
    namespace: zos://plex1
    name: LEDGER
    onwers: [finance]
    origin: yes
    validTo: 2026-02-30
    owners: [finanse]
    terms: [balance]
  - id: nameless
    namespace: s3://bucket
  - { id: ledger, namespace: s3://bucket, name: other }
jobs:
  - namespace: manual://finance
    name: transfer
    inputs: [legder, nameless]
    outputs:
      - { dataset: ledger, validFrom: 2026-05-01, validTo: 2026-04-01 }
    mappings:
      - { from: [amount], to: ledger.amount }
      - { to: ledger.amount }
`;
  expect(await errorsOf(source)).toEqual([
    '4: parties[0].kind must be person or team, not "group"',
    '6: terms[0].definition is required',
    '11: datasets[0].onwers is not a known key. Did you mean "owners"?',
    '12: datasets[0].origin must be true or false',
    '13: datasets[0].validTo "2026-02-30" is not on the calendar',
    '14: datasets[0].owners[0] no model defines the party "finanse". Did you mean "finance"?',
    '16: datasets[1].name is required',
    '18: datasets[2].id "ledger" already stands for LEDGER (zos://plex1), at line 8',
    '22: jobs[0].inputs[0] no dataset in this file has the id "legder". Did you mean "ledger"?',
    '24: jobs[0].outputs[0].validTo is before validFrom',
    '26: jobs[0].mappings[0].from[0] "amount" must be a handle, a dot, then the field',
    '27: jobs[0].mappings[1].from is required',
  ]);
});

test('a file with no validFrom still gets its other errors', async () => {
  expect(
    await errorsOf('model: m\ndatasets:\n  - { namespace: n, name: a, owners: [nobody], sameAs: [nothing] }'),
  ).toEqual([
    '1: validFrom is required',
    '3: datasets[0].owners[0] no model defines the party "nobody".',
    '3: datasets[0].sameAs[0] no dataset in this file has the id "nothing".',
  ]);
});

test.each([
  ['', /^1: the file is empty/],
  ['- a\n- b', /^1: a model is a set of keys/],
  ['model: m\nvalidFrom: 2026-01-01\nmodel: n', /^3: Map keys must be unique/],
  ['model: m\ndatasets:\n\t- name: a', /^3: Tabs are not allowed/],
  ['model: m\nvalidFrom: 2026-01-01\n---\nmodel: n', /^3: a file holds one model/],
  ['model: m\nvalidFrom: 2026-01-01\njobs: *missing', /^3: Unresolved alias/],
  ['model: m\nvalidFrom: 01/02/2026', /^2: validFrom "01\/02\/2026" is not a date or time: write 2026-03-31/],
  ['{\n "model": "m",\n "validFrom": "2026-01-01",\n "jobs": {}\n}', /^4: jobs must be a list$/],
  [
    'model: m\nvalidFrom: 2026-01-01\nsuppress:\n  - { reason: wrong }',
    /^4: suppress\[0\] needs either "from" and "to"/,
  ],
])('%j is refused at its line', async (source, error) => {
  expect((await errorsOf(source))[0]).toMatch(error);
});

test('aliases that multiply without end are refused', async () => {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join(', ')}]`,
  );
  expect(await errorsOf(['l0: &l0 [x]', ...levels].join('\n'))).toEqual([
    expect.stringContaining('Excessive alias count'),
  ]);
});

test('two entries that contradict each other name both lines', async () => {
  const source = `model: m
validFrom: 2026-01-01
datasets:
  - { namespace: n, name: a, type: table, validTo: 2026-03-01 }
  - { namespace: n, name: a, type: report, validFrom: 2026-03-01 }`;
  expect(await errorsOf(source)).toEqual([
    expect.stringMatching(/^5: .* contradicts line 4 from 2026-03-01/),
  ]);
});

describe('a party, term or policy', () => {
  const definitions = {
    parties: [{ id: 'team', name: 'Team' }],
    terms: [{ id: 'term', name: 'Term', definition: 'A word.' }],
    policies: [{ id: 'policy', name: 'Policy' }],
  };
  const datasets = [
    { namespace: 'n', name: 'used', owners: ['team'], terms: ['term'], policies: ['policy'] },
  ];
  beforeAll(async () => {
    await varve.apply({ model: 'catalogue', validFrom: '2026-01-01', ...definitions });
    await varve.apply({ model: 'user', validFrom: '2026-02-01', validTo: '2026-06-30', datasets });
  });
  const threeTimes = (text: string) => Array(3).fill(expect.stringContaining(text));

  test('has one defining model', async () => {
    expect(await errorsOf({ model: 'rival', validFrom: '2026-01-01', ...definitions })).toEqual(
      threeTimes('is defined by the model catalogue'),
    );
  });

  test('cannot be used before it is defined', async () => {
    expect(await errorsOf({ model: 'early', validFrom: '2025-12-01', datasets })).toEqual(
      threeTimes('is not defined on 2025-12-01'),
    );
  });

  test('cannot end while in use, and can after', async () => {
    expect(await errorsOf({ model: 'catalogue', validFrom: '2026-06-30' })).toEqual(
      threeTimes('cannot end on 2026-06-30: the model user still uses it'),
    );
    expect((await varve.apply({ model: 'catalogue', validFrom: '2026-07-01' })).changes).toHaveLength(3);
  });
});

test.each([
  ['model:\u00A0m\nvalidFrom: 2026-01-01\n', /^1: .*no-break space/],
  ['model: m\nvalidFrom: 2026-01-01\ndatasets:\n\t- name: a\n    namespace: n\n', /^4: Tabs are not allowed/],
])('white space that nobody sees is named as the cause in %j', async (source, error) => {
  expect((await errorsOf(source))[0]).toMatch(error);
});
