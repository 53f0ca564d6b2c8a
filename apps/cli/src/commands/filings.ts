import { type Command, Option } from 'commander';
import { count } from '#model';
import type { Calendar } from '#time';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import {
  describeFiling,
  FILING,
  type Filing,
  filingRow,
  WHOLE_FILING,
  type WholeFiling,
} from '../filing-answer.js';
import {
  atOf,
  type AtOptions,
  refOf,
  storeCommand,
  type StoreOptions,
  time,
  wholeNumber,
  withAt,
} from '../options.js';
import { type Line, noteProposal, printResult, styled, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';
import { type Days, period } from '../periods.js';

const FILINGS = `query ($of: NodeRef, $waiting: Boolean!, $at: At, $first: Int!, $after: String) {
  page: filings(of: $of, waiting: $waiting, includeVoid: true, at: $at, first: $first, after: $after) { ${PAGE_FIELDS} items { ${FILING} } }
}`;
const SHOW = `query ($id: ID!, $at: At) { filing(id: $id, at: $at) { ${WHOLE_FILING} } }`;
const RECORD = `mutation ($of: NodeRef!, $first: Instant!, $last: Instant!, $produced: Instant, $filed: Instant, $commit: ID,
  $lookback: Int, $party: ID, $reference: String, $reason: String) {
  filing: recordFiling(of: $of, periodFrom: $first, periodTo: $last, producedAt: $produced, filedAt: $filed, commit: $commit,
    lookback: $lookback, party: $party, reference: $reference, reason: $reason) { repeated ${WHOLE_FILING} }
}`;
const VOID = `mutation ($id: ID!, $reason: String!, $party: ID) {
  filing: voidFiling(filing: $id, reason: $reason, party: $party) { ${WHOLE_FILING} }
}`;
const RESOLVE = `mutation ($id: ID!, $outcome: RestatementOutcome!, $reason: String!, $refiledAs: ID, $seenAt: ID, $party: ID) {
  filing: resolveRestatement(filing: $id, outcome: $outcome, reason: $reason, refiledAs: $refiledAs, seenAt: $seenAt, party: $party) {
    ${WHOLE_FILING}
  }
}`;
const RESOLVE_UPGRADE = `mutation ($reason: String!, $dryRun: Boolean! = false, $seenAt: ID) {
  result: resolveUpgrade(reason: $reason, dryRun: $dryRun, seenAt: $seenAt) { commit resolved { ${FILING} } left { ${FILING} } }
}`;

interface UpgradeResolution {
  readonly commit: string | null;
  readonly resolved: readonly Filing[];
  readonly left: readonly Filing[];
}

const number = wholeNumber(0, Number.MAX_SAFE_INTEGER);
type Named = StoreOptions & { readonly namespace?: string };

async function printFiling(api: Api, options: StoreOptions, query: string, variables: object): Promise<void> {
  const { filing } = await api.graphql<{ filing: WholeFiling }>(query, variables);
  const calendar = await api.calendar();
  printResult(options, filing, () => describeFiling(filing, calendar));
}

export function addFilingCommands(program: Command): void {
  storeCommand(program, 'file <report>', 'record, as its owner, that a report was filed')
    .requiredOption('--period <period>', 'such as 2026-Q1, 2026-03 or 2026-01-01..2026-03-31', period)
    .option('--produced <time>', 'when the report was produced (default: when it was filed)', time)
    .option('--filed <time>', 'when it was filed (default: now)', time)
    .option('--reference <text>', "the supervisor's receipt, or a number of your own")
    .option('--commit <number>', 'pin it to this commit, not the last before it was filed', number)
    .option('--lookback <days>', 'more days than cover the period', wholeNumber(0, 36_500))
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option('--party <id>', 'which owner, if you belong to several')
    .option('--reason <text>', 'for the commit')
    .action((name: string, options: Named & { period: Days }) =>
      withApi(options, 'reads', (api) => {
        const { url, data, json, namespace, period: days, ...given } = options;
        return printFiling(api, options, RECORD, { ...given, ...days, of: refOf(name, options) });
      }),
    );

  withLimit(
    withAt(
      storeCommand(program, 'filings [report]', 'list filings, and whether a later commit has restated them'),
    ),
  )
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option('--restated', 'only those that wait for their owner')
    .action((name: string | undefined, options: Named & AtOptions & { limit: number; restated?: boolean }) =>
      withApi(options, 'reads', async (api) => {
        const variables = {
          of: name === undefined ? null : refOf(name, options),
          waiting: options.restated ?? false,
          at: atOf(options),
        };
        const filings = await list<Filing>(api, FILINGS, variables, options.limit);
        const calendar = await api.calendar();
        const unsure = filings.items.filter(({ cannotTell }) => cannotTell !== null);
        noteProposal(options);
        printResult(options, filings, () => [
          ...table(filings.items.map((filing) => filingRow(filing, calendar))),
          ...listingEnd(filings, options.restated ? 'No filing is restated.' : 'No filings.'),
          ...unsure.map(({ id, cannotTell }) => styled('yellow', `Filing ${id}: ${cannotTell ?? ''}`)),
        ]);
        if (options.restated && unsure.length > 0) process.exitCode = 1;
      }),
    );

  withAt(
    storeCommand(
      program,
      'filing <id>',
      'show a filing, and what has changed upstream of it, by whom and why',
    ),
  ).action((id: string, options: StoreOptions & AtOptions) =>
    withApi(options, 'reads', (api) => printFiling(api, options, SHOW, { id, at: atOf(options) })),
  );

  storeCommand(program, 'void <filing>', 'say, as its owner, that a filing was recorded by mistake')
    .requiredOption('--reason <text>', 'why')
    .option('--party <id>', 'which owner, if you belong to several')
    .action((id: string, options: StoreOptions & { reason: string; party?: string }) =>
      withApi(options, 'reads', (api) =>
        printFiling(api, options, VOID, { id, reason: options.reason, party: options.party }),
      ),
    );

  storeCommand(program, 'resolve <filing>', 'answer, as its owner, the restatement of a filing')
    .addOption(
      new Option('--as <outcome>', 'your answer').choices(['immaterial', 'refiled']).makeOptionMandatory(),
    )
    .requiredOption('--reason <text>', 'why')
    .option('--refiled-as <filing>', 'the filing that takes its place')
    .option('--seen-at <commit>', 'refuse if more has changed since this commit', number)
    .option('--party <id>', 'which owner, if you belong to several')
    .action((id: string, options: StoreOptions & { as: string }) =>
      withApi(options, 'reads', (api) => {
        const { url, data, json, as, ...given } = options;
        return printFiling(api, options, RESOLVE, { ...given, id, outcome: as.toUpperCase() });
      }),
    );

  storeCommand(
    program,
    'resolve-upgrade',
    'resolve as immaterial all your filings that only an upgrade has restated',
  )
    .requiredOption('--reason <text>', 'why')
    .option('--dry-run', 'list the filings, and write nothing')
    .option('--seen-at <commit>', 'refuse if the upgrade has changed more since this commit', number)
    .action((options: StoreOptions & { reason: string; dryRun?: boolean; seenAt?: number }) =>
      withApi(options, 'reads', async (api) => {
        const { reason, dryRun, seenAt } = options;
        const { result } = await api.graphql<{ result: UpgradeResolution }>(RESOLVE_UPGRADE, {
          reason,
          dryRun,
          seenAt,
        });
        const calendar = await api.calendar();
        printResult(options, result, () => describeUpgradeResolution(result, calendar));
      }),
    );
}

function describeUpgradeResolution(
  { commit, resolved, left }: UpgradeResolution,
  calendar: Calendar,
): Line[] {
  const rows = (filings: readonly Filing[]): Line[] =>
    table(filings.map((filing) => filingRow(filing, calendar)));
  const filings = count(resolved.length, 'filing');
  return [
    resolved.length === 0
      ? 'None of your filings is restated by an upgrade alone.'
      : commit === null
        ? `Would resolve ${filings} as immaterial:`
        : `Resolved ${filings} as immaterial in commit ${commit}:`,
    ...rows(resolved),
    ...(left.length > 0
      ? ['', 'A correction has restated these too. Answer each with `varve resolve`:']
      : []),
    ...rows(left),
  ];
}
