// A run's dates and batch numbers are no part of its job's logic. A number is taken for one only by its own shape or
// by the name that it is given, since any other may be a threshold.
import { LRUCache } from 'lru-cache';
import { getOrCreate } from '#model';
import { type SqlToken, textOfTokens, tokensOf } from './sql-tokens.js';

/** Longer SQL is taken as it is written, since splitting it would hold up intake. */
export const MAX_TOKENIZED_CHARACTERS = 1_000_000;

// Dates such as 1900-01-01 and 9999-12-31 stand for "never" and "for ever", and so stay.
const YEAR = String.raw`20\d\d`;
const MONTH = '(?:0[1-9]|1[0-2])';
const DAY = String.raw`(?:0[1-9]|[12]\d|3[01])`;
const TIME = String.raw`(?:[T _-]\d\d(?:[:.-]?\d\d){0,2}(?:[.,]\d+)?(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?`;
const COMPACT_DATE = String.raw`${YEAR}${MONTH}${DAY}(?:\d\d){0,3}`;
const DATES = new RegExp(
  String.raw`(?<!\d)(?:${YEAR}[-/._]${MONTH}[-/._]${DAY}|${COMPACT_DATE}|\d\d?[-/.](?:\d\d?|[a-z]{3})[-/.]${YEAR}|${YEAR}-${MONTH}|${YEAR}[-_]?(?:Q[1-4]|M${MONTH}|W[0-5]\d))${TIME}(?!\d)`,
  'gi',
);
const DATE_NUMBER = new RegExp(`^${COMPACT_DATE}$`);
const UUIDS = /[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/gi;
const AIRFLOW_RUNS =
  /\b(?:scheduled|manual|backfill|(?:dataset|asset)_triggered)__<date>(?:_[a-z\d]{8}\b)?/gi;
// A run that catches up lists more batches or days than usual.
const LISTS = /(\bin ?\( ?)('<(?:date|parameter|id)>')(?: ?, ?\2)+(?= ?\))/gi;

const RUN_NAMES =
  /(^|_)((batch|run|load|etl|execution|exec|invocation|ingest|ingestion|snapshot|cycle|correlation)_?(id|no|nr|num|number|seq|key|uuid|ts)|batch|watermark)$|^run$/;
const TIME_NAMES = /(^|_)(date|dt|ds|ts|timestamp|epoch|at|(month|period)_(id|key))$/;
const CALENDAR_NAMES =
  /^((report|reporting|business|fiscal|as_of|load|run|batch|partition|part|p)_?)?(year|quarter|month|week|day|hour|hr|minute|period|yyyymm|year_?month|ym)$/;

const COMPARISONS = new Set(['=', '<', '>', '<=', '>=', '<>', '!=', ':=', '=>', 'between', 'in', 'default']);
const TYPES = /^(int|integer|bigint|smallint|number|numeric|text|string|varchar)$/;

const wordOf = (token: SqlToken | undefined): string =>
  token?.text.toLowerCase().replace(/^["`@:]+|["`]$/g, '') ?? '';
const isLiteral = (token: SqlToken | undefined): boolean =>
  token?.kind === 'number' || token?.kind === 'string';

/** Replaces the dates and ids in a text, such as a path or the name of a table. */
export function withoutDates(text: string): string {
  return text.replace(UUIDS, '<id>').replace(DATES, '<date>').replace(AIRFLOW_RUNS, '<run>');
}

const known = new LRUCache<string, string>({
  maxSize: 8_000_000,
  sizeCalculation: (masked, sql) => masked.length + sql.length + 1,
});

/** Gives the SQL on one line, without comments, and with a placeholder in quotes for each of a run's parameters. */
export function withoutParameters(sql: string): string {
  if (sql.length > MAX_TOKENIZED_CHARACTERS) return sql;
  return getOrCreate<string, string>(known, sql, () => {
    const tokens = tokensOf(sql);
    const inserted = insertedLiterals(tokens);
    let previous: Use | null = null;
    return textOfTokens(
      tokens.map((token, index) => {
        if (!isLiteral(token)) return token;
        const dated = DATE_NUMBER.test(token.text) ? "'<date>'" : withoutDates(token.text);
        const column = inserted.get(index);
        const use = column ? { name: column, operator: '=', index } : useOf(tokens, index, previous);
        previous = use;
        const isMasked = use !== null && isParameter(use, token) && dated !== "'<date>'";
        return { ...token, text: isMasked ? "'<parameter>'" : dated };
      }),
    ).replace(LISTS, '$1$2');
  });
}

/** The name that a literal is compared with, assigned to or given. */
interface Use {
  readonly name: string;
  readonly operator: string;
  readonly index: number;
}

function isParameter({ name, operator }: Use, { text }: SqlToken): boolean {
  if (RUN_NAMES.test(name)) return true;
  if (TIME_NAMES.test(name)) return /^'?(1\d{9}(\d{3}){0,2}|20\d{4})'?$/.test(text);
  return operator === '=' && CALENDAR_NAMES.test(name) && /^'?\d+'?$/.test(text);
}

function useOf(tokens: readonly SqlToken[], index: number, previous: Use | null): Use | null {
  const at = (offset: number): string =>
    wordOf(tokens[index + offset]) || (tokens[index + offset]?.text ?? '');
  const named = (offset: number, operator = '='): Use => ({ name: at(offset), operator, index });
  const continues =
    previous?.index === index - 2 &&
    ((previous.operator === 'between' && at(-1) === 'and') || (previous.operator === 'in' && at(-1) === ','));
  if (continues) return { ...previous, index };
  if (at(-1) === '(' && at(-2) === 'in') return named(-3, 'in');
  if (COMPARISONS.has(at(-1))) return named(TYPES.test(at(-2)) || at(-2) === ']' ? -3 : -2, at(-1));
  if (at(-1) === '(' && at(-2) === 'cast' && at(3) === ')') {
    return COMPARISONS.has(at(-3)) ? named(-4, at(-3)) : named(at(4) === 'as' ? 5 : 4);
  }
  if (at(1) === '=') return named(at(3) === '.' ? 4 : 2);
  if (at(-1) !== ',' && at(-1) !== 'select') return null;
  const after = at(1) === '::' ? 3 : 1;
  return named(at(after) === 'as' ? after + 1 : after);
}

/** For each literal that is a whole entry of the list after `INSERT INTO t (a, b)`, the column that it fills. */
function insertedLiterals(tokens: readonly SqlToken[]): Map<number, string> {
  const columns = new Map<number, string>();
  const text = (index: number): string => tokens[index]?.text.toLowerCase() ?? '';
  for (let index = 0; index < tokens.length; index++) {
    if (text(index) !== 'insert') continue;
    while (!['(', 'select', 'values', ';', ''].includes(text(index))) index++;
    if (text(index) !== '(') continue;
    const names: string[] = [];
    while (![')', ''].includes(text(++index)))
      if (![',', '[', ']'].includes(text(index))) names.push(wordOf(tokens[index]));
    const isRow = text(index + 1) === 'values';
    const level = isRow ? 1 : 0;
    let place = isRow ? 0 : -1;
    let depth = 0;
    for (index++; depth >= 0 && ![';', '', 'insert'].includes(text(index)); index++) {
      const word = text(index);
      if (word === '(') depth++;
      else if (word === ')') depth--;
      if (depth !== level) continue;
      if (word === 'select' || (isRow && word === '(')) place = 0;
      else if (word === 'from') place = -1;
      else if (word === ',' && place >= 0) place++;
      const isEntry =
        [',', 'select', '('].includes(text(index - 1)) && /^(,|\)|from|;|)$/.test(text(index + 1));
      const name = names[place];
      if (isEntry && name && isLiteral(tokens[index])) columns.set(index, name);
    }
    index--;
  }
  return columns;
}
