import { InvalidArgumentError } from 'commander';
import { DateTime } from 'luxon';
import { time } from './options.js';

export interface Days {
  readonly first: string;
  readonly last: string;
}

/** A year, a quarter, a month, a day, or two days with `..` between them. */
export function period(text: string): Days {
  const [first = '', last, more] = text.split('..');
  if (last !== undefined && more === undefined) return { first: time(first), last: time(last) };
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return { first: time(text), last: text };
  const [, year, quarter, month] = /^(\d{4})(?:-?Q([1-4])|-(0[1-9]|1[0-2]))?$/i.exec(text) ?? [];
  if (year === undefined)
    throw new InvalidArgumentError('It must be such as 2026-Q1, 2026-03, 2026 or 2026-01-01..2026-03-31.');
  const start = DateTime.utc(Number(year), quarter ? Number(quarter) * 3 - 2 : Number(month ?? 1));
  const end = start.endOf(quarter ? 'quarter' : month ? 'month' : 'year');
  return { first: start.toISODate() ?? '', last: end.toISODate() ?? '' };
}
