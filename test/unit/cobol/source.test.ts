import {
  analysisOf,
  feedsIn,
  flowsIn,
  flowsOf,
  type Members,
  program,
  summaryOf,
} from '../../support/cobol.js';

/** Each field of a copybook as `NAME offset+length`. */
function fieldsOf(text: string, others: Members = {}): string[] {
  const layouts = analysisOf({ BOOK: text, ...others }).layoutsOf('BOOK');
  return layouts.flatMap(({ fields }) =>
    fields.map(({ name, offset, length }) => `${name} ${offset}+${length}`),
  );
}

const numbered = (lines: string[]) =>
  lines
    .map(
      (line, nth) =>
        `${String(nth + 1).padStart(6, '0')}${line.padEnd(66)}SEQ${String(nth).padStart(5, '0')}`,
    )
    .join('\r\n');

const HEAD = [
  ' IDENTIFICATION DIVISION.',
  ' PROGRAM-ID.',
  '     PAYROLL.',
  " AUTHOR. O'NEILL, WHO WOULD COPY ANYTHING.",
  ' ENVIRONMENT DIVISION.',
  '     SELECT SRC ASSIGN TO UT-S-PAYIN.',
  "     SELECT DST ASSIGN TO 'payout'.",
  ' DATA DIVISION. FILE SECTION.',
  ' FD SRC. 01 SRC-REC. 05 AMOUNT-DUE PIC X(4). 05 B PIC X(4).',
  ' FD DST. 01 DST-REC. 05 X PIC X(4). 05 Y PIC X(4).',
  ' WORKING-STORAGE SECTION. 01 T PIC X(70).',
  ' PROCEDURE DIVISION.',
];
const fixed = (lines: string[], head = HEAD) =>
  analysisOf({ PAY01: numbered([...head, ...lines]) }).summarise('PAYROLL')!;

test.each([
  ['==<<SRC>>== BY ==A==', 'MOVE <<SRC>> TO X'],
  ['==<R>== BY ==SRC==', 'MOVE A OF <R>-REC TO X'],
  ['==N >=== BY ==A TO==', 'MOVE N >= X'],
])('pseudo-text may end in a sign: %s', (replacing, text) => {
  const procedure = `OPEN INPUT SRC OUTPUT DST READ SRC COPY PART REPLACING ${replacing}. WRITE DST-REC.`;
  expect(flowsOf(procedure, {}, { PART: `           ${text}` })).toEqual(['A > X']);
});

test('LENGTH needs no OF', () => {
  expect(flowsOf('OPEN INPUT SRC OUTPUT DST READ SRC MOVE SRC-REC(1:LENGTH A) TO X WRITE DST-REC.')).toEqual([
    'A > X',
  ]);
});

