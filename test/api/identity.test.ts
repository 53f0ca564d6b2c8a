import fc from 'fast-check';
import { freshEvents, schema } from '../support/events.js';
import { verify } from '../support/integrity.js';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const at = '2026-01-01';
const rebuildFindsNothing = async () =>
  expect((await varve.graphql('mutation { rebuild { commits } }')).rebuild.commits).toEqual([]);

describe('an alias', () => {
  function sparkAndHive() {
    const events = freshEvents();
    const { run, namespace } = events;
    const symlinks = { identifiers: [{ namespace, name: 'db.t', type: 'TABLE' }] };
    const spark = { job: 'spark', inputs: ['raw'] };
    return {
      ...events,
      plain: [
        run({ ...spark, at, outputs: ['/warehouse/t'] }),
        run({ job: 'hive', at, inputs: ['db.t'], outputs: ['report'] }),
      ],
      linking: run({ ...spark, at: '2026-02-01', outputs: [{ name: '/warehouse/t', facets: { symlinks } }] }),
    };
  }

  test.each(['first', 'last'])(
    'makes a path and a table one node, arriving %s, and they are two before it',
    async (order) => {
      const { plain, linking, ref } = sparkAndHive();
      await varve.send(...(order === 'first' ? [linking, ...plain] : [...plain, linking]));
      expect((await varve.upstream(ref('report'))).pairs).toEqual(['db.t > report', 'raw > db.t']);
      expect(await varve.node(ref('/warehouse/t'), 'name aliases { name }')).toEqual({
        name: 'db.t',
        aliases: [{ name: '/warehouse/t' }],
      });
      expect(await varve.upstream(ref('report'), { at: { asOf: '2026-01-31' } })).toMatchObject({
        pairs: ['db.t > report'],
        gaps: ['db.t: NO_WRITER'],
      });
    },
  );

  test('changes no answer as known before it, and can be suppressed', async () => {
    const { plain, linking, namespace, ref } = sparkAndHive();
    await varve.send(...plain);
    const { commit } = await varve.store();
    await varve.send(linking);
    expect((await varve.upstream(ref('report'), { at: { commit } })).pairs).toEqual(['db.t > report']);
    const suppress = [
      {
        alias: [
          { namespace, name: 'db.t' },
          { namespace, name: '/warehouse/t' },
        ],
        reason: 'Another cluster',
      },
    ];
    await varve.apply({ model: namespace, validFrom: '2026-03-01', suppress });
    expect((await varve.upstream(ref('report'), { at: { asOf: '2026-02-28' } })).pairs).toHaveLength(2);
    expect((await varve.upstream(ref('report'))).pairs).toEqual(['db.t > report']);
    expect(await varve.history(ref('db.t'), ['alias'])).toMatchObject([
      { origin: 'OBSERVED', validTo: null },
    ]);
  });

  test("from a modeler's sameAs is dated, and carries owners, fields and retirement across names", async () => {
    const { run, namespace, ref } = freshEvents();
    await varve.send(run({ job: 'job', at, inputs: [{ name: 'b', facets: schema('x') }], outputs: ['out'] }));
    const party = `team-${namespace.slice(-8)}`;
    const datasets = [
      {
        namespace,
        name: 'a',
        owners: [party],
        retired: '2026-03-01',
        sameAs: [{ dataset: 'b', validTo: '2026-03-31' }],
      },
      { id: 'b', namespace, name: 'b' },
    ];
    await varve.apply({ model: namespace, validFrom: at, parties: [{ id: party, name: 'Team' }], datasets });
    expect(await varve.node(ref('b'), 'name owners { role } fields { name }', { asOf: at })).toEqual({
      name: 'a',
      owners: [{ role: 'owner' }],
      fields: [{ name: 'x' }],
    });
    const pairsOn = async (asOf: string) => (await varve.upstream(ref('out'), { at: { asOf } })).pairs;
    expect([await pairsOn(at), await pairsOn('2026-03-15'), await pairsOn('2026-04-01')]).toEqual([
      ['a > out'],
      [],
      ['b > out'],
    ]);
  });
});

test('a suppressed edge is hidden for its period, with its field edges, and its claim stays on record', async () => {
  const { run, namespace, ref } = freshEvents();
  await varve.send(
    run({ job: 'job', at, inputs: ['a', 'wrong'], outputs: [{ name: 'b', facets: schema('x') }] }),
  );
  const suppress = [
    {
      from: { namespace, name: 'wrong' },
      to: { namespace, name: 'b' },
      reason: 'Only checked',
      validTo: '2026-02-28',
    },
  ];
  const reversed = { ...suppress[0], from: suppress[0].to, to: suppress[0].from };
  const { warnings } = await varve.apply({
    model: namespace,
    validFrom: '2026-02-01',
    suppress: [...suppress, reversed],
  });
  expect(warnings).toMatchObject([
    { path: 'suppress[1]', message: expect.stringContaining('no source has claimed') },
  ]);
  const during = { at: { asOf: '2026-02-15' }, lookback: 90 };
  expect((await varve.upstream(ref('b'), during)).pairs).toEqual(['a > b']);
  expect((await varve.upstream(ref('b', 'x'), during)).pairs).toEqual(['a > b.x']);
  expect((await varve.downstream(ref('wrong'))).edges).toMatchObject([
    { validFrom: '2026-03-01T00:00:00.000000Z' },
  ]);
  expect(await varve.history(ref('job'), ['flow'])).toMatchObject([
    { summary: 'a, wrong → b', validTo: null },
  ]);
});

