import { readFileSync } from 'node:fs';
import { signIn } from '../support/access.js';
import { varve as command } from '../support/cli.js';
import { freshEstate } from '../support/estate.js';
import { type Dataset, schema } from '../support/events.js';
import { rowsOf } from '../support/integrity.js';
import { sharedServer, withServer } from '../support/server.js';
import { change, STYLES, Warehouse } from '../support/warehouse.js';

const varve = sharedServer();

const caseFile = (name: string, file: string) =>
  readFileSync(`test/fixtures/cases/events/${name}/${file}`, 'utf8');
const eventsOf = (name: string): object[] =>
  caseFile(name, 'events.ndjson')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function estate() {
  const e = freshEstate(varve);
  return {
    ...e,
    /** A folder, which the event says is a table's. */
    folder: (name: string, table: string, facets: object = {}): Dataset => ({
      name,
      facets: {
        ...facets,
        symlinks: { identifiers: [{ namespace: e.namespace, name: table, type: 'TABLE' }] },
      },
    }),
    renamed: (from: string, to: string): Dataset => ({
      name: to,
      facets: change('RENAME', { namespace: e.namespace, name: from }),
    }),
    up: async (name: string, asOf?: string) => (await varve.upstream(e.place(name), { at: { asOf } })).pairs,
    down: async (name: string, asOf?: string) =>
      (await varve.downstream(e.place(name), { at: { asOf } })).pairs,
    async renames(asOf?: string) {
      const query =
        'query ($at: At) { findings(at: $at, first: 1000) { items { kind message node { name namespace } } } }';
      const { items } = (await varve.graphql(query, { at: { asOf } })).findings;
      return items.filter(({ kind, node }) => kind === 'RENAMED' && node.namespace === e.namespace);
    },
  };
}

