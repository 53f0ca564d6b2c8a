import type { Scan } from '#mainframe';
import { copyStep, input, job, output, program } from '../../support/mainframe.js';

const spots = ({ blindSpots }: Scan) => blindSpots.map(({ on, kind }) => `${on.name} ${kind}`).sort();

test('an unresolved program bears on what it may write, also through a temporary dataset', () => {
  const scan = job(`
//RUN EXEC PGM=GONE
//BOTH DD DSN=ONE,DISP=SHR
// DD DSN=TWO,DISP=SHR
//VSAM DD DSN=MASTER,DISP=SHR
//WORK DD DSN=&&WORK,DISP=(NEW,PASS)${copyStep('&&WORK', 'OUT')}${copyStep('X', 'Y', 'OTHER')}`);
  expect(spots(scan)).toEqual(['MASTER unresolved', 'OUT unresolved']);
});

test('a missing procedure, and a program with no datasets, bear on the job', () => {
  const { blindSpots } = job('\n//ONE EXEC NOPROC\n//TWO EXEC PGM=GONE');
  expect(blindSpots.map(({ isOnJob, description }) => [isOnJob, description])).toEqual([
    [true, expect.stringContaining('the procedure NOPROC')],
    [true, expect.stringContaining('the program GONE')],
  ]);
});

test('a symbol bears on the dataset whose name holds it, and not on one whose generation does', () => {
  expect(spots(job(copyStep('&HLQ..IN', 'OUT(&GEN)')))).toEqual([
    expect.stringMatching(/^&HLQ.* unresolved$/),
  ]);
});

test('a subprogram in another language bears on the outputs of each step that runs its caller', () => {
  const step = (name: string) =>
    `//${name} EXEC PGM=PAY\n//SRC DD DSN=IN,DISP=SHR\n//DST DD DSN=${name},DISP=OLD`;
  const scan = job(`\n${step('A')}\n${step('B')}`, {
    'PAY.cbl': program('PAY', { SRC: input(['DUE X(8)']), DST: output(['DAY-1 X(8)']) }, [
      "CALL 'ASMDATE' USING DUE DAY-1",
    ]),
    'ASMDATE.asm': 'ASMDATE  CSECT\n         USING *,15\n         BR    14\n         END\n',
  });
  expect(spots(scan)).toEqual(['A other-language', 'B other-language']);
});

test('a CICS program bears on a Db2 table that no batch job names', () => {
  const scan = job(copyStep('IN', 'OUT'), {
    'ONLINE.cbl': program('ONLINE', {}, [
      'EXEC SQL DELETE FROM BANK.LOANS END-EXEC',
      'EXEC CICS RETURN END-EXEC',
    ]),
  });
  expect(spots(scan)).toEqual(['BANK.LOANS online-writer']);
});
