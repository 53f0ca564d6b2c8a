import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { sourceFilesIn } from '#folder';
import type { Scan } from '#mainframe';
import { codeOf, MAX_SCAN_CHARACTERS, scanIsTooLarge, SOURCE_COMMIT, VarveError } from '#model';
import { Calendar, formatInstant } from '#time';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { formatProblem, type ModelResult, modelResultFields } from '../model-result.js';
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
import { describeChanges, describeScan, summaryOf } from '../scan-answer.js';
import { sourceCommitOf } from '../source-commit.js';

interface ScanOptions extends StoreOptions, WriteOptions, EncodingOptions {
  readonly namespace: string;
  readonly db2Namespace?: string;
  readonly name?: string;
  readonly validFrom?: string;
  readonly sourceCommit?: string;
  readonly set?: ReadonlyMap<string, string>;
  readonly jobs?: RegExp;
  readonly format?: 'openlineage' | 'report';
  readonly all?: boolean;
  readonly confirmRemoval?: boolean;
}

const APPLY = `mutation ($scan: String!, $dryRun: Boolean!, $correct: Boolean!, $bypassReview: Boolean!, $confirmRemoval: Boolean!) {
  applyScan(scan: $scan, dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview, confirmRemoval: $confirmRemoval) { ${modelResultFields('details')} }
}`;

export function addScan(program: Command): void {
  const format = new Option(
    '--format <format>',
    'with no store: print a JobEvent for each job, or only the report',
  );
  const command = storeCommand(
    program,
    'scan <dir>',
    'read JCL and COBOL, and apply or propose the lineage in them',
  )
    .requiredOption('--namespace <namespace>', 'of the jobs and datasets, such as zos://plex1', filled)
    .option('--db2-namespace <namespace>', 'of the Db2 tables, if it is another', filled)
    .option(
      '--name <name>',
      'of the scan, which replaces the last one of that name (default: from the namespace)',
    )
    .option('--valid-from <time>', 'when this source went into use (default: now)', time)
    .option(
      '--source-commit <id>',
      "the source's git commit (default: that of the folder's checkout)",
      commitId,
    )
    .option('--set <symbol=value>', 'the value of a symbol that the source does not set; repeatable', symbol)
    .option('--jobs <patterns>', 'only the jobs with these names, such as GL*,PAY01', patterns)
    .addOption(encodingOption('members that are not EBCDIC and come'))
    .option('--confirm-removal', 'allow ending more than half of the last scan of this name')
    .option('--all', 'list every member, finding and change, and not only the first of each kind')
    .addOption(
      format
        .choices(['openlineage', 'report'])
        .conflicts(['dryRun', 'correct', 'bypassReview', 'confirmRemoval', 'reason', 'name']),
    );
  withWriteOptions(command).action(async (folder: string, options: ScanOptions) => {
    const scan = await scanned(folder, options);
    if (options.format === 'openlineage') await printEvents(scan, options);
    else if (options.format === 'report')
      printResult(options, summaryOf(scan), () => describeScan(scan, options));
    else await submit(scan, { ...options, sourceCommit: options.sourceCommit ?? sourceCommitOf(folder) });
  });
}

function filled(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

function commitId(text: string): string {
  if (!SOURCE_COMMIT.test(text))
    throw new InvalidArgumentError('It must be 7 to 64 hexadecimal digits in lower case.');
  return text;
}

function symbol(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, name, value = ''] = /^(?:&|%%)?([A-Z@#$][\w@#$]*)=(.*)$/i.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('It must be a name and a value, such as HLQ=PROD.');
  return new Map([...earlier, [name.toUpperCase(), value]]);
}

function patterns(text: string): RegExp {
  const each = text.split(',').map((one) =>
    one
      .trim()
      .replace(/[^\w*]/g, '\\$&')
      .replace(/\*+/g, '.*'),
  );
  return new RegExp(`^(${each.join('|')})$`, 'i');
}

async function scanned(
  folder: string,
  { namespace, db2Namespace, set, jobs, encoding }: ScanOptions,
): Promise<Scan> {
  try {
    readdirSync(folder);
  } catch (error) {
    const reason = { ENOENT: 'there is no such folder', ENOTDIR: 'it is not a folder' }[codeOf(error) ?? ''];
    throw unreadable(folder, reason ?? error);
  }
  const { scanOnThreads } = await import('../scan-threads.js');
  return scanOnThreads(sourceFilesIn(folder), {
    namespace,
    db2Namespace,
    encoding,
    symbols: set,
    includes: (name) => jobs?.test(name) ?? true,
  });
}

/** An empty scan would end all that the last one claimed, which a wrong folder must not do. */
function requireJobs(scan: Scan, options: ScanOptions): void {
  if (scan.jobs.length > 0) return;
  note(...describeScan(scan, options));
  throw new VarveError(
    'BAD_USER_INPUT',
    `The folder holds no JCL job${options.jobs ? ' that --jobs names' : ''}.`,
  );
}

async function printEvents(scan: Scan, options: ScanOptions): Promise<void> {
  requireJobs(scan, options);
  const { scanEvents } = await import('#exchange');
  const { validFrom } = options;
  const eventTime =
    validFrom === undefined ? new Date().toISOString() : formatInstant(new Calendar().start(validFrom));
  note(...describeScan(scan, options));
  if (scan.jobs.some(({ edges }) => edges.some(({ provisional }) => provisional)))
    note('', 'OpenLineage cannot mark a guess, so provisional edges are only in the varve_scan facet.');
  for (const event of scanEvents(scan, eventTime)) {
    if (!process.stdout.writable) return;
    if (!process.stdout.write(`${JSON.stringify(event)}\n`))
      await once(process.stdout, 'drain').catch(() => undefined);
  }
}

/** Only names, offsets, line numbers and calculations leave this machine. */
async function submit(scan: Scan, options: ScanOptions): Promise<void> {
  requireJobs(scan, options);
  const { documentOf } = await import('#mainframe');
  const { namespace, validFrom = new Date().toISOString(), reason, sourceCommit } = options;
  const model =
    options.name ??
    `scan/${namespace.replace('://', '/').replace(/[^\p{L}\p{N}_.@/:+-]+/gu, '-')}`.slice(0, 200);
  const text = JSON.stringify(documentOf(scan, { model, validFrom, reason }, sourceCommit));
  if (text.length > MAX_SCAN_CHARACTERS) throw scanIsTooLarge();
  await withApi(options, 'writes', async (api) => {
    const { applyScan: result } = await api.graphql<{ applyScan: ModelResult }>(APPLY, {
      scan: text,
      confirmRemoval: options.confirmRemoval ?? false,
      ...writeFlagsOf(options),
    });
    note(...result.warnings.map((warning) => formatProblem(model, warning, 'warning: ')));
    const calendar = await api.calendar();
    printResult(options, { ...result, ...summaryOf(scan), sourceCommit }, () => [
      ...describeScan(scan, options),
      ...(sourceCommit === undefined ? [] : ['', `The source is at git commit ${sourceCommit}.`]),
      '',
      ...describeChanges(result, calendar, options),
    ]);
  });
}
