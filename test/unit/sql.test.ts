import { readEvent } from '#openlineage';
import { SqlInference } from '#sql';
import { type Dataset, eventsIn, schema } from '../support/events.js';

const inference = new SqlInference();
afterAll(() => inference.stop());

const orders = { name: 'shop.raw.orders', facets: schema('id', 'amount', 'customer') };
const customers = { name: 'shop.raw.customers', facets: schema('customer', 'email') };
const totals = { name: 'shop.mart.totals', facets: schema('key', 'total') };
const bare = [orders.name, customers.name];

async function statementOf(
  query: string,
  inputs: Dataset[],
  outputs: Dataset[],
  namespace = 'postgres://db:5432',
) {
  const sent = eventsIn(namespace).run({
    job: 'job',
    at: '2026-01-01',
    inputs,
    outputs,
    jobFacets: { sql: { query } },
  });
  const { statement } = await inference.enrich(readEvent(JSON.stringify(sent)));
  const nameOf = (id: string) => statement.nodes.find((node) => node.id === id)!.name;
  return { statement, nameOf, table: (id: string) => nameOf(id).split('.').at(-1) };
}

/**
 * Each inferred edge as `table.column > column`, with `*` for the whole output and the subtype of an indirect one.
 * `table.?` stands for a coarse mark.
 */
async function inferred(
  query: string,
  inputs: Dataset[] = [orders, customers],
  output: Dataset = totals,
  namespace?: string,
) {
  const { statement, table } = await statementOf(query, inputs, [output], namespace);
  return (statement.inferred ?? [])
    .flatMap((link) => [
      ...link.mappings.map(({ from, to, how }) => {
        const indirect = how.filter(({ direct }) => !direct).map(({ subtype }) => ` ${subtype}`);
        return `${table(link.from)}.${from} > ${to ?? '*'}${indirect.join('')}`;
      }),
      ...(link.coarse ?? []).map((to) => `${table(link.from)}.? > ${to ?? '*'}`),
    ])
    .sort();
}

const inDialect = (dialect: string, query: string, inputs?: Dataset[], output?: Dataset) =>
  inferred(query, inputs, output, `${dialect}://db`);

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
  expect(await inferred(query, undefined, totals.name)).toEqual([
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
  ['fills columns whose order is not known', 'insert into out select id from orders', [orders], 'out'],
  [
    'reads a table that the event does not name',
    'select o.id as key, r.rate as total from orders o, rates r',
  ],
  ['copies a whole row and has no schema', 'select row_to_json(o) as total from orders o', bare],
  ['stacks stars and has no schema', 'select * from orders union select * from customers', bare],
  [
    'deletes inside a CTE',
    'with d as (delete from orders returning *) insert into totals select id, amount from d',
  ],
  ['reads a temporary table that it did not make', 'insert into totals select id, amount from pg_temp.t'],
  [
    'reads a function that may read any table',
    'insert into totals select o.id, f.v from orders o, rates_on(o.id) f',
  ],
  [
    'doubles its columns again and again',
    `select * from ${'(select *, * from '.repeat(15)}orders${') s'.repeat(15)}`,
  ],
  ['also calls a procedure', 'insert into totals select id, amount from orders; call adjust_totals()'],
])('SQL that %s gives nothing rather than a guess', async (_problem, query, ...datasets) => {
  expect(await inferred(query, ...datasets)).toEqual([]);
});