describe('replacement goes by the node', () => {
  test('a table that is replaced in a new folder has only its new source', async () => {
    await varve.send(...eventsOf('alias-keeps-old-source'));
    expect((await varve.upstream('corp.hr.staff')).pairs).toEqual(['feeds/staff_v2 > corp.hr.staff']);
    expect((await varve.downstream('feeds/staff_v1')).pairs).toEqual([]);
    expect((await varve.downstream('feeds/staff_v1', { lookback: 3650 })).edges).toMatchObject([
      { ended: true, validTo: '2026-03-02T02:00:00.000000Z' },
    ]);
  });

  test.each(['another job', 'a modeler'])(
    'where %s states the alias, also when the job turns back',
    async (who) => {
      const { run, folder, apply, dataset, namespace, up, down } = estate();
      await varve.send(
        run({ job: 'load', at: '2026-02-01', inputs: ['old'], outputs: ['/t'] }),
        run({ job: 'other', at: '2026-02-01', inputs: ['extra'], outputs: ['/t'] }),
        run({ job: 'load', at: '2026-02-02', inputs: ['new'], outputs: ['t'] }),
        run({ job: 'load', at: '2026-02-03', inputs: ['old'], outputs: ['/t'] }),
      );
      if (who === 'a modeler')
        await apply('m', { datasets: [dataset('t', { sameAs: [{ dataset: { namespace, name: '/t' } }] })] });
      else await varve.send(run({ job: 'reader', at: '2026-01-01', inputs: [folder('/t', 't')] }));
      expect(await up('t', '2026-02-02')).toEqual(['extra > t', 'new > t']);
      expect(await up('t')).toEqual(['extra > t', 'old > t']);
      expect(await down('new')).toEqual([]);
    },
  );

  test('a rewrite in place under another name ends nothing', async () => {
    const { run, folder, up, down } = estate();
    await varve.send(
      run({ job: 'load', at: '2026-02-01', inputs: ['raw'], outputs: [folder('/t', 't')] }),
      run({ job: 'load', at: '2026-02-02', inputs: ['t'], outputs: ['/t'] }),
      run({ job: 'load', at: '2026-02-03', inputs: ['/t'], outputs: ['t'] }),
    );
    expect(await up('t')).toEqual(['raw > t', 't > t']);
    expect(await down('raw')).toEqual(['raw > t', 't > t']);
  });

  test("the runs of one execution never end each other's edges, whichever names they use", async () => {
    const { run, folder, up, down } = estate();
    const write = (day: string, minute: string, from: string, to: string) =>
      run({ job: 'load', at: `${day}T02:${minute}:00Z`, parent: day, inputs: [from], outputs: [to] });
    await varve.send(
      run({ job: 'reader', at: '2026-01-01', inputs: [folder('/t', 't')] }),
      write('2026-02-01', '00', 'a', '/t'),
      write('2026-02-01', '10', 'b', 't'),
      write('2026-02-02', '00', 'a', '/t'),
      write('2026-02-02', '10', 'b', 't'),
      write('2026-02-03', '00', 'a', 't'),
      write('2026-02-03', '10', 'c', 't'),
      write('2026-02-04', '00', 'a', '/t'),
      write('2026-02-05', '00', 'a', '/t'),
    );
    expect(await up('t', '2026-02-01')).toEqual(['a > t', 'b > t']);
    expect(await up('t', '2026-02-02T02:05:00Z')).toEqual(['a > t', 'b > t']);
    expect(await down('a', '2026-02-02')).toEqual(['a > t', 't > reader']);
    expect(await up('t', '2026-02-03')).toEqual(['a > t', 'c > t']);
    // An execution with fewer runs than the one before may be incomplete.
    expect(await up('t', '2026-02-04')).toEqual(['a > t', 'c > t']);
    expect(await up('t', '2026-02-05')).toEqual(['a > t']);
  });

  test('a parent that lives for days has several executions', async () => {
    const { run, folder, up } = estate();
    const hours = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, '0'));
    const day = (date: string, from: string, to: string) =>
      hours.map((hour) =>
        run({ job: 'load', at: `${date}T${hour}:00:00Z`, parent: 'session', inputs: [from], outputs: [to] }),
      );
    await varve.send(
      run({ job: 'reader', at: '2026-01-01', inputs: [folder('/t', 't')] }),
      ...day('2026-02-01', 'old', '/t'),
      ...day('2026-02-02', 'new', 't'),
    );
    expect(await up('t', '2026-02-02T03:30:00Z')).toEqual(['new > t', 'old > t']);
    expect(await up('t', '2026-02-02')).toEqual(['new > t']);
  });

  test("a stream ends an earlier stream's edge under another name, and no batch run's", async () => {
    const { run, folder, up } = estate();
    const jobFacets = { jobType: { processingType: 'STREAMING', integration: 'SPARK' } };
    await varve.send(
      run({ job: 'load', at: '2026-02-01', inputs: ['backfill'], outputs: [folder('/t', 't')] }),
      run({ job: 'load', at: '2026-02-02', jobFacets, inputs: ['old'], outputs: ['/t'] }),
      run({ job: 'load', at: '2026-02-03', jobFacets, inputs: ['new'], outputs: ['t'] }),
    );
    expect(await up('t')).toEqual(['backfill > t', 'new > t']);
  });

  test('a rewrite in place under another name neither saves a replaced source nor ends the last', async () => {
    const { run, folder, up } = estate();
    const write = (day: string, from: string) =>
      run({ job: 'load', at: day, parent: day, inputs: [from], outputs: [folder('/t', 't')] });
    await varve.send(
      write('2026-02-01', 'old'),
      write('2026-02-02', 'new'),
      write('2026-02-02', 't'),
      write('2026-02-03', 't'),
      write('2026-02-04', 't'),
    );
    expect(await up('t', '2026-02-02')).toEqual(['new > t', 't > t']);
    expect(await up('t')).toEqual(['new > t', 't > t']);
  });

  test('an answer pinned to a commit of an earlier Varve keeps both sources', () =>
    withServer(async (old) => {
      await old.send(...eventsOf('alias-keeps-old-source'));
      const { commit } = await old.store();
      await rowsOf(old, 'ALTER TABLE commits DISABLE TRIGGER USER');
      await rowsOf(old, `UPDATE commits SET details = replace(details, '"queryRules"', '"other"')`);
      await old.send(...eventsOf('drop-not-shown'));
      expect((await old.upstream('corp.hr.staff', { at: { commit } })).pairs).toHaveLength(2);
      expect((await old.upstream('corp.hr.staff')).pairs).toHaveLength(1);
    }));
});

