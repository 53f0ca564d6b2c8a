import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { decodeFile, VarveError } from '#model';
import type { Budget } from '#sheets';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { describeImport, IMPORT_FIELDS, type ImportAnswer } from '../import-answer.js';
import { checkWritable, writeNewFile } from '../new-file.js';
import {
  encodingOption,
  type EncodingOptions,
  storeCommand,
  type StoreOptions,
  time,
  withWriteOptions,
  writeFlagsOf,
  type WriteOptions,
} from '../options.js';
import { note, printResult } from '../output.js';

interface Options extends StoreOptions, WriteOptions, EncodingOptions {
  readonly model: string;
  readonly validFrom?: string;
  readonly namespace?: string;
  readonly sourceNamespace?: string;
  readonly targetNamespace?: string;
  readonly profile?: string;
  readonly saveProfile?: string;
  readonly dateOrder?: string;
  readonly add?: boolean;
  readonly goodRowsOnly?: boolean;
  readonly confirmRemoval?: boolean;
  readonly report?: string;
  readonly all?: boolean;
  readonly force?: boolean;
}

const ARGUMENTS = Object.entries({
  ...{
    files: '[SheetFile!]!',
    model: 'String!',
    validFrom: 'Instant',
    profile: 'String',
    dateOrder: 'DateOrder',
  },
  ...{ namespace: 'String', sourceNamespace: 'String', targetNamespace: 'String', reason: 'String' },
  ...{ add: 'Boolean', goodRowsOnly: 'Boolean', confirmRemoval: 'Boolean' },
  ...{ dryRun: 'Boolean', correct: 'Boolean', bypassReview: 'Boolean' },
});

const IMPORT = `mutation (${ARGUMENTS.map(([name, type]) => `$${name}: ${type}`).join(', ')}, $first: Int!, $rows: Int!, $report: Boolean!) {
  importSheets(${ARGUMENTS.map(([name]) => `${name}: $${name}`).join(', ')}) { ${IMPORT_FIELDS} }
}`;

const LISTED = 100;

/** Loaded only when it is needed, since every command would wait for its parsers. */
const loadSheets = (): Promise<typeof import('#sheets')> => import('#sheets');

export function addImport(program: Command): void {
  const command = storeCommand(
    program,
    'import <files...>',
    'read mappings, glossaries and ownership lists from XLSX, CSV or TSV',
  )
    .requiredOption('--model <name>', 'the model that the files together replace')
    .option(
      '--valid-from <date>',
      'the first day on which the rows were true; needed unless each has its own',
      time,
    )
    .option('--namespace <namespace>', 'for names that are new, and to settle ambiguous ones')
    .option('--source-namespace <namespace>', 'of every source, whatever is on record')
    .option('--target-namespace <namespace>', 'of every target, whatever is on record')
    .option('--profile <file>', 'how to read sheets that are not plain')
    .option('--save-profile <file>', 'write the profile in effect, to edit or keep')
    .addOption(
      new Option('--date-order <order>', 'how to read a date such as 03/04/2026').choices([
        'dmy',
        'mdy',
        'ymd',
      ]),
    )
    .addOption(encodingOption('CSV and TSV files'))
    .option('--add', 'keep what the model says, and put the rows on top')
    .option('--good-rows-only', 'go on without the rows that are refused')
    .option('--confirm-removal', 'allow removing more than half of the model')
    .option('--report <file>', 'write what became of every row, as CSV')
    .option('--force', 'replace the report or saved profile if it exists')
    .option('--all', `list every change and remark, not the first ${LISTED}`);
  withWriteOptions(command).action(importFiles);

  program
    .command('template')
    .description('write an empty workbook to fill in, with guidance')
    .option('--out <file>', 'where', 'varve-template.xlsx')
    .option('--force', 'replace the file if it exists')
    .option('--json', 'print the result as JSON')
    .action(async (options: { out: string; force?: boolean; json?: boolean }) => {
      const { out, force = false } = options;
      const { templateTables, workbookOf } = await loadSheets();
      checkWritable(out, force);
      writeNewFile(out, await workbookOf(templateTables()), force);
      printResult(options, { file: out }, () => [
        `Wrote ${out}. Fill it in, then run: varve import ${out} --model NAME --valid-from DATE`,
      ]);
    });
}

async function importFiles(paths: string[], options: Options): Promise<void> {
  const { Budget, csvLine, isLockFile, LIMITS } = await loadSheets();
  const { report, saveProfile, force = false } = options;
  for (const out of [report, saveProfile]) if (out !== undefined) checkWritable(out, force);
  // A pattern such as *.xlsx also finds the lock files of the workbooks that are open.
  const wanted = paths.every(isLockFile) ? paths : paths.filter((path) => !isLockFile(path));
  const budget = new Budget();
  const files = wanted.map((path) => ({
    name: path === '-' ? 'standard input' : basename(path),
    content: read(path, (size) => budget.admit(path, size)).toString('base64'),
    encoding: options.encoding,
  }));
  const profile = options.profile === undefined ? undefined : readProfile(options.profile, new Budget());
  const listed = options.all ? LIMITS.rows : LISTED;
  const {
    model,
    validFrom,
    namespace,
    sourceNamespace,
    targetNamespace,
    reason,
    add,
    goodRowsOnly,
    confirmRemoval,
  } = options;
  const variables = {
    ...{ files, profile, model, validFrom, namespace, sourceNamespace, targetNamespace, reason },
    ...{
      add,
      goodRowsOnly,
      confirmRemoval,
      dateOrder: options.dateOrder?.toUpperCase(),
      ...writeFlagsOf(options),
    },
    ...{ first: listed, rows: LIMITS.rows, report: report !== undefined },
  };

  await withApi(options, 'writes', async (api) => {
    const { allRows = [], ...answer } = (await api.graphql<{ importSheets: ImportAnswer }>(IMPORT, variables))
      .importSheets;
    const calendar = await api.calendar();
    printResult(options, answer, () => describeImport(answer, calendar, listed));
    note(...answer.warnings.map((warning) => `warning: ${warning}`));
    if (saveProfile !== undefined) writeNewFile(saveProfile, Buffer.from(answer.profile), force);
    if (report !== undefined) {
      const rows = allRows.map(({ file, tab, row, outcome, reason: why }) => [
        file,
        tab ?? '',
        String(row),
        outcome.toLowerCase(),
        why ?? '',
      ]);
      writeNewFile(
        report,
        Buffer.from(`\uFEFF${[['File', 'Tab', 'Row', 'Outcome', 'Reason'], ...rows].map(csvLine).join('')}`),
        force,
      );
    }
    if (answer.refusals.length > 0)
      throw new VarveError('BAD_USER_INPUT', answer.refusals.map(({ message }) => message).join('\n'));
  });
}

/** `--encoding` is about the sheets, and a saved profile is UTF-8 whatever they are. */
function readProfile(path: string, budget: Budget): string {
  const bytes = read(path, (size) => budget.admit('The profile', size));
  return decodeFile(bytes, path, { cure: 'Save the profile as UTF-8' });
}

/** `admit` hears of a file's size before it is read. */
function read(path: string, admit: (size: number) => void): Buffer {
  try {
    if (path !== '-') admit(statSync(path).size);
    const bytes = readFileSync(path === '-' ? 0 : path);
    if (path === '-') admit(bytes.length);
    return bytes;
  } catch (error) {
    throw error instanceof VarveError ? error : unreadable(path, error);
  }
}