test.each([
  ['postgres', 'insert into totals select id as amount, amount from orders'],
  [
    'postgres',
    'with o as (select id as amount, amount as id from orders) insert into totals select amount, id from o',
  ],
  [
    'postgres',
    'with o (amount, id) as (select id, amount from orders) insert into totals select amount, id from o',
  ],
  ['postgres', 'insert into totals select amount, id from (select id, amount from orders) o (amount, id)'],
  ['postgres', 'with final as (select id as key, amount as total from shop.raw.orders) select * from final'],
  [
    'postgres',
    'insert into totals select shop.raw.orders.id, /* net */ orders.amount -- gross\n from shop.raw.orders',
  ],
  ['snowflake', 'select id as key, total from (select id, amount as net, net * 2 as total from orders)'],
  ['snowflake', 'select * exclude customer rename (id as "key", amount as total) from orders'],
  ['bigquery', 'insert into totals select * except (customer) from `shop.raw.orders`'],
  // A function's schema is no column.
  ['postgres', 'insert into totals select pg_catalog.abs(id), shop.util.to_eur(amount) from orders'],
  ['postgres', 'insert into totals select customer.mask(id), amount from orders'],
  ['bigquery', 'insert into totals select net.host(id), safe.log(amount) from orders'],
  ['mssql', "insert into totals select dbo.pad(id), amount.value('/a', 'int') from orders"],
  [
    'oracle',
    'insert into totals select id || seq.nextval || sysdate || user, pkg.f(amount, :rate) from orders, dual',
  ],
  // Nor is a variable, a parameter or a part of a date.
  [
    'mssql',
    'declare @r int = 2; insert into totals select id + @@rowcount, amount * @r * @other from orders',
  ],
  ['mssql', 'insert into totals select convert(varchar, id), dateadd(day, 1, amount) from orders'],
  ['mysql', 'set @r = 2; insert into totals select id, amount * @r from orders'],
  ['snowflake', 'insert into totals select id || $suffix, dateadd(month, :n, amount) from orders'],
  ['bigquery', 'declare rate int64 default 2; insert into totals select id + @p, amount * rate from orders'],
  ['postgres', 'insert into totals select id || current_user || $1, amount from orders'],
  ['spark', 'insert into totals select id, transform(amount, customer -> customer + ${n}) from orders'],
  // Nor is the left side of an alias in Transact-SQL.
  ['mssql', 'select [key] = id, total = amount * 2 into mart.totals from orders'],
  [
    'sqlserver',
    "insert into totals select customer = id, 'sum' = case when amount = 1 then 2 end from orders",
  ],
  ['mssql', 'insert into totals select k, t from (select k = id, t = amount + 1 from orders) s'],
  [
    'snowflake',
    'set top_amount = (select max(amount) from orders); insert into totals select id, $top_amount from orders',
  ],
  ['jdbc:sqlserver', 'insert into totals select customer = id, amount from orders'],
  ['unknown', 'insert into totals select k = id, t = amount from orders'],
  [
    'mssql',
    'set nocount on; begin transaction; insert into totals select top 5 id, amount from orders with (nolock); commit',
  ],
  // Every arm of a UNION counts, whatever its names and brackets.
  [
    'postgres',
    'select 0 as key, 0 as total union all select id, 0 from orders union select 0, amount as key from orders',
  ],
  ['postgres', 'insert into totals (select id, 0 from orders) union all (select 0, amount from orders)'],
  [
    'postgres',
    'with u as (select id a, 0 b from orders union select 0 b, amount a from orders) insert into totals select * from u',
  ],
  [
    'snowflake',
    'select id as key, 0 as total from orders union all by name select amount as total, 0 as key from orders',
  ],
  ['mssql', 'select id as [key], 0 as total into totals from orders union all select 0, amount from orders'],
  // Values are followed through temporary tables and variables.
  [
    'postgres',
    'create temp table t as select amount a, id b from orders; insert into totals select b, a from t',
  ],
  [
    'postgres',
    'create table w (a int, b int); insert into w select id, amount from orders; insert into totals select * from w; drop table w',
  ],
  ['mssql', 'select id, amount into #t from orders; insert into totals select * from #t'],
  [
    'spark',
    'create temp view v as select id, amount from orders; insert overwrite table totals select * from v',
  ],
  [
    'mssql',
    'declare @a int = (select max(id) from orders); select @b = amount from orders; insert into totals values (@a, @b)',
  ],
  ['spark', 'insert into totals partition (`key`) select amount, id from orders'],
  ['mssql', 'update t set [key] = o.id, total = o.amount from mart.totals t cross join orders o'],
  [
    'postgres',
    'insert into totals select id, 0 from orders on conflict (key) do update set total = (select max(amount) from orders)',
  ],
])('%s: %s', async (dialect, query) => {
  const expected = ['orders.amount > total', 'orders.id > key'];
  expect(await inDialect(dialect, query)).toEqual(expected);
});

test.each([
  ['postgres', 'select util.to_eur(amount) + current_date as total from orders'],
  ['mssql', 'select total = dbo.f(amount) * @rate + datepart(yy, getdate()) from orders'],
  ['mssql', 'select datediff(dd, amount, system_user) as total from orders'],
  ['redshift', 'select dateadd(day, 1, amount) + datediff(month, amount, sysdate) as total from orders'],
  [
    'snowflake',
    'select timestampdiff(hour, amount, date_trunc(week, amount)) + date_part(epoch_second, amount) as total from orders',
  ],
  ['spark', 'select timestampadd(day, 1, amount) + date_add(month, 1, amount) as total from orders'],
  ['mysql', 'select timestampdiff(year, amount, now()) as total from orders'],
  ['bigquery', 'select date_diff(amount, date_trunc(amount, isoweek), day) as total from orders'],
])('%s, with no schema: %s', async (dialect, query) => {
  expect(await inDialect(dialect, query, bare, totals.name)).toEqual(['orders.amount > total']);
});

