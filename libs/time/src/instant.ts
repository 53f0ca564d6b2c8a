/** Microseconds since 1970-01-01 UTC. A number holds them exactly for the years that are accepted. */
export type Instant = number;

export const MILLISECOND = 1000;
export const SECOND = 1000 * MILLISECOND;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The ends of time. Both leave room to add or take a day without losing precision. */
export const BEGINNING: Instant = -9e15;
export const FOREVER: Instant = 9e15;

const FIRST_YEAR = 1700;
const LAST_YEAR = 2250;

export class TimeError extends Error {}

const TIMESTAMP =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?(Z|UTC|[+-]\d\d(?::?\d\d)?)(?:\[[^\]]+\])?)?)?$/i;

export interface Timestamp {
  /** The clock reading, counted as if it were UTC. */
  readonly wall: Instant;
  readonly hasTime: boolean;
  /** How far the stated zone is ahead of UTC, or null where none is stated. */
  readonly offset: number | null;
}

export function readTimestamp(text: string): Timestamp {
  const match = TIMESTAMP.exec(text.trim());
  if (!match) {
    throw new TimeError(`${quote(text)} is not a date or time: write 2026-03-31 or 2026-03-31T17:00:00Z`);
  }
  const part = (index: number): number => Number(match[index] ?? 0);
  const [year, month, day, hour, minute, second] = [part(1), part(2), part(3), part(4), part(5), part(6)];
  if (year < FIRST_YEAR || year > LAST_YEAR) {
    throw new TimeError(`${quote(text)} is outside the years ${FIRST_YEAR} to ${LAST_YEAR}`);
  }
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 60) {
    throw new TimeError(`${quote(text)} is not on the calendar`);
  }
  const fraction = Number((match[7] ?? '').slice(0, 6).padEnd(6, '0'));
  // A leap second has no instant of its own, so it takes the last one of its minute.
  const withinMinute = Math.min(second * SECOND + fraction, MINUTE - 1);
  return {
    wall: midnight.getTime() * MILLISECOND + hour * HOUR + minute * MINUTE + withinMinute,
    hasTime: match[4] !== undefined,
    offset: match[8] === undefined ? null : readOffset(match[8], text),
  };
}

function readOffset(zone: string, text: string): number {
  if (!/^[+-]/.test(zone)) return 0;
  const digits = zone.slice(1).replace(':', '');
  const [hours, minutes] = [Number(digits.slice(0, 2)), Number(digits.slice(2))];
  if (hours > 23 || minutes > 59) throw new TimeError(`${quote(text)} has an impossible zone offset`);
  return (zone.startsWith('-') ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
}

function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** A time with no zone is UTC. Digits past the sixth are dropped. */
export function parseInstant(text: string): Instant {
  const { wall, offset } = readTimestamp(text);
  return wall - (offset ?? 0);
}

/** UTC with six fractional digits, so that text order is time order. */
export function formatInstant(instant: Instant): string {
  const micros = ((instant % MILLISECOND) + MILLISECOND) % MILLISECOND;
  const iso = new Date((instant - micros) / MILLISECOND).toISOString();
  return `${iso.slice(0, -1)}${String(micros).padStart(3, '0')}Z`;
}
