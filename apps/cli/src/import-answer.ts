import { count } from '#model';
import type { Calendar } from '#time';
import {
  describeDiff,
  describeNoChange,
  describeOutcome,
  MARKS,
  type ModelResult,
  REQUIRED_APPROVALS,
} from './model-result.js';
import { type Line, styled, table } from './output.js';

interface Counts {
  readonly taken: number;
  readonly skipped: number;
  readonly refused: number;
}

interface Tab {
  readonly file: string;
  readonly name: string | null;
  readonly kind: string | null;
  readonly headerRow: number | null;
  readonly columns: readonly { letter: string; heading: string; roles: readonly string[] }[];
  readonly values: readonly { role: string; value: string }[];
  readonly counts: Counts;
  readonly skipped: string | null;
  readonly problems: readonly string[];
  readonly warnings: readonly string[];
}

export interface Row {
  readonly file: string;
  readonly tab: string | null;
  readonly row: number;
  readonly outcome: 'TAKEN' | 'SKIPPED' | 'REFUSED';
  readonly reason: string | null;
}

export interface ImportAnswer {
  readonly refusals: readonly { code: string; message: string }[];
  readonly counts: Counts;
  readonly tabs: readonly Tab[];
  readonly refusedRows: readonly Row[];
  readonly otherRows: readonly Row[];
  readonly allRows?: readonly Row[];
  readonly profile: string;
  readonly warnings: readonly string[];
  readonly flowChanges: readonly { kind: keyof typeof MARKS; job: string; text: string }[];
  readonly flowChangeCount: number;
  readonly result: (ModelResult & { changeCount: number; newNodeCount: number }) | null;
}

const ROW = 'file tab row outcome reason';

/** Needs the variables `$first`, `$rows` and `$report`. */
export const IMPORT_FIELDS = `
  refusals { code message }
  counts { taken skipped refused }
  tabs {
    file digest name kind headerRow skipped problems warnings
    columns { letter heading roles } values { role value } counts { taken skipped refused }
  }
  refusedRows: rows(outcomes: [REFUSED], remarked: true, first: $first) { ${ROW} }
  otherRows: rows(outcomes: [SKIPPED, TAKEN], remarked: true, first: $first) { ${ROW} }
  allRows: rows(first: $rows) @include(if: $report) { ${ROW} }
  profile warnings
  removal { removed of isMost }
  flowChangeCount flowChanges(first: $first) { kind job text }
  result {
    model dryRun commit rederived proposal { id state revision digest maintainers ${REQUIRED_APPROVALS} }
    changeCount changes(first: $first) { kind subject subjectName aspect summary validFrom validTo }
    newNodeCount newNodes(first: $first) { kind namespace name nearMatches { namespace name } }
  }`;

const STYLES = { TAKEN: 'dim', SKIPPED: 'dim', REFUSED: 'red' } as const;

export function describeImport(answer: ImportAnswer, calendar: Calendar, listed: number): Line[] {
  const { tabs, counts, refusedRows, otherRows, result, refusals } = answer;
  const rows = [...refusedRows, ...otherRows].sort((a, b) => a.row - b.row);
  const lines = tabs.flatMap((tab) => [
    ...describeTab(tab),
    ...describeRows(rows.filter((row) => row.file === tab.file && row.tab === tab.name)),
  ]);
  if (Math.max(refusedRows.length, otherRows.length) === listed)
    lines.push(styled('dim', 'There may be more to say of further rows: --report FILE lists them all.'));
  lines.push('', `${describeCounts(counts)}.`);
  if (!result) return lines;
  if (result.changeCount === 0) return [...lines, ...describeNoChange(result)];

  const more = (total: number, noun: string): Line[] =>
    total > listed ? [styled('dim', `  and ${count(total - listed, noun)}; --all lists them`)] : [];
  const diff = { ...result, warnings: [] };
  lines.push(
    '',
    ...describeDiff({ ...diff, newNodes: [] }, calendar),
    ...more(result.changeCount, 'more change'),
  );
  // On a first import every mapping is new, and the sheet itself lists those.
  if (result.changes.some(({ kind }) => kind !== 'ADDED') && answer.flowChangeCount > 0) {
    lines.push('', styled('bold', 'Edges and mappings'));
    for (const { kind, text } of answer.flowChanges) lines.push(['  ', MARKS[kind], ` ${text}`]);
    lines.push(...more(answer.flowChangeCount, 'more change'));
  }
  lines.push(...describeDiff({ ...diff, changes: [] }, calendar), ...more(result.newNodeCount, 'more node'));
  return refusals.length > 0 ? lines : [...lines, '', ...describeOutcome(result, result.changeCount)];
}

function describeCounts({ taken, skipped, refused }: Counts): string {
  return `${count(taken, 'row')} taken, ${skipped.toLocaleString('en-US')} skipped, ${refused.toLocaleString('en-US')} refused`;
}

function describeTab({
  file,
  name,
  kind,
  headerRow,
  columns,
  values,
  counts,
  skipped,
  problems,
  warnings,
}: Tab): Line[] {
  const title = styled('bold', name === null ? file : `${file}, tab ${name}`);
  if (skipped !== null) return [[title, styled('dim', `  skipped: ${skipped}`)]];
  const unread = columns.filter(({ roles }) => roles.length === 0).map(({ heading }) => heading);
  const read = [
    ...columns
      .filter(({ roles }) => roles.length > 0)
      .map(({ letter, heading, roles }) => [roles.join(', '), `${letter}: ${heading}`]),
    ...values.map(({ role, value }) => [role, `${value}, for all rows`]),
    ...(unread.length > 0 ? [['not read', unread.join(', ')]] : []),
  ];
  return [
    [title, `  ${kind === null ? '' : `${kind} under row ${headerRow ?? ''}: `}${describeCounts(counts)}`],
    ...table(read).map((line) => styled('dim', `  ${line}`)),
    ...problems.map((problem) => styled('red', `  refused: ${problem}`)),
    ...warnings.map((warning) => styled('yellow', `  warning: ${warning}`)),
  ];
}

/** Rows in a run with one reason share a line. */
function describeRows(rows: readonly Row[]): Line[] {
  const runs: (Row & { last: number })[] = [];
  for (const row of rows) {
    const run = runs.at(-1);
    const follows = run && (run.last === row.row - 1 || row.reason === 'it is above the header');
    if (follows && run.outcome === row.outcome && run.reason === row.reason) run.last = row.row;
    else runs.push({ ...row, last: row.row });
  }
  return runs.map(({ row, last, outcome, reason }) =>
    styled(
      STYLES[outcome],
      `  ${last > row ? `rows ${row} to ${last}` : `row ${row}`} ${outcome.toLowerCase()}: ${reason ?? ''}`,
    ),
  );
}