describe("a symlink's alias", () => {
  test('does not join two tables that were built under one staging name', async () => {
    await varve.send(...eventsOf('alias-merges-tables'));
    const chain = ['dw.payroll > out/payroll_report', 'raw/payroll > dw.payroll'];
    expect((await varve.downstream('raw/payroll')).pairs).toEqual(chain);
    expect(await varve.upstream('out/payroll_report')).toMatchObject({
      pairs: chain,
      gaps: ['raw/payroll: NO_WRITER'],
    });
    expect((await varve.downstream('raw/payroll', { at: { asOf: '2026-03-02T02:30:00Z' } })).pairs).toEqual([
      'raw/payroll > dw.scratch',
    ]);
  });

  test('does not join two tables that had one staging name, with no rename between them', async () => {
    const { run, folder, down } = estate();
    await varve.send(
      ...['orders', 'payroll'].flatMap((name, index) => [
        run({
          job: `stage ${name}`,
          at: `2026-02-0${index + 1}T01:00:00Z`,
          inputs: [`raw ${name}`],
          outputs: [folder(`/${name}`, 'tmp', change('CREATE'))],
        }),
        run({
          job: `use ${name}`,
          at: `2026-02-0${index + 1}T02:00:00Z`,
          inputs: [folder(`/${name}`, 'tmp')],
          outputs: [name],
        }),
      ]),
    );
    expect(await down('raw payroll')).toEqual(['raw payroll > tmp', 'tmp > payroll']);
    expect(await down('raw orders')).toEqual(['/orders > orders', 'raw orders > /orders']);
  });

  test.each([true, false])(
    'does not join two tables that had one folder (a DROP between them: %s)',
    async (drops) => {
      const { run, folder, up, down, node } = estate();
      await varve.send(
        run({
          job: 'one',
          at: '2026-02-01',
          inputs: ['a'],
          outputs: [folder('/x', 'loans', change('CREATE'))],
        }),
        run({ job: 'publish', at: '2026-02-02', inputs: [folder('/x', 'loans')], outputs: ['first'] }),
        ...(drops
          ? [run({ job: 'drop', at: '2026-02-03', outputs: [folder('/x', 'loans', change('DROP'))] })]
          : []),
        run({
          job: 'two',
          at: '2026-02-04',
          inputs: ['b'],
          outputs: [folder('/x', 'staff', change('CREATE'))],
        }),
        run({ job: 'publish', at: '2026-02-05', inputs: [folder('/x', 'staff')], outputs: ['second'] }),
      );
      expect(await up('first')).toEqual(['a > loans', 'loans > first']);
      expect(await down('a')).toEqual(['a > loans', 'loans > first']);
      expect(await down('b')).toEqual(['b > staff', 'staff > second']);
      expect(await node('/x', 'name droppedAt')).toEqual({ name: 'staff', droppedAt: null });
      expect(await node('loans', 'aliases { name } droppedAt')).toEqual({
        aliases: [],
        droppedAt: drops ? '2026-02-03T00:00:00.000000Z' : null,
      });
    },
  );

  test('ends with a DROP, so that files written to the folder later are not the table', async () => {
    const { run, folder, up, node } = estate();
    await varve.send(
      run({ job: 'one', at: '2026-02-01', inputs: ['a'], outputs: [folder('/x', 'loans')] }),
      run({ job: 'drop', at: '2026-02-03', outputs: [folder('/x', 'loans', change('DROP'))] }),
      run({ job: 'export', at: '2026-02-05', inputs: ['b'], outputs: ['/x'] }),
    );
    expect(await node('loans', 'aliases { name }', { asOf: '2026-02-02' })).toEqual({
      aliases: [{ name: '/x' }],
    });
    expect(await node('loans', 'aliases { name }', { asOf: '2026-02-04' })).toEqual({ aliases: [] });
    expect(await up('loans')).toEqual(['a > loans']);
    expect(await up('/x')).toEqual(['b > /x']);
  });

  test("is not made by a name in Flink's default catalog", async () => {
    await varve.send(...eventsOf('flink-symlinks'));
    expect(await varve.node('hr.salaries', 'name aliases { name }')).toEqual({
      name: 'hr.salaries',
      aliases: [],
    });
    expect((await varve.downstream('hr.salaries')).pairs).toEqual(['hr.salaries > hr.payroll']);
  });

  test.each([
    ['jdbc://db', '`default_catalog`.`default_database`.`src`'],
    ['spark://local', 'global_temp.src'],
    ['kafka://broker:9092', 'memory.db.src'],
  ])('is not made by a name that is local to a job: %s %s', async (namespace, name) => {
    const { run, down } = estate();
    const facets = { symlinks: { identifiers: [{ namespace, name, type: 'TABLE' }] } };
    await varve.send(
      ...['a', 'b'].map((job) =>
        run({
          job: `read ${job}`,
          at: '2026-02-01',
          inputs: [{ name: job, facets }],
          outputs: [`${job} out`],
        }),
      ),
    );
    expect(await down('a')).toEqual(['a > a out']);
  });
});

