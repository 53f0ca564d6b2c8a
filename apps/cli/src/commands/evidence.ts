import { type Command, Option } from 'commander';
import { sha256 } from '#model';
import { withApi } from '../connect.js';
import { checkWritable, writeNewFile } from '../new-file.js';
import {
  type AtOptions,
  storeCommand,
  type StoreOptions,
  time,
  wholeNumber,
  withKnownAt,
} from '../options.js';
import { printResult, styled } from '../output.js';
import { describePack } from '../pack-check.js';

interface Options extends StoreOptions, AtOptions {
  readonly filing?: number;
  readonly namespace?: string;
  readonly lookback?: number;
  readonly out?: string;
  readonly force?: boolean;
}

export function addEvidence(program: Command): void {
  const command = storeCommand(
    program,
    'evidence [report]',
    'make a signed evidence pack for a filing, or for a report at a moment',
  )
    .addOption(
      new Option('--filing <id>', 'a filing, which fixes the report and the moment')
        .argParser(wholeNumber(1, Number.MAX_SAFE_INTEGER))
        .conflicts(['namespace', 'asOf', 'knownAt', 'commit', 'lookback']),
    )
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option('--as-of <time>', 'when it was true: a date, or an RFC 3339 time', time);
  withKnownAt(command)
    .option(
      '--lookback <days>',
      "take in the flows that ended within so many days (default: the report's period and a week)",
      wholeNumber(0, 36_500),
    )
    .option('--out <file>', 'where to write the zip; by default a name made from the question')
    .option('--force', 'replace the file if it exists')
    .action((name: string | undefined, options: Options) => {
      if ((name === undefined) === (options.filing === undefined))
        command.error('error: give either a report or --filing <id>');
      if (options.out === '' || options.out === '-') command.error('error: --out needs the name of a file');
      return makePack(name, options);
    });
}

async function makePack(name: string | undefined, options: Options): Promise<void> {
  const { filing, namespace, asOf, knownAt, commit, lookback, out, force = false } = options;
  if (out !== undefined) checkWritable(out, force);
  const subject =
    name === undefined
      ? { filing }
      : { report: { name, namespace }, at: { asOf, knownAt, commit }, lookback };
  const zip = await withApi(options, 'reads', (api) =>
    api.download('/api/v1/evidence', JSON.stringify(subject), 'application/zip'),
  );
  // Loaded only now: it adds much to the start of every other command.
  const { fileNameOf, openPack } = await import('#evidence');
  const pack = openPack(zip, null);
  const { question, notices } = pack.dossier;
  const file = out ?? fileNameOf(question);
  writeNewFile(file, zip, force);
  const description = await describePack(pack);
  printResult(
    options,
    { file, bytes: zip.length, sha256: sha256(zip), publicKey: pack.key.text, question, notices },
    () => [
      ['Wrote ', styled('bold', file), ` (${Math.ceil(zip.length / 1024).toLocaleString('en-US')} KB).`],
      ...description,
      '',
      'To check it, an examiner needs this public key, sent by another way than the pack:',
      `  ${pack.key.text}`,
    ],
  );
}
