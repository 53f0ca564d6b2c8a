import { type Command, Option } from 'commander';
import { count } from '#model';
import { withApi } from '../connect.js';
import { storeCommand, type StoreOptions, wholeNumber } from '../options.js';
import { type Line, printResult, styled, table } from '../output.js';

interface Options extends StoreOptions {
  readonly party?: string;
  readonly principal?: string;
  readonly text?: string[];
  readonly claim?: number[];
  readonly commit?: number[];
  readonly event?: number[];
  readonly secrets?: boolean;
  readonly names?: boolean;
  readonly reason?: string;
  readonly yes?: boolean;
}

interface Finding {
  readonly place: string;
  readonly text: string | null;
}

const NOUNS = {
  PRINCIPAL: ["principal's name", "principals' names"],
  TEXT: ['text', 'texts'],
  NAME: ['name, in part', 'names, in part'],
  VALUE: ['value that repeats such a name', 'values that repeat such names'],
  SECRET: ["event's secrets", "events' secrets"],
  REASON: ["commit's reason", "commits' reasons"],
  PROPOSAL: ['proposal', 'proposals'],
  EVENT: ["event's body", "events' bodies"],
  REJECT: ['reject', 'rejects'],
} as const;

interface Result {
  readonly dryRun: boolean;
  readonly commits: readonly string[];
  readonly found: readonly { kind: keyof typeof NOUNS; count: number; items: readonly Finding[] }[];
  readonly kept: readonly Finding[];
  readonly nearMatches: readonly Finding[];
  readonly nearMatchCount: number;
}

const ERASE = `mutation ($party: ID, $principal: String, $text: [String!]! = [], $claim: [ID!]! = [], $commit: [ID!]! = [],
  $event: [ID!]! = [], $secrets: Boolean! = false, $names: Boolean! = false, $reason: String, $dryRun: Boolean!) {
  erase(party: $party, principal: $principal, texts: $text, claims: $claim, commits: $commit, events: $event,
    secrets: $secrets, names: $names, reason: $reason, dryRun: $dryRun) {
    dryRun commits found { kind count items { place text } } kept { place text }
    nearMatches { place text } nearMatchCount
  }
}`;

const IDS_SHOWN = 10;

const repeated =
  <T>(parse: (text: string) => T) =>
  (text: string, earlier: T[] = []): T[] => [...earlier, parse(text)];

const ids = repeated(wholeNumber(1, 999_999_999_999_999));

export function addErase(program: Command): void {
  storeCommand(
    program,
    'erase',
    'erase a person, a text, an event or stored secrets for good; without --yes, only list what would go',
  )
    .option('--party <id>', "a party's id, names and addresses, wherever they stand")
    .option('--principal <name>', "a principal's name and sign-ins; its rights and keys end")
    .option(
      '--text <words>',
      'all that holds these words, in any letter case; can be repeated',
      repeated(String),
    )
    .option('--claim <id>', "a claim's texts; can be repeated", ids)
    .option('--commit <number>', "a commit's reason; can be repeated", ids)
    .option('--event <id>', "an event's body; can be repeated", ids)
    .option('--secrets', 'every stored password, key and token that intake would mask today')
    .option('--names', 'take the words out of the names of datasets and jobs too')
    .option('--reason <text>', 'why, for the commit')
    .option('--yes', 'erase; there is no undoing it')
    .addOption(new Option('--dry-run', 'only list, as without --yes').conflicts('yes'))
    .action((options: Options, command: Command) => {
      const { party, principal, text, claim, commit, event, secrets, names, reason, yes } = options;
      const what = { party, principal, text, claim, commit, event, secrets };
      if (Object.values(what).every((given) => given === undefined))
        command.error(
          'Say what to erase: --party, --principal, --text, --claim, --commit, --event or --secrets.',
        );
      if (yes && !reason) command.error('An erasure needs a --reason.');
      return withApi(options, 'reads', async (api) => {
        const { erase } = await api.graphql<{ erase: Result }>(ERASE, {
          ...what,
          names,
          reason,
          dryRun: !yes,
        });
        printResult(options, erase, () => describe(erase));
      });
    });
}

function describe({ dryRun, commits, found, kept, nearMatches, nearMatchCount }: Result): Line[] {
  const rows = (items: readonly Finding[]): string[] =>
    table(items.map(({ place, text }) => ['', place, text?.replace(/\s+/g, ' ') ?? '']));
  const groups = found.flatMap(({ kind, count: amount, items }): Line[] => {
    const shown = items.every(({ text }) => text === null) ? items.slice(0, IDS_SHOWN) : items;
    const [one, many] = NOUNS[kind];
    const rest =
      amount > shown.length ? [`  and ${(amount - shown.length).toLocaleString('en-US')} more`] : [];
    return [styled('bold', count(amount, one, many)), ...rows(shown), ...rest];
  });
  const warning = (title: string, items: readonly Finding[]): Line[] =>
    items.length > 0 ? [styled('yellow', title), ...rows(items)] : [];
  const stays = [
    ...warning('It stays in these, which this erasure does not reach:', kept),
    ...(kept.some(({ place }) => place.startsWith('node '))
      ? ["To take it out of nodes' names, add --names."]
      : []),
    ...warning(
      `A surname or an id stays in ${count(nearMatchCount, 'place')}, where it may mean something else. To erase it, add --text:`,
      nearMatches,
    ),
  ];
  if (found.length === 0) return [...stays, 'Nothing to erase was found.'];
  const where =
    commits.length === 1
      ? `commit ${commits.join()}`
      : `${count(commits.length, 'commit')}, up to ${commits.at(-1) ?? ''}`;
  return [
    ...groups,
    ...stays,
    '',
    dryRun
      ? 'Nothing was erased. To erase all this for good, add --yes and a --reason.'
      : `Erased, in ${where}.`,
  ];
}