describe('a RENAME', () => {
  test.each(STYLES)(
    'carries an edge only until its job writes the new name from other inputs (%s)',
    async (style) => {
      const e = estate();
      const warehouse = new Warehouse(e, style);
      await varve.send(
        warehouse.load('load', '2026-02-01', 'erp', 'client'),
        warehouse.load('extra', '2026-02-02', 'shop', 'client'),
        warehouse.rename('ddl', '2026-02-03', 'client', 'person'),
        warehouse.load('load', '2026-02-04', 'erp', 'person'),
        warehouse.load('load', '2026-02-05', 'mdm', 'person'),
      );
      expect((await e.up('person', '2026-02-04')).join()).toContain('erp > ');
      expect(await e.up('person')).toEqual(['mdm > person', 'shop > person']);
      expect((await e.down('erp')).join()).not.toContain('person');
      expect((await varve.upstream(e.place('person'), { lookback: 3650 })).pairs).toContain('erp > person');
    },
  );

  test('carries an edge through a second rename only until its job writes the last name anew', async () => {
    const { run, renamed, up } = estate();
    await varve.send(
      run({ job: 'load', at: '2026-02-01', inputs: ['old'], outputs: ['x'] }),
      run({ job: 'ddl', at: '2026-02-02', outputs: [renamed('x', 'y')] }),
      run({ job: 'ddl', at: '2026-02-03', outputs: [renamed('y', 'z')] }),
      run({ job: 'load', at: '2026-02-04', inputs: ['new'], outputs: ['z'] }),
    );
    expect(await up('z', '2026-02-03')).toEqual(['old > x', 'x > y', 'y > z']);
    expect(await up('z')).toEqual(['new > z']);
  });

  test('is not an edge that its job has stopped showing', async () => {
    const { run, renamed, place } = estate();
    await varve.send(
      run({ job: 'ddl', at: '2026-01-02', outputs: [renamed('client', 'person')] }),
      run({ job: 'ddl', at: '2026-09-01', outputs: [renamed('staging', 'other')] }),
    );
    const query = 'query ($of: NodeRef!) { lineage(of: $of, direction: UPSTREAM) { edges { lastSeenAt } } }';
    expect((await varve.graphql(query, { of: place('person') })).lineage.edges).toEqual([
      { lastSeenAt: null },
    ]);
  });

  test('carries what the old name held, and nothing that is written to it later', async () => {
    await varve.apply(caseFile('rename-then-reuse', 'model.yaml'));
    await varve.send(...eventsOf('rename-then-reuse'));
    const at = { asOf: '2026-09-30' };
    expect([...new Set((await varve.upstream('anacredit', { at })).pairs)]).toEqual([
      'crm > party',
      'party > anacredit',
    ]);
    expect((await varve.downstream('webleads', { at })).pairs).toEqual(['webleads > customer']);
    expect((await varve.upstream('customer', { at })).pairs).toEqual(['webleads > customer']);
    expect((await varve.upstream('party', { at: { asOf: '2026-06-01' } })).pairs).toContain(
      'customer > party',
    );
  });

  test('carries field edges and earlier readers along, also where the same job refills the old name', async () => {
    const { run, renamed, namespace, up, down } = estate();
    const from = (name: string): Dataset => ({
      name: 'old',
      facets: { columnLineage: { fields: { x: { inputFields: [{ namespace, name, field: 'y' }] } } } },
    });
    await varve.send(
      run({ job: 'load', at: '2026-02-01', inputs: ['a'], outputs: [from('a')] }),
      run({ job: 'copy', at: '2026-02-02', inputs: ['old'], outputs: ['extract'] }),
      run({
        job: 'ddl',
        at: '2026-02-03',
        outputs: [
          {
            name: 'new',
            facets: { ...(renamed('old', 'new') as { facets: object }).facets, ...schema('x') },
          },
        ],
      }),
      run({ job: 'load', at: '2026-02-04', inputs: ['b'], outputs: [from('b')] }),
    );
    expect(await up('new.x')).toEqual(['a.y > new.x']);
    expect(await down('a')).toEqual(['a > new', 'new > extract']);
    expect(await down('b')).toEqual(['b > old']);
  });

  test('is no ordinary read where its event also lists the old folder as an input', async () => {
    const { run, folder, renamed, up } = estate();
    await varve.send(
      run({ job: 'load', at: '2026-02-01', inputs: ['a'], outputs: [folder('/old', 'old')] }),
      run({
        job: 'ddl',
        at: '2026-02-02',
        inputs: [folder('/old', 'old')],
        outputs: [renamed('old', 'new')],
      }),
      run({ job: 'other', at: '2026-02-03', inputs: ['b'], outputs: [folder('/old', 'old')] }),
    );
    expect(await up('new')).toEqual(['a > new']);
  });

  test.each(STYLES)('keeps apart two pipelines that share a staging name every day (%s)', async (style) => {
    const e = estate();
    const warehouse = new Warehouse(e, style);
    const days = ['01', '02', '03'].flatMap((day) =>
      ['orders', 'payroll'].flatMap((name, index) => {
        const at = (minute: number) => `2026-02-${day}T0${index}:0${minute}:00Z`;
        return [
          warehouse.load(`load ${name}`, at(1), `raw ${name}`, 'stg'),
          ...(warehouse.tables.has(name) ? [warehouse.drop('drop', at(2), name)] : []),
          warehouse.rename('rename', at(3), 'stg', name),
        ];
      }),
    );
    await varve.sendBatch(days);
    for (const asOf of ['2026-02-02T01:01:30Z', '2026-02-03T00:01:30Z', '2026-02-04'])
      expect(await e.up('orders', asOf)).toEqual(['raw orders > orders']);
    expect((await e.down('raw payroll')).join()).not.toContain('orders');
  });

  test.each(STYLES)('in a daily swap with a backup causes no churn (%s)', async (style) => {
    const e = estate();
    const warehouse = new Warehouse(e, style);
    const night = (day: number) => {
      const at = (hour: number) => `2026-02-${String(day).padStart(2, '0')}T0${hour}:00:00Z`;
      const hasOld = warehouse.tables.has('prod');
      return [
        warehouse.load('load', at(1), 'raw', 'stg'),
        ...(hasOld ? [warehouse.rename('swap', at(2), 'prod', 'backup')] : []),
        warehouse.rename('swap', at(2).replace(':00Z', ':01Z'), 'stg', 'prod'),
        ...(hasOld ? [warehouse.drop('tidy', at(3), 'backup')] : []),
        warehouse.load('patch', at(4), 'fixes', 'prod'),
        warehouse.load('publish', at(5), 'prod', 'report'),
      ];
    };
    await e.apply('m', {
      parties: e.parties('Risk'),
      datasets: ['prod', 'report'].map((name) => e.dataset(name, { owners: [e.id('Risk')] })),
    });
    await varve.sendBatch([1, 2, 3].flatMap(night));
    const owner = await signIn(varve, e.id('ann'), { roles: ['VIEWER'], parties: [e.id('Risk')] });
    const of = e.ref('report');
    await owner.graphql(
      'mutation ($of: NodeRef!) { attest(of: $of, at: { asOf: "2026-02-03T12:00:00Z" }) { current } }',
      { of },
    );
    const before = await varve.store();
    await varve.sendBatch([4, 5, 6].flatMap(night));

    expect((await varve.upstream(of)).nodes).toEqual(expect.arrayContaining(['raw', 'prod', 'fixes']));
    for (const time of ['01:30', '03:30', '04:30', '12:00']) {
      const at = { asOf: `2026-02-06T${time}:00Z` };
      const { attestation } = await e.node('report', 'attestation { changes { before after } }', at);
      expect({ [time]: attestation.changes }).toEqual({ [time]: [] });
      expect(await e.renames(at.asOf)).toEqual([]);
    }
    expect(await e.node('prod', 'droppedAt')).toEqual({ droppedAt: null });
    // Where each night has a new folder, that is news.
    if (style === 'plain' || style === 'spark') expect((await varve.store()).claims).toBe(before.claims);
  });

  test('of two tables that trade names in one run keeps the lineage of both', async () => {
    const { run, renamed, up } = estate();
    const night = (day: string) => [
      run({ job: 'load', at: `2026-02-${day}T01:00:00Z`, inputs: ['raw'], outputs: ['idle'] }),
      run({
        job: 'swap',
        at: `2026-02-${day}T02:00:00Z`,
        outputs: [renamed('live', 'tmp'), renamed('idle', 'live')],
      }),
      run({ job: 'swap', at: `2026-02-${day}T02:00:01Z`, outputs: [renamed('tmp', 'idle')] }),
    ];
    await varve.sendBatch(['01', '02', '03'].flatMap(night));
    expect(await up('live')).toEqual(expect.arrayContaining(['idle > live', 'raw > idle']));
    expect(await up('live', '2026-02-03T01:30:00Z')).toEqual(await up('live'));
  });
});

