import { readEvent } from '#openlineage';
import { SqlInference } from '#sql';
import { eventsIn } from '../support/events.js';

const inference = new SqlInference();
afterAll(() => inference.stop());

async function formulasOf(query: string, dialect = 'postgres', outputs = ['rep']): Promise<string[]> {
  const sent = eventsIn(`${dialect}://db`).run({
    job: 'job',
    at: '2026-01-01',
    inputs: ['loans', 'haircuts'],
    outputs,
    jobFacets: { sql: { query } },
  });
  const { statement } = await inference.enrich(readEvent(JSON.stringify(sent)));
  return statement.facts.flatMap((fact) =>
    fact.aspect === 'calculation' && fact.value
      ? fact.value.formulas.map(
          ({ kind, field, position, expression }) => `${field ?? position ?? kind}: ${expression}`,
        )
      : [],
  );
}

test.each([
  [
    'INSERT INTO rep (npe) SELECT CASE WHEN dpd>90 THEN gross ELSE 0 END FROM loans',
    ['npe: CASE WHEN dpd > 90 THEN gross ELSE 0 END'],
  ],
  [
    `with l as (select id, kind, bal + accr as gross from loans where status = 'A')
     select l.id, sum(l.gross * (1 - h.rate)) as net from l left join haircuts h on h.kind = l.kind group by 1`,
    [
      'id: loans.id',
      'net: SUM((loans.bal + loans.accr) * (1 - haircuts.rate))',
      'FILTER: FROM loans',
      'FILTER: LEFT JOIN haircuts ON haircuts.kind = loans.kind',
      "FILTER: WHERE loans.status = 'A'",
      'FILTER: GROUP BY loans.id',
    ],
  ],
  ['insert into rep select a * 2, b from loans limit 5', ['1: a * 2', '2: b', 'FILTER: LIMIT 5']],
  ["select * from loans where day = '2026-03-01'", ['*: *', "FILTER: WHERE day = '<date>'"]],
  ['update rep set a = a * 1.1 where b > 2', ['a: a * 1.1', 'FILTER: UPDATE rep WHERE b > 2']],
  [
    'merge into rep r using loans l on r.id = l.id when matched and l.x > 1 then update set a = l.a * 2',
    [
      'a: WHEN MATCHED AND loans.x > 1 THEN loans.a * 2',
      'FILTER: MERGE rep JOIN loans ON rep.id = loans.id',
      'FILTER: 1. WHEN MATCHED AND loans.x > 1 THEN UPDATE',
    ],
  ],
  ["CALL  Load_Rep( '2026-03-01',90 ); -- nightly", ["WHOLE: call load_rep ('<date>', 90)"]],
])('%s', async (query, formulas) => {
  expect(await formulasOf(query)).toEqual(formulas);
});

test.each([
  [
    'layout, comments, case and aliases',
    'select gross * 2 as x from loans where dpd > 90',
    '/* run 7 */ SELECT\n  (L.GROSS*2) X -- twice\nFROM Loans AS L WHERE (l.dpd>90);',
  ],
  [
    'moved lines',
    'select a, b from loans l join haircuts h on l.k = h.k and l.z = 1 where x = 1 and y = 2 group by a, b',
    'select b, a from loans p inner join haircuts q on p.z = 1 and p.k = q.k where y = 2 and x = 1 group by 1, 2',
  ],
  [
    'a step moved into a common table expression',
    'select round(bal * 2) as x from loans where a = 1',
    'with s as (select * from loans), t as (select round(bal * 2) as y from s where a = 1) select y as x from t',
  ],
  [
    'the order of a union',
    'select a from loans union all select b from haircuts',
    'select b as a from haircuts union all select a from loans',
  ],
  [
    'a scheduled run and a manual one',
    "select a, 'scheduled__2026-01-01T00:00:00+00:00' as source from loans",
    "select a, 'manual__2026-02-01T03:04:05.123+00:00' as source from loans",
  ],
  [
    'more batches and days',
    "select a from loans where batch_id in (1) and d in ('2026-01-01', '2026-01-02')",
    "select a from loans where batch_id in (2, 3, 4) and d in ('2026-01-03')",
  ],
  [
    'other months and quarters',
    "select a from loans where ym = 202603 and period_key = 202603 and q = '2026Q1'",
    "select a from loans where ym = 202604 and period_key = 202604 and q = '2026Q2'",
  ],
  [
    'aliases in SQL that is kept whole',
    'exec x; select l.a from loans l',
    'EXEC x;\nSELECT q.a FROM loans AS q',
  ],
])('%s are no change', async (_, one, other) => {
  expect(await formulasOf(other)).toEqual(await formulasOf(one));
});

