import type { Command } from 'commander';
import { count } from '#model';
import { dataOption, type StoreOptions } from '../options.js';
import { printResult } from '../output.js';

interface Options extends Omit<StoreOptions, 'url'> {
  readonly grant?: string[];
}

export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description("make or update the store's tables, as their owner, for servers whose role may not")
    .addOption(dataOption().env('VARVE_DATA'))
    .option(
      '--grant <role>',
      'give this PostgreSQL role the rights that a server needs, and no more; can be repeated',
      (role: string, roles?: string[]) => [...(roles ?? []), role],
    )
    .option('--json', 'print the result as JSON')
    .action(migrate);
}

async function migrate(options: Options, command: Command): Promise<void> {
  const { grant: granted = [], data: dataDir } = options;
  const databaseUrl = process.env.DATABASE_URL;
  if (granted.length > 0 && !databaseUrl) command.error('--grant goes with DATABASE_URL.');
  // Loaded only now: it adds much to the start of every other command.
  const { migrateStore } = await import('#ledger');
  const { schema, format, applied } = await migrateStore({ dataDir, databaseUrl }, granted);
  const store = `The store in ${databaseUrl ? `the schema ${schema}` : dataDir}`;
  printResult(options, { schema, storeFormat: format, applied, granted }, () => [
    applied.length > 0
      ? `${store} has the format ${format}, after ${count(applied.length, 'migration')}.`
      : `${store} has the format ${format} already.`,
    ...granted.map((role) => `The role ${role} may read and write its rows, in later versions' tables too.`),
  ]);
}
