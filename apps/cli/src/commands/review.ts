import { createInterface } from 'node:readline/promises';
import { Argument, type Command, Option } from 'commander';
import { count, VarveError } from '#model';
import { parseInstant } from '#time';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import { describeAwaited, MODEL_RESULT_FIELDS, type ModelResult, printModelResult } from '../model-result.js';
import { proposalId, storeCommand, type StoreOptions } from '../options.js';
import { type Line, note, printResult, table } from '../output.js';
import { list, listingEnd, withLimit } from '../pages.js';
import {
  describeProposal,
  describeState,
  oneLine,
  type Proposal,
  type ProposalSummary,
  readProposal,
  SUMMARY_FIELDS,
} from '../proposal-answer.js';

interface ListOptions extends StoreOptions {
  readonly state: string;
  readonly model?: string;
  readonly forMe?: boolean;
  readonly limit: number;
}

interface Decision extends StoreOptions {
  readonly reason?: string;
}

interface Approval extends Decision {
  readonly digest?: string;
  readonly bypassReview?: boolean;
}

const LIST = `query ($state: ProposalState, $model: String, $forMe: Boolean!, $first: Int!, $after: String) {
  page: proposals(state: $state, model: $model, waitsForMe: $forMe, first: $first, after: $after) {
    nextCursor items { ${SUMMARY_FIELDS} }
  }
}`;
const APPROVE = `mutation ($id: ID!, $digest: String!, $reason: String, $bypassReview: Boolean!) {
  proposal: approveProposal(id: $id, digest: $digest, reason: $reason, bypassReview: $bypassReview) { ${SUMMARY_FIELDS} }
}`;
const REJECT = `mutation ($id: ID!, $reason: String!) { proposal: rejectProposal(id: $id, reason: $reason) { ${SUMMARY_FIELDS} } }`;
const WITHDRAW = `mutation ($id: ID!, $reason: String) { proposal: withdrawProposal(id: $id, reason: $reason) { ${SUMMARY_FIELDS} } }`;
const REFRESH = `mutation ($id: ID!, $correct: Boolean!) { result: refreshProposal(id: $id, correct: $correct) { ${MODEL_RESULT_FIELDS} } }`;
const SET_REVIEW =
  'mutation ($required: Boolean!, $reason: String!) { setReview(required: $required, reason: $reason) { required commit } }';

const DIGEST_SHOWN = 16;

export function addReview(program: Command): void {
  const proposalCommand = (name: string, description: string): Command =>
    storeCommand(program, name, description).argument('<id>', 'the number of the proposal', proposalId);

  withLimit(storeCommand(program, 'proposals', 'list proposed changes to models, the latest first'))
    .addOption(
      new Option('--state <state>', 'which to list')
        .choices(['open', 'merged', 'rejected', 'withdrawn', 'all'])
        .default('open'),
    )
    .option('--model <name>', 'only those for this model')
    .option('--for-me', 'only those that you may approve')
    .action((options: ListOptions) => withApi(options, 'reads', (api) => listProposals(api, options)));

  proposalCommand('proposal', "show a proposal's changes, conflicts and digest").action(
    (id: number, options: StoreOptions) =>
      withApi(options, 'reads', async (api) => {
        const [proposal, calendar] = [await readProposal(api, id), await api.calendar()];
        printResult(options, proposal, () => [
          ...describeProposal(proposal, calendar),
          ...nextSteps(proposal),
        ]);
      }),
  );

  proposalCommand('approve', "approve someone else's proposal, and merge it")
    .option(
      '--digest <digest>',
      'that of the content you read; at a terminal, leave it out to read and confirm',
    )
    .option('--reason <text>', 'a comment, kept with the proposal')
    .option('--bypass-review', 'for an administrator: merge it as unreviewed, on the record')
    .action((id: number, options: Approval, command: Command) => {
      if (options.digest === undefined && !(process.stdin.isTTY && process.stderr.isTTY))
        command.error(
          `error: give --digest, which "varve proposal ${id}" prints with the changes that it stands for`,
        );
      return withApi(options, 'reads', async (api) => {
        const { reason, bypassReview = false } = options;
        const digest = options.digest ?? (await confirm(api, id, bypassReview));
        await decide(api, options, APPROVE, { id, digest, reason, bypassReview });
      });
    });

  proposalCommand('reject', "reject someone else's proposal")
    .requiredOption('--reason <text>', 'why, for its author')
    .action((id: number, options: Decision) =>
      withApi(options, 'reads', (api) => decide(api, options, REJECT, { id, reason: options.reason })),
    );

  proposalCommand('withdraw', 'withdraw your proposal')
    .option('--reason <text>', 'why')
    .action((id: number, options: Decision) =>
      withApi(options, 'reads', (api) => decide(api, options, WITHDRAW, { id, reason: options.reason })),
    );

  proposalCommand('refresh', 'work your proposal out again on the latest commit')
    .option('--correct', 'allow wiping claims that it did not wipe before')
    .action((id: number, options: StoreOptions & { correct?: boolean }) =>
      withApi(options, 'reads', async (api) => {
        const { result } = await api.graphql<{ result: ModelResult }>(REFRESH, {
          id,
          correct: options.correct ?? false,
        });
        await printModelResult(api, options, result);
      }),
    );

  storeCommand(program, 'review', 'show whether changes to models need an approval, or turn that on or off')
    .addArgument(new Argument('[setting]', 'for an administrator').choices(['on', 'off']))
    .option('--reason <text>', 'why; it goes into the commit')
    .action((setting: string | undefined, options: Decision, command: Command) => {
      if ((setting === undefined) !== (options.reason === undefined))
        command.error('error: "on" or "off" and --reason go together');
      return setting === undefined
        ? withApi(options, 'reads', (api) => showSetting(api, options))
        : withApi(options, 'writes', (api) => changeSetting(api, options, setting));
    });
}

