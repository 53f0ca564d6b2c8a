import { feedsIn, flowsOf, summaryOf, withFiles } from '../../support/cobol.js';
import { fields, scanOfCase } from '../../support/mainframe.js';

const data = `01 H PIC X(4). 01 H-N PIC S9(4) COMP. 01 SAVED PIC S9(9) COMP.
  01 SWITCH PIC X VALUE 'N'. 88 MISSING VALUE 'Y'. 88 PRESENT VALUE 'N'.`;
const SELECT = 'EXEC SQL SELECT RATE INTO :H FROM T END-EXEC';
const isDirect = (flow: string) => !/ (FILTER|JOIN|CONDITIONAL)$/.test(flow);
const direct = (statements: string, parts = {}) =>
  flowsOf(`OPEN INPUT SRC OUTPUT DST READ SRC MOVE A TO H ${statements}.`, { data, ...parts }).filter(
    isDirect,
  );

describe('a SELECT INTO that finds no row', () => {
  test('leaves the key that is then inserted', () => {
    expect(fields(scanOfCase('sql-not-found'), 'REF.BRANCH').filter(isDirect)).toEqual([
      'BR-CODE > CODE',
      'BR-NAME > NAME',
    ]);
  });

  test.each([
    `${SELECT} IF SQLCODE = +100 MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `${SELECT} IF SQLCODE NOT = ZERO MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `${SELECT} IF SQLSTATE = '02000' MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `${SELECT} MOVE SQLCODE TO SAVED EVALUATE SAVED WHEN 0 MOVE H TO Y WHEN 100 MOVE H TO X END-EVALUATE`,
    `${SELECT} IF SQLCODE = 100 SET MISSING TO TRUE ELSE SET PRESENT TO TRUE END-IF
     EXEC SQL COMMIT END-EXEC IF MISSING MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `SET PRESENT TO TRUE ${SELECT} IF SQLCODE = 100 SET MISSING TO TRUE END-IF
     IF MISSING MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `SET PRESENT TO TRUE SET MISSING TO TRUE ${SELECT} IF SQLCODE = 0 SET PRESENT TO TRUE END-IF
     IF MISSING MOVE H TO X ELSE MOVE H TO Y END-IF`,
    `EXEC SQL WHENEVER NOT FOUND GO TO NONE END-EXEC ${SELECT} MOVE H TO Y GO TO DONE.
     NONE. MOVE H TO X. DONE.`,
    `EXEC SQL DECLARE C1 CURSOR FOR SELECT RATE FROM T END-EXEC EXEC SQL OPEN C1 END-EXEC
     EXEC SQL FETCH C1 INTO :H END-EXEC IF SQLCODE = 100 MOVE H TO X ELSE MOVE H TO Y END-IF`,
  ])('gives each branch its own value: %s', (statements) => {
    expect(direct(`${statements} WRITE DST-REC`)).toEqual(['A > X', 'RATE > Y']);
  });

  test('leaves a default where nothing tests the outcome', () => {
    expect(direct(`${SELECT} MOVE H TO X WRITE DST-REC`)).toEqual(['A > X', 'RATE > X']);
  });

  test.each([
    'IF SQLCODE NOT = 0 MOVE SPACES TO H END-IF',
    'IF SQLCODE = 100 INITIALIZE H END-IF',
    'EVALUATE SQLCODE WHEN 0 CONTINUE WHEN 100 MOVE SPACES TO H WHEN OTHER STOP RUN END-EVALUATE',
  ])('leaves nothing where the program then clears the variable: %s', (reset) => {
    expect(direct(`${SELECT} ${reset} MOVE H TO X WRITE DST-REC`)).toEqual(['RATE > X']);
  });

  test('is all that remains where the program replaces what was found', () => {
    const statements = `${SELECT} IF SQLCODE = 0 MOVE SPACES TO H END-IF MOVE H TO X WRITE DST-REC`;
    expect(direct(statements)).toEqual(['A > X']);
  });

  test('leaves nothing where a second lookup follows it, and clears the variable', () => {
    const second = 'EXEC SQL SELECT OWN INTO :H FROM U END-EXEC IF SQLCODE = 100 MOVE SPACES TO H END-IF';
    const statements = `${SELECT} IF SQLCODE = 100 ${second} END-IF MOVE H TO X WRITE DST-REC`;
    expect(direct(statements)).toEqual(['OWN > X', 'RATE > X']);
  });

  test('leaves what an earlier one found', () => {
    const fallback = 'EXEC SQL SELECT OWN INTO :H FROM U END-EXEC';
    expect(direct(`${SELECT} IF SQLCODE = 0 ${fallback} MOVE H TO X WRITE DST-REC`)).toEqual([
      'OWN > X',
      'RATE > X',
    ]);
  });

  test('is not a total, which always has a row', () => {
    const total = 'MOVE N TO H-N EXEC SQL SELECT COALESCE(SUM(AMT), 0) INTO :H-N FROM T END-EXEC';
    expect(direct(`${total} MOVE H-N TO P WRITE DST-REC`)).toEqual(['AMT > P AGGREGATION']);
  });
});

test('a loop over a cursor sees nothing of what its variables held before', () => {
  expect(
    direct(`EXEC SQL DECLARE C1 CURSOR FOR SELECT RATE FROM T END-EXEC EXEC SQL OPEN C1 END-EXEC
      PERFORM GET-ROW PERFORM UNTIL MISSING MOVE H TO X WRITE DST-REC PERFORM GET-ROW END-PERFORM GOBACK.
      GET-ROW. EXEC SQL FETCH C1 INTO :H END-EXEC IF SQLCODE NOT = 0 SET MISSING TO TRUE END-IF`),
  ).toEqual(['RATE > X']);
});

test('a keyed READ that finds no record leaves its key, as its file status tells', () => {
  const parts = {
    files: withFiles({ MASTER: '01 M-REC. 05 M-KEY PIC X(4). 05 M-NAME PIC X(4).' }),
    select: { MASTER: 'ORGANIZATION INDEXED ACCESS RANDOM RECORD KEY M-KEY FILE STATUS FS' },
    data: `${data} 01 FS PIC XX.`,
  };
  const statements = `OPEN INPUT MASTER MOVE A TO M-KEY READ MASTER
    IF FS = '23' MOVE M-KEY TO X ELSE MOVE M-NAME TO Y END-IF WRITE DST-REC`;
  expect(direct(statements, parts)).toEqual(['A > X', 'M-NAME > Y']);
});

test('an address that is only compared leaves its item certain, and one that is passed on does not', () => {
  const feeds = (use: string) =>
    feedsIn(
      summaryOf(
        `OPEN INPUT SRC OUTPUT DST READ SRC SET PTR TO ADDRESS OF H ${use} MOVE A TO H MOVE H TO X WRITE DST-REC.`,
        { data: `${data} 01 PTR POINTER. 01 PTR2 POINTER.` },
      ),
    );
  expect(feeds('IF PTR = NULL GOBACK END-IF')).toEqual(['SRC > DST']);
  expect(feeds("CALL 'CEEGTST' USING PTR")).toEqual(['SRC > DST coarse']);
  expect(feeds('SET PTR2 TO PTR')).toEqual(['SRC > DST coarse']);
});

test.each([
  'EXEC SQL SELECT ID INTO :H FROM FINAL TABLE\n (INSERT INTO T (CODE) VALUES (:H)) END-EXEC',
  `EXEC SQL DECLARE C1 CURSOR FOR SELECT ID FROM FINAL TABLE
   (INSERT INTO T (CODE) VALUES (:H)) END-EXEC EXEC SQL OPEN C1 END-EXEC EXEC SQL FETCH C1 INTO :H END-EXEC`,
])('a query of the rows that it inserts both writes and reads their table: %s', (query) => {
  expect(direct(`${query} IF SQLCODE = 0 MOVE H TO X WRITE DST-REC`)).toEqual(['A > CODE', 'ID > X']);
});
