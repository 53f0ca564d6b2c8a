import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import { count, decodeFile, VarveError } from '#model';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import {
  formatProblem,
  MODEL_RESULT_FIELDS,
  type ModelResult,
  printModelResult,
  type Problem,
} from '../model-result.js';
import {
  encodingOption,
  type EncodingOptions,
  storeCommand,
  type StoreOptions,
  withWriteOptions,
  writeFlagsOf,
  type WriteOptions,
} from '../options.js';
import { note } from '../output.js';

const APPLY = `mutation ($source: String!, $dryRun: Boolean!, $correct: Boolean!, $bypassReview: Boolean!, $reason: String) {
  applyModel(source: $source, dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview, reason: $reason) {
    ${MODEL_RESULT_FIELDS}
  }
}`;

/** Twice the server's limit, for UTF-16. */
const MAX_FILE_BYTES = 16 * 2 ** 20;

export function addApply(program: Command): void {
  withWriteOptions(
    storeCommand(
      program,
      'apply <file>',
      'apply a model file, YAML or JSON, or propose it under review',
    ).addOption(encodingOption('a file')),
  ).action(async (file: string, options: StoreOptions & WriteOptions & EncodingOptions) => {
    const source = await readSource(file, options);
    await withApi(options, 'writes', async (api) => {
      const { applyModel: result } = await api
        .graphql<{ applyModel: ModelResult }>(APPLY, {
          source,
          reason: options.reason,
          ...writeFlagsOf(options),
        })
        .catch((error: unknown) => {
          throw inFile(file, error);
        });
      await printModelResult(api, options, result, file);
    });
  });
}

export async function readSource(file: string, { encoding }: EncodingOptions): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-'
      ? process.stdin
      : createReadStream(file)) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_FILE_BYTES)
        throw new Error('it is past the limit of 8 MB for a model file');
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  return decodeFile(Buffer.concat(chunks), file, { encoding });
}

export function inFile(file: string, error: unknown): unknown {
  if (!(error instanceof VarveError) || error.code !== 'INVALID_MODEL') return error;
  const problems = error.details.problems as readonly Problem[];
  for (const problem of problems) note(formatProblem(file, problem));
  return new VarveError(error.code, `${count(problems.length, 'error')}. Nothing was changed.`);
}
