import { program } from '../../support/cobol.js';
import { edges, fields, findings, job, scanOf, scanOfCase } from '../../support/mainframe.js';

describe('lines that are printed to a dataset', () => {
  const shown = (statements: string, dd: string, edit = (text: string) => text) =>
    job(`\n//S EXEC PGM=MAIN\n//SRC DD DSN=IN,DISP=SHR\n//${dd}`, {
      MAIN: edit(program(`OPEN INPUT SRC READ SRC ${statements}.`)),
    });
  const LOG = 'DD DSN=LOG,DISP=(NEW,CATLG)';

  test('come from what DISPLAY shows', () => {
    const scan = scanOfCase('display-to-dataset');
    expect(edges(scan)).toEqual(['BK.ACCOUNTS > BK.OVERDRAWN', 'BK.OVERDRAWN > BK.TO.COLLECT']);
    expect(fields(scan, 'BK.OVERDRAWN')).toEqual(['A-BAL > * FILTER', 'BK.ACCOUNTS ~ *']);
  });

  test('go to the DD of their device, or to that of the OUTDD option', () => {
    const mnemonic = (text: string) =>
      text.replace('INPUT-OUTPUT', 'SPECIAL-NAMES. SYSOUT IS PRT. INPUT-OUTPUT');
    for (const scan of [
      shown("DISPLAY 'KEY ' A(1:2) UPON SYSPUNCH", `SYSPUNCH ${LOG}`),
      shown('DISPLAY FUNCTION TRIM(A) UPON PRT WITH NO ADVANCING', `SYSOUT ${LOG}`, mnemonic),
      shown('DISPLAY A', `MSGS ${LOG}`, (text) => ` CBL OUTDD(MSGS)\n${text}`),
    ])
      expect([edges(scan), scan.report.problems]).toEqual([['IN > LOG'], []]);
  });

  test('take nothing from a message, or from what goes to the console', () => {
    expect(edges(shown("DISPLAY 'DONE' DISPLAY A UPON CONSOLE", `SYSOUT ${LOG}`))).toEqual([
      'IN > job',
      'job > LOG',
    ]);
    expect(edges(shown('DISPLAY A', 'SYSOUT DD SYSOUT=*'))).toEqual(['IN > job']);
  });

  test.each([
    ['IDCAMS', 'PRINT IDS(IN) CHARACTER'],
    ['DSNTEP2', 'SELECT A FROM IN;'],
  ])('come from what %s lists', (utility, command) => {
    expect(edges(job(`\n//S EXEC PGM=${utility}\n//SYSPRINT ${LOG}\n//SYSIN DD *\n ${command}`))).toEqual([
      'IN > LOG',
    ]);
  });
});

describe('a table that is written under CICS', () => {
  test('is reported with its writer', () => {
    expect(findings(scanOfCase('cics-db2-writer'), 'written-online')).toEqual([
      'BANK.BALANCE is also written under CICS, by TELLER. Model that flow.',
    ]);
  });

  test('may be written by a program that is called, linked to or only defined in the CSD', () => {
    const named = (name: string, body: string) => program(`${body} GOBACK.`, { name, files: {} });
    const deleting = (name: string) => named(name, `EXEC SQL DELETE FROM T_${name} END-EXEC`);
    const scan = scanOf({
      MENU: named(
        'MENU',
        "CALL 'CALLED' EXEC CICS LINK PROGRAM('LINKED') END-EXEC EXEC SQL SELECT 1 INTO :TALLY FROM SEEN END-EXEC",
      ),
      ...Object.fromEntries(['CALLED', 'LINKED', 'DEFINED', 'BATCH'].map((name) => [name, deleting(name)])),
      CSD: ' DEFINE PROGRAM(DEFINED) GROUP(G)',
    });
    expect(
      findings(scan, 'written-online').map((message) => message.replace(/ is .* by|\. Model.*/g, '')),
    ).toEqual(['T_CALLED MENU', 'T_DEFINED DEFINED', 'T_LINKED LINKED']);
    expect(findings(scan, 'never-run')).toEqual(['No job runs BATCH.']);
  });
});
