import type { Command } from 'commander';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withKnownAt } from '../options.js';

const EXPORT = `query ($model: String!, $format: ModelFormat!, $at: At) {
  modelFile(model: $model, format: $format, at: $at)
}`;

export function addExport(program: Command): void {
  withKnownAt(storeCommand(program, 'export', "print a model's whole history as one model file"))
    .requiredOption('--model <name>', 'the model')
    .action((options: StoreOptions & AtOptions & { model: string }) =>
      withApi(options, 'reads', async (api) => {
        const variables = { model: options.model, format: options.json ? 'JSON' : 'YAML', at: atOf(options) };
        process.stdout.write((await api.graphql<{ modelFile: string }>(EXPORT, variables)).modelFile);
      }),
    );
}
