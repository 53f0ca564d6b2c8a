import type { Command } from 'commander';
import { count } from '#model';
import { parseInstant } from '#time';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withKnownAt } from '../options.js';
import { printResult, table } from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

interface Commit {
  readonly number: string;
  readonly at: string;
  readonly kind: string;
  readonly actor: string;
  readonly author: string;
  readonly approver: string | null;
  readonly earlierApprovers: readonly string[];
  readonly bypassedReview: boolean;
  readonly proposal: string | null;
  readonly model: string | null;
  readonly reason: string;
  readonly correction: boolean;
}

interface Rebuilt {
  readonly sources: number;
  readonly erasedEvents: number;
  readonly claimsWritten: number;
  readonly claimsClosed: number;
  readonly commits: readonly string[];
}

const LOG = `query ($at: At, $intake: Boolean!, $first: Int!, $after: String) {
  page: commits(at: $at, includeIntake: $intake, first: $first, after: $after) {
    ${PAGE_FIELDS}
    items { number at kind actor author approver earlierApprovers reviewed bypassedReview proposal reason model correction eventCount writtenCount closedCount erasedCount digest }
  }
}`;

/** Every change to a model has a mark of its review, ahead of the reason, so that a reason cannot pass for one. */
function marksOf({
  kind,
  approver,
  earlierApprovers,
  bypassedReview,
  proposal,
  correction,
}: Commit): string[] {
  const review =
    approver !== null
      ? `approved by ${[...earlierApprovers, approver].join(' and ')}`
      : bypassedReview
        ? 'bypassed review'
        : 'unreviewed';
  return [
    ...(kind === 'MODEL' ? [proposal === null ? review : `proposal ${proposal}, ${review}`] : []),
    ...(correction ? ['correction'] : []),
  ];
}

export function addLedgerCommands(program: Command): void {
  withLimit(withKnownAt(storeCommand(program, 'log', 'list commits, the latest first')))
    .option('--intake', 'also the commits that hold events')
    .action((options: StoreOptions & AtOptions & { limit: number; intake?: boolean }) =>
      withApi(options, 'reads', async (api) => {
        const log = await list<Commit>(
          api,
          LOG,
          { at: atOf(options), intake: options.intake ?? false },
          options.limit,
        );
        const calendar = await api.calendar();
        const rowOf = (commit: Commit): string[] => [
          commit.number,
          calendar.minute(parseInstant(commit.at)),
          commit.author === commit.actor ? commit.actor : `${commit.actor} for ${commit.author}`,
          commit.model ?? commit.kind.toLowerCase(),
          [...marksOf(commit).map((mark) => `[${mark}]`), commit.reason.trim().replace(/\s+/g, ' ')].join(
            ' ',
          ),
        ];
        printResult(options, log, () => [
          ...table(log.items.map(rowOf)),
          ...listingEnd(
            log,
            options.intake ? 'No commits.' : 'No commits; --intake adds those that hold events.',
          ),
        ]);
      }),
    );

  storeCommand(
    program,
    'rebuild',
    'derive all claims from the events again, and commit any difference',
  ).action((options: StoreOptions) =>
    withApi(options, 'reads', async (api) => {
      const query = 'mutation { rebuild { sources erasedEvents claimsWritten claimsClosed commits } }';
      const { rebuild } = await api.graphql<{ rebuild: Rebuilt }>(query);
      const { sources, erasedEvents, claimsWritten, claimsClosed, commits } = rebuild;
      const outcome =
        commits.length === 0
          ? 'nothing differs'
          : `${count(claimsWritten, 'claim')} written and ${claimsClosed} closed in ${count(commits.length, 'commit')}`;
      printResult(options, rebuild, () => [
        `Read the events of ${count(sources, 'source')}: ${outcome}.`,
        ...(erasedEvents > 0
          ? [`Of ${count(erasedEvents, 'erased event')}, the ids, times and edges were read.`]
          : []),
      ]);
    }),
  );
}
