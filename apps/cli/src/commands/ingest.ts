import type { Command } from 'commander';
import { byText, count, EncodingError, VarveError } from '#model';
import { withApi } from '../connect.js';
import { checkEvent } from '../event-check.js';
import { type EventFile, eventsIn, findEventFiles } from '../event-files.js';
import { EventSender, type Placed, type Remark } from '../event-sender.js';
import { unreadable } from '../files.js';
import { encodingOption, type EncodingOptions, storeCommand, type StoreOptions } from '../options.js';
import { note, printResult } from '../output.js';
import { Progress } from '../progress.js';

interface Options extends StoreOptions, EncodingOptions {
  readonly dryRun?: boolean;
  readonly strict?: boolean;
}

const REMARKS_SHOWN = 50;

export function addIngest(program: Command): void {
  storeCommand(
    program,
    'ingest <file...>',
    'load OpenLineage events: JSON or NDJSON, gzipped or not, a folder, or -',
  )
    .option('--dry-run', 'check the events and store nothing; needs no store')
    .option('--strict', 'refuse events that depart from the spec in any way')
    .addOption(encodingOption('files'))
    .action((paths: string[], options: Options) =>
      (options.dryRun ? check : load)(findEventFiles(paths), options),
    );
}

async function check(files: readonly EventFile[], options: Options): Promise<void> {
  const result = { passed: 0, refused: [] as Remark[], warnings: [] as Remark[] };
  await readAll(files, options, result.refused, ({ file, line, text }) => {
    const { faults, warnings } = checkEvent(text, options.strict ?? false);
    if (faults.length === 0) result.passed++;
    else result.refused.push({ file, line, message: faults.join('; ') });
    for (const message of warnings) result.warnings.push({ file, line, message });
  });
  // A producer that has stopped emitting must not pass its own check.
  if (result.passed + result.refused.length === 0)
    throw new VarveError('BAD_USER_INPUT', 'There are no events to check.');
  report(options, result, `Dry run: ${count(result.passed, 'event')} would be taken`);
}

async function load(files: readonly EventFile[], options: Options): Promise<void> {
  const tally = await withApi(options, 'writes', async (api) => {
    const sender = new EventSender(api);
    try {
      await readAll(files, options, sender.tally.refused, async (event) => {
        const faults = options.strict ? checkEvent(event.text, true).faults : [];
        if (faults.length > 0) sender.refuse(event, faults.join('; '));
        else await sender.add(event);
      });
      return await sender.finish();
    } catch (error) {
      const { stored } = sender.tally;
      if (stored > 0)
        note(`${count(stored, 'event')} stored before the failure. Loading the same files again is safe.`);
      throw error;
    }
  });
  const again = tally.duplicates > 0 ? `, ${tally.duplicates.toLocaleString('en-US')} stored already` : '';
  report(options, tally, `${count(tally.stored, 'event')} stored${again}`);
}

async function readAll(
  files: readonly EventFile[],
  { encoding }: EncodingOptions,
  refused: Remark[],
  take: (event: Placed) => Promise<void> | void,
): Promise<void> {
  const total = files.reduce((sum, { size }) => sum + (size ?? NaN), 0);
  const progress = new Progress();
  let [bytes, events] = [0, 0];
  for (const { path: file } of files) {
    let line = 1;
    try {
      for await (const event of eventsIn(file, encoding, (read) => (bytes += read))) {
        line = event.line;
        await take({ file, ...event });
        if (++events % 100 === 0) progress.update(total > 0 ? bytes / total : null, count(events, 'event'));
      }
    } catch (error) {
      progress.clear();
      if (error instanceof EncodingError)
        refused.push({
          file,
          line: error.line,
          message: `the rest of the file is not read, as ${error.reason}`,
        });
      else if (error instanceof VarveError) throw error;
      else refused.push({ file, line, message: unreadable('the rest of the file', error).message });
    }
  }
  progress.clear();
}

function report(options: Options, result: { refused: Remark[]; warnings: Remark[] }, outcome: string): void {
  show('warning', result.warnings);
  show('refused', result.refused);
  const refused = result.refused.length;
  printResult(options, result, () => [
    `${outcome}${refused > 0 ? `, ${refused.toLocaleString('en-US')} refused` : ''}.`,
  ]);
  if (refused > 0) process.exitCode = 1;
}

function show(kind: string, remarks: Remark[]): void {
  remarks.sort((a, b) => byText(a.file, b.file) || a.line - b.line);
  note(
    ...remarks
      .slice(0, REMARKS_SHOWN)
      .map(({ file, line, message }) => `${file}:${line}: ${kind}: ${message}`),
  );
  if (remarks.length > REMARKS_SHOWN)
    note(`${kind}: ${remarks.length - REMARKS_SHOWN} more; --json lists them all`);
}
