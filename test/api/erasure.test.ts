import { Retention } from '#integrity';
import { eventually, refusal, signIn, whoIs } from '../support/access.js';
import type { Client } from '../support/client.js';
import { freshEstate } from '../support/estate.js';
import { asOwner, backUp, bodiesIn, everythingStored, rowsOf, verify } from '../support/integrity.js';
import { sharedServer, withServer } from '../support/server.js';

const ERASE = `mutation ($party: ID, $principal: String, $texts: [String!]! = [], $claims: [ID!]! = [],
  $commits: [ID!]! = [], $events: [ID!]! = [], $reason: String = "Case 17", $dryRun: Boolean! = false) {
  erase(party: $party, principal: $principal, texts: $texts, claims: $claims, commits: $commits, events: $events,
    reason: $reason, dryRun: $dryRun) { commits found { kind count items { place text } } kept { place text }
    nearMatches { text } nearMatchCount }
}`;
const MARKER = expect.stringMatching(/^\(erased \w{8}-\d+\)$/);
const day = (n: number) => new Date(Date.UTC(2026, 0, n)).toISOString();

async function erase(varve: Client, what: object) {
  const result = (await varve.graphql(ERASE, what)).erase;
  return { ...result, counts: Object.fromEntries(result.found.map(({ kind, count }) => [kind, count])) };
}

/** Gives the count of erased events that a rebuild reports. */
async function expectSound(varve: Client) {
  expect((await verify(varve)).faults).toEqual([]);
  const { rebuild } = await varve.graphql('mutation { rebuild { commits erasedEvents } }');
  expect(rebuild.commits).toEqual([]);
  return rebuild.erasedEvents;
}

test("a person's other spellings go too, and what may be someone else is listed", () =>
  withServer(async (varve) => {
    const e = freshEstate(varve);
    const jonas = { kind: 'person', name: 'Jonas Lindqvist', email: 'jl@bank.example' };
    await varve.apply({
      model: 'people',
      validFrom: '2026-01-01',
      parties: [{ id: 'jonas', ...jonas, knownAs: ['jlindqvist', 'max'] }],
    });
    const his = [
      'JLINDQVIST',
      'Lindqvist, Jonas',
      'LINDQVIST JONAS',
      'airflow, jlindqvist',
      'airflow, Max',
      'BANK\\max',
      '/home/jlindqvist/load.py',
      'https://h/?to=jl%40bank.example',
      'https://h/?next=%3Fby%3DJonas%2520Lindqvist',
      'https://h/?by=Jonas+Lindqvist',
    ];
    const others = ['Asked by Eva Lindqvist', 'select a, max(b) from t', 'Jonasson, maximum'];
    await varve.sendBatch(
      [...his, ...others].map((by, index) =>
        e.run({ job: 'load', at: day(index + 1), runFacets: { note: { by } } }),
      ),
    );
    const owners = [{ name: 'airflow, MAX' }];
    await varve.send(e.run({ job: 'owned', at: day(1), jobFacets: { ownership: { owners } } }));

    const { nearMatches, nearMatchCount } = await erase(varve, { party: 'jonas' });
    const left = [...(await bodiesIn(varve)).values()].filter((body) => body !== null);
    expect(left.map((body) => JSON.parse(body).run.facets.note.by)).toEqual(others);
    expect(await everythingStored(varve)).not.toMatch(/airflow/);
    expect([nearMatchCount, nearMatches]).toEqual([
      2,
      others.slice(0, 2).map((text) => ({ text: expect.stringContaining(text) })),
    ]);
    await expectSound(varve);
  }));

