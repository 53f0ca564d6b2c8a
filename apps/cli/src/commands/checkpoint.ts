import type { Command } from 'commander';
import { createDurably } from '#folder';
import { newKeyName, newSigningKey, parseSigningKey } from '#merkle';
import { codeOf, messageOf, VarveError } from '#model';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { note, printResult } from '../output.js';

interface Checkpoint {
  readonly size: string;
  readonly root: string;
  readonly note: string;
  readonly publicKey: string;
}

export function addCheckpointCommands(program: Command): void {
  storeCommand(
    program,
    'checkpoint',
    'print a signed checkpoint of the ledger, for an auditor to keep',
  ).action((options: StoreOptions) =>
    withApi(options, 'reads', async (api) => {
      const query = '{ checkpoint { size root note publicKey } }';
      const { checkpoint } = await api.graphql<{ checkpoint: Checkpoint }>(query);
      printResult(options, checkpoint, () => checkpoint.note.slice(0, -1).split('\n'));
      if (!options.json)
        note(`This covers commits up to ${checkpoint.size}. Its public key is`, `  ${checkpoint.publicKey}`);
    }),
  );

  storeCommand(program, 'signing-key', 'print the public key that checks checkpoints and evidence packs')
    .option('--create <file>', 'make a new private key there, for VARVE_SIGNING_KEY_FILE; needs no store')
    .option('--name <name>', "with --create: the key's name, such as bank.example/varve")
    .action(async (options: StoreOptions & { create?: string; name?: string }, command: Command) => {
      const { create, name } = options;
      if (name !== undefined && create === undefined) command.error('--name goes with --create.');
      const publicKey =
        create === undefined
          ? (await withApi(options, 'reads', (api) => api.graphql<{ signingKey: string }>('{ signingKey }')))
              .signingKey
          : createKey(create, name ?? newKeyName());
      printResult(options, { publicKey }, () => [publicKey]);
    });
}

/** Gives the public key. */
function createKey(path: string, name: string): string {
  const key = newSigningKey(name);
  let problem = 'it is there already, and a key is never overwritten';
  try {
    if (createDurably(path, `${key}\n`)) return parseSigningKey(key).verifier.text;
  } catch (error) {
    problem = codeOf(error) === 'ENOENT' ? 'there is no such folder' : messageOf(error);
  }
  throw new VarveError('BAD_USER_INPUT', `Cannot make ${path}: ${problem}.`);
}
