import { program as cobol } from '../../support/cobol.js';
import {
  described,
  edges,
  fields,
  job,
  layout,
  output,
  program,
  remarks,
  scanOfCase,
} from '../../support/mainframe.js';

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

describe('the datasets and records of a LOAD', () => {
  const load = (statement: string, dds = '//SYSREC DD DSN=IN,DISP=SHR', members = {}) =>
    job(`\n//S EXEC PGM=DSNUTILB\n${dds}\n//SYSIN DD *\n LOAD DATA ${statement}`, members);
  const TWO = '//ONE DD DSN=IN1,DISP=SHR\n//TWO DD DSN=IN2,DISP=SHR';
  const RECORD = described({ IN: ['BANK X(4)', 'ACCT X(6)'] });
  const kinds = (header: string) => ({
    'MAKE.jcl': '//MAKE JOB\n//S EXEC PGM=MAKE\n//DD1 DD DSN=IN,DISP=(NEW,CATLG)',
    'MAKE.cbl': program('MAKE', { DD1: output(['H-KIND X', header], ['B-KIND X', 'B-NAME X(10)']) }, [
      "MOVE 'X' TO H-DAY",
      'WRITE DD1-REC',
      "MOVE 'X' TO B-NAME",
      'WRITE DD1-REC1',
    ]),
  });
  const BODY = "INTO TABLE T WHEN (1:1) = 'B' (N POSITION(2) CHAR(10))";
  const loaded = (header: string) =>
    fields(load(BODY, undefined, kinds(header)), 'T').filter((field) => !field.endsWith('FILTER'));

  test.each([
    'INDDN(ONE,TWO) INTO TABLE T (A POSITION(1) CHAR(4))',
    'INTO TABLE T PART 1 INDDN ONE (A CHAR(4))\n INTO TABLE T PART 2 INDDN TWO (A CHAR(4))',
  ])('are all its inputs: %s', (statement) => {
    const scan = load(statement, TWO);
    expect(edges(scan)).toEqual(['IN1 > T', 'IN2 > T']);
    expect(fields(scan, 'T')).toEqual(['A > A', 'A > A']);
  });

  test('include the copies of what it discards', () => {
    const dds = '//SYSREC DD DSN=IN,DISP=SHR\n//SYSDISC DD DSN=BAD,DISP=(NEW,CATLG)';
    const scan = load('INTO TABLE T (A POSITION(1) CHAR(4))', dds, RECORD);
    expect(fields(scan, 'BAD')).toEqual(['ACCT > ACCT', 'BANK > BANK']);
  });

  test('are of the kind that its positions fit, where WHEN picks them', () => {
    expect(loaded('H-DAY X(8)')).toEqual(['B-NAME > N']);
  });

  test('are coarse where its positions fit several kinds', () => {
    expect(loaded('H-DAY X(10)')).toEqual(['IN ~ N']);
  });

  test('are coarse where a position is not known to be that in the dataset', () => {
    const continued = "CONTINUEIF(5:5)='X' INTO TABLE T\n (A POSITION(1) CHAR(4), B POSITION(5) CHAR(5))";
    expect(fields(load(continued, undefined, RECORD), 'T')).toEqual(['BANK > A', 'IN ~ B']);
    const second = 'INTO TABLE T (A CHAR(4)) INTO TABLE U (B CHAR(6))';
    expect(fields(load(second, undefined, RECORD), 'U')).toEqual(['IN ~ *']);
  });
});

describe('a script of SQL', () => {
  const step = (sql: string, parm = '') => `\n//S EXEC PGM=DSNTIAD${parm}\n//SYSIN DD *\n ${sql}`;
  const copy = (from: string, to: string) => `INSERT INTO ${to} (X) SELECT X FROM ${from}`;

  test('ends its statements as it says', () => {
    const sql = `${copy('A', 'B')}#\n ${copy('C', 'D')}#`;
    expect(edges(job(step(`--#SET TERMINATOR #\n ${sql}`)))).toEqual(['A > B', 'C > D']);
    expect(edges(job(step(sql, ",PARM='SQLTERM(#)'")))).toEqual(['A > B', 'C > D']);
  });

  test('qualifies names by the schema that it sets', () => {
    const sql = [
      "SET CURRENT SQLID = 'PRD'",
      copy('A', 'REF.B'),
      "SET SCHEMA 'TST'",
      "SET CURRENT SQLID = 'OPS'",
      copy('A', 'B'),
      "SET CURRENT SCHEMA = '&ENV'",
      copy('C', 'D'),
    ];
    expect(edges(job(step(sql.join(';\n '))))).toEqual([
      '&ENV..C > &ENV..D ?',
      'PRD.A > REF.B',
      'TST.A > TST.B',
    ]);
  });

  test('changes the table within FINAL TABLE, which does not feed itself', () => {
    expect(edges(job(step(`SELECT ID FROM FINAL TABLE (${copy('A', 'B')})`)))).toEqual(['A > B', 'B > job']);
  });

  test('does not take a column named SCHEMA for the register', () => {
    expect(fields(job(step("UPDATE T\n SET SCHEMA = 'PRD', X = Y")), 'T')).toEqual(['Y > X']);
  });

  test('shares no declared temporary table with another step', () => {
    const through = (from: string, to: string) =>
      step(`${copy(from, 'SESSION.TMP')};\n ${copy('SESSION.TMP', to)};`);
    const scan = job(through('A', 'B') + through('C', 'D'));
    expect(edges(scan)).toEqual(['A > B', 'C > D']);
    expect(fields(scan, 'D')).toEqual(['X > X']);
    expect(scan.datasets.map(({ name }) => name)).toEqual(['A', 'B', 'C', 'D']);
  });

  test('in a program passes through any number of temporary tables', () => {
    const tables = ['Z', 'SESSION.T3', 'SESSION.T2', 'SESSION.T1', 'B'];
    const statements = tables.slice(1).map((to, nth) => `EXEC SQL\n${copy(tables[nth] ?? '', to)}\nEND-EXEC`);
    const scan = job('\n//S EXEC PGM=MAIN', { MAIN: cobol(`${statements.join('\n')} GOBACK.`) });
    expect(edges(scan)).toEqual(['Z > B']);
    expect(fields(scan, 'B')).toEqual(['X > X']);
  });
});
