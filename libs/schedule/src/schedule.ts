import { CronExpressionParser } from 'cron-parser';
import { LRUCache } from 'lru-cache';
import { IANAZone } from 'luxon';
import { getOrCreate } from '#model';
import { type Instant, MILLISECOND, MINUTE, TimeError } from '#time';
import { BusinessDays, type Day } from './business-days.js';
import { type CronFields, type Dialect, readCronFields } from './cron-fields.js';
import { type Deadline, deadlineAfter, lastDeadline, readDeadline } from './deadline.js';
import { type Limit, limitEnd, readLimit, tidy } from './duration.js';

interface Cron extends CronFields {
  readonly kind: 'cron';
  readonly expression: string;
  readonly dialect: Dialect;
  /** The business time zone unless given. */
  readonly zone: string | null;
  readonly onBusinessDays: boolean;
}

export type Schedule =
  | Cron
  | { readonly kind: 'interval'; readonly limit: Limit }
  | { readonly kind: 'periodic'; readonly deadline: Deadline };

const CRON = /^(.+?)( on business days)?(?: in (\S+))?$/i;
const FORMS =
  'must be a cron expression of five fields, or read like "every 4h", "3 business days after month end at 06:00" or "none"';
/** A Saturday's job on business days never runs, and the search for its slot has to end. */
const MAX_SKIPPED_DAYS = 60;
/** A 29 February falls on the same day of the week again within 40 years. */
const MAX_DAYS_APART = 40 * 366;

/** Null for "none": the job runs on demand. */
export function readSchedule(given: string, dialect: Dialect = 'standard'): Schedule | null {
  const text = tidy(given);
  if (/^none$/i.test(text)) return null;
  if (/^every /i.test(text)) return { kind: 'interval', limit: readLimit(text.slice('every '.length)) };
  if (/ after /i.test(text)) return { kind: 'periodic', deadline: readDeadline(text) };
  const [, expression = '', business, zone = null] = CRON.exec(text) ?? [];
  if (zone !== null && !IANAZone.isValidZone(zone))
    throw new TimeError(`"${zone}" is not a time zone: write one such as UTC or Europe/Berlin`);
  // It stands for a value that the job's scheduler drew at random.
  if (/(^|[ ,])H(?![a-z])/i.test(expression))
    throw new TimeError('cannot hold H: write the value that it stands for');
  const fields = readCronFields(expression, dialect);
  if (!fields) throw new TimeError(FORMS);
  const cron: Cron = {
    ...fields,
    kind: 'cron',
    expression,
    dialect,
    zone,
    onBusinessDays: business !== undefined,
  };
  slotAfter(cron, 0, new BusinessDays());
  return cron;
}

/** When a run is next to start. An interval counts from the instant itself. */
export function slotAfter(schedule: Schedule, instant: Instant, days: BusinessDays): Instant {
  if (schedule.kind === 'interval') return limitEnd(schedule.limit, instant, days);
  if (schedule.kind === 'periodic') return deadlineAfter(schedule.deadline, instant, days).dueAt;
  let from = instant;
  for (let skipped = 0; skipped < MAX_SKIPPED_DAYS; skipped++) {
    const slot = cronSlot(schedule, 'next', from, days);
    if (!schedule.onBusinessDays || days.isBusinessDay(days.dayOf(slot))) return slot;
    from = days.at(days.dayOf(slot) + 1) - MILLISECOND;
  }
  throw new TimeError('is no cron expression that ever fires: it falls on no business day');
}

/** The slot that a run at this instant belongs to, holidays aside. Null for an interval, which has none. */
export function slotBefore(schedule: Schedule, instant: Instant, days: BusinessDays): Instant | null {
  if (schedule.kind === 'interval') return null;
  if (schedule.kind === 'periodic') return lastDeadline(schedule.deadline, instant, days).dueAt;
  return cronSlot(schedule, 'prev', instant, days);
}

/** Finding a slot takes about a millisecond, and thousands of jobs share a few expressions. */
const slots = new LRUCache<string, Instant>({ max: 50_000 });

function cronSlot(cron: Cron, way: 'next' | 'prev', instant: Instant, days: BusinessDays): Instant {
  const tz = cron.zone ?? days.zone;
  // Slots fall on whole minutes, so the middle of one stands for all of it.
  const middle = (Math.floor(instant / MINUTE) + 0.5) * MINUTE;
  return getOrCreate<string, Instant>(
    slots,
    `${way} ${middle} ${tz} ${cron.dialect} ${cron.expression}`,
    () => {
      const local = tz === days.zone ? days : new BusinessDays(tz);
      for (let from = middle; ;) {
        const currentDate = from / MILLISECOND;
        const slot =
          CronExpressionParser.parse(cron.times, { tz, currentDate })[way]().getTime() * MILLISECOND;
        const day = nearestDay(cron, local.dayOf(slot), way === 'next' ? 1 : -1);
        if (day === local.dayOf(slot)) return slot;
        // Where the clock changes at midnight, a day's edge can lie on the wrong side of this slot.
        const edge = local.at(way === 'next' ? day : day + 1) - MINUTE / 2;
        from = way === 'next' ? Math.max(edge, slot + MINUTE / 2) : Math.min(edge, slot - MINUTE / 2);
      }
    },
  );
}

function nearestDay(cron: Cron, from: Day, step: 1 | -1): Day {
  for (let apart = 0; apart < MAX_DAYS_APART; apart++)
    if (cron.firesOn(from + apart * step)) return from + apart * step;
  throw new TimeError('is no cron expression that ever fires: it names no day that exists');
}
