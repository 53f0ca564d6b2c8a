import { least } from '#model';
import type { Instant } from '#time';
import { type Deed, executionOf, type Occasion, occasionsFrom } from './run-history.js';
import type { View } from './view.js';

/**
 * When one of a job's writes first replaced what an earlier run of that job wrote; Infinity for never. These are
 * consolidation's rules, for writes that it cannot compare because they use different names.
 */
export async function replacedAt(
  view: View,
  earlier: Occasion,
  writes: readonly Deed[],
  from: Instant = earlier.at + 1,
): Promise<Instant> {
  const times = writes.map(async (write) => {
    for await (const later of occasionsFrom(view, write, from)) {
      const at = await replacementBy(view, write, later, earlier);
      if (at !== null) return Math.max(at, from);
    }
    return Infinity;
  });
  return least(await Promise.all(times));
}

async function replacementBy(
  view: View,
  { source: job }: Deed,
  later: Occasion,
  earlier: Occasion,
): Promise<Instant | null> {
  const isStream = later.run?.continuous ?? false;
  if (isStream !== (earlier.run?.continuous ?? false)) return null;
  if (later.statements.some(({ incomplete }) => incomplete)) return null;
  if (isStream) return later.beganAt > earlier.beganAt ? Math.max(later.beganAt, earlier.at + 1) : null;
  if (!later.run) return later.at;
  const execution = await executionOf(view, job, later.run);
  // An execution that had begun by the earlier run is that run's own, or one that overlaps it.
  return execution && !execution.mayBeIncomplete && execution.at > earlier.at ? execution.at : null;
}
