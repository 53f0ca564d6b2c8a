import type { Draft, Ledger, Principal } from '#ledger';
import { VarveError } from '#model';
import type { Arrival, Arrivals } from './arrivals.js';
import { EventStore } from './event-store.js';

/** Producers give up after 5 s, so an event that has waited this long is told to come back. */
const MAX_WAIT_MS = 3000;
const MAX_WAITING_CHARACTERS = 128 * 2 ** 20;
export const GROUP_LIMITS = { events: 1000, characters: 8 * 2 ** 20 };

export interface Receipt {
  /** A commit at which the events are visible. */
  readonly commit: number;
  /** How many of them were stored already. */
  readonly duplicates: number;
}

interface Submission {
  readonly events: readonly Arrival[];
  readonly sender: Principal;
  readonly characters: number;
  readonly timer: NodeJS.Timeout;
  readonly resolve: (receipt: Receipt) => void;
  readonly reject: (error: unknown) => void;
}

/** Group commit: whatever arrives while one commit is being written shares the next. */
export class IntakeQueue {
  private readonly waiting = new Set<Submission>();
  private waitingCharacters = 0;
  private writing: Promise<void> | null = null;
  private stopping = false;
  private readonly store: EventStore;

  constructor(
    private readonly ledger: Ledger,
    private readonly arrivals: Arrivals,
  ) {
    this.store = new EventStore(arrivals, ledger.system);
  }

  /** Resolves once the events are durable and visible to queries. They go into one commit, or none. */
  submit(events: readonly Arrival[], sender: Principal): Promise<Receipt> {
    const characters = events.reduce((sum, event) => sum + event.text.length, 0);
    if (this.stopping) return Promise.reject(unavailable('The server is stopping.'));
    if (this.waiting.size > 0 && this.waitingCharacters + characters > MAX_WAITING_CHARACTERS) {
      return Promise.reject(unavailable('Too many events are waiting.'));
    }
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.remove(submission);
        reject(unavailable(`The event waited ${MAX_WAIT_MS / 1000} s for its turn and was not stored.`));
      }, MAX_WAIT_MS);
      const submission = { events, sender, characters, timer, resolve, reject };
      this.waiting.add(submission);
      this.waitingCharacters += characters;
      this.writing ??= this.drain();
    });
  }

  /** Refuses new events and finishes those that are waiting. */
  async stop(): Promise<void> {
    this.stopping = true;
    await this.writing;
    await this.arrivals.stop();
  }

  private async drain(): Promise<void> {
    while (this.waiting.size > 0) await this.commit(() => this.takeGroup(), true);
    this.writing = null;
  }

  /** The group is taken only once the ledger is held, so that it gathers all that came in the meantime. */
  private async commit(take: () => Submission[], areWaiting = false): Promise<void> {
    let taken: Submission[] | undefined;
    try {
      const settle = await this.ledger.write((draft) => this.write(draft, (taken = take())), MAX_WAIT_MS);
      settle();
    } catch (error) {
      // Each waiting event has a timer of its own, and one that came late has time left.
      if (!taken && areWaiting && error instanceof VarveError && error.details.busy) return;
      const group = taken ?? take();
      if (error instanceof VarveError || group.length === 1) for (const { reject } of group) reject(error);
      // One sender's event must not cost the others theirs.
      else for (const submission of group) await this.commit(() => [submission]);
    }
  }

  private async write(draft: Draft, group: readonly Submission[]): Promise<() => void> {
    const sent = group.map(({ events, sender }) => events.map((arrival) => ({ arrival, sender })));
    const { stored, head, onCommitted } = await this.store.write(draft, sent.flat());
    return () => {
      onCommitted();
      for (const [index, { resolve }] of group.entries())
        resolve({
          commit: head.number,
          duplicates: sent[index]?.filter((one) => !stored.has(one)).length ?? 0,
        });
    };
  }

  private takeGroup(): Submission[] {
    const group: Submission[] = [];
    let [events, characters] = [0, 0];
    for (const submission of this.waiting) {
      events += submission.events.length;
      characters += submission.characters;
      if (group.length > 0 && (events > GROUP_LIMITS.events || characters > GROUP_LIMITS.characters)) break;
      this.remove(submission);
      group.push(submission);
    }
    return group;
  }

  private remove(submission: Submission): void {
    clearTimeout(submission.timer);
    this.waiting.delete(submission);
    this.waitingCharacters -= submission.characters;
  }
}

function unavailable(reason: string): VarveError {
  return new VarveError('UNAVAILABLE', `${reason} Send it again.`);
}
