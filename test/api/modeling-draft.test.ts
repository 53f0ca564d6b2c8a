import {
  EMPTY_DRAFT,
  renamed,
  withField,
  withItem,
  withLink,
  withNode,
  withoutNode,
  withProperties,
  withSameAs,
} from '../../apps/web/src/modeling/draft.js';
import { editOf } from '../../apps/web/src/modeling/edit.js';
import { copying, matchByName } from '../../apps/web/src/modeling/matching.js';
import { EffectiveDay } from '../../apps/web/src/modeling/periods.js';
import { pictureOf } from '../../apps/web/src/modeling/picture.js';
import { readSaid } from '../../apps/web/src/modeling/said.js';
import { sharedServer } from '../support/server.js';

// The web app's drafts, judged by what the server says that their edits would change.

const varve = sharedServer();

const EDIT = `mutation ($edit: ModelEdit!, $dryRun: Boolean!) {
  editModel(edit: $edit, dryRun: $dryRun, correct: true, bypassReview: true) {
    changes { kind aspect subjectName details validFrom validTo node { kind name } }
    warnings { message }
  }
}`;

const name = (text) => ({ namespace: 'n', name: text });
const dataset = (text) => ({ kind: 'DATASET', ...name(text) });
const field = (of, text) => ({ ...name(of), field: text });
const job = { kind: 'JOB', ...name('job') };
const EMPTY = { ...EMPTY_DRAFT, model: 'app' };

let said;
beforeAll(async () => {
  const amount = { name: 'amount', type: 'int', description: 'How much' };
  const edit = {
    model: 'app',
    validFrom: '2026-02-01',
    parties: ['p', 'q', 'r'].map((id) => ({ id, name: id, validFrom: '2026-02-01' })),
    terms: ['t', 'u', 'v'].map((id) => ({ id, name: id, definition: id })),
    policies: [{ id: 'secret', name: 'Secret' }],
    datasets: [
      {
        ...name('a'),
        type: 'file-feed',
        terms: ['t'],
        owners: [
          { party: 'p', validTo: '2026-08-31' },
          { party: 'q', role: 'steward', validFrom: '2026-09-01T10:30:00Z' },
          { party: 'r', validTo: '2026-02-28' },
        ],
        sameAs: [{ ...name('alias'), validTo: '2026-10-31' }],
        fields: [
          { ...amount, owners: [{ party: 'p', validFrom: '2026-07-01' }], policies: ['secret'] },
          { ...amount, critical: true, terms: ['t'], validFrom: '2026-08-01' },
          { name: 'a.b', exceptions: [{ policy: 'secret', reason: 'Public', validTo: '2026-11-30' }] },
          { name: 'old', validTo: '2026-02-28' },
          { name: 'coming', validFrom: '2026-12-01' },
        ],
      },
      { ...name('a'), terms: ['u'], validFrom: '2026-10-01' },
    ],
    jobs: [
      {
        ...name('job'),
        inputs: [name('a')],
        outputs: [name('x')],
        mappings: [
          {
            from: [field('a', 'amount'), field('a', 'a.b')],
            to: field('x', 'sum'),
            rule: 'add',
            masking: true,
          },
        ],
      },
      { ...name('job'), inputs: [name('b')], outputs: [name('y')], validTo: '2026-09-30' },
    ],
  };
  await varve.graphql(EDIT, { edit, dryRun: false });
  await varve.apply({
    model: 'other',
    validFrom: '2026-02-01',
    datasets: [{ ...name('a'), owners: ['q'], fields: [{ name: 'theirs', type: 'text' }] }],
  });
  said = readSaid((await varve.graphql('{ modelFile(model: "app", format: JSON) }')).modelFile);
});

const JUNE = new EffectiveDay('2026-06-01', 'UTC');

async function changesOf(draft, day = JUNE) {
  const { editModel } = await varve.graphql(EDIT, { edit: editOf(draft, said, day), dryRun: true });
  expect(editModel.warnings).toEqual([]);
  return editModel.changes;
}

async function effectOf(draft, day = JUNE) {
  return (await changesOf(draft, day))
    .map(({ kind, aspect, subjectName, validFrom, validTo }) =>
      [kind, aspect, subjectName, validFrom.slice(5, 10), validTo?.slice(5, 10) ?? []].flat().join(' '),
    )
    .sort();
}

async function flowsOf(draft) {
  return (await changesOf(draft))
    .filter(({ kind }) => kind === 'ADDED')
    .map(({ validFrom, details }) => [
      validFrom.slice(5, 10),
      ...details.map((one) => one.replace(/ \(n\)| in n\b/g, '')),
    ])
    .sort();
}

const ofA = (change) => withNode(EMPTY, dataset('a'), change);

