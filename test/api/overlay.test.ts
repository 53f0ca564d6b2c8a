import fc from 'fast-check';
import { View } from '#lineage';
import { namedNode } from '#model';
import { Modeling } from '#modeling';
import { Calendar, FOREVER } from '#time';
import { signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { freshEvents, schema } from '../support/events.js';
import { sharedServer } from '../support/server.js';

const admin = sharedServer();
let approver: Client;
beforeAll(async () => void (approver = await signIn(admin, 'approver', { roles: ['APPROVER'] })));

// Events use the first five. A naming rule makes A one with a, and gives E a name that nothing else has.
const OBSERVED = ['a', 'A', 'b', 'c', 'E'];
const DATASETS = [...OBSERVED, 'e', 'new'];
const JOBS = ['load', 'LOAD', 'sum', 'manual'];
const month = fc.integer({ min: 1, max: 5 }).map((n) => `2026-0${n}-01`);
const some = <T>(items: T[], maxLength = 2) => fc.uniqueArray(fc.constantFrom(...items), { maxLength });
const dataset = fc.constantFrom(...DATASETS);
const maybe = <T extends object>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(fields, { requiredKeys: [] });

const runs = fc.array(
  fc.record({
    job: fc.constantFrom(...JOBS.slice(0, 3)),
    at: month,
    inputs: some(OBSERVED),
    outputs: some(OBSERVED),
    under: fc.boolean(),
  }),
  { minLength: 3, maxLength: 7 },
);
const sketch = fc.record({
  validFrom: month,
  datasets: fc.dictionary(
    dataset,
    maybe({
      type: fc.constantFrom('table', 'report'),
      retired: month,
      sameAs: dataset,
      fields: some(['ID', 'x']),
      owned: fc.constant(true),
    }),
    { maxKeys: 3 },
  ),
  jobs: fc.dictionary(
    fc.constantFrom(...JOBS),
    maybe({ flow: fc.tuple(dataset, dataset), retired: month, runs: fc.constant('accumulate') }),
    { maxKeys: 2 },
  ),
  suppress: fc.array(fc.tuple(dataset, dataset), { maxLength: 1 }),
  naming: fc.constantFrom(
    undefined,
    { case: 'lower' },
    { kind: 'dataset', fieldCase: 'lower', case: 'lower' },
  ),
});
type Sketch = typeof sketch extends fc.Arbitrary<infer T> ? T : never;

function modelOf(namespace: string, { validFrom, datasets, jobs, suppress, naming }: Sketch) {
  const id = namespace.slice(-8);
  const ref = (name: string) => ({ namespace, name });
  return {
    model: `m${id}`,
    validFrom,
    policies: [{ id: `c${id}`, name: 'Confidential', propagates: 'downstream' }],
    parties: [{ id: `p${id}`, name: `Team since ${validFrom}` }],
    datasets: Object.entries(datasets).map(([name, { sameAs, owned, ...rest }]) => ({
      ...ref(name),
      ...rest,
      ...(sameAs && sameAs !== name && { sameAs: [{ dataset: ref(sameAs) }] }),
      ...(owned && { owners: [`p${id}`], policies: [`c${id}`] }),
    })),
    jobs: Object.entries(jobs).map(([name, { flow, ...rest }]) => ({
      ...ref(name),
      ...rest,
      ...(flow && {
        mappings: [
          { from: { dataset: ref(flow[0]), field: 'ID' }, to: { dataset: ref(flow[1]), field: 'y' } },
        ],
      }),
    })),
    suppress: suppress.map(([from, to]) => ({ from: ref(from), to: ref(to), reason: 'Wrong' })),
    naming: naming && [{ namespace, ...naming }],
  };
}

const NODE = `id namespace name field type aliases { name } retiredAt owners { role party { id name } }
  policies { policy { id } inherited }`;
const WALK =
  'nodes { id name field } gaps { node reason } edges { from to via origins validFrom validTo provisional coarse }';
const CLAIM = 'id origin sourceName subjectName aspect summary value validFrom validTo';

/** All that the API says of a namespace. An error is an answer too, but for the commit that it names. */
async function answers(namespace: string, at: object) {
  const ask = async (fields: string) => {
    const { body } = await admin
      .post('/graphql')
      .send({ query: `query ($at: At) { ${fields} }`, variables: { at } });
    if (body.errors?.some(({ extensions }) => extensions.code !== 'NOT_FOUND'))
      throw new Error(JSON.stringify(body.errors));
    return body.errors?.[0].message.replace(/commit \d+.*/, '') ?? body.data;
  };
  const about = (name: string) => {
    const of = `of: { namespace: "${namespace}", name: "${name}" }, at: $at`;
    return ask(`node(${of}) { ${NODE} fields { name } children { name } }
      lineage(${of}, direction: BOTH) { ${WALK} }
      history(${of}, first: 3) { items { ${CLAIM} } }
      all: history(${of}, includeSuperseded: true) { items { ${CLAIM} } }
      events(${of}) { items { id } }`);
  };
  const field = (name: string, field: string) =>
    ask(
      `lineage(of: { namespace: "${namespace}", name: "${name}", field: "${field}" }, direction: BOTH, at: $at) { ${WALK} }`,
    );
  return Promise.all([
    ...[...DATASETS, ...JOBS, 'scheduler'].map(about),
    ...['a', 'new'].flatMap((name) => [field(name, 'ID'), field(name, 'id')]),
    ask(`search(text: "e", namespace: "${namespace}", at: $at) { items { name } }`),
    ask(`modelFile(model: "m${namespace.slice(-8)}", format: JSON, at: $at)`),
    ask(`openLineageEvents(model: "m${namespace.slice(-8)}", first: 1000, at: $at) { items }`),
  ]);
}

test('a read as if a proposal were merged gives what the merge then gives, and writes nothing', async () => {
  const seen = { merged: 0, rederived: 0 };
  await fc.assert(
    fc.asyncProperty(
      runs,
      fc.option(sketch, { freq: 4 }),
      sketch,
      month,
      async (specs, recorded, proposed, asOf) => {
        const { namespace, run } = freshEvents();
        const withSchema = (name: string) => ({ name, facets: schema('ID') });
        const parent = '00000000-0000-4000-8000-000000000001';
        await admin.sendBatch(
          specs.map(({ under, outputs, ...spec }, index) =>
            run({
              ...spec,
              at: `${spec.at}T0${index}:00:00Z`,
              outputs: outputs.map(withSchema),
              parent: under ? parent : undefined,
            }),
          ),
        );
        if (recorded) {
          const model = modelOf(namespace, recorded);
          await admin.apply(model);
          await signIn(admin, 'approver', { parties: model.parties.map(({ id }) => id) });
        }
        const { proposal } = await admin.submit(modelOf(namespace, proposed), { correct: true });
        fc.pre(proposal !== null);

        const before = await admin.store();
        const asIf = await answers(namespace, { asOf, proposal: proposal.id });
        const { rederived } = (await admin.graphql(`{ proposal(id: ${proposal.id}) { rederived } }`))
          .proposal;
        expect(await admin.store()).toEqual(before);
        const { number } = await approver.approve(proposal);
        expect(asIf).toEqual(await answers(namespace, { asOf }));

        const { commitClaims } = await admin.graphql(
          `{ commitClaims(commit: ${number}, first: 1000) { items { origin } } }`,
        );
        seen.merged++;
        expect(commitClaims.items.filter(({ origin }) => origin !== 'MODELED')).toHaveLength(rederived);
        if (rederived > 0) seen.rederived++;
      },
    ),
    { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 8), endOnFailure: true },
  );
  expect(seen.rederived).toBeGreaterThan(seen.merged / 4);
}, 600_000);

