import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTestServer, type TestServer, withServer } from '../support/server.js';
import { describeWithPublicFiles, PUBLIC } from '../support/shared.js';

const NO_RUN_ID = 'openlineage/proxy_event_no_run_id.ndjson';
const files = existsSync(PUBLIC)
  ? readdirSync(PUBLIC, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ndjson'))
  : [];
const linesOf = (file: string) => readFileSync(join(PUBLIC, file), 'utf8').trim().split('\n');

/** Sends the lines as they are, so that no number or time is respelled on the way. */
async function load(varve: TestServer, file: string) {
  const refusals: string[] = [];
  for (const line of linesOf(file)) {
    const { status, text } = await varve.post('/api/v1/lineage').send(line);
    if (status !== 201) refusals.push(`${status} ${text}`);
  }
  return refusals;
}

describeWithPublicFiles('the public OpenLineage samples', () => {
  let varve: TestServer;
  const loaded = new Set<string>();

  /** Tests of one file share a store, which is empty but for that file: the files reuse run ids and names. */
  function inFile(file: string, tests: () => void) {
    loaded.add(file);
    describe(file, () => {
      let refusals: string[];
      beforeAll(async () => {
        varve = await startTestServer();
        refusals = await load(varve, file);
      });
      afterAll(() => varve.stop());

      test('every event is taken', async () => {
        expect(refusals).toEqual([]);
        expect(await varve.store()).toMatchObject({ events: new Set(linesOf(file)).size });
      });
      tests();
    });
  }

  inFile('compatibility-tests/spark_dataproc_simple_producer_test_complete.ndjson', () => {
    const app = 'cl_i_test_application';
    const writersOf = async (name: string, asOf?: string) =>
      (await varve.upstream(name, { at: { asOf }, depth: 1 })).edges
        .map((edge) => edge.via ?? edge.from)
        .sort();

    test('one job name that drops two tables keeps both, and writes neither', async () => {
      const { events } = await varve.graphql(
        `{ events(of: { name: "${app}.drop_table" }) { items { runId } } }`,
      );
      expect(new Set(events.items.map(({ runId }) => runId)).size).toBe(2);
      expect((await varve.lineage(`${app}.drop_table`, 'BOTH')).pairs).toEqual([]);
      for (const table of ['t1', 't2']) {
        const node = await varve.node(`/user/hive/warehouse/${table}`, 'name', {
          asOf: '2024-10-17T09:18:15Z',
        });
        expect(node).toEqual({ name: `default.${table}` });
      }
    });

    test('a table that is dropped and created again has the writers and schema that follow', async () => {
      expect(await writersOf('/user/hive/warehouse/t1', '2024-10-17T09:18:16Z')).toEqual([]);
      expect(await writersOf('default.t1')).toEqual([
        `${app}.execute_create_table_command.warehouse_t1`,
        `${app}.execute_insert_into_hive_table.warehouse_t1`,
      ]);
      expect(await varve.node('default.t1', 'fields { name }')).toEqual({
        fields: [{ name: 'a' }, { name: 'b' }],
      });
    });

    test('aliases in two namespaces add up, and each finds the one node', async () => {
      const names = [
        { namespace: 'hdfs://dataproc-producer-test-m/user/hive/warehouse', name: 'default.t1' },
        { namespace: 'hdfs://dataproc-producer-test-m', name: '/user/hive/warehouse/t1' },
        { namespace: 'hive://dataproc-producer-test-m:9083', name: 'default.t1' },
      ];
      for (const name of names) {
        const { aliases, ...node } = await varve.node(name, 'namespace name aliases { namespace name }');
        expect(node).toEqual(names[0]);
        expect(aliases.toSorted((a, b) => a.namespace.localeCompare(b.namespace))).toEqual(names.slice(1));
      }
    });

    test('the outer run of a create-table-as-select does not cancel the edge of the inner', async () => {
      expect((await varve.downstream('default.t1')).edges).toMatchObject([
        { to: 'default.t2', via: `${app}.execute_insert_into_hive_table.warehouse_t2`, validTo: null },
      ]);
      expect((await varve.upstream({ name: 'default.t2', field: 'a' }, { depth: 1 })).pairs).toContain(
        'default.t1.a > default.t2.a',
      );
    });

    test('a time with its trailing zeros trimmed is read as a number', async () => {
      const { events } = await varve.graphql(
        `{ events(of: { name: "${app}.drop_table" }) { items { at } } }`,
      );
      expect(events.items.at(-1).at).toBe('2024-10-17T09:18:11.500000Z');
    });

    test('an application run whose processing type is NONE is a job with no edge', async () => {
      expect(await varve.lineage(app, 'BOTH')).toMatchObject({ nodes: [app], pairs: [] });
    });

    test('the events of its shorter sibling are duplicates', async () => {
      const before = await varve.store();
      expect(await load(varve, 'compatibility-tests/spark_dataproc_simple_producer_test.ndjson')).toEqual([]);
      expect(await varve.store()).toEqual(before);
    });
  });

  inFile('marquez/apples.ndjson', () => {
    test('a job that really changes its inputs keeps no stale edge', async () => {
      const shared = ['apple.filling > apple.pie', 'apples > apple.filling', 'cinnamon > apple.filling'];
      const before = await varve.upstream('apple.pie', { at: { asOf: '2020-10-01' } });
      expect(before.pairs).toEqual([...shared, 'red.delicious > apples']);
      const now = await varve.upstream('apple.pie');
      expect(now.pairs).toEqual([...shared, 'crab.apples > apples', 'sugar > apple.filling']);
    });
  });

  inFile('compatibility-tests/spark_dataproc_bigquery_shakespare.ndjson', () => {
    const [source, output] = ['bigquery-public-data.samples.shakespeare', '/tmp/outputs/1729097570970'];

    test('a stamped job and path give a graph under those names', async () => {
      expect((await varve.upstream(output)).edges).toMatchObject([
        {
          from: source,
          via: 'shakespeare_on_spark.adaptive_spark_plan.outputs_1729097570970',
          provisional: false,
        },
      ]);
    });

    test('column lineage on events without inputs gives the same edges as the rest of the run', async () => {
      expect((await varve.upstream({ name: output, field: 'sum(word_count)' })).pairs).toEqual([
        `${source}.word > ${output}.sum(word_count)`,
        `${source}.word_count > ${output}.sum(word_count)`,
      ]);
    });
  });

  inFile('marquez/seed_food_delivery.ndjson', () => {
    test('a column source that no event lists as an input is an edge all the same', async () => {
      const sent = linesOf('marquez/seed_food_delivery.ndjson').map((line) => JSON.parse(line));
      const listed = sent
        .flatMap(({ inputs = [], outputs = [] }) => [...inputs, ...outputs])
        .map(({ name }) => name);
      const { fields } = sent[18].outputs[0].facets.columnLineage;
      const [[field, source], ...others] = Object.keys(fields)
        .flatMap((name) => fields[name].inputFields.map((input) => [name, input]))
        .filter(([, input]) => !listed.includes(input.name));
      expect(others.filter(([, input]) => input.name !== source.name)).toEqual([]);

      const name = 'public.delivery_7_days';
      expect((await varve.upstream(name, { depth: 1 })).pairs).toContain(`${source.name} > ${name}`);
      expect((await varve.upstream({ name, field }, { depth: 1 })).pairs).toContain(
        `${source.name}.${source.field} > ${name}.${field}`,
      );
    });

    test('an empty COMPLETE confirms what its START named', async () => {
      expect((await varve.upstream('public.top_delivery_times', { depth: 1 })).edges).toMatchObject([
        { from: 'public.delivery_7_days', provisional: false, validFrom: '2020-02-22T22:58:02.000000Z' },
      ]);
    });
  });

  inFile('compatibility-tests/airflow.ndjson', () => {
    test('runs with empty STARTs make a chain across stores', async () => {
      expect((await varve.upstream('result.csv')).pairs).toEqual([
        'copied.csv > mock-project.test.upload',
        'mock-project.test.upload > mock-project.test.upload_cp',
        'mock-project.test.upload_cp > result.csv',
        'test.csv > mock-project.test.upload',
      ]);
    });

    test('events 13 microseconds apart stay apart', async () => {
      const at = { asOf: '2024-11-26T13:10:41.007310Z' };
      expect((await varve.upstream('to_be_deleted.txt', { at })).edges).toMatchObject([
        { provisional: false, validFrom: '2024-11-26T13:10:41.007302Z' },
      ]);
      expect((await varve.upstream('uploaded_file.txt', { at })).edges).toMatchObject([
        { provisional: true, validTo: '2024-11-26T13:10:41.007315Z' },
      ]);
    });

    test('an owner of three stars is kept as sent, and makes nobody accountable', async () => {
      expect(await varve.node('BQ.upload', 'observedOwners { name } owners { role }')).toEqual({
        observedOwners: [{ name: '***' }],
        owners: [],
      });
    });
  });

  inFile('openlineage/dbt_fail.ndjson', () => {
    const dataset = (name: string) => `random-gcp-project.dbt_test1.${name}`;

    test('a FAIL at the instant of its START, and without its output, leaves a provisional edge', async () => {
      expect((await varve.upstream(dataset('test_second_parallel_dbt_model'))).edges).toMatchObject([
        { from: dataset('source_table'), provisional: true, validTo: null },
      ]);
    });
  });

  inFile('compatibility-tests/cll.ndjson', () => {
    test('tables under /tmp are real tables', async () => {
      expect((await varve.upstream('/tmp/cll_test/tbl1', { depth: 1 })).pairs).toEqual([
        'default.cll_source1 > default.tbl1',
        'default.cll_source2 > default.tbl1',
      ]);
    });
  });

  inFile('marquez/listener.ndjson', () => {
    test('inputs and outputs added on COMPLETE join those named before', async () => {
      const file = (name: string) => `file://localhost/${name}.txt`;
      expect((await varve.lineage('myjob', 'BOTH')).pairs).toEqual(
        [1, 2, 3].flatMap((i) => [1, 2].map((o) => `${file(`in_file${i}`)} > ${file(`out_file${o}`)}`)),
      );
    });
  });

  for (const file of files.filter((file) => !loaded.has(file) && file !== NO_RUN_ID)) inFile(file, () => {});

  test('the event with no run id is refused, and the answer names the field', () =>
    withServer(async (empty) => {
      expect(await load(empty, NO_RUN_ID)).toEqual([expect.stringMatching(/^400 .*run\.runId/)]);
      expect(await empty.store()).toMatchObject({ events: 0 });
    }));
});
