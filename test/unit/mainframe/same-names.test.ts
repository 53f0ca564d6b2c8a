import { program } from '../../support/cobol.js';
import {
  edges,
  fields,
  findings,
  type Members,
  remarks,
  scanOf,
  scanOfCase,
} from '../../support/mainframe.js';

const moving = (statement: string, parts = {}) =>
  program(`OPEN INPUT SRC OUTPUT DST READ SRC ${statement} WRITE DST-REC GOBACK.`, parts);
const STEP = '//S EXEC PGM=MAIN\n//SRC DD DSN=IN,DISP=SHR\n//DST DD DSN=OUT,DISP=OLD';
const JOB = `//PAY JOB\n${STEP}`;
const RIVALS = { 'east/MAIN.cbl': moving('MOVE A TO X'), 'west/MAIN.cbl': moving('MOVE B TO X') };
const outcome = (members: Members) => {
  const scan = scanOf(members);
  return [...edges(scan), ...fields(scan, 'OUT')];
};

describe('programs of one name', () => {
  test('are each run by the job beside them', () => {
    const scan = scanOfCase('same-name-program');
    expect(edges(scan)).toEqual(['EAST.ACC > EAST.RPT', 'WEST.ACC > WEST.RPT']);
    expect(fields(scan, 'WEST.RPT')).toEqual(['A-NET > R-AMOUNT']);
    expect(fields(scan, 'EAST.RPT')).toEqual(['A-GROSS > R-AMOUNT']);
    expect(findings(scan, 'ambiguous-member')).toEqual([]);
  });

  test('all count, provisionally, where nothing tells them apart', () => {
    const members = { ...RIVALS, 'jcl/PAY.jcl': JOB };
    expect(outcome(members)).toEqual(['IN > OUT ?', 'A > X', 'B > X']);
    expect(findings(scanOf(members), 'ambiguous-member')).toHaveLength(1);
  });

  test('give a certain edge where they agree', () => {
    const alike = { ...RIVALS, 'west/MAIN.cbl': moving('MOVE A TO X CONTINUE'), 'jcl/PAY.jcl': JOB };
    expect(outcome(alike)).toEqual(['IN > OUT', 'A > X']);
  });

  test('are told apart by STEPLIB or JOBLIB, unless that points away from the nearest', () => {
    const steplib = `${JOB}\n//STEPLIB DD DSN=WEST.LOAD,DISP=SHR`;
    const joblib = `//PAY JOB\n//JOBLIB DD DSN=WEST.LOAD,DISP=SHR\n${STEP}`;
    for (const jcl of [steplib, joblib])
      expect(outcome({ ...RIVALS, 'jcl/PAY.jcl': jcl })).toEqual(['IN > OUT', 'B > X']);
    expect(outcome({ ...RIVALS, 'east/PAY.jcl': steplib })).toEqual(['IN > OUT ?', 'A > X', 'B > X']);
  });

  test('may be in a language that is not read', () => {
    const members = {
      'east/MAIN.cbl': RIVALS['east/MAIN.cbl'],
      'west/MAIN.pli': ' MAIN: PROC OPTIONS(MAIN);\n END;',
    };
    expect(outcome({ ...members, 'jcl/PAY.jcl': JOB })).toEqual(['IN > OUT ?', 'A > X']);
    expect(outcome({ ...members, 'east/PAY.jcl': JOB })).toEqual(['IN > OUT', 'A > X']);
    expect(remarks(scanOf({ ...members, 'west/PAY.jcl': JOB }))).toEqual(['program MAIN']);
  });
});

describe('subprograms of one name', () => {
  const linked = (body: string, parts = {}) =>
    program(`${body} GOBACK.`, {
      name: 'GETTER',
      using: 'V',
      data: 'LINKAGE SECTION. 01 V PIC X(4).',
      ...parts,
    });
  const members = {
    'core/MAIN.cbl': program("OPEN OUTPUT DST CALL 'GETTER' USING X WRITE DST-REC GOBACK."),
    'sql/GETTER.cbl': linked('EXEC SQL SELECT K INTO :V FROM T END-EXEC', { files: {} }),
    'vsam/GETTER.cbl': linked('OPEN INPUT SRC READ SRC MOVE A TO V'),
  };

  test('are ruled out by a DD that the step lacks', () => {
    expect(outcome({ ...members, 'jcl/PAY.jcl': JOB.replace(/.*SRC.*\n/, '') })).toEqual([
      'T > OUT',
      'K > X',
    ]);
  });

  test('are guessed at by the DDs that the step has', () => {
    expect(outcome({ ...members, 'jcl/PAY.jcl': JOB })).toEqual(['IN > OUT ?', 'A > X']);
  });

  test('are taken from beside the job', () => {
    expect(outcome({ ...members, 'sql/PAY.jcl': JOB })).toEqual(['T > OUT', 'K > X']);
  });
});

describe('other members of one name', () => {
  const books = { 'east/PART.cpy': '           MOVE A TO X', 'west/PART.cpy': '           MOVE B TO X' };

  test('a copybook is the one beside its program, or else a guess', () => {
    const main = moving('COPY PART.');
    expect(outcome({ ...books, 'west/MAIN.cbl': main, 'PAY.jcl': JOB })).toEqual(['IN > OUT', 'B > X']);
    expect(outcome({ ...books, 'MAIN.cbl': main, 'PAY.jcl': JOB })).toEqual(['IN > OUT ?', 'A > X', 'B > X']);
  });

  test('a guess between procedures, INCLUDE groups or control cards is provisional', () => {
    const copy = (from: string) =>
      `//S EXEC PGM=IEBGENER\n//SYSUT1 DD DSN=${from},DISP=SHR\n//SYSUT2 DD DSN=OUT,DISP=OLD`;
    const repro = (from: string) => ` REPRO IDS(${from}) ODS(OUT)`;
    const guess = (statements: string, text: typeof copy) =>
      edges(scanOf({ 'PAY.jcl': `//PAY JOB\n${statements}`, 'a/PART': text('ONE'), 'b/PART': text('TWO') }));
    expect(guess('//S EXEC PART', copy)).toEqual(['ONE > OUT ?']);
    expect(guess('// INCLUDE MEMBER=PART', copy)).toEqual(['ONE > OUT ?']);
    expect(guess('//S EXEC PGM=IDCAMS\n//SYSIN DD DSN=LIB(PART),DISP=SHR', repro)).toEqual(['ONE > OUT ?']);
  });
});
