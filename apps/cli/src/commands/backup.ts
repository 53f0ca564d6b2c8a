import { createReadStream, statSync } from 'node:fs';
import type { Command } from 'commander';
import type { Draft, Outline } from '#ledger';
import { count, messageOf, VarveError } from '#model';
import { formatInstant } from '#time';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { checkWritable, streamNewFile } from '../new-file.js';
import { dataOption, storeCommand, type StoreOptions } from '../options.js';
import { note, printResult } from '../output.js';
import { Progress } from '../progress.js';
import { KeyRenewal } from '../restored-keys.js';

interface BackupOptions extends StoreOptions {
  readonly force?: boolean;
}

interface RestoreOptions extends Omit<StoreOptions, 'url'> {
  readonly dryRun?: boolean;
  readonly lastState?: boolean;
}

export function addBackupCommands(program: Command): void {
  storeCommand(
    program,
    'backup <file>',
    'write the whole store, as of one moment, to a file or to - for standard output',
  )
    .option('--force', 'replace the file if it exists')
    .action((file: string, options: BackupOptions, command: Command) => {
      if (file === '') command.error('error: give the name of a file');
      if (file === '-' && (options.json === true || process.stdout.isTTY))
        command.error('error: - needs a pipe or a file as standard output, and does not go with --json');
      return backUp(file, options);
    });
  program
    .command('restore <file>')
    .description('make a new store, in --data or at DATABASE_URL, from a backup or from - for standard input')
    .addOption(dataOption().env('VARVE_DATA'))
    .option('--dry-run', 'check that the file is whole, and write nothing')
    .option('--last-state', 'nothing was revoked after this backup, as in a move: keep all its keys working')
    .option('--json', 'print the result as JSON')
    .action(restore);
}

async function backUp(file: string, options: BackupOptions): Promise<void> {
  const { force = false } = options;
  if (file !== '-') checkWritable(file, force);
  // Loaded only now: it adds much to the start of every other command.
  const { checkBackup } = await import('#backup');
  const progress = new Progress();
  let bytes = 0;
  const outline = await withApi(options, 'reads', (api) => {
    const download = async (append: (chunk: Buffer) => Promise<void>): Promise<Outline> => {
      const response = await api.stream('/api/v1/backup', '{}', 'application/gzip');
      const chunks = tapped(response, brokenOff, (chunk) => {
        progress.update(null, sizeOf((bytes += chunk.length)));
        return append(chunk);
      });
      return checkBackup('What the server sent', chunks).finally(() => response.destroy());
    };
    return file === '-' ? download(toStandardOutput) : streamNewFile(file, force, download);
  }).finally(() => progress.clear());
  const lines = [
    `Wrote ${file === '-' ? 'a backup' : file} (${sizeOf(bytes)}): ${describe(outline)}.`,
    "It is not encrypted, and holds the events' bodies and the keys' hashes.",
    'It does not hold signing.key, secrets.key or admin.key: keep those apart.',
  ];
  if (file === '-') note(...lines);
  else printResult(options, { file, bytes, ...summaryOf(outline) }, () => lines);
}

async function restore(file: string, options: RestoreOptions): Promise<void> {
  const [{ checkBackup, requireKnownFormat, restoreBackup }, { expectOriginalKey }, { readSettings }] =
    await Promise.all([import('#backup'), import('#integrity'), import('#server')]);
  const { databaseUrl } = readSettings(process.env);
  const [name, size] = file === '-' ? ['Standard input', null] : [file, sizeOfFile(file)];

  async function reading(
    label: string,
    work: (bytes: AsyncIterable<Buffer>) => Promise<Outline>,
  ): Promise<Outline> {
    const [source, progress] = [file === '-' ? process.stdin : createReadStream(file), new Progress()];
    let bytes = 0;
    const chunks = tapped(
      source,
      (error) => unreadable(name, error),
      ({ length }) => {
        bytes += length;
        progress.update(size && bytes / size, `${label}, ${sizeOf(bytes)}`);
      },
    );
    return work(chunks).finally(() => {
      progress.clear();
      source.destroy();
    });
  }

  // A file is read twice, so that a bad one leaves the store untouched. A pipe can be read only once.
  if (options.dryRun === true || size !== null) {
    const outline = await reading('Checking', (bytes) => checkBackup(name, bytes));
    requireKnownFormat(name, outline);
    if (options.dryRun) {
      printResult(options, { dryRun: true, ...summaryOf(outline) }, () => [
        `${name} is whole: ${describe(outline)}.`,
      ]);
      return;
    }
  }
  const location = { dataDir: options.data, databaseUrl };
  const renewal = new KeyRenewal(options.data);
  const afterLoading = async (draft: Draft): Promise<void> => {
    await expectOriginalKey(draft);
    if (!options.lastState) await renewal.make(draft);
  };
  const outline = await reading('Restoring', (bytes) => restoreBackup(location, name, bytes, afterLoading));
  printResult(options, { dryRun: false, ...summaryOf(outline), ...renewal.summary() }, () => [
    `Restored into ${databaseUrl ? 'the database at DATABASE_URL' : options.data}: ${describe(outline)}.`,
    ...(options.lastState
      ? [`All its keys work. Copy admin.key into ${options.data}, or start with varve serve --new-admin-key.`]
      : [
          ...renewal.describe(),
          'Erase again what was erased after the backup, and revoke again the roles that were revoked.',
        ]),
    `Copy the original's signing.key and secrets.key, where it has them, into ${options.data}. Then run varve verify.`,
    'If the original still runs, serve this copy with --no-monitor, or both will send alerts.',
  ]);
}

/** Shows each chunk to `see` before passing it on. */
async function* tapped(
  source: AsyncIterable<Buffer>,
  explain: (error: unknown) => VarveError,
  see: (chunk: Buffer) => Promise<void> | void,
): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of source) {
      await see(chunk);
      yield chunk;
    }
  } catch (error) {
    throw error instanceof VarveError ? error : explain(error);
  }
}

const brokenOff = (error: unknown): VarveError =>
  new VarveError(
    'UNAVAILABLE',
    `The backup broke off (${messageOf(error)}). The server's log may have the cause.`,
  );

function toStandardOutput(chunk: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(chunk, (error) => {
      if (error)
        reject(new VarveError('BAD_USER_INPUT', `Cannot write to standard output: ${error.message}.`));
      else resolve();
    });
  });
}

/** Null for a pipe. */
function sizeOfFile(path: string): number | null {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : null;
  } catch (error) {
    throw unreadable(path, error);
  }
}

function sizeOf(bytes: number): string {
  const [unit, size] = bytes < 10 * 2 ** 20 ? ['KB', 2 ** 10] : ['MB', 2 ** 20];
  return `${Math.ceil(bytes / size).toLocaleString('en-US')} ${unit}`;
}

function summaryOf({ takenAt, commit, digest, events, claims, migrations }: Outline): object {
  return {
    takenAt: formatInstant(takenAt),
    commit: String(commit),
    digest,
    events,
    claims,
    storeFormat: migrations.length,
  };
}

function describe({ takenAt, commit, events, claims }: Outline): string {
  return `commit ${commit}, with ${count(events, 'event')} and ${count(claims, 'claim')}, as of ${formatInstant(takenAt).slice(0, 19)}Z`;
}