test('an added item leaves the rest of its list as it is, with past and future dates', async () => {
  expect(await effectOf(ofA((a) => withItem(a, 'owners', 'add', { party: 'r', role: 'owner' })))).toEqual([
    'ADDED owner a 06-01',
  ]);
  expect(await effectOf(ofA((a) => withItem(a, 'terms', 'add', 'v')))).toEqual(['ADDED termLink a 06-01']);
  expect(await effectOf(withSameAs(EMPTY, name('a'), name('twin')))).toEqual(['ADDED alias a 06-01']);
  expect(await effectOf(ofA((a) => withItem(a, 'terms', 'remove', 't')))).toEqual(['ENDED termLink a 06-01']);
});

test("a change to one field keeps all that is said of the others, and copies nothing of another model's", async () => {
  const linked = (text) => ofA((a) => withField(a, text, (one) => withItem(one, 'terms', 'add', 'v')));
  expect(await effectOf(linked('amount'))).toEqual(['ADDED termLink a.amount 06-01']);
  expect(await effectOf(linked('theirs'))).toEqual(['ADDED field a 06-01', 'ADDED termLink a.theirs 06-01']);
  expect(await effectOf(linked('coming'))).toEqual([
    'ADDED field a 06-01 12-01',
    'ADDED termLink a.coming 06-01',
  ]);
  expect((await changesOf(linked('amount')))[0].node).toEqual({ kind: 'DATASET', name: 'a' });
  expect(await effectOf(ofA((a) => withField(a, 'a.b', (one) => ({ ...one, removed: true }))))).toEqual([
    'ENDED field a 06-01',
    'ENDED policyException a.a.b 06-01 12-01',
  ]);
});

test("a day before the model's own start does not move what it says back to that day", async () => {
  const draft = withSameAs(
    ofA((a) => withField(a, 'fresh', (one) => one)),
    name('a'),
    name('twin'),
  );
  expect(await effectOf(draft, new EffectiveDay('2026-01-10', 'UTC'))).toEqual([
    'ADDED alias a 01-10',
    'ADDED field a 01-10',
  ]);
});

test('a change to a flow keeps its separate parts, its mappings and its later version', async () => {
  const mappings = ['a.b of a → sum of x: masking; "add"', 'amount of a → sum of x: masking; "add"'];
  expect(await flowsOf(withLink(EMPTY, 'add', dataset('c'), job))).toEqual([
    ['06-01', 'a, c → x', 'b, c → y', ...mappings],
    ['10-01', 'a, c → x', ...mappings],
  ]);
  const mapped = withNode(EMPTY, job, (one) =>
    withItem(one, 'mappings', 'add', copying(field('b', 'k'), field('y', 'k'))),
  );
  const [[from, ...details], ...later] = await flowsOf(mapped);
  expect([from, details.sort(), later]).toEqual([
    '06-01',
    ['a → x', 'b → y', 'k of b → k of y', ...mappings].sort(),
    [],
  ]);
});

test('a disconnected input takes its mappings along, and shows as ended', async () => {
  const draft = withLink(EMPTY, 'remove', dataset('a'), job);
  expect(await flowsOf(draft)).toEqual([
    ['06-01', 'b → y', 'job → x'],
    ['10-01', 'job → x'],
  ]);
  const ended = pictureOf(draft, said, JUNE).links.filter(({ state }) => state === 'ended');
  expect(ended).toEqual([{ from: dataset('a'), to: job, state: 'ended' }]);
});

test('what is put back, or taken off the canvas, leaves no trace', async () => {
  const relinked = withLink(withLink(EMPTY, 'remove', dataset('a'), job), 'add', dataset('a'), job);
  const before = { type: 'file-feed' };
  const retyped = ofA((a) =>
    withProperties(
      withProperties(a, { type: 'x', origin: true }, before),
      { ...before, origin: false },
      before,
    ),
  );
  const taken = withoutNode(withLink(EMPTY, 'add', dataset('c'), job), dataset('c'));
  for (const draft of [relinked, retyped, taken])
    expect(editOf(draft, said, JUNE)).toMatchObject({ datasets: [], jobs: [] });
});

test('a property is cleared, a node is retired, and a mended name is followed', async () => {
  expect(
    await effectOf(ofA((a) => withProperties(a, { type: '', retired: true }, { type: 'file-feed' }))),
  ).toEqual(['ADDED retired a 06-01', 'ENDED type a 06-01']);
  const mended = renamed(withLink(EMPTY, 'add', dataset('typo'), job), dataset('typo'), name('c'));
  expect((await flowsOf(mended))[0]).toContain('a, c → x');
});

test('matching by name ignores case and punctuation, and guesses nothing where two sources fit', () => {
  const sources = [field('a', 'BAL-AMT'), field('a', 'id'), field('b', 'ID'), field('a', 'day')];
  const targets = ['bal_amt', 'id', 'day'].map((one) => field('x', one));
  expect(matchByName(sources, targets, [copying(field('b', 'at'), field('x', 'day'))])).toEqual([
    copying(field('a', 'BAL-AMT'), field('x', 'bal_amt')),
  ]);
});
