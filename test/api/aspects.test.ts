import { readFileSync } from 'node:fs';
import { buildSchema, getNamedType, type GraphQLInputObjectType, isInputObjectType } from 'graphql';
import { aspectsWhere } from '#model';
import { filedReport } from '../support/filed-report.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();

test('editModel takes every key that a model file does', () => {
  const file = JSON.parse(readFileSync('model.schema.json', 'utf8'));
  const edit = buildSchema(readFileSync('schema.graphql', 'utf8')).getType('ModelEdit');
  const keysOf = (schema): [string, object][] => [
    ...Object.entries<object>(schema.properties ?? {}),
    ...[schema.anyOf ?? [], schema.items ?? []].flat().flatMap(keysOf),
  ];
  // An edit has no handles, and names a dataset in place.
  const ONLY_IN_FILES = /^\$schema$|^(datasets|jobs)\.id$|\.dataset$/;
  const missingFrom = (input: GraphQLInputObjectType, schema: object, path: string): string[] =>
    keysOf(schema).flatMap(([key, inner]) => {
      const field = input.getFields()[key];
      if (!field) return ONLY_IN_FILES.test(path + key) ? [] : [path + key];
      const type = getNamedType(field.type);
      return isInputObjectType(type) ? missingFrom(type, inner, `${path}${key}.`) : [];
    });
  expect(keysOf(file).length).toBeGreaterThan(10);
  expect(missingFrom(edit as GraphQLInputObjectType, file, '')).toEqual([]);
});

test('every aspect that a model can state is exported, and applies back unchanged', async () => {
  const namespace = 'every://aspect';
  await varve.apply({
    model: 'everything',
    validFrom: '2026-01-01',
    maintainers: ['keepers'],
    parties: [
      ...['keepers', 'leavers'].map((id) => ({ id, name: id, kind: 'team' })),
      { id: 'kim', name: 'Kim', kind: 'person' },
    ],
    handovers: [{ from: 'leavers', to: 'keepers', on: '2026-03-01' }],
    terms: [{ id: 'total', name: 'Total', definition: 'The sum.' }],
    policies: [{ id: 'closed', name: 'Closed' }],
    datasets: [
      { id: 'a', namespace, name: 'a', origin: true, retired: '2026-09-01', policies: ['closed'] },
      { id: 'old', namespace, name: 'old' },
      { id: 'twin', namespace, name: 'twin' },
      {
        id: 'b',
        namespace,
        name: 'b',
        type: 'report',
        system: 'Books',
        description: 'A report.',
        freshness: '26h',
        blindSpots: [{ id: 'bs-0123456789ab', description: 'Clerks correct it by hand.' }],
        accepts: [{ blindSpot: 'bs-0123456789ab', by: 'kim', reason: 'Each correction is logged.' }],
        owners: ['keepers'],
        sameAs: ['twin'],
        renamedFrom: [{ dataset: 'old', validFrom: '2026-02-01' }],
        exceptions: [{ policy: 'closed', reason: 'It is a total.' }],
        fields: [{ name: 'sum', terms: ['total'], critical: true }],
      },
    ],
    jobs: [
      {
        namespace,
        name: 'add',
        runs: 'replace',
        calculations: [
          { to: 'b.sum', expression: 'SUM(amount)' },
          { to: 'b', expression: 'amount > 0', validFrom: '2026-04-01' },
        ],
        inputs: ['a'],
        outputs: ['b'],
        control: { performer: 'keepers', frequency: 'daily', description: 'The totals are agreed.' },
      },
    ],
    suppress: [
      { from: 'old', to: 'b', reason: 'It was only counted.' },
      { alias: ['a', 'old'], reason: 'The folder was reused.' },
    ],
    naming: [{ namespace: 'every://other', case: 'lower' }],
  });
  const stated = await varve.server.ledger.sql.rows<{ aspect: string }>(
    `SELECT DISTINCT aspect FROM claims WHERE source = 'everything'`,
  );
  // A new aspect fails here until the model above states it.
  expect(stated.map(({ aspect }) => aspect).sort()).toEqual(
    aspectsWhere(({ writers }) => writers.includes('model')).sort(),
  );
  const { modelFile } = await varve.graphql('{ modelFile(model: "everything") }');
  expect((await varve.apply(modelFile, { dryRun: true })).changes).toEqual([]);
});

test('a deadline that is set by an edit is a difference, and restates no filing', async () => {
  const { ref, filing } = await filedReport(varve);
  const { commit } = await varve.store();
  const deadline = '10 business days after quarter end';
  await varve.graphql(
    'mutation ($edit: ModelEdit!) { editModel(edit: $edit, bypassReview: true) { commit } }',
    {
      edit: { model: 'deadlines', validFrom: '2026-01-01', datasets: [{ ...ref('report'), deadline }] },
    },
  );
  const answer = await varve.graphql(
    `query ($of: NodeRef, $from: At!, $filing: ID!) {
      upstream: diff(of: $of, from: $from) { items { category change after } }
      whole: diff(from: $from) { items { category change after } }
      filing(id: $filing) { state }
    }`,
    { of: ref('report'), from: { commit }, filing },
  );
  const items = [{ category: 'EXPECTATION', change: 'ADDED', after: `deadline ${deadline}` }];
  expect(answer).toEqual({ upstream: { items }, whole: { items }, filing: { state: 'AS_FILED' } });
});