describe('a DROP', () => {
  describe.each(STYLES)('of a table that is then filled from its own copy (%s)', (style) => {
    test.each(['copied', 'renamed'])('keeps its sources when the copy is %s back', async (how) => {
      const e = estate();
      const warehouse = new Warehouse(e, style);
      await varve.send(
        warehouse.load('load', '2026-02-01', 'crm', 't'),
        warehouse.load('dedupe', '2026-02-02T01:00:00Z', 't', 'copy'),
        warehouse.drop('drop', '2026-02-02T02:00:00Z', 't'),
        how === 'copied'
          ? warehouse.load('restore', '2026-02-02T03:00:00Z', 'copy', 't')
          : warehouse.rename('restore', '2026-02-02T03:00:00Z', 'copy', 't'),
        warehouse.load('append', '2026-02-03', 'web', 't'),
        warehouse.drop('drop', '2026-02-04', 't'),
        warehouse.load('rebuild', '2026-02-05', 'mdm', 't'),
      );
      expect((await e.up('t', '2026-02-02')).join()).toContain('crm > ');
      expect((await e.up('t', '2026-02-03')).join()).toContain('crm > ');
      expect((await e.down('crm', '2026-02-03')).join()).toContain(' > t');
      expect(await e.up('t')).toEqual(['mdm > t']);
    });

    test('keeps its sources when a copy of the copy is swapped in', async () => {
      const e = estate();
      const warehouse = new Warehouse(e, style);
      await varve.send(
        warehouse.load('load', '2026-02-01', 'crm', 't'),
        warehouse.load('dedupe', '2026-02-02T01:00:00Z', 't', 'copy'),
        warehouse.load('sort', '2026-02-02T02:00:00Z', 'copy', 'sorted'),
        warehouse.rename('rename', '2026-02-02T03:00:00Z', 't', 'backup'),
        warehouse.rename('rename', '2026-02-02T04:00:00Z', 'sorted', 't'),
        warehouse.drop('drop', '2026-02-02T05:00:00Z', 'backup'),
      );
      expect((await e.up('t')).join()).toContain('crm > ');
    });
  });

  test('shows from its time on, in the API and on the command line', async () => {
    await varve.send(...eventsOf('drop-not-shown'));
    const name = 'adhoc.client_extract';
    expect(await varve.node(name, 'droppedAt', { asOf: '2026-03-04' })).toEqual({ droppedAt: null });
    expect(await varve.node(name, 'droppedAt')).toEqual({ droppedAt: '2026-03-05T02:00:00.000000Z' });
    const run = (...args: string[]) =>
      command(varve.location, [...args, '--url', varve.url], { env: { VARVE_API_KEY: varve.key } });
    expect((await run('show', name)).stdout).toMatch(/dropped +.*2026-03-05/);
    expect((await run('downstream', 'crm.client')).stdout).toMatch(/client_extract.*\n.*dropped/);
  });

  test('shows until a repeat writes the dataset again, and not for a run that failed', async () => {
    const { run, datasetEvent, node } = estate();
    const outputs = [{ name: 't', facets: change('DROP') }];
    const load = (at: string) => run({ job: 'load', at, inputs: ['a'], outputs: ['t'] });
    await varve.send(
      load('2026-02-01'),
      run({ job: 'drop', at: '2026-02-02', outputs }),
      run({ job: 'drop', at: '2026-02-03', outputs }),
      load('2026-02-04'),
      run({ job: 'drop', at: '2026-02-05', outputs, type: 'FAIL' }),
      datasetEvent('2026-02-06', outputs[0]),
      datasetEvent('2026-02-07', { name: 't', facets: change('CREATE') }),
    );
    const days = ['01', '03', '04', '05', '06', '07'].map((day) =>
      node('t', 'droppedAt', { asOf: `2026-02-${day}` }),
    );
    expect((await Promise.all(days)).map(({ droppedAt }) => droppedAt?.slice(8, 10))).toEqual([
      undefined,
      '02',
      undefined,
      undefined,
      '06',
      undefined,
    ]);
  });

  test("ends a job's edge once another job has made the dataset anew, however often it ran", async () => {
    const { run, up } = estate();
    const drop = (day: string) =>
      run({ job: 'drop', at: `2026-02-${day}`, outputs: [{ name: 't', facets: change('DROP') }] });
    const load = (job: string, day: string) =>
      run({ job: `load ${job}`, at: `2026-02-${day}T01:00:00Z`, inputs: [job], outputs: ['t'] });
    await varve.send(load('a', '01'), drop('02'), load('a', '02'), drop('03'), load('b', '03'));
    expect(await up('t', '2026-02-03T00:30:00Z')).toEqual(['a > t']);
    expect(await up('t')).toEqual(['b > t']);
  });
});

