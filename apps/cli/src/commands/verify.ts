import type { Command } from 'commander';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { printResult } from '../output.js';
import { verifyPack } from '../pack-check.js';
import { trustedKey } from '../trust.js';
import { describeVerdict, verifyStore } from '../verify-store.js';

interface Options extends StoreOptions {
  readonly checkpoint?: string[];
  readonly key?: string;
  readonly offline?: boolean;
}

export function addVerify(program: Command): void {
  storeCommand(
    program,
    'verify [pack]',
    'check the ledger, all that is stored in it and the indexes; or an evidence pack',
  )
    .option(
      '--checkpoint <file>',
      'also prove that the ledger extends this kept checkpoint; can be repeated',
      (file: string, files?: string[]) => [...(files ?? []), file],
    )
    .option('--key <key>', 'the public key to trust, or a file that holds it')
    .option('--offline', 'check a pack without asking any store')
    .action(async (pack: string | undefined, options: Options, command: Command) => {
      if (!(await (pack === undefined ? checkStore(options, command) : checkPack(pack, options, command))))
        process.exitCode = 1;
    });
}

function checkPack(path: string, options: Options, command: Command): Promise<boolean> {
  const storeNamed = ['url', 'data'].some((option) => command.getOptionValueSource(option) === 'cli');
  if (options.checkpoint) command.error('--checkpoint checks a store, so it does not go with a pack.');
  if (options.offline && storeNamed)
    command.error('--offline asks no store, so it does not go with --url or --data.');
  return verifyPack(path, options.key === undefined ? null : trustedKey(options.key), {
    ...options,
    storeNamed,
  });
}

/** Prints the verdict, and tells whether the store is sound. */
async function checkStore(options: Options, command: Command): Promise<boolean> {
  const { checkpoint: files = [], key } = options;
  if (key !== undefined && files.length === 0)
    command.error('--key checks a signature, so it goes with a pack or --checkpoint.');
  if (options.offline) command.error('--offline goes with a pack.');
  const verdict = await withApi(options, 'reads', (api) => verifyStore(api, files, key));
  printResult(options, verdict, () => describeVerdict(verdict));
  return verdict.sound;
}