test('history tells proposed claims from recorded ones, and its cursor keeps to one revision', async () => {
  const { namespace, ref } = freshEvents();
  const file = (validFrom: string, type: string) => ({
    model: 'paged',
    validFrom,
    datasets: [{ namespace, name: 'a', type }],
  });
  const { commit } = await admin.apply(file('2026-01-01', 'table'));
  const { proposal } = await admin.submit(file('2026-02-01', 'view'));
  const page = async (variables: object) => {
    const query = `query ($of: NodeRef!, $at: At, $after: String) {
      history(of: $of, at: $at, after: $after, first: 1, includeSuperseded: true) {
        at { proposal } nextCursor items { summary proposed writtenBy { number } closedBy { number } }
      } }`;
    return (await admin.graphql(query, { of: ref('a'), ...variables })).history;
  };
  const first = await page({ at: { proposal: proposal.id } });
  const second = await page({ after: first.nextCursor });
  const third = await page({ after: second.nextCursor });
  expect([third.at.proposal, third.nextCursor]).toEqual([proposal.id, null]);
  expect([first, second, third].flatMap(({ items }) => items)).toEqual([
    { summary: 'type view', proposed: 'WRITTEN', writtenBy: null, closedBy: null },
    { summary: 'type table', proposed: 'WRITTEN', writtenBy: null, closedBy: null },
    { summary: 'type table', proposed: 'CLOSED', writtenBy: { number: commit }, closedBy: null },
  ]);
  await admin.submit(file('2026-02-01', 'report'));
  await expect(page({ after: first.nextCursor })).rejects.toThrow('has been edited since the first page');
  await expect(page({ at: { proposal: proposal.id, commit: 0 } })).rejects.toThrow(
    'would do something else at commit 0',
  );
  await expect(page({ at: { proposal: '99999' } })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(page({ at: { proposal: 'x' } })).rejects.toThrow('must be the number of a proposal');
});

test('a source or a bare change that was never submitted can be read as if merged, one over the other', async () => {
  const { namespace, run } = freshEvents();
  await admin.send(run({ job: 'job', at: '2026-01-01', inputs: ['In'], outputs: ['out'] }));
  const { ledger } = admin.server;
  const modeling = new Modeling(ledger, new Calendar());
  const before = await admin.store();
  const [input, out] = ['in', 'out'].map((name) => namedNode('DATASET', { namespace, name }));
  const data = {
    ...{ model: 'unsent', validFrom: '2026-01-01', naming: [{ namespace, case: 'lower' }] },
    parties: [{ id: 'unsent', name: 'Unsent' }],
    datasets: [{ namespace, name: 'out', type: 'report', owners: ['unsent'] }],
  };
  const today = await View.open(ledger, await ledger.moments().resolve({}));
  const applied = await modeling.viewIfApplied(today, { data }, 'FILES');
  const [type] = await applied.holding([out.id], 'type');
  const retired = {
    origin: 'MODELED',
    source: 'what-if',
    subject: input.id,
    aspect: 'retired',
    key: '',
    value: {},
    from: 0,
    to: FOREVER,
  } as const;
  const changed = await modeling.viewIfChanged(applied, { change: { close: [type], open: [retired] } });

  const readers = async ({ snapshot }: View) =>
    (await snapshot.links.around([input.id], 'FROM', false)).get(input.id)!.flows.length;
  const [owner] = await changed.holding([out.id], 'owner');
  expect([await readers(today), await readers(applied), type.value]).toEqual([0, 1, { type: 'report' }]);
  expect(await changed.holding([out.id], 'type')).toEqual([]);
  expect([applied, changed].map(({ rules }) => rules.retirementsOf(input.id).length)).toEqual([0, 1]);
  expect(await changed.snapshot.names.partiesByIds([owner.value.party])).toMatchObject([
    { handle: 'unsent' },
  ]);
  expect(await admin.store()).toEqual(before);
  expect(await ledger.prisma.party.count({ where: { handle: 'unsent' } })).toBe(0);
});
