import { getOrCreate } from '#model';
import { Calendar } from '#time';
import type { Present } from './head.js';
import { type SettingHistory, settingHistory } from './shared-settings.js';
import type { Snapshot } from './snapshot.js';

class PresentCalendar extends Calendar {
  declare zone: string;
}

/** The store's time zone at each commit, as one process last read it. Every request and every write brings it up to date. */
export class TimeZones {
  private readonly latest = new PresentCalendar();
  private readonly calendars = new Map<string, Calendar>();
  private history: SettingHistory = { first: null, current: null, changes: [] };
  private readAt: Present | null = null;

  /** This one object follows each change of zone. */
  get present(): Calendar {
    return this.latest;
  }

  at(commit: number): Calendar {
    const change = this.history.changes.findLast((one) => one.commit <= commit);
    return this.calendarIn(change?.to ?? this.history.first ?? this.latest.zone);
  }

  /** The zone that was in force at the time that the text names, so that no later change gives the text another meaning. */
  during(text: string): Calendar {
    let calendar = this.at(0);
    for (const { at, to } of this.history.changes) {
      if (calendar.moment(text) < at) break;
      calendar = this.calendarIn(to);
    }
    return calendar;
  }

  async catchUp(present: Present, snapshot: () => Snapshot): Promise<void> {
    if (this.history.current !== null && this.leadOver(present) >= 0) return;
    const history = await settingHistory(snapshot(), 'timeZone');
    if (this.leadOver(present) > 0) return;
    this.history = history;
    this.readAt = present;
    if (history.current !== null) this.latest.zone = history.current;
  }

  private calendarIn(zone: string): Calendar {
    return getOrCreate(this.calendars, zone, () => new Calendar(zone));
  }

  /** This is negative where the zones were read before the latest setting, and positive where a later read has overtaken it. */
  private leadOver({ databaseStart, setting }: Present): number {
    return this.readAt?.databaseStart === databaseStart ? this.readAt.setting - setting : -1;
  }
}
