import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedServer } from '../support/server.js';
import { parentsOf, type Producer, producer, received, trace } from './producer.js';

const REPORT_EDGES = [
  'bank.main.country_totals > bank.main.country_report',
  'bank.main.customers > bank.main.country_totals',
  'bank.main.payments > bank.main.settled_payments',
  'bank.main.settled_payments > bank.main.country_totals',
];

describe('dbt-ol', () => {
  const varve = sharedServer();
  const totalsJob = 'bank.main.bank.country_totals.build.run';
  let dbt: Producer;
  beforeAll(async () => {
    dbt = await producer('dbt');
    await dbt.run(varve);
  });

  test('the events of the command, its models and its tests are taken with no warning', async () => {
    const { types, warnings } = await received(varve);
    expect(types).toEqual({
      'dbt-run-bank': ['START', 'COMPLETE'],
      'bank.main.bank.settled_payments.build.run': ['START', 'COMPLETE'],
      'bank.main.bank.country_totals.build.run': ['START', 'COMPLETE'],
      'bank.main.bank.country_totals.build.test': ['START', 'COMPLETE'],
      'bank.main.bank.country_report.build.run': ['START', 'COMPLETE'],
      'bank.main.bank.large_countries.build.run': ['START', 'COMPLETE'],
    });
    expect(warnings).toEqual([]);
  });

  test('a model is traced to the seeds, which only column lineage names', async () => {
    expect(await trace(varve, 'bank.main.country_report')).toEqual(REPORT_EDGES);
  });

  test('a field is traced through a view', async () => {
    expect(
      await trace(varve, { name: 'bank.main.country_totals', field: 'total' }, { directOnly: true }),
    ).toEqual([
      'bank.main.payments.cents > bank.main.settled_payments.amount',
      'bank.main.settled_payments.amount > bank.main.country_totals.total',
    ]);
  });

  test('a model that reads through a common table expression is fed by the table behind it', async () => {
    expect(await trace(varve, 'bank.main.large_countries', { depth: 1 })).toContain(
      'bank.main.country_totals > bank.main.large_countries',
    );
  });

  // dbt-ol's column lineage gives the expression's name as a dataset.
  test('a common table expression is no dataset', async () => {
    expect(await trace(varve, 'bank.main.large_countries', { depth: 1 })).toEqual([
      'bank.main.country_totals > bank.main.large_countries',
    ]);
  });

  test("a model has its descriptions, and runs under dbt's command", async () => {
    expect(await varve.node('bank.main.country_totals', 'description fields { name description }')).toEqual({
      description: "Settled payments by the customer's country.",
      fields: [
        { name: 'country', description: 'A two-letter code.' },
        { name: 'total', description: 'In euros.' },
      ],
    });
    expect(await parentsOf(varve, totalsJob)).toEqual(['runs under dbt-run-bank']);
  });

  test('a second build adds events and no claim', async () => {
    const before = await varve.store();
    await dbt.run(varve);
    expect(await varve.store()).toMatchObject({ events: before.events * 2, claims: before.claims });
  });

  test('DuckDB has installed no extension', () => {
    expect(existsSync(join(dbt.folder, '.duckdb/extensions'))).toBe(false);
  });
});

describe('dbt-ol with structured logs', () => {
  const varve = sharedServer();
  let output: string;
  beforeAll(async () => {
    output = await (await producer('dbt')).run(varve, ['--consume-structured-logs']);
  });

  test('every event that it sent is taken with no warning', async () => {
    const { types, warnings } = await received(varve);
    expect(output).toContain(`Emitted ${Object.values(types).flat().length} OpenLineage events`);
    expect(warnings).toEqual([]);
  });

  test('the models have the same edges, and the seeds have writers', async () => {
    expect(await trace(varve, 'bank.main.country_report')).toEqual([
      ...REPORT_EDGES,
      'seed.bank.customers > bank.main.customers',
      'seed.bank.payments > bank.main.payments',
    ]);
  });

  test('a statement runs under its model, and the model under the command', async () => {
    expect(await parentsOf(varve, 'model.bank.country_totals.sql.1')).toEqual([
      'runs under model.bank.country_totals',
    ]);
    expect(await parentsOf(varve, 'model.bank.country_totals')).toEqual(['runs under dbt-run-bank']);
  });
});

// With structured logs dbt sends each statement that it runs, so Varve sees the merge, the renames and the drops.
describe('dbt-ol, building a table again', () => {
  const varve = sharedServer();
  const table = 'bank.main.latest';
  let dbt: Producer;
  const build = async (source: string, ...args: string[]) => {
    const model = `{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
      select id from {{ ref('${source}') }}
      {% if is_incremental() %} where id >= (select max(id) from {{ this }}) {% endif %}`;
    writeFileSync(join(dbt.folder, 'models/latest.sql'), model);
    await dbt.run(varve, ['--consume-structured-logs', '--select', '+latest', ...args]);
    return (await received(varve)).text;
  };
  const sources = async () =>
    (await varve.upstream(table)).nodes.filter((name) => name.startsWith('bank.main.'));
  beforeAll(async () => {
    dbt = await producer('dbt');
    await build('payments');
  });

  test('a merge in place keeps its source', async () => {
    expect(await build('payments')).toMatch(/merge into/i);
    expect(await sources()).toEqual([table, 'bank.main.payments']);
  });

  test('a full refresh from another source renames and drops the old table, and only the new source is left', async () => {
    const sent = await build('customers', '--full-refresh');
    expect(sent).toMatch(/rename to \W*latest__dbt_backup/i);
    expect(sent).toMatch(/drop table if exists \S*latest__dbt_backup/i);
    expect(await sources()).toEqual(['bank.main.customers', table]);
    expect(await varve.node(table, 'droppedAt aliases { name }')).toEqual({ droppedAt: null, aliases: [] });
  });
});