test('a name goes with or without its accents, and an address in the forms that directories give it', () =>
  withServer(async (varve) => {
    const e = freshEstate(varve);
    const asa = { kind: 'person', name: "Åsa O'Neil-Müller", email: 'a.on@bank.example' };
    await varve.apply({
      model: 'people',
      validFrom: '2026-01-01',
      parties: [{ id: 'p1', ...asa, knownAs: ['amueller'] }],
    });
    const hers = [
      "Asa O'Neil-Muller",
      'AASA ONEIL MUELLER',
      'Åsa O’Neil-Müller',
      "where owner = 'Åsa O''Neil-Müller'",
      "CN=O'Neil-Müller\\, Åsa,OU=Risk",
      '&Aring;sa O&#39;Neil-M&uuml;ller',
      String.raw`b"\xc3\x85sa O'Neil-M\xc3\xbcller"`,
      'a.on+etl@bank.example',
      'a.on_bank.example#EXT#@bank.onmicrosoft.com',
      '/home/amueller/load.py',
    ];
    const listed = ['Asked by Eva Mueller', 'AsaONeilMuller'];
    const others = [...listed, 'ba.on@bank.example', 'Nasa Mill'];
    await varve.sendBatch(
      [...hers, ...others].map((by, index) =>
        e.run({ job: 'load', at: day(index + 1), runFacets: { note: { by } } }),
      ),
    );

    const { nearMatches } = await erase(varve, { party: 'p1' });
    const left = [...(await bodiesIn(varve)).values()].filter((body) => body !== null);
    expect(left.map((body) => JSON.parse(body).run.facets.note.by)).toEqual(others);
    expect(nearMatches).toEqual(listed.map((text) => ({ text: expect.stringContaining(text) })));
    await expectSound(varve);
  }));

