import { program } from '../../support/cobol.js';
import { remarks, scanOf } from '../../support/mainframe.js';

test.each([
  ['pli', ' /* Interest */\n calc: procedure (rate) returns (fixed dec(9));\n end calc;'],
  ['pli', " DCL 1 ACCOUNT,\n   05 NO  PIC '99999',\n   05 NAME CHAR(20);"],
  ['pli', '   15 NAME   CHAR(20),\n   15 AMOUNT FIXED DEC(9,2),'],
  ['pli', ' %INCLUDE ACCOUNT;'],
  ['assembler', 'WAITER   START 0\n         USING WAITER,15\n         BR    14\n         END'],
  ['assembler', 'ACCTNO   DS    CL8\nBALANCE  DS    PL5'],
  ['assembler', 'R1       EQU   1'],
  ['assembler', 'waiter   csect\n         br    14\n         end'],
  ['ims-definition', ' INIT.DB DBD(CUSTDB) SHARELVL(3)'],
  ['bms', 'MENU     DFHMSD TYPE=&SYSPARM,MODE=INOUT'],
  ['dbd', '         DBD   ACCESS=HDAM,NAME=CUSTDB\n         DBDGEN'],
  ['psb', '         PCB   TYPE=DB,DBDNAME=CUSTDB\n         PSBGEN LANG=COBOL'],
  ['mfs', 'MENUF    FMT\nACCT     DFLD  POS=(2,2),LTH=8\n         FMTEND'],
  ['ims-definition', '         APPLCTN PSB=PAY\n         TRANSACT CODE=PAY1'],
  ['rexx', '/* REXX */\nsay hello'],
  ['easytrieve', 'FILE IN\nJOB INPUT IN\n PRINT R1'],
  ['copybook', '       01 REC.\n          05 DC PIC X.\n          05 DCL PIC X.'],
  ['text', ' DECLARE C1 CURSOR FOR SELECT A FROM T;\n CREATE TABLE T (\n  A CHAR(2));'],
  ['text', "           CALL 'SUB'\n               USING A,B"],
  ['text', '  SORT FIELDS=(1,8,CH,A)'],
])('a member is known for %s by its text: %j', (kind, text) => {
  expect(scanOf({ MEMBER: text }).report.members).toMatchObject([{ kind, status: 'skipped' }]);
});

test('a PL/I include is no copybook', () => {
  const scan = scanOf({
    MAIN: program('GOBACK.', { data: 'COPY ACCT.' }),
    ACCT: ' DCL 1 ACCT,\n 05 NO CHAR(8);',
  });
  expect(remarks(scan)).toEqual(['copybook ACCT']);
  expect(scan.report.members[0]?.reason).toBe('it is PL/I, which is not read');
});
