import type { Command } from 'commander';
import { withApi } from '../connect.js';
import { type Answer, LINEAGE, titleOf } from '../lineage-answer.js';
import { blindSpotLines, lineageTree, summaryOf, systemLines } from '../lineage-tree.js';
import { atOf, nodeCommand, type NodeOptions, refOf, wholeNumber } from '../options.js';
import { describeMoment, printResult } from '../output.js';

interface Options extends NodeOptions {
  readonly depth?: number;
  readonly lookback?: number;
  readonly direct?: boolean;
  readonly systems?: boolean;
}

export function addLineage(program: Command): void {
  for (const [command, description, title] of [
    ['upstream', 'show what fed a dataset, job or field', 'Upstream'],
    ['downstream', 'show what a dataset, job or field fed', 'Downstream'],
  ] as const) {
    nodeCommand(program, command, description)
      .option('--depth <edges>', 'stop after this many edges', wholeNumber(0, 2 ** 31 - 1))
      .option('--lookback <days>', 'add the edges that held within this many days', wholeNumber(0, 36_500))
      .option('--direct', 'with --field: leave out what only filters or joins')
      .option('--systems', 'roll the answer up to systems')
      .hook('preAction', (self) => {
        const { direct, field } = self.opts<Options>();
        if (direct && field === undefined) self.error('error: --direct needs --field');
      })
      .action((name: string, options: Options) =>
        withApi(options, 'reads', async (api) => {
          const { depth, lookback, direct: directOnly } = options;
          const direction = command.toUpperCase();
          const variables = {
            of: refOf(name, options),
            direction,
            at: atOf(options),
            depth,
            lookback,
            directOnly,
            ofField: options.field !== undefined,
          };
          const { lineage } = await api.graphql<{ lineage: Answer }>(LINEAGE, variables);
          const calendar = await api.calendar();
          const upstream = command === 'upstream';
          printResult(options, lineage, () => [
            `${title} of ${titleOf(lineage.nodes[0])} ${describeMoment(lineage.at, calendar)}`,
            '',
            ...(options.systems ? systemLines(lineage) : lineageTree(lineage, upstream, calendar)),
            ...blindSpotLines(lineage),
            '',
            ...summaryOf(lineage, upstream),
          ]);
        }),
      );
  }
}
