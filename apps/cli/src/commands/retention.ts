import type { Command } from 'commander';
import { count } from '#model';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions, wholeNumber } from '../options.js';
import { printResult } from '../output.js';

interface Expiry {
  readonly days: number | null;
  readonly dryRun: boolean;
  readonly expired: number;
  readonly spared: number;
  readonly commits: readonly string[];
}

const days = wholeNumber(1, 36_500);

const describeSetting = (kept: number | null): string =>
  `Events' bodies are kept for ${kept === null ? 'ever' : count(kept, 'day')}`;

export function addRetentionCommands(program: Command): void {
  storeCommand(program, 'retention', "show how long events' bodies are kept, or set that")
    .argument('[days]', 'a number of days, or "off" for ever', (text) => (text === 'off' ? text : days(text)))
    .option('--reason <text>', 'why, for the commit')
    .action(
      (wanted: number | 'off' | undefined, options: StoreOptions & { reason?: string }, command: Command) => {
        if (wanted !== undefined && !options.reason) command.error('A change of retention needs a --reason.');
        return withApi(options, 'reads', async (api) => {
          if (wanted === undefined) {
            const setting = await api.graphql<{ days: number | null }>('{ days: retentionDays }');
            printResult(options, setting, () => [`${describeSetting(setting.days)}.`]);
            return;
          }
          const { set } = await api.graphql<{ set: { days: number | null; commit: string | null } }>(
            'mutation ($days: Int, $reason: String!) { set: setRetention(days: $days, reason: $reason) { days commit } }',
            { days: wanted === 'off' ? null : wanted, reason: options.reason },
          );
          printResult(options, set, () => [
            `${describeSetting(set.days)}${set.commit === null ? ' already' : `, as of commit ${set.commit}`}.`,
            ...(set.days === null
              ? []
              : ['A running server expires older ones daily; `varve expire` does it now.']),
          ]);
        });
      },
    );

  storeCommand(program, 'expire', 'erase the bodies of the events that are past the retention setting')
    .option('--dry-run', 'count them, and erase nothing')
    .option('--days <days>', 'with --dry-run: in place of the setting', days)
    .action((options: StoreOptions & { dryRun?: boolean; days?: number }, command: Command) => {
      if (options.days !== undefined && !options.dryRun) command.error('--days goes with --dry-run.');
      return withApi(options, 'reads', async (api) => {
        const { expiry } = await api.graphql<{ expiry: Expiry }>(
          `mutation ($dryRun: Boolean!, $days: Int) {
            expiry: expireEvents(dryRun: $dryRun, days: $days) { days dryRun expired spared commits }
          }`,
          { dryRun: options.dryRun ?? false, days: options.days },
        );
        printResult(options, expiry, () => describeExpiry(expiry));
      });
    });
}

function describeExpiry({ days: kept, dryRun, expired, spared, commits }: Expiry): string[] {
  if (kept === null) return [`${describeSetting(kept)}, so none expires. See \`varve retention\`.`];
  const events = `the bodies of ${count(expired, 'event')} older than ${count(kept, 'day')}`;
  return [
    dryRun ? `This would erase ${events}.` : `Erased ${events}, in ${count(commits.length, 'commit')}.`,
    ...(spared > 0 ? [`Spared as the evidence of filings: ${count(spared, 'event')}.`] : []),
  ];
}
