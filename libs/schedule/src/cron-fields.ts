// Airflow reads cron with croniter, whose forms no library for Node has all of: ranges that wrap, `L5` and `15W`.
// So the fields are read here, and cron-parser is left with the time of day and its changes of the clock.
import { DAY, MILLISECOND, TimeError } from '#time';
import type { Day } from './business-days.js';

/**
 * In `airflow`, as in croniter, a range from a value to itself is the whole cycle, a sixth field holds seconds, and
 * `#`, `L5` and `W` make both day fields apply where either would otherwise do.
 */
export type Dialect = 'standard' | 'airflow';

export interface CronFields {
  /** A cron expression for the same minutes and hours on every day. */
  readonly times: string;
  firesOn(day: Day): boolean;
}

interface Field {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  readonly words?: readonly string[];
}

interface CalendarDay {
  readonly date: number;
  readonly weekday: number;
  /** The last date of its month. */
  readonly last: number;
}

type DayTest = (day: CalendarDay) => boolean;

const MINUTES: Field = { name: 'minute', least: 0, most: 59 };
const HOURS: Field = { name: 'hour', least: 0, most: 23 };
const DATES: Field = { name: 'day of the month', least: 1, most: 31 };
const MONTHS: Field = {
  name: 'month',
  least: 1,
  most: 12,
  words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '),
};
const WEEKDAYS: Field = {
  name: 'day of the week',
  least: 0,
  most: 6,
  words: 'sun mon tue wed thu fri sat'.split(' '),
};

const PRESETS: Readonly<Record<string, string>> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
  '@quarterly': '0 0 1 */3 *',
  '@yearly': '0 0 1 1 *',
  '@annually': '0 0 1 1 *',
};

/** Null for a text with the wrong number of fields. */
export function readCronFields(expression: string, dialect: Dialect): CronFields | null {
  const text = expression.toLowerCase();
  const fields = (PRESETS[text] ?? text).split(' ');
  if (fields.length !== 5 && !(dialect === 'airflow' && fields.length === 6)) return null;
  const [minutes = [], hours = [], dates = [], months = [], weekdays = []] = fields.map((field) =>
    field.split(','),
  );
  const valuesIn = (items: readonly string[], field: Field): number[] => [
    ...new Set(items.flatMap((item) => valuesOf(item, field, dialect))),
  ];
  const times = `${valuesIn(minutes, MINUTES).join()} ${valuesIn(hours, HOURS).join()} * * *`;
  const inMonths = valuesIn(months, MONTHS);
  const dateTests = dates.map((item) => dateTest(item, dialect));
  const weekdayTests = weekdays.map((item) => weekdayTest(item, dialect));
  const isSpecial = dates.some((item) => item.includes('w')) || weekdays.some((item) => /[#l]/.test(item));
  const needsBoth = dates.some(isAny) || weekdays.some(isAny) || (dialect === 'airflow' && isSpecial);
  const firesOn = (day: Day): boolean => {
    const time = new Date((day * DAY) / MILLISECOND);
    const month = time.getUTCMonth() + 1;
    if (!inMonths.includes(month)) return false;
    const last = new Date(Date.UTC(time.getUTCFullYear(), month, 0)).getUTCDate();
    const calendarDay = { date: time.getUTCDate(), weekday: time.getUTCDay(), last };
    const isDate = dateTests.some((test) => test(calendarDay));
    const isWeekday = weekdayTests.some((test) => test(calendarDay));
    return needsBoth ? isDate && isWeekday : isDate || isWeekday;
  };
  return { times, firesOn };
}

const isAny = (item: string): boolean => item === '*' || item === '?';

function dateTest(item: string, dialect: Dialect): DayTest {
  if (item === 'l') return ({ date, last }) => date === last;
  if (/^(\d+w|w\d+)$/.test(item)) {
    const wanted = numberOf(item.replace('w', ''), DATES);
    return (day) => day.date === workingDayNearest(wanted, day);
  }
  const dates = valuesOf(item, DATES, dialect);
  return ({ date }) => dates.includes(date);
}

/** It never leaves the month. */
function workingDayNearest(wanted: number, { date, weekday, last }: CalendarDay): number {
  const target = Math.min(wanted, last);
  const itsWeekday = (weekday + target - date + 35) % 7;
  if (itsWeekday === 6) return target > 1 ? target - 1 : target + 2;
  if (itsWeekday === 0) return target < last ? target + 1 : target - 2;
  return target;
}

function weekdayTest(item: string, dialect: Dialect): DayTest {
  if (/^(l\d|\dl)$/.test(item)) {
    const wanted = numberOf(item.replace('l', ''), WEEKDAYS) % 7;
    return ({ date, weekday, last }) => weekday === wanted && date > last - 7;
  }
  const [, days = item, week] = /^(.+)#([1-5])$/.exec(item) ?? [];
  const weekdays = valuesOf(days, WEEKDAYS, dialect);
  return ({ date, weekday }) =>
    weekdays.includes(weekday) && (week === undefined || Math.ceil(date / 7) === Number(week));
}

/** The values of one item of a list: `*`, `5`, `22-2` or `mon-fri`, with or without a step. */
function valuesOf(item: string, field: Field, dialect: Dialect): number[] {
  const [, from, to, step] = /^([*?]|\w+)(?:-(\w+))?(?:\/0*([1-9]\d*))?$/.exec(item) ?? [];
  if (from === undefined || (isAny(from) && to !== undefined)) throw notValid(item, field);
  const size = field.most - field.least + 1;
  // Sunday is both 0 and 7.
  const inCycle = (value: number): number => field.least + ((value - field.least) % size);
  let first = isAny(from) ? field.least : numberOf(from, field);
  let length = 1;
  if (to !== undefined) {
    const isToLast = field === DATES && to === 'l';
    const last = isToLast ? field.most : numberOf(to, field);
    length = last >= first ? last - first + 1 : last - first + 1 + size;
    if (dialect === 'airflow' && !isToLast && inCycle(first) === inCycle(last)) {
      first = field.least;
      length = size;
    }
  } else if (isAny(from) || step !== undefined) {
    if (dialect === 'airflow') first = inCycle(first);
    length = (dialect === 'standard' && field === WEEKDAYS ? 7 : field.most) - first + 1;
  }
  return Array.from({ length }, (_, index) => inCycle(first + index)).filter(
    (_, index) => index % Number(step ?? 1) === 0,
  );
}

function numberOf(text: string, field: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : field.least + (field.words?.indexOf(text) ?? -1);
  if (value < field.least || value > (field === WEEKDAYS ? 7 : field.most)) throw notValid(text, field);
  return value;
}

function notValid(text: string, { name }: Field): TimeError {
  return new TimeError(`is no cron expression: "${text}" does not fit the field for the ${name}`);
}
