import { openScan, preparer } from '#mainframe';
import { findings, scanOf } from '../../support/mainframe.js';

const cobol = (...lines: string[]) => lines.map((line) => `       ${line}\n`).join('');
const record = (field: string) => cobol('01 REC.', `   05 ${field} PIC X(8).`);
const main = (name: string) =>
  cobol(
    `IDENTIFICATION DIVISION. PROGRAM-ID. ${name}.`,
    'ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.',
    'SELECT SRC ASSIGN TO SRC. SELECT DST ASSIGN TO DST.',
    'DATA DIVISION. FILE SECTION.',
    'FD SRC. 01 SRC-REC. 05 A PIC X(8).',
    'FD DST. 01 DST-REC. 05 X PIC X(8).',
    'PROCEDURE DIVISION. OPEN INPUT SRC OUTPUT DST READ SRC',
    "CALL 'SUB' USING SRC-REC MOVE A TO X WRITE DST-REC.",
  );
const estate = {
  'JOB.jcl': '//PAY JOB\n//RUN EXEC PGM=TWO\n//SRC DD DSN=IN,DISP=SHR\n//DST DD DSN=OUT,DISP=OLD',
  'ONE.cbl': main('ONE'),
  'TWO.cbl': main('TWO'),
  'SUB.cbl': cobol(
    'IDENTIFICATION DIVISION. PROGRAM-ID. SUB.',
    'DATA DIVISION. LINKAGE SECTION. COPY REC.',
    'PROCEDURE DIVISION USING REC. GOBACK.',
  ),
};

function opened(members: Record<string, string>) {
  const analysed: number[] = [];
  const scan = openScan(
    Object.entries(members).map(([path, text]) => ({ path, bytes: Buffer.from(text) })),
    { namespace: 'zos', onProgress: (what, done) => what === 'programs' && analysed.push(done) },
  );
  const prepare = preparer(scan.sources());
  const prepared = ['ONE.cbl', 'TWO.cbl', 'SUB.cbl'].map(prepare);
  for (const one of prepared) scan.adopt(one);
  return { prepared, result: scan.finish(), analysed };
}

describe('programs that are analysed ahead', () => {
  it('give the same scan, and are not analysed again', () => {
    const members = {
      ...estate,
      'REC.cpy': record('B'),
      'b/REC.cpy': record('C'),
      'IDLE.cpy': record('D'),
    };
    const { result, analysed } = opened(members);
    expect(result).toEqual(scanOf(members));
    expect(analysed).toEqual([]);
  });

  it('still tell of the members that they chose between', () => {
    const members = { ...estate, 'a/REC.cpy': record('B'), 'b/REC.cpy': record('C') };
    const { result } = opened(members);
    expect(result).toEqual(scanOf(members));
    expect(findings(result, 'ambiguous-member')).toHaveLength(1);
  });

  it('each name the copybooks of a subprogram that they share', () => {
    const { prepared } = opened({ ...estate, 'REC.cpy': record('B') });
    expect(prepared.map(({ copybooks }) => copybooks.get('REC'))).toEqual([
      ['REC.cpy'],
      ['REC.cpy'],
      ['REC.cpy'],
    ]);
  });

  it('are analysed again where the library finds another copybook', () => {
    const members = { ...estate, 'REC.v2.cpy': record('B') };
    const { result, analysed } = opened(members);
    expect(result).toEqual(scanOf(members));
    expect(analysed).not.toEqual([]);
  });
});