test.each([
  "select a from loans where d = date 'DAY' and batch_id = NUMBER",
  "select a, NUMBER as batch_no, 'manual__DAYT02:00:00+00:00' as source from loans l where NUMBER = l.run_id",
  "insert into rep (a, batch, d) select f(a, 1), NUMBER, timestamp 'DAY 02:00:00' from loans",
  "insert into rep (a, b) values (NUMBER, 'DAY')",
  'select a from loans_COMPACT where load_id between NUMBER and NUMBER1 and dt = COMPACT and hour = NUMBER',
  "select a from loans where etl_batch_id in (NUMBER, NUMBER1) and run_id = 'rNUMBER'",
  "declare @batch_id int = NUMBER; exec load_rep @day = 'DAY', @run_id = NUMBER",
])('the parameters of %s are no change', async (template) => {
  const run = (day: string, number: string) =>
    formulasOf(
      template
        .replaceAll('DAY', day)
        .replaceAll('COMPACT', day.replaceAll('-', ''))
        .replaceAll('NUMBER', number),
    );
  expect(await run('2026-11-30', '17')).toEqual(await run('2027-01-02', '4'));
});

test.each(
  [
    'select a from loans where days_past_due > N',
    "select a from loans where grade = 'N'",
    'select a from loans where batch_size = N and run_off_rate = 1',
    'with s as (select a * N as b from loans), t as (select * from s) select b from t',
    'select a from loans where k in (select k from haircuts where rate > N)',
    'select a from loans l where exists (select 1 from haircuts h where h.k = l.k and h.rate > N)',
    'select k from loans group by k having sum(a) > N',
    'select sum(a) over (order by d rows N preceding) as s from loans',
    'select sum(a) over w as s from loans window w as (order by d rows N preceding)',
    'select sum(a) filter (where b > N) as s from loans',
    'select a from (select a, b * N as k from loans) l join haircuts using (k)',
    'select a from (select distinct a, b * N as c from loans) l',
    'select y from (select a * N as x, x + 1 as y from loans) l',
    'select to_json(l) as j from (select a * N as x from loans) l',
    'select a from loans except select a from haircuts where b = N',
    'select a from loans tablesample system (N)',
    'with recursive r as (select 1 as a, 1 as b union all select a + b, b * N from r) select a from r',
    'create temp table t as select a * N as b from loans; insert into rep (b) select b from t',
    'delete from rep where a > N; insert into rep (a) select a from loans',
    'insert into rep (a) select a from loans on conflict (a) do update set b = N',
    'this is no SQL N',
    `select a from loans where b in (${'1, '.repeat(30_000)} N)`,
  ].map((template) => [template.slice(0, 100), template]),
)('the number in %s is logic', async (_, template) => {
  expect(await formulasOf(template.replace('N', '3'))).not.toEqual(
    await formulasOf(template.replace('N', '4')),
  );
});

test.each([
  [
    'select a.x - b.x as d from loans a join loans b on a.prev = b.id',
    'select b.x - a.x as d from loans a join loans b on a.prev = b.id',
  ],
  [
    'select l.a from loans l left join (select * from haircuts where r > 1) h on l.k = h.k',
    'select l.a from loans l left join haircuts h on l.k = h.k where h.r > 1',
  ],
  [
    'select s from (select k, sum(a) over () as s from loans where k = 1) t',
    'select s from (select k, sum(a) over () as s from loans) t where k = 1',
  ],
  [
    'select sum(l.a) over () as s from loans l join haircuts h on l.k = h.k',
    'select s from (select k, sum(a) over () as s from loans) l join haircuts h on l.k = h.k',
  ],
  ['select (a + b) * c as x from loans', 'select a + b * c as x from loans'],
  [
    'select a from loans union select a from haircuts',
    'select a from loans union all select a from haircuts',
  ],
  ["select a from loans where s = 'a'", "select a from loans where s = 'A'"],
])('%s differs from %s', async (one, other) => {
  expect(await formulasOf(other)).not.toEqual(await formulasOf(one));
});
