import { count, VarveError } from '#model';
import { type Calendar, parseInstant } from '#time';
import type { Api } from './api.js';
import {
  describeDiff,
  type Diff,
  diffFields,
  formatProblem,
  REQUIRED_APPROVALS,
  type RequiredApproval,
} from './model-result.js';
import { type Line, styled, table } from './output.js';

export interface ProposalSummary {
  readonly id: string;
  readonly model: string;
  readonly state: string;
  readonly revision: number;
  readonly digest: string;
  readonly changeCount: number;
  readonly reason: string;
  readonly author: string;
  readonly submittedBy: readonly string[];
  readonly updatedAt: string;
  readonly decidedBy: string | null;
  readonly decision: string | null;
  readonly commit: { readonly number: string; readonly bypassedReview: boolean } | null;
}

export interface Proposal extends ProposalSummary, Diff {
  readonly requiredApprovals: readonly RequiredApproval[];
  readonly rederived: number | null;
  readonly whyNotMe: string | null;
  readonly conflicts: readonly { readonly message: string }[];
}

export const SUMMARY_FIELDS = `id model state revision digest base changeCount reason author submittedBy createdAt updatedAt
  decidedBy decision commit { number bypassedReview }`;

const PROPOSAL = `query ($id: ID!) {
  proposal(id: $id) { ${SUMMARY_FIELDS} maintainers ${REQUIRED_APPROVALS} rederived whyNotMe conflicts { message commit } ${diffFields('details')} }
}`;

export const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

export async function readProposal(api: Api, id: number): Promise<Proposal> {
  const { proposal } = await api.graphql<{ proposal: Proposal | null }>(PROPOSAL, { id });
  if (!proposal) throw new VarveError('NOT_FOUND', `There is no proposal ${id}.`);
  return proposal;
}

export function describeState({ state, decidedBy, decision, commit }: ProposalSummary): string {
  if (state === 'OPEN') return 'open';
  const how = commit && ` as commit ${commit.number}${commit.bypassedReview ? ', bypassing review' : ''}`;
  return `${state.toLowerCase()} by ${decidedBy ?? ''}${how ?? ''}${decision === null ? '' : `: ${oneLine(decision)}`}`;
}

/** All that an approver decides on. */
export function describeProposal(proposal: Proposal, calendar: Calendar): Line[] {
  const { id, model, revision, author, submittedBy, requiredApprovals, warnings, conflicts } = proposal;
  const pipelines = submittedBy.filter((name) => name !== author);
  const section = (title: string, lines: readonly string[]): Line[] =>
    lines.length === 0 ? [] : ['', styled('yellow', title), ...lines.map((line) => `  ${line}`)];
  return [
    [styled('bold', `Proposal ${id}`), `: ${count(proposal.changeCount, 'change')} to ${model}`],
    ...table([
      ['state', describeState(proposal)],
      ['author', pipelines.length > 0 ? `${author}, through ${pipelines.join(' and ')}` : author],
      ['reason', oneLine(proposal.reason)],
      [
        'updated',
        `${calendar.minute(parseInstant(proposal.updatedAt))} ${calendar.zone}, revision ${revision}`,
      ],
      ...requiredApprovals.map(({ parties, subject, approvedBy }) => [
        'needs',
        `${parties.join(' or ')}, for ${subject}${approvedBy === null ? '' : `: approved by ${approvedBy}`}`,
      ]),
      ['digest', proposal.digest],
    ]),
    '',
    ...describeDiff(proposal, calendar),
    ...(proposal.rederived
      ? ['', `Its rules also write or close ${count(proposal.rederived, 'claim')} from events.`]
      : []),
    ...section(
      'Warnings',
      warnings.map((warning) => formatProblem(model, warning)),
    ),
    ...section(
      'Conflicts',
      conflicts.map(({ message }) => message),
    ),
  ];
}
