import type { Command } from 'commander';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { printResult } from '../output.js';

interface Options extends StoreOptions {
  readonly reason?: string;
}

const CHANGE =
  'mutation ($zone: String!, $reason: String!) { setTimeZone(zone: $zone, reason: $reason) { commit } }';

export function addTimeZone(program: Command): void {
  storeCommand(program, 'time-zone [zone]', 'show the zone in which a bare date is a day, or change it')
    .option('--reason <text>', 'why, for the commit')
    .action((zone: string | undefined, options: Options, command: Command) => {
      if (zone !== undefined && !options.reason) command.error('A change of time zone needs a --reason.');
      const work = (api: Api): Promise<void> =>
        zone === undefined ? show(api, options) : change(api, zone, options);
      return withApi(options, 'reads', work, { allowsOtherTimeZone: true });
    });
}

async function show(api: Api, options: Options): Promise<void> {
  const { zone } = await api.calendar();
  printResult(options, { timeZone: zone }, () => [zone]);
}

async function change(api: Api, zone: string, options: Options): Promise<void> {
  type Data = { setTimeZone: { commit: string | null } };
  const { commit } = (await api.graphql<Data>(CHANGE, { zone, reason: options.reason })).setTimeZone;
  printResult(options, { timeZone: zone, commit }, () =>
    commit === null
      ? [`The store's time zone is ${zone} already.`]
      : [
          `The store's time zone is ${zone}, as of commit ${commit}. Questions about earlier commits keep their zone.`,
          'Running servers follow at once. Change or unset VARVE_TIME_ZONE before they start again.',
        ],
  );
}
