import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import { count, decodeText, describeName, groupBy, type Name, VarveError } from '#model';
import type { Calendar } from '#time';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { storeCommand, type StoreOptions } from '../options.js';
import { type Dates, describePeriod, type Line, note, printResult, styled } from '../output.js';

interface Options extends StoreOptions {
  readonly dryRun?: boolean;
  readonly correct?: boolean;
  readonly reason?: string;
}

interface Problem {
  readonly line?: number | null;
  readonly column?: number | null;
  readonly path: string;
  readonly message: string;
}

interface Result {
  readonly model: string;
  readonly dryRun: boolean;
  readonly commit: string | null;
  readonly rederived: number;
  readonly changes: readonly (Dates & {
    kind: keyof typeof MARKS;
    subject: string;
    subjectName: string | null;
    summary: string;
  })[];
  readonly newNodes: readonly (Name & { kind: string; nearMatches: readonly Name[] })[];
  readonly warnings: readonly Problem[];
}

const APPLY = `mutation ($source: String!, $dryRun: Boolean!, $correct: Boolean!, $reason: String) {
  applyModel(source: $source, dryRun: $dryRun, correct: $correct, reason: $reason) {
    model dryRun commit rederived
    changes { kind subject subjectName aspect summary validFrom validTo }
    newNodes { kind namespace name nearMatches { namespace name } }
    warnings { line column path message }
  }
}`;

const MARKS = { ADDED: styled('green', '+'), ENDED: styled('yellow', '-'), WIPED: styled('red', '!') };
/** Twice the server's limit, for UTF-16. */
const MAX_FILE_BYTES = 16 * 2 ** 20;

export function addApply(program: Command): void {
  storeCommand(program, 'apply <file>', 'apply a model file, YAML or JSON, and print what changed')
    .option('--dry-run', 'print what would change, and write nothing')
    .option('--correct', 'allow wiping recorded claims from their very start')
    .option('--reason <text>', "why, in place of the file's own reason")
    .action(async (file: string, options: Options) => {
      const { dryRun = false, correct = false, reason } = options;
      const source = await readSource(file);
      await withApi(options, 'writes', async (api) => {
        const { applyModel: result } = await api
          .graphql<{ applyModel: Result }>(APPLY, { source, dryRun, correct, reason })
          .catch((error: unknown) => {
            throw inFile(file, error);
          });
        note(...result.warnings.map((warning) => formatProblem(file, warning, 'warning: ')));
        const calendar = await api.calendar();
        printResult(options, result, () => describeResult(result, calendar));
      });
    });
}

async function readSource(file: string): Promise<string> {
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
  return decodeText(Buffer.concat(chunks));
}

/** In the form that editors and CI logs link to. */
function formatProblem(file: string, { line, column, path, message }: Problem, kind = ''): string {
  return `${[file, line ?? [], column ?? []].flat().join(':')}: ${kind}${path && `${path}: `}${message}`;
}

function inFile(file: string, error: unknown): unknown {
  if (!(error instanceof VarveError) || error.code !== 'INVALID_MODEL') return error;
  const problems = error.details.problems as readonly Problem[];
  for (const problem of problems) note(formatProblem(file, problem));
  return new VarveError(error.code, `${count(problems.length, 'error')}. Nothing was changed.`);
}

function describeResult(
  { model, dryRun, commit, changes, newNodes, rederived }: Result,
  calendar: Calendar,
): Line[] {
  const lines: Line[] = [];
  for (const group of groupBy(changes, (change) =>
    change.subjectName === null ? '' : change.subject,
  ).values()) {
    lines.push(styled('bold', group[0]?.subjectName ?? 'Definitions'));
    for (const change of group) {
      const verb = { ADDED: '', ENDED: 'no longer holds ', WIPED: 'wiped from the record ' }[change.kind];
      lines.push([
        '  ',
        MARKS[change.kind],
        ` ${change.summary}  `,
        styled('dim', verb + describePeriod(change, calendar)),
      ]);
    }
  }
  if (newNodes.length > 0) lines.push('', styled('bold', 'New to the store'));
  for (const { kind, nearMatches, ...name } of newNodes) {
    const near =
      nearMatches.length > 0 ? `  did you mean ${nearMatches.map(describeName).join(' or ')}?` : '';
    lines.push([`  ${kind.toLowerCase()} ${describeName(name)}`, styled('yellow', near)]);
  }
  const changed = `${count(changes.length, 'change')} to ${model}${rederived > 0 ? `, and ${rederived} to claims from events` : ''}`;
  if (changes.length === 0) return [`${model} is unchanged; nothing was written.`];
  return [
    ...lines,
    '',
    dryRun ? `Dry run: ${changed}; nothing was written.` : `Commit ${commit ?? ''}: ${changed}.`,
  ];
}
