import type { Command } from 'commander';
import { VarveError } from '#model';
import { withApi } from '../connect.js';
import { MODEL_RESULT_FIELDS, type ModelResult, printModelResult } from '../model-result.js';
import {
  storeCommand,
  type StoreOptions,
  time,
  withWriteOptions,
  writeFlagsOf,
  type WriteOptions,
} from '../options.js';

const ACCEPT = `mutation ($of: NodeRef!, $id: ID!, $by: ID!, $reason: String!, $validFrom: Instant, $model: ID,
    $dryRun: Boolean!, $correct: Boolean!, $bypassReview: Boolean!) {
  acceptBlindSpot(of: $of, id: $id, by: $by, reason: $reason, validFrom: $validFrom, model: $model,
    dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview) { ${MODEL_RESULT_FIELDS} }
}`;

interface Options extends StoreOptions, WriteOptions {
  readonly by: string;
  readonly namespace?: string;
  readonly validFrom?: string;
  readonly model?: string;
}

export function addAccept(program: Command): void {
  withWriteOptions(
    storeCommand(program, 'accept <name> <id>', 'accept a blind spot of a dataset or job, with a reason')
      .requiredOption('--by <person>', 'the id of the person who accepts it')
      .option('--namespace <namespace>', 'needed where the name is not unique')
      .option('--valid-from <date>', 'the first day that it is accepted (default: now)', time)
      .option('--model <name>', 'the model that keeps it (default: accepted-blind-spots)'),
  ).action((name: string, id: string, options: Options) => {
    const { namespace, by, reason, validFrom, model } = options;
    if (reason === undefined)
      throw new VarveError('BAD_USER_INPUT', 'Say with --reason why the blind spot can be accepted.');
    return withApi(options, 'reads', async (api) => {
      const variables = {
        of: { name, namespace },
        id,
        by,
        reason,
        validFrom,
        model,
        ...writeFlagsOf(options),
      };
      const { acceptBlindSpot } = await api.graphql<{ acceptBlindSpot: ModelResult }>(ACCEPT, variables);
      await printModelResult(api, options, acceptBlindSpot, name);
    });
  });
}
