import { type Members, type Parts, summaryOf } from '../../support/cobol.js';
import { job } from '../../support/mainframe.js';

const DATA = `01 W PIC 9(4). 01 V PIC 9(4). 01 RATE PIC V99 VALUE 0.45.
  01 GRADE PIC X(4). 88 BAD VALUE 'D' 'E'.
  01 RATES VALUE '102030'. 05 R PIC 99 OCCURS 3.`;

function formulasOf(
  body: string,
  parts: Parts = {},
  others: Members = {},
  after = '',
): Record<string, string> {
  const procedure = `OPEN INPUT SRC OUTPUT DST. READ SRC. ${body}. WRITE DST-REC. GOBACK. ${after}`;
  const { formulas } = summaryOf(procedure, { data: DATA, ...parts }, others);
  return Object.fromEntries(formulas.map(({ toField, expression }) => [toField ?? 'rows', expression]));
}

test.each([
  ['COMPUTE P = N + M', 'N + M'],
  ['MOVE N TO W COMPUTE V = W - M COMPUTE P ROUNDED = V * RATE', '((N - M) * 0.45) ROUNDED'],
  ['MOVE 12 TO P', '12'],
  ['MOVE SRC-REC TO DST-REC', 'N'],
  ['IF N > 90 MOVE M TO P ELSE MOVE 0 TO P END-IF', '0 WHEN N <= 90 | M WHEN N > 90'],
])('%s', (body, formula) => {
  expect(formulasOf(body).P).toBe(formula);
});

test.each([
  ['compute p = n + m', 'COMPUTE P =\n N  +  M *> the sum\n'],
  ['MOVE N TO W COMPUTE P = W + M', 'COMPUTE P = N + M'],
  [
    "IF A = 'X' MOVE 1 TO P END-IF IF A = 'Y' MOVE 2 TO P END-IF",
    "IF A = 'Y' MOVE 2 TO P END-IF IF A = 'X' MOVE 1 TO P END-IF",
  ],
  ['IF N > 9 MOVE 1 TO P ELSE MOVE 2 TO P END-IF', 'IF N <= 9 MOVE 2 TO P ELSE MOVE 1 TO P END-IF'],
  ['MOVE N TO P MOVE M TO Q', 'MOVE M TO Q MOVE N TO P'],
  [
    'IF N IS GREATER THAN 9 AND M = 1 MOVE 1 TO P END-IF',
    'IF M EQUAL TO 1 AND N > 9 THEN MOVE 1 TO P END-IF',
  ],
])('%s is no different from %s', (one, other) => {
  expect(formulasOf(other)).toEqual(formulasOf(one));
});

test('a statement that moves into a paragraph is no change', () => {
  expect(formulasOf('PERFORM SUMS', {}, {}, 'SUMS. COMPUTE P = N + M.')).toEqual(
    formulasOf('COMPUTE P = N + M'),
  );
});

