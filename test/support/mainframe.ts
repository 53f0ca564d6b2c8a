import { sourceFilesIn } from '#folder';
import { scan } from '#mainframe';

export type Members = Record<string, string | Buffer>;

/** Members are written from the margin, after a first line break that is dropped. */
export const scanOf = (members: Members, options = {}) =>
  scan(
    Object.entries(members).map(([path, text]) => ({
      path,
      bytes: typeof text === 'string' ? Buffer.from(text.replace(/^\n/, '')) : text,
    })),
    { namespace: 'zos', ...options },
  );

/** A folder under `test/fixtures/cases/mainframe`. */
export const scanOfCase = (folder: string) =>
  scan(sourceFilesIn(`test/fixtures/cases/mainframe/${folder}`), { namespace: 'zos' });

type Scan = ReturnType<typeof scanOf>;

/** One job, of these statements. */
export const job = (statements: string, others: Members = {}, options = {}) =>
  scanOf({ 'TEST.jcl': `//TEST JOB${statements}`, ...others }, options);

/** As `A > B`, with `job` for the side that has no dataset and `?` for a guess. */
export const edges = ({ jobs }: Scan) =>
  jobs
    .flatMap((one) => one.edges)
    .map(
      ({ from, to, provisional }) =>
        `${from?.name ?? 'job'} > ${to?.name ?? 'job'}${provisional ? ' ?' : ''}`,
    )
    .sort();

/** The field edges into a dataset, as `FROM > TO`, with the kind unless it is a plain move. `~` marks what is coarse. */
export const fields = ({ jobs }: Scan, target: string) =>
  jobs
    .flatMap((one) => one.edges)
    .filter(({ to }) => to?.name === target)
    .flatMap((edge) => [
      ...edge.fields.map(
        ({ from, to, kind }) => `${from} > ${to ?? '*'}${kind === 'IDENTITY' ? '' : ` ${kind}`}`,
      ),
      ...edge.coarse.map((field) => `${edge.from?.name} ~ ${field ?? '*'}`),
    ])
    .sort();

export const layout = ({ datasets }: Scan, dataset: string) =>
  datasets
    .find(({ name }) => name === dataset)!
    .fields.map(({ name, offset, length }) => `${name} ${offset}+${length}`);

export const remarks = ({ report }: Scan) => [
  ...report.unresolved.map(({ kind, name }) => `${kind} ${name}`),
  ...report.problems.map(({ message, at }) => `${at.file}:${at.line} ${message}`),
];

export const findings = ({ report }: Scan, kind: string) =>
  report.findings.filter((finding) => finding.kind === kind).map(({ message }) => message);

export const copyStep = (from: string, to: string, name = 'COPY') => `
//${name} EXEC PGM=IEBGENER
//SYSUT1 DD DISP=SHR,DSN=${from}
//SYSUT2 DD DISP=(NEW,PASS),DSN=${to}`;

interface File {
  /** Each as `NAME PICTURE`. Several lists are several kinds of record. */
  records: string[][];
  mode: 'INPUT' | 'OUTPUT' | 'I-O' | 'EXTEND';
}

export const input = (...records: string[][]): File => ({ mode: 'INPUT', records });
export const output = (...records: string[][]): File => ({ mode: 'OUTPUT', records });

/** A program that reads each input once, runs the statements, and writes each output. A file has its DD's name. */
export function program(name: string, files: Record<string, File>, statements: string[] = []) {
  const all = Object.entries(files);
  return [
    'IDENTIFICATION DIVISION.',
    `PROGRAM-ID. ${name}.`,
    ...['ENVIRONMENT DIVISION.', 'INPUT-OUTPUT SECTION.', 'FILE-CONTROL.'],
    ...all.map(([dd]) => `    SELECT ${dd}-FILE ASSIGN TO ${dd}.`),
    ...['DATA DIVISION.', 'FILE SECTION.'],
    ...all.flatMap(([dd, { records }]) => [
      `FD  ${dd}-FILE.`,
      ...records.flatMap((record, index) => [
        `01  ${dd}-REC${index || ''}.`,
        ...record.map((field) => `    05 ${field.replace(' ', ' PIC ')}.`),
      ]),
    ]),
    'PROCEDURE DIVISION.',
    ...all.map(([dd, { mode }]) => `    OPEN ${mode} ${dd}-FILE`),
    ...all.filter(([, { mode }]) => mode === 'INPUT' || mode === 'I-O').map(([dd]) => `    READ ${dd}-FILE`),
    ...statements.map((statement) => `    ${statement}`),
    ...all
      .filter(([, { mode }]) => mode === 'OUTPUT' || mode === 'EXTEND')
      .map(([dd]) => `    WRITE ${dd}-REC`),
    '    GOBACK.',
  ]
    .map((line) => `       ${line}\n`)
    .join('');
}

/** Members that give datasets their layouts, each through a job whose program reads it. */
export const described = (layouts: Record<string, string[]>): Members =>
  Object.fromEntries(
    Object.entries(layouts).flatMap(([dataset, record], index) => [
      [
        `READ${index}.cbl`,
        program(
          `READ${index}`,
          { DD1: input(record) },
          record
            .filter((field) => !field.startsWith('FILLER'))
            .map((field) => `DISPLAY ${field.split(' ')[0]}`),
        ),
      ],
      [
        `READ${index}.jcl`,
        `//READ${index} JOB\n//S EXEC PGM=READ${index}\n//DD1 DD DISP=SHR,DSN=${dataset}\n`,
      ],
    ]),
  );
