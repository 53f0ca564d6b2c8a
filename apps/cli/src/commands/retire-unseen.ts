import type { Command } from 'commander';
import { withApi } from '../connect.js';
import { MODEL_RESULT_FIELDS, type ModelResult, printModelResult } from '../model-result.js';
import {
  storeCommand,
  type StoreOptions,
  withWriteOptions,
  writeFlagsOf,
  type WriteOptions,
} from '../options.js';

const RETIRE = `mutation ($job: NodeRef!, $dryRun: Boolean!, $correct: Boolean!, $bypassReview: Boolean!, $reason: String) {
  retireUnseenEdges(job: $job, dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview, reason: $reason) {
    ${MODEL_RESULT_FIELDS}
  }
}`;

export function addRetireUnseen(program: Command): void {
  withWriteOptions(
    storeCommand(
      program,
      'retire-unseen <job>',
      'retire the edges that a job has long stopped showing',
    ).option('--namespace <namespace>', 'needed where the name is not unique'),
  ).action((name: string, options: StoreOptions & WriteOptions & { namespace?: string }) =>
    withApi(options, 'reads', async (api) => {
      const { retireUnseenEdges: result } = await api.graphql<{ retireUnseenEdges: ModelResult }>(RETIRE, {
        job: { name, namespace: options.namespace },
        reason: options.reason,
        ...writeFlagsOf(options),
      });
      await printModelResult(api, options, result, name);
    }),
  );
}