describe('source format', () => {
  it('reads cards: sequence columns, comments, prose, debugging lines, and a continued word', () => {
    const summary = fixed([
      '     READ SRC',
      '*    MOVE B TO X',
      'D    MOVE B TO Y',
      '     EJECT',
      '     MOVE AMOUNT-',
      '-        DUE TO X *> MOVE B TO Y',
      '     WRITE DST-REC.',
    ]);
    expect(summary).toMatchObject({ program: 'PAYROLL', member: 'PAY01', problems: [] });
    expect(summary.flows).toEqual([
      {
        from: { kind: 'file', name: 'PAYIN' },
        fromField: 'AMOUNT-DUE',
        to: { kind: 'file', name: 'PAYOUT' },
        toField: 'X',
        direct: true,
        kind: 'IDENTITY',
        rule: 'READ, MOVE, WRITE',
        at: { member: 'PAY01', line: 17 },
      },
    ]);
  });

  it('reads debugging lines in debugging mode', () => {
    const head = HEAD.toSpliced(5, 0, ' SOURCE-COMPUTER. IBM WITH DEBUGGING MODE.');
    expect(flowsIn(fixed(['     READ SRC', 'D    MOVE B TO Y', '     WRITE DST-REC.'], head))).toEqual([
      'B > Y',
    ]);
  });

  it('continues a literal from the margin', () => {
    const lines = [
      "     MOVE 'AB",
      "-    'C' TO T READ SRC",
      "     IF T(56:1) = 'C' MOVE B TO X ELSE MOVE B TO Y.",
      '     WRITE DST-REC.',
    ];
    expect(flowsIn(fixed(lines))).toEqual(['B > X']);
  });

  it('passes over compiler options, and follows a change of format', () => {
    const text = `       CBL APOST,LIB\n       >>SOURCE FORMAT IS FREE\n${program('read src; move a to x, y write dst-rec.')}`;
    expect(flowsIn(analysisOf({ MAIN: text }).summarise('main')!)).toEqual(['A > X', 'A > Y']);
  });

  it('reads tabs, and code past column 80', () => {
    expect(fieldsOf('\t01 R.\n\t\t05 A\t\t\t\t\t\t\t\t\t\tPIC X(2).')).toEqual(['A 0+2']);
    expect(fieldsOf(`       01 R.\n           05 A ${' '.repeat(70)} PIC X(2).`)).toEqual(['A 0+2']);
  });
});

describe('COPY and REPLACE', () => {
  const PART = '05 :P:-ID PIC X(:N:). 05 OLD-NAME PIC X(2). 05 CODE-OLD PIC X.';

  it.each([
    ['==:P:== BY ==CUST== ==:N:== BY ==3==', ['CUST-ID 0+3', 'OLD-NAME 3+2', 'CODE-OLD 5+1']],
    [
      '==:P:-== BY ====, ==(:N:)== BY ==(1)== OLD-NAME BY TITLE-TEXT',
      ['ID 0+1', 'TITLE-TEXT 1+2', 'CODE-OLD 3+1'],
    ],
    [
      '==:P:== BY ==A== ==:N:== BY ==1== LEADING ==OLD== BY ==NEW== TRAILING ==-OLD== BY ==-2==',
      ['A-ID 0+1', 'NEW-NAME 1+2', 'CODE-2 3+1'],
    ],
    [
      '==:P:== BY ==A== ==:N:== BY ==1== ==PIC  X(2)== BY ==PIC 9(5) COMP-3== ==OLD== BY ==NO==',
      ['A-ID 0+1', 'OLD-NAME 1+3', 'CODE-OLD 4+1'],
    ],
  ])('replaces %s', (operands, fields) => {
    expect(fieldsOf(`01 R. COPY PART REPLACING ${operands}.`, { PART })).toEqual(fields);
  });

  it('replaces inside words, in nested copybooks, and until REPLACE OFF', () => {
    const books = { OUTER: "COPY 'inner.cpy' OF LIB SUPPRESS.", INNER: '05 WS-(T)-A PIC X.' };
    const text =
      '01 R. COPY OUTER REPLACING ==(T)== BY ==ONE==. REPLACE ==B== BY ==C==. 05 B PIC X. REPLACE OFF. 05 B PIC X.';
    expect(fieldsOf(text, books)).toEqual(['WS-ONE-A 0+1', 'C 1+1', 'B 2+1']);
  });

  it('includes by EXEC SQL INCLUDE and ++INCLUDE', () => {
    const text = '01 R.\n EXEC SQL INCLUDE ONE END-EXEC.\n       ++INCLUDE TWO';
    expect(fieldsOf(text, { ONE: '05 A PIC X.', TWO: '05 B PIC X.' })).toEqual(['A 0+1', 'B 1+1']);
  });

  it('cites the copybook that holds a statement', () => {
    const summary = summaryOf('READ SRC COPY STEPS. WRITE DST-REC.', {}, { STEPS: '\nMOVE A TO X' });
    expect(summary.flows.map(({ at }) => at)).toEqual([{ member: 'STEPS', line: 2 }]);
    expect(summary.members).toEqual([
      { member: 'MAIN', understood: 'fully' },
      { member: 'STEPS', understood: 'fully' },
    ]);
  });

  it('reports a copybook that copies itself', () => {
    const summary = summaryOf(
      'GOBACK.',
      { data: 'COPY ONE.' },
      { ONE: 'COPY TWO.', TWO: '01 W PIC X. COPY ONE.' },
    );
    expect(summary.problems).toEqual([
      { message: 'Copybook ONE copies itself: ONE > TWO > ONE', at: { member: 'TWO', line: 1 } },
    ]);
    expect(summary.members).toContainEqual({ member: 'TWO', understood: 'partly' });
  });
});

