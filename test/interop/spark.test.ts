import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedServer } from '../support/server.js';
import { jar, recipeOf } from './install.js';
import { parentsOf, producer, received, trace } from './producer.js';

describe('PySpark with the OpenLineage listener', () => {
  const varve = sharedServer();
  let folder: string;
  let output: string;
  beforeAll(async () => {
    const coordinates = readFileSync(join(recipeOf('spark'), 'listener.txt'), 'utf8').trim();
    const [spark, listener] = await Promise.all([producer('spark'), jar(coordinates)]);
    folder = spark.folder;
    output = await spark.run(varve, [], { OPENLINEAGE_SPARK_JAR: listener });
  });

  test('no event is refused or warned of, and none holds the key', async () => {
    const { types, warnings, text } = await received(varve);
    expect(output).not.toMatch(/ERROR EventEmitter|OpenLineageClientException/);
    expect(types.payments).toEqual(['START', 'COMPLETE']);
    expect(warnings).toEqual([]);
    expect(text).not.toContain(varve.key);
  });

  test.each(['settled', 'totals'])('the Hive table %s and its path are one node', async (table) => {
    const path = { namespace: 'file', name: `${folder}/warehouse/${table}` };
    const byPath = await varve.node(path, 'id name aliases { namespace name }');
    expect(byPath).toMatchObject({ name: `default.${table}`, aliases: [path] });
    expect(await varve.node(`default.${table}`, 'id')).toEqual({ id: byPath.id });
  });

  test('a table that is written by name and read by path joins the chain', async () => {
    expect(await trace(varve, `${folder}/export`)).toEqual([
      `${folder}/payments.csv > default.settled`,
      'default.settled > default.totals',
      `default.totals > ${folder}/export`,
    ]);
  });

  test('a field is traced to the file, with what filters and groups it', async () => {
    expect(await trace(varve, { name: `${folder}/export`, field: 'total' })).toEqual([
      `${folder}/payments.csv.cents > default.settled.amount`,
      `${folder}/payments.csv.country > default.settled.country`,
      `${folder}/payments.csv.status > default.settled.amount (indirect)`,
      `${folder}/payments.csv.status > default.settled.country (indirect)`,
      'default.settled.amount > default.totals.total',
      'default.settled.country > default.totals.total (indirect)',
      `default.totals.total > ${folder}/export.total`,
    ]);
  });

  test('a hashed field is marked as masked', async () => {
    expect(await trace(varve, { name: 'default.settled', field: 'customer' }, { directOnly: true })).toEqual([
      `${folder}/payments.csv.email > default.settled.customer (masking)`,
    ]);
  });

  test('a table that is rewritten in place keeps its source', async () => {
    expect(await trace(varve, 'default.balances', { depth: 1 })).toEqual([
      'default.balances > default.balances',
      'default.settled > default.balances',
    ]);
  });

  test('two tables that were renamed from one staging name each have only their own source', async () => {
    expect(await trace(varve, 'default.customers', { depth: 1 })).toEqual([
      'default.settled > default.customers',
    ]);
    expect(await trace(varve, 'default.countries', { depth: 1 })).toEqual([
      'default.totals > default.countries',
    ]);
  });

  test('a table that is dropped and created again has only its new source, and is not shown as dropped', async () => {
    expect(await trace(varve, 'default.sample', { depth: 1 })).toEqual(['default.totals > default.sample']);
    expect(await varve.node('default.sample', 'droppedAt')).toEqual({ droppedAt: null });
    expect(await varve.node('default.customers', 'droppedAt')).toEqual({ droppedAt: expect.any(String) });
  });

  test('a table has its schema, and its writer runs under the application', async () => {
    expect((await varve.node('default.totals', 'fields { name type }')).fields).toEqual([
      { name: 'country', type: 'string' },
      { name: 'total', type: 'double' },
    ]);
    const writer = 'payments.execute_create_hive_table_as_select_command.default_totals';
    expect(await parentsOf(varve, writer)).toEqual(['runs under payments']);
  });
});
