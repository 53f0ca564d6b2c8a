import { DateTime, IANAZone } from 'luxon';
import {
  DAY,
  FOREVER,
  formatInstant,
  type Instant,
  MILLISECOND,
  readTimestamp,
  TimeError,
} from './instant.js';

/** What banks' systems write for "no end". */
const HIGH_DATE = /^\s*9999-12-31\b/;

/** Reads and writes what people type: a bare date is a day in the business time zone. */
export class Calendar {
  constructor(readonly zone = 'UTC') {
    if (!IANAZone.isValidZone(zone)) {
      throw new TimeError(`"${zone}" is not a time zone: write one such as UTC or Europe/Berlin`);
    }
  }

  /** For `validFrom`: a bare date is the day's first instant. */
  start(text: string): Instant {
    return this.read(text, (midnight) => this.fromWall(midnight));
  }

  /** For `validTo`: a bare date is included, so the period ends as the next day starts. */
  end(text: string): Instant {
    return HIGH_DATE.test(text) ? FOREVER : this.read(text, (midnight) => this.fromWall(midnight + DAY));
  }

  /** For `asOf` and `knownAt`: a bare date is the day's last instant. */
  moment(text: string): Instant {
    return this.read(text, (midnight) => this.fromWall(midnight + DAY) - 1);
  }

  /** The shortest text that `start` reads back as this instant. */
  writeStart(instant: Instant): string {
    const day = this.day(instant);
    return this.start(day) === instant ? day : shortInstant(instant);
  }

  /** The shortest text that `end` reads back as this instant. */
  writeEnd(instant: Instant): string {
    const day = this.day(instant - 1);
    return this.end(day) === instant ? day : shortInstant(instant);
  }

  day(instant: Instant): string {
    return this.format(instant, 'yyyy-MM-dd');
  }

  minute(instant: Instant): string {
    return this.format(instant, 'yyyy-MM-dd HH:mm');
  }

  private format(instant: Instant, pattern: string): string {
    const millis = Math.floor(instant / MILLISECOND);
    return DateTime.fromMillis(millis, { zone: this.zone, locale: 'en-US' }).toFormat(pattern);
  }

  private read(text: string, ofDay: (midnight: Instant) => Instant): Instant {
    const { wall, hasTime, offset } = readTimestamp(text);
    if (!hasTime) return ofDay(wall);
    return offset === null ? this.fromWall(wall) : wall - offset;
  }

  private fromWall(wall: Instant): Instant {
    if (this.zone === 'UTC') return wall;
    const millis = Math.floor(wall / MILLISECOND);
    const local = DateTime.fromMillis(millis, { zone: 'UTC' }).setZone(this.zone, { keepLocalTime: true });
    return wall + (local.toMillis() - millis) * MILLISECOND;
  }
}

/** A zone can have several names, such as UTC and Etc/UTC. */
export function isSameZone(a: string, b: string): boolean {
  const canonical = (timeZone: string): string =>
    new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone;
  return canonical(a) === canonical(b);
}

function shortInstant(instant: Instant): string {
  return formatInstant(instant).replace('.000000Z', 'Z');
}