describe('a naming rule', () => {
  const namesIn = async (namespace: string, moment?: object) => {
    const query =
      'query ($namespace: String, $at: At) { search(text: "", namespace: $namespace, at: $at) { items { name } } }';
    return (await varve.graphql(query, { namespace, at: moment })).search.items
      .map(({ name }) => name)
      .sort();
  };

  test('makes a stamped job and output one each, for old and new events, and changes no pinned answer', async () => {
    const { run, namespace, ref } = freshEvents();
    const night = (day: string) =>
      run({ job: `load_${day.replaceAll('-', '')}`, at: day, inputs: ['src'], outputs: [`/out/${day}`] });
    await varve.send(night('2026-01-01'), night('2026-01-02'));
    const pinned = await varve.downstream(ref('src'));
    const moment = { asOf: pinned.at.asOf, commit: pinned.at.commit };

    await varve.apply({ model: namespace, validFrom: '2026-06-01', naming: [{ namespace, strip: 'dates' }] });
    await varve.send(night('2026-01-03'));
    expect((await varve.downstream(ref('src'))).edges).toMatchObject([
      { to: '/out', via: 'load', validFrom: '2026-01-01T00:00:00.000000Z', validTo: null },
    ]);
    expect(await namesIn(namespace)).toEqual(['/out', 'load', 'src']);
    expect(await varve.node(ref('/out/2026-01-02'), 'name')).toEqual({ name: '/out' });
    const runs = async (name: string, when?: object) =>
      (
        await varve.graphql('query ($of: NodeRef!, $at: At) { runs(of: $of, at: $at) { items { runId } } }', {
          of: ref(name),
          at: when,
        })
      ).runs.items;
    expect([await runs('load'), await runs('load_20260101', moment)].map(({ length }) => length)).toEqual([
      3, 1,
    ]);
    expect((await varve.downstream(ref('src'), { at: moment })).raw).toEqual(pinned.raw);
    expect(await namesIn(namespace, moment)).toHaveLength(5);
    await rebuildFindsNothing();

    await varve.apply({ model: namespace, validFrom: '2026-06-01' });
    expect((await varve.downstream(ref('src'))).pairs).toEqual(
      [1, 2, 3].map((day) => `src > /out/2026-01-0${day}`),
    );
    expect(await varve.upstream(ref('load'))).toMatchObject({ nodes: ['load'], edges: [] });
  });

  test('joins a table that a host alias and letter case had split, down to its fields', async () => {
    const { run, namespace, ref } = freshEvents();
    const other = `${namespace}-replica`;
    const copying = (name: string, field: string, from: object) => ({
      name,
      facets: { columnLineage: { fields: { [field]: { inputFields: [from] } } } },
    });
    await varve.send(
      run({ job: 'write', at, outputs: [copying('db.t', 'id', ref('src', 'id'))] }),
      run({
        job: 'read',
        at,
        outputs: [copying('out', 'id', { namespace: other, name: 'DB.T', field: 'ID' })],
      }),
    );
    const naming = [
      { namespace: other, toNamespace: namespace },
      { kind: 'dataset', namespace, case: 'lower', fieldCase: 'lower' },
    ];
    const { warnings } = await varve.apply({
      model: namespace,
      validFrom: at,
      naming,
      datasets: [{ namespace, name: 'OUT' }],
    });
    expect((await varve.upstream(ref('out', 'id'))).pairs).toEqual(['db.t.id > out.id', 'src.id > db.t.id']);
    expect(warnings).toMatchObject([{ message: expect.stringContaining(`the name out (${namespace})`) }]);
  });

  test('warns when it cuts another model off from its events', async () => {
    const { namespace } = freshEvents();
    await varve.apply({
      model: `${namespace}/feed`,
      validFrom: at,
      datasets: [{ namespace, name: 'FEED', origin: true }],
    });
    const { warnings } = await varve.apply(
      { model: namespace, validFrom: at, naming: [{ namespace, case: 'lower' }] },
      { dryRun: true },
    );
    expect(warnings).toMatchObject([
      { path: 'naming', message: expect.stringMatching(/\/feed names FEED .* change it to feed /) },
    ]);
  });

  test('that would merge everything, or does nothing, is refused', async () => {
    const naming = [{ toName: 'one' }, { name: 'a*' }, { name: 'a', toName: 'b*' }];
    await expect(varve.apply({ model: 'bad', validFrom: at, naming })).rejects.toMatchObject({
      problems: [{ path: 'naming[0].toName' }, { path: 'naming[1]' }, { path: 'naming[2].toName' }],
    });
  });

  test('gives the graph of events that used the one spelling all along, whenever it arrives among them', async () => {
    const spec = fc.record({
      day: fc.integer({ min: 10, max: 28 }),
      stamp: fc.constantFrom('', '_20260101', '_20260102'),
      input: fc.constantFrom('a', 'b'),
      output: fc.constantFrom('x', 'y'),
      field: fc.constantFrom('f', 'g'),
    });
    const history = fc.uniqueArray(spec, { selector: ({ day }) => day, minLength: 1, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(history, fc.nat(), async (specs, cut) => {
        const [stamped, plain] = [freshEvents(), freshEvents()];
        const eventsOf = ({ run }, stamps: boolean) =>
          specs.map(({ day, stamp, input, output, field }) => {
            const spell = (name: string) => (stamps ? name + stamp : name);
            return run({
              job: spell('job'),
              at: `2026-01-${day}`,
              inputs: [spell(input)],
              outputs: [{ name: spell(output), facets: schema(field) }],
            });
          });
        const events = eventsOf(stamped, true);
        await varve.sendBatch([...eventsOf(plain, false), ...events.splice(0, cut % (specs.length + 1))]);
        await varve.apply({
          model: stamped.namespace,
          validFrom: at,
          naming: [{ namespace: stamped.namespace, strip: 'dates' }],
        });
        await varve.send(...events);
        const claims = async ({ ref }) =>
          (await varve.history(ref(specs[0].output))).map((claim) => JSON.stringify(claim)).sort();
        expect(await claims(stamped)).toEqual(await claims(plain));
      }),
      { seed: 3, numRuns: 15 },
    );
    await rebuildFindsNothing();
  });
});

describe('stitching', () => {
  const STITCH = `{ stitch {
    matches { from { namespace name } to { namespace name } reasons }
    disagreements { job { namespace name } sides { origin inputs { name } } }
  } }`;
  const stitchIn = async (namespace: string) => {
    const { matches, disagreements } = (await varve.graphql(STITCH)).stitch;
    return {
      matches: matches
        .filter(({ from, to }) => from.namespace === namespace && to.namespace === namespace)
        .map(({ from, to, reasons }) => [from.name, to.name, ...reasons]),
      disagreements: disagreements.filter(({ job }) => job.namespace === namespace).map(({ sides }) => sides),
    };
  };

  test('matches a modeled dead end with an observed source by name and fields, until they are joined', async () => {
    const { run, namespace } = freshEvents();
    const inputs = [
      { name: 'landing/gl_postings', facets: schema('acct_no', 'bal_amt', 'ccy') },
      { name: 'landing/weather', facets: schema('city') },
    ];
    await varve.send(run({ job: 'spark', at, inputs, outputs: ['table'] }));
    const model = (sameAs: object[]) => ({
      model: namespace,
      validFrom: at,
      datasets: [
        {
          id: 'extract',
          namespace,
          name: 'PROD.GL.POSTINGS',
          fields: ['ACCT-NO', 'BAL-AMT', 'CCY', 'FILLER'],
          sameAs,
        },
      ],
      jobs: [{ namespace, name: 'GLEXTR', outputs: ['extract'] }],
    });
    await varve.apply(model([]));
    expect((await stitchIn(namespace)).matches).toEqual([
      [
        'PROD.GL.POSTINGS',
        'landing/gl_postings',
        'both names hold gl, postings',
        '3 fields in common, of 4 and 3',
      ],
    ]);
    await varve.apply(model([{ dataset: { namespace, name: 'landing/gl_postings' } }]));
    expect((await stitchIn(namespace)).matches).toEqual([]);
  });

  test('suggests a table that letter case has split, and shows sources that disagree on inputs', async () => {
    const { run, jobEvent, namespace } = freshEvents();
    const [write, read] = [
      { job: 'write', at, inputs: ['s'], outputs: ['db.t'] },
      { job: 'read', at, inputs: ['DB.T'], outputs: ['o'] },
    ];
    await varve.send(run(write), jobEvent(write), run(read), jobEvent({ ...read, inputs: ['planned'] }));
    expect(await stitchIn(namespace)).toEqual({
      matches: [['db.t', 'DB.T', 'the names differ in letter case only']],
      disagreements: [
        [
          { origin: 'DECLARED', inputs: [{ name: 'planned' }] },
          { origin: 'OBSERVED', inputs: [{ name: 'DB.T' }] },
        ],
      ],
    });
  });
});

test('after all these rules, verification finds no fault', async () => {
  expect((await verify(varve)).faults).toEqual([]);
});
