import { count, describeName, groupBy, type Name } from '#model';
import type { Calendar } from '#time';
import type { Api } from './api.js';
import { type Dates, describePeriod, type Line, note, printResult, styled } from './output.js';

export interface Problem {
  readonly line?: number | null;
  readonly column?: number | null;
  readonly path: string;
  readonly message: string;
}

export interface Diff {
  readonly changes: readonly (Dates & {
    kind: keyof typeof MARKS;
    subject: string;
    subjectName: string | null;
    aspect: string;
    summary: string;
    details?: readonly string[];
  })[];
  readonly newNodes: readonly (Name & { kind: string; nearMatches: readonly Name[] })[];
  readonly warnings: readonly Problem[];
}

export interface RequiredApproval {
  readonly parties: readonly string[];
  readonly subject: string;
  readonly approvedBy: string | null;
}

export const REQUIRED_APPROVALS = 'requiredApprovals { parties subject approvedBy }';

/** Who has yet to approve, as the subject of a sentence. */
export function describeAwaited(required: readonly RequiredApproval[]): string {
  const awaited = required.filter(({ approvedBy }) => approvedBy === null);
  return (
    awaited.map(({ parties }) => `an approver in ${parties.join(' or ')}`).join(' and ') || 'an approver'
  );
}

export interface ModelResult extends Diff {
  readonly model: string;
  readonly dryRun: boolean;
  readonly commit: string | null;
  readonly proposal: {
    id: string;
    state: string;
    revision: number;
    requiredApprovals: readonly RequiredApproval[];
  } | null;
  readonly rederived: number;
}

export const diffFields = (ofChanges = ''): string => `
  changes { kind subject subjectName aspect summary validFrom validTo ${ofChanges} }
  newNodes { kind namespace name nearMatches { namespace name } }
  warnings { line column path message }`;

export const modelResultFields = (ofChanges = ''): string =>
  `model dryRun commit rederived proposal { id state revision digest maintainers ${REQUIRED_APPROVALS} } ${diffFields(ofChanges)}`;

export const MODEL_RESULT_FIELDS = modelResultFields();

export const MARKS = { ADDED: styled('green', '+'), ENDED: styled('yellow', '-'), WIPED: styled('red', '!') };
const VERBS = { ADDED: '', ENDED: 'no longer holds ', WIPED: 'wiped from the record ' };

/** For a result with `MODEL_RESULT_FIELDS`. Warnings are placed in `file`, or else in the model. */
export async function printModelResult(
  api: Api,
  options: { json?: boolean },
  result: ModelResult,
  file = result.model,
): Promise<void> {
  note(...result.warnings.map((warning) => formatProblem(file, warning, 'warning: ')));
  const calendar = await api.calendar();
  printResult(options, result, () =>
    result.changes.length === 0
      ? describeNoChange(result)
      : [...describeDiff(result, calendar), '', ...describeOutcome(result, result.changes.length)],
  );
}

/** In the form that editors and CI logs link to. */
export function formatProblem(file: string, { line, column, path, message }: Problem, kind = ''): string {
  return `${[file, line ?? [], column ?? []].flat().join(':')}: ${kind}${path && `${path}: `}${message}`;
}

export function describeDiff({ changes, newNodes }: Diff, calendar: Calendar): Line[] {
  const lines: Line[] = [];
  for (const group of groupBy(changes, (change) =>
    change.subjectName === null ? '' : change.subject,
  ).values()) {
    lines.push(styled('bold', group[0]?.subjectName ?? 'Definitions'));
    for (const change of group) {
      const period = styled('dim', VERBS[change.kind] + describePeriod(change, calendar));
      lines.push(['  ', MARKS[change.kind], ` ${change.summary}  `, period]);
      for (const detail of change.details ?? []) lines.push(`      ${detail}`);
    }
  }
  if (newNodes.length > 0) lines.push('', styled('bold', 'New to the store'));
  for (const { kind, nearMatches, ...name } of newNodes) {
    const near =
      nearMatches.length > 0 ? `  did you mean ${nearMatches.map(describeName).join(' or ')}?` : '';
    lines.push([`  ${kind.toLowerCase()} ${describeName(name)}`, styled('yellow', near)]);
  }
  return lines;
}

export function describeNoChange({ model, proposal }: ModelResult): Line[] {
  return [
    proposal
      ? `${model} is unchanged, so your proposal ${proposal.id} is withdrawn.`
      : `${model} is unchanged; nothing was written.`,
  ];
}

export function describeOutcome(
  { model, dryRun, commit, proposal, rederived }: ModelResult,
  changes: number,
): Line[] {
  const changed = `${count(changes, 'change')} to ${model}${rederived > 0 ? `, and ${rederived} to claims from events` : ''}`;
  if (dryRun) return [`Dry run: ${changed}; nothing was written.`];
  if (!proposal) return [`Commit ${commit ?? ''}: ${changed}.`];
  const { id, revision, requiredApprovals } = proposal;
  return [
    `Proposal ${id}${revision > 1 ? `, revision ${revision}` : ''}: ${changed}. Nothing changes until it is approved.`,
    `Next, it needs ${describeAwaited(requiredApprovals)}, other than you. To approve: varve approve ${id}`,
  ];
}