test.each([
  ['postgres', 'select row_to_json(c) as total from customers c'],
  ['postgres', 'select to_jsonb(customers.*) as total from raw.customers'],
  ['postgres', 'select c::text as total from (select * from customers) c'],
  ['postgres', 'select json_agg(x) as total from (select email a, customer b from customers) x'],
  ['snowflake', 'select object_construct_keep_null(*) as total from customers'],
  ['snowflake', 'select {*} as total from customers'],
  ['snowflake', 'select hash(c.*) as total from customers c'],
  ['bigquery', 'select to_json_string(c) as total from customers c'],
  ['bigquery', 'select (select as struct c.*) as total from customers c'],
  ['oracle', 'select json_object(*) as total from customers'],
  ['spark', 'select to_json(struct(*)) as total from customers'],
  ['mssql', 'select (select * from customers for json path) as total'],
  ['mssql', 'insert into totals (total) select * from customers for xml path'],
])('%s: a whole row carries every field in %s', async (dialect, query) => {
  expect(await inDialect(dialect, query, undefined, totals.name)).toEqual([
    'customers.customer > total',
    'customers.email > total',
  ]);
});

test.each<[string, string, string[], Dataset[]?]>([
  [
    'postgres',
    'select o.amount + fee as total from orders o, customers c',
    ['orders.? > total', 'orders.amount > total'],
    bare,
  ],
  ['postgres', 'select amount * v_rate as total from orders', ['orders.? > total', 'orders.amount > total']],
  [
    'postgres',
    'select o.id as key, to_json(o) as total from orders o',
    ['orders.? > total', 'orders.id > key'],
    bare,
  ],
  ['postgres', 'select id as key, * from orders', ['orders.? > *', 'orders.id > key'], bare],
  [
    'snowflake',
    "select id as key, identifier('amount') as total from orders",
    ['orders.? > total', 'orders.id > key'],
  ],
  ['snowflake', 'select id as key, $2 as total from orders', ['orders.? > total', 'orders.id > key']],
  [
    'postgres',
    'select id as key from orders union all select * from customers union all select email from customers',
    ['customers.? > key', 'customers.email > key', 'orders.id > key'],
    bare,
  ],
])(
  '%s: what may come from any field is marked coarse in %s',
  async (dialect, query, expected, ...[inputs]) => {
    expect(await inDialect(dialect, query, inputs, totals.name)).toEqual(expected);
  },
);

test.each<[string, string, string[]]>([
  [
    'postgres',
    'select sum(id) over w as key from orders window w as (order by amount)',
    ['orders.amount > key', 'orders.id > key'],
  ],
  [
    'postgres',
    'select id as key from orders order by amount limit 1',
    ['orders.amount > * SORT', 'orders.id > key'],
  ],
  ['postgres', 'select id as key from orders where amount', ['orders.amount > * FILTER', 'orders.id > key']],
  ['postgres', 'select id as key from orders group by 1', ['orders.id > * GROUP_BY', 'orders.id > key']],
  [
    'postgres',
    'select id as key from orders except select email from customers',
    ['customers.email > * FILTER', 'orders.id > key'],
  ],
  [
    'postgres',
    'select customer as key from orders natural join customers',
    [
      'customers.customer > * JOIN',
      'customers.customer > key',
      'orders.customer > * JOIN',
      'orders.customer > key',
    ],
  ],
  [
    'postgres',
    'with recursive r (a, b) as (select id, amount from orders union all select b, a from r) select a as key from r',
    ['orders.amount > key', 'orders.id > key'],
  ],
  [
    'spark',
    'select v as key from orders lateral view explode(amount) e as v',
    ['orders.amount > * JOIN', 'orders.amount > key'],
  ],
  [
    'snowflake',
    'select f.value as key from orders, lateral flatten(input => amount) f',
    ['orders.amount > * JOIN', 'orders.amount > key'],
  ],
  [
    'bigquery',
    'select v as key from orders, unnest(amount) v',
    ['orders.amount > * JOIN', 'orders.amount > key'],
  ],
  [
    'mssql',
    'select x.k as [key] from orders cross apply (select max(email + id) k from customers) x',
    ['customers.email > key', 'orders.id > key'],
  ],
  [
    'postgres',
    'delete from totals using orders o where o.id = totals.key',
    ['orders.? > *', 'orders.id > * FILTER'],
  ],
  ['mssql', 'delete t from totals t join orders o on o.id = t.total', ['orders.? > *', 'orders.id > * JOIN']],
  ['oracle', 'select connect_by_root amount as total from orders', ['orders.amount > total']],
  [
    'mysql',
    'update orders o join totals t on o.id = 1 set t.total = o.amount',
    ['orders.amount > total', 'orders.id > * JOIN'],
  ],
  [
    'spark',
    'merge into totals t using (select id as key, amount as total, customer from orders) s on t.key = s.key when matched then update set * when not matched then insert *',
    ['orders.amount > total', 'orders.id > * JOIN', 'orders.id > key'],
  ],
])('%s: no column is lost in %s', async (dialect, query, expected) => {
  const output = query.startsWith('merge') || query.startsWith('delete') ? totals : totals.name;
  expect(await inDialect(dialect, query, undefined, output)).toEqual(expected);
});