describe('erasing', () => {
  const varve = sharedServer();
  const lastEvent = async () => (await varve.store()).events;

  test('a party takes its names from everywhere, and leaves what it owned, the edges and its namesake', async () => {
    const e = freshEstate(varve);
    const zoe = {
      id: 'zoe',
      kind: 'person',
      name: 'Zoë Quill',
      email: 'zq@bank.example',
      knownAs: ['user:zq', 'zq7'],
    };
    const model = (party: object, validFrom: string) => ({
      model: e.id('m'),
      validFrom,
      reason: 'Asked for by ZOË  QUILL',
      parties: [party, { id: 'zoe-2', kind: 'person', name: 'Zoë Quill' }],
      datasets: [
        e.dataset('b', {
          owners: ['zoe'],
          fields: [
            { name: 'x', description: 'Ask zq@bank.example' },
            { name: 'y', description: 'Zoë Quillon' },
          ],
        }),
        e.dataset('notes of Zoë Quill', { type: 'spreadsheet' }),
      ],
    });
    await varve.apply(model({ ...zoe, name: 'Zoë Marsh' }, '2026-01-01'));
    const modeler = await signIn(varve, 'mo', { roles: ['MODELER'] });
    await varve.approve((await modeler.submit(model(zoe, '2026-02-01'))).proposal);
    const { proposal: open } = await modeler.submit(
      model({ ...zoe, email: 'zq2@bank.example' }, '2026-03-01'),
    );
    const ownership = { owners: [{ name: 'user:zq' }, { name: 'team:ops' }] };
    const load = (n: number, more = {}) =>
      e.run({ job: 'load', at: day(n), inputs: ['a'], outputs: ['b'], ...more });
    await varve.sendBatch([
      load(1, { jobFacets: { ownership } }),
      load(2),
      load(3, { runFacets: { by: { user: 'zq7' } } }),
    ]);
    // As Python writes it.
    const escaped = JSON.stringify(load(4, { runFacets: { note: { text: 'By\nZoë Marsh' } } })).replace(
      'ë',
      '\\u00eb',
    );
    await varve.post('/api/v1/lineage').send(escaped).expect(201);
    await varve.post('/api/v1/lineage').send({ by: 'Zoë Quill' }).expect(400);
    await eventually(async () => expect(await rowsOf(varve, 'SELECT FROM rejects')).toHaveLength(1));
    const { commit } = await varve.store();
    const OWNERS = 'owners { party { id name } }';
    const read = async () => [await e.node('b', OWNERS, { commit }), await e.node('load', OWNERS)];
    expect(JSON.stringify(await read()).match(/Zoë Quill/g)).toHaveLength(2);
    const [stored, edges] = [
      await everythingStored(varve),
      (await varve.upstream(e.ref('b'), { at: { commit } })).raw,
    ];

    const dry = await erase(varve, { party: 'zoe', dryRun: true });
    expect(dry).toMatchObject({ commits: [], counts: { EVENT: 3, PROPOSAL: 2, REASON: 2, REJECT: 1 } });
    expect(dry.kept).toEqual([
      { place: expect.stringMatching(/^node /), text: `notes of Zoë Quill (${e.namespace})` },
    ]);
    expect(await everythingStored(varve)).toBe(stored);
    const done = await erase(varve, { party: 'zoe' });
    expect([done.found, done.commits.length]).toEqual([dry.found, 2]);

    const left = (await everythingStored(varve))
      .split('\n')
      .filter((line) => /\bzq|marsh|quill\b|\bzoe\b(?!-2)/i.test(line));
    expect(left).toEqual([
      expect.stringMatching(/^contents .*zoe-2/),
      expect.stringMatching(/^nodes .*notes of/),
    ]);
    const party = { id: expect.stringMatching(/^erased-/), name: MARKER };
    expect(await read()).toEqual([{ owners: [{ party }] }, { owners: [{ party }] }]);
    expect((await e.node('b', 'fields { description }')).fields).toEqual([
      { description: MARKER },
      { description: 'Zoë Quillon' },
    ]);
    expect((await varve.upstream(e.ref('b'), { at: { commit } })).raw).toEqual(edges);
    expect(
      await varve.graphql(`{ proposal(id: ${open.id}) { state erased reason changes { kind } } }`),
    ).toEqual({
      proposal: { state: 'WITHDRAWN', erased: true, reason: '(erased)', changes: [] },
    });
    expect(
      (await varve.graphql('{ commits(first: 2) { items { kind actor reason erasedCount } } }')).commits
        .items,
    ).toEqual(
      [dry.counts.TEXT + 5, 3].map((erasedCount) => ({
        kind: 'ERASURE',
        actor: 'admin',
        reason: 'Case 17',
        erasedCount,
      })),
    );
    expect((await verify(varve)).erased).toMatchObject({
      texts: dry.counts.TEXT,
      events: 3,
      reasons: 2,
      proposals: 2,
      rejects: 1,
    });
    expect(await expectSound(varve)).toBe(3);

    const { modelFile } = await varve.graphql(`{ modelFile(model: "${e.id('m')}") }`);
    expect((await varve.apply(modelFile)).commit).toBeNull();
    await expect(varve.apply(model(zoe, '2026-02-01'))).rejects.toMatchObject({
      code: 'CORRECTION_REQUIRED',
    });
  });

  test('a principal ends its keys and those that act for it, and its commits stay', async () => {
    const e = freshEstate(varve);
    const ivy = await signIn(varve, 'ivy@bank.example', { roles: ['MODELER', 'PRODUCER'] });
    const pipeline = await signIn(varve, 'ci', { roles: ['PRODUCER'], actsFor: 'ivy@bank.example' });
    const model = { model: e.id('m'), validFrom: '2026-01-01', datasets: [e.dataset('a', { type: 'feed' })] };
    const { number } = await varve.approve((await ivy.submit(model)).proposal);
    await ivy.send(e.run({ job: 'job', at: day(1), outputs: ['a'] }));

    expect((await erase(varve, { principal: 'ivy@bank.example' })).counts).toEqual({ PRINCIPAL: 1 });
    expect(await everythingStored(varve)).not.toContain('ivy');
    for (const client of [ivy, pipeline]) await expect(whoIs(client)).rejects.toThrow(/revoked|UNAUTH/);
    const { commits } = await varve.graphql(
      `{ commits(first: 1, at: { commit: ${number} }) { items { actor approver } } }`,
    );
    expect(commits.items).toEqual([{ actor: '(erased)', approver: 'admin' }]);
    await expectSound(varve);
    expect(await whoIs(await signIn(varve, 'ivy@bank.example'))).toMatchObject({ roles: [] });
  });

  test("a claim's text goes from its statements and events too, and later runs and erasures still work", async () => {
    const e = freshEstate(varve);
    const fields = (first: string) => [
      { name: 'x', description: first },
      { name: 'y', description: 'Second secret' },
    ];
    const load = (n: number, first: string) =>
      e.run({
        job: 'load',
        at: day(n),
        outputs: [
          { name: 'b', facets: { schema: { fields: fields(first) }, documentation: { description: first } } },
        ],
      });
    await varve.sendBatch([load(1, 'Old secret'), load(2, 'New secret'), load(3, 'New secret')]);
    const [{ id }] = await rowsOf(
      varve,
      `SELECT c.id FROM claims c JOIN contents v ON v.id = content WHERE body = '{"description":"New secret"}'`,
    );
    const descriptions = async () =>
      (await e.node('b', 'fields { description }')).fields.map((field) => field.description);

    expect((await erase(varve, { claims: [id] })).counts).toEqual({ TEXT: 4, EVENT: 2 });
    expect(await descriptions()).toEqual([MARKER, 'Second secret']);
    await expectSound(varve);

    const restore = await backUp(varve);
    await asOwner(varve, `UPDATE contents SET body = replace(body, 'Second', 'Forged') WHERE seals <> '{}'`);
    expect((await verify(varve)).faults).toContainEqual(
      expect.stringMatching(/^value \d+ of claim \d+: It does not match its digest/),
    );
    await restore();
    await asOwner(
      varve,
      `UPDATE contents SET body = '{"description":"Forged"}' WHERE id = (SELECT content FROM claims WHERE id = ${id})`,
    );
    expect((await verify(varve)).faults).toEqual([expect.stringMatching(/It does not match its digest/)]);
    await restore();

    await erase(varve, { texts: ['secret'] });
    expect(await descriptions()).toEqual([MARKER, MARKER]);
    expect(await varve.history(e.ref('b'), ['description'])).toHaveLength(2);
    await expectSound(varve);
    expect(await everythingStored(varve)).not.toContain('secret');
    await varve.send(load(4, 'Third'));
    expect(await descriptions()).toEqual(['Third', 'Second secret']);
    await varve.send(load(5, 'New secret'));
    expect(await descriptions()).toEqual(['New secret', 'Second secret']);
    await expectSound(varve);
  });

  test("a transformation's text leaves no hash behind, and the flow stays one version", async () => {
    const e = freshEstate(varve);
    const load = (job: string, n: number, ...descriptions: string[]) => {
      const transformations = descriptions.map((description) => ({ type: 'DIRECT', description }));
      const columnLineage = {
        fields: { y: { inputFields: [{ namespace: e.namespace, name: 'a', field: 'x', transformations }] } },
      };
      return e.run({ job, at: day(n), inputs: ['a'], outputs: [{ name: job, facets: { columnLineage } }] });
    };
    // A marker sorts before `Alpha`, where its text came after.
    await varve.sendBatch([load('one', 1, 'Rule of Wren'), load('two', 1, 'Alpha', 'Rule of Wren')]);
    const hashes = await rowsOf(
      varve,
      `SELECT fingerprint FROM contents WHERE body LIKE '%Wren%'
      UNION SELECT fingerprint FROM events WHERE id > ${(await lastEvent()) - 2}`,
    );
    await erase(varve, { texts: ['wren'] });
    const stored = await everythingStored(varve);
    expect(hashes.length).toBeGreaterThan(4);
    for (const trace of ['Wren', ...hashes.map(({ fingerprint }) => fingerprint)])
      expect(stored).not.toContain(trace);
    for (const name of ['one', 'two'])
      expect(await varve.history({ ...e.ref(name), kind: 'JOB' }, ['flow'])).toHaveLength(1);
    await expectSound(varve);
  });

  test('an event that is the dictionary of many others leaves them as they were', async () => {
    const e = freshEstate(varve);
    const base = (await lastEvent()) + 1;
    const load = (n: number) => e.run({ job: 'load', at: day(n), inputs: ['a'], outputs: ['b'] });
    await varve.sendBatch(Array.from({ length: 600 }, (_, n) => load(n)));
    expect(await rowsOf(varve, `SELECT FROM events WHERE base = ${base}`)).toHaveLength(599);
    const before = await bodiesIn(varve);
    expect((await erase(varve, { events: [base, base + 5] })).commits).toHaveLength(1);
    expect(await bodiesIn(varve)).toEqual(before.set(base, null).set(base + 5, null));
    expect((await erase(varve, { events: [base] })).commits).toEqual([]);
    await varve.send(load(700));
    expect(
      (await rowsOf(varve, `SELECT FROM events WHERE id > ${base} AND base IS NULL AND body IS NOT NULL`))
        .length,
    ).toBe(2);
    await expectSound(varve);
  });

  test("a commit's reason goes, and the commit keeps its digest", async () => {
    const e = freshEstate(varve);
    const { commit } = await e.apply('m', {
      reason: 'Rude words',
      datasets: [e.dataset('a', { type: 'feed' })],
    });
    const read = async () =>
      (await varve.graphql(`{ commits(first: 1, at: { commit: ${commit} }) { items { reason digest } } }`))
        .commits.items[0];
    const { digest } = await read();
    await erase(varve, { commits: [commit] });
    expect(await read()).toEqual({ reason: '(erased)', digest });
    await expectSound(varve);
  });

  test.each([
    [{}, 'BAD_USER_INPUT', 'Say what to erase'],
    [{ texts: [' a '] }, 'BAD_USER_INPUT', 'at least 2 characters'],
    [
      { texts: ['Ivo Lark'], reason: 'Asked by ivo lark' },
      'BAD_USER_INPUT',
      'The reason holds what is to be erased',
    ],
    [{ commits: [1], reason: null }, 'BAD_USER_INPUT', 'needs a reason'],
    [{ commits: [1], events: [99999] }, 'NOT_FOUND', 'no event 99999'],
    [{ claims: ['x'] }, 'BAD_USER_INPUT', 'whole number'],
    [{ party: 'nobody' }, 'NOT_FOUND', 'party "nobody"'],
    [{ principal: 'nobody' }, 'NOT_FOUND', 'No principal'],
    [{ principal: 'admin' }, 'BAD_USER_INPUT', "Varve's own name"],
    [{ principal: 'varve' }, 'BAD_USER_INPUT', "Varve's own name"],
  ])('%j is refused, and writes nothing', async (what, code, message) => {
    const before = await varve.store();
    await expect(erase(varve, what)).rejects.toMatchObject(refusal(code, message));
    expect(await varve.store()).toEqual(before);
  });

  test("of one's own name is refused", async () => {
    const root = await signIn(varve, 'root', { roles: ['ADMINISTRATOR'] });
    await expect(erase(root, { principal: 'root' })).rejects.toThrow('Ask another administrator');
  });
});

