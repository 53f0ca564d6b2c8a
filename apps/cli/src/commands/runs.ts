import type { Command } from 'commander';
import { parseInstant } from '#time';
import { withApi } from '../connect.js';
import { atOf, type NodeOptions, storeCommand, withAt } from '../options.js';
import { noteProposal, printResult, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

interface Run {
  readonly runId: string;
  readonly state: string;
  readonly beganAt: string;
  readonly codeVersion: string | null;
  readonly outputs: readonly { name: string; schemaVersion: string | null }[];
}

const RUNS = `query ($of: NodeRef!, $runId: String, $at: At, $first: Int!, $after: String) {
  page: runs(of: $of, runId: $runId, at: $at, first: $first, after: $after) {
    ${PAGE_FIELDS}
    items { runId parentRunId state beganAt lastEventAt codeVersion facets inputs { ...used } outputs { ...used } }
  }
}
fragment used on RunDataset { namespace name schemaVersion dataVersion facets }`;

export function addRuns(program: Command): void {
  withLimit(
    withAt(storeCommand(program, 'runs <job>', "list a job's runs, with their code and schema versions")),
  )
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option('--run-id <id>', 'only this run')
    .action((name: string, options: NodeOptions & { limit: number; runId?: string }) =>
      withApi(options, 'reads', async (api) => {
        const variables = {
          of: { name, namespace: options.namespace },
          runId: options.runId,
          at: atOf(options),
        };
        const runs = await list<Run>(api, RUNS, variables, options.limit);
        const calendar = await api.calendar();
        const rowOf = ({ beganAt, state, runId, codeVersion, outputs }: Run): string[] => [
          calendar.minute(parseInstant(beganAt)),
          state.toLowerCase(),
          runId,
          codeVersion === null ? '' : `code ${codeVersion}`,
          outputs
            .map(
              (output) =>
                output.name + (output.schemaVersion === null ? '' : ` (schema ${output.schemaVersion})`),
            )
            .join(', '),
        ];
        noteProposal(options);
        printResult(options, runs, () => [...table(runs.items.map(rowOf)), ...listingEnd(runs, 'No runs.')]);
      }),
    );
}
