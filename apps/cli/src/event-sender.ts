import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, VarveError } from '#model';
import { syntaxProblemIn } from '#openlineage';
import type { Api } from './api.js';

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Remark extends Place {
  readonly message: string;
}

export interface Tally {
  stored: number;
  duplicates: number;
  readonly refused: Remark[];
  readonly warnings: Remark[];
}

interface Report {
  readonly summary: { readonly successful: number };
  readonly duplicates: number;
  readonly failed_events: readonly { index: number; reason: string; retriable: boolean }[];
  readonly warnings: readonly { index: number; message: string }[];
}

export type Placed = Place & { readonly text: string };

const BATCH = { events: 1000, characters: 4 * 2 ** 20 };
const RETRIES = 6;

/** Sends events in batches, reading the next while one is in flight. */
export class EventSender {
  readonly tally: Tally = { stored: 0, duplicates: 0, refused: [], warnings: [] };
  private batch: Placed[] = [];
  private characters = 0;
  private sending = Promise.resolve();

  constructor(private readonly api: Api) {}

  async add(event: Placed): Promise<void> {
    // One event that is not JSON would spoil its whole batch.
    const problem = syntaxProblemIn(event.text);
    if (problem !== null) {
      this.refuse(event, problem);
      return;
    }
    this.batch.push(event);
    this.characters += event.text.length;
    if (this.batch.length >= BATCH.events || this.characters >= BATCH.characters) await this.flush();
  }

  refuse({ file, line }: Place, message: string): void {
    this.tally.refused.push({ file, line, message });
  }

  async finish(): Promise<Tally> {
    await this.flush();
    await this.sending;
    return this.tally;
  }

  private async flush(): Promise<void> {
    await this.sending;
    this.sending = this.send(this.batch, 0);
    // Awaited by the next flush; until then a failure must not count as unhandled.
    this.sending.catch(() => undefined);
    [this.batch, this.characters] = [[], 0];
  }

  private async send(events: readonly Placed[], attempt: number): Promise<void> {
    const [first] = events;
    if (!first) return;
    let again = events;
    try {
      const body = `[${events.map(({ text }) => text).join()}]`;
      again = this.count(events, await this.api.post<Report>('/api/v1/lineage/batch', body));
      if (again.length > 0) throw new VarveError('UNAVAILABLE', 'The server is overloaded.');
    } catch (error) {
      if (codeOf(error) === 'TOO_LARGE' && events.length === 1) this.refuse(first, messageOf(error));
      else if (codeOf(error) === 'TOO_LARGE') {
        await this.send(events.slice(0, events.length >> 1), attempt);
        await this.send(events.slice(events.length >> 1), attempt);
      } else if (codeOf(error) === 'UNAVAILABLE' && attempt < RETRIES) {
        await sleep(100 * 2 ** attempt);
        await this.send(again, attempt + 1);
      } else throw error;
    }
  }

  /** Gives the events to send again. */
  private count(events: readonly Placed[], report: Report): Placed[] {
    this.tally.stored += report.summary.successful - report.duplicates;
    this.tally.duplicates += report.duplicates;
    for (const { index, message } of report.warnings) {
      const event = events[index];
      if (event) this.tally.warnings.push({ file: event.file, line: event.line, message });
    }
    return report.failed_events.flatMap(({ index, reason, retriable }) => {
      const event = events[index];
      if (event && !retriable) this.refuse(event, reason);
      return event && retriable ? [event] : [];
    });
  }
}
