import type { Command } from 'commander';
import { byText, count, VarveError } from '#model';
import { withApi } from '../connect.js';
import { type EventFile, eventsIn, findEventFiles } from '../event-files.js';
import { EventSender, type Remark, type Tally } from '../event-sender.js';
import { unreadable } from '../files.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { note, printResult } from '../output.js';
import { Progress } from '../progress.js';

const REMARKS_SHOWN = 50;

export function addIngest(program: Command): void {
  storeCommand(
    program,
    'ingest <file...>',
    'load OpenLineage events: JSON or NDJSON, gzipped or not, a folder, or -',
  ).action(async (paths: string[], options: StoreOptions) => {
    const files = findEventFiles(paths);
    const tally = await withApi(options, 'writes', (api) => load(files, new EventSender(api)));
    const { stored, duplicates, refused, warnings } = tally;
    show('warning', warnings);
    show('refused', refused);
    printResult(options, tally, () => [
      [
        `${count(stored, 'event')} stored`,
        duplicates > 0 ? `, ${duplicates.toLocaleString('en-US')} stored already` : '',
        refused.length > 0 ? `, ${refused.length.toLocaleString('en-US')} refused` : '',
        '.',
      ],
    ]);
    if (refused.length > 0) process.exitCode = 1;
  });
}

async function load(files: readonly EventFile[], sender: EventSender): Promise<Tally> {
  const total = files.reduce((sum, { size }) => sum + (size ?? NaN), 0);
  const progress = new Progress();
  let [bytes, events] = [0, 0];
  try {
    for (const { path: file } of files) {
      let line = 1;
      try {
        for await (const event of eventsIn(file, (read) => (bytes += read))) {
          line = event.line;
          await sender.add({ file, ...event });
          if (++events % 100 === 0) progress.update(total > 0 ? bytes / total : null, count(events, 'event'));
        }
      } catch (error) {
        if (error instanceof VarveError) throw error;
        sender.refuse({ file, line }, unreadable('the rest of the file', error).message);
      }
    }
    return await sender.finish();
  } catch (error) {
    progress.clear();
    const { stored } = sender.tally;
    if (stored > 0)
      note(`${count(stored, 'event')} stored before the failure. Loading the same files again is safe.`);
    throw error;
  } finally {
    progress.clear();
  }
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
