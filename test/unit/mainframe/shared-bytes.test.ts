import { program } from '../../support/cobol.js';
import { copyStep, fields, job, layout, scanOfCase } from '../../support/mainframe.js';

const SRC = '01 SRC-REC. 05 A PIC X(4). 05 B PIC X(4). 05 C PIC X(4).';
const KINDS = `01 HEAD. 05 H-TAG PIC X. 05 H-KEY PIC X(4).
  01 LINE-REC. 05 L-TAG PIC X. 05 L-KEY PIC X(4). 05 L-ONE PIC X(4). 05 L-TWO PIC X(4).
  01 TOTAL. 05 T-TAG PIC X. 05 T-LEFT PIC X(2). 05 T-RIGHT PIC X(2). 05 T-SUM PIC X(4).`;
const DATED = `01 REC. 05 R-KEY PIC X(4). 05 R-DATE PIC X(4).
  05 R-PARTS REDEFINES R-DATE. 10 R-YY PIC X(2). 10 R-MM PIC X(2).`;
const BOTH_KINDS = `MOVE 'H' TO H-TAG MOVE A TO H-KEY WRITE HEAD
  MOVE 'L' TO L-TAG MOVE B TO L-KEY WRITE LINE-REC`;

interface Estate {
  writes: string;
  reads?: string;
  records?: string;
  data?: string;
  copied?: boolean;
}

/** One program writes FEED, and another reads it, or a copy of it, into OUT. */
const estate = ({ writes, reads = '', records = KINDS, data, copied }: Estate) =>
  job(
    `
//W EXEC PGM=WRITER
//SRC DD DSN=IN,DISP=SHR
//DST DD DSN=FEED,DISP=OLD${copied ? copyStep('FEED', 'COPY') : ''}
//R EXEC PGM=READER
//SRC DD DSN=${copied ? 'COPY' : 'FEED'},DISP=SHR
//DST DD DSN=OUT,DISP=OLD`,
    {
      WRITER: program(`OPEN INPUT SRC OUTPUT DST READ SRC ${writes}.`, {
        name: 'WRITER',
        files: { SRC, DST: records },
        data,
      }),
      READER: program(`OPEN INPUT SRC OUTPUT DST READ SRC ${reads} WRITE DST-REC.`, {
        name: 'READER',
        files: { SRC: records, DST: '01 DST-REC. 05 X PIC X(4). 05 Y PIC X(4).' },
      }),
    },
  );

describe('a file with records of several lengths', () => {
  test('keeps the fields past the end of its short record apart', () => {
    expect(fields(scanOfCase('short-record-smear'), 'BK.PAYFILE')).toEqual([
      'P-NAME > BODY-NAME',
      'P-REF > BODY-REF',
      'P-REF > HEAD-REF',
      'P-TOWN > BODY-TOWN',
    ]);
  });

  test('does so too where both are written from one item', () => {
    const scan = estate({
      records: '01 SHORT-REC PIC X(4). 01 LONG-REC PIC X(12).',
      data: '01 W. 05 W-A PIC X(4). 05 W-B PIC X(4). 05 W-C PIC X(4).',
      writes: 'MOVE A TO W-A MOVE B TO W-B MOVE C TO W-C WRITE SHORT-REC FROM W WRITE LONG-REC FROM W',
    });
    expect(fields(scan, 'FEED')).toEqual(['A > W-A', 'B > W-B', 'C > W-C']);
    expect(layout(scan, 'FEED')).toEqual(expect.arrayContaining(['W-B 4+4', 'W-C 8+4']));
  });
});

describe('a record that is filled through the names of another', () => {
  test('has the value under its own name, where a reader finds it', () => {
    const scan = scanOfCase('sibling-record-name');
    expect(fields(scan, 'BK.MOVEFEED')).toEqual(['MV-ACCT > FEE-ACCT', 'MV-FEE > FEE-AMT']);
    expect(fields(scan, 'BK.MOVELIST')).toEqual(['FEE-ACCT > LST-ACCT']);
  });

  test('has it in each field that the bytes fall in', () => {
    const scan = estate({
      writes: "MOVE 'T' TO T-TAG MOVE A TO L-KEY MOVE B TO T-SUM WRITE TOTAL",
      reads: 'MOVE T-SUM TO X',
    });
    expect(fields(scan, 'FEED')).toEqual(['A > T-LEFT', 'A > T-RIGHT', 'B > T-SUM']);
  });

  test('is of the other kind where one WRITE serves both', () => {
    const scan = estate({
      writes: `IF C = 'T' MOVE 'T' TO T-TAG MOVE A TO T-SUM ELSE MOVE 'L' TO L-TAG MOVE B TO L-ONE END-IF
        WRITE LINE-REC`,
    });
    expect(fields(scan, 'FEED').filter((edge) => !edge.startsWith('C'))).toEqual(['A > T-SUM', 'B > L-ONE']);
  });
});

describe('a reader that names bytes otherwise than their writer', () => {
  test.each([false, true])('gets the kind of record that was written (through a copy: %s)', (copied) => {
    const scan = estate({ writes: 'MOVE A TO L-KEY WRITE LINE-REC', reads: 'MOVE H-KEY TO X', copied });
    expect(fields(scan, 'OUT')).toContain('L-KEY > X');
  });

  test('gets the field that its own redefines', () => {
    const scan = estate({
      records: DATED,
      writes: 'MOVE A TO R-DATE WRITE REC',
      reads: 'MOVE R-MM TO X MOVE R-DATE TO Y',
    });
    expect(fields(scan, 'OUT')).toEqual(['R-DATE > X', 'R-DATE > Y', 'R-MM > X']);
  });

  test('gets every kind of record if it tests none, and else only the one that it names', () => {
    const from = (reads: string) => fields(estate({ writes: BOTH_KINDS, reads }), 'OUT');
    expect(from('MOVE L-KEY TO X')).toEqual(['H-KEY > X', 'L-KEY > X']);
    expect(from("IF L-TAG = 'L' MOVE L-KEY TO X END-IF")).toEqual(['L-KEY > X', 'L-TAG > X CONDITIONAL']);
  });
});