describe('layout', () => {
  it.each([
    ['PIC S9(7)V99', 9],
    ['PIC S9(7)V99 SIGN IS LEADING SEPARATE CHARACTER', 10],
    ['PIC S9(7)V99 COMP-3', 5],
    ['PIC 9(4) USAGE IS PACKED-DECIMAL', 3],
    ['PIC S9(4) COMP', 2],
    ['PIC 9(5) BINARY', 4],
    ['PIC S9(10) COMPUTATIONAL-5', 8],
    ['COMP-1', 4],
    ['COMP-2', 8],
    ['POINTER', 4],
    ['PIC 99PPP', 2],
    ['PIC $$,$$9.99CR BLANK WHEN ZERO', 11],
    ['PIC IS -Z(4).9(2) VALUE ZERO', 8],
    ['PIC N(5)', 10],
    ['PIC 9(3) USAGE NATIONAL', 6],
    ['PIC XXBXX JUST RIGHT', 5],
  ])('sizes %s', (clauses, size) => {
    expect(fieldsOf(`01 R. 05 F ${clauses}.`)).toEqual([`F 0+${size}`]);
  });

  it('passes a group’s usage down, and lays redefinitions over what they redefine', () => {
    const text = `01 R. 05 G COMP-3. 10 A PIC 9(5). 88 NONE VALUE 0 THRU 1, 5. 10 B PIC 9.
      05 H REDEFINES G. 10 C PIC X. 10 FILLER PIC X. 10 D PIC XX. 05 PIC X(2). 05 E PIC X.`;
    expect(fieldsOf(text)).toEqual(['A 0+3', 'B 3+1', 'C 0+1', 'D 2+2', 'E 6+1']);
  });

  it('aligns synchronized items, also from one element to the next', () => {
    const text =
      '01 R. 05 A PIC X. 05 T OCCURS 2. 10 B PIC X. 10 C PIC S9(9) COMP SYNC. 10 D PIC X. 05 E PIC X.';
    expect(fieldsOf(text)).toEqual(['A 0+1', 'B 1+1', 'C 4+4', 'D 8+1', 'E 17+1']);
  });

  it('gives tables their strides, at their greatest size', () => {
    const text = `05 K PIC 9. 05 T OCCURS 1 TO 3 TIMES DEPENDING ON K ASCENDING KEY IS A INDEXED BY I J.
      10 A PIC X. 10 B PIC 9(3) COMP-3 OCCURS 2.`;
    const [layout] = analysisOf({ BOOK: text }).layoutsOf('BOOK');
    expect(layout).toMatchObject({ name: 'BOOK', length: 16 });
    expect(layout.fields[2]).toMatchObject({
      type: 'PIC 9(3) COMP-3 OCCURS 3 OCCURS 2',
      offset: 2,
      repeats: [
        { times: 3, stride: 5 },
        { times: 2, stride: 2 },
      ],
    });
  });

  it('qualifies names that clash', () => {
    expect(fieldsOf('01 R. 05 OLD. 10 D PIC X. 05 NEW. 10 D PIC X.')).toEqual([
      'D OF OLD 0+1',
      'D OF NEW 1+1',
    ]);
  });

  it('gives no offset after something of unknown size', () => {
    expect(fieldsOf('01 R. 05 A PIC X. COPY GONE. 05 B PIC X.')).toEqual(['A 0+1']);
  });

  it('takes a comma for the decimal point where the program says so', () => {
    const text = program('READ SRC COMPUTE P = N * 1,5 WRITE DST-REC.', { data: '01 W PIC 9V9 VALUE 1,5.' });
    const summary = analysisOf({
      MAIN: text.replace('INPUT-OUTPUT', 'SPECIAL-NAMES. DECIMAL-POINT IS COMMA. INPUT-OUTPUT'),
    }).summarise('MAIN')!;
    expect([summary.problems, flowsIn(summary)]).toEqual([[], ['N > P TRANSFORMATION']]);
  });
});

