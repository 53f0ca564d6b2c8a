import { type Command, type CommandOptions, InvalidArgumentError, Option } from 'commander';
import { encodingNamed, messageOf } from '#model';
import { readTimestamp } from '#time';

export interface StoreOptions {
  readonly url?: string;
  readonly data: string;
  readonly json?: boolean;
}

export interface AtOptions {
  readonly asOf?: string;
  readonly knownAt?: string;
  readonly commit?: number;
  readonly proposal?: number;
}

export interface NodeOptions extends StoreOptions, AtOptions {
  readonly namespace?: string;
  readonly kind?: 'dataset' | 'job';
  readonly field?: string;
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export const proposalId = wholeNumber(1, 999_999_999);

export function time(text: string): string {
  try {
    readTimestamp(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

function address(text: string): string {
  if (text === '' || (/^https?:\/\//.test(text) && URL.canParse(text))) return text;
  throw new InvalidArgumentError('It must be an address such as http://127.0.0.1:5000.');
}

export interface EncodingOptions {
  readonly encoding?: string;
}

export function encodingOption(what: string): Option {
  return new Option(
    '--encoding <name>',
    `of ${what} with no byte order mark, such as windows-1252 (default: utf-8)`,
  ).argParser((label) => {
    try {
      return encodingNamed(label);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

export function dataOption(folder = '.varve'): Option {
  return new Option('--data <dir>', 'the data folder').default(folder);
}

/** A command that works on a store and prints a result. */
export function storeCommand(
  program: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command {
  return program
    .command(usage, options)
    .description(description)
    .optionsGroup('Store:')
    .addOption(
      new Option('--url <url>', 'a running server; its key goes in VARVE_API_KEY')
        .env('VARVE_URL')
        .argParser(address),
    )
    .addOption(dataOption().env('VARVE_DATA'))
    .optionsGroup('Options:')
    .option('--json', 'print the result as JSON');
}

export function withKnownAt(command: Command): Command {
  return command
    .addOption(
      new Option('--known-at <time>', 'as it had been recorded by then').argParser(time).conflicts('commit'),
    )
    .option('--commit <number>', 'as recorded at this commit', wholeNumber(0, Number.MAX_SAFE_INTEGER));
}

export function withAt(command: Command): Command {
  return withKnownAt(
    command.option('--as-of <time>', 'when it was true: a date, or an RFC 3339 time', time),
  ).option('--proposal <id>', 'as if this proposal were merged', proposalId);
}

export function withNameFilters(command: Command): Command {
  return command
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .addOption(
      new Option('--kind <kind>', 'needed where a job and a dataset share a name').choices([
        'dataset',
        'job',
      ]),
    );
}

/** A command about one node at one moment. */
export function nodeCommand(program: Command, name: string, description: string): Command {
  const command = withNameFilters(storeCommand(program, `${name} <name>`, description));
  return withAt(command.option('--field <field>', 'one field of the dataset'));
}

export function atOf({ asOf, knownAt, commit, proposal }: AtOptions): object {
  return { asOf, knownAt, commit: commit?.toString(), proposal: proposal?.toString() };
}

export function refOf(name: string, { namespace, kind, field }: NodeOptions): object {
  return { name, namespace, kind: kind?.toUpperCase(), field };
}

export interface WriteOptions {
  readonly dryRun?: boolean;
  readonly correct?: boolean;
  readonly bypassReview?: boolean;
  readonly reason?: string;
}

/** For a command that changes a model. */
export function withWriteOptions(command: Command): Command {
  return command
    .option('--dry-run', 'print what would change, and write nothing')
    .option('--correct', 'allow wiping recorded claims from their very start')
    .option('--bypass-review', 'for an administrator: commit at once, on the record')
    .option('--reason <text>', 'why, for the commit');
}

export function writeFlagsOf({
  dryRun = false,
  correct = false,
  bypassReview = false,
}: WriteOptions): object {
  return { dryRun, correct, bypassReview };
}