test("a star is not taken as whole where dbt's schema may hold only the documented columns", async () => {
  const sent = eventsIn('postgres://db:5432').run({
    job: 'job',
    at: '2026-01-01',
    inputs: [customers],
    outputs: ['copy'],
    jobFacets: {
      sql: { query: 'select * from customers' },
      jobType: { processingType: 'BATCH', integration: 'DBT' },
    },
  });
  const { statement } = await inference.enrich(readEvent(JSON.stringify(sent)));
  expect(statement.inferred).toMatchObject([
    { coarse: [null], mappings: [{ to: 'customer' }, { to: 'email' }] },
  ]);
});

test.each<[string, Dataset[], Dataset[], string[]]>([
  ['insert into Mart.Totals select id from raw.orders', [orders], [], ['shop.mart.totals']],
  ['create table "Copy" as select id from orders', [orders], [], ['shop.raw.Copy']],
  ['insert into mart.t select id from raw.orders', ['DW.RAW.ORDERS'], [], ['DW.MART.T']],
  ['update customers set email = o.id from orders o', [orders, customers], [], ['shop.raw.customers']],
  ['insert into mart.a select * from raw.orders; call tidy()', [orders], [], ['shop.mart.a']],
  [
    'insert into mart.a select id from orders; insert into totals select 1, 2',
    [orders],
    [totals],
    ['shop.mart.a'],
  ],
  ['insert into orders select * from raw.orders', [orders], [], ['orders']],
  ['select * from orders', [orders], [], []],
  ['create temp table t as select * from orders', [orders], [], []],
  ['create table mart.empty (a int); select 1 from orders', [orders], [], []],
  [
    'create table mart.w as select * from orders; alter table mart.w rename to x',
    [orders],
    [],
    ['shop.mart.x'],
  ],
  ['alter table raw.orders rename to x', [orders], [], []],
  ['with x as (select * from totals, orders) update x set total = amount', [orders], [totals], []],
  ['create table mart.totals__dbt_tmp as select * from orders', [orders], [totals], []],
  ['insert into mart.t select * from orders', [orders], [{ namespace: 's3://lake', name: 'x/y' }], []],
])('the outputs that only the SQL names, in %s', async (query, inputs, outputs, expected) => {
  const { statement, nameOf } = await statementOf(query, inputs, outputs);
  expect((statement.unlisted ?? []).map(nameOf)).toEqual(expected);
  expect(statement.outputs).toHaveLength(outputs.length + expected.length);
});

test('a bare query gives its output no column that the schema lacks, and vouches for none that it lacks itself', async () => {
  expect(await inferred('select id as key, amount as gross from orders')).toEqual([
    'orders.? > total',
    'orders.id > key',
  ]);
});

test('a statement that writes a second table by OUTPUT is not followed', async () => {
  const query = 'insert into totals output inserted.total into audit select id, amount from orders';
  expect(await inDialect('mssql', query)).toEqual([]);
});

test('with no schema, a column that looks like a keyword, a setting or a parameter is not lost', async () => {
  const query = `set timezone = 'UTC';
    select current_balance + level + timezone as a, transform(b, x -> transform(x, y -> x + y)) as b, user as c from orders`;
  expect(await inDialect('spark', query, bare, 'out')).toEqual([
    'orders.? > c',
    'orders.b > b',
    'orders.current_balance > a',
    'orders.level > a',
    'orders.timezone > a',
  ]);
});

test('INSERT ALL and INSERT FIRST write each of their tables from its own values', async () => {
  const edgesBy = async (kind: string) => {
    const query = `insert ${kind} when amount > 0 then into mart.big (k) values (id)
      when id > 0 then into mart.known (c) values (customer) select * from raw.orders`;
    const { statement, table } = await statementOf(query, [orders], [], 'snowflake://db');
    return statement
      .inferred!.flatMap((link) =>
        link.mappings.map(({ from, to }) => `${from} > ${table(link.to)}.${to ?? '*'}`),
      )
      .sort();
  };
  const all = ['amount > big.*', 'customer > known.c', 'id > big.k', 'id > known.*'];
  expect(await edgesBy('all')).toEqual(all);
  expect(await edgesBy('first')).toEqual([...all, 'amount > known.*'].sort());
});