describe('what cannot be read', () => {
  it('goes on after a bad statement, says where it is without quoting a literal, and makes the feeds coarse', () => {
    const summary = summaryOf("READ SRC\nMOVE B 'secret' Y\nMOVE A TO X WRITE DST-REC.");
    expect(summary.problems).toEqual([
      { message: 'MOVE cannot be read: expected TO but found a literal', at: { member: 'MAIN', line: 9 } },
    ]);
    expect([flowsIn(summary), feedsIn(summary)]).toEqual([['A > X'], ['SRC > DST coarse']]);
  });

  it('trusts no switch where a copybook of statements is missing', () => {
    const summary = summaryOf("READ SRC COPY GONE. IF W = 'Y' MOVE A TO X. WRITE DST-REC.", {
      data: "01 W PIC X VALUE 'N'.",
    });
    expect(summary.unresolved).toMatchObject([{ kind: 'copybook', name: 'GONE' }]);
    expect([flowsIn(summary), feedsIn(summary)]).toEqual([['A > X'], ['SRC > DST coarse']]);
  });

  it('makes a field coarse that is filled from an undeclared item', () => {
    const summary = summaryOf('READ SRC INTO W-REC MOVE W-A TO X MOVE B TO Y WRITE DST-REC.', {
      data: 'COPY GONE.',
    });
    expect(flowsIn(summary)).toEqual(['B > Y']);
    expect(summary.coarse).toMatchObject([
      { toField: 'X', from: [{ name: 'SRC' }], reason: 'W-A is not declared' },
    ]);
  });

  it('keeps the direction of files whose records are in a missing copybook', () => {
    const summary = summaryOf('READ SRC MOVE I-A TO O-A WRITE O-REC.', {
      files: { SRC: '01 I-REC. COPY GONE.', DST: 'COPY LOST.' },
    });
    expect([flowsIn(summary), feedsIn(summary)]).toEqual([[], ['SRC > DST coarse']]);
  });

  it('takes a file that is opened for output to be written, if a record of no known file is', () => {
    const files = { SRC: 'COPY GONE.', DST: 'COPY LOST.' };
    expect(feedsIn(summaryOf('OPEN INPUT SRC OUTPUT DST READ SRC WRITE O-REC.', { files }))).toEqual([
      'SRC > DST coarse',
    ]);
  });

  it('does not pick among items of one name', () => {
    const summary = summaryOf('READ SRC MOVE A TO D OF TWO MOVE D TO X WRITE DST-REC.', {
      data: '01 ONE. 05 D PIC X(4). 01 TWO. 05 D PIC X(4).',
    });
    expect(summary.problems).toMatchObject([{ message: 'D could be any of 2 items' }]);
    expect([summary.flows, summary.coarse]).toMatchObject([[], [{ toField: 'X' }]]);
  });

  it('forgives what compilers forgive', () => {
    expect(
      flowsOf('READ SRC MOVE A TO W END-IF MOVE W TO X WRITE DST-REC', { data: '01 V PIC X 01 W PIC X(4).' }),
    ).toEqual(['A > X']);
  });
});