async function listProposals(api: Api, options: ListOptions): Promise<void> {
  const { state, model, forMe = false, limit } = options;
  const listing = await list<ProposalSummary>(
    api,
    LIST,
    { state: state === 'all' ? null : state.toUpperCase(), model, forMe },
    limit,
  );
  const calendar = await api.calendar();
  const rowOf = (one: ProposalSummary): string[] => [
    ...[one.id, one.state.toLowerCase(), calendar.minute(parseInstant(one.updatedAt)), one.author, one.model],
    ...[count(one.changeCount, 'change'), oneLine(one.reason)],
  ];
  const nothing = forMe ? 'No proposal waits for you.' : `No ${state === 'all' ? '' : `${state} `}proposals.`;
  printResult(options, listing, () => [...table(listing.items.map(rowOf)), ...listingEnd(listing, nothing)]);
}

function nextSteps({ id, state, digest, author, conflicts, whyNotMe }: Proposal): Line[] {
  if (state !== 'OPEN') return [];
  if (conflicts.length > 0)
    return ['', `It cannot be merged until ${author} applies the model again, or runs: varve refresh ${id}`];
  return [
    '',
    `To ask as if it were merged, add --proposal ${id} to a command such as varve upstream.`,
    whyNotMe ?? `To approve exactly this: varve approve ${id} --digest ${digest.slice(0, DIGEST_SHOWN)}`,
  ];
}

/** Shows the proposal and gives the digest of what was shown, so an edit made while the approver reads is refused. */
async function confirm(api: Api, id: number, bypassReview: boolean): Promise<string> {
  const proposal = await readProposal(api, id);
  const { state, conflicts, whyNotMe, digest } = proposal;
  note(...describeProposal(proposal, await api.calendar()), '');
  if (state !== 'OPEN' || conflicts.length > 0 || (whyNotMe !== null && !bypassReview)) {
    const bar =
      conflicts.length > 0 ? `Proposal ${id} has ${count(conflicts.length, 'conflict')}.` : whyNotMe;
    throw new VarveError('CONFLICT', `${bar ?? ''} Nothing was merged.`);
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `${bypassReview ? 'Merge exactly this, unreviewed' : 'Approve exactly this'}? [y/N] `;
  // Ctrl+C and Ctrl+D abort the question.
  const answer = await terminal.question(question).catch(() => '');
  terminal.close();
  if (/^y(es)?$/i.test(answer.trim())) return digest;
  throw new VarveError('CONFLICT', 'Nothing was merged.');
}

async function decide(api: Api, options: StoreOptions, mutation: string, variables: object): Promise<void> {
  const { proposal } = await api.graphql<{ proposal: ProposalSummary }>(mutation, variables);
  const waiting = proposal.state === 'OPEN' ? await readProposal(api, Number(proposal.id)) : null;
  printResult(options, proposal, () => [
    waiting
      ? `You have approved proposal ${proposal.id}. It still needs ${describeAwaited(waiting.requiredApprovals)}.`
      : `Proposal ${proposal.id} is ${describeState({ ...proposal, decision: null })}.`,
  ]);
}

async function showSetting(api: Api, options: StoreOptions): Promise<void> {
  const { required } = await api.graphql<{ required: boolean }>('{ required: reviewRequired }');
  printResult(options, { required }, () => [`Review is ${required ? 'on' : 'off'}.`]);
}

async function changeSetting(api: Api, options: Decision, setting: string): Promise<void> {
  const variables = { required: setting === 'on', reason: options.reason };
  const { setReview } = await api.graphql<{ setReview: { commit: string | null } }>(SET_REVIEW, variables);
  printResult(options, setReview, () => [
    setReview.commit === null
      ? `Review is ${setting} already; nothing was written.`
      : `Commit ${setReview.commit}: review is ${setting}.`,
  ]);
}
