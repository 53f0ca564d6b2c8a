import fc from 'fast-check';
import {
  BusinessDays,
  deadlineAfter,
  lastDeadline,
  limitEnd,
  readDeadline,
  readLimit,
  readSchedule,
  slotAfter,
  slotBefore,
} from '#schedule';
import { formatInstant, MINUTE, parseInstant } from '#time';
import { airflowSchedule } from '../../libs/monitoring/src/rules/airflow.js';

const EASTER = ['2026-04-03', '2026-04-06'];
const berlin = new BusinessDays('Europe/Berlin', EASTER);
const minute = (instant: number) => formatInstant(instant).slice(0, 16);

test.each([
  ['0 2 * * 1-5', '2026-03-06T12:00Z', '2026-03-09T01:00'],
  ['0 6 * * *', '2026-03-28T12:00Z', '2026-03-29T04:00'],
  ['0 6 * * * in America/New_York', '2026-03-28T12:00Z', '2026-03-29T10:00'],
  ['0 6 * * * on business days', '2026-04-02T12:00Z', '2026-04-07T04:00'],
  ['0 6 L 3,6,9,12 *', '2026-04-02T12:00Z', '2026-06-30T04:00'],
  ['0 6 * * THU', '2026-04-02T04:00Z', '2026-04-09T04:00'],
  ['0 6 * * SAT-SUN', '2026-04-04T12:00Z', '2026-04-05T04:00'],
  ['0 22-2 * * *', '2026-04-02T21:30Z', '2026-04-02T22:00'],
  ['0 6 * * 0,7', '2026-04-02T12:00Z', '2026-04-05T04:00'],
  ['0 6 * * L5', '2026-04-02T12:00Z', '2026-04-24T04:00'],
  ['0 6 * * 5L', '2026-04-02T12:00Z', '2026-04-24T04:00'],
  ['0 6 1W * *', '2026-07-02T12:00Z', '2026-08-03T04:00'],
  ['0 6 * * 1-1', '2026-04-02T12:00Z', '2026-04-06T04:00'],
  ['30 2 * * SUN', '2026-03-23T12:00Z', '2026-03-29T01:30'],
  ['@quarterly', '2026-04-02T12:00Z', '2026-06-30T22:00'],
  ['@hourly', '2026-04-02T12:00Z', '2026-04-02T13:00'],
  ['every 90m', '2026-04-02T12:00Z', '2026-04-02T13:30'],
  ['every 1 business day', '2026-04-02T12:00Z', '2026-04-07T12:00'],
  ['3 business days after month end at 06:00', '2026-03-20T00:00Z', '2026-04-07T04:00'],
  ['0 business days after month end at 20:00', '2026-05-02T00:00Z', '2026-05-29T18:00'],
  ['30 days after year end', '2026-03-01T00:00Z', '2027-01-30T23:00'],
  ['1 business day after day end at 09:00', '2026-04-02T12:00Z', '2026-04-07T07:00'],
])('"%s" after %s is %s', (rule, from, slot) =>
  expect(minute(slotAfter(readSchedule(rule)!, parseInstant(from), berlin))).toBe(slot),
);

// The slots are those that croniter 8.0.1 gives, before and after noon on Thursday 2 April 2026.
test.each([
  ['0 6 * * SAT-SUN', '2026-03-29T06:00', '2026-04-04T06:00'],
  ['0 6 * * fri-mon', '2026-03-30T06:00', '2026-04-03T06:00'],
  ['0 22-2 * * *', '2026-04-02T02:00', '2026-04-02T22:00'],
  ['50-10/7 * * * *', '2026-04-02T11:57', '2026-04-02T12:04'],
  ['0 6 1 NOV-FEB *', '2026-02-01T06:00', '2026-11-01T06:00'],
  ['0 6 * * 0,7', '2026-03-29T06:00', '2026-04-05T06:00'],
  ['0 6 * * 1-5,3', '2026-04-02T06:00', '2026-04-03T06:00'],
  ['0 6 * * L5', '2026-03-27T06:00', '2026-04-24T06:00'],
  ['0 6 * * L1,5#2', '2026-03-30T06:00', '2026-04-10T06:00'],
  ['0 6 * * mon-fri#1', '2026-04-02T06:00', '2026-04-03T06:00'],
  ['0 6 1W * *', '2026-04-01T06:00', '2026-05-01T06:00'],
  ['0 6 W31 5 *', '2025-05-30T06:00', '2026-05-29T06:00'],
  ['0 6 28-L * *', '2026-03-31T06:00', '2026-04-28T06:00'],
  ['0 6 13 * fri#2', '2026-03-13T06:00', '2026-11-13T06:00'],
  ['0 6 13 * fri', '2026-03-27T06:00', '2026-04-03T06:00'],
  ['0 6 * * 1-1', '2026-04-02T06:00', '2026-04-03T06:00'],
  ['0 6 ? * 1/2', '2026-04-01T06:00', '2026-04-03T06:00'],
  ['0 6 * * * 0', '2026-04-02T06:00', '2026-04-03T06:00'],
  ['@midnight', '2026-04-02T00:00', '2026-04-03T00:00'],
])('Airflow\'s "%s" falls on %s and %s', (expression, before, after) => {
  const { schedule } = airflowSchedule({
    airflowDagRun: { dag: { timetable: { expression, timezone: 'UTC' } } },
  })!;
  const now = parseInstant('2026-04-02T12:00:30Z');
  expect([slotBefore(schedule, now, berlin)!, slotAfter(schedule, now, berlin)].map(minute)).toEqual([
    before,
    after,
  ]);
});

test('a run that ends on its slot belongs to it', () =>
  expect(minute(slotBefore(readSchedule('@hourly')!, parseInstant('2026-04-02T12:00Z'), berlin)!)).toBe(
    '2026-04-02T12:00',
  ));

test.each([
  ['* * *', /five fields/],
  ['0 0 30 2 *', /ever fires/],
  ['0 6 * * 6 on business days', /no business day/],
  ['0 24 * * *', /"24" does not fit the field for the hour/],
  ['*/0 * * * *', /field for the minute/],
  ['H * * * *', /cannot hold H/],
  ['@daily in Mars/Olympus', /not a time zone/],
  ['every 0h', /length of time/],
  ['every 2000d', /1000 days/],
  ['2 days after fortnight end', /must read like/],
])('"%s" is refused', (rule, message) => expect(() => readSchedule(rule)).toThrow(message));

test('business time stands still from the start of a weekend', () =>
  expect(minute(limitEnd(readLimit('2 business hours'), parseInstant('2026-03-07T12:00Z'), berlin))).toBe(
    '2026-03-09T01:00',
  ));

test('every instant lies between one deadline and the next, with none between', () => {
  const rules = fc
    .tuple(
      fc.nat(50),
      fc.constantFrom('', 'business '),
      fc.constantFrom('day', 'week', 'month', 'quarter', 'year'),
    )
    .map(([days, business, cycle]) => readDeadline(`${days} ${business}days after ${cycle} end at 02:30`));
  fc.assert(
    fc.property(rules, fc.nat(600_000), (deadline, minutes) => {
      const now = parseInstant('2026-01-01') + minutes * MINUTE;
      const [last, next] = [lastDeadline(deadline, now, berlin), deadlineAfter(deadline, now, berlin)];
      expect([last.dueAt <= now, now < next.dueAt, last.opensAt < last.dueAt]).toEqual([true, true, true]);
      expect(lastDeadline(deadline, next.dueAt - 1, berlin)).toEqual(last);
    }),
    { seed: 9, numRuns: 60 },
  );
});
