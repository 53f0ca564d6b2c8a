import { styleText } from 'node:util';
import { type Calendar, parseInstant } from '#time';

/** Keeps a name from moving the cursor, reordering the line or forging one of its own. */
export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** A piece of a line. Its text is escaped when printed, so nothing that reaches the terminal skips that. */
export type Span = string | { readonly style: Style; readonly text: string };
export type Line = Span | readonly Span[];

export const styled = (style: Style, text: string): Span => ({ style, text });

function render(line: Line, stream: NodeJS.WriteStream): string {
  const inColour = stream.isTTY && stream.hasColors();
  const spans = [line].flat().map((span) => {
    if (typeof span === 'string') return plain(span);
    return inColour ? styleText(span.style, plain(span.text)) : plain(span.text);
  });
  return `${spans.join('').trimEnd()}\n`;
}

/** Results go to standard output. */
export function print(lines: readonly Line[]): void {
  process.stdout.write(lines.map((line) => render(line, process.stdout)).join(''));
}

/** Progress and errors go to standard error. */
export function note(...lines: Line[]): void {
  process.stderr.write(lines.map((line) => render(line, process.stderr)).join(''));
}

export function printResult(
  options: { json?: boolean },
  result: unknown,
  lines: () => readonly Line[],
): void {
  if (options.json) process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  else print(lines());
}

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row.map((cell, column) => cell.padEnd(Math.min(widths[column] ?? 0, 60))).join('  '),
  );
}

export interface Moment {
  readonly asOf: string;
  readonly knownAt: string;
  readonly commit: string;
  readonly proposal: string | null;
}

export const MOMENT_FIELDS = 'at { asOf knownAt commit proposal }';

export function describeMoment({ asOf, knownAt, commit, proposal }: Moment, calendar: Calendar): string {
  const known = commit === '0' ? '' : ` of ${calendar.minute(parseInstant(knownAt))}`;
  const proposed = proposal ? `, as if proposal ${proposal} were merged` : '';
  return `as of ${calendar.minute(parseInstant(asOf))} ${calendar.zone}, as known at commit ${commit}${known}${proposed}`;
}

/** For a command whose result has no heading to say so. */
export function noteProposal({ proposal }: { readonly proposal?: number }): void {
  if (proposal !== undefined) note(`As if proposal ${proposal} were merged.`);
}

export interface Dates {
  readonly validFrom: string | null;
  readonly validTo: string | null;
}

/** In days, the last one included, as a model file writes them. */
export function describePeriod({ validFrom, validTo }: Dates, calendar: Calendar): string {
  if (validFrom === null) return 'for all time';
  const from = calendar.day(parseInstant(validFrom));
  return validTo === null ? `since ${from}` : `${from} to ${calendar.day(parseInstant(validTo) - 1)}`;
}
