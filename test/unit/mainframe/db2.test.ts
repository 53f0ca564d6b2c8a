import { described, edges, fields, job, layout, remarks, scanOfCase } from '../../support/mainframe.js';

describe('a symbol without a value in SQL', () => {
  const script = (sql: string, options = {}) =>
    job(`\n//S EXEC PGM=DSNTIAD\n//SYSIN DD *,SYMBOLS=JCLONLY\n ${sql}`, {}, options);

  test('stays in the name of a table, which is provisional', () => {
    const scan = scanOfCase('symbol-in-sql');
    expect([edges(scan), remarks(scan)]).toEqual([['&ENV.BALANCES > job ?'], ['symbol &ENV']]);
  });

  test('may be any part of a name, or a variable of the scheduler', () => {
    const sql = 'INSERT INTO DB&ENV..TOTALS (N)\n SELECT T.AMT FROM %%OWNER..SALES_&YR T;';
    expect(edges(script(sql))).toEqual(['%%OWNER.SALES_&YR > DB&ENV..TOTALS ?']);
    expect(fields(script(sql), 'DB&ENV..TOTALS')).toEqual(['AMT > N']);
    expect(remarks(script(sql))).toEqual(['symbol %%OWNER', 'symbol &ENV', 'symbol &YR']);
    const symbols = new Map([
      ['ENV', 'P'],
      ['OWNER', 'O'],
      ['YR', '26'],
    ]);
    expect(edges(script(sql, { symbols }))).toEqual(['O.SALES_26 > DBP.TOTALS']);
  });

  test('is no column, and is none at all in a literal', () => {
    const scan = script("INSERT INTO B (X, Y) SELECT X, &COL FROM A\n WHERE D = &LYYMMDD AND N = 'R&D';");
    expect(fields(scan, 'B')).toEqual(['A ~ *', 'D > * FILTER', 'N > * FILTER', 'X > X']);
    expect([edges(scan), remarks(scan)]).toEqual([['A > B'], ['symbol &COL']]);
  });
});

describe('LOAD', () => {
  const load = (clause: string, members = {}) =>
    job(
      `\n//S EXEC PGM=DSNUTILB\n//SYSREC DD DSN=IN,DISP=SHR\n//SYSIN DD *\n LOAD DATA INTO TABLE T\n ${clause}`,
      members,
    );
  const RECORD = described({ IN: ['BANK X(4)', 'ACCT X(6)', 'OPENED X(10)', 'N S9(9) COMP', 'FLAG X'] });

  test('names the fields of an input that no program describes', () => {
    const scan = load(
      '(ID POSITION(1) CHAR(8),\n AMT POSITION(9) DECIMAL,\n DAY POSITION(14) DATE EXTERNAL)',
    );
    expect(fields(scan, 'T')).toEqual(['AMT > AMT', 'DAY > DAY', 'ID > ID']);
    expect(layout(scan, 'IN')).toEqual(['ID 0+8', 'AMT 8+5', 'DAY 13+10']);
  });

  test('takes lengths from types, and positions from the field before', () => {
    const scan = load(
      "(ID POSITION(1) DECIMAL EXTERNAL(10,0), DAY DATE EXTERNAL,\n CNT POSITION(*) INTEGER NULLIF(25)='?')",
      RECORD,
    );
    expect(fields(scan, 'T')).toEqual([
      'ACCT > ID',
      'BANK > ID',
      'FLAG > CNT CONDITIONAL',
      'N > CNT',
      'OPENED > DAY',
    ]);
  });

  test('tests a field by its name', () => {
    const scan = load("WHEN K = 'A'\n (K POSITION(25) CHAR(1), D POSITION(11:20) CHAR NULLIF K='N')", RECORD);
    expect(fields(scan, 'T')).toEqual(['FLAG > * FILTER', 'FLAG > D CONDITIONAL', 'FLAG > K', 'OPENED > D']);
  });

  test('is coarse only in what follows a field of varying length', () => {
    const scan = load('(ID POSITION(1) CHAR(4), NOTE VARCHAR, REST CHAR(2))');
    expect(fields(scan, 'T')).toEqual(['ID > ID', 'IN ~ REST', 'NOTE > NOTE']);
  });
});
