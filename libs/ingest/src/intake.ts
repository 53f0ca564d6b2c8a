import type { Ledger } from '#ledger';
import { VarveError } from '#model';
import { type Arrival, Arrivals } from './arrivals.js';
import { GROUP_LIMITS, IntakeQueue } from './intake-queue.js';
import type { Sender } from './sender.js';

export interface EventReceipt {
  readonly commit: number;
  readonly duplicate: boolean;
  readonly warnings: readonly string[];
}

export interface Failure {
  readonly index: number;
  readonly reason: string;
  /** The event is sound, and can be sent again as it is. */
  readonly retriable: boolean;
}

export interface BatchReceipt {
  /** Null where no event was taken. */
  commit: number | null;
  accepted: number;
  /** Those of the accepted that were stored already. */
  duplicates: number;
  readonly failures: Failure[];
  readonly warnings: { readonly index: number; readonly message: string }[];
}

const MAX_BATCH_WARNINGS = 1000;

/** Takes events as text, from whichever transport. */
export class Intake {
  private readonly arrivals = new Arrivals();
  private readonly queue: IntakeQueue;

  constructor(ledger: Ledger) {
    this.queue = new IntakeQueue(ledger, this.arrivals);
  }

  async accept(text: string, sender: Sender): Promise<EventReceipt> {
    const read = this.arrivals.read(text, sender);
    const event = read.sql ? await this.arrivals.withSql(read, sender) : read;
    const { commit, duplicates } = await this.queue.submit([event], sender);
    return { commit, duplicate: duplicates > 0, warnings: event.warnings };
  }

  /** Keeps the good events of a mixed batch. A long one takes several commits, so that others get their turn. */
  async acceptAll(texts: readonly string[], sender: Sender): Promise<BatchReceipt> {
    const receipt: BatchReceipt = { commit: null, accepted: 0, duplicates: 0, failures: [], warnings: [] };
    let overload: VarveError | null = null;
    for (const part of readInParts(texts, (text) => this.arrivals.read(text, sender), receipt)) {
      try {
        if (overload) throw overload;
        if ([...part.values()].some(({ sql }) => sql)) await this.readSql(part, sender, receipt);
        if (part.size === 0) continue;
        const { commit, duplicates } = await this.queue.submit([...part.values()], sender);
        receipt.commit = commit;
        receipt.accepted += part.size;
        receipt.duplicates += duplicates;
      } catch (error) {
        if (!(error instanceof VarveError) || receipt.accepted === 0) throw error;
        overload = error;
        for (const index of part.keys())
          receipt.failures.push({ index, reason: error.message, retriable: true });
      }
    }
    receipt.failures.sort((a, b) => a.index - b.index);
    return receipt;
  }

  /** Takes out of the part, as failures, the events whose SQL writes outside the sender's limits. */
  private async readSql(part: Map<number, Arrival>, sender: Sender, receipt: BatchReceipt): Promise<void> {
    const readOne = async ([index, arrival]: [number, Arrival]): Promise<void> => {
      try {
        part.set(index, await this.arrivals.withSql(arrival, sender));
      } catch (error) {
        if (!(error instanceof VarveError)) throw error;
        part.delete(index);
        receipt.failures.push({ index, reason: error.message, retriable: false });
      }
    };
    await Promise.all([...part].map(readOne));
  }

  stop(): Promise<void> {
    return this.queue.stop();
  }
}

/** Gives the sound events by index, a commit's worth at a time, and notes the others in the receipt. */
function* readInParts(
  texts: readonly string[],
  read: (text: string) => Arrival,
  receipt: BatchReceipt,
): Generator<Map<number, Arrival>> {
  let part = new Map<number, Arrival>();
  let characters = 0;
  for (const [index, text] of texts.entries()) {
    try {
      const event = read(text);
      part.set(index, event);
      characters += text.length;
      for (const message of event.warnings) {
        if (receipt.warnings.length < MAX_BATCH_WARNINGS) receipt.warnings.push({ index, message });
      }
    } catch (error) {
      if (!(error instanceof VarveError)) throw error;
      receipt.failures.push({ index, reason: error.message, retriable: false });
    }
    if (part.size >= GROUP_LIMITS.events || characters >= GROUP_LIMITS.characters) {
      yield part;
      [part, characters] = [new Map<number, Arrival>(), 0];
    }
  }
  if (part.size > 0) yield part;
}
