import { freshEvents } from '../support/events.js';
import { sharedServer, withServer } from '../support/server.js';

const varve = sharedServer();

const feeds = (namespace: string, inputs: unknown[]) => ({
  model: namespace,
  validFrom: '2026-01-01',
  datasets: ['A', 'B', 'report'].map((name) => ({ id: name, namespace, name })),
  jobs: [{ namespace, name: 'load', inputs, outputs: ['report'] }],
});

test('a report reads as filed and as corrected', async () => {
  const { namespace, ref } = freshEvents();
  await varve.apply(feeds(namespace, ['A']));
  const { at: filed } = await varve.upstream(ref('report'));
  await varve.apply(
    feeds(namespace, [
      { dataset: 'A', validTo: '2026-01-31' },
      { dataset: 'B', validFrom: '2026-02-01' },
    ]),
  );
  const fed = async (at: object) => (await varve.upstream(ref('report'), { at })).pairs;
  expect(await fed({ asOf: '2026-03-31', knownAt: filed.asOf })).toEqual(['A > report']);
  expect(await fed({ asOf: '2026-03-31', commit: filed.commit })).toEqual(['A > report']);
  expect(await fed({ asOf: '2026-03-31' })).toEqual(['B > report']);
  expect(await fed({ asOf: '2026-01-31' })).toEqual(['A > report']);
  expect(await fed({ asOf: '2026-02-01T00:00:00Z' })).toEqual(['B > report']);
});

test('knownAt picks the last commit at or before it, to the microsecond, and asOf follows it', async () => {
  const { run, ref } = freshEvents();
  await varve.send(run({ job: 'job', at: '2026-01-01', inputs: ['a'], outputs: ['b'] }));
  const { at: first } = await varve.upstream(ref('b'));
  await varve.send(run({ job: 'job', at: '2026-02-01', inputs: ['c'], outputs: ['b'] }));
  const { at: second } = await varve.upstream(ref('b'));
  const micros = BigInt(Date.parse(second.knownAt)) * 1000n + BigInt(second.knownAt.slice(-4, -1)) - 1n;
  const justBefore = new Date(Number(micros / 1000n))
    .toISOString()
    .replace('Z', `${String(micros % 1000n).padStart(3, '0')}Z`);
  const momentAt = async (at: object) => (await varve.upstream(ref('b'), { at })).at;
  expect(await momentAt({ knownAt: second.knownAt })).toEqual({ ...second, asOf: second.knownAt });
  expect(await momentAt({ knownAt: justBefore })).toEqual({ ...first, asOf: justBefore });
  expect(await momentAt({ commit: first.commit })).toEqual({ ...first, asOf: first.knownAt });
  const future = await momentAt({ knownAt: '2200-01-01' });
  expect([future.commit, future.asOf < '2200']).toEqual([second.commit, true]);
});

test('a name is unknown before its commit, and alone before its edges', async () => {
  const { run, ref } = freshEvents();
  const { commit } = await varve.store();
  await varve.send(run({ job: 'job', at: '2026-01-01', inputs: ['a'], outputs: ['b'] }));
  await expect(varve.upstream(ref('b'), { at: { commit } })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await varve.upstream(ref('b'), { at: { asOf: '2025-12-31' } })).toMatchObject({
    nodes: ['b'],
    edges: [],
  });
  await expect(varve.node(ref('b'), 'id', { commit: 999_999 })).rejects.toThrow('There is no commit 999999');
});

test('one request has one now', async () => {
  const { a, b } = await varve.graphql(
    '{ a: search(text: "") { at { asOf commit } } b: commits { at { asOf commit } } }',
  );
  expect(a.at).toEqual(b.at);
});

test('later pages are read at the moment of the first', async () => {
  const { run, namespace } = freshEvents();
  await varve.send(run({ job: 'job', at: '2026-01-01', outputs: ['t2', 't4', 't6'] }));
  const query = `query ($namespace: String, $after: String) {
    search(text: "t", namespace: $namespace, first: 2, after: $after) { at { asOf commit } items { name } nextCursor }
  }`;
  const { search: first } = await varve.graphql(query, { namespace });
  await varve.send(run({ job: 'job', at: '2026-01-01', outputs: ['t1', 't5'] }));
  const { search: second } = await varve.graphql(query, { namespace, after: first.nextCursor });
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['t2', 't4', 't6']);
  expect(second).toMatchObject({ at: first.at, nextCursor: null });
});

