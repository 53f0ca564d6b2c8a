import { type Claim, type NodeId, outputsOf, unique } from '#model';
import type { Instant } from '#time';
import { lastOccasion, type Occasion } from './run-history.js';
import type { View } from './view.js';

/**
 * An extraction error is claimed from the first event that reports it, and a repeat adds no claim. It holds while
 * the job's last run, or the last run to write one of its outputs, reported it. Null means that it ended before `since`.
 */
export async function extractionErrorAt(
  view: View,
  { subject: job, key, from }: Claim<'blindSpot'>,
  since: Instant,
): Promise<'HOLDS' | 'ENDED' | null> {
  const reportsIt = ({ statements }: Occasion): boolean =>
    statements.some(({ facts }) =>
      facts.some((fact) => fact.value !== null && fact.aspect === 'blindSpot' && fact.key === key),
    );
  const last = (
    dataset: NodeId,
    isDoneOn: (occasion: Occasion) => boolean,
    earliest = from,
  ): Promise<Occasion | null> =>
    lastOccasion(view, { source: job, dataset, since: earliest, isDoneOn }, view.asOf);

  const latest = await last(job, ({ at }) => at >= from);
  if (!latest || reportsIt(latest)) return 'HOLDS';
  const flows = await view.holding([job], 'flow');
  const outputs = unique(
    flows.filter(({ origin }) => origin === 'OBSERVED').flatMap(({ value }) => [...outputsOf(value)]),
  );
  const writes = await Promise.all(
    outputs.map((output) => last(output, ({ flow }) => flow !== null && outputsOf(flow).has(output))),
  );
  if (writes.some((write) => write !== null && reportsIt(write))) return 'HOLDS';
  const recent = await last(job, (run) => run.at > since && reportsIt(run), Math.max(from, since));
  return recent ? 'ENDED' : null;
}
