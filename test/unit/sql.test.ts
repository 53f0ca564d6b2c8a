import { readEvent } from '#openlineage';
import { SqlInference } from '#sql';
import { type Dataset, eventsIn, schema } from '../support/events.js';

const inference = new SqlInference();
afterAll(() => inference.stop());

const orders = { name: 'shop.raw.orders', facets: schema('id', 'amount', 'customer') };
const customers = { name: 'shop.raw.customers', facets: schema('customer', 'email') };
const totals = { name: 'shop.mart.totals', facets: schema('key', 'total') };
const bare = [orders.name, customers.name];

/** Each inferred edge as `table.column > column`, with `*` for the whole output and the subtype of an indirect one. */
async function inferred(query: string, inputs: Dataset[] = [orders, customers], output: Dataset = totals) {
  const sent = eventsIn('postgres://db:5432').run({
    job: 'job',
    at: '2026-01-01',
    inputs,
    outputs: [output],
    jobFacets: { sql: { query } },
  });
  const { statement } = await inference.enrich(readEvent(JSON.stringify(sent)));
  const table = (id: string) =>
    statement.nodes
      .find((node) => node.id === id)!
      .name.split('.')
      .at(-1);
  return (statement.inferred ?? [])
    .flatMap((link) =>
      link.mappings.map(({ from, to, how }) => {
        const indirect = how.filter(({ direct }) => !direct).map(({ subtype }) => ` ${subtype}`);
        return `${table(link.from)}.${from} > ${to ?? '*'}${indirect.join('')}`;
      }),
    )
    .sort();
}

test.each([
  ['a bare query, as dbt sends', 'select id as key, amount * 2 as total from "shop"."raw"."orders"'],
  [
    'INSERT with a list of columns',
    'insert into mart.totals (total, key) select sum(amount), max(id) from raw.orders',
  ],
  ['INSERT in the order of the schema', 'insert into totals select id, -amount from orders'],
  ['INSERT after WITH', 'with o as (select * from raw.orders) insert into totals select id, amount from o'],
  ['CREATE TABLE AS', 'create table mart.totals as (select id as key, amount as total from raw.orders)'],
  [
    'CREATE VIEW with names',
    'create or replace view mart.totals ("key", total) as select id, amount + 1 from raw.orders',
  ],
  ['SELECT INTO', 'select id as key, amount as total into mart.totals from raw.orders'],
  ['a subquery', 'select k as key, t as total from (select id k, amount t from raw.orders) s'],
  ['UNION', 'insert into totals select id, 0 from orders union all select 0, amount from orders'],
  [
    'a script',
    "begin; delete from totals where key = '1'; insert into totals select id, amount from orders; commit",
  ],
  ['other letter case', 'SELECT ID AS KEY, AMOUNT AS TOTAL FROM RAW.ORDERS'],
])('%s', async (_form, query) => {
  expect(await inferred(query)).toEqual(['orders.amount > total', 'orders.id > key']);
});

test('joins, filters and groups are indirect and bear on the whole output, also from inside a CTE', async () => {
  const query = `with big as (select * from raw.orders where amount > 100)
    select email as key, count(*) as total from big join raw.customers c on c.customer = big.customer group by email`;
  expect(await inferred(query)).toEqual([
    'customers.customer > * JOIN',
    'customers.email > * GROUP_BY',
    'customers.email > key',
    'orders.amount > * FILTER',
    'orders.customer > * JOIN',
  ]);
});

test('UPDATE and MERGE', async () => {
  expect(
    await inferred('update mart.totals t set total = o.amount from raw.orders o where o.id = t.key'),
  ).toEqual(['orders.amount > total', 'orders.id > * FILTER']);
  const merge = `merge into mart.totals t using raw.orders o on t.key = o.id
    when matched and o.customer is null then delete
    when matched then update set total = o.amount
    when not matched then insert ("key", total) values (o.id, 0)`;
  expect(await inferred(merge)).toEqual([
    'orders.amount > total',
    'orders.customer > * FILTER',
    'orders.id > * JOIN',
    'orders.id > key',
  ]);
});

test('a correlated subquery depends on the columns of both queries', async () => {
  const query =
    'select id as key from raw.orders o where exists (select 1 from raw.customers c where c.email = o.customer)';
  expect(await inferred(query)).toEqual([
    'customers.email > * FILTER',
    'orders.customer > * FILTER',
    'orders.id > key',
  ]);
});

test('an UPDATE that fills one column from another of its own has that edge', async () => {
  expect(await inferred('update mart.totals t set total = t.key + o.amount from raw.orders o')).toEqual([
    'orders.amount > total',
    'totals.key > total',
  ]);
});

test('an output may keep the name of the column that it is made from', async () => {
  expect(await inferred('select sum(amount) as amount from raw.orders', [orders], 'out')).toEqual([
    'orders.amount > amount',
  ]);
});

test('a star is expanded by the schema', async () => {
  expect(await inferred('select * from raw.customers', [customers], 'copy')).toEqual([
    'customers.customer > customer',
    'customers.email > email',
  ]);
});

test('qualified columns need no schema', async () => {
  expect(await inferred('select o.id, c.email from orders o cross join customers c', bare, 'out')).toEqual([
    'customers.email > email',
    'orders.id > id',
  ]);
});

test.each<[string, string, Dataset[]?, Dataset?]>([
  ['does not parse', 'selec id frm (orders'],
  ['nests past all reason', `select ${'('.repeat(3000)}id${')'.repeat(3000)} from orders`],
  ['has a star and no schema', 'select * from raw.orders', bare],
  [
    'has a column that could be of two tables',
    'select o.amount + fee as total from orders o, customers c',
    bare,
  ],
  ['fills columns whose order is not known', 'insert into out select id from orders', [orders], 'out'],
  [
    'reads a table that the event does not name',
    'select o.id as key, r.rate as total from orders o, rates r',
  ],
  [
    'gives an output the name of another column',
    'insert into totals select id * 2 as amount, amount from orders',
  ],
  [
    'swaps two names',
    'with o as (select id as amount, amount as id from orders) insert into totals select id, amount from o',
  ],
  [
    'renames by a list on a CTE',
    'with o (amount, id) as (select id, amount from orders) insert into totals select id, amount from o',
  ],
  [
    'renames by a list on a subquery',
    'insert into totals select id, amount from (select id, amount from orders) o (amount, id)',
  ],
  ['also calls a procedure', 'insert into totals select id, amount from orders; call adjust_totals()'],
])('SQL that %s gives nothing rather than a guess', async (_problem, query, ...datasets) => {
  expect(await inferred(query, ...datasets)).toEqual([]);
});
