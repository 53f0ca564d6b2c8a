import type { Command } from 'commander';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { printResult } from '../output.js';
import { describeVerdict, verifyStore } from '../verify-store.js';

interface Options extends StoreOptions {
  readonly checkpoint?: string[];
  readonly key?: string;
}

export function addVerify(program: Command): void {
  storeCommand(program, 'verify', 'check the ledger, all that is stored in it, and the indexes')
    .option(
      '--checkpoint <file>',
      'also prove that the ledger extends this kept checkpoint; can be repeated',
      (file: string, files?: string[]) => [...(files ?? []), file],
    )
    .option('--key <key>', 'the public key to trust, or a file that holds it')
    .action(async (options: Options, command: Command) => {
      if (!(await checkStore(options, command))) process.exitCode = 1;
    });
}

/** Prints the verdict, and tells whether the store is sound. */
async function checkStore(options: Options, command: Command): Promise<boolean> {
  const { checkpoint: files = [], key } = options;
  if (key !== undefined && files.length === 0)
    command.error('--key checks a signature, so it goes with --checkpoint.');
  const verdict = await withApi(options, 'reads', (api) => verifyStore(api, files, key));
  printResult(options, verdict, () => describeVerdict(verdict));
  return verdict.sound;
}
