import type { Command } from 'commander';
import { createDurably } from '#folder';
import { newKeyName, newSigningKey, parseSigningKey } from '#merkle';
import { codeOf, messageOf, VarveError } from '#model';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { note, printResult } from '../output.js';
import { trustedKey } from '../trust.js';

interface Checkpoint {
  readonly size: string;
  readonly root: string;
  readonly note: string;
  readonly publicKey: string;
}

interface KeyOptions extends StoreOptions {
  readonly create?: string;
  readonly name?: string;
  readonly changeTo?: string;
  readonly reason?: string;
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

  storeCommand(
    program,
    'signing-key',
    'print the public key that checks checkpoints and evidence packs, or change it',
  )
    .option('--create <file>', 'make a new private key there, for VARVE_SIGNING_KEY_FILE; needs no store')
    .option('--name <name>', "with --create: the key's name, such as bank.example/varve")
    .option(
      '--change-to <key>',
      'have the store sign with this public key, or the one in this file, from now on',
    )
    .option('--reason <text>', 'with --change-to: why, for the commit')
    .action(async (options: KeyOptions, command: Command) => {
      const { create, name, changeTo, reason } = options;
      if (name !== undefined && create === undefined) command.error('--name goes with --create.');
      if ((changeTo === undefined) !== !reason) command.error('--change-to and --reason go together.');
      if (changeTo !== undefined && create !== undefined)
        command.error('Make the key with --create first, and give what that prints to --change-to.');
      if (changeTo !== undefined) return changeKey(trustedKey(changeTo, '--change-to').text, options);
      const publicKey =
        create === undefined
          ? (await withApi(options, 'reads', (api) => api.graphql<{ signingKey: string }>('{ signingKey }')))
              .signingKey
          : createKey(create, name ?? newKeyName());
      printResult(options, { publicKey }, () => [publicKey]);
    });
}

function changeKey(publicKey: string, options: KeyOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const { change } = await api.graphql<{ change: { commit: string | null } }>(
      'mutation ($publicKey: String!, $reason: String!) { change: setSigningKey(publicKey: $publicKey, reason: $reason) { commit } }',
      { publicKey, reason: options.reason },
    );
    printResult(options, { publicKey, ...change }, () =>
      change.commit === null
        ? ["That is the store's signing key already."]
        : [
            `The store's signing key is ${publicKey}, as of commit ${change.commit}.`,
            'Give every server its private key, and auditors this public one. What earlier keys signed stays valid.',
          ],
    );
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