test.each([
  ['COMPUTE P = N + M', 'COMPUTE P = N - M'],
  ['COMPUTE P = N / M', 'COMPUTE P ROUNDED = N / M'],
  ['MOVE N TO W MOVE M TO V COMPUTE P = W - V', 'MOVE M TO W MOVE N TO V COMPUTE P = W - V'],
  ['MOVE N TO P ADD 1 TO P MULTIPLY 2 BY P', 'MOVE N TO P MULTIPLY 2 BY P ADD 1 TO P'],
  ['IF N > 9 MOVE 1 TO P ELSE MOVE 2 TO P END-IF', 'IF N > 9 MOVE 2 TO P ELSE MOVE 1 TO P END-IF'],
  ['IF N + M > 90 MOVE 1 TO P END-IF', 'IF N + M > 180 MOVE 1 TO P END-IF'],
  ['EVALUATE N WHEN 1 THRU 5 MOVE 1 TO P END-EVALUATE', 'EVALUATE N WHEN 1 THRU 6 MOVE 1 TO P END-EVALUATE'],
  ['PERFORM 3 TIMES ADD N TO P END-PERFORM', 'PERFORM 4 TIMES ADD N TO P END-PERFORM'],
  [
    'IF N > 30 MOVE 2 TO P END-IF IF N > 90 MOVE 3 TO P END-IF',
    'IF N > 90 MOVE 3 TO P END-IF IF N > 30 MOVE 2 TO P END-IF',
  ],
  [
    'PERFORM 2 TIMES IF N > 5 MOVE 1 TO W END-IF IF M > 5 MOVE 2 TO W END-IF END-PERFORM MOVE W TO P',
    'PERFORM 2 TIMES IF M > 5 MOVE 2 TO W END-IF IF N > 5 MOVE 1 TO W END-IF END-PERFORM MOVE W TO P',
  ],
  ['MOVE R (1) TO P', 'MOVE R (2) TO P'],
  ['MOVE R (N + 1) TO P', 'MOVE R (N + 2) TO P'],
  ['IF R (N + 1) > 5 MOVE 1 TO P END-IF', 'IF R (N + 2) > 5 MOVE 1 TO P END-IF'],
  ['MOVE N (1:2) TO P', 'MOVE N (3:2) TO P'],
])('%s differs from %s in its field alone', (one, other) => {
  const [before, after] = [formulasOf(one), formulasOf(other)];
  expect(after.P).not.toBe(before.P);
  expect({ ...after, P: '' }).toEqual({ ...before, P: '' });
});

test.each([
  ['COMPUTE P = N * RATE', '0.45', '0.55'],
  ['MOVE A TO GRADE IF BAD MOVE N TO P END-IF', "'E'", "'F'"],
  ['MOVE R (N) TO P', '102030', '102040'],
])('%s changes with a constant in the data division', (body, from, to) => {
  expect(formulasOf(body, { data: DATA.replace(from, to) }).P).not.toBe(formulasOf(body).P);
});

test('the condition of a write is the formula of the records', () => {
  expect(formulasOf("MOVE N TO P IF A NOT = 'OPEN' GOBACK END-IF").rows).toBe("WRITE WHEN A = 'OPEN'");
});

test("a cursor's condition is kept", () => {
  const body = (
    days: number,
  ) => `EXEC SQL DECLARE C CURSOR FOR SELECT BAL FROM LOANS WHERE DPD > ${days} END-EXEC
    EXEC SQL OPEN C END-EXEC EXEC SQL FETCH C INTO :W END-EXEC MOVE W TO P`;
  expect(formulasOf(body(90)).rows).toContain('DPD > 90');
});

test('a long text is not shown, and a change in it still is', () => {
  const [one, other] = ['HUNTER22', 'HUNTER23'].map((text) => formulasOf(`MOVE '${text}' TO X`).X);
  expect(one).toMatch(/^'#[0-9a-f]{6}'$/);
  expect(other).not.toBe(one);
});

test("a sort's statements count towards what its temporary output is copied to", () => {
  const { jobs } = job(`
//PICK EXEC PGM=SORT
//SORTIN DD DSN=LOANS,DISP=SHR
//SORTOUT DD DSN=&&LATE,DISP=(,PASS)
//SYSIN DD *
  SORT FIELDS=COPY
  INCLUDE COND=(5,3,ZD,GT,90)   A REMARK
//KEEP EXEC PGM=IEBGENER
//SYSUT1 DD DSN=&&LATE,DISP=OLD
//SYSUT2 DD DSN=LATE,DISP=(,CATLG)
//SYSIN DD DUMMY`);
  expect(jobs[0].formulas).toEqual([
    {
      to: { namespace: 'zos', name: 'LATE' },
      field: null,
      expression: 'INCLUDE COND=(5,3,ZD,GT,90); SORT FIELDS=COPY',
    },
  ]);
});
