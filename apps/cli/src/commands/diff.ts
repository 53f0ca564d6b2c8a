import { type Command, Option } from 'commander';
import { count, groupBy } from '#model';
import { parseInstant } from '#time';
import { withApi } from '../connect.js';
import { describeDifference, DIFFERENCE, type Difference } from '../governance-answer.js';
import {
  atOf,
  type AtOptions,
  type NodeOptions,
  proposalId,
  refOf,
  storeCommand,
  type StoreOptions,
  time,
  wholeNumber,
  withKnownAt,
  withNameFilters,
} from '../options.js';
import { describeMoment, type Line, type Moment, printResult, styled, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

type Side = 'from' | 'to';
type Options = NodeOptions &
  Partial<Record<Side | `${Side}KnownAt`, string> & Record<`${Side}Commit` | 'lookback', number>> & {
    readonly only?: string[];
  };

interface Diff extends Record<Side, Moment> {
  readonly items: (Difference & { readonly cause: keyof typeof CAUSES })[];
  readonly truncated: boolean;
  readonly cannotTell: string | null;
  readonly nextCursor: string | null;
}

const CAUSES = {
  WORLD: 'world changed',
  CORRECTION: 'record corrected',
  UPGRADE: 'Varve upgraded',
  BOTH: 'record corrected, and world changed',
  UPGRADE_AND_WORLD: 'Varve upgraded, and world changed',
};
const CATEGORIES: Readonly<Record<string, string>> = {
  NODE: 'Datasets and jobs',
  EDGE: 'Edges',
  RULE: 'Rules',
  CALCULATION: 'Calculations',
  FIELD: 'Fields',
  OWNER: 'Owners',
  TERM: 'Terms',
  POLICY: 'Policies',
  CONTROL: 'Controls',
  BLIND_SPOT: 'Blind spots',
  EXPECTATION: 'Schedules and deadlines',
};

const DIFF = `query ($from: At!, $to: At, $of: NodeRef, $lookback: Int!, $categories: [DifferenceCategory!], $after: String) {
  diff(from: $from, to: $to, of: $of, lookback: $lookback, categories: $categories, first: 1000, after: $after) {
    from { asOf knownAt commit proposal } to { asOf knownAt commit proposal } truncated cannotTell nextCursor items { ${DIFFERENCE} cause }
  }
}`;

const BACKDATED = `query ($at: At, $days: Int!, $first: Int!, $after: String) {
  page: backdatedCommits(at: $at, days: $days, first: $first, after: $after) {
    ${PAGE_FIELDS} items { reachesBackTo commit { number at kind actor approver model reason } }
  }
}`;

interface Backdating {
  readonly reachesBackTo: string | null;
  readonly commit: Record<'number' | 'at' | 'kind' | 'actor' | 'reason', string> & {
    readonly model: string | null;
  };
}

export function addDiffCommands(program: Command): void {
  const diff = withNameFilters(
    storeCommand(
      program,
      'diff [name]',
      "list what differs between two moments, in the whole model or one node's upstream",
    ),
  );
  for (const [side, which] of [
    ['from', 'first'],
    ['to', 'second'],
  ] as const) {
    diff
      .option(`--${side} <time>`, `the ${which} moment's as-of date`, time)
      .addOption(
        new Option(`--${side}-known-at <time>`, 'as it had been recorded by then')
          .argParser(time)
          .conflicts(`${side}Commit`),
      )
      .option(
        `--${side}-commit <number>`,
        'as recorded at this commit',
        wholeNumber(0, Number.MAX_SAFE_INTEGER),
      );
  }
  diff
    .option('--proposal <id>', 'the second moment, as if this proposal were merged', proposalId)
    .option('--lookback <days>', 'take in the edges that held within these days', wholeNumber(0, 36_500))
    .addOption(
      new Option('--only <categories...>', 'only these').choices(
        Object.keys(CATEGORIES).map((key) => key.toLowerCase()),
      ),
    )
    .action((name: string | undefined, options: Options) => {
      if (
        [options.from, options.fromKnownAt, options.fromCommit, options.proposal].every(
          (given) => given === undefined,
        )
      )
        diff.error(
          'error: give the first moment with --from, --from-known-at or --from-commit, or give --proposal',
        );
      return withApi(options, 'reads', async (api) => {
        const at = (side: Side): AtOptions => ({
          asOf: options[side],
          knownAt: options[`${side}KnownAt`],
          commit: options[`${side}Commit`],
        });
        const variables = {
          from: atOf(at('from')),
          to: atOf({ ...at('to'), proposal: options.proposal }),
          of: name === undefined ? null : refOf(name, options),
          lookback: options.lookback ?? 0,
          categories: options.only?.map((category) => category.toUpperCase()),
        };
        const page = async (after: string | null): Promise<Diff> =>
          (await api.graphql<{ diff: Diff }>(DIFF, { ...variables, after })).diff;
        const { nextCursor, ...result } = await page(null);
        for (let after = nextCursor; after !== null;) {
          const more = await page(after);
          result.items.push(...more.items);
          after = more.nextCursor;
        }
        const calendar = await api.calendar();
        printResult(options, result, () => [
          styled('bold', name === undefined ? 'The whole model' : `Upstream of ${name}`),
          `  from ${describeMoment(result.from, calendar)}`,
          `  to   ${describeMoment(result.to, calendar)}`,
          ...describeDiff(result),
        ]);
        if (result.cannotTell !== null) process.exitCode = 1;
      });
    });

  withLimit(
    withKnownAt(
      storeCommand(program, 'backdated', 'list the commits that changed the past, the latest first'),
    ),
  )
    .option('--days <days>', 'only those that reach back further than this', wholeNumber(0, 36_500), 1)
    .action((options: StoreOptions & AtOptions & { limit: number; days: number }) =>
      withApi(options, 'reads', async (api) => {
        const found = await list<Backdating>(
          api,
          BACKDATED,
          { at: atOf(options), days: options.days },
          options.limit,
        );
        const calendar = await api.calendar();
        const rowOf = ({
          reachesBackTo,
          commit: { number, at, actor, model, kind, reason },
        }: Backdating): string[] => [
          ...[number, calendar.day(parseInstant(at))],
          reachesBackTo === null ? 'for all time' : `back to ${calendar.day(parseInstant(reachesBackTo))}`,
          ...[actor, model ?? kind.toLowerCase(), reason],
        ];
        printResult(options, found, () => [
          ...table(found.items.map(rowOf)),
          ...listingEnd(found, 'No commit is backdated.'),
        ]);
      }),
    );
}

function describeDiff({ items, cannotTell }: Pick<Diff, 'items' | 'cannotTell'>): Line[] {
  if (items.length === 0 && cannotTell !== null)
    return ['', styled('yellow', `Cannot tell whether anything differs. ${cannotTell}`)];
  const corrected = items.filter(({ cause }) => cause === 'CORRECTION' || cause === 'BOTH').length;
  const upgraded = items.filter(({ cause }) => cause === 'UPGRADE' || cause === 'UPGRADE_AND_WORLD').length;
  const byUpgrade = upgraded > 0 ? ` and ${upgraded} by an upgrade of Varve` : '';
  return [
    ...[...groupBy(items, ({ category }) => category)].flatMap(([category, some]) => [
      '',
      styled('bold', CATEGORIES[category] ?? category),
      ...some.flatMap((difference) => describeDifference(difference, `[${CAUSES[difference.cause]}]`)),
    ]),
    '',
    items.length === 0
      ? 'No differences.'
      : `${count(items.length, 'difference')}, of which ${corrected} by a correction of the record${byUpgrade}.`,
    ...(cannotTell === null ? [] : [styled('yellow', `There may be more. ${cannotTell}`)]),
  ];
}