test("a node's history is read at both times, page by page, and can show what was closed", async () => {
  const { namespace, ref } = freshEvents();
  const first = await varve.apply(feeds(namespace, ['A']));
  const second = await varve.apply({ ...feeds(namespace, ['B']), validFrom: '2026-03-01' });
  const query = `query ($of: NodeRef!, $at: At, $all: Boolean! = false, $after: String) {
    history(of: $of, at: $at, includeSuperseded: $all, first: 1, after: $after) {
      items { summary validTo closedBy { number } } nextCursor
    }
  }`;
  const history = async (variables: object, after?: string) => {
    const { items, nextCursor } = (await varve.graphql(query, { of: ref('report'), after, ...variables }))
      .history;
    const lines = items.map((item) =>
      [item.summary, item.validTo?.slice(0, 10), item.closedBy?.number].join(' ').trim(),
    );
    return nextCursor ? [...lines, ...(await history(variables, nextCursor))] : lines;
  };
  expect(await history({})).toEqual(['B → report', 'A → report 2026-03-01']);
  expect(await history({ at: { asOf: '2026-02-01' } })).toEqual(['A → report 2026-03-01']);
  expect(await history({ all: true })).toEqual([
    'B → report',
    'A → report 2026-03-01',
    `A → report  ${second.commit}`,
  ]);
  expect(await history({ all: true, at: { commit: first.commit } })).toEqual(['A → report']);
});

test('the commit log hides intake unless asked, and shows what a commit wrote and closed', () =>
  withServer(async (fresh) => {
    const { run, namespace } = freshEvents();
    const log = async (args: string) =>
      (
        await fresh.graphql(
          `{ commits${args} { at { commit } items { number kind actor reason reviewed } nextCursor } }`,
        )
      ).commits;
    expect(await log('')).toEqual({ at: { commit: '0' }, items: [], nextCursor: null });
    await fresh.apply({ ...feeds(namespace, ['A']), reason: 'First' });
    await fresh.send(run({ job: 'job', at: '2026-01-01' }));
    await fresh.apply({ ...feeds(namespace, ['B']), validFrom: '2026-02-01', reason: 'Second' });

    const page = await log('(first: 1)');
    expect(page.items).toEqual([
      { number: '3', kind: 'MODEL', actor: 'admin', reason: 'Second', reviewed: false },
    ]);
    expect(await log(`(after: "${page.nextCursor}")`)).toMatchObject({
      items: [{ number: '1' }],
      nextCursor: null,
    });
    expect((await log('(includeIntake: true, at: { commit: 2 })')).items).toMatchObject([
      { kind: 'INTAKE' },
      { number: '1' },
    ]);
    const { commitClaims } = await fresh.graphql(
      '{ commitClaims(commit: 3) { items { summary writtenBy { number } } } }',
    );
    expect(commitClaims.items.map((claim) => `${claim.writtenBy.number} ${claim.summary}`).sort()).toEqual([
      '1 A → report',
      '3 A → report',
      '3 B → report',
    ]);
  }));

test('a bare date is a day in the business time zone', () =>
  withServer(
    async (tokyo) => {
      const { namespace, ref } = freshEvents();
      await tokyo.apply({ ...feeds(namespace, ['A']), validTo: '2026-01-31' });
      expect(await tokyo.upstream(ref('report'), { at: { asOf: '2026-01-31' } })).toMatchObject({
        at: { asOf: '2026-01-31T14:59:59.999999Z' },
        edges: [{ validFrom: '2025-12-31T15:00:00.000000Z', validTo: '2026-01-31T15:00:00.000000Z' }],
      });
    },
    { env: { VARVE_TIME_ZONE: 'Asia/Tokyo' } },
  ));