describe('retention', () => {
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const set = async (varve: Client, days: number | null) =>
    (await varve.graphql(`mutation { setRetention(days: ${days}, reason: "Policy") { commit } }`))
      .setRetention.commit;
  const expire = async (varve: Client, args = 'dryRun: false') =>
    (await varve.graphql(`mutation { expireEvents(${args}) { days expired spared commits } }`)).expireEvents;

  test('expires old bodies in bounded commits, and spares what a filing rests on, as filed and as now known', () =>
    withServer(async (varve) => {
      const e = freshEstate(varve);
      const load = (job: string, days: number, input: string, output: string) =>
        e.run({ job, runId: `${job} ${days}`, at: daysAgo(days), inputs: [input], outputs: [output] });
      const model = (content: object) =>
        varve.apply(
          {
            model: 'm',
            validFrom: '2001-01-01',
            naming: [{ kind: 'job', case: 'lower', namespace: e.namespace }],
            parties: [{ id: 'team', name: 'Team' }],
            datasets: [e.dataset('report', { owners: ['team'] })],
            ...content,
          },
          { correct: true },
        );
      await varve.sendBatch([
        ...[200, 105, 95, 5].map((days) => load('BUILD', days, 'staged', 'report')),
        load('thought', 106, 'feed', 'old'),
        load('really', 107, 'feed', 'new'),
        ...Array.from({ length: 1100 }, (_, n) => load('other', 50 + n / 10, 'x', 'y')),
      ]);
      await model({ jobs: [e.job('copy', ['old > staged'])] });
      const owner = await signIn(varve, 'owner', { roles: ['MODELER'], parties: ['team'] });
      await owner.graphql(
        `mutation ($of: NodeRef!, $from: Instant!, $to: Instant!) { recordFiling(of: $of, periodFrom: $from, periodTo: $to, filedAt: $to, lookback: 20) { id } }`,
        { of: e.ref('report'), from: daysAgo(110), to: daysAgo(100) },
      );
      await model({ jobs: [e.job('copy', ['new > staged'])] });

      expect(await expire(varve)).toEqual({ days: null, expired: 0, spared: 0, commits: [] });
      expect(await expire(varve, 'dryRun: true, days: 30')).toEqual({
        days: 30,
        expired: 1102,
        spared: 3,
        commits: [],
      });
      await expect(expire(varve, 'days: 30')).rejects.toThrow('days is for a dry run');
      await expect(set(varve, 0)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
      const commit = await set(varve, 30);
      expect(await set(varve, 30)).toBeNull();
      const [{ claims }, edges] = [await varve.store(), (await varve.upstream(e.ref('y'))).edges];

      expect(await expire(varve)).toEqual({
        days: 30,
        expired: 1102,
        spared: 3,
        commits: [1, 2].map((n) => `${Number(commit) + n}`),
      });
      const kept = [...(await bodiesIn(varve)).values()].flatMap((text) =>
        text ? JSON.parse(text).run.runId : [],
      );
      expect(kept).toEqual(['BUILD 105', 'BUILD 5', 'thought 106', 'really 107']);
      expect([(await varve.store()).claims, (await varve.upstream(e.ref('y'))).edges]).toEqual([
        claims,
        edges,
      ]);
      expect(await expire(varve)).toMatchObject({ expired: 0, commits: [] });
      expect((await verify(varve)).erased).toMatchObject({ expiredEvents: 1102, events: 0 });
      expect(await expectSound(varve)).toBe(1102);

      await set(varve, null);
      expect(
        await varve.graphql(`{ now: retentionDays then: retentionDays(at: { commit: ${commit} }) }`),
      ).toEqual({ now: null, then: 30 });
    }));

  test('runs on a timer, again and again, as Varve itself', () =>
    withServer(async (varve) => {
      const { run } = freshEstate(varve);
      await set(varve, 1);
      const [retention, errors] = [new Retention(varve.server.ledger), [] as unknown[]];
      retention.start((error) => errors.push(error), { firstMs: 1, everyMs: 50 });
      for (const days of [3, 2]) {
        await varve.send(run({ job: 'job', at: daysAgo(days) }));
        await eventually(async () =>
          expect([...(await bodiesIn(varve)).values()].filter(Boolean)).toEqual([]),
        );
      }
      await retention.stop();
      const { commits } = await varve.graphql('{ commits(first: 2) { items { kind actor erasedCount } } }');
      expect([commits.items, errors]).toEqual([
        [1, 2].map(() => ({ kind: 'EXPIRY', actor: 'varve', erasedCount: 1 })),
        [],
      ]);
    }));
});
