import { codeOf, VarveError } from '#model';
import type { Intake } from './intake.js';
import type { Sender } from './sender.js';

export interface Sifting {
  readonly intake: Intake;
  readonly sender: Sender;
  /** Hears of a fault of Varve's own that one event causes. */
  readonly report: (error: unknown) => void;
}

/**
 * Stores every event that can be stored, and gives the others with their reasons. It throws only where the store
 * is unavailable, so an event that Varve itself fails on holds up no other.
 */
export async function sift<Item extends { readonly text: string }>(
  items: readonly Item[],
  sifting: Sifting,
): Promise<(readonly [Item, reason: string])[]> {
  const texts = items.map(({ text }) => text);
  const receipt = await sifting.intake.acceptAll(texts, sifting.sender).catch((error: unknown) => {
    if (codeOf(error) === 'UNAVAILABLE') throw error;
    return { fault: error };
  });
  if ('fault' in receipt) {
    if (items.length <= 1) return items.map((item) => [item, reasonFor(receipt.fault, sifting)]);
    const half = Math.ceil(items.length / 2);
    return [...(await sift(items.slice(0, half), sifting)), ...(await sift(items.slice(half), sifting))];
  }
  const refused: (readonly [Item, string])[] = [];
  const untried: Item[] = [];
  for (const { index, reason, retriable } of receipt.failures) {
    const item = items[index];
    if (item && retriable) untried.push(item);
    else if (item) refused.push([item, reason]);
  }
  return untried.length === 0 ? refused : [...refused, ...(await sift(untried, sifting))];
}

function reasonFor(fault: unknown, { report }: Sifting): string {
  if (fault instanceof VarveError) return fault.message;
  report(fault);
  return "Varve failed to store it; the server's log has the cause";
}