describe('governance', () => {
  async function renamedTable() {
    const e = estate();
    const { id, run, dataset } = e;
    await e.apply('old', {
      parties: e.parties('Risk', 'Sales'),
      terms: [e.term('client')],
      policies: [e.policy('pii', { propagates: 'downstream' })],
      datasets: [
        dataset('customer', {
          owners: [id('Risk')],
          terms: [id('client')],
          fields: [{ name: 'bsn', policies: [id('pii')] }],
        }),
      ],
    });
    await varve.send(
      run({ job: 'ddl', at: '2026-05-01T02:00:00Z', outputs: [e.renamed('customer', 'party')] }),
      run({ job: 'publish', at: '2026-05-02', inputs: ['party'], outputs: ['report'] }),
      run({ job: 'leads', at: '2026-08-01', inputs: ['web'], outputs: ['customer'] }),
    );
    const renamedFrom = [{ dataset: { namespace: e.namespace, name: 'customer' }, validFrom: '2026-05-01' }];
    const governanceOf = async (name: string, asOf?: string) => {
      const node = await e.node(
        name,
        'owners { party { name } } terms { name } policies { policy { name } }',
        { asOf },
      );
      return [
        ...node.owners.map(({ party }) => party),
        ...node.terms,
        ...node.policies.map(({ policy }) => policy),
      ].map((one) => one.name);
    };
    return {
      ...e,
      governanceOf,
      model: { model: id('new'), validFrom: '2026-05-01', datasets: [dataset('party', { renamedFrom })] },
    };
  }

  test('stays with the old name when an event renames it, which is a finding', async () => {
    const { governanceOf, renames } = await renamedTable();
    expect(await governanceOf('customer')).toEqual(['Risk', 'client', 'pii']);
    expect(await governanceOf('party')).toEqual([]);
    expect(await renames('2026-04-30')).toEqual([]);
    expect(await renames()).toMatchObject([
      { node: { name: 'customer' }, message: expect.stringContaining('renamed to party on 2026-05-01') },
    ]);
  });

  test("moves with a modeler's renamedFrom from its date, and the old name is free", async () => {
    const { governanceOf, renames, model, apply, dataset, id } = await renamedTable();
    await varve.apply(model);
    expect(await governanceOf('customer', '2026-04-30')).toEqual(['Risk', 'client', 'pii']);
    expect(await governanceOf('party')).toEqual(['Risk', 'client', 'pii']);
    expect(await governanceOf('party.bsn')).toEqual(['Risk', 'pii']);
    expect(await governanceOf('report')).toEqual(['pii']);
    expect(await governanceOf('customer')).toEqual([]);
    await apply('leads', {
      validFrom: '2026-08-01',
      datasets: [dataset('customer', { owners: [id('Sales')] })],
    });
    expect(await governanceOf('customer')).toEqual(['Sales']);
    expect(await renames()).toEqual([]);

    const { modelFile } = await varve.graphql('query ($model: String!) { modelFile(model: $model) }', {
      model: model.model,
    });
    expect(modelFile).toContain('renamedFrom');
    expect((await varve.apply(modelFile, { dryRun: true })).changes).toEqual([]);
  });

  test('is moved only with the approval of those who answer for the old name', async () => {
    const { model, id } = await renamedTable();
    const author = await signIn(varve, id('bob'), { roles: ['MODELER'] });
    const outsider = await signIn(varve, id('eve'), { roles: ['APPROVER'] });
    const owner = await signIn(varve, id('ann'), { roles: ['APPROVER'], parties: [id('Risk')] });
    const { proposal } = await author.submit(model);
    await expect(outsider.approve(proposal)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    expect(await owner.approve(proposal)).toMatchObject({ reviewed: true });
  });

  test('is not moved by a renamedFrom with no date, or of the dataset itself', async () => {
    const { apply, dataset, namespace } = estate();
    const from = (name: string, validFrom?: string) => ({
      datasets: [dataset('a', { renamedFrom: [{ dataset: { namespace, name }, validFrom }] })],
    });
    await expect(apply('m', from('b'))).rejects.toThrow('validFrom');
    await expect(apply('m', from('a', '2026-02-01'))).rejects.toThrow('renamed from itself');
  });
});
